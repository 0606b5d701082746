//! Says what kind of edit one is that may change behaviour.

use super::{Edit, Part, Revision};
use crate::model::EditKind;
use crate::syntax::{Op, StatementKind, Syntax};
use crate::words::{self, Topic};

pub fn of(Revision { old, new, .. }: &Revision<'_>, edit: &Edit) -> EditKind {
    let count = |test: fn(&Part) -> bool| edit.parts.iter().filter(|part| test(part)).count();
    let added =
        || edit.parts.iter().filter_map(|part| if let Part::Added(at) = *part { Some(at) } else { None });
    match (edit.parts[0], added().count(), count(|part| matches!(part, Part::Removed(_)))) {
        (Part::Changed(from, to), ..) => {
            let (before, after) = (&old.statements[from], &new.statements[to]);
            let arguments = |statement: &crate::syntax::Statement| -> Vec<usize> {
                statement
                    .head
                    .walk()
                    .filter(|node| node.op == Op::Call)
                    .map(|call| call.children.len())
                    .collect()
            };
            let swaps_callee =
                edit.delta.removed.iter().any(|it| it.called) && edit.delta.added.iter().any(|it| it.called);
            let (was, is) = (arguments(before), arguments(after));
            match after.kind {
                _ if edit.delta.weight() > 0
                    && edit.delta.terms().all(|term| term.in_type || term.op == Op::Other)
                    && edit.delta.terms().any(|term| term.in_type) =>
                {
                    EditKind::Width
                }
                _ if swaps_callee || (was.len() == is.len() && was != is) => EditKind::Call,
                StatementKind::Branch | StatementKind::Loop => EditKind::Condition,
                _ => EditKind::Value,
            }
        }
        (_, 0, 0) => EditKind::Reorder,
        (_, 0, _) => EditKind::Removal,
        (_, _, 0) => {
            let has = |test: fn(StatementKind) -> bool| added().any(|at| test(new.statements[at].kind));
            let wraps = count(|part| matches!(part, Part::Moved(..))) > 0;
            match () {
                () if has(|kind| kind == StatementKind::Branch) && (wraps || has(StatementKind::exits)) => {
                    EditKind::Guard
                }
                () if added().any(|at| releases(new, at)) => EditKind::Release,
                () => EditKind::Addition,
            }
        }
        _ => EditKind::Replacement,
    }
}

/// Whether a statement frees, closes or unlocks something.
fn releases(syntax: &Syntax, statement: usize) -> bool {
    syntax.statements[statement].terms.iter().any(|term| match term.op {
        Op::Symbol => syntax.words().release.has(term.id),
        _ => term.called && words::speaks_of(syntax.text(term.token as usize), Topic::Release),
    })
}
