//! What tree-sitter finds in a shape: functions, types, namespaces and control blocks.

use std::ops::Range;

use tree_sitter::Node;

use super::shape::Shape;
use super::tree::{ShapeTree, Step};
use super::{counts, signature};
use crate::language::{Code, Role};
use crate::model::{Control, Kind, SyntaxCounts};

/// What code is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Functions,
    /// Functions and control blocks.
    Blocks,
    Counts,
}

/// Where a shape stands, which decides the contexts that it is tried in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// In a file or a namespace.
    Top,
    /// In a type.
    Member,
    /// First in an enumeration.
    Constants,
    /// In a function.
    Body,
    /// Anywhere; it is known to be one function.
    Function,
    /// In the braces of a node, by its place in the profile's `inside` table.
    Inside(u8),
}

impl Setting {
    /// A number that no other setting has.
    pub fn number(self) -> u64 {
        match self {
            Self::Top => 0,
            Self::Member => 1,
            Self::Constants => 2,
            Self::Body => 3,
            Self::Function => 4,
            Self::Inside(index) => 5 + u64::from(index),
        }
    }

    pub fn contexts(self, shape: &Shape) -> impl Iterator<Item = &'static str> + use<> {
        let contexts = &shape.language.profile.contexts;
        let lists: [&[String]; 3] = match self {
            Self::Top => [&contexts.top, &contexts.member, &[]],
            Self::Member => [&contexts.member, &contexts.top, &[]],
            Self::Constants => [&contexts.constants, &[], &[]],
            Self::Body => [std::slice::from_ref(&contexts.body), &[], &[]],
            Self::Function => [&contexts.member, &contexts.top, &contexts.nested],
            Self::Inside(index) => {
                [contexts.inside.values().nth(index.into()).map_or(&[], std::slice::from_ref), &[], &[]]
            }
        };
        lists.into_iter().flatten().map(String::as_str)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    Block(Control),
    Type,
    Enumeration,
    Namespace,
    /// The arguments of a macro call, with their brackets.
    MacroArguments,
    /// An emptied block, with the setting of its inside unless that cannot hold code.
    Hole(Option<Setting>),
}

/// The call that an anonymous function is an argument of.
#[derive(Clone, Debug)]
pub struct Caller {
    /// What is called, such as `app.get`.
    pub callee: Range<u32>,
    /// The first argument, if it is a string.
    pub title: Option<u32>,
    /// The name that the call's result is given to.
    pub result: Option<Range<u32>>,
}

/// Something found in a shape. Its ranges are positions in the shape, and none is empty.
#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub tokens: Range<u32>,
    pub name: Option<Range<u32>>,
    /// The names of the types that it belongs to without standing in them, as in `A::B::f`.
    pub owners: Vec<u32>,
    /// Where its body starts.
    pub body: Option<u32>,
    pub parameters: Option<u32>,
    pub caller: Option<Box<Caller>>,
    pub enclosing: Option<Control>,
    /// How many control structures are round it.
    pub nesting: u32,
}

impl Item {
    pub fn new(kind: ItemKind, tokens: Range<u32>) -> Self {
        Self {
            kind,
            tokens,
            name: None,
            owners: Vec::new(),
            body: None,
            parameters: None,
            caller: None,
            enclosing: None,
            nesting: 0,
        }
    }
}

/// The items of a shape, by first token and outer before inner.
#[derive(Debug, Default)]
pub struct Outline {
    pub items: Vec<Item>,
    /// Whether tree-sitter gave no tree that could be used.
    pub failed: bool,
    /// Whether the tree has an error, so that some may be missing.
    pub damaged: bool,
    /// Those of code that was read for them, outside its holes.
    pub counts: Option<SyntaxCounts>,
}

impl Outline {
    const FAILED: Self = Self { items: Vec::new(), failed: true, damaged: false, counts: None };

    /// The outline of a skeleton, which fails on any error.
    pub fn of_skeleton(shape: &Shape, setting: Setting, purpose: Purpose) -> Self {
        let tree = setting.contexts(shape).find_map(|context| ShapeTree::clean(shape, context));
        tree.map_or(Self::FAILED, |tree| Self::of_tree(&tree, setting, purpose))
    }

    /// The outline of code that is given whole.
    pub fn of_code(shape: &Shape, setting: Setting, purpose: Purpose) -> Self {
        let mut contexts = setting.contexts(shape).peekable();
        let first = contexts.next().and_then(|context| ShapeTree::tolerant(shape, context));
        let better = match &first {
            Some(tree) if tree.has_error() => contexts.find_map(|context| ShapeTree::clean(shape, context)),
            _ => None,
        };
        better.or(first).map_or(Self::FAILED, |tree| Self::of_tree(&tree, setting, purpose))
    }

