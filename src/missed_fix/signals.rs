//! The signals that speak for or against a finding, and those of them that the two places alone give.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Weights;
use crate::edit::{Counterpart, Edit, Verdict};
use crate::model::EditKind;
use crate::syntax::{Op, StatementKind, Syntax, Term};

/// One piece of evidence. A count is given as the logarithm of one more, and anything else from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    /// How alike the code round the two places is, the nearest counting most.
    Likeness,
    /// The same for the side of the edit that agrees less.
    WeakerSide,
    /// The same for the edited statements, or for the neighbours of an insertion.
    Statement,
    /// The likeness without allowing for other names.
    SameWords,
    /// How many terms agree.
    Extent,
    /// How rare the shared code is in the tree.
    Rarity,
    /// How clearly the copy holds the old code.
    Clarity,
    /// The share of the neighbouring edits that would apply too, or that the copy has.
    Coverage,
    /// The copy has one of the neighbouring edits.
    Partly,
    /// How alike the two functions' names are.
    Namesake,
    SameFile,
    SameFunction,
    /// The two places are a few statements apart.
    Neighbour,
    /// They are, and the edit makes two equal statements differ.
    SetsApart,
    OutsideFunctions,
    /// The edit adds or removes an import, a field or another declaration there.
    Declaration,
    /// It only changes what its file imports, which serves other edits.
    Import,
    Unparsed,
    /// The edit is to a signature.
    Signature,
    /// It is to a row of an array, an object or an initialiser.
    Row,
    /// The two places are rows of one table.
    SameTable,
    /// A directive that the other side lacks stands close by.
    Conditional,

    // What the edit does; see `EditKind`.
    Guard,
    Release,
    Condition,
    Call,
    Addition,
    Removal,
    Reorder,
    Replacement,
    /// It changes only types, casts or modifiers.
    TypesOnly,
    /// It puts one name or value in the place of another.
    Substitution,
    /// The weight of what it takes away and brings.
    Size,
    /// The same for all edits of its function.
    Churn,
    Logging,
    Message,
    Assertion,
    /// It puts the same code into variables, or takes it out of them.
    Regrouped,
    /// It gives a number a name.
    NamedNumber,
    /// It leaves fewer words than it found, as rewrites mostly do and fixes seldom.
    Shortens,
    /// The words that it brings into its function.
    NewWords,
    /// It brings a word that reports an error.
    Complains,

    /// It uses something that the copy does not have.
    Unbound,
    /// It uses something that the copy's file would have to import.
    NeedsImport,
    /// What it touches has another type at the copy.
    OtherType,
    /// What it touches gets its value in another way at the copy.
    OtherSource,
    /// One function overrides the other.
    Overrides,

    /// The copy makes the same test on the way there, or in what it calls.
    Tested,
    /// It tests the same things in another way.
    TestedOtherwise,
    /// It does what was added in any case, such as in a `finally`.
    DoneAnyway,
    /// It has something like the added code close by.
    Nearby,
    /// Its function has the very statements that the edit brought.
    Holds,
    /// The edit calls the copy's function.
    CallsCopy,
    /// It has one of the edit's new words close by, and the edited code had not.
    HasWords,
    /// Its function or type is marked as deprecated.
    Deprecated,

    /// The edit mends a careless paste: the old word suits the copy, or the new one only the edited code.
    Paste,
    /// It brings a word that sets its own side apart.
    OwnWord,
    /// The commit's subject has such a word.
    OwnSubject,
    /// The two functions are mirror images.
    Opposites,
    /// They are, and the edit turns something round.
    Direction,

    NamesFault,
    NamesFix,
    NamesFeature,
    NamesTidying,
    /// The message's body names a fault or a fix.
    BodyNamesFix,
    /// The source files that the commit changed.
    Files,
    /// The places where it did.
    Hunks,
    /// The edit uses a name that came with the commit.
    NewName,
    /// It calls a new function that holds what it removed.
    Helper,
    /// What it removed or added came or went elsewhere in the commit.
    Moved,
    /// It follows a declaration that got another name.
    Renamed,
    /// The commit made the copy.
    MadeCopy,
    /// The commit edited the copy's function too.
    TouchedCopy,
    /// The copy's function came, or moved, after the commit.
    Younger,

    /// The other places that have the edit.
    Carried,
    /// The other places, of other content, that lack it and are about as alike.
    Rivals,
    /// The other places of the same content that lack it.
    Twins,
    /// The edited statements have been changed again.
    Reworked,
    /// The edited code is gone.
    Gone,
    /// The years for which the copy has lacked the edit.
    Years,

    // Only for a commit of an upstream.
    NamesCve,
    NamesBackport,
    /// Its message says that it mends something with an issue's number.
    NamesIssue,
    /// Its subject names an operating system, a compiler or the build.
    NamesPlatform,
    /// Its subject says that it is a small chore, by a tag such as `docs:`, or a release.
    NamesChore,
    /// The words of its message's body.
    Explained,
    TouchesTests,
    /// All that the tree lacks of it keeps behaviour.
    KeepsBehaviour,
    /// The earlier commits that it builds on and that the tree does not have.
    Needs,
    /// The later commits that the tree has: its maintainers have seen this one, and left it.
    PassedOver,
}

