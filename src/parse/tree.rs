//! Runs tree-sitter, within a budget, and walks its trees without recursion.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::shape::{Shape, Written};
use crate::language::{Grammar, NodeRole};
use crate::model::{Control, Kind};

/// The most tokens that tree-sitter is given at once. Its trees take a few hundred bytes for each.
const MAX_TREE_TOKENS: usize = 500_000;
const BYTES_PER_READ: usize = 512;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// Makes tree-sitter allocate through mimalloc, with which it parses faster.
///
/// # Safety
///
/// Call it before anything in the process has used tree-sitter, and before starting threads.
pub unsafe fn use_mimalloc() {
    use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
    let allocator =
        tree_sitter::Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: the four functions are one allocator's, and by the contract above nothing has been
    // allocated with another.
    unsafe { tree_sitter::set_allocator(Some(allocator)) }
}

/// Parses a text. The budget counts the parser's steps, so it runs out alike on every machine.
fn run(grammar: &Grammar, text: &str, stop_at_error: bool) -> Option<Tree> {
    // tree-sitter reports every hundred steps, and valid code takes a few steps for each byte.
    let mut reports_left = 100 + text.len() / 4;
    let mut report = |state: &ParseState| {
        reports_left = reports_left.saturating_sub(1);
        match reports_left == 0 || (stop_at_error && state.has_error()) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    };
    // A grammar's scanner can look far ahead without taking a step, so reading is counted too.
    let mut reads_left = 1000 + text.len() / 4;
    let mut read = |at: usize, _| {
        reads_left = reads_left.saturating_sub(1);
        let rest = text.as_bytes().get(at..).filter(|_| reads_left > 0).unwrap_or_default();
        &rest[..rest.len().min(BYTES_PER_READ)]
    };
    let tree = PARSER.with_borrow_mut(|parser| {
        // This also forgets a parse that was broken off.
        parser.set_language(&grammar.tree_sitter).ok()?;
        parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut report)))
    });
    tree.filter(|_| reads_left > 0)
}

/// The tree of a shape in a context.
pub struct ShapeTree<'a> {
    pub shape: &'a Shape,
    pub grammar: &'static Grammar,
    offsets: Vec<u32>,
    tree: Tree,
}

impl<'a> ShapeTree<'a> {
    /// The tree, if it has no error.
    pub fn clean(shape: &'a Shape, context: &str) -> Option<Self> {
        Self::new(shape, context, true).filter(|tree| !tree.has_error())
    }

    /// The tree, whatever errors it has.
    pub fn tolerant(shape: &'a Shape, context: &str) -> Option<Self> {
        Self::new(shape, context, false)
    }

    fn new(shape: &'a Shape, context: &str, stop_at_error: bool) -> Option<Self> {
        if shape.len() > MAX_TREE_TOKENS {
            return None;
        }
        let grammar = shape.language.grammar(shape.has_jsx());
        let Written { text, offsets } = shape.write(context);
        Some(Self { shape, grammar, offsets, tree: run(grammar, &text, stop_at_error)? })
    }

    pub fn has_error(&self) -> bool {
        self.tree.root_node().has_error()
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    /// The bytes of the parsed text from the shape's first token to the start of its last.
    pub fn own_bytes(&self) -> Option<std::ops::RangeInclusive<usize>> {
        Some(*self.offsets.first()? as usize..=*self.offsets.last()? as usize)
    }

    /// Visits the nodes that start in the shape, outer before inner, each with its ancestors.
    /// `enter` says whether to go into the node.
    pub fn walk<'t>(&'t self, mut enter: impl FnMut(&Visit<'t>, &[Visit<'t>]) -> bool) {
        let (Some(&first), Some(&last)) = (self.offsets.first(), self.offsets.last()) else { return };
        walk(&self.tree, self.grammar, first as usize, |visit, ancestors| {
            !(first as usize..=last as usize).contains(&visit.node.start_byte()) || enter(visit, ancestors)
        });
    }

    /// The position of a node's first token.
    pub fn start(&self, node: Node) -> usize {
        self.position(node.start_byte())
    }

    fn position(&self, offset: usize) -> usize {
        self.offsets.partition_point(|&start| (start as usize) < offset)
    }

    /// The positions of a node's own tokens.
    pub fn positions(&self, node: Node) -> Range<u32> {
        self.start(node) as u32..self.position(node.end_byte()) as u32
    }

    /// The positions of a statement's tokens, with the newline and dedents that end it.
    pub fn statement(&self, node: Node) -> Range<u32> {
        let (shape, start) = (self.shape, self.start(node));
        let mut end = self.position(node.end_byte());
        if shape.language.profile.tokens.indentation {
            while end > start && matches!(shape.kind(end - 1), Kind::NEWLINE | Kind::DEDENT) {
                end -= 1;
            }
            let count = |kind| (start..end).filter(|&at| shape.kind(at) == kind).count();
            let open = count(Kind::INDENT).saturating_sub(count(Kind::DEDENT));
            end += usize::from(shape.kind(end) == Kind::NEWLINE);
            end += (end..end + open).take_while(|&at| shape.kind(at) == Kind::DEDENT).count();
        }
        start as u32..end as u32
    }
}

/// A node on the way through a tree.
pub struct Visit<'t> {
    pub node: Node<'t>,
    pub role: NodeRole<'t>,
    /// The field of its parent that it is in; looked up only for control structures' children.
    pub field: Option<&'t str>,
    /// The control structure that it starts. An `else if` starts none.
    pub starts: Option<Control>,
    /// The nearest control structure round it.
    pub enclosing: Option<Control>,
    /// How many control structures are round it or start with it.
    pub nesting: u32,
}

/// Control structures that start ahead of the offset `from` are a context's, and do not count.
fn walk<'t>(
    tree: &'t Tree,
    grammar: &'t Grammar,
    from: usize,
    mut enter: impl FnMut(&Visit<'t>, &[Visit<'t>]) -> bool,
) {
    let mut cursor = tree.walk();
    let mut ancestors: Vec<Visit> = Vec::new();
    loop {
        let (node, parent) = (cursor.node(), ancestors.last());
        let role = grammar.role(node);
        let field = parent.and_then(|parent| parent.role.control()).and_then(|_| cursor.field_name());
        let is_else = |field| field == Some("alternative");
        let in_else_clause = parent.is_some_and(|parent| is_else(parent.field) && parent.role.is_none());
        let is_else_if = |control| control == Control::Branch && (is_else(field) || in_else_clause);
        let starts = role.control().filter(|&control| node.start_byte() >= from && !is_else_if(control));
        let visit = Visit {
            node,
            role,
            field,
            starts,
            enclosing: parent.and_then(|parent| parent.starts.or(parent.enclosing)),
            nesting: parent.map_or(0, |parent| parent.nesting) + u32::from(starts.is_some()),
        };
        if enter(&visit, &ancestors) && cursor.goto_first_child() {
            ancestors.push(visit);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            ancestors.pop();
        }
    }
}
