//! Whether the edits of two copies are the same edit.

use super::{Counterpart, Edit, Part, Revision, State, Verdict};
use crate::model::{EditKind, EditMark};
use crate::syntax::{Op, Sketch, StatementKind, Syntax, Term};

/// How alike two names must be spelt to play the same part in two copies.
const LEAST_RESEMBLANCE: f64 = 0.5;
/// How alike an edit's neighbours must be in a sibling that it is said to catch up with.
const LEAST_AGREEMENT: f32 = 0.6;
/// An edit with fewer distinct words and operators than this is small.
const SMALL_EDIT: usize = 8;

/// Whether a sibling got one of a copy's edits. `before` is the sibling's old version beside the copy's,
/// and `after` gives the same for its new version.
pub fn same_edit<'a>(
    edit: &Edit,
    sibling: &Revision<'_>,
    before: &Counterpart<'_>,
    after: impl FnOnce() -> &'a Counterpart<'a>,
) -> bool {
    let ours = before.revision;
    let start = before.alignment.before(edit.old.start).map_or(0, |pair| pair.1 + 1);
    let end = before.alignment.from(edit.old.end).map_or(sibling.old.statements.len(), |pair| pair.1);
    let at_place = |other: &&Edit| match (edit.parts[0], other.parts[0]) {
        (Part::Changed(from, _), Part::Changed(theirs, _)) if before.alignment.get(from).is_some() => {
            before.alignment.get(from) == Some(theirs)
        }
        _ => other.old.start <= end + 1 && start <= other.old.end + 1,
    };
    let is_twin = |other: &Edit| match (edit.kind, other.kind) {
        (None, None) if edit.delta.weight() == 0 || other.delta.weight() == 0 => true,
        _ => {
            let moves = |edit: &Edit| edit.parts.iter().any(|part| matches!(part, Part::Moved(..)));
            edit.delta.hash(Term::shape) == other.delta.hash(Term::shape)
                && moves(edit) == moves(other)
                && (edit.delta.weight() > 0 || !moves(edit) && kinds(ours, edit) == kinds(sibling, other))
                && words_correspond(edit, before, sibling, other)
        }
    };
    // A sweep, such as a rename or a new argument, may rightly touch a statement that the sibling never had.
    let is_same_sweep = || {
        let pair = edit.delta.substitutions().map(|pairs| (pairs[0].0.id, pairs[0].1.id));
        let both_rename = pair.is_some_and(|pair| {
            let mapped = before.names.of_term(&edit.delta.removed[0]).map(|it| it.0.id);
            ours.renamed.contains(&pair) && sibling.renamed.iter().any(|it| Some(it.0) == mapped)
        });
        let keys = |edit: &Edit| {
            let is_change = matches!(edit.parts[..], [Part::Changed(..)]);
            is_change.then(|| {
                [&edit.delta.removed, &edit.delta.added].map(|it| distinct(it.iter().map(Term::key)))
            })
        };
        let own = keys(edit);
        (both_rename || own.is_some() && sibling.edits.iter().any(|other| keys(other) == own))
            && before.judge(edit).state != State::Lacks
    };
    if sibling.edits.iter().filter(at_place).any(is_twin) || is_same_sweep() {
        return true;
    }
    if sibling.edits.is_empty() || before.judge(edit).state == State::Has {
        return false;
    }
    let now = after().judge(edit);
    // For a removal, "has" is true of any code that never held what was removed.
    now.state == State::Has
        && (!now.statements.is_empty() || sibling.edits.iter().any(|other| at_place(&other)))
}

/// The kinds of an edit's statements before and after it, which are all there is to a bare `continue`.
fn kinds(Revision { old, new, .. }: &Revision<'_>, edit: &Edit) -> Vec<[Option<StatementKind>; 2]> {
    let kind = |syntax: &Syntax, at: Option<usize>| at.map(|at| syntax.statements[at].kind);
    edit.parts.iter().map(|part| [kind(old, part.old()), kind(new, part.new_place())]).collect()
}

/// Whether the words that two edits of one shape bring play the same parts.
fn words_correspond(edit: &Edit, before: &Counterpart<'_>, sibling: &Revision<'_>, other: &Edit) -> bool {
    let ours = before.revision;
    let words = |terms: &[Term]| terms.iter().filter(|term| term.op.is_word()).copied().collect::<Vec<_>>();
    let key = |term: &Term| before.names.of_term(term).map_or(term.id, |meaning| meaning.0.id);
    let (removed, theirs) = (words(&edit.delta.removed), words(&other.delta.removed));
    // Where the copies differed before, they may be given different things.
    if !edit.delta.added.is_empty()
        && !removed.iter().map(|term| term.id).eq(theirs.iter().map(|term| term.id))
    {
        return true;
    }
    let (added, theirs) = (words(&edit.delta.added), words(&other.delta.added));
    let agrees = |(a, b): &(&Term, &Term)| {
        let texts = (ours.new.text(a.token as usize), sibling.new.text(b.token as usize));
        let is_new_variable =
            |revision: &Revision<'_>, id| revision.new.is_local(id) && !revision.old.is_local(id);
        a.id == b.id
            || key(a) == b.id
            || (a.op, b.op) == (Op::Text, Op::Text) && (removed.is_empty() || texts.0.contains(' '))
            || is_new_variable(ours, a.id) && is_new_variable(sibling, b.id)
            || a.op != Op::Literal && strsim::sorensen_dice(texts.0, texts.1) >= LEAST_RESEMBLANCE
    };
    let is_other_number = |pair: &(&Term, &Term)| pair.0.op == Op::Literal && !agrees(pair);
    4 * added.iter().zip(&theirs).filter(agrees).count() >= 3 * added.len()
        && !added.iter().zip(&theirs).any(|pair| is_other_number(&pair))
}

