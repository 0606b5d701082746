//! Turns a place that lacks an edit into the finding that is reported, and gives findings their ids.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::binding::Binding;
use super::candidate::{Candidate, lacked_together, surroundings};
use super::change::Versions;
use super::origin::Origin;
use super::search::Finder;
use super::signals::{Signal, Signals};
use super::{accepted, patch};
use crate::edit::{Counterpart, Edit, Lines, Part, Revision, Side, State, Verdict, excerpt};
use crate::model::{Digest, EditKind, Finding, FindingId, Fragment, Line, Moment, Patch, Place, Role};
use crate::syntax::{Lowered, Syntax, Term, function_at};

/// The unchanged lines that are shown on either side of a copy's, and of an edit's.
const CONTEXT_LINES: [u32; 2] = [3, 2];
/// The most lines that one finding points at.
const MOST_LINES: u32 = 36;
/// The most characters of code in a headline.
const MOST_QUOTED: usize = 72;

/// All that a finding is made from.
pub struct Report<'a> {
    pub finder: &'a Finder<'a>,
    pub versions: &'a Versions,
    pub origin: Option<&'a Origin<'a>>,
    pub candidate: &'a Candidate<'a>,
    /// The edits that the copy lacks there.
    pub together: &'a [(&'a Edit, Verdict)],
    pub signals: Signals,
}

/// The lines of the heads of some statements.
pub fn place(file: &Lowered, syntax: &Syntax, statements: &[usize]) -> Place {
    let tokens = statements
        .iter()
        .map(|&at| syntax.statements[at].tokens.clone())
        .reduce(span)
        .unwrap_or(syntax.tokens.clone());
    at_lines(file, Lines::of(&syntax.file, &tokens), tokens.start)
}

fn at_lines(file: &Lowered, lines: Range<u32>, token: usize) -> Place {
    let function =
        function_at(&file.source.parsed, token).map_or("".into(), |function| function.name.clone());
    Place {
        path: file.source.path.clone(),
        start_line: lines.start,
        end_line: lines.end.max(lines.start + 1) - 1,
        function,
    }
}

/// The whole function round a token, under its qualified name.
fn whole_function(file: &Lowered, token: usize) -> Option<Place> {
    let Fragment { name, scope, start_line, end_line, .. } = function_at(&file.source.parsed, token)?;
    let owner = scope.rsplit('.').next().filter(|owner| !owner.is_empty() && **owner != **name);
    let function = owner.map_or_else(|| name.clone(), |owner| format!("{owner}.{name}").into());
    Some(Place { path: file.source.path.clone(), start_line: *start_line, end_line: *end_line, function })
}

fn span<T: Ord>(a: Range<T>, b: Range<T>) -> Range<T> {
    a.start.min(b.start)..a.end.max(b.end)
}

/// Where an edit would change a statement of the copy, if that is past its head, as the test of a `do` is.
fn token_past_head(counterpart: &Counterpart<'_>, edit: &Edit, at: usize) -> Option<usize> {
    let Revision { old, new, alignment, .. } = counterpart.revision;
    let from = counterpart.alignment.source(at)?;
    let to = alignment.get(from).filter(|&to| edit.parts.contains(&Part::Changed(from, to)))?;
    let (before, own) = (&old.statements[from].terms, &counterpart.copy.statements[at]);
    let same = before.iter().zip(&new.statements[to].terms).take_while(|(a, b)| a.key() == b.key()).count();
    let place = (own.terms.len() + same.min(before.len().checked_sub(1)?)).checked_sub(before.len())?;
    Some(own.terms[place].token as usize).filter(|&token| token >= own.tokens.end)
}

