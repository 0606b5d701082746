//! Judges one edit against one place in a copy: whether it would apply, which of its neighbours would
//! come along, and what speaks for it.

use std::ops::Range;

use super::align::{Alignment, Names, resemblance};
use super::change::{Placed, Rewrite, function_at, units};
use super::code::{Code, is_nothing, words};
use super::cosmetic::{declared_name, reports};
use super::edit::Edit;
use super::equivalent::{self, Has};
use super::evidence::Local;
use super::intent::are_opposites;
use super::site::{self, Site};
use crate::model::{ParsedFile, SourceFile};

/// Below this likeness, code is not a copy.
pub const LEAST_LIKENESS: f32 = 0.3;
/// How many tokens from the leading edit its companions may stand.
pub const COMPANY: usize = 160;
/// The most lines that one finding points at.
pub const MOST_LINES: u32 = 36;

/// The function, or the stretch between functions, in which a copy is looked for.
#[derive(Clone, Copy, Debug)]
pub struct Unit<'a> {
    pub file: &'a SourceFile,
    pub code: Code<'a>,
    /// Where `code` starts among the file's tokens.
    pub start: usize,
    pub in_function: bool,
}

impl<'a> Unit<'a> {
    /// The unit that holds a token.
    pub fn at(file: &'a SourceFile, token: usize) -> Option<Self> {
        let (tokens, function) = units(&file.parsed).find(|(tokens, _)| token < tokens.end)?;
        Some(Self {
            file,
            start: tokens.start,
            code: Code::new(&file.parsed, tokens),
            in_function: function.is_some(),
        })
    }

    /// The name of the innermost function round one of its tokens.
    pub fn function(&self, token: usize) -> &'a str {
        function_at(&self.file.parsed, self.start + token).map_or("", |function| &function.name)
    }

    /// Whether an ignore comment covers a site.
    pub fn ignores(&self, tokens: &Range<usize>) -> bool {
        ignored(&self.file.parsed, self.start, tokens)
    }
}

/// Whether an ignore comment covers some tokens, or both neighbours of the gap that they are.
pub fn ignored(file: &ParsedFile, start: usize, tokens: &Range<usize>) -> bool {
    let (from, to) = ((start + tokens.start) as u32, (start + tokens.end) as u32);
    file.ignored_among(&(from..to.max(from + 1))) > 0
        || (from == to && file.ignored_among(&(from.saturating_sub(1)..from)) > 0 && {
            let next = file.tokens.kinds.get(from as usize);
            next.is_some_and(|kind| kind.closes())
        })
}

/// What a place in a copy turns out to be.
pub enum Verdict {
    /// It lacks the edit.
    Lacks(Box<(Site, Local)>),
    /// It is a copy, and has the edit.
    Has,
    Unrelated,
}

/// Judges the place `at` of a unit.
pub fn assess(placed: &Placed<'_>, edit: &Edit, unit: &Unit<'_>, at: usize) -> Verdict {
    let (rewrite, copy) = (&placed.rewrite, &unit.code);
    let site = Site::new(rewrite, edit, copy, at).filter(|site| site.likeness.near >= LEAST_LIKENESS);
    let (Some(mut site), Some(kind)) = (site, edit.kind) else { return Verdict::Unrelated };
    site.learn_names(rewrite, edit, copy);
    let has = equivalent::has(rewrite, edit, copy, &site.tokens, &site.alignment, &site.names);
    if has == Has::Yes {
        return Verdict::Has;
    }
    let functions = [placed.function_name(edit), unit.function(site.tokens.start)];
    if delegates(rewrite, edit, functions[1]) || starves(rewrite, edit, copy, &site.names) {
        return Verdict::Unrelated;
    }
    let same_file = placed.file.path == unit.file.path;
    let known = |at: usize| {
        let id = rewrite.new.id(at);
        rewrite.old.tokens.ids.contains(&id) || placed.old_file.parsed.tokens.ids.contains(&id)
    };
    let local = Local {
        kind,
        likeness: site.likeness,
        churn: rewrite.churn(),
        coverage: 1.0,
        missing: missing_name(placed, edit, unit, &site.names).map(|at| rewrite.new.text(at).to_owned()),
        novel: edit.new.clone().any(|at| rewrite.new.is_name(at) && !known(at)),
        perhaps_equivalent: has == Has::Perhaps,
        particular: is_particular(rewrite, edit, copy, &site, functions),
        other_source: has_other_source(rewrite, edit, copy, &site),
        message: rewrite
            .new
            .statements(edit.new_statements.clone())
            .first()
            .is_some_and(|first| reports(&rewrite.new, first.clone()))
            && !edit.inserts_statements(),
        opposites: are_opposites(functions[0], functions[1]),
        outside_functions: placed.function.is_none() || !unit.in_function,
        same_function: same_file && placed.start == unit.start,
        namesake: resemblance(functions[0], functions[1]),
    };
    Verdict::Lacks(Box::new((site, local)))
}

