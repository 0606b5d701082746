//! How a tree stands to the commits of its upstream. Where `search` looks for every copy of some edited code,
//! this asks about one: the function itself, as the tree has it.

use rustc_hash::FxHashSet;

use super::binding::Binding;
use super::candidate::{Candidate, is_ignored, lacked_together};
use super::change::Versions;
use super::describe::Report;
use super::origin::{Fate, Origin};
use super::search::Finder;
use super::signals::{self, Signal, Signals};
use super::{CommitReader, FileChange, Weights, effect, purpose, score};
use crate::edit::{Counterpart, Edit, Part, Revision, State};
use crate::model::{CommitState, Finding, Level, token_id};
use crate::syntax::{Codebase, Lowered, Op, Syntax, mix};
use crate::words::{Topic, speaks_of};

/// How alike an edit's own statements, and the code round them, must be for a verdict to count.
const LEAST_LIKENESS: [(Signal, f32); 2] = [(Signal::Statement, 0.6), (Signal::Likeness, 0.45)];
/// A backport that has less of a commit than this share, or lacks less, is taken to have or to lack it by chance.
const LEAST_SHARE: f32 = 0.08;

/// The edits of one commit that are in one state.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    count: usize,
    weight: f32,
}

impl Tally {
    fn add(&mut self, weight: f32) {
        self.count += 1;
        self.weight += weight;
    }
}

/// How a tree stands to the edits of one commit, or of one of its files.
#[derive(Debug, Default)]
pub struct Standing {
    /// By lacking, present and absent; first the edits that may change behaviour, then the others.
    tallies: [[Tally; 3]; 2],
    /// The weight of the lacking edits that may change behaviour, but that the tree may have in another form:
    /// upstream has changed them again since, or the function has the new code in another place.
    in_doubt: f32,
    /// The places that lack an edit.
    pub findings: Vec<Finding>,
    /// The greatest value of each signal among the lacking edits.
    strongest: Signals,
    files: usize,
    new_functions: usize,
    /// Hashes of the statements and the names that the commit brought.
    brought: FxHashSet<u64>,
    /// Those that its edits change or use, and that the tree does not have.
    relied_on: FxHashSet<u64>,
    /// For each lacking edit that may change behaviour, the statements that it changes and that the tree has
    /// only something like.
    unsure: Vec<Vec<u64>>,
}

/// Judges upstream's changes against a tree.
pub struct Judge<'a> {
    /// Holds the tree that is checked.
    pub finder: &'a Finder<'a>,
    /// Upstream's own last tree.
    pub upstream: &'a Codebase<'a>,
}

const LACKING: usize = 0;
const PRESENT: usize = 1;
const ABSENT: usize = 2;