/// The copy's tokens that stand for an edit's place, and the lines that it concerns.
fn marks(counterpart: &Counterpart<'_>, edit: &Edit, verdict: &Verdict) -> (Vec<Range<usize>>, Range<u32>) {
    let copy = counterpart.copy;
    let head = |at: usize| copy.statements[at].tokens.clone();
    let lines = |tokens: &Range<usize>| Lines::of(&copy.file, tokens);
    let Some(site) = verdict.site else { return (Vec::new(), 1..2) };
    let own = &copy.statements[site.statement];
    let (marked, before) = match site.side {
        Side::At => {
            let changing =
                |&at: &usize| token_past_head(counterpart, edit, at).map_or(head(at), |it| it..it + 1);
            (verdict.statements.iter().map(changing).collect(), None)
        }
        Side::Before => (vec![head(site.statement)], own.tokens.start.checked_sub(1)),
        Side::Inside | Side::After => {
            let end = if site.side == Side::After { own.extent.end } else { own.tokens.end };
            let written = (end..copy.tokens.end).find(|&at| !copy.text(at).is_empty()).unwrap_or(end - 1);
            let next = copy.statements.iter().find(|it| it.tokens.start == written);
            (vec![next.map_or(written..written + 1, |next| next.tokens.clone())], Some(end - 1))
        }
    };
    let all =
        marked.iter().map(lines).chain(before.map(|at| lines(&(at..at + 1)))).reduce(span).unwrap_or(1..2);
    // A move, or a block that comes or goes, concerns all between its two ends.
    let passed = edit
        .old
        .clone()
        .filter(|_| !matches!(edit.parts[..], [Part::Changed(..)]))
        .filter_map(|at| counterpart.alignment.get(at));
    let is_head = |at: usize| {
        counterpart
            .alignment
            .source(at)
            .is_some_and(|from| counterpart.revision.old.statements[from].end > edit.old.end)
    };
    let all = passed
        .map(|at| lines(&if is_head(at) { head(at) } else { copy.statements[at].extent.clone() }))
        .fold(all, span);
    // A long comment may stand between the neighbours of an insertion, and much code between the ends of a move.
    let room = if before.is_some() { MOST_LINES / 3 } else { MOST_LINES - 1 };
    let first = marked.iter().map(|tokens| lines(tokens).start).min().unwrap_or(all.start);
    let start = all.start.max(first.saturating_sub(room));
    (marked, start..all.end.min(start + MOST_LINES))
}

/// The lines of the copy's statements that an edit would change. `diff` shows that edit, and tells which lines
/// of the old statements stayed as they were.
fn changing_lines(counterpart: &Counterpart<'_>, edit: &Edit, verdict: &Verdict, diff: &[Line]) -> Vec<u32> {
    let head = |syntax: &Syntax, at: usize| Lines::of(&syntax.file, &syntax.statements[at].tokens);
    let (old, copy) = (counterpart.revision.old, counterpart.copy);
    let of_statement = |&at: &usize| -> Vec<u32> {
        if let Some(token) = token_past_head(counterpart, edit, at) {
            return vec![copy.line(token)];
        }
        let own = head(copy, at);
        let source = counterpart.alignment.source(at).filter(|from| edit.old.contains(from));
        let Some(model) = source.map(|from| head(old, from)) else { return own.collect() };
        let went = |number: u32| diff.iter().any(|line| line.role == Role::Removed && line.number == number);
        if own.len() == model.len() {
            return own.zip(model).filter(|pair| went(pair.1)).map(|pair| pair.0).collect();
        }
        // The two are wrapped differently, so only a line that reads the same is known to stay.
        let texts = |syntax: &Syntax, numbers: Range<u32>| -> Vec<(u32, String)> {
            let lines = Lines::new(&syntax.file, numbers.clone()).lines;
            numbers.zip(lines.iter().map(|line| line.1.trim().to_owned())).collect()
        };
        let (gone, stayed): (Vec<_>, Vec<_>) = texts(old, model).into_iter().partition(|line| went(line.0));
        let changes = |text: &str| !gone.is_empty() && stayed.iter().all(|line| line.1 != text);
        texts(copy, own).into_iter().filter(|line| changes(&line.1)).map(|line| line.0).collect()
    };
    verdict.statements.iter().flat_map(of_statement).collect()
}

