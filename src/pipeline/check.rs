//! Checks one change for missed fixes. It uses no store: it parses the files that changed, sweeps the
//! tokens of the others, and parses those few that hold a candidate.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Error;
use super::findings::{attribute, moment, vet_patch};
use super::snapshot::Loader;
use crate::config::Settings;
use crate::genealogy::lineage;
use crate::missed_fix::{self, Change, Haystack, Miss, Occasion};
use crate::model::{Finding, Snapshot, SourceFile, Tally};
use crate::source::{Comparison, Entry, Listing, Source, Tree};

/// The result of a check.
#[derive(Debug, Default)]
pub struct Check {
    /// Best first.
    pub findings: Vec<Finding>,
    /// The source files that differ between the two trees.
    pub changed_files: usize,
    /// The edits among them that can change behaviour.
    pub edits: usize,
    /// The target's source files, and those of them that were not looked at.
    pub tally: Tally,
}

/// Finds the copies in the comparison's target that lack an edit made since its base.
pub fn check(source: &Source, settings: &Settings, comparison: &Comparison) -> Result<Check, Error> {
    // Inside the pool, so that `--threads` counts this thread too.
    rayon::scope(|_| run(source, settings, comparison))
}

fn run(
    source: &Source,
    settings: &Settings,
    Comparison { base, target, .. }: &Comparison,
) -> Result<Check, Error> {
    let (before, after) = rayon::join(|| source.list(base, settings), || source.list(target, settings));
    let (before, after) = (before?, after?);
    let loader = Loader::new(source, settings);
    let load = |listing: &Listing, other: &Listing| {
        let differs = |entry: &&Entry| find(other, &entry.path).is_none_or(|twin| twin.blob != entry.blob);
        let files = listing.files.iter().filter(differs).cloned().collect();
        loader.load_listing(Listing { files, ..Listing::default() }, None)
    };
    let (old, new) = rayon::join(|| load(&before, &after), || load(&after, &before));
    let (old, new) = (old?, new?);
    let change =
        Change::between(&old.snapshot, &new.snapshot, &lineage::follow(&old.snapshot, &new.snapshot));

    let paths: FxHashSet<&str> =
        old.snapshot.files.iter().chain(&new.snapshot.files).map(|file| &*file.path).collect();
    let tally = Tally {
        files: after.files.len() as u32,
        left_out: after.left_out,
        skipped: [&after.skipped[..], &new.tally.skipped].concat(),
        ..Tally::default()
    };
    let mut check =
        Check { findings: Vec::new(), changed_files: paths.len(), edits: change.effective_edits(), tally };
    if check.edits == 0 {
        return Ok(check);
    }

    let (commits, files) = rayon::join(
        || source.commits(Some(base), target, settings),
        || tokens(&loader, &after, &new.snapshot),
    );
    let (commits, files) = (commits?, files?);
    let parse = |file: &SourceFile| loader.complete(file);
    let haystack = Haystack::new(&files, &parse);
    let mut misses = match &commits[..] {
        [only]
            if only.parents.first().is_some_and(|parent| *base == Tree::Commit(parent.clone()))
                && *target == Tree::Commit(only.id.clone()) =>
        {
            let found = missed_fix::search(
                &change,
                &haystack,
                Occasion::commit(&only.subject, only.changes.len()),
                0.0,
            );
            found.into_iter().map(|miss| miss.made_at(moment(only))).collect()
        }
        _ => {
            let found = missed_fix::search(&change, &haystack, Occasion::unknown(check.changed_files), 0.0);
            attribute(found, &commits, &loader, |path| haystack.find(path))?
        }
    };
    missed_fix::distinguish(&mut misses, |_| false);

    let describe = |miss: &Miss| {
        let copy = haystack.find(&miss.spot.path);
        let Some(mut finding) = copy.and_then(|copy| miss.describe(copy, miss.spot.token, |_| true)) else {
            return Ok(None);
        };
        if let Some(entry) = find(&after, &miss.spot.path).filter(|_| finding.patch.is_some()) {
            vet_patch(&mut finding, &source.read(entry)?);
        }
        Ok(Some(finding))
    };
    let findings: Vec<Result<Option<Finding>, Error>> = misses.par_iter().map(describe).collect();
    check.findings = findings.into_iter().filter_map(Result::transpose).collect::<Result<_, _>>()?;
    missed_fix::rank(&mut check.findings);
    Ok(check)
}

fn find<'a>(listing: &'a Listing, path: &str) -> Option<&'a Entry> {
    listing.files.binary_search_by(|entry| (*entry.path).cmp(path)).ok().map(|at| &listing.files[at])
}

/// Every file of a tree with its tokens. Those in `parsed` are not read again.
fn tokens(loader: &Loader<'_>, listing: &Listing, parsed: &Snapshot) -> Result<Vec<SourceFile>, Error> {
    let lex = |entry: &Entry| match parsed.find(&entry.path) {
        Some(at) => Ok(Some(parsed.files[at].clone())),
        None => loader.lex(entry),
    };
    let files: Vec<_> = listing.files.par_iter().with_max_len(16).map(lex).collect();
    files.into_iter().filter_map(Result::transpose).collect()
}
