//! Finds the commits of an upstream that a tree lacks.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Error;
use super::finder::{Search, lex_all, vet_patches};
use super::snapshot::Loader;
use crate::config::Settings;
use crate::missed_fix::upstream::{Judge, Setting, Standing, cves};
use crate::missed_fix::vendored::{self, Fit};
use crate::missed_fix::{self, Finder, Weights};
use crate::model::{BlobId, CommitState, Finding, Level, SourceFile, UpstreamCommit};
use crate::source::{self, Commit, Entry, Listing, Source, Tree};
use crate::syntax::{Aliases, Codebase};

/// The two ends of the question.
pub struct Question<'a> {
    /// Holds the tree that is checked.
    pub source: &'a Source,
    /// That tree.
    pub tree: &'a Tree,
    /// Holds upstream's commits. It may be the same.
    pub upstream: &'a Source,
    /// Upstream's last commit.
    pub from: &'a Tree,
    /// Where upstream's commits start, if it is known.
    pub since: Option<&'a Tree>,
}

/// How a tree stands to its upstream.
#[derive(Debug, Default)]
pub struct Upstream {
    /// Every commit that changed source, most needed first.
    pub commits: Vec<UpstreamCommit>,
    /// The commit after which they start.
    pub since: String,
    /// The release that this is, where it was worked out from the code.
    pub version: Option<String>,
    /// The tree's files that hold upstream's code, where the two share no history.
    pub copies: Vec<Arc<str>>,
}

/// Judges each of upstream's commits since the tree parted from it.
pub fn upstream(question: &Question<'_>, settings: &Settings) -> Result<Upstream, Error> {
    upstream_with(question, settings, Weights::for_upstream())
}

/// The same with other weights for the score.
pub(crate) fn upstream_with(
    question: &Question<'_>,
    settings: &Settings,
    weights: &Weights,
) -> Result<Upstream, Error> {
    // Inside the pool, so that `--threads` counts this thread too.
    rayon::scope(|_| run(question, settings, weights))
}

fn run(question: &Question<'_>, settings: &Settings, weights: &Weights) -> Result<Upstream, Error> {
    let Question { source, tree, upstream, from, since } = *question;
    let parting = source.parting(tree, upstream, from)?;
    let last_listing = upstream.list(from, settings)?;
    let mut listing = source.list(tree, settings)?;
    // A history that was merged into a folder of its own is shared, but the code is a copy like any other.
    let is_branch =
        parting.is_some() && listing.files.iter().any(|entry| last_listing.find(&entry.path).is_some());
    // A copy usually lies in a folder that is left out by default.
    let own_settings =
        Settings { default_excludes: is_branch && settings.default_excludes, ..settings.clone() };
    if !is_branch {
        listing = source.list(tree, &own_settings)?;
    }
    let (own_loader, loader) = (Loader::new(source, &own_settings), Loader::new(upstream, settings));
    let (mut files, last) = (lex_all(&own_loader, &listing)?, lex_all(&loader, &last_listing)?);

    let mut result = Upstream::default();
    let mut aliases = None;
    let since = match since.cloned().or(parting) {
        Some(since) if is_branch => since,
        since => {
            let copy = Copy::find(&loader, &files, &last, since.as_ref(), from)?;
            (result.version, files, aliases) = (copy.version, copy.files, Some(copy.aliases));
            result.copies = files.iter().map(|file| file.path.clone()).collect();
            copy.since
        }
    };
    if files.is_empty() {
        return Err(Error::NoCopy { upstream: upstream.name(), project: source.name() });
    }
    if let Tree::Commit(id) = &since {
        result.since.clone_from(id);
    }
    let mut commits = upstream.commits(Some(&since), from, settings)?;
    commits.retain(|commit| !commit.changes.is_empty());

    let (complete_own, complete) =
        (|file: &SourceFile| own_loader.complete(file), |file: &SourceFile| loader.complete(file));
    let (codebase, last) =
        (Codebase::new(files, &complete_own).copy_with(aliases), Codebase::new(last, &complete));
    let search = Search { parts: &|_| Vec::new(), ..Search::new(&loader, &commits, weights, 0.0) };
    let judged = search.each(&search.jobs(), &last, |job, change, index, commit| {
        let finder = Finder { codebase: &codebase, index, weights, least: 0.0, date: None, patches: true };
        Ok((job.commit, Judge { finder: &finder, upstream: &last }.standing(change, commit)))
    })?;
    let mut standings: Vec<Standing> = commits.iter().map(|_| Standing::default()).collect();
    judged.into_iter().for_each(|(at, standing)| standings[at].absorb(standing));
    Standing::pass_over_later_faults(&mut standings);
    result.commits =
        (0..commits.len()).into_par_iter().map(|at| describe(&commits, &standings, at, weights)).collect();
    settle(&mut result.commits, source, &listing)?;
    Ok(result)
}