/// The copy round `lines`, with the lines marked that some edits would change. An edit that only adds lines
/// has one anchor instead.
fn marked_copy(
    counterpart: &Counterpart<'_>,
    edits: &[(&Edit, &Verdict)],
    diff: &[Line],
    lines: &Range<u32>,
) -> Vec<Line> {
    let file = &counterpart.copy.file;
    let shown = lines.start.saturating_sub(CONTEXT_LINES[0])..lines.end + CONTEXT_LINES[0];
    let (mut tokens, mut changing, mut anchors) = (Vec::new(), Vec::new(), Vec::new());
    for &(edit, verdict) in edits {
        let marked = marks(counterpart, edit, verdict).0;
        let own = changing_lines(counterpart, edit, verdict, diff);
        if !own.iter().any(|line| shown.contains(line)) {
            anchors.extend(marked.iter().map(|tokens| Lines::of(file, tokens).start).min());
        }
        changing.extend(own);
        tokens.extend(marked);
    }
    let mut copy = excerpt(file, shown, &tokens);
    for line in copy.iter_mut().filter(|line| line.role == Role::Lacking && !changing.contains(&line.number))
    {
        if anchors.contains(&line.number) {
            line.role = Role::Anchor;
        } else {
            (line.role, line.focus) = (Role::Context, 0..0);
        }
    }
    copy
}

impl Report<'_> {
    pub fn finding(self, made: Moment, got: Vec<Place>) -> Finding {
        let Candidate { edit, file, counterpart, verdict, site, .. } = self.candidate;
        let (revision, copy) = (counterpart.revision, counterpart.copy);
        let mut lines = marks(counterpart, edit, verdict).1;
        let mut marked = vec![(*edit, verdict)];
        let mut shown: Vec<&Edit> = Vec::new();
        for (other, verdict) in self.together {
            let all = span(lines.clone(), marks(counterpart, other, verdict).1);
            if all.len() as u32 <= MOST_LINES {
                lines = all;
                marked.push((other, verdict));
                shown.push(other);
            }
        }
        let diff = revision.lines(&shown, CONTEXT_LINES[1]);
        let new_token = revision
            .new
            .statements
            .get(edit.new.start.saturating_sub(usize::from(edit.new.is_empty())))
            .map_or(0, |it| it.tokens.start);
        let score = self.finder.weights.score(&self.signals);
        let (patch, no_patch) = match self.finder.patches.then(|| self.patch()).transpose() {
            Ok(patch) => (patch, None),
            Err(why) => (None, Some(why)),
        };
        let kind = edit.kind.unwrap_or(EditKind::Value);
        let first = self.together.iter().find(|it| it.0.kind.is_some());
        let (first, at) =
            first.and_then(|(edit, verdict)| Some((*edit, verdict.site?))).unwrap_or((edit, *site));
        let now = self.origin.filter(|_| self.signals.get(Signal::Gone) == 0.0).and_then(|origin| {
            let statement = origin
                .syntax
                .statements
                .get(origin.place(edit).start.saturating_sub(usize::from(edit.new.is_empty())))?;
            whole_function(origin.file, statement.tokens.start)
        });
        Finding {
            id: FindingId::new(
                Digest::default()
                    .number(surroundings(copy, at.statement, 1))
                    .number(first.delta.hash(Term::shape))
                    .finish(),
            ),
            level: self.finder.weights.level(score),
            score,
            kind,
            code: quoted(&revision.lines(&[edit], 0), kind),
            changed: at_lines(&self.versions.new, revision.touched(&shown)[1].clone(), new_token),
            missed: at_lines(file, lines.clone(), self.candidate.token()),
            changed_function: whole_function(&self.versions.new, new_token),
            missed_function: whole_function(file, self.candidate.token()),
            changed_now: now,
            got,
            days: made.days_until(self.finder.date),
            made,
            closed: None,
            genealogy: None,
            reasons: self.signals.reasons(self.finder.weights),
            signals: self.signals.named(),
            copy: marked_copy(counterpart, &marked, &diff, &lines),
            edit: diff,
            patch,
            no_patch,
            accepted: None,
            aliases: accepted::version_1_ids(self.candidate, first, at),
        }
    }

    /// The edits carried over. Where the fix was corrected later, it is taken as it is now.
    fn patch(&self) -> Result<Patch, String> {
        self.signals.objection().map_or(Ok(()), Err)?;
        let candidate = self.candidate;
        let Some(origin) = self.origin.filter(|_| self.signals.get(Signal::Reworked) > 0.0) else {
            return patch::carry(&candidate.counterpart, self.together, &self.finder.codebase.aliases);
        };
        let later = Revision::new(candidate.counterpart.revision.old, origin.syntax);
        let counterpart =
            Counterpart::new(&later, candidate.counterpart.copy, candidate.counterpart.alignment.clone());
        let meets = |edit: &&Edit| {
            edit.old.start <= candidate.edit.old.end && candidate.edit.old.start <= edit.old.end
        };
        let judged = later.effective().filter(meets).map(|edit| (edit, counterpart.judge(edit)));
        let lacking = judged.into_iter().find(|(_, verdict)| verdict.state == State::Lacks);
        let (edit, verdict, site) = lacking
            .and_then(|(edit, verdict)| Some((edit, verdict.clone(), verdict.site?)))
            .ok_or("the fix has been changed since, and its present form does not fit the copy")?;
        let corrected =
            Candidate { edit, file: candidate.file, counterpart, verdict, site, signals: Signals::default() };
        let mut together = lacked_together(&corrected);
        let reach = self.together.iter().map(|it| it.0.old.clone()).reduce(span).unwrap_or_default();
        together.retain(|(edit, _)| edit.old.start <= reach.end && reach.start <= edit.old.end);
        let edits: Vec<&Edit> = together.iter().map(|it| it.0).collect();
        Binding::new(self.finder.codebase, origin.file, &corrected, &edits)
            .objection()
            .map_or(Ok(()), Err)?;
        patch::carry(&corrected.counterpart, &together, &self.finder.codebase.aliases)
    }
}

