//! Edits: what changed between two versions of some code, and whether a copy has the same change.
//!
//! A [`Revision`] cuts the difference between two versions into [`Edit`]s. A [`Counterpart`] lines a copy
//! up with the old version, learns what it calls each name, and says of each edit whether the copy lacks it
//! or has it. [`same_edit`] compares the edits of two copies. `genealogy` and `missed_fix` both ask here.

mod align;
mod behaviour;
mod counterpart;
mod cut;
mod kind;
mod lines;
mod names;
mod same;
mod terms;

use std::ops::Range;

pub use align::{Alignment, likeness};
pub use counterpart::{Counterpart, Side, Site, State, Verdict};
pub use lines::{Lines, excerpt, to_line_starts};
pub use names::Names;
pub use same::{mark, repeats, same_edit};
pub use terms::Delta;

use crate::model::EditKind;
use crate::syntax::Syntax;

/// What happened to one statement. Numbers are places among the old or the new statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Removed(usize),
    Added(usize),
    /// Its head changed, as (old, new).
    Changed(usize, usize),
    /// It stands in another block now, or on the other side of some statements, as (old, new).
    Moved(usize, usize),
}

impl Part {
    pub fn old(self) -> Option<usize> {
        match self {
            Self::Removed(old) | Self::Changed(old, _) | Self::Moved(old, _) => Some(old),
            Self::Added(_) => None,
        }
    }

    pub fn new_place(self) -> Option<usize> {
        match self {
            Self::Added(new) | Self::Changed(_, new) | Self::Moved(_, new) => Some(new),
            Self::Removed(_) => None,
        }
    }
}

/// A change to one statement, or statements that came, went or moved together.
#[derive(Clone, Debug)]
pub struct Edit {
    /// At least one.
    pub parts: Vec<Part>,
    /// The old statements from its first part to its last. For an insertion it is empty, and says where.
    pub old: Range<usize>,
    /// The same among the new statements.
    pub new: Range<usize>,
    /// The terms that went and came.
    pub delta: Delta,
    /// What it does; `None` if the normal forms show that it keeps behaviour.
    pub kind: Option<EditKind>,
}

/// Two versions of a function, a block or an outline.
pub struct Revision<'a> {
    pub old: &'a Syntax,
    pub new: &'a Syntax,
    /// In order.
    pub edits: Vec<Edit>,
    /// From the old statements to those that stayed in their order.
    pub alignment: Alignment,
    /// The variables that got another name, as (old, new).
    pub renamed: Vec<(u32, u32)>,
}

impl<'a> Revision<'a> {
    pub fn new(old: &'a Syntax, new: &'a Syntax) -> Self {
        let alignment = Alignment::of_versions(old, new);
        let edits = cut::edits(old, new, &alignment);
        let renamed = behaviour::renamed_variables(old, new, &edits);
        let mut revision = Self { old, new, edits, alignment, renamed };
        let keeps = behaviour::kept(&revision);
        let kind = |(edit, keeps): (&Edit, bool)| (!keeps).then(|| kind::of(&revision, edit));
        let kinds: Vec<_> = revision.edits.iter().zip(keeps).map(kind).collect();
        revision.edits.iter_mut().zip(kinds).for_each(|(edit, kind)| edit.kind = kind);
        revision
    }

    /// The edits that may change behaviour, other than a function's coming, going or getting another name.
    pub fn effective(&self) -> impl Iterator<Item = &Edit> + Clone {
        self.edits.iter().filter(|edit| edit.kind.is_some() && !self.concerns_whole_function(edit))
    }

    /// Whether an edit adds, removes or renames a function. In an outline, any edit to a signature does.
    pub fn concerns_whole_function(&self, edit: &Edit) -> bool {
        let name = |syntax: &Syntax| syntax.declarations.iter().find(|it| it.is_function).map(|it| it.name);
        match edit.parts[..] {
            [Part::Changed(0, 0)] if self.old.is_function => name(self.old) != name(self.new),
            _ => edit.parts.iter().any(|part| {
                part.old().is_some_and(|at| self.old.is_signature(at))
                    || part.new_place().is_some_and(|at| self.new.is_signature(at))
            }),
        }
    }
}

#[cfg(test)]
mod tests;