fn describe(commits: &[Commit], standings: &[Standing], at: usize, weights: &Weights) -> UpstreamCommit {
    let (commit, standing) = (&commits[at], &standings[at]);
    let state = standing.state();
    let mut described = UpstreamCommit {
        commit: commit.id.clone(),
        subject: commit.subject.clone(),
        date: commit.time,
        order: at,
        state,
        level: Level::Note,
        score: 0.0,
        accepted: false,
        cves: cves(&commit.message),
        needs: Vec::new(),
        follow_ups: Vec::new(),
        signals: BTreeMap::new(),
        findings: Vec::new(),
    };
    if !state.is_needed() {
        return described;
    }
    let is_open = |other: &usize| standings[*other].state() != CommitState::Present;
    let earlier = (0..at).filter(|&other| standing.builds_on(&standings[other])).filter(is_open);
    let mends = |later: &usize| {
        let message = &commits[*later].message;
        message.contains(&commit.id[..7])
            || standings[*later].builds_on(standing) && crate::words::is_fix(&commits[*later].subject)
    };
    described.needs = earlier.map(|other| commits[other].id.clone()).collect();
    let has_later = |other: &usize| commits[*other].time > commit.time && !is_open(other);
    let passed_over = (0..commits.len()).filter(has_later).count();
    let assessment = standing.score(
        &commit.message,
        Setting { touches_tests: commit.touches_tests, needs: described.needs.len(), passed_over },
        weights,
    );
    described.follow_ups = (at + 1..commits.len())
        .filter(mends)
        .filter(is_open)
        .map(|other| commits[other].id.clone())
        .collect();
    let scored = |finding: &Finding| Finding {
        level: assessment.level,
        score: assessment.score,
        reasons: assessment.reasons.clone(),
        ..finding.clone()
    };
    described.findings = standing.findings.iter().map(scored).collect();
    UpstreamCommit {
        level: assessment.level,
        score: assessment.score,
        signals: assessment.signals,
        ..described
    }
}

/// Gives the findings their ids, and puts the most needed commits first.
fn settle(commits: &mut [UpstreamCommit], source: &Source, listing: &Listing) -> Result<(), Error> {
    let mut findings = missed_fix::settle(
        commits.iter_mut().flat_map(|commit| std::mem::take(&mut commit.findings)).collect(),
    );
    vet_patches(&mut findings, source, listing)?;
    let places: FxHashMap<String, usize> =
        commits.iter().map(|commit| (commit.commit.clone(), commit.order)).collect();
    for finding in findings {
        if let Some(&at) = finding.made.commit.as_ref().and_then(|id| places.get(id)) {
            commits[at].findings.push(finding);
        }
    }
    let rank = |it: &UpstreamCommit| {
        (!it.state.is_needed(), std::cmp::Reverse((it.level, it.score.to_bits())), it.state, it.order)
    };
    commits.sort_by_key(rank);
    Ok(())
}

/// Upstream's code in a tree that shares no history with it.
struct Copy {
    /// The tree's files that hold it, with upstream's ids for prefixed names.
    files: Vec<SourceFile>,
    aliases: Aliases,
    since: Tree,
    version: Option<String>,
}