impl Judge<'_> {
    pub fn standing(&self, change: &FileChange, commit: &dyn CommitReader) -> Standing {
        let mut standing = Standing { files: usize::from(!change.hunks.is_empty()), ..Standing::default() };
        if change.hunks.is_empty() {
            return standing;
        }
        let versions = Versions::new(change, self.upstream);
        for (old, new) in versions.touched(change.hunks.iter()) {
            self.judge(&versions, &Revision::new(old, new), commit, &mut standing);
        }
        self.whole_functions(&versions, &mut standing);
        standing
    }

    fn judge(
        &self,
        versions: &Versions,
        revision: &Revision<'_>,
        commit: &dyn CommitReader,
        standing: &mut Standing,
    ) {
        let Revision { old, new, .. } = *revision;
        let edits: Vec<&Edit> = revision
            .edits
            .iter()
            .filter(|edit| old.is_function || !revision.concerns_whole_function(edit))
            .collect();
        let owner = versions
            .old
            .function_at(old.tokens.start)
            .filter(|_| old.is_function)
            .map_or(0, |it| token_id(it.name.as_bytes()));
        let key = |syntax: &Syntax, at: usize| mix(owner.into(), syntax.statements[at].hash);
        let codebase = self.finder.codebase;
        let own = (!edits.is_empty() && !old.statements.is_empty())
            .then(|| {
                Origin::find(codebase, &versions.old, old)
                    .or_else(|| Origin::find(codebase, &versions.new, new))
            })
            .flatten();
        let lined_up = own.as_ref().map(|own| (own, Counterpart::whole(revision, own.syntax)));
        let later = std::cell::OnceCell::new();
        let mut told: Vec<*const Edit> = Vec::new();
        for edit in edits {
            // An import or a prototype only serves other edits.
            let serves = !old.is_function
                && edit.old.is_empty()
                && edit.delta.added.iter().all(|term| term.op != Op::Literal);
            let (class, weight) =
                (usize::from(edit.kind.is_none() || serves), (2.0 + edit.delta.weight() as f32).ln());
            let brought = edit
                .parts
                .iter()
                .filter_map(|part| part.new_place())
                .filter(|&at| new.statements[at].sketch.weight > 6);
            standing.brought.extend(brought.map(|at| key(new, at)));
            standing.brought.extend(
                new.declarations
                    .iter()
                    .filter(|it| !new.is_function && edit.parts.contains(&Part::Added(it.statement)))
                    .map(|it| u64::from(it.name)),
            );
            let candidate = lined_up.as_ref().and_then(|(own, counterpart)| {
                let verdict = counterpart.judge(edit);
                let signals = signals::of_place(counterpart, edit, &verdict);
                let is_sure = verdict.state == State::Has
                    || LEAST_LIKENESS.iter().all(|&(signal, least)| signals.get(signal) >= least);
                Some(Candidate {
                    edit,
                    file: own.file,
                    site: verdict.site.filter(|_| is_sure)?,
                    counterpart: counterpart.clone(),
                    verdict,
                    signals,
                })
            });
            let state = candidate.as_ref().map_or(State::Differs, |it| it.verdict.state);
            let unknown = edit
                .delta
                .added
                .iter()
                .filter(|term| matches!(term.op, Op::Name | Op::Field) && !new.is_local(term.id));
            standing.relied_on.extend(
                unknown
                    .filter(|term| state != State::Has && !codebase.mentions(term.id))
                    .map(|term| u64::from(term.id)),
            );
            let Some(mut candidate) = candidate.filter(|_| state == State::Lacks) else {
                // For a removal, a tree that never had the code looks like one that removed it.
                let has = state == State::Has && (!edit.new.is_empty() || own.is_some());
                standing.tallies[class][if has { PRESENT } else { ABSENT }].add(if edit.new.is_empty() {
                    weight / 4.0
                } else {
                    weight
                });
                standing.relied_on.extend(
                    edit.parts.iter().filter_map(|part| part.old()).filter(|_| !has).map(|at| key(old, at)),
                );
                continue;
            };
            let later = later.get_or_init(|| Origin::find(self.upstream, &versions.new, new)).as_ref();
            let fate = later.map_or(Fate::Gone, |later| later.fate(revision, edit));
            if fate == Fate::Reverted || is_ignored(candidate.counterpart.copy, candidate.site.statement) {
                continue;
            }
            let together = lacked_together(&candidate);
            let carried: Vec<&Edit> = together.iter().map(|it| it.0).collect();
            let mut signals = std::mem::take(&mut candidate.signals);
            signals.set(Signal::Reworked, fate == Fate::Reworked);
            purpose::of_edit(revision, edit, &mut signals);
            let binding = Binding::new(codebase, &versions.new, &candidate, &carried);
            binding.signals(&mut signals);
            effect::signals(&candidate, binding.scope_of_copy(), &mut signals);
            standing.tallies[class][LACKING].add(weight);
            if class == 0 {
                let is_held = |at: usize| {
                    candidate.counterpart.agreement(at) == 1.0
                        && old.statements[at].parent.is_none_or(|parent| {
                            let theirs = candidate.counterpart.alignment.get(at);
                            let theirs =
                                theirs.and_then(|to| candidate.counterpart.copy.statements[to].parent);
                            candidate.counterpart.alignment.get(parent) == theirs
                        })
                };
                // A change to a part of a statement may apply, whatever else has been done to that statement.
                let applies =
                    matches!(edit.parts[..], [Part::Changed(..)]) && candidate.verdict.clarity == 1.0;
                let changed = edit.parts.iter().filter_map(|part| part.old()).filter(|_| !applies);
                standing.unsure.push(changed.filter(|&at| !is_held(at)).map(|at| key(old, at)).collect());
            }
            if class == 0 && (fate == Fate::Reworked || signals.get(Signal::Holds) > 0.0) {
                standing.in_doubt += weight;
            }
            signals.values().for_each(|(signal, value)| {
                standing.strongest.set(signal, value.max(standing.strongest.get(signal)))
            });
            let is_first_cosmetic =
                class == 1 && standing.findings.is_empty() && revision.effective().next().is_none();
            if (class == 0 || is_first_cosmetic) && !told.contains(&std::ptr::from_ref(edit)) {
                let alone = [(edit, candidate.verdict.clone())];
                let together =
                    if carried.iter().any(|it| std::ptr::eq(*it, edit)) { &together[..] } else { &alone };
                let together: Vec<_> =
                    together.iter().filter(|it| !told.contains(&std::ptr::from_ref(it.0))).cloned().collect();
                told.extend(together.iter().map(|it| std::ptr::from_ref(it.0)));
                let report = Report {
                    finder: self.finder,
                    versions,
                    origin: later,
                    candidate: &candidate,
                    together: &together,
                    signals,
                };
                standing.findings.push(report.finding(commit.moment(), Vec::new()));
            }
        }
    }

    /// Counts the functions that the commit added or deleted, by whether the tree has their names.
    fn whole_functions(&self, versions: &Versions, standing: &mut Standing) {
        let codebase = self.finder.codebase;
        let Some(own) = codebase.counterpart_of(&versions.old.source) else { return };
        let has = |file: &Lowered, name: &str, scope: &str| {
            file.functions().any(|it| {
                codebase.aliases.is_same(name, &it.name) && codebase.aliases.is_same(scope, &it.scope)
            })
        };
        for (is_added, file, other) in
            [(true, &versions.new, &versions.old), (false, &versions.old, &versions.new)]
        {
            let others: FxHashSet<_> = other.functions().map(|it| (&it.name, &it.scope)).collect();
            for function in file.functions().filter(|it| !others.contains(&(&it.name, &it.scope))) {
                let is_there = has(own, &function.name, &function.scope);
                standing.tallies[1][if is_there == is_added { PRESENT } else { LACKING }]
                    .add(if is_added || is_there { 3.0 } else { 0.0 });
                standing.new_functions += usize::from(is_added);
                standing.brought.extend(is_added.then(|| u64::from(token_id(function.name.as_bytes()))));
            }
        }
    }
}

