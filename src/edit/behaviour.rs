//! Finds the edits that keep behaviour: those within statements whose normal forms are equal.

use std::ops::Range;

use super::{Edit, Part, Revision};
use crate::similarity::{self, Hunk};
use crate::syntax::{Flow, Op, Sequel, StatementKind, Syntax, mix};

/// How many neighbouring runs of changed statements are tried together.
const MOST_RUNS: usize = 3;
/// The rest of a block is tried from this many of its last runs of changes.
const MOST_TAILS: usize = 8;

/// The variables that only the old version has and whose place one that only the new has takes.
pub fn renamed_variables(old: &Syntax, new: &Syntax, edits: &[Edit]) -> Vec<(u32, u32)> {
    let mentions = |syntax: &Syntax, name: u32| {
        syntax.statements.iter().flat_map(|it| &it.terms).any(|term| term.op == Op::Name && term.id == name)
    };
    let mut renamed: Vec<(u32, u32)> = Vec::new();
    for (from, to) in edits.iter().filter_map(|edit| edit.delta.substitutions()).flatten() {
        let is_free = renamed.iter().all(|pair| pair.0 != from.id && pair.1 != to.id);
        if is_free
            && old.is_local(from.id)
            && new.is_local(to.id)
            && !mentions(new, from.id)
            && !mentions(old, to.id)
        {
            renamed.push((from.id, to.id));
        }
    }
    renamed
}

/// For each edit, whether it keeps behaviour.
pub fn kept(revision: &Revision<'_>) -> Vec<bool> {
    let Revision { old, new, edits, renamed, .. } = revision;
    if edits.is_empty() {
        return Vec::new();
    }
    let mut search = Search {
        revision,
        flows: [Flow::new(old, new, renamed), Flow::new(new, old, &[])],
        keys: [deep_keys(old), deep_keys(new)],
        equal: [vec![false; old.statements.len()], vec![false; new.statements.len()]],
    };
    search.block([None, None], Sequel::Unknown);
    let keeps = |part: &Part| {
        let same_head = matches!(*part, Part::Changed(from, to) if search.flows[0].head_hash(from) == new.statements[to].hash);
        same_head
            || (part.old().is_none_or(|at| search.equal[0][at])
                && part.new_place().is_none_or(|at| search.equal[1][at]))
    };
    edits.iter().map(|edit| edit.parts.iter().all(keeps)).collect()
}

/// For each statement, a hash of it and all within it.
fn deep_keys(syntax: &Syntax) -> Vec<u64> {
    let mut keys: Vec<u64> = syntax.statements.iter().map(|statement| statement.hash).collect();
    for (at, statement) in syntax.statements.iter().enumerate().rev() {
        if let Some(parent) = statement.parent {
            keys[parent] = mix(keys[parent], keys[at]);
        }
    }
    keys
}

/// Pairs are (old, new).
struct Search<'a> {
    revision: &'a Revision<'a>,
    flows: [Flow<'a>; 2],
    keys: [Vec<u64>; 2],
    /// The statements within runs that were found to do the same.
    equal: [Vec<bool>; 2],
}

impl Search<'_> {
    /// Looks through the children of two statements that correspond.
    fn block(&mut self, parents: [Option<usize>; 2], sequel: Sequel) {
        let sides = [self.revision.old, self.revision.new];
        let children = [0, 1].map(|side| sides[side].children(parents[side]).collect::<Vec<_>>());
        let keys =
            [0, 1].map(|side| children[side].iter().map(|&at| self.keys[side][at]).collect::<Vec<_>>());
        let hunks = similarity::diff(&keys[0], &keys[1]);
        // What follows a branch's last statement is not its `else`.
        let ends = [0, 1].map(|side| {
            let is_else = |&last: &usize| sides[side].statements[last].kind == StatementKind::Else;
            children[side].len() - usize::from(children[side].last().is_some_and(is_else))
        });
        let mut next = 0;
        while let Some(Hunk { old, new }) = hunks.get(next) {
            let runs = hunks[next..].iter().take(MOST_RUNS).enumerate();
            let mut spans: Vec<_> =
                runs.map(|(more, last)| (more, [last.old.end, last.new.end], Sequel::Unknown)).collect();
            if hunks.len() - next <= MOST_TAILS {
                spans.push((
                    hunks[next + 1..].iter().filter(|it| it.old.start < ends[0]).count(),
                    ends,
                    sequel,
                ));
            }
            let found = spans.into_iter().find(|&(_, [a, b], sequel)| {
                let within = old.start <= a && a <= ends[0] && new.start <= b && b <= ends[1];
                let covers = old.end <= a && new.end <= b;
                within
                    && covers
                    && self.mark_if_equal([&children[0][old.start..a], &children[1][new.start..b]], sequel)
            });
            if found.is_none() {
                self.descend(&children[0], old.clone(), ends[0], sequel);
            }
            next += 1 + found.map_or(0, |(more, ..)| more);
        }
    }

    fn descend(&mut self, children: &[usize], changed: Range<usize>, end: usize, sequel: Sequel) {
        for at in changed {
            let from = children[at];
            let Some(to) = self.revision.alignment.get(from) else { continue };
            let after = if at + 1 >= end { sequel } else { Sequel::Unknown };
            let is_last = |syntax: &Syntax, at: usize| {
                let next = syntax.statements.get(syntax.statements[at].end);
                next.is_none_or(|next| {
                    next.parent != syntax.statements[at].parent || next.kind == StatementKind::Else
                })
            };
            let after = if is_last(self.revision.new, to) { after } else { Sequel::Unknown };
            self.block([Some(from), Some(to)], Sequel::within(self.revision.old, from, after));
        }
    }

    fn mark_if_equal(&mut self, runs: [&[usize]; 2], sequel: Sequel) -> bool {
        let equal = self.flows[0].hash(runs[0], sequel) == self.flows[1].hash(runs[1], sequel);
        for (side, syntax) in [self.revision.old, self.revision.new].into_iter().enumerate().filter(|_| equal)
        {
            runs[side].iter().for_each(|&at| self.equal[side][at..syntax.statements[at].end].fill(true));
        }
        equal
    }
}
