//! Cuts the difference between two versions into edits.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Alignment, Delta, Edit, Part};
use crate::syntax::{StatementKind, Syntax};

/// A statement of less weight, such as `return 0`, recurs by chance too often to count as moved by itself.
const LEAST_MOVED: u32 = 5;

/// The edits, without their kinds.
pub fn edits(old: &Syntax, new: &Syntax, alignment: &Alignment) -> Vec<Edit> {
    let gaps = gaps(old, new, alignment);
    let moved = moves(old, new, &gaps);
    let mut cutter = Cutter {
        edits: Vec::new(),
        old: vec![None; old.statements.len()],
        new: vec![None; new.statements.len()],
    };
    let arrived: FxHashMap<usize, usize> = moved.iter().map(|(&from, &to)| (to, from)).collect();
    for (went, came) in gaps {
        let edit = cutter.start(went.clone(), came.clone());
        for at in went {
            cutter.add(edit, moved.get(&at).map_or(Part::Removed(at), |&to| Part::Moved(at, to)));
        }
        for at in came {
            if !arrived.contains_key(&at) {
                cutter.add(edit, Part::Added(at));
            }
            cutter.new[at] = Some(edit);
        }
    }
    let mut joins: Vec<(Option<usize>, Option<usize>)> = Vec::new();
    joins.extend(arrived.iter().map(|(&to, &from)| (cutter.old[from], cutter.new[to])));
    // What was put into a new block, or taken out with an old one, belongs to that block's edit.
    let with_parent = |syntax: &Syntax, owners: &[Option<usize>], at: usize| {
        (owners[at], syntax.statements[at].parent.and_then(|parent| owners[parent]))
    };
    joins.extend((0..old.statements.len()).map(|at| with_parent(old, &cutter.old, at)));
    joins.extend((0..new.statements.len()).map(|at| with_parent(new, &cutter.new, at)));

    let mut last_moved: Option<(Option<usize>, Option<usize>, usize)> = None;
    for &(from, to) in alignment.pairs() {
        let (before, after) = (&old.statements[from], &new.statements[to]);
        if before.parent.map(|parent| alignment.get(parent)) != after.parent.map(Some) {
            let edit = match last_moved {
                Some((was, is, edit)) if (was, is) == (before.parent, after.parent) => edit,
                _ => cutter.start(from..from + 1, to..to + 1),
            };
            cutter.add(edit, Part::Moved(from, to));
            joins.push((Some(edit), before.parent.and_then(|parent| cutter.old[parent])));
            joins.push((Some(edit), after.parent.and_then(|parent| cutter.new[parent])));
            last_moved = Some((before.parent, after.parent, edit));
        }
        if before.hash != after.hash || old.spelling(from) != new.spelling(to) {
            let edit = cutter.start(from..from + 1, to..to + 1);
            cutter.edits[edit].parts.push(Part::Changed(from, to));
        }
    }
    let mut edits = joined(cutter.edits, &joins);
    for edit in &mut edits {
        edit.parts.sort_by_key(|part| (part.new_place(), part.old()));
        edit.delta = delta(old, new, &edit.parts);
    }
    edits.sort_by_key(|edit| (edit.old.start, edit.new.start));
    edits
}

struct Cutter {
    edits: Vec<Edit>,
    /// For each old statement that went, its edit.
    old: Vec<Option<usize>>,
    /// For each new statement that came, its edit.
    new: Vec<Option<usize>>,
}

impl Cutter {
    fn start(&mut self, old: Range<usize>, new: Range<usize>) -> usize {
        self.edits.push(Edit { parts: Vec::new(), old, new, delta: Delta::default(), kind: None });
        self.edits.len() - 1
    }

    fn add(&mut self, at: usize, part: Part) {
        let edit = &mut self.edits[at];
        edit.parts.push(part);
        match part {
            Part::Moved(from, to) if !edit.old.contains(&from) => {
                (edit.old.end, edit.new.end) = (from + 1, to + 1)
            }
            Part::Removed(from) => self.old[from] = Some(at),
            Part::Moved(from, to) if !edit.new.contains(&to) => self.old[from] = Some(at),
            _ => {}
        }
    }
}