impl Standing {
    /// Takes in another file of the same commit.
    pub fn absorb(&mut self, other: Self) {
        for (own, other) in self.tallies.as_flattened_mut().iter_mut().zip(other.tallies.as_flattened()) {
            *own = Tally { count: own.count + other.count, weight: own.weight + other.weight };
        }
        self.findings.extend(other.findings);
        other
            .strongest
            .values()
            .for_each(|(signal, value)| self.strongest.set(signal, value.max(self.strongest.get(signal))));
        self.in_doubt += other.in_doubt;
        self.files += other.files;
        self.new_functions += other.new_functions;
        self.brought.extend(other.brought);
        self.relied_on.extend(other.relied_on);
        self.unsure.extend(other.unsure);
    }

    /// Makes each commit absent that only mends what an earlier one brought and the tree does not have. The
    /// commits are in upstream's order.
    pub fn pass_over_later_faults(commits: &mut [Self]) {
        let mut later: FxHashSet<u64> = FxHashSet::default();
        for commit in commits {
            let mends = |keys: &Vec<u64>| keys.iter().any(|key| later.contains(key));
            if commit.state() == CommitState::Lacking
                && !commit.unsure.is_empty()
                && commit.unsure.iter().all(mends)
            {
                commit.relied_on.extend(commit.unsure.concat());
                (commit.tallies, commit.findings) = Default::default();
            }
            if commit.state() != CommitState::Present {
                later.extend(&commit.brought);
            }
        }
    }

    /// The edits that may change behaviour decide, and the others only where the tree has the code of none.
    fn deciding(&self) -> [f32; 3] {
        let [effective, others] = self.tallies.map(|tallies| tallies.map(|it| it.weight));
        if effective[LACKING] + effective[PRESENT] > 0.0 {
            effective
        } else {
            [others[LACKING], others[PRESENT], others[ABSENT] + effective[ABSENT]]
        }
    }

    pub fn state(&self) -> CommitState {
        let [lacking, present, _] = self.deciding();
        let lacking = if present > 0.0 { lacking - self.in_doubt } else { lacking };
        match lacking / (lacking + present) {
            share if share.is_nan() => CommitState::Absent,
            share if share < LEAST_SHARE => CommitState::Present,
            share if share > 1.0 - 3.0 * LEAST_SHARE => CommitState::Lacking,
            _ => CommitState::Partial,
        }
    }

