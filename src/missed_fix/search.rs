//! Looks through a tree for the copies that one file's edits missed.

use std::cell::OnceCell;

use super::binding::Binding;
use super::candidate::{Candidate, Trail, company, coverage, is_ignored, places, surroundings};
use super::change::Versions;
use super::describe::{Report, place};
use super::origin::{Fate, Origin};
use super::score::chance;
use super::signals::{self, CONTEXT, Signal, Signals};
use super::{CommitReader, FileChange, Index, Weights, effect, purpose};
use crate::edit::{Edit, Revision, State};
use crate::model::{Finding, Place, token_id};
use crate::similarity::Hunk;
use crate::source::Error;
use crate::syntax::{Codebase, Lowered, Syntax, function_at};

/// About the most that the signals which are costly to read can add to the log-odds.
const HOPE: f32 = 0.7;
/// Another copy is a rival unless it is this much less alike.
const RIVAL_MARGIN: f32 = 0.1;

/// Searches one tree.
pub struct Finder<'a> {
    pub codebase: &'a Codebase<'a>,
    pub index: &'a Index<'a>,
    pub weights: &'a Weights,
    /// Findings with a lower score are left out.
    pub least: f64,
    /// The tree's Unix time.
    pub date: Option<i64>,
}

/// What the search for one file's edits gave.
#[derive(Default)]
pub struct Found {
    pub findings: Vec<Finding>,
    /// Whether some code stands in more places than are looked at.
    pub crowded: bool,
}

impl<'a> Finder<'a> {
    /// The copies that lack one of a change's edits.
    pub fn search(&self, change: &FileChange, commit: &dyn CommitReader) -> Result<Found, Error> {
        let mut found = Found::default();
        let mut trails: Vec<Trail<'_>> = Vec::new();
        let mut known = Signals::default();
        purpose::of_message(commit.message(), &mut known);
        known.set(
            Signal::Years,
            commit.moment().days_until(self.date).map_or(0.0, |days| (days as f32 / 365.0).ln_1p()),
        );
        known.count(Signal::Hunks, change.hunks.len().saturating_sub(1));
        let odds = self.weights.odds(&known);
        // Lining a place up costs far more than this guess at the best that it could score.
        let promises = |hunk: &Hunk, likeness: f32, rarity: f32| {
            chance(odds + self.weights.at_best(likeness, rarity, hunk.old.len() + hunk.new.len()))
                >= self.least
        };
        for hunk in change.hunks.iter().filter(|hunk| promises(hunk, 1.0, 200.0)) {
            let (mut leads, crowded) = self.index.leads(change, hunk);
            leads.retain(|lead| lead.has_change || promises(hunk, lead.likeness, lead.rarity));
            found.crowded |= crowded;
            trails.extend(leads.iter().any(|lead| !lead.has_change).then_some((hunk, leads)));
        }
        if trails.is_empty() {
            return Ok(found);
        }
        let versions = Versions::new(change, self.codebase);
        let touched = versions.touched(trails.iter().map(|trail| trail.0));
        for (old, new) in touched.into_iter().filter(|(old, _)| !old.statements.is_empty()) {
            let revision = Revision::new(old, new);
            let search = Search {
                finder: self,
                change,
                commit,
                versions: &versions,
                revision: &revision,
                trails: &trails,
                known: &known,
                origin: OnceCell::new(),
            };
            found.findings.extend(search.run()?);
        }
        Ok(found)
    }
}

/// The search for the copies of one edited function.
struct Search<'a> {
    finder: &'a Finder<'a>,
    change: &'a FileChange,
    commit: &'a dyn CommitReader,
    versions: &'a Versions,
    revision: &'a Revision<'a>,
    trails: &'a [Trail<'a>],
    /// The signals that the commit alone gives.
    known: &'a Signals,
    origin: OnceCell<Option<Origin<'a>>>,
}