impl Signal {
    /// Whether it makes a finding a note, whatever else speaks for that.
    fn is_doubt(self) -> bool {
        use Signal::*;
        matches!(
            self,
            Unbound
                | Tested
                | DoneAnyway
                | Paste
                | Direction
                | Import
                | Logging
                | Message
                | Regrouped
                | Helper
                | Renamed
                | MadeCopy
                | SameTable
                | CallsCopy
        )
    }

    /// What it says to a reader, if that is worth saying at this value.
    fn phrase(self, value: f32) -> Option<&'static str> {
        Some(match self {
            Self::NamesFault => "the commit names a fault",
            Self::NamesFix => "the commit reads as a fix",
            Self::Partly => "the copy has another part of the change",
            Self::Statement if value < 0.8 => "but the statement itself differs",
            Self::Coverage if value < 0.7 => "but the edits next to it would not apply",
            Self::Rarity if value < 2.8 => "but the shared code is commonplace",
            Self::SameFunction => "but its author had both places in sight",
            Self::SetsApart => "but the edit may be meant to set two equal statements apart",
            Self::Holds => "but the copy's function has the new code in another place",
            Self::CallsCopy => "but the new code calls the copy's function",
            Self::SameTable => "but the two are rows of one table, and may rightly differ",
            Self::Signature => "but it only changes a signature",
            Self::Import => "but it only changes an import",
            Self::Unparsed => "but the code did not parse, and was judged on its tokens",
            Self::TypesOnly => "but it changes only types or modifiers",
            Self::Logging => "but it may only change what is logged",
            Self::Message => "but it may only change a message",
            Self::Assertion => "but it only changes an assertion",
            Self::Regrouped => "but it may only put the same code into variables, or take it out",
            Self::NamedNumber => "but it may only give a number a name",
            Self::Shortens => "but it only shortens the code",
            Self::Deprecated => "but the copy is deprecated",
            Self::OtherSource => "but the copy's variables get their values in another way",
            Self::Overrides => "but one of the functions overrides the other",
            Self::TestedOtherwise => "but the copy tests the same things in another way",
            Self::Nearby | Self::HasWords => "but the copy has something like it nearby",
            Self::Paste => "but it may mend a careless paste, and the copy be right",
            Self::OwnWord => "but the edit names something that sets the two apart",
            Self::Opposites | Self::Direction => "but the two functions do opposite things",
            Self::NamesTidying => "but the commit reads as tidying",
            Self::Hunks if value > 2.8 => "but it is part of a large change",
            Self::Helper => "but the commit moved that code into a function that it now calls",
            Self::Moved => "but the commit seems to have moved that code",
            Self::Renamed => "but it only follows a declaration that was renamed",
            Self::MadeCopy => "but the same commit made the copy, perhaps to keep the old behaviour",
            Self::Rivals if value > 1.3 => "but several other places are as alike",
            Self::Reworked => "the fix has been changed again since",
            Self::Gone => "but the edited code is gone since",
            _ => return None,
        })
    }
}

/// The signals of one finding that are not zero.
#[derive(Clone, Debug, Default)]
pub struct Signals {
    values: BTreeMap<Signal, f32>,
    /// Sentences that say more than a signal's usual phrase.
    details: BTreeMap<Signal, String>,
}