    /// Whether it changes or uses something that an earlier commit brought.
    pub fn builds_on(&self, earlier: &Self) -> bool {
        !self.relied_on.is_disjoint(&earlier.brought)
    }

    /// The chance that a stable branch would take the commit, with its level, reasons and signals.
    pub fn score(&self, message: &str, setting: Setting, weights: &Weights) -> Assessment {
        use Signal::*;
        let mut signals = Signals::default();
        for signal in [
            Guard,
            Release,
            Condition,
            Call,
            Addition,
            Removal,
            Reorder,
            Replacement,
            TypesOnly,
            Signature,
            Declaration,
            Logging,
            Message,
            Regrouped,
            Unbound,
            Reworked,
        ] {
            signals.set(signal, self.strongest.get(signal));
        }
        purpose::of_message(message, &mut signals);
        let subject = message.lines().next().unwrap_or_default();
        let [lacking, present, absent] = self.deciding();
        let edits: usize = self.tallies.as_flattened().iter().map(|it| it.count).sum();
        signals.set(NamesCve, !cves(message).is_empty());
        signals.set(NamesBackport, speaks_of(message, Topic::Backport));
        signals.set(
            NamesIssue,
            message.split('#').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
                && speaks_of(message, Topic::Fix),
        );
        signals.set(NamesPlatform, speaks_of(subject, Topic::Platform));
        signals.set(NamesChore, speaks_of(subject, Topic::Chore));
        signals
            .count(Explained, message.lines().skip(1).flat_map(str::split_whitespace).count().min(100) / 10);
        signals.set(TouchesTests, setting.touches_tests);
        signals.count(Needs, setting.needs);
        signals.count(PassedOver, setting.passed_over);
        signals.set(Coverage, lacking / (lacking + present + absent).max(f32::MIN_POSITIVE));
        signals.set(Partly, self.state() == CommitState::Partial);
        signals.set(KeepsBehaviour, self.tallies[0][LACKING].count == 0);
        signals.count(Files, self.files.saturating_sub(1));
        signals.count(Hunks, edits.saturating_sub(1));
        signals.count(NewName, self.new_functions);
        let score = (1000.0 * score::chance(weights.odds(&signals))).round() / 1000.0;
        let said = [
            (NamesCve, "the commit names a CVE"),
            (NamesFault, "the commit names a fault"),
            (NamesFix, "the commit reads as a fix"),
            (Partly, "the tree has another part of it"),
            (PassedOver, "but the tree has taken later commits"),
            (NamesFeature, "but the commit reads as a feature"),
            (NamesTidying, "but the commit reads as tidying"),
            (KeepsBehaviour, "but what is lacking keeps behaviour, or only adds functions"),
        ];
        let reasons = said.into_iter().filter(|it| signals.get(it.0) > 0.0).map(|it| it.1.to_owned());
        // A published vulnerability fails the gate whatever else is known of its commit.
        let level = if signals.get(NamesCve) > 0.0 { Level::Error } else { weights.level(score) };
        let reasons = std::iter::once("the tree holds the code as it was before the commit".to_owned())
            .chain(reasons)
            .collect();
        Assessment { score, level, reasons, signals: signals.named() }
    }
}

/// What is known of a commit besides its message and its edits.
#[derive(Clone, Copy)]
pub struct Setting {
    pub touches_tests: bool,
    /// How many earlier commits it builds on that the tree does not have.
    pub needs: usize,
    /// How many later commits the tree has.
    pub passed_over: usize,
}

/// How much a commit is needed.
pub struct Assessment {
    pub score: f64,
    pub level: Level,
    pub reasons: Vec<String>,
    pub signals: std::collections::BTreeMap<String, f64>,
}

/// The CVE ids that a message names, sorted.
pub fn cves(message: &str) -> Vec<String> {
    let words = message.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').map(str::to_ascii_uppercase);
    let id = |word: String| {
        let mut parts = word[word.find("CVE-")?..].split('-').skip(1);
        let (year, number) = (parts.next()?, parts.next()?);
        let is_number = |text: &str| text.len() >= 4 && text.bytes().all(|byte| byte.is_ascii_digit());
        (is_number(year) && is_number(number)).then(|| format!("CVE-{year}-{number}"))
    };
    let mut ids: Vec<String> = words.filter_map(id).collect();
    ids.sort();
    ids.dedup();
    ids
}