impl<'a> Search<'a> {
    fn origin(&self) -> Option<&Origin<'a>> {
        self.origin
            .get_or_init(|| Origin::find(self.finder.codebase, &self.versions.new, self.revision.new))
            .as_ref()
    }

    fn is_hopeful(&self, signals: &Signals) -> bool {
        chance(self.finder.weights.odds(signals) + HOPE) >= self.finder.least
    }

    fn run(&self) -> Result<Vec<Finding>, Error> {
        let mut candidates: Vec<(Candidate<'a>, Vec<Place>)> = Vec::new();
        for edit in self.revision.effective().filter(|edit| !is_ignored(self.revision.new, edit.new.start)) {
            candidates.extend(self.lacking(edit)?);
        }
        let odds = |candidate: &Candidate<'_>| {
            (!candidate.signals.has_doubt(), self.finder.weights.odds(&candidate.signals))
        };
        candidates.sort_by(|a, b| odds(&b.0).partial_cmp(&odds(&a.0)).unwrap_or(std::cmp::Ordering::Equal));
        // Where several edits point at one place, the one with the best evidence speaks for all.
        let mut taken: Vec<(&Syntax, usize)> = Vec::new();
        let mut findings = Vec::new();
        for (mut candidate, got) in candidates {
            let copy = candidate.counterpart.copy;
            if taken.iter().any(|&(other, at)| std::ptr::eq(other, copy) && at == candidate.site.statement) {
                continue;
            }
            let company = company(&candidate);
            taken.extend(company.iter().filter_map(|(_, verdict)| Some((copy, verdict.site?.statement))));
            let mut signals = std::mem::take(&mut candidate.signals);
            let edits: Vec<&Edit> = company.iter().map(|(edit, _)| *edit).collect();
            let binding = Binding::new(self.finder.codebase, &self.versions.new, &candidate, &edits);
            binding.signals(&mut signals);
            effect::signals(&candidate, binding.scope_of_copy(), &mut signals);
            self.history_of_copy(&candidate, &mut signals)?;
            if self.finder.weights.score(&signals) >= self.finder.least {
                let report = Report {
                    finder: self.finder,
                    versions: self.versions,
                    origin: self.origin(),
                    candidate: &candidate,
                    company: &company,
                    signals,
                };
                findings.push(report.finding(self.commit.moment(), got));
            }
        }
        Ok(findings)
    }

    /// The places that lack one edit and may be worth reporting, each with the places that have it.
    fn lacking(&self, edit: &'a Edit) -> Result<Vec<(Candidate<'a>, Vec<Place>)>, Error> {
        let Self { finder, change, revision, trails, .. } = *self;
        let found = places(finder.codebase, revision, edit, trails, |lead| !lead.has_change);
        let (mut lacking, mut having): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|it| it.verdict.state == State::Lacks);
        // A file's new import or variable serves other edits, and has no place of its own.
        let is_at_top = edit.old.is_empty()
            && revision.new.statements.get(edit.new.start).is_some_and(|it| it.parent.is_none());
        lacking.retain(|it| !is_at_top || it.signals.get(Signal::Declaration) == 0.0);
        let mut shared = self.known.clone();
        if !lacking.is_empty() {
            purpose::of_edit(revision, edit, &mut shared);
        }
        for candidate in &mut lacking {
            shared.values().for_each(|(signal, value)| candidate.signals.set(signal, value));
            candidate.signals.set(Signal::Coverage, true);
            candidate.signals.set(Signal::Namesake, true);
        }
        lacking.retain(|it| {
            self.is_hopeful(&it.signals)
                && !is_ignored(it.counterpart.copy, it.site.statement)
                && !effect::is_pointless(it)
        });
        if lacking.is_empty() {
            return Ok(Vec::new());
        }
        let origin = self.origin();
        let is_copy = |it: &Candidate<'_>| {
            origin.is_none_or(|origin| !origin.holds(edit, it.counterpart.copy, it.site))
        };
        lacking.retain(is_copy);
        let fate =
            origin.filter(|_| !lacking.is_empty()).map_or(Fate::Gone, |origin| origin.fate(revision, edit));
        if lacking.is_empty() || fate == Fate::Reverted {
            return Ok(Vec::new());
        }
        having.extend(places(finder.codebase, revision, edit, trails, |lead| lead.has_change));
        having.retain(|it| {
            it.verdict.state == State::Has
                && !it.verdict.statements.is_empty()
                && it.signals.get(Signal::Likeness) >= 0.6
                && is_copy(it)
        });
        let mut got: Vec<Place> =
            having.iter().map(|it| place(it.file, it.counterpart.copy, &it.verdict.statements)).collect();
        got.sort();
        got.dedup();

        let contents: Vec<(f32, u64)> = lacking
            .iter()
            .map(|it| {
                (it.signals.get(Signal::Likeness), surroundings(it.counterpart.copy, it.site.statement, 4))
            })
            .collect();
        let facts = self.commit.facts()?;
        for (candidate, &(alike, content)) in lacking.iter_mut().zip(&contents) {
            let mut signals = std::mem::take(&mut candidate.signals);
            let mut rivals: Vec<u64> = contents
                .iter()
                .filter(|it| it.0 >= alike - RIVAL_MARGIN && it.1 != content)
                .map(|it| it.1)
                .collect();
            rivals.sort_unstable();
            rivals.dedup();
            signals.count(Signal::Rivals, rivals.len());
            signals.count(Signal::Carried, got.len());
            let carried = if got.len() == 1 {
                "another place has the edit".into()
            } else {
                format!("{} other places have the edit", got.len())
            };
            signals.explain(Signal::Carried, (!got.is_empty()).then_some(carried));
            signals.set(Signal::Reworked, fate == Fate::Reworked);
            signals.set(Signal::Gone, fate == Fate::Gone);
            signals.set(
                Signal::SameFile,
                origin.map_or(&change.new.path, |it| &it.file.source.path) == &candidate.file.source.path,
            );
            let function =
                |syntax: &Syntax, token: usize| function_at(&syntax.file, token).map(|it| it.name.clone());
            let same_name = function(revision.old, candidate.old_token())
                == function(candidate.counterpart.copy, candidate.token());
            signals.set(
                Signal::SameFunction,
                same_name && origin.is_some_and(|it| std::ptr::eq(it.syntax, candidate.counterpart.copy)),
            );
            let own_place = origin
                .filter(|it| std::ptr::eq(it.syntax, candidate.counterpart.copy))
                .map(|it| it.place(edit).start);
            let is_neighbour = own_place.is_some_and(|at| at.abs_diff(candidate.site.statement) <= CONTEXT);
            signals.set(Signal::Neighbour, is_neighbour);
            let is_twin = |at: usize| {
                revision.old.statements[at].hash
                    == candidate.counterpart.copy.statements[candidate.site.statement].hash
            };
            signals.set(
                Signal::SetsApart,
                is_neighbour && signals.get(Signal::Substitution) > 0.0 && edit.old.clone().any(is_twin),
            );
            let copy = candidate.counterpart.copy;
            let own_table = own_place.and_then(|at| signals::table(copy, at.min(copy.statements.len() - 1)));
            signals.set(
                Signal::SameTable,
                own_table.is_some()
                    && own_table == signals::table(candidate.counterpart.copy, candidate.site.statement),
            );
            purpose::of_names(candidate, change, self.commit.message(), &mut signals);
            purpose::of_commit(revision, edit, change, facts, &mut signals);
            coverage(candidate, &mut signals);
            candidate.signals = signals;
        }
        Ok(lacking
            .into_iter()
            .filter(|it| self.is_hopeful(&it.signals))
            .map(|it| (it, got.clone()))
            .collect())
    }

    /// Whether the copy's function was there before the commit, and what the commit did to it.
    fn history_of_copy(&self, candidate: &Candidate<'_>, signals: &mut Signals) -> Result<(), Error> {
        let Some(function) = candidate.file.function_at(candidate.token()) else { return Ok(()) };
        let [before, after] = self.commit.versions(&candidate.file.source.path)?;
        let name = token_id(function.name.as_bytes());
        let mentions = |file: &Option<crate::model::SourceFile>| {
            file.as_ref().is_some_and(|it| it.parsed.tokens.ids.contains(&name))
        };
        let is_named = candidate.file.mentions(name);
        signals.set(Signal::Younger, after.is_none() || is_named && !mentions(&after));
        if before.as_ref().map(|it| it.blob) == after.as_ref().map(|it| it.blob)
            || signals.get(Signal::SameFunction) > 0.0
        {
            return Ok(());
        }
        let hashes = |file: &Option<crate::model::SourceFile>| -> Vec<u64> {
            let file = file.as_ref().map(|file| self.finder.codebase.lower(file));
            file.iter()
                .flat_map(Lowered::functions)
                .filter(|it| it.name == function.name && it.scope == function.scope)
                .map(|it| it.hash)
                .collect()
        };
        let (before, after) = (hashes(&before), hashes(&after));
        signals.set(
            Signal::MadeCopy,
            after.len() > before.len()
                && !before.contains(&function.hash)
                && before.iter().all(|it| after.contains(it)),
        );
        // The tree's version being only the older one means that the commit's edit to it was undone.
        let is_undone = before.contains(&function.hash) && !after.contains(&function.hash);
        signals.set(Signal::TouchedCopy, !before.is_empty() && before != after && !is_undone);
        Ok(())
    }
}
