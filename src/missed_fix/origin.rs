//! Follows the edited code from its commit to the tree that is searched.

use std::ops::Range;

use crate::edit::{Alignment, Counterpart, Edit, Revision, Side, Site, State};
use crate::model::Fragment;
use crate::similarity::{Histogram, lcs_at_least, share_of};
use crate::syntax::{Codebase, Lowered, Syntax};

/// The most files that are parsed in looking for a function that moved.
const MOST_FILES: usize = 12;

/// What became of an edit where it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It stands as it was made.
    Stands,
    /// Its statements were changed again.
    Reworked,
    /// The code is as it was before.
    Reverted,
    /// Its function is gone, or holds nothing like it.
    Gone,
}

/// The edited function, or outline, as the tree has it.
pub struct Origin<'a> {
    pub file: &'a Lowered,
    pub syntax: &'a Syntax,
    /// From the statements after the commit to the tree's.
    alignment: Alignment,
}

impl<'a> Origin<'a> {
    /// Looks by path and name, then by content in the same file, then by name in other files.
    pub fn find(codebase: &'a Codebase<'a>, version: &Lowered, new: &Syntax) -> Option<Self> {
        let source = &version.source;
        let own = codebase.counterpart_of(source);
        let found = |file: &'a Lowered, syntax: &'a Syntax| Self {
            file,
            syntax,
            alignment: Alignment::whole(new, syntax),
        };
        let Some(function) = version.function_at(new.tokens.start).filter(|_| new.is_function) else {
            return own.map(|file| found(file, file.outline()));
        };
        if let Some(file) = own.filter(|file| file.source.blob == source.blob) {
            return Some(found(file, file.syntax_at(new.tokens.start)));
        }
        let ids = source.parsed.tokens_of(function).ids;
        let histogram = Histogram::new(ids.iter().copied());
        let kept = |file: &Lowered, other: &Fragment, least: f64| {
            let theirs = file.source.parsed.tokens_of(other).ids;
            let longer = ids.len().max(theirs.len());
            let least = share_of(longer, least);
            let may_reach = ids.len().min(theirs.len()) >= least
                && histogram.lcs_bound(&Histogram::new(theirs.iter().copied())) >= least;
            may_reach
                .then(|| lcs_at_least(ids, theirs, least))
                .flatten()
                .map(|common| 1000 * common / longer.max(1))
        };
        let best = |files: &[&'a Lowered], least: f64, wanted: &dyn Fn(&Fragment) -> bool| {
            let functions = files
                .iter()
                .flat_map(|&file| file.functions().filter(|it| wanted(it)).map(move |it| (file, it)));
            let (file, best) = match &functions.collect::<Vec<_>>()[..] {
                &[only] if least == 0.0 => only,
                several => {
                    *several
                        .iter()
                        .rev()
                        .filter_map(|it| Some((kept(it.0, it.1, least)?, it)))
                        .max_by_key(|it| it.0)?
                        .1
                }
            };
            Some(found(file, file.syntax_at(best.tokens.start as usize)))
        };
        let is_namesake = |other: &Fragment| codebase.aliases.is_same(&function.name, &other.name);
        // A name that only a far shorter function has kept is that of a wrapper, and the code has a new one.
        let is_unknown = |other: &Fragment| {
            let mut namesakes =
                version.functions().filter(|it| codebase.aliases.is_same(&it.name, &other.name));
            namesakes.all(|it| 3 * it.tokens.len() < other.tokens.len())
        };
        let elsewhere = || {
            let mut files = codebase.mentioning(crate::model::token_id(function.name.as_bytes())).to_vec();
            let nearness = |path: &str| strsim::sorensen_dice(path, &source.path).to_bits();
            files.sort_by_cached_key(|&at| std::cmp::Reverse(nearness(&codebase.files()[at].path)));
            files.into_iter().take(MOST_FILES).find_map(|at| {
                best(&[codebase.file(at)], 0.5, &|it| {
                    is_namesake(it) && codebase.aliases.is_same(&function.scope, &it.scope)
                })
            })
        };
        (best(own.as_slice(), 0.0, &|it| {
            is_namesake(it) && codebase.aliases.is_same(&function.scope, &it.scope)
        }))
        .or_else(|| best(own.as_slice(), 0.6, &|it| is_namesake(it) || is_unknown(it)))
        .or_else(elsewhere)
    }

    pub fn fate(&self, revision: &Revision<'_>, edit: &Edit) -> Fate {
        let is_as_made = |at: usize| {
            self.alignment
                .get(at)
                .is_some_and(|to| self.syntax.statements[to].hash == revision.new.statements[at].hash)
        };
        let mut brought = edit.parts.iter().filter_map(|part| part.new_place());
        if self.alignment.pairs().len() == self.syntax.statements.len()
            && (0..revision.new.statements.len()).all(is_as_made)
        {
            return Fate::Stands;
        }
        match Counterpart::whole(revision, self.syntax).judge(edit).state {
            State::Lacks
                if brought.clone().any(|at| self.alignment.get(at).is_some() && edit.old.is_empty()) =>
            {
                Fate::Reworked
            }
            State::Lacks => Fate::Reverted,
            _ if brought.clone().all(is_as_made) => Fate::Stands,
            State::Has => Fate::Reworked,
            State::Differs if brought.any(|at| self.alignment.get(at).is_some()) => Fate::Reworked,
            State::Differs => Fate::Gone,
        }
    }

    /// The tree's statements that stand where an edit was made.
    pub fn place(&self, edit: &Edit) -> Range<usize> {
        let start = self.alignment.before(edit.new.start).map_or(0, |pair| pair.1 + 1);
        start..self.alignment.from(edit.new.end).map_or(self.syntax.statements.len(), |pair| pair.1)
    }

    /// Whether a site in some code of the tree is the edit's own place.
    pub fn holds(&self, edit: &Edit, copy: &Syntax, site: Site) -> bool {
        let place = self.place(edit);
        let gap = match site.side {
            Side::At => return std::ptr::eq(copy, self.syntax) && place.contains(&site.statement),
            Side::Before => site.statement,
            Side::Inside => site.statement + 1,
            Side::After => copy.statements[site.statement].end,
        };
        std::ptr::eq(copy, self.syntax) && (place.start..=place.end).contains(&gap)
    }
}
