//! What an edit seems to be for, going by its words, the names of the two places and its commit's message.
//! These are guesses: they lower a score, and drop no finding.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::candidate::Candidate;
use super::signals::{CONTEXT, Signal, Signals};
use super::{CommitFacts, FileChange};
use crate::edit::{Edit, Part, Revision};
use crate::model::Fragment;
use crate::syntax::{Op, StatementKind, Syntax, Term, function_at};
use crate::words::{self, Topic, lowered, speaks_of};

/// How much of a message's body is read. A longer one is a list of squashed commits.
const MOST_BODY_LINES: usize = 12;

/// Signals from the edit alone.
pub fn of_edit(revision: &Revision<'_>, edit: &Edit, signals: &mut Signals) {
    let Revision { old, new, .. } = revision;
    let statements = || {
        edit.parts.iter().filter_map(|part| match *part {
            Part::Removed(at) => Some((*old, at)),
            Part::Added(at) | Part::Changed(_, at) => Some((*new, at)),
            Part::Moved(_, at) => edit.delta.terms().next().is_none().then_some((*new, at)),
        })
    };
    let all_about = |topic| statements().all(|(syntax, at)| is_about(syntax, at, topic));
    signals.set(Signal::Logging, all_about(Topic::Logging));
    signals.set(Signal::Assertion, all_about(Topic::Assertion));
    signals.set(Signal::Import, statements().all(|(syntax, at)| is_import(syntax, at)));

    let (removed, added) = (&edit.delta.removed, &edit.delta.added);
    let is_prose =
        |syntax: &Syntax, term: &Term| term.op == Op::Text && syntax.text(term.token as usize).contains(' ');
    let rewords =
        removed.iter().any(|term| is_prose(old, term)) && added.iter().any(|term| is_prose(new, term));
    let complains = |(syntax, at): (&Syntax, usize)| {
        let statement = &syntax.statements[at];
        let is_complaint =
            |term: &Term| term.called && speaks_of(syntax.text(term.token as usize), Topic::Complaint);
        statement.kind == StatementKind::Throw || statement.terms.iter().any(is_complaint)
    };
    let only_changes = edit.parts.iter().all(|part| matches!(part, Part::Changed(..)));
    signals.set(
        Signal::Message,
        only_changes && rewords && !edit.delta.terms().any(|it| it.called) && statements().all(complains),
    );

    let all_words = |terms: &[Term]| {
        !terms.is_empty() && terms.iter().all(|term| term.op.is_word() || term.op == Op::Member)
    };
    signals.set(Signal::Substitution, only_changes && all_words(removed) && all_words(added));
    let is_constant =
        |term: &Term| term.op != Op::Literal && !new.text(term.token as usize).contains(char::is_lowercase);
    let is_number = |term: &Term| term.op == Op::Literal && !old.words().falsy.has(term.id);
    signals.set(
        Signal::NamedNumber,
        matches!(&removed[..], [it] if is_number(it))
            && all_words(added)
            && added.last().is_some_and(is_constant),
    );
    signals.set(Signal::Regrouped, regroups(revision, edit));
}

/// Whether a statement is an import, or one of the names that an import lists.
fn is_import(syntax: &Syntax, at: usize) -> bool {
    let root = &syntax.statements[syntax.ancestors(at).last().unwrap_or(at)];
    let is_simple = matches!(root.kind, StatementKind::Plain | StatementKind::Directive);
    !syntax.is_function && is_simple && root.terms.iter().any(|term| syntax.words().import.has(term.id))
}

