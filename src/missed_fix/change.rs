//! Everything that changed between two snapshots, function by function.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::edit::{self, Edit};
use crate::genealogy::lineage::Mapping;
use crate::model::{EditKind, Fragment, FragmentKind, FragmentRef, ParsedFile, Snapshot, SourceFile};
use crate::similarity::diff;

/// A function with more edits than this was rewritten, not fixed.
const MOST_EDITS: usize = 40;
/// Fewer tokens than this turn up elsewhere by chance too often to count as moved.
const LEAST_MOVED: usize = 16;

/// One function before and after, or one stretch of code between functions.
#[derive(Clone, Debug)]
pub struct Rewrite<'a> {
    pub old: Code<'a>,
    pub new: Code<'a>,
    pub edits: Vec<Edit>,
}

impl Rewrite<'_> {
    pub fn key(&self, edit: &Edit) -> u64 {
        edit.key(&self.old, &self.new)
    }

    /// The edits that change behaviour.
    pub fn effective(&self) -> impl Iterator<Item = &Edit> {
        self.edits.iter().filter(|edit| edit.kind.is_some())
    }

    /// The tokens that went and came.
    pub fn churn(&self) -> u32 {
        self.edits.iter().map(|edit| (edit.old.len() + edit.new.len()) as u32).sum()
    }

    /// Where an old token stands in the new code, unless an edit took it away.
    pub fn successor(&self, old: usize) -> Option<usize> {
        match self.edits.iter().rfind(|edit| edit.old.start <= old) {
            Some(edit) => Some(edit.new.end + old.checked_sub(edit.old.end)?),
            None => Some(old),
        }
    }
}

/// A rewrite at its place in the old and the new tree.
#[derive(Clone, Debug)]
pub struct Placed<'a> {
    pub rewrite: Rewrite<'a>,
    pub old_file: &'a SourceFile,
    pub file: &'a SourceFile,
    /// Where the new code starts among its file's tokens.
    pub start: usize,
    /// `None` between functions.
    pub function: Option<&'a Fragment>,
}

impl<'a> Placed<'a> {
    /// The name of the innermost function round an edit.
    pub fn function_name(&self, edit: &Edit) -> &'a str {
        function_at(&self.file.parsed, self.start + edit.new.start).map_or("", |function| &function.name)
    }
}

/// The rewrites between two snapshots.
#[derive(Debug, Default)]
pub struct Change<'a> {
    pub(super) rewrites: Vec<Placed<'a>>,
    /// For each file, the tokens that the change brought.
    pub(super) fresh: FxHashMap<Arc<str>, Vec<Range<usize>>>,
    /// The old paths of the functions that moved to another file, by their new path and first token.
    origins: FxHashMap<(&'a str, usize), &'a Arc<str>>,
    /// For each file, the number of its edits.
    edits: FxHashMap<Arc<str>, u32>,
}

impl<'a> Change<'a> {
    /// Compares two snapshots, which need hold only the files that differ.
    pub fn between(old: &'a Snapshot, new: &'a Snapshot, mapping: &Mapping) -> Self {
        let mut rewrites: Vec<Placed<'a>> = edited_functions(old, new, mapping)
            .into_par_iter()
            .map(|pair| function(old, new, pair))
            .collect();
        let kept = new.files.par_iter().filter_map(|file| Some((&old.files[old.find(&file.path)?], file)));
        rewrites.par_extend(kept.filter(|(from, to)| from.blob != to.blob).flat_map_iter(between_functions));

        let mut fresh: FxHashMap<Arc<str>, Vec<Range<usize>>> = FxHashMap::default();
        for &at in mapping.born.iter().filter(|&&at| new.fragment(at).kind == FragmentKind::Function) {
            fresh.entry(new.file(at).path.clone()).or_default().push(range(new.fragment(at)));
        }
        let mut edits: FxHashMap<Arc<str>, u32> = FxHashMap::default();
        for placed in &rewrites {
            *edits.entry(placed.file.path.clone()).or_default() += placed.rewrite.edits.len() as u32;
            let added = placed.rewrite.edits.iter().filter(|edit| !edit.new.is_empty());
            let added = added.map(|edit| placed.start + edit.new.start..placed.start + edit.new.end);
            fresh.entry(placed.file.path.clone()).or_default().extend(added);
        }

        let arrived =
            statements(&rewrites, new, &mapping.born, |rewrite, edit| (rewrite.new, &edit.new_statements));
        let left =
            statements(&rewrites, old, &mapping.deleted, |rewrite, edit| (rewrite.old, &edit.old_statements));
        rewrites.par_iter_mut().for_each(|Placed { rewrite: Rewrite { old, new, edits }, .. }| {
            let wholesale = edits.len() > MOST_EDITS;
            for edit in edits.iter_mut().filter(|edit| edit.kind.is_some()) {
                let moved = edit.kind != Some(EditKind::Reorder)
                    && (mostly_among(old, &edit.old, &arrived) || mostly_among(new, &edit.new, &left));
                if wholesale || moved {
                    edit.kind = None;
                }
            }
        });
        let moved = mapping.pairs.iter().filter(|&&(from, to)| old.file(from).path != new.file(to).path);
        let origins = moved
            .map(|&(from, to)| ((&*new.file(to).path, range(new.fragment(to)).start), &old.file(from).path));
        Self { rewrites, fresh, origins: origins.collect(), edits }
    }

    /// The file that the code which starts at a token stood in before the change.
    pub(super) fn origin(&self, file: &SourceFile, start: usize) -> Arc<str> {
        self.origins.get(&(&*file.path, start)).map_or(&file.path, |path| path).clone()
    }

    pub(super) fn edits_in(&self, path: &str) -> u32 {
        self.edits.get(path).copied().unwrap_or(0)
    }

