//! Keeps the ledger of missed fixes as releases are analysed, and reads the result out of it.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::findings::{Versions, attribute, moment, vet_patch};
use super::snapshot::Loader;
use super::{Error, Project};
use crate::config::Settings;
use crate::missed_fix::{self, CaughtUp, Change, Haystack, Ledger, Occasion, Page, Step};
use crate::model::{
    Finding, FindingId, FragmentKind, FragmentRef, GenealogyId, History, LineageId, MissedFix, Moment, Place,
    Snapshot, SourceFile,
};
use crate::source::{Commit, Listing, Release, Source};
use crate::store::Store;

/// The least score at which an edit between two releases is traced to its commit.
const LEAST_TRACED: f64 = 0.22;
/// The least score at which a missed fix is followed through later releases.
const LEAST_FOLLOWED: f64 = 0.25;

/// The way from a release's predecessor to the release.
pub(super) struct Passage<'a> {
    pub source: &'a Source,
    pub settings: &'a Settings,
    pub loader: &'a Loader<'a>,
    pub from: &'a Release,
    pub to: &'a Release,
}

impl Passage<'_> {
    /// What this release does to the missed fixes that `ledger` holds, and those that it makes.
    pub fn page(&self, ledger: &Ledger, step: Step<'_>) -> Result<Page, Error> {
        let change = Change::between(step.old, step.new, step.mapping);
        let as_it_is = SourceFile::clone;
        let haystack = Haystack::new(&step.new.files, &as_it_is);
        let found = missed_fix::search(&change, &haystack, Occasion::unknown(usize::MAX), LEAST_TRACED);

        let listed = OnceLock::new();
        let commits = || -> Result<&[Commit], Error> {
            if let Some(commits) = listed.get().map(Vec::as_slice) {
                return Ok(commits);
            }
            let commits = self.source.commits(Some(&self.from.tree), &self.to.tree, self.settings)?;
            Ok(listed.get_or_init(|| commits))
        };
        let mut made = match found.is_empty() {
            true => found,
            false => attribute(found, commits()?, self.loader, |path| haystack.find(path))?,
        };
        made.retain(|miss| miss.score() >= LEAST_FOLLOWED);
        made.iter_mut().for_each(|miss| miss.made = self.date(std::mem::take(&mut miss.made)));

        ledger.turn(step, &change, made, |CaughtUp { miss, old_path, file, token }| {
            let mut versions = Versions::new(self.loader, commits()?, [old_path, &file.path]);
            let commit = versions.first_rise(&|version| i64::from(miss.is_in(version, (file, token))))?;
            Ok(self.date(commit.map(moment).unwrap_or_default()))
        })
    }

    /// Adds this release to a moment.
    fn date(&self, moment: Moment) -> Moment {
        Moment { release: Some(self.to.name.clone()), date: moment.date.or(self.to.date), ..moment }
    }
}

/// What a release's record says of the missed fixes that it made.
pub(super) fn summarise(
    page: &Page,
    snapshot: &Snapshot,
    lineage: impl Fn(FragmentRef) -> LineageId,
) -> Vec<MissedFix> {
    let around = |path: &str, holds: &dyn Fn(FragmentRef) -> bool| -> Vec<LineageId> {
        let fragments = snapshot.find(path).into_iter().flat_map(|file| snapshot.fragments_of(file));
        fragments.filter(|&at| holds(at)).map(&lineage).collect()
    };
    let summaries = page.made.iter().filter_map(|miss| {
        let file = &snapshot.files[snapshot.find(&miss.spot.path)?];
        // The edit's line is that of its commit, so of overloads the nearest is taken.
        let named =
            snapshot.find(&miss.changed.path).into_iter().flat_map(|file| snapshot.fragments_of(file));
        let named = named.filter(|&at| snapshot.fragment(at).name == miss.changed.function);
        let functions = named.filter(|&at| snapshot.fragment(at).kind == FragmentKind::Function);
        let edited = functions.min_by_key(|&at| distance(&snapshot.place(at), miss.changed.start_line));
        let inside = |at: FragmentRef| {
            edited.is_some_and(|function| {
                snapshot.fragment(function).tokens.contains(&snapshot.fragment(at).tokens.start)
            })
        };
        Some(MissedFix {
            id: miss.id,
            level: miss.level()?,
            score: miss.score(),
            commit: miss.made.commit.clone(),
            changed: miss.changed.clone(),
            missed_path: miss.spot.path.clone(),
            missed_line: file.parsed.tokens.spans.get(miss.spot.token)?.line,
            edited: around(&miss.changed.path, &inside),
            copies: around(&miss.spot.path, &|at| {
                snapshot.fragment(at).tokens.contains(&(miss.spot.token as u32))
            }),
        })
    });
    summaries.collect()
}

