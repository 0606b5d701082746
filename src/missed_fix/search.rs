//! Looks through a tree for the copies that one file's edits missed.

use std::cell::OnceCell;

use super::binding::Binding;
use super::change::Versions;
use super::describe::{Report, place};
use super::locate::Lead;
use super::origin::{Fate, Origin};
use super::score::chance;
use super::signals::{self, CONTEXT, Signal, Signals};
use super::{CommitReader, FileChange, Index, Weights, effect, purpose};
use crate::edit::{Alignment, Counterpart, Edit, Revision, Site, State, Verdict, likeness};
use crate::model::{Finding, ParsedFile, Place, token_id};
use crate::similarity::Hunk;
use crate::source::Error;
use crate::syntax::{Codebase, Lowered, Syntax, function_at};

/// Below this likeness, code is not a copy.
const LEAST_LIKENESS: f32 = 0.35;
/// How many tokens from where a lead points a statement is looked for.
const SLACK: usize = 40;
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

/// One edit at one place of the tree.
pub struct Candidate<'a> {
    pub edit: &'a Edit,
    pub file: &'a Lowered,
    pub counterpart: Counterpart<'a>,
    pub verdict: Verdict,
    pub site: Site,
    pub signals: Signals,
}

impl Candidate<'_> {
    /// A token of the copy at the site.
    pub fn token(&self) -> usize {
        self.counterpart.copy.statements[self.site.statement].tokens.start
    }

    /// A token of the old version at the edit.
    pub fn old_token(&self) -> usize {
        let statements = &self.counterpart.revision.old.statements;
        statements[self
            .edit
            .old
            .start
            .saturating_sub(usize::from(self.edit.old.is_empty()))
            .min(statements.len() - 1)]
        .tokens
        .start
    }
}

/// A hunk, and the places that may hold its old code.
pub type Trail<'a> = (&'a Hunk, Vec<Lead>);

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

/// The places that some leads point at, each lined up with the code round an edit.
pub fn places<'a>(
    codebase: &'a Codebase<'a>,
    revision: &'a Revision<'a>,
    edit: &'a Edit,
    trails: &[Trail<'_>],
    wanted: impl Fn(&Lead) -> bool,
) -> Vec<Candidate<'a>> {
    let old = &revision.old.statements;
    let window = edit.old.start.saturating_sub(CONTEXT + 2)..(edit.old.end + CONTEXT + 2).min(old.len());
    let heaviest = edit
        .parts
        .iter()
        .filter_map(|part| part.old())
        .max_by_key(|&at| (old[at].sketch.weight, std::cmp::Reverse(at)));
    let neighbours = [Some(edit.old.end).filter(|&at| at < old.len()), edit.old.start.checked_sub(1)];
    let anchors: Vec<usize> = [heaviest].into_iter().chain(neighbours).flatten().collect();
    let start = edit
        .old
        .start
        .checked_sub(1)
        .map_or(0, |at| old[at].tokens.end.min(old.get(at + 1).map_or(usize::MAX, |it| it.tokens.start)));
    let end = old.get(edit.old.end).map_or(revision.old.tokens.end, |next| next.tokens.start);

    let mut tried: Vec<(&Syntax, Alignment)> = Vec::new();
    let mut candidates: Vec<Candidate<'a>> = Vec::new();
    for (hunk, leads) in
        trails.iter().filter(|(hunk, _)| hunk.old.start <= end + 2 && start <= hunk.old.end + 2)
    {
        for lead in leads.iter().filter(|lead| wanted(lead)) {
            let file = codebase.file(lead.file);
            for &anchor in &anchors {
                let expected = (lead.token + old[anchor].tokens.start).saturating_sub(hunk.old.start);
                let copy = file.syntax_at(expected);
                let Some(to) = nearest_like(revision.old, anchor, copy, expected) else { continue };
                if tried
                    .iter()
                    .any(|(other, alignment)| std::ptr::eq(*other, copy) && alignment.get(anchor) == Some(to))
                {
                    continue;
                }
                let alignment = Alignment::around(revision.old, window.clone(), copy, (anchor, to));
                tried.push((copy, alignment.clone()));
                if rough_likeness(revision.old, edit, copy, &alignment) < LEAST_LIKENESS {
                    continue;
                }
                let counterpart = Counterpart::new(revision, copy, alignment);
                let verdict = counterpart.judge(edit);
                let Some(site) = verdict.site.filter(|_| verdict.state != State::Differs) else { continue };
                let mut signals = signals::of_place(&counterpart, edit, &verdict);
                signals.count(Signal::Rarity, lead.rarity as usize);
                if signals.get(Signal::Likeness) >= LEAST_LIKENESS {
                    candidates.push(Candidate { edit, file, counterpart, verdict, site, signals });
                }
            }
        }
    }
    // Of two ways to line up the same stretch, the better one is right.
    candidates.sort_by(|a, b| b.signals.get(Signal::Likeness).total_cmp(&a.signals.get(Signal::Likeness)));
    let mut kept: Vec<Candidate<'a>> = Vec::new();
    for candidate in candidates {
        let is_same = |other: &Candidate<'_>| {
            // An insertion is also at the same place if it is next to the same neighbour.
            let neighbours = edit.old.start.saturating_sub(1)..=edit.old.end;
            let agrees = |at: usize| {
                other
                    .counterpart
                    .alignment
                    .get(at)
                    .is_some_and(|to| candidate.counterpart.alignment.get(at) == Some(to))
            };
            let is_close =
                other.site.statement.abs_diff(candidate.site.statement) <= CONTEXT / 2 + edit.new.len();
            std::ptr::eq(other.counterpart.copy, candidate.counterpart.copy)
                && (other.site.statement == candidate.site.statement
                    || edit.old.is_empty() && is_close && neighbours.into_iter().any(agrees))
        };
        if !kept.iter().any(is_same) {
            kept.push(candidate);
        }
    }
    kept
}