    /// The outline of a piece whose body, which starts at `body`, has been emptied.
    pub fn of_header(shape: &Shape, setting: Setting, body: usize) -> Self {
        let mut clean = (setting.contexts(shape))
            .filter_map(|context| ShapeTree::clean(shape, context))
            .map(|tree| Self::of_tree(&tree, setting, Purpose::Functions));
        let parsed = clean.find(|outline| setting != Setting::Function || outline.owner_of(body).is_some());
        if parsed.is_some() && !shape.language.profile.tokens.macros {
            return parsed.unwrap_or_default();
        }
        let found = parsed.as_ref().and_then(|outline| outline.owner_of(body));
        match signature::guess(shape, body).filter(|guess| signature::is_better(shape, guess, found)) {
            Some(guess) => Self { items: vec![guess], ..Self::default() },
            None => parsed.unwrap_or(Self::FAILED),
        }
    }

    /// The item whose body starts at this position.
    pub fn owner_of(&self, body: usize) -> Option<&Item> {
        self.items.iter().find(|item| item.body == Some(body as u32))
    }

    pub fn of_tree(tree: &ShapeTree, setting: Setting, purpose: Purpose) -> Self {
        let mut items = Vec::new();
        tree.walk(|step, ancestors| {
            let found = match hole(tree, step) {
                _ if step.role.is_none() => None,
                None if purpose != Purpose::Counts => {
                    item(tree, step, ancestors, setting, purpose == Purpose::Blocks)
                }
                hole => hole,
            };
            items.extend(found.map(|item| Item { enclosing: step.enclosing, nesting: step.nesting, ..item }));
            true
        });
        let counts = (purpose == Purpose::Counts).then(|| counts::count(tree, 0));
        Self { items, failed: false, damaged: tree.has_error(), counts }
    }
}

/// The emptied block that a node is, if the profile says how to read its inside.
pub fn hole(tree: &ShapeTree, step: &Step) -> Option<Item> {
    let inside = step.role.inside();
    let open = (inside.is_some() || step.role.is(Role::Body)).then(|| tree.start(step.node))?;
    tree.shape.is_empty_block(open).then(|| {
        let setting = inside.map_or(Setting::Body, Setting::Inside);
        let holds_code = setting.contexts(tree.shape).any(|context| !context.is_empty());
        Item::new(ItemKind::Hole(holds_code.then_some(setting)), open as u32..open as u32 + 2)
    })
}

fn item(tree: &ShapeTree, step: &Step, ancestors: &[Step], setting: Setting, blocks: bool) -> Option<Item> {
    let containers = [
        (Role::Type, ItemKind::Type),
        (Role::Enumeration, ItemKind::Enumeration),
        (Role::Namespace, ItemKind::Namespace),
    ];
    let item = if let Some(control) = step.starts {
        blocks.then(|| Item::new(ItemKind::Block(control), tree.statement(step.node)))?
    } else if step.role.is(Role::Function) || step.role.is(Role::Lambda) {
        function(tree, step, ancestors, setting)?
    } else if step.role.is(Role::MacroCall) {
        let arguments = Some(tree.positions(body(tree, step.node)?)).filter(|it| it.len() >= 2)?;
        Item::new(ItemKind::MacroArguments, arguments)
    } else {
        let (_, kind) = containers.into_iter().find(|&(role, _)| step.role.is(role))?;
        let name = field(step.node, &["name", "type"]).and_then(|name| type_name(tree, name));
        Item {
            name: name.map(|at| at..at + 1),
            body: Some(tree.start(body(tree, step.node)?) as u32),
            ..Item::new(kind, tree.statement(step.node))
        }
    };
    (!item.tokens.is_empty()).then_some(item)
}

fn field<'t>(node: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    names.iter().find_map(|name| node.child_by_field_name(name))
}

fn body<'t>(tree: &ShapeTree, node: Node<'t>) -> Option<Node<'t>> {
    let unnamed = || node.children(&mut node.walk()).find(|&child| tree.grammar.role(child).is(Role::Body));
    field(node, &["body"]).or_else(unnamed)
}

/// The position of the name in a type such as `*Stack<T>`.
fn type_name(tree: &ShapeTree, mut node: Node) -> Option<u32> {
    while let Some(inner) = field(node, &["type", "name"]).or_else(|| node.named_child(0)) {
        node = inner;
    }
    tree.positions(node).next()
}

fn function(tree: &ShapeTree, step: &Step, ancestors: &[Step], setting: Setting) -> Option<Item> {
    let (shape, profile) = (tree.shape, &tree.shape.language.profile);
    let body = body(tree, step.node)?;
    let prefix = ancestors.iter().rev().take_while(|outer| outer.role.is(Role::Prefix)).last();
    let mut item =
        Item::new(ItemKind::Function, tree.statement(prefix.map_or(step.node, |outer| outer.node)));
    item.body = Some(tree.start(body) as u32);
    read_signature(tree, step.node, &mut item);

    let is_lambda = step.role.is(Role::Lambda);
    if profile.tokens.macros && !is_lambda {
        // `class API Name {}` and `FOR_EACH(x) {}` in a function both pass for definitions.
        let in_type = ancestors.iter().rev().take(4).any(|outer| outer.role.is(Role::Type));
        item.parameters.filter(|_| setting != Setting::Body || in_type)?;
    }
    if let Some(name) = item.name.as_ref().filter(|name| name.len() == 1) {
        // While it recovers from an error, the grammar takes keywords for names.
        let suspect = profile.tokens.macros || tree.has_error();
        let at = name.start as usize;
        (!suspect || (shape.kind(at).is_word() && !profile.tokens.types.has(shape.id(at)))).then_some(())?;
    }
    item.name = item.name.or_else(|| bound_name(tree, step.node, ancestors));
    if item.name.is_none() {
        item.caller = caller(tree, ancestors).map(Box::new);
    }
    item.parameters.get_or_insert(0);
    let named_expression =
        profile.nodes.named_expression_lambdas && (item.name.is_some() || setting == Setting::Function);
    (!is_lambda || tree.grammar.role(body).is(Role::Body) || named_expression).then_some(item)
}

