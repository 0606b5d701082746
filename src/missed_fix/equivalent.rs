//! Tells whether a copy has, in words of its own, what an edit added.

use std::ops::Range;

use super::align::{Alignment, Names};
use super::change::Rewrite;
use super::code::{Code, Nature, is_nothing};
use super::cosmetic::Essence;
use super::edit::Edit;
use crate::model::{Digest, Kind};

/// The added tokens themselves, this near the site, are the edit.
const BESIDE: usize = 6;
/// A statement this near the site stands in for an added one.
const NEAR: usize = 44;
/// A test further back than this is about something else.
const FAR: usize = 400;

/// Whether a copy has an equivalent of an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Has {
    No,
    /// It has the same test or the same tokens, but well away from the site.
    Perhaps,
    Yes,
}

/// Whether the copy has the edit at `site`, in the same tokens or in others.
pub fn has(
    rewrite: &Rewrite<'_>,
    edit: &Edit,
    copy: &Code<'_>,
    site: &Range<usize>,
    alignment: &Alignment,
    names: &Names,
) -> Has {
    if spells_out(rewrite, edit, copy, site, names, BESIDE) {
        return Has::Yes;
    }
    match restates(rewrite, edit, copy, site, alignment, names) {
        Has::No if edit.new.len() > BESIDE / 2 && spells_out(rewrite, edit, copy, site, names, 2 * NEAR) => {
            Has::Perhaps
        }
        has => has,
    }
}

/// Looks for a statement that the copy has and the old code had not, of the same nature as the one
/// that the edit added and about the same things.
fn restates(
    rewrite: &Rewrite<'_>,
    edit: &Edit,
    copy: &Code<'_>,
    site: &Range<usize>,
    alignment: &Alignment,
    names: &Names,
) -> Has {
    let (Rewrite { old, new, .. }, at) = (rewrite, site.start);
    let mut added = new.statements(edit.new_statements.clone());
    added.retain(|statement| !Essence::of(new, statement.clone()).is_empty());
    let test = added.iter().find(|statement| new.nature((*statement).clone()) == Nature::Test);
    let Some(statement) = test.or(added.first()).filter(|_| edit.old.is_empty() || test.is_some()) else {
        return Has::No;
    };
    let nature = new.nature(statement.clone());
    let (subject, whole) = match nature {
        Nature::Test | Nature::Loop => {
            (statement.start.max(edit.new.start)..statement.end.min(edit.new.end), false)
        }
        _ if !edit.inserts_statements() => return Has::No,
        Nature::Assignment => {
            (statement.start..new.assignment(statement.clone()).unwrap_or(statement.end), false)
        }
        _ => (statement.clone(), true),
    };
    let replaced: Vec<u64> =
        operands(old, edit.old.clone()).into_iter().map(|path| path_hash(old, path, &|id| id)).collect();
    let wanted = |map: &dyn Fn(u32) -> u32| Gist {
        nature,
        // A name that is new with the edit, or that the copy spells in an unknown way, proves nothing.
        operands: (operands(new, subject.clone()).into_iter())
            .filter(|path| copy.tokens.ids.contains(&map(new.id(path.start))) || subject.len() < 3)
            .filter(|path| !replaced.contains(&path_hash(new, path.clone(), &|id| id)))
            .map(|path| path_hash(new, path, map))
            .collect(),
        callee: new.callee(statement.clone()).filter(|_| whole).map(|at| map(new.id(at))),
        releases: new.releases(statement.clone()),
        first: new.id(statement.start),
    };
    let gist = wanted(&|id| names.map(id));

    let taken: Vec<usize> = alignment.pairs().map(|(_, to)| to).collect();
    let own = |statement: &Range<usize>| {
        let shared = statement.clone().filter(|at| taken.binary_search(at).is_ok()).count();
        4 * shared <= 3 * statement.len()
    };
    let mut near = copy.statements(at.saturating_sub(NEAR)..(at + NEAR).min(copy.len()));
    let reaches = |statement: &Range<usize>| {
        let between = statement.end.min(at)..statement.start.max(at);
        let (depth, lowest) = copy.balance(between);
        nature == Nature::Test && statement.end <= at
            || (lowest == 0 && (depth == 0 || copy.text(at) == "{"))
            || statement.contains(&at)
    };
    near.retain(|statement| own(statement) && gist.is(copy, statement.clone()));
    if !near.is_empty() {
        let adds = edit.new.len() > edit.old.len();
        return if adds && near.iter().any(reaches) { Has::Yes } else { Has::Perhaps };
    }
    let blinded = &new.tokens.kinds[edit.new.clone()];
    let gap = edit
        .old
        .start
        .checked_sub(1)
        .and_then(|before| alignment.place(before))
        .zip(alignment.place(edit.old.end));
    let filled = gap.is_some_and(|(before, after)| copy.tokens.kinds[before + 1..after] == *blinded);
    if filled && edit.old.is_empty() && (blinded.len() > 8 || gist.operands.is_empty()) {
        return Has::Yes;
    }
    let tests = |code: &Code<'_>, end: usize, gist: &Gist| {
        let before = code.statements(end.saturating_sub(FAR)..end);
        before.into_iter().filter(|statement| gist.is(code, statement.clone())).count()
    };
    if nature == Nature::Test && tests(copy, at, &gist) > tests(old, edit.old.start, &wanted(&|id| id)) {
        return Has::Perhaps;
    }
    Has::No
}