/// How alike the statements right round an edit are to those that they line up with, on its better side.
fn rough_likeness(old: &Syntax, edit: &Edit, copy: &Syntax, alignment: &Alignment) -> f32 {
    let mean = |statements: std::ops::Range<usize>| {
        let aligned = statements
            .clone()
            .filter_map(|at| Some(likeness(&old.statements[at], &copy.statements[alignment.get(at)?])));
        aligned.sum::<f32>() / statements.len().max(1) as f32
    };
    mean(edit.old.start.saturating_sub(4)..edit.old.end)
        .max(mean(edit.old.start..(edit.old.end + 4).min(old.statements.len())))
}

/// The statement of a copy, near one of its tokens, that is most like an old one.
fn nearest_like(old: &Syntax, statement: usize, copy: &Syntax, token: usize) -> Option<usize> {
    let near = copy.statement_at(token.saturating_sub(SLACK))
        ..(copy.statement_at(token + SLACK) + 1).min(copy.statements.len());
    let scored = near.filter_map(|at| {
        let alike = likeness(&old.statements[statement], &copy.statements[at]);
        let distance = copy.statements[at].tokens.start.abs_diff(token).min(2 * SLACK);
        (alike >= 0.44).then_some((alike - 0.15 * (distance as f32).sqrt() / 2.0, at))
    });
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, at)| at)
}

/// Whether an ignore comment covers a statement.
pub fn is_ignored(syntax: &Syntax, statement: usize) -> bool {
    let covers = |file: &ParsedFile, token: usize| file.ignored_among(&(token as u32..token as u32 + 1)) > 0;
    syntax.statements.get(statement).is_some_and(|it| covers(&syntax.file, it.tokens.start))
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

/// A hash of a statement and so many on either side, without signatures, which hold their functions' names.
pub fn surroundings(syntax: &Syntax, statement: usize, reach: usize) -> u64 {
    let around = statement.saturating_sub(reach)..(statement + reach + 1).min(syntax.statements.len());
    around
        .filter(|&at| !syntax.is_signature(at))
        .fold(0, |hash, at| crate::syntax::mix(hash, syntax.statements[at].hash))
}

/// The edits of a candidate's revision that its alignment reaches.
fn neighbours<'a>(candidate: &Candidate<'a>) -> impl Iterator<Item = &'a Edit> + use<'a> {
    let (lead, revision) = (candidate.edit, candidate.counterpart.revision);
    let near = lead.old.start.saturating_sub(CONTEXT)..=lead.old.end + CONTEXT;
    revision.edits.iter().filter(move |edit| {
        near.contains(&edit.old.start)
            && near.contains(&edit.old.end)
            && !revision.concerns_whole_function(edit)
    })
}

fn coverage(candidate: &Candidate<'_>, signals: &mut Signals) {
    let states: Vec<State> = neighbours(candidate)
        .filter(|it| it.kind.is_some())
        .map(|it| candidate.counterpart.judge(it).state)
        .collect();
    signals.set(
        Signal::Coverage,
        states.iter().filter(|&&state| state != State::Differs).count() as f32 / states.len().max(1) as f32,
    );
    signals.set(Signal::Partly, states.contains(&State::Has));
}

/// A candidate's edit and those next to it that the copy lacks too, in order. One that keeps behaviour comes
/// along only if it declares a variable that another uses.
pub fn company<'a>(candidate: &Candidate<'a>) -> Vec<(&'a Edit, Verdict)> {
    let revision = candidate.counterpart.revision;
    let judged = neighbours(candidate).map(|edit| (edit, candidate.counterpart.judge(edit)));
    let mut company: Vec<_> = judged.filter(|(_, verdict)| verdict.state == State::Lacks).collect();
    let used: Vec<u32> = company
        .iter()
        .filter(|it| it.0.kind.is_some())
        .flat_map(|it| &it.0.delta.added)
        .map(|term| term.id)
        .collect();
    let declares = |edit: &Edit| {
        let mut declarations = revision.new.declarations.iter().filter(|it| edit.new.contains(&it.statement));
        declarations.any(|it| {
            used.contains(&it.name)
                && !revision.old.is_local(it.name)
                && revision.renamed.iter().all(|pair| pair.1 != it.name)
        })
    };
    company.retain(|(edit, _)| edit.kind.is_some() || declares(edit));
    company
}
