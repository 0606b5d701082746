//! Counts what one fragment's syntax tree holds.

use super::cut::View;
use super::outline::{ItemKind, Outline, Setting};
use super::shape::Shape;
use super::tree::{ShapeTree, Step};
use crate::language::Role;
use crate::model::{Control, Fragment, FragmentKind, ParsedFile, SyntaxCounts};

/// Parses one fragment by itself and counts what is in its body. Functions nested in it count as
/// a part of it. There are no counts if tree-sitter gives up.
pub fn syntax_counts(file: &ParsedFile, fragment: &Fragment) -> Option<SyntaxCounts> {
    let view = View::new(file, fragment.tokens.start as usize..fragment.tokens.end as usize).ok()?;
    let all = 0..view.tokens.len();
    let statements = |tokens| {
        let shape = Shape::new(&view, tokens, None);
        ShapeTree::tolerant(&shape, &view.language.profile.contexts.body).map(|tree| count(&tree, 0))
    };
    if fragment.kind != FragmentKind::Function {
        return statements(all);
    }
    // Apart from its header, a body parses whatever macros the header has.
    if let Some(body) = view.block_closed_by(all.end.checked_sub(1)?) {
        let shape = Shape::new(&view, all.clone(), Some(body.clone()));
        let open = shape.position(body.start - 1);
        if let Some(function) = Outline::of_header(&shape, Setting::Function, open).owner_of(open) {
            return Some(SyntaxCounts { parameters: function.parameters, ..statements(body)? });
        }
    }
    let shape = Shape::new(&view, all, None);
    let in_context = |tree: ShapeTree| {
        let outline = Outline::of_tree(&tree, Setting::Function, false);
        let function =
            outline.items.first().filter(|it| it.kind == ItemKind::Function && it.tokens.start == 0)?;
        Some(SyntaxCounts { parameters: function.parameters, ..count(&tree, function.body? as usize) })
    };
    let first_with = |parse: fn(_, _) -> _| {
        Setting::Function.contexts(&shape).filter_map(|context| parse(&shape, context)).find_map(in_context)
    };
    first_with(ShapeTree::clean).or_else(|| first_with(ShapeTree::tolerant))
}

/// The counts of the nodes from a position on.
fn count(tree: &ShapeTree, from: usize) -> SyntaxCounts {
    let mut counts = SyntaxCounts::default();
    tree.walk(|step, ancestors| {
        let Some(parent) = ancestors.last().filter(|_| from == 0 || tree.start(step.node) >= from) else {
            return true;
        };
        let control = step.role.control().or(step.role.is(Role::ElseIf).then_some(Control::Branch));
        let decides = matches!(control, Some(Control::Branch | Control::Loop))
            || (step.role.is(Role::Decision) && !is_default_case(tree, step))
            || (parent.role.is(Role::Logic) && matches!(step.node.kind(), "&&" | "||" | "and" | "or"));
        counts.statements += u32::from(is_statement(step, parent));
        counts.calls += u32::from(step.role.is(Role::Call));
        counts.nesting = counts.nesting.max(step.nesting);
        counts.decisions += u32::from(decides);
        counts.branches +=
            u32::from(matches!(control, Some(Control::Branch | Control::Loop | Control::Switch)));
        true
    });
    counts
}

fn is_statement(step: &Step, parent: &Step) -> bool {
    let listed = parent.role.is(Role::StatementList) && step.node.is_named() && !step.role.is(Role::Body);
    // The declaration that starts a `for` is a part of that statement.
    (listed || step.role.is(Role::Statement))
        && !matches!(step.field, Some("init" | "initializer" | "condition"))
}

/// Whether a case is written `default`, `_ =>` or `case _:`.
fn is_default_case(tree: &ShapeTree, step: &Step) -> bool {
    let start = tree.start(step.node);
    let texts = [0, 1, 2].map(|offset| tree.shape.text(start + offset));
    matches!(texts, ["default", ..] | ["_", "=>", _] | ["case", "_", ":"])
}
