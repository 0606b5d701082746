//! Cuts the change to one function into edits, each within a statement or of whole statements, and
//! says what kind each is.

use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::code::{Code, Nature};
use super::cosmetic::{Essence, Temporary, declared_name, reports};
use crate::model::{Digest, EditKind, token_id};
use crate::similarity::{Hunk, diff, lcs_len};

/// A stretch of changed statements with more tokens than this is new code, not a fix.
const MOST_TOKENS: usize = 240;
/// The most statements on either side that are compared one by one.
const MOST_STATEMENTS: usize = 24;

/// Tokens that gave way to others. Positions count from the start of the function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    /// The tokens that went.
    pub old: Range<usize>,
    /// The tokens that came.
    pub new: Range<usize>,
    /// The whole statements round `old`.
    pub old_statements: Range<usize>,
    /// The whole statements round `new`.
    pub new_statements: Range<usize>,
    /// Edits with no unchanged statement between them share a number.
    pub run: usize,
    /// `None` for a cosmetic edit, for code that was only moved and for wholesale changes.
    pub kind: Option<EditKind>,
}

impl Edit {
    /// Whether it adds whole statements and takes nothing away.
    pub fn inserts_statements(&self) -> bool {
        self.old_statements.is_empty()
    }

    /// The edit that takes it back.
    pub fn inverse(&self) -> Self {
        let Self { old, new, old_statements, new_statements, run, kind } = self.clone();
        Self { old: new, new: old, old_statements: new_statements, new_statements: old_statements, run, kind }
    }

    /// A hash of the tokens that went and came.
    pub fn key(&self, old: &Code<'_>, new: &Code<'_>) -> u64 {
        Digest::default().number(old.hash(self.old.clone())).number(new.hash(self.new.clone())).finish()
    }

    /// The new name and the old, if it only gives a variable or a label another name.
    pub fn renames(&self, old: &Code<'_>, new: &Code<'_>) -> Option<Vec<(usize, usize)>> {
        if old.tokens.kinds[self.old.clone()] != new.tokens.kinds[self.new.clone()] {
            return None;
        }
        let differing = self.new.clone().zip(self.old.clone()).filter(|&(n, o)| new.id(n) != old.id(o));
        // A string may spell the name too.
        let quotes = |(n, o): (usize, usize)| {
            let spelt = |code: &Code<'_>, at: usize| token_id(code.text(at).trim_matches('"').as_bytes());
            !old.is_name(o)
                && old.tokens.ids.contains(&spelt(old, o))
                && !new.tokens.ids.contains(&spelt(old, o))
                && new.tokens.ids.contains(&spelt(new, n))
        };
        let renamed = |(n, o): (usize, usize)| {
            let gone = !new.tokens.ids.contains(&old.id(o)) && !old.tokens.ids.contains(&new.id(n));
            (old.is_variable(o) && gone).then_some((n, o))
        };
        differing.filter(|&pair| !quotes(pair)).map(renamed).collect()
    }
}

/// The edits that turn `old` into `new`, in order. A function's signature is left to the compiler.
pub fn between(old: &Code<'_>, new: &Code<'_>, body_start: usize) -> Vec<Edit> {
    let mut sides = Sides { old: Side::new(old), new: Side::new(new) };
    let runs = diff(&sides.old.hashes, &sides.new.hashes);
    sides.old.find_temporaries(runs.iter().flat_map(|run| run.old.clone()), new);
    sides.new.find_temporaries(runs.iter().flat_map(|run| run.new.clone()), old);
    let mut edits = Vec::new();
    for (number, run) in runs.iter().enumerate() {
        let before = number.checked_sub(1).map_or(0, |previous| runs[previous].old.end);
        let after = runs.get(number + 1).map_or(sides.old.hashes.len(), |next| next.old.start);
        let run = sides.slide(run.clone(), before..after);
        let (went, came) = (sides.old.tokens(&run.old), sides.new.tokens(&run.new));
        if went.len().max(came.len()) > MOST_TOKENS {
            edits.push(sides.edit(&run, number));
            continue;
        }
        let cosmetic = sides.equivalent(went, came);
        for part in sides.parts(&run) {
            let mut edit = sides.edit(&part, number);
            if edit.old.start >= body_start {
                edit.kind = if cosmetic { width(&edit, old, new) } else { sides.kind(&edit, &part, &runs) };
            }
            if !(edit.old.is_empty() && edit.new.is_empty()) {
                edits.push(edit);
            }
        }
    }
    edits
}