/// Follows declarators down to a function's name, noting its owners and parameters on the way.
fn read_signature(tree: &ShapeTree, function: Node, item: &mut Item) {
    let mut node = function;
    loop {
        let role = tree.grammar.role(node);
        if let Some(list) = field(node, &["parameters", "parameter"]) {
            item.parameters = Some(count_parameters(tree, list));
        }
        item.owners.extend(field(node, &["scope", "receiver"]).and_then(|owner| type_name(tree, owner)));
        let wrapped = || node.named_child(0).filter(|_| role.is(Role::Wrapper));
        let inner = field(node, &["declarator", "name"]).filter(Node::is_named).or_else(wrapped);
        let Range { start, end } = tree.positions(node);
        let name = match (inner, field(node, &["operator"])) {
            _ if role.is(Role::CompoundName) => {
                // A conversion operator's node holds its parameters too, and in C# its modifiers.
                let keyword = node.children(&mut node.walk()).find(|child| child.kind() == "operator");
                let start = keyword.map_or(start, |keyword| tree.start(keyword) as u32);
                let list = (start + 2..end).find(|&at| tree.shape.kind(at as usize) == Kind::OPEN_PAREN);
                start..list.unwrap_or(end)
            }
            (None, Some(symbol)) => {
                tree.positions(symbol).start.saturating_sub(1)..tree.positions(symbol).end
            }
            (None, None)
                if node != function && item.name.is_none() && field(node, &["parameters"]).is_none() =>
            {
                // A computed name, such as `[Symbol.iterator]`, is known by its last word.
                last_name(tree, node).unwrap_or(start..end.min(start + 1))
            }
            _ => 0..0,
        };
        if !name.is_empty() && item.name.is_none() {
            item.name = Some(name);
        }
        let Some(inner) = inner else { return };
        node = inner;
    }
}

fn last_name(tree: &ShapeTree, node: Node) -> Option<Range<u32>> {
    tree.positions(node).rfind(|&at| tree.shape.kind(at as usize) == Kind::NAME).map(|at| at..at + 1)
}

/// The name of the variable, field or property that an anonymous function is given to.
fn bound_name(tree: &ShapeTree, function: Node, ancestors: &[Step]) -> Option<Range<u32>> {
    let binding = ancestors.iter().rev().find(|outer| !outer.role.is(Role::Wrapper))?.node;
    let target = field(binding, &[tree.shape.language.profile.nodes.bindings.get(binding.kind())?])?;
    last_name(tree, target).filter(|name| name.end as usize <= tree.start(function))
}

fn caller(tree: &ShapeTree, ancestors: &[Step]) -> Option<Caller> {
    let [outer @ .., call, arguments] = ancestors else { return None };
    let mut called = field(call.node, &["function", "constructor"]).filter(|_| call.role.is(Role::Call))?;
    // `it.each(table)('title', …)`
    while let Some(inner) = field(called, &["function"]) {
        called = inner;
    }
    let (shape, Range { start, end }) = (tree.shape, tree.positions(called));
    let is_name = |at: u32| shape.kind(at as usize) == Kind::NAME;
    let mut first = end.checked_sub(1).filter(|&last| is_name(last))?;
    while first >= start + 2 && shape.text(first as usize - 1) == "." && is_name(first - 2) {
        first -= 2;
    }
    let title = Some(tree.start(arguments.node) + 1)
        .filter(|&at| matches!(shape.code(at), Code::STRING | Code::TEMPLATE));
    Some(Caller {
        callee: first..end,
        title: title.map(|at| at as u32),
        result: bound_name(tree, call.node, outer),
    })
}

fn count_parameters(tree: &ShapeTree, list: Node) -> u32 {
    let positions = tree.positions(list);
    if positions.len() == 3 && tree.shape.text(positions.start as usize + 1) == "void" {
        return 0;
    }
    // Between two commas stands one parameter, or in Go several names that share a type.
    let (mut total, mut current) = (0, u32::from(list.child_count() == 0));
    for child in list.children(&mut list.walk()) {
        if child.kind() == "," {
            total += std::mem::take(&mut current);
        } else if (child.is_named() || child.kind() == "...")
            && !tree.grammar.role(child).is(Role::NotParameter)
        {
            current = child.children_by_field_name("name", &mut child.walk()).count().max(1) as u32;
        }
    }
    total + current
}