/// Whether a statement only logs, or only asserts. A branch does if all in it does.
fn is_about(syntax: &Syntax, at: usize, topic: Topic) -> bool {
    let statement = &syntax.statements[at];
    if matches!(statement.kind, StatementKind::Branch | StatementKind::Else) {
        return statement.end > at + 1
            && syntax.children(Some(at)).all(|child| is_about(syntax, child, topic));
    }
    // The names up to the first bracket or operator say what a statement is about, and so may its first argument.
    let leads = |term: &&Term| {
        matches!(term.op, Op::Name | Op::Field | Op::Member | Op::Symbol | Op::Call | Op::Other)
    };
    let mut names = statement.terms.iter().take_while(leads).scan(false, |called, term| {
        (!std::mem::replace(called, *called || term.op == Op::Call)).then_some(term)
    });
    statement.kind == StatementKind::Plain
        && statement.head.assignment().is_none()
        && names.any(|term| {
            !matches!(term.op, Op::Member | Op::Call | Op::Other)
                && speaks_of(syntax.text(term.token as usize), topic)
        })
}

/// Whether an edit and its neighbours bring or drop a variable, and otherwise only what was there before.
fn regroups(revision: &Revision<'_>, edit: &Edit) -> bool {
    let Revision { old, new, edits, .. } = revision;
    let is_used = |syntax: &Syntax, name: u32| syntax.is_local(name) && syntax.uses(name) > 1;
    let is_own = |term: &Term| term.op == Op::Name && is_used(old, term.id) != is_used(new, term.id);
    let variables: Vec<u32> = edit.delta.terms().filter(|term| is_own(term)).map(|term| term.id).collect();
    let related = edits.iter().filter(|it| it.delta.terms().any(|term| variables.contains(&term.id)));
    let keys = |side: fn(&Edit) -> &Vec<Term>| {
        let terms = related.clone().flat_map(side);
        let telling = terms.filter(|term| {
            !is_own(term) && !term.in_type && term.weight() > 1 && !matches!(term.op, Op::Assign | Op::Symbol)
        });
        let mut keys: Vec<u32> = telling.map(Term::key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    };
    // Reading a value before something else changes it is a real fix, and needs a statement in between.
    let saves_value = related.clone().count() == 2 && related.clone().all(|it| it.parts.len() == 1) && {
        let places: Vec<usize> = related.clone().map(|it| it.new.start).collect();
        (places[0] + 1..places[1]).any(|at| {
            new.statements[at]
                .terms
                .iter()
                .any(|term| term.called && speaks_of(new.text(term.token as usize), Topic::Release))
        })
    };
    let assigns = related.clone().flat_map(|it| it.delta.terms()).any(|term| term.op == Op::Assign);
    assigns && !saves_value && keys(|it| &it.delta.removed) == keys(|it| &it.delta.added)
}

/// Signals from the commit's message.
pub fn of_message(message: &str, signals: &mut Signals) {
    let (subject, body) = message.trim().split_once("\n\n").unwrap_or((message, ""));
    let topics = [
        (Topic::Fault, Signal::NamesFault),
        (Topic::Tidying, Signal::NamesTidying),
        (Topic::Fix, Signal::NamesFix),
        (Topic::Feature, Signal::NamesFeature),
    ];
    if let Some((_, signal)) = topics.into_iter().find(|(topic, _)| speaks_of(subject, *topic)) {
        signals.set(signal, true);
    }
    signals.set(Signal::BodyNamesFix, body.lines().take(MOST_BODY_LINES).any(words::is_fix));
}

/// Signals from the names that set the two places apart.
pub fn of_names(candidate: &Candidate<'_>, change: &FileChange, message: &str, signals: &mut Signals) {
    let Candidate { counterpart, edit, .. } = candidate;
    let (Revision { old, new, .. }, copy) = (counterpart.revision, counterpart.copy);
    let (ours, theirs) =
        (function_at(&old.file, candidate.old_token()), function_at(&copy.file, candidate.token()));
    let name = |function: Option<&Fragment>| function.map_or(String::new(), |it| it.name.to_string());
    let title = |function: Option<&Fragment>| {
        function.map_or(String::new(), |it| format!("{} {}", it.scope, it.name))
    };
    signals.set(Signal::Namesake, strsim::sorensen_dice(&name(ours), &name(theirs)) as f32);
    let stem = |path: &str| path.rsplit_once('.').map_or(path, |it| it.0).to_owned();
    let mut own = lowered(&format!("{} {}", title(ours), stem(&change.old.path)));
    let mut other = lowered(&format!("{} {}", title(theirs), stem(&candidate.file.source.path)));
    let opposites = words::are_opposites(&own.join(" "), &other.join(" "));
    let subject = lowered(message.lines().next().unwrap_or_default());
    signals.set(
        Signal::OwnSubject,
        subject.iter().any(|word| word.len() > 2 && own.contains(word) && !other.contains(word)),
    );

    for &(from, _) in counterpart.alignment.pairs().iter().filter(|pair| !edit.old.contains(&pair.0)) {
        for term in old.statements[from].terms.iter().filter(|term| matches!(term.op, Op::Name | Op::Field)) {
            if let Some((node, _)) =
                counterpart.names.of_term(term).filter(|it| it.0.id != term.id && !old.is_local(term.id))
            {
                own.extend(lowered(old.text(term.token as usize)));
                other.extend(lowered(copy.text(node.token as usize)));
            }
        }
    }
    let words_of = |syntax: &Syntax, terms: &[Term]| -> Vec<String> {
        let named = terms.iter().filter(|term| term.op.is_word() && !syntax.is_local(term.id));
        let unmapped =
            named.filter(|term| counterpart.names.of_term(term).is_none_or(|it| it.0.id == term.id));
        unmapped
            .flat_map(|term| lowered(syntax.text(term.token as usize)))
            .filter(|word| word.len() > 2)
            .collect()
    };
    let (went, came) = (words_of(old, &edit.delta.removed), words_of(new, &edit.delta.added));
    let only = |words: &[String], rest: &[String], side: &[String], opposite: &[String]| {
        words.iter().any(|word| side.contains(word) && !opposite.contains(word) && !rest.contains(word))
    };
    let (suits_copy, suits_itself) = (only(&went, &came, &other, &own), only(&came, &went, &own, &other));
    let replaces = !edit.delta.removed.is_empty() && !edit.delta.added.is_empty();
    // Each side uses its own word again, and never the other's.
    let is_translation = |(from, to): &(Term, Term)| {
        let prefers =
            |syntax: &Syntax, own: &Term, other: &Term| syntax.uses(own.id) > 1 && syntax.uses(other.id) == 0;
        prefers(new, to, from) && prefers(copy, from, to) && old.uses(to.id) > 0
    };
    let translates = edit.delta.substitutions().is_some_and(|pairs| pairs.iter().all(is_translation));
    signals.set(
        Signal::Paste,
        replaces && (suits_copy || translates || (suits_itself && signals.get(Signal::Substitution) > 0.0)),
    );
    signals.set(Signal::OwnWord, suits_itself);
    signals.set(Signal::Opposites, opposites);
    let is_sign = |term: &Term| matches!(term.op, Op::Update | Op::Binary);
    let turns = words::are_opposites(&went.join(" "), &came.join(" "))
        || (edit.delta.removed.len() == 1 && edit.delta.added.len() == 1 && edit.delta.terms().all(is_sign))
        || (replaces && edit.delta.is_permutation());
    signals.set(Signal::Direction, opposites && turns);
}

/// Signals from all the edits that a copy lacks at one place.
pub fn of_edits_together(candidate: &Candidate<'_>, edits: &[&Edit], signals: &mut Signals) {
    let (Revision { old, new, .. }, copy) = (candidate.counterpart.revision, candidate.counterpart.copy);
    let words = |side: fn(&Edit) -> &Vec<Term>| {
        edits.iter().flat_map(move |&edit| side(edit)).filter(|term| term.op.is_word())
    };
    let (went, came) = (words(|it| &it.delta.removed), words(|it| &it.delta.added));
    signals.set(Signal::Shortens, came.clone().count() < went.count());
    let has = |syntax: &Syntax, statements: Range<usize>, term: &Term| {
        let statements = &syntax.statements[statements.start..statements.end.min(syntax.statements.len())];
        statements.iter().flat_map(|it| &it.terms).any(|it| it.id == term.id)
    };
    let fresh = came.clone().filter(|term| !new.is_local(term.id) && !has(old, 0..usize::MAX, term));
    signals.count(Signal::NewWords, fresh.clone().map(|term| term.id).collect::<FxHashSet<_>>().len());
    let is_complaint = |term: &Term| speaks_of(new.text(term.token as usize), Topic::Complaint);
    signals.set(Signal::Complains, came.clone().any(is_complaint));
    let near = |at: Range<usize>| at.start.saturating_sub(CONTEXT / 2)..at.end + CONTEXT / 2;
    let site = candidate.site.statement;
    let only_copy_has = |term: &Term| {
        term.op != Op::Literal
            && has(copy, near(site..site + candidate.edit.old.len()), term)
            && !has(old, near(candidate.edit.old.clone()), term)
    };
    signals.set(Signal::HasWords, came.clone().any(only_copy_has));
    signals.set(Signal::Deprecated, is_deprecated(candidate));
}

/// Whether the copy's function, or a type round it, is marked as deprecated by an annotation or its comment.
fn is_deprecated(candidate: &Candidate<'_>) -> bool {
    let Some(function) = candidate.file.function_at(candidate.token()) else { return false };
    let (outline, file) = (candidate.file.outline(), &candidate.file.source.parsed);
    let is_marked = |at: usize| {
        let (tokens, spans) = (&outline.statements[at].tokens, &file.tokens.spans);
        let start = tokens.start.checked_sub(1).map(|before| spans[before].end as usize);
        let heading = start.zip(spans.get(tokens.end.saturating_sub(1)));
        let text = heading.and_then(|(start, last)| file.text.get(start..last.end as usize));
        text.is_some_and(|text| speaks_of(text, Topic::Deprecation))
    };
    let own = outline.statement_at(function.tokens.start as usize);
    own < outline.statements.len() && [own].into_iter().chain(outline.ancestors(own)).any(is_marked)
}

/// Signals from the rest of the commit.
pub fn of_commit(
    revision: &Revision<'_>,
    edit: &Edit,
    change: &FileChange,
    facts: &CommitFacts,
    signals: &mut Signals,
) {
    let Revision { old, new, .. } = revision;
    let (removed, added) = (&edit.delta.removed, &edit.delta.added);
    signals.count(Signal::Hunks, facts.hunks.saturating_sub(1));
    signals.set(Signal::NewName, added.iter().any(|term| facts.is_new(term.id) && !new.is_local(term.id)));
    let renames = edit
        .delta
        .substitutions()
        .is_some_and(|pairs| pairs.iter().all(|(from, to)| facts.renames(from.id, to.id)));
    signals.set(Signal::Renamed, renames);

    // An extraction changes several statements, of which one becomes the call.
    let close = revision
        .edits
        .iter()
        .filter(|it| it.old.start <= edit.old.end + 1 && edit.old.start <= it.old.end + 1);
    let whole = |it: &Edit| -> Vec<Term> {
        let statements =
            it.parts.iter().filter(|part| !matches!(part, Part::Moved(..))).filter_map(|part| part.old());
        statements.flat_map(|at| &old.statements[at].terms).copied().collect()
    };
    let is_new_call = |term: &&Term| term.called && facts.is_new(term.id);
    let called: Vec<u32> =
        close.clone().flat_map(|it| &it.delta.added).filter(is_new_call).map(|term| term.id).collect();
    let taken: Vec<Term> = close.flat_map(whole).collect();
    let helper = [removed, &taken]
        .iter()
        .any(|terms| facts.moves_out(terms, &called, &change.new.path, &new.tokens).1);
    signals.set(Signal::Helper, helper && !removed.is_empty());
    let moved_out = added.is_empty() && facts.moves_out(removed, &[], &change.new.path, &new.tokens).0;
    signals.set(
        Signal::Moved,
        moved_out || (removed.is_empty() && facts.moves_in(added, &change.old.path, &old.tokens)),
    );
}