struct Side<'a> {
    code: Code<'a>,
    statements: Vec<Range<usize>>,
    hashes: Vec<u64>,
    temporaries: Vec<Temporary>,
}

impl<'a> Side<'a> {
    fn new(code: &Code<'a>) -> Self {
        let statements = code.statements(0..code.len());
        let hashes = statements.iter().map(|statement| code.hash(statement.clone())).collect();
        Self { code: *code, statements, hashes, temporaries: Vec::new() }
    }

    fn find_temporaries(&mut self, changed: impl Iterator<Item = usize>, other: &Code<'_>) {
        let declared = changed.filter_map(|at| Temporary::of(&self.code, self.statements[at].clone(), other));
        self.temporaries = declared.take(MOST_STATEMENTS).collect();
    }

    fn tokens(&self, statements: &Range<usize>) -> Range<usize> {
        let start = |at: usize| self.statements.get(at).map_or(self.code.len(), |statement| statement.start);
        start(statements.start)..start(statements.end)
    }

    fn ids(&self, statement: usize) -> &[u32] {
        &self.code.tokens.ids[self.statements[statement].clone()]
    }

    /// The statements of a range that do something.
    fn effective(&self, statements: &Range<usize>) -> Vec<usize> {
        statements
            .clone()
            .filter(|&at| !Essence::of(&self.code, self.statements[at].clone()).is_empty())
            .collect()
    }
}

struct Sides<'a> {
    old: Side<'a>,
    new: Side<'a>,
}