/// A token of the added code that names something which the copy cannot see.
fn missing_name(placed: &Placed<'_>, edit: &Edit, unit: &Unit<'_>, names: &Names) -> Option<usize> {
    let Rewrite { old, new, .. } = &placed.rewrite;
    let same_file = placed.file.path == unit.file.path;
    edit.new.clone().find(|&at| {
        let id = names.map(new.id(at));
        if !new.is_name(at) || new.is_member(at) || unit.code.tokens.ids.contains(&id) {
            return false;
        }
        let is_new_local =
            !old.tokens.ids.contains(&id) && !stands_between_functions(&placed.file.parsed, id);
        if new.is_variable(at) {
            return !is_new_local && !stands_between_functions(&unit.file.parsed, id);
        }
        let is_own_helper =
            placed.file.parsed.fragments.iter().any(|function| &*function.name == new.text(at));
        is_own_helper && !same_file && !unit.file.parsed.tokens.ids.contains(&id)
    })
}

/// Whether a name is a file's field or global, as far as that file tells.
pub fn stands_between_functions(file: &ParsedFile, id: u32) -> bool {
    units(file).any(|(tokens, function)| function.is_none() && file.tokens.ids[tokens].contains(&id))
}

/// Whether an edit suits its own side only: it brings a word from the names that set the edited code apart
/// from the copy, or takes away one from the name of the copy's function. Mending a careless paste does that.
fn is_particular(
    rewrite: &Rewrite<'_>,
    edit: &Edit,
    copy: &Code<'_>,
    site: &Site,
    functions: [&str; 2],
) -> bool {
    let Rewrite { old, new, .. } = rewrite;
    let [edited, copied] = functions.map(str::to_lowercase);
    let (mut own, mut other) = (edited.clone(), copied.clone());
    for (at, to) in site.alignment.pairs().filter(|&(at, _)| old.is_name(at)) {
        if old.id(at) != copy.id(to) && !old.is_variable(at) {
            own.push_str(&old.text(at).to_lowercase());
        }
        other.push_str(&copy.text(to).to_lowercase());
    }
    let words_of = |code: &Code<'_>, tokens: Range<usize>, wanted: &dyn Fn(usize) -> bool| -> Vec<String> {
        let names = tokens.filter(|&at| code.is_name(at) && wanted(at));
        names
            .flat_map(|at| words(code.text(at)))
            .filter(|word| word.len() > 2)
            .map(str::to_lowercase)
            .collect()
    };
    let came =
        words_of(new, edit.new.clone(), &|at| site.names.get(new.id(at)).is_none() && !new.is_callee(at));
    let went = words_of(old, edit.old.clone(), &|_| !edit.new.is_empty());
    came.iter().any(|word| own.contains(word) && !other.contains(word) && !went.contains(word))
        || went.iter().any(|word| copied.contains(word) && !edited.contains(word) && !came.contains(word))
}

/// Whether the edited function now calls the copy's or its parent's, in place of doing the same work.
fn delegates(Rewrite { old, new, .. }: &Rewrite<'_>, edit: &Edit, function: &str) -> bool {
    let calls = |code: &Code<'_>| {
        (0..code.len()).filter(|&at| code.is_callee(at) && code.text(at) == function).count()
    };
    let inherits = new.texts(edit.new_statements.clone()).next() == Some("super")
        && old.text(edit.old_statements.start) != "super";
    inherits
        || (!edit.old.is_empty() || new.texts(edit.new.clone()).any(|text| text == function))
            && calls(new) > calls(old)
}

/// Whether a variable that added statements use has its value from elsewhere in the copy: it is assigned
/// before the site on one side only, or from calls that are unlike.
fn has_other_source(
    Rewrite { old, new, .. }: &Rewrite<'_>,
    edit: &Edit,
    copy: &Code<'_>,
    site: &Site,
) -> bool {
    let source = |code: &Code<'_>, id: u32, end: usize| {
        let assigned = (0..end).rfind(|&at| {
            code.id(at) == id && !code.is_member(at) && matches!(code.text(at + 1), "=" | ":=")
        })?;
        let value = (assigned + 2..end).take_while(|&at| code.text(at) != ";").take(12);
        (!is_nothing(code.text(assigned + 2))).then(|| value.into_iter().find(|&at| code.is_callee(at)))
    };
    let used = edit.new.clone().filter(|&at| new.is_variable(at) && new.text(at + 1) != "=");
    edit.inserts_statements()
        && used.map(|at| new.id(at)).filter(|id| old.tokens.ids.contains(id)).any(|id| {
            match (source(old, id, edit.old.start), source(copy, site.names.map(id), site.tokens.start)) {
                (Some(Some(here)), Some(Some(there))) => site.names.agreement(old, here, copy, there) <= 0.3,
                (here, there) => here.is_some() != there.is_some(),
            }
        })
}