impl Signals {
    pub fn set(&mut self, signal: Signal, value: impl Into<f32>) {
        // Rounded, so that the score is that of the signals as they are printed.
        match (value.into() * 1000.0).round() / 1000.0 {
            0.0 => self.values.remove(&signal),
            value => self.values.insert(signal, value),
        };
    }

    pub fn count(&mut self, signal: Signal, count: usize) {
        self.set(signal, (1.0 + count as f32).ln());
    }

    /// Sets a signal, if there is a sentence for it.
    pub fn explain(&mut self, signal: Signal, sentence: Option<String>) {
        if let Some(sentence) = sentence {
            self.values.entry(signal).or_insert(1.0);
            self.details.entry(signal).or_insert(sentence);
        }
    }

    pub fn get(&self, signal: Signal) -> f32 {
        self.values.get(&signal).copied().unwrap_or(0.0)
    }

    pub fn values(&self) -> impl Iterator<Item = (Signal, f32)> + '_ {
        self.values.iter().map(|(&signal, &value)| (signal, value))
    }

    pub fn has_doubt(&self) -> bool {
        self.values.keys().any(|signal| signal.is_doubt())
    }

    /// The first reason not to carry the edit over by machine.
    pub fn objection(&self) -> Option<String> {
        let objections = [Signal::Unbound, Signal::NeedsImport, Signal::Tested, Signal::DoneAnyway];
        let sentence = objections.iter().find_map(|signal| self.details.get(signal))?;
        Some(sentence.trim_start_matches("but ").to_owned())
    }

    /// By name.
    pub fn named(&self) -> BTreeMap<String, f64> {
        let name = |signal: Signal| serde_json::json!(signal).as_str().unwrap_or_default().to_owned();
        self.values()
            .map(|(signal, value)| (name(signal), (f64::from(value) * 1000.0).round() / 1000.0))
            .collect()
    }

    /// What speaks for the finding, then what speaks against it. A signal that the weights make nothing of
    /// is left out.
    pub fn reasons(&self, weights: &Weights) -> Vec<String> {
        let mut reasons =
            vec![format!("the code round it is {:.0}% alike", 100.0 * self.get(Signal::Likeness))];
        for (signal, value) in self.values() {
            let matters = signal.is_doubt() || weights.weight(signal).abs() >= 0.1;
            let phrase = self
                .details
                .get(&signal)
                .cloned()
                .or(signal.phrase(value).filter(|_| matters).map(String::from));
            reasons.extend(phrase.filter(|phrase| !reasons.contains(phrase)));
        }
        reasons.sort_by_key(|reason| reason.starts_with("but "));
        reasons
    }
}

/// How many statements on either side of an edit are compared.
pub const CONTEXT: usize = 12;

/// The statement that holds the table of which a statement is a row, or a row of a row.
pub fn table(syntax: &Syntax, statement: usize) -> Option<usize> {
    let is_list = |at: usize| syntax.statements[at].kind == StatementKind::List;
    let lists = syntax
        .ancestors(statement)
        .take_while(|&at| is_list(at) || syntax.statements[at].kind == StatementKind::Plain);
    syntax.statements[lists.filter(|&at| is_list(at)).last()?].parent
}

