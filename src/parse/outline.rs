//! What tree-sitter finds in a shape: functions, types, namespaces and control blocks.

use std::ops::Range;

use tree_sitter::Node;

use super::item::{Caller, Item, ItemKind, Purpose, Setting, hole};
use super::shape::Shape;
use super::tree::{ShapeTree, Visit};
use super::{counts, signature};
use crate::language::{Role, SymbolCode};
use crate::model::{Kind, SyntaxCounts};

/// The items of a shape, by first token and outer before inner.
#[derive(Debug, Default)]
pub struct Outline {
    pub items: Vec<Item>,
    /// Whether tree-sitter gave no tree that could be used.
    pub failed: bool,
    /// Whether the tree has an error, so that some items may be missing.
    pub damaged: bool,
    /// The syntax counts outside its emptied blocks, if the purpose was to count.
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
        tree.walk(|visit, ancestors| {
            let found = match hole(tree, visit) {
                _ if visit.role.is_none() => None,
                None if purpose != Purpose::Counts => {
                    item(tree, visit, ancestors, setting, purpose == Purpose::Blocks)
                }
                hole => hole,
            };
            items.extend(found.map(|item| Item {
                enclosing: visit.enclosing,
                nesting: visit.nesting,
                ..item
            }));
            true
        });
        let counts = (purpose == Purpose::Counts).then(|| counts::count(tree, 0));
        Self { items, failed: false, damaged: tree.has_error(), counts }
    }
}

fn item(
    tree: &ShapeTree,
    visit: &Visit,
    ancestors: &[Visit],
    setting: Setting,
    blocks: bool,
) -> Option<Item> {
    let containers = [
        (Role::Type, ItemKind::Type),
        (Role::Enumeration, ItemKind::Enumeration),
        (Role::Namespace, ItemKind::Namespace),
    ];
    let item = if let Some(control) = visit.starts {
        blocks.then(|| Item::new(ItemKind::Block(control), tree.statement(visit.node)))?
    } else if visit.role.is(Role::Function) || visit.role.is(Role::Lambda) {
        function(tree, visit, ancestors, setting)?
    } else if visit.role.is(Role::MacroCall) {
        let arguments = Some(tree.positions(body(tree, visit.node)?)).filter(|it| it.len() >= 2)?;
        Item::new(ItemKind::MacroArguments, arguments)
    } else {
        let (_, kind) = containers.into_iter().find(|&(role, _)| visit.role.is(role))?;
        let name = field(visit.node, &["name", "type"]).and_then(|name| type_name(tree, name));
        Item {
            name: name.map(|at| at..at + 1),
            body: Some(tree.start(body(tree, visit.node)?) as u32),
            ..Item::new(kind, tree.statement(visit.node))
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

fn function(tree: &ShapeTree, visit: &Visit, ancestors: &[Visit], setting: Setting) -> Option<Item> {
    let (shape, profile) = (tree.shape, &tree.shape.language.profile);
    let body = body(tree, visit.node)?;
    let prefix = ancestors.iter().rev().take_while(|outer| outer.role.is(Role::Prefix)).last();
    let mut item =
        Item::new(ItemKind::Function, tree.statement(prefix.map_or(visit.node, |outer| outer.node)));
    item.body = Some(tree.start(body) as u32);
    read_signature(tree, visit.node, &mut item);

    let is_lambda = visit.role.is(Role::Lambda);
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
    item.name = item.name.or_else(|| bound_name(tree, visit.node, ancestors));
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
fn bound_name(tree: &ShapeTree, function: Node, ancestors: &[Visit]) -> Option<Range<u32>> {
    let binding = ancestors.iter().rev().find(|outer| !outer.role.is(Role::Wrapper))?.node;
    let target = field(binding, &[tree.shape.language.profile.nodes.bindings.get(binding.kind())?])?;
    last_name(tree, target).filter(|name| name.end as usize <= tree.start(function))
}

fn caller(tree: &ShapeTree, ancestors: &[Visit]) -> Option<Caller> {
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
        .filter(|&at| matches!(shape.code(at), SymbolCode::STRING | SymbolCode::TEMPLATE));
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