/// The code that an edit brought, or else the code that it removed, on one short line.
fn quoted(lines: &[Line], kind: EditKind) -> String {
    let role = if kind == EditKind::Removal { Role::Removed } else { Role::Added };
    let words: Vec<&str> =
        lines.iter().filter(|line| line.role == role).flat_map(|line| line.text.split_whitespace()).collect();
    let code = words.join(" ");
    let code = code.trim_end_matches([' ', '{']);
    match code.char_indices().nth(MOST_QUOTED) {
        Some((end, _)) => format!("{}…", code[..end].trim_end()),
        None => code.to_owned(),
    }
}

/// Makes one finding of those that say the same of one place, gives each an id of its own, and puts the best first.
pub fn settle(mut findings: Vec<Finding>) -> Vec<Finding> {
    let order =
        |it: &Finding| (it.missed.clone(), it.id, it.made.date, it.made.commit.clone(), it.changed.clone());
    findings.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| order(a).cmp(&order(b))));
    let mut kept: Vec<Finding> = Vec::new();
    let mut by_path: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for mut finding in findings {
        // Copies that read the same are told apart by their files and functions.
        let (path, function) =
            (finding.missed.path.clone(), finding.missed_function.as_ref().map(|it| it.function.clone()));
        finding.id = finding
            .id
            .variant(Digest::default().bytes(&*path).bytes(function.as_deref().unwrap_or_default()).finish());
        let neighbours = by_path.entry(path).or_default();
        let repeats = |&&at: &&usize| {
            let (other, own) = (&kept[at], &finding);
            let meets = other.missed.start_line <= own.missed.end_line
                && own.missed.start_line <= other.missed.end_line;
            let is_same_place = other.lacking_lines().any(|line| own.lacking_lines().any(|it| it == line));
            meets
                && is_same_place
                && (other.id == own.id
                    || other.made == own.made
                    || other.kind == own.kind && other.missed == own.missed && other.code == own.code)
        };
        match neighbours.iter().find(repeats) {
            Some(&at) => kept[at].aliases.extend(finding.aliases.into_iter().chain([finding.id])),
            None => {
                neighbours.push(kept.len());
                kept.push(finding);
            }
        }
    }
    // Those in one function are told apart by their order.
    let mut by_place: Vec<usize> = (0..kept.len()).collect();
    by_place.sort_by_key(|&at| kept[at].missed.clone());
    let mut given = rustc_hash::FxHashSet::default();
    for at in by_place {
        let id = kept[at].id;
        let mut variants = (0..4096)
            .map(|step| id.variant(id.get() + step))
            .chain((1..).map(|step| FindingId::new(id.get() + (step << 12))));
        kept[at].id = variants.find(|&id| given.insert(id)).unwrap_or(id);
    }
    kept
}