impl Copy {
    /// `last` are the files of upstream's last commit. Without `since`, the release that fits best is taken.
    fn find(
        loader: &Loader<'_>,
        tree: &[SourceFile],
        last: &[SourceFile],
        since: Option<&Tree>,
        from: &Tree,
    ) -> Result<Self, Error> {
        let Loader { source, settings, .. } = *loader;
        let mut versions = vec![(since.unwrap_or(from).clone(), None)];
        if let (None, Tree::Commit(id)) = (since, from) {
            let plan = source.plan(&Settings { until: Some(id.clone()), ..settings.clone() })?;
            versions = plan.releases.into_iter().map(|release| (release.tree, Some(release.name))).collect();
        }
        let aliases = vendored::prefixed_names(tree, last);
        let plain: Vec<SourceFile> =
            tree.par_iter().map(|file| vendored::without_prefixes(file, &aliases)).collect();
        let runs: Vec<FxHashSet<u64>> = plain.par_iter().map(|file| vendored::runs(&file.parsed)).collect();
        let (at, copied) = best_version(loader, &versions, &runs.iter().flatten().copied().collect())?;
        let theirs = lex_all(loader, &Listing { files: copied, ..Listing::default() })?;
        let parts: Vec<FxHashSet<u64>> = theirs.par_iter().map(|file| vendored::runs(&file.parsed)).collect();
        let known: FxHashSet<u64> = parts.iter().flatten().copied().collect();
        // A file is mostly upstream's, or holds most of one of upstream's files, as a joined one does.
        let holds = |own: &FxHashSet<u64>| {
            Fit::new(own, &known).is_copied()
                || parts.iter().any(|part| part.len() <= own.len() && Fit::new(part, own).is_copied())
        };
        let files: Vec<SourceFile> =
            tree.par_iter().zip(&runs).filter(|it| holds(it.1)).map(|it| it.0.clone()).collect();
        // The names of that version say more surely which are prefixed.
        let aliases = vendored::prefixed_names(&files, &[&theirs[..], last].concat());
        let files = files.iter().map(|file| vendored::without_prefixes(file, &aliases)).collect();
        let (since, version) = versions.swap_remove(at);
        Ok(Self { files, aliases, since, version })
    }
}

/// The place of the version whose files a tree holds best, the oldest on a tie, and those of its files that it holds.
fn best_version(
    loader: &Loader<'_>,
    versions: &[(Tree, Option<String>)],
    held: &FxHashSet<u64>,
) -> Result<(usize, Vec<Entry>), Error> {
    let listings: Vec<Listing> = versions
        .iter()
        .map(|version| loader.source.list(&version.0, loader.settings))
        .collect::<Result<_, _>>()?;
    let mut distinct: Vec<&Entry> = listings.iter().flat_map(|listing| &listing.files).collect();
    distinct.sort_by_key(|entry| (&entry.path, entry.blob));
    distinct.dedup_by_key(|entry| entry.blob);
    let fit = |entry: &&Entry| {
        Ok((
            entry.blob,
            loader.lex(entry)?.map_or(Fit::default(), |file| Fit::new(&vendored::runs(&file.parsed), held)),
        ))
    };
    let fits: Vec<Result<_, source::Error>> = distinct.par_iter().map(fit).collect();
    let fits: FxHashMap<BlobId, Fit> = fits.into_iter().collect::<Result<_, _>>()?;
    // A copy may be partial, so only the files count of which it holds some version.
    let name = |entry: &Entry| entry.path.rsplit('/').next().unwrap_or_default().to_owned();
    let copied: FxHashSet<String> =
        distinct.iter().filter(|entry| fits[&entry.blob].is_copied()).map(|entry| name(entry)).collect();
    let worth = |listing: &Listing| {
        listing
            .files
            .iter()
            .filter(|entry| copied.contains(&name(entry)))
            .map(|entry| fits[&entry.blob].worth().max(0))
            .sum::<i64>()
    };
    let best = (0..listings.len()).rev().max_by_key(|&at| worth(&listings[at])).unwrap_or(0);
    let files = listings
        .get(best)
        .into_iter()
        .flat_map(|listing| &listing.files)
        .filter(|entry| fits[&entry.blob].is_copied());
    Ok((best, files.cloned().collect()))
}