/// The signals of likeness, and of the edit's kind.
pub fn of_place(counterpart: &Counterpart<'_>, edit: &Edit, verdict: &Verdict) -> Signals {
    let (old, copy) = (counterpart.revision.old, counterpart.copy);
    let trust = |term: &Term| match counterpart.names.of_term(term) {
        Some((node, count)) if node.id != term.id || node.op != term.op => {
            let is_variable = term.op == Op::Name && old.is_local(term.id) && copy.is_local(node.id);
            let spelling =
                strsim::sorensen_dice(old.text(term.token as usize), copy.text(node.token as usize)) as f32;
            if count > 1 || is_variable { 0.93 } else { 0.25 + 0.65 * spelling }
        }
        _ => 1.0,
    };
    // For each old statement: how far it agrees, how far it does so in the same words, and its weight.
    let compare = |at: usize| {
        let statement = &old.statements[at];
        let words = statement.terms.iter().filter(|term| term.op.is_word());
        let (trusted, count) = words.fold((0.5, 0.5), |(sum, count), term| (sum + trust(term), count + 1.0));
        let same = counterpart
            .alignment
            .get(at)
            .map_or(0.0, |to| crate::edit::likeness(statement, &copy.statements[to]));
        // Signatures differ in any case.
        let weight = if old.is_signature(at) { 3.0 } else { statement.sketch.weight.clamp(2, 40) as f32 };
        [counterpart.agreement(at) * trusted / count, same, weight]
    };
    let sum = |statements: &mut dyn Iterator<Item = usize>, fades: bool| {
        let mut passed = 0.0;
        statements.map(compare).fold([0.0; 4], |[agreed, same, all, extent], [agreement, alike, weight]| {
            let share = if fades { weight / (1.0 + passed / 25.0) } else { weight };
            passed += weight;
            [agreed + share * agreement, same + share * alike, all + share, extent + weight * agreement]
        })
    };
    let before = sum(&mut (edit.old.start.saturating_sub(CONTEXT)..edit.old.start).rev(), true);
    let after = sum(&mut (edit.old.end..old.statements.len()).take(CONTEXT), true);
    let inside = sum(&mut edit.old.clone().take(4 * CONTEXT), false);
    let all = |at: usize| before[at] + inside[at] + after[at];
    let share = |sums: [f32; 4]| if sums[2] > 0.0 { sums[0] / sums[2] } else { all(0) / all(2).max(1.0) };
    let neighbours = edit.old.start.saturating_sub(1)..(edit.old.end + 1).min(old.statements.len());
    let mut edited = edit.parts.iter().filter_map(|part| part.old()).take(4 * CONTEXT);

    let mut signals = Signals::default();
    signals.set(Signal::Likeness, all(0) / all(2).max(1.0));
    signals.set(Signal::SameWords, all(1) / all(2).max(1.0));
    signals.set(Signal::WeakerSide, share(before).min(share(after)));
    signals.set(
        Signal::Statement,
        share(if edit.old.is_empty() {
            sum(&mut neighbours.clone(), false)
        } else {
            sum(&mut edited, false)
        }),
    );
    signals.count(Signal::Extent, all(3) as usize / 3);
    signals.set(Signal::Clarity, verdict.clarity);
    signals.set(Signal::Nearby, verdict.nearest >= 0.55);
    signals.set(Signal::OutsideFunctions, !old.is_function || !copy.is_function);
    signals.set(Signal::Unparsed, neighbours.clone().all(|at| !old.statements[at].parsed));
    let is_change = |part: &crate::edit::Part| matches!(part, crate::edit::Part::Changed(..));
    signals.set(Signal::Declaration, !old.is_function && !edit.parts.iter().any(is_change));
    signals.set(
        Signal::Signature,
        edit.parts.iter().any(|part| part.old().is_some_and(|at| old.is_signature(at))),
    );
    signals.set(Signal::Row, verdict.site.is_some_and(|site| table(copy, site.statement).is_some()));
    let close = |at: usize, length: usize| at.saturating_sub(CONTEXT / 2)..(at + 2).min(length);
    let ours = close(edit.old.start, old.statements.len())
        .any(|at| old.statements[at].kind == StatementKind::Directive && counterpart.agreement(at) < 1.0);
    let theirs = verdict.site.is_some_and(|site| {
        close(site.statement, copy.statements.len()).any(|at| {
            copy.statements[at].kind == StatementKind::Directive && counterpart.alignment.source(at).is_none()
        })
    });
    signals.set(Signal::Conditional, ours || theirs);
    signals.count(Signal::Size, edit.delta.weight() as usize / 3);
    signals.count(
        Signal::Churn,
        counterpart.revision.edits.iter().map(|it| it.delta.weight() as usize).sum::<usize>() / 3,
    );
    let kind = match edit.kind {
        Some(EditKind::Guard) => Signal::Guard,
        Some(EditKind::Release) => Signal::Release,
        Some(EditKind::Condition) => Signal::Condition,
        Some(EditKind::Call) => Signal::Call,
        Some(EditKind::Addition) => Signal::Addition,
        Some(EditKind::Removal) => Signal::Removal,
        Some(EditKind::Reorder) => Signal::Reorder,
        Some(EditKind::Replacement) => Signal::Replacement,
        Some(EditKind::Width) => Signal::TypesOnly,
        Some(EditKind::Value) | None => return signals,
    };
    signals.set(kind, true);
    signals
}