    /// How many edits can change behaviour.
    pub fn effective_edits(&self) -> usize {
        self.rewrites.iter().map(|placed| placed.rewrite.effective().count()).sum()
    }
}

fn range(fragment: &Fragment) -> Range<usize> {
    fragment.tokens.start as usize..fragment.tokens.end as usize
}

/// The pairs of functions that differ, without those that lie inside such a pair.
fn edited_functions(old: &Snapshot, new: &Snapshot, mapping: &Mapping) -> Vec<(FragmentRef, FragmentRef)> {
    let inside = |snapshot: &Snapshot, inner: FragmentRef, outer: FragmentRef| {
        inner.file == outer.file
            && snapshot.fragment(outer).tokens.contains(&snapshot.fragment(inner).tokens.start)
    };
    let mut pairs: Vec<(FragmentRef, FragmentRef)> = Vec::new();
    for &(from, to) in &mapping.pairs {
        let (before, after) = (old.fragment(from), new.fragment(to));
        let nested = pairs.last().is_some_and(|last| inside(old, from, last.0) && inside(new, to, last.1));
        if before.hash != after.hash && before.kind == FragmentKind::Function && !nested {
            pairs.push((from, to));
        }
    }
    pairs
}

fn function<'a>(old: &'a Snapshot, new: &'a Snapshot, (from, to): (FragmentRef, FragmentRef)) -> Placed<'a> {
    let ranges = (range(old.fragment(from)), range(new.fragment(to)));
    place((old.file(from), new.file(to)), ranges, Some(new.fragment(to)))
}

fn place<'a>(
    (old_file, file): (&'a SourceFile, &'a SourceFile),
    (before, after): (Range<usize>, Range<usize>),
    function: Option<&'a Fragment>,
) -> Placed<'a> {
    let start = after.start;
    let (old, new) = (Code::new(&old_file.parsed, before), Code::new(&file.parsed, after));
    let edits = edit::between(&old, &new, function.map_or(0, |_| old.body_start()));
    Placed { rewrite: Rewrite { old, new, edits }, old_file, file, start, function }
}

/// The changed stretches of code outside functions: fields, tables, macros and scripts' top level.
fn between_functions<'a>(files: (&'a SourceFile, &'a SourceFile)) -> Vec<Placed<'a>> {
    let stretches = |file: &ParsedFile| -> (Vec<u64>, Vec<Range<usize>>) {
        let code = Code::new(file, 0..file.tokens.ids.len());
        let gaps = units(file).filter(|(tokens, function)| function.is_none() && tokens.len() > 2);
        gaps.map(|(tokens, _)| (code.hash(tokens.clone()), tokens)).unzip()
    };
    let (old, new) = (stretches(&files.0.parsed), stretches(&files.1.parsed));
    let runs = diff(&old.0, &new.0).into_iter().filter(|run| run.old.len() == run.new.len());
    let pairs = runs.flat_map(|run| run.old.zip(run.new));
    pairs.map(|(from, to)| place(files, (old.1[from].clone(), new.1[to].clone()), None)).collect()
}

/// A file cut into its outermost functions and the stretches between them.
pub fn units(file: &ParsedFile) -> impl Iterator<Item = (Range<usize>, Option<&Fragment>)> {
    let mut functions =
        file.fragments.iter().filter(|fragment| fragment.kind == FragmentKind::Function).peekable();
    let (mut at, end) = (0, file.tokens.ids.len());
    std::iter::from_fn(move || {
        while functions.next_if(|function| range(function).start < at).is_some() {}
        let function = functions.next_if(|function| range(function).start == at);
        let tokens =
            function.map_or_else(|| at..functions.peek().map_or(end, |next| range(next).start), range);
        at = tokens.end;
        (tokens.start < end).then_some((tokens, function))
    })
}

/// The innermost function that holds a token.
pub fn function_at(file: &ParsedFile, token: usize) -> Option<&Fragment> {
    let started = file.fragments.partition_point(|fragment| range(fragment).start <= token);
    let holds =
        |fragment: &&Fragment| fragment.kind == FragmentKind::Function && range(fragment).contains(&token);
    file.fragments[..started].iter().rfind(holds)
}

/// The hashes of the statements on one side of all edits, and in the fragments that only it has.
fn statements<'a>(
    rewrites: &[Placed<'a>],
    snapshot: &Snapshot,
    own: &[FragmentRef],
    side: impl for<'e> Fn(&Rewrite<'a>, &'e Edit) -> (Code<'a>, &'e Range<usize>) + Sync,
) -> FxHashSet<u64> {
    let hashes = |code: Code<'_>, tokens: Range<usize>| -> Vec<u64> {
        code.statements(tokens).into_iter().map(|statement| code.hash(statement)).collect()
    };
    let edited = rewrites.par_iter().flat_map_iter(|placed| {
        let sides = placed.rewrite.edits.iter().map(|edit| side(&placed.rewrite, edit));
        sides.flat_map(|(code, tokens)| hashes(code, tokens.clone()))
    });
    let whole = own.par_iter().flat_map_iter(|&at| {
        let code = Code::new(&snapshot.file(at).parsed, range(snapshot.fragment(at)));
        hashes(code, 0..code.len())
    });
    edited.chain(whole).collect()
}

fn mostly_among(code: &Code<'_>, tokens: &Range<usize>, hashes: &FxHashSet<u64>) -> bool {
    if tokens.len() < LEAST_MOVED {
        return false;
    }
    let found =
        code.statements(tokens.clone()).into_iter().filter(|s| hashes.contains(&code.hash(s.clone())));
    4 * found.map(|statement| statement.len()).sum::<usize>() >= 3 * tokens.len()
}