/// The stretches between the aligned pairs, as (old, new).
fn gaps(old: &Syntax, new: &Syntax, alignment: &Alignment) -> Vec<(Range<usize>, Range<usize>)> {
    let (mut gaps, mut next) = (Vec::new(), (0, 0));
    for &(from, to) in alignment.pairs().iter().chain([&(old.statements.len(), new.statements.len())]) {
        if (from, to) != next {
            gaps.push((next.0..from, next.1..to));
        }
        next = (from + 1, to + 1);
    }
    gaps
}

/// The statements that went from one gap and came in another, from old to new.
fn moves(old: &Syntax, new: &Syntax, gaps: &[(Range<usize>, Range<usize>)]) -> FxHashMap<usize, usize> {
    let mut came: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for at in gaps.iter().flat_map(|gap| gap.1.clone()) {
        came.entry(new.statements[at].hash).or_default().push(at);
    }
    let mut moved: FxHashMap<usize, usize> = FxHashMap::default();
    for from in gaps.iter().flat_map(|gap| gap.0.clone()) {
        let statement = &old.statements[from];
        let Some(candidates) = came.get_mut(&statement.hash) else { continue };
        let parent = statement.parent.and_then(|parent| moved.get(&parent)).copied();
        let with_parent =
            candidates.iter().position(|&to| parent.is_some() && new.statements[to].parent == parent);
        let is_telling = statement.sketch.weight >= LEAST_MOVED && !statement.kind.exits();
        let chosen = with_parent.or((is_telling && !candidates.is_empty()).then_some(0));
        moved.extend(chosen.map(|at| (from, candidates.remove(at))));
    }
    moved
}

/// Makes one edit of those that `joins` connects.
fn joined(edits: Vec<Edit>, joins: &[(Option<usize>, Option<usize>)]) -> Vec<Edit> {
    let mut leaders: Vec<usize> = (0..edits.len()).collect();
    let leader = |leaders: &[usize], mut at: usize| {
        while leaders[at] != at {
            at = leaders[at];
        }
        at
    };
    for (a, b) in joins.iter().filter_map(|&(a, b)| a.zip(b)) {
        let (a, b) = (leader(&leaders, a), leader(&leaders, b));
        leaders[a.max(b)] = a.min(b);
    }
    let mut merged: Vec<Option<Edit>> = Vec::with_capacity(edits.len());
    for (at, edit) in edits.into_iter().enumerate() {
        leaders[at] = leader(&leaders, at);
        match merged.get_mut(leaders[at]).and_then(Option::as_mut) {
            Some(first) => {
                let span = |a: &Range<usize>, b: &Range<usize>| a.start.min(b.start)..a.end.max(b.end);
                (first.old, first.new) = (span(&first.old, &edit.old), span(&first.new, &edit.new));
                first.parts.extend(edit.parts);
                merged.push(None);
            }
            None => merged.push(Some(edit)),
        }
    }
    merged.into_iter().flatten().filter(|edit| !edit.parts.is_empty()).collect()
}

fn delta(old: &Syntax, new: &Syntax, parts: &[Part]) -> Delta {
    // `#else` and `#endif` say no more than a brace does.
    fn said(syntax: &Syntax, at: usize) -> &[crate::syntax::Term] {
        let statement = &syntax.statements[at];
        if statement.kind == StatementKind::Directive && statement.terms.len() <= 2 {
            &[]
        } else {
            &statement.terms
        }
    }
    let mut delta = Delta::default();
    for &part in parts {
        match part {
            Part::Removed(at) => delta.removed.extend(said(old, at)),
            Part::Added(at) => delta.added.extend(said(new, at)),
            Part::Changed(from, to) => delta.change(&old.statements[from].terms, &new.statements[to].terms),
            Part::Moved(..) => {}
        }
    }
    delta
}