/// Sorted, and each once.
fn distinct(keys: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut keys: Vec<u32> = keys.collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// What is remembered of an edit, to recognise it when a sibling catches up.
pub fn mark(revision: &Revision<'_>, edit: &Edit) -> EditMark {
    let gained = edit.parts.iter().filter_map(|part| part.new_place());
    EditMark {
        statements: distinct(gained.map(|at| revision.new.statements[at].hash as u32)),
        replaced: distinct(replaced(edit).map(|at| revision.old.statements[at].sketch.shape as u32)),
        removed: distinct(edit.delta.removed.iter().map(Term::key)),
        added: distinct(edit.delta.added.iter().map(Term::key)),
    }
}

/// The old statements that an edit changed or removed.
fn replaced(edit: &Edit) -> impl Iterator<Item = usize> {
    edit.parts.iter().filter(|part| !matches!(part, Part::Moved(..))).filter_map(|part| part.old())
}

/// Whether an edit that a sibling has already is one that it got by one of its `earlier` edits.
pub fn repeats(edit: &Edit, sibling: &Counterpart<'_>, verdict: &Verdict, earlier: &[EditMark]) -> bool {
    let key = |term: &Term| {
        sibling.names.of_term(term).filter(|it| it.0.op.is_word()).map_or(term.key(), |it| it.0.id)
    };
    let moves = edit.parts.iter().any(|part| matches!(part, Part::Moved(..)));
    let is_telling = |term: &&Term| term.weight() > 1;
    let is_it = |mark: &EditMark| {
        let sides = [(&edit.delta.removed, &mark.removed), (&edit.delta.added, &mark.added)];
        let look_up = |(terms, keys): (&Vec<Term>, &Vec<u32>)| {
            let own = distinct(terms.iter().filter(is_telling).map(key));
            (own.iter().filter(|key| keys.binary_search(key).is_ok()).count(), own.len())
        };
        let [went, came] = sides.map(look_up);
        let (known, all) = (went.0 + came.0, went.1 + came.1);
        let gained =
            |&at: &usize| mark.statements.binary_search(&(sibling.copy.statements[at].hash as u32)).is_ok();
        let in_place =
            verdict.statements.iter().any(gained) || (verdict.statements.is_empty() && edit.new.is_empty());
        // A large edit holds many small ones by chance.
        let is_chance = all < SMALL_EDIT
            && (known < all || mark.removed.len() + mark.added.len() > 3 * edit.delta.terms().count() + 2);
        // The sibling once had the old code too, and did not come to the same result from other code.
        let had = |at: usize| {
            let old = sibling.revision.old;
            let shapes = [old.statements[at].sketch, Sketch::new(&sibling.translated(old, at))];
            shapes.iter().any(|it| mark.replaced.binary_search(&(it.shape as u32)).is_ok())
        };
        let in_place = in_place && replaced(edit).all(had);
        in_place && (all > 0 || moves) && 4 * known >= 3 * all && !is_chance
    };
    let is_same_place = || {
        let all = sibling.revision.old.statements.len();
        let sides =
            [edit.old.start.saturating_sub(2)..edit.old.start, edit.old.end..(edit.old.end + 2).min(all)];
        let agreed: Vec<f32> = sides.into_iter().flatten().map(|at| sibling.agreement(at)).collect();
        agreed.iter().sum::<f32>() >= LEAST_AGREEMENT * agreed.len() as f32
    };
    verdict.state == State::Has
        && !is_commonplace(sibling.revision, edit)
        && earlier.iter().any(is_it)
        && is_same_place()
}

/// Whether two copies may well get an edit by chance: it keeps behaviour, touches only a signature or a modifier,
/// or names nothing but local variables and changes no test or value.
fn is_commonplace(revision: &Revision<'_>, edit: &Edit) -> bool {
    let Revision { old, new, .. } = revision;
    let in_signature = |part: &Part| part.old().is_some_and(|at| old.is_signature(at));
    let is_named = |term: &Term| term.op.is_word() && term.op != Op::Literal;
    let says_something =
        |term: &Term| is_named(term) && !term.in_type && !old.is_local(term.id) && !new.is_local(term.id);
    match edit.kind {
        None => true,
        Some(kind) if kind == EditKind::Width || edit.parts.iter().all(in_signature) => {
            !edit.delta.terms().any(is_named) || edit.delta.terms().count() < 2
        }
        Some(EditKind::Addition | EditKind::Removal | EditKind::Replacement) => {
            let adds_test = edit.new.clone().any(|at| new.statements[at].kind == StatementKind::Branch);
            !adds_test && !edit.delta.terms().any(says_something)
        }
        Some(_) => false,
    }
}