/// Whether the added tokens stand `within` so many of the site more often than they stood by the edit.
fn spells_out(
    Rewrite { old, new, .. }: &Rewrite<'_>,
    edit: &Edit,
    copy: &Code<'_>,
    site: &Range<usize>,
    names: &Names,
    within: usize,
) -> bool {
    let first = edit.new.clone().find(|&at| new.is_word(at));
    let Some((first, last)) = first.zip(edit.new.clone().rfind(|&at| new.is_word(at))) else { return false };
    let bare = |code: &Code<'_>, tokens: Range<usize>| -> Vec<u32> {
        let grouping = [Kind::OPEN_PAREN, Kind::CLOSE_PAREN];
        tokens.filter(|&at| !grouping.contains(&code.tokens.kinds[at])).map(|at| code.id(at)).collect()
    };
    let added = bare(new, first..last + 1);
    let count = |code: &Code<'_>, tokens: &Range<usize>, map: &dyn Fn(u32) -> u32| {
        let reach = edit.new.len() + within;
        let around = bare(code, tokens.start.saturating_sub(reach)..(tokens.end + reach).min(code.len()));
        let wanted: Vec<u32> = added.iter().map(|&id| map(id)).collect();
        around.windows(wanted.len()).filter(|ids| *ids == wanted).count()
    };
    (added.len() >= 3 || (new.is_name(first) && !is_nothing(new.text(first))))
        && count(copy, site, &|id| names.map(id)) > count(old, &edit.old, &|id| id)
}

/// What a statement is about.
struct Gist {
    nature: Nature,
    operands: Vec<u64>,
    callee: Option<u32>,
    releases: bool,
    first: u32,
}

impl Gist {
    fn is(&self, code: &Code<'_>, statement: Range<usize>) -> bool {
        if code.nature(statement.clone()) != self.nature {
            return false;
        }
        let subject = match self.nature {
            Nature::Exit => return code.id(statement.start) == self.first,
            Nature::Assignment => {
                statement.start..code.assignment(statement.clone()).unwrap_or(statement.end)
            }
            _ => statement.clone(),
        };
        let found: Vec<u64> =
            operands(code, subject).into_iter().map(|path| path_hash(code, path, &|id| id)).collect();
        let same_things = self.operands.iter().all(|operand| found.contains(operand));
        match self.callee {
            Some(callee) => {
                let same_call = code.callee(statement.clone()).is_some_and(|at| code.id(at) == callee);
                same_things && (same_call || (self.releases && code.releases(statement)))
            }
            None => same_things && !self.operands.is_empty(),
        }
    }
}

/// The variables and chains of fields in a range. `p` and `p->next` are different operands.
fn operands(code: &Code<'_>, range: Range<usize>) -> Vec<Range<usize>> {
    let mut paths: Vec<Range<usize>> = Vec::new();
    let owner = |at: usize| matches!(code.text(at), "this" | "self");
    for at in range.filter(|&at| code.is_name(at) && !is_nothing(code.text(at)) && !owner(at)) {
        match paths.last_mut() {
            Some(path) if code.is_member(at) && path.end + 1 == at => path.end = at + 1,
            _ if code.is_callee(at) && code.text(at + 2) != ")" => {}
            _ => paths.push(at..at + 1),
        }
    }
    paths
}

fn path_hash(code: &Code<'_>, path: Range<usize>, map: &dyn Fn(u32) -> u32) -> u64 {
    path.step_by(2).fold(Digest::default(), |digest, at| digest.number(map(code.id(at)).into())).finish()
}