impl Sides<'_> {
    /// Whether old and new tokens do the same, if need be with a value put in a variable or taken out of one.
    fn equivalent(&self, went: Range<usize>, came: Range<usize>) -> bool {
        let (old, new) = (&self.old, &self.new);
        Essence::of(&old.code, went.clone()) == Essence::of(&new.code, came.clone())
            || (old.temporaries.len() + new.temporaries.len() > 0
                && Essence::through(&old.code, went, &old.temporaries)
                    == Essence::through(&new.code, came, &new.temporaries))
    }

    /// An insertion or a deletion next to statements like its own can stand in several places. Takes
    /// the last of those where its brackets pair up best. `free` bounds it on the old side.
    fn slide(&self, run: Hunk, free: Range<usize>) -> Hunk {
        let (side, moving) = match (run.old.is_empty(), run.new.is_empty()) {
            (true, false) => (&self.new, &run.new),
            (false, true) => (&self.old, &run.old),
            _ => return run,
        };
        let same = |a: usize, b: usize| side.hashes.get(a) == side.hashes.get(b);
        let room = (run.old.start.saturating_sub(free.start), free.end.saturating_sub(run.old.end));
        let up =
            (1..=(room.0 / 2).min(moving.start)).take_while(|by| same(moving.start - by, moving.end - by));
        let down = (0..room.1.div_ceil(2)).take_while(|by| same(moving.start + by, moving.end + by));
        let shifted = |range: &Range<usize>, by: isize| {
            range.start.saturating_add_signed(by)..range.end.saturating_add_signed(by)
        };
        let quality = |&by: &isize| {
            let tokens = side.tokens(&shifted(moving, by));
            let follows_head = matches!(side.code.text_before(tokens.start), ")" | "else");
            (side.code.balance(tokens).1, !follows_head)
        };
        let (up, down) = (up.take(MOST_STATEMENTS).count(), down.take(MOST_STATEMENTS).count());
        if up + down == 0 {
            return run;
        }
        let by = (-(up as isize)..=down as isize).max_by_key(quality).unwrap_or(0);
        Hunk { old: shifted(&run.old, by), new: shifted(&run.new, by) }
    }

    /// Pairs the statements of a run that were edited. What lies between the pairs came or went whole.
    fn parts(&self, run: &Hunk) -> Vec<Hunk> {
        let (rows, columns) = (run.old.len(), run.new.len());
        if rows.min(columns) == 0 || rows * columns == 1 || rows.max(columns) > MOST_STATEMENTS {
            return vec![run.clone()];
        }
        let gain = |i: usize, j: usize| {
            let (a, b) = (self.old.ids(run.old.start + i), self.new.ids(run.new.start + j));
            let likeness = 200 * lcs_len(a, b) / (a.len() + b.len());
            likeness.saturating_sub(54)
        };
        let mut best = vec![vec![0; columns + 1]; rows + 1];
        for i in (0..rows).rev() {
            for j in (0..columns).rev() {
                best[i][j] = (best[i + 1][j + 1] + gain(i, j)).max(best[i + 1][j]).max(best[i][j + 1]);
            }
        }
        let mut parts = Vec::new();
        let (mut i, mut j) = (0, 0);
        let mut rest = run.clone();
        while i < rows && j < columns {
            if best[i][j] == best[i + 1][j] {
                i += 1;
            } else if best[i][j] == best[i][j + 1] {
                j += 1;
            } else {
                let (old, new) = (run.old.start + i, run.new.start + j);
                parts.push(Hunk { old: rest.old.start..old, new: rest.new.start..new });
                parts.push(Hunk { old: old..old + 1, new: new..new + 1 });
                (rest.old.start, rest.new.start) = (old + 1, new + 1);
                (i, j) = (i + 1, j + 1);
            }
        }
        parts.push(rest);
        parts.retain(|part| !(part.old.is_empty() && part.new.is_empty()));
        parts
    }

    fn edit(&self, part: &Hunk, run: usize) -> Edit {
        let (old_statements, new_statements) = (self.old.tokens(&part.old), self.new.tokens(&part.new));
        let went = &self.old.code.tokens.ids[old_statements.clone()];
        let came = &self.new.code.tokens.ids[new_statements.clone()];
        let head = went.iter().zip(came).take_while(|(a, b)| a == b).count();
        let tail =
            went[head..].iter().rev().zip(came[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        Edit {
            old: old_statements.start + head..old_statements.end - tail,
            new: new_statements.start + head..new_statements.end - tail,
            old_statements,
            new_statements,
            run,
            kind: None,
        }
    }

    fn kind(&self, edit: &Edit, part: &Hunk, runs: &[Hunk]) -> Option<EditKind> {
        let (old, new) = (&self.old.code, &self.new.code);
        let (went, came) = (self.old.effective(&part.old), self.new.effective(&part.new));
        if self.equivalent(edit.old_statements.clone(), edit.new_statements.clone()) {
            return width(edit, old, new);
        }
        if edit.renames(old, new).is_some() || names_a_number(edit, old, new) {
            return None;
        }
        let reordered =
            |side: &Side<'_>, statements: &[usize], other: &Side<'_>, pick: fn(&Hunk) -> Range<usize>| {
                let elsewhere: FxHashSet<u64> =
                    runs.iter().flat_map(pick).map(|at| other.hashes[at]).collect();
                statements.iter().all(|&at| elsewhere.contains(&side.hashes[at]))
            };
        let declares = |side: &Side<'_>, statements: &[usize]| {
            statements.iter().all(|&at| declared_name(&side.code, side.statements[at].clone()).is_some())
        };
        match (&went[..], &came[..]) {
            ([], []) => None,
            ([], [only]) if reports(new, self.new.statements[*only].clone()) => None,
            ([only], []) if reports(old, self.old.statements[*only].clone()) => None,
            ([], _) if !edit.inserts_statements() && came.len() == 1 => Some(EditKind::Value),
            ([], _) if declares(&self.new, &came) => None,
            (_, []) if declares(&self.old, &went) && (edit.new_statements.is_empty() || runs.len() == 1) => {
                None
            }
            ([], _) if reordered(&self.new, &came, &self.old, |run| run.old.clone()) => {
                Some(EditKind::Reorder)
            }
            (_, []) if reordered(&self.old, &went, &self.new, |run| run.new.clone()) => {
                Some(EditKind::Reorder)
            }
            ([], _) => Some(self.addition(edit, &came)),
            (_, []) if self.new.effective(&runs[edit.run].new).is_empty() => Some(EditKind::Removal),
            ([_], [only]) => Some(self.change(edit, self.new.statements[*only].clone())),
            _ => Some(EditKind::Replacement),
        }
    }

    fn addition(&self, edit: &Edit, came: &[usize]) -> EditKind {
        let code = &self.new.code;
        let statement = |at: &usize| self.new.statements[*at].clone();
        let natures: Vec<Nature> = came.iter().map(|at| code.nature(statement(at))).collect();
        let wraps = code.balance(edit.new.clone()).0 > 0 || natures.len() == 1;
        if natures.contains(&Nature::Test) && (wraps || natures.contains(&Nature::Exit)) {
            EditKind::Guard
        } else if came.iter().any(|at| code.releases(statement(at))) {
            EditKind::Release
        } else {
            EditKind::Addition
        }
    }

    fn change(&self, edit: &Edit, statement: Range<usize>) -> EditKind {
        let (old, new) = (&self.old.code, &self.new.code);
        let calls = |code: &Code<'_>, range: &Range<usize>| -> Vec<u32> {
            range.clone().filter(|&at| code.is_callee(at)).map(|at| code.id(at)).collect()
        };
        let commas =
            |code: &Code<'_>, range: &Range<usize>| code.texts(range.clone()).filter(|&t| t == ",").count();
        let (before, after) = (calls(old, &edit.old_statements), calls(new, &edit.new_statements));
        let swapped =
            before.iter().any(|callee| !after.contains(callee)) && after.iter().any(|c| !before.contains(c));
        let regrouped = before == after && commas(old, &edit.old) != commas(new, &edit.new);
        match new.nature(statement) {
            _ if swapped || regrouped => EditKind::Call,
            Nature::Test | Nature::Loop => EditKind::Condition,
            _ => EditKind::Value,
        }
    }
}

/// Whether an edit only puts a constant in the place of a number, other than the zero that means "no flags".
fn names_a_number(edit: &Edit, old: &Code<'_>, new: &Code<'_>) -> bool {
    let (went, came) = (old.text(edit.old.start), new.text(edit.new.start));
    let constant = new.is_name(edit.new.start) && !came.contains(char::is_lowercase);
    (edit.old.len(), edit.new.len()) == (1, 1)
        && went.starts_with(|c: char| c.is_ascii_digit())
        && went != "0"
        && constant
}

/// Of the edits that only change a declared type, those between numeric types can mend an overflow.
fn width(edit: &Edit, old: &Code<'_>, new: &Code<'_>) -> Option<EditKind> {
    let numeric = |text: &str| {
        matches!(text, "int" | "long" | "short" | "unsigned" | "signed" | "size_t" | "ssize_t" | "off_t")
            || (text.contains("int") && text.contains(|c: char| c.is_ascii_digit()))
    };
    let name = declared_name(old, edit.old_statements.clone())?;
    let changed = old.texts(edit.old.clone()).chain(new.texts(edit.new.clone())).all(numeric);
    (changed && edit.old.end <= name && !edit.new_statements.is_empty()).then_some(EditKind::Width)
}