/// For each missed fix of a line of releases whose two functions were in one group, that genealogy.
fn genealogies(history: &History, chain: &[usize]) -> FxHashMap<FindingId, GenealogyId> {
    let mut genealogies = FxHashMap::default();
    for pair in chain.windows(2) {
        let (before, record) = (&history.releases[pair[0]], &history.releases[pair[1]]);
        let changed = record.steps.iter().filter(|step| step.is_edit());
        let groups: Vec<_> = changed.filter_map(|step| before.group(step.genealogy)).collect();
        for fix in &record.missed_fixes {
            genealogies.extend(
                groups.iter().find(|group| fix.divides(group)).map(|group| (fix.id, group.genealogy)),
            );
        }
    }
    genealogies
}

fn distance(place: &Place, line: u32) -> u32 {
    place.start_line.saturating_sub(line).max(line.saturating_sub(place.end_line))
}

/// The ledger after the last of a line of stored releases, given by their keys, oldest first.
pub(super) fn ledger(store: &mut Store, keys: impl IntoIterator<Item = u64>) -> Result<Ledger, Error> {
    let mut ledger = Ledger::default();
    for key in keys {
        ledger.absorb(&store.page(key)?);
    }
    Ok(ledger)
}

/// The missed fixes on the way to the tip, each list best first.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct MissedFixes {
    /// Those whose copy still lacks the edit.
    pub open: Vec<Finding>,
    /// Those whose copy got it in a later release.
    pub closed_late: Vec<Finding>,
    /// The open ones that the project has accepted. It is empty until [`MissedFixes::accept`].
    #[serde(skip)]
    pub accepted: Vec<Finding>,
}

impl MissedFixes {
    /// Reads them out of an analysed project.
    pub fn new(project: &Project<'_>, store: &mut Store) -> Result<Self, Error> {
        let Some(tip) = project.history.tip else { return Ok(Self::default()) };
        if let Some(kept) = store.kept("findings", project.key)? {
            return Ok(kept);
        }
        let mut chain: Vec<usize> = project.history.chain(tip).collect();
        chain.reverse();
        let ledger = ledger(store, chain.iter().map(|&at| project.keys[at]))?;
        let release = &project.plan.releases[tip];
        let (mut files, paths) =
            (project.source.list(&release.tree, project.settings)?.files, ledger.paths());
        files.retain(|entry| paths.contains(&*entry.path));
        let listing = Listing { files: files.clone(), ..Listing::default() };
        let snapshot = Loader::new(project.source, project.settings).load_listing(listing, None)?.snapshot;

        let mut open = ledger.open(release.date, |path| snapshot.find(path).map(|at| &snapshot.files[at]));
        for entry in &files {
            let mut patched = open
                .iter_mut()
                .filter(|finding| finding.patch.is_some() && finding.missed.path == entry.path)
                .peekable();
            if patched.peek().is_some() {
                let bytes = project.source.read(entry)?;
                patched.for_each(|finding| vet_patch(finding, &bytes));
            }
        }
        let mut found = Self { open, closed_late: ledger.late(), accepted: Vec::new() };
        let genealogies = genealogies(&project.history, &chain);
        for finding in found.open.iter_mut().chain(&mut found.closed_late) {
            finding.genealogy = genealogies.get(&finding.id).copied();
        }
        store.keep("findings", project.key, &found)?;
        Ok(found)
    }

    /// Moves the accepted findings out of the open ones.
    pub fn accept(&mut self, accepted: &missed_fix::accepted::Accepted) {
        (self.open, self.accepted) = accepted.sift(std::mem::take(&mut self.open));
    }
}
