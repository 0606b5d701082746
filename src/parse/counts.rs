//! Counts the statements, calls and decisions in a syntax tree.

use super::item::hole;
use super::tree::{ShapeTree, Visit};
use crate::language::Role;
use crate::model::{Control, SyntaxCounts};

/// The counts of the nodes from a position on.
pub fn count(tree: &ShapeTree, from: usize) -> SyntaxCounts {
    let mut counts = SyntaxCounts::default();
    tree.walk(|visit, ancestors| {
        let Some(parent) = ancestors.last().filter(|_| from == 0 || tree.start(visit.node) >= from) else {
            return true;
        };
        let control = visit.role.control().or(visit.role.is(Role::ElseIf).then_some(Control::Branch));
        let decides = matches!(control, Some(Control::Branch | Control::Loop))
            || (visit.role.is(Role::Decision) && !is_default_case(tree, visit))
            || (parent.role.is(Role::Logic) && matches!(visit.node.kind(), "&&" | "||" | "and" | "or"));
        counts.statements += u32::from(is_statement(visit, parent));
        counts.calls += u32::from(visit.role.is(Role::Call));
        counts.nesting = counts.nesting.max(visit.nesting);
        counts.decisions += u32::from(decides);
        counts.branches +=
            u32::from(matches!(control, Some(Control::Branch | Control::Loop | Control::Switch)));
        // An emptied block may hold a filler such as `pass`, which must not be counted.
        hole(tree, visit).is_none()
    });
    counts
}

fn is_statement(visit: &Visit, parent: &Visit) -> bool {
    let listed = parent.role.is(Role::StatementList) && visit.node.is_named() && !visit.role.is(Role::Body);
    // The declaration that starts a `for` is a part of that statement.
    (listed || visit.role.is(Role::Statement))
        && !matches!(visit.field, Some("init" | "initializer" | "condition"))
}

/// Whether a case is written `default`, `_ =>` or `case _:`.
fn is_default_case(tree: &ShapeTree, visit: &Visit) -> bool {
    let start = tree.start(visit.node);
    let texts = [0, 1, 2].map(|offset| tree.shape.text(start + offset));
    matches!(texts, ["default", ..] | ["_", "=>", _] | ["case", "_", ":"])
}