/// Whether an edit takes the last use of a variable away, which the copy has further uses for.
fn starves(Rewrite { old, new, .. }: &Rewrite<'_>, edit: &Edit, copy: &Code<'_>, names: &Names) -> bool {
    let uses = |code: &Code<'_>, id: u32| code.tokens.ids.iter().filter(|&&other| other == id).count();
    edit.old.clone().filter(|&at| old.is_variable(at) && old.text(at + 1) == "=").any(|at| {
        let id = old.id(at);
        uses(new, id) == 0 && uses(copy, names.map(id)) > uses(old, id)
    })
}

/// One edit at its place in a copy.
#[derive(Clone, Debug)]
pub struct Part<'a> {
    pub edit: &'a Edit,
    /// The copy's tokens that would give way.
    pub tokens: Range<usize>,
}

/// The leading edit with the neighbours that would come along.
#[derive(Debug)]
pub struct Company<'a> {
    /// In order. Cosmetic edits are among them where the others need them.
    pub parts: Vec<Part<'a>>,
    /// The share of the effective edits nearby that are among the parts, or that the copy has.
    pub coverage: f32,
    /// Whether every edit next to a part is a part too.
    pub whole: bool,
}

impl<'a> Company<'a> {
    pub fn gather(rewrite: &'a Rewrite<'_>, lead: &'a Edit, site: &mut Site, copy: &Code<'_>) -> Self {
        let Rewrite { old, new, edits } = rewrite;
        let near = |edit: &&Edit| edit.old.start.abs_diff(lead.old.start) <= COMPANY;
        let others: Vec<&Edit> = edits.iter().filter(near).filter(|&edit| edit != lead).collect();
        let mut parts = vec![Part { edit: lead, tokens: site.tokens.clone() }];
        let (Some(first), Some(last)) = (others.first(), others.last()) else {
            return Self { parts, coverage: 1.0, whole: true };
        };
        let start = first.old.start.min(lead.old.start).saturating_sub(site::CONTEXT / 2);
        let end = (last.old.end.max(lead.old.end) + site::CONTEXT / 2).min(old.len());
        let alignment = Alignment::around(old, start..end, lead.old.start, copy, site.tokens.start);
        site.names.fill(Names::new(old, copy, alignment.pairs()));

        let line = |token: usize| copy.line(token.min(copy.len() - 1));
        let mut lines = line(site.tokens.start)..line(site.tokens.end);
        let (mut effective, mut covered) = (1.0, 1.0);
        let mut spare = Vec::new();
        for &edit in &others {
            let tokens = site::locate(rewrite, edit, copy, &alignment, &site.names);
            let tokens = tokens.filter(|tokens| {
                site::anchor(old, edit, copy, tokens.start).is_some() || edit.kind.is_none()
            });
            if edit.kind.is_none() {
                spare.extend(
                    tokens.filter(|_| edit.renames(old, new).is_none()).map(|tokens| Part { edit, tokens }),
                );
                continue;
            }
            effective += 1.0;
            let Some(tokens) = tokens else { continue };
            covered += 1.0;
            let span = lines.start.min(line(tokens.start))..lines.end.max(line(tokens.end));
            let has = equivalent::has(rewrite, edit, copy, &tokens, &alignment, &site.names);
            if has != Has::Yes && span.end - span.start + 2 < MOST_LINES {
                lines = span;
                parts.push(Part { edit, tokens });
            }
        }
        let needed = |part: &Part<'_>| {
            let brackets = old.balance(part.edit.old.clone()).0 != new.balance(part.edit.new.clone()).0;
            let declared = new.statements(part.edit.new_statements.clone());
            let mut declared = declared.into_iter().filter_map(|statement| declared_name(new, statement));
            let used = |at: usize| {
                parts.iter().any(|part| new.tokens.ids[part.edit.new.clone()].contains(&new.id(at)))
            };
            (brackets && parts.iter().any(|part| unbalanced(rewrite, part.edit)))
                || parts.iter().any(|other| other.edit.run == part.edit.run)
                || declared.any(|at| used(at) && !copy.tokens.ids.contains(&new.id(at)))
        };
        spare.retain(needed);
        parts.append(&mut spare);
        parts.sort_by_key(|part| (part.edit.old.start, part.edit.new.start));
        let is_part = |edit: &Edit| parts.iter().any(|part| part.edit == edit);
        let left_behind = |edit: &&Edit| {
            !is_part(edit)
                && edit.renames(old, new).is_none()
                && parts.iter().any(|part| part.edit.run == edit.run)
        };
        Self { whole: !others.iter().any(left_behind), coverage: covered / effective, parts }
    }

    /// The parts that change behaviour. There is at least one.
    pub fn effective(&self) -> impl DoubleEndedIterator<Item = &Part<'a>> + Clone {
        self.parts.iter().filter(|part| part.edit.kind.is_some())
    }
}

fn unbalanced(rewrite: &Rewrite<'_>, edit: &Edit) -> bool {
    rewrite.old.balance(edit.old.clone()).0 != rewrite.new.balance(edit.new.clone()).0
}
