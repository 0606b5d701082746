//! Carries edits over to a copy, with its names, indentation and line ends. The patched code is lowered and
//! judged again, and a patch that does not give just those edits is withheld.

use std::ops::Range;
use std::sync::Arc;

use crate::edit::{Counterpart, Edit, Part, Revision, Side, State, Verdict, to_line_starts};
use crate::model::{Fragment, FragmentKind, Kind, ParsedFile, Patch, Splice};
use crate::similarity::{self, Hunk};
use crate::syntax::{Aliases, Node, Op, StatementKind, Syntax};

/// The unchanged lines that a patch holds on either side.
const CONTEXT_LINES: usize = 3;
const DIFFERS: &str = "the copy's code differs where the edit would go";

/// Bytes of the copy's file, and the text that takes their place.
type Replacement = (Range<usize>, String);

/// The patch for some edits that a copy lacks, or the reason why there is none.
pub fn carry(
    counterpart: &Counterpart<'_>,
    edits: &[(&Edit, Verdict)],
    aliases: &Aliases,
) -> Result<Patch, String> {
    let (revision, text) = (counterpart.revision, &counterpart.copy.file.text);
    let touches = |other: &Edit| {
        edits.iter().any(|(edit, _)| other.old.start <= edit.old.end && edit.old.start <= other.old.end)
    };
    if revision.effective().any(|other| touches(other) && counterpart.judge(other).state == State::Differs) {
        return Err("only a part of the change fits the copy".into());
    }
    let carrier = Carrier { counterpart, spellings: spellings(counterpart, edits, aliases) };
    let mut replacements: Vec<Replacement> = Vec::new();
    let mut stretches: Vec<[Range<usize>; 3]> = Vec::new();
    for (edit, verdict) in edits {
        match carrier.insertion(edit, verdict) {
            Some(insertion) => replacements.push(insertion),
            None => stretches.push(carrier.stretch(edit).ok_or(DIFFERS)?),
        }
    }
    // A stretch brings all the edits within it along.
    stretches.sort_by_key(|it| (it[2].start, std::cmp::Reverse(it[2].end)));
    stretches.dedup_by(|inner, outer| inner[2].end <= outer[2].end);
    for stretch in stretches {
        let bytes = bytes_of(&counterpart.copy.file, &stretch[2]);
        replacements.retain(|it| it.0.start <= bytes.start || bytes.end <= it.0.start);
        replacements.extend(carrier.merge(&stretch).ok_or(DIFFERS)?);
    }
    replacements.sort_by_key(|it| (it.0.start, it.0.end));
    let (mut patched, mut done) = (String::with_capacity(text.len() + 256), 0);
    let has_crlf = memchr::memmem::find(text.as_bytes(), b"\r\n").is_some();
    for (bytes, added) in replacements {
        patched.push_str(text.get(done..bytes.start).filter(|_| bytes.start <= bytes.end).ok_or(DIFFERS)?);
        let added = added.replace("\r\n", "\n");
        patched.push_str(&if has_crlf { added.replace('\n', "\r\n") } else { added });
        done = bytes.end;
    }
    patched.push_str(&text[done..]);
    verify(counterpart, edits, &patched, aliases)
        .ok_or("the edit would not mean the same in the copy's code")?;
    by_lines(text, &patched).ok_or_else(|| DIFFERS.into())
}

/// The bytes from the first of some tokens to the last.
fn bytes_of(file: &ParsedFile, tokens: &Range<usize>) -> Range<usize> {
    file.tokens.spans[tokens.start].start as usize..file.tokens.spans[tokens.end - 1].end as usize
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// The blanks that the line round an offset starts with.
fn indent(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Puts `to` in the place of `from` at the start of each line but the first.
fn reindented(text: &str, from: &str, to: &str) -> String {
    let mut lines = text.split('\n');
    let first = lines.next().unwrap_or_default().to_owned();
    let count = text.matches('\n').count();
    lines.enumerate().fold(first, |all, (at, line)| {
        let is_blank = line.trim().is_empty() && at + 1 < count;
        match line.strip_prefix(from).filter(|_| !is_blank) {
            Some(rest) => format!("{all}\n{to}{rest}"),
            None => format!("{all}\n{line}"),
        }
    })
}

/// The bytes of the new version that the copy spells differently, in order.
fn spellings(
    counterpart: &Counterpart<'_>,
    edits: &[(&Edit, Verdict)],
    aliases: &Aliases,
) -> Vec<Replacement> {
    let (new, copy) = (counterpart.revision.new, counterpart.copy);
    let bytes = |syntax: &Syntax, node: &Node| {
        let tokens = node.walk().filter(|it| it.children.is_empty()).map(|it| it.token as usize);
        let (first, last) = tokens.fold((usize::MAX, 0), |(first, last), at| (first.min(at), last.max(at)));
        // The closing brackets of a call are no nodes.
        let kinds = &syntax.file.tokens.kinds;
        let mut end = last + 1;
        if node.op == Op::Call {
            let mut depth = kinds[first..end]
                .iter()
                .map(|it| i32::from(it.opens()) - i32::from(it.closes()))
                .sum::<i32>();
            while end < kinds.len() && (depth > 0 || kinds[end] == Kind::OPEN_PAREN) {
                depth += i32::from(kinds[end].opens()) - i32::from(kinds[end].closes());
                end += 1;
            }
        }
        bytes_of(&syntax.file, &(first..end))
    };
    let (start, end) = edits
        .iter()
        .fold((usize::MAX, 0), |(start, end), it| (start.min(it.0.new.start), end.max(it.0.new.end)));
    let mut pending: Vec<&Node> =
        new.statements[start.saturating_sub(1).min(end)..end].iter().map(|it| &it.head).collect();
    let mut spellings = Vec::new();
    while let Some(node) = pending.pop() {
        let is_written =
            node.op != Op::Literal || new.file.tokens.kinds[node.token as usize] == Kind::LITERAL;
        match counterpart.names.get(node).filter(|_| is_written) {
            Some(theirs) if theirs.hash() != node.hash() => {
                spellings.push((bytes(new, node), copy.file.text[bytes(copy, theirs)].to_owned()))
            }
            _ => pending.extend(&node.children),
        }
    }
    let aliased = new.tokens.clone().filter(|_| !aliases.is_empty());
    spellings.extend(aliased.filter_map(|at| {
        Some((bytes_of(&new.file, &(at..at + 1)), aliases.spelling(new.file.tokens.ids[at])?.to_owned()))
    }));
    spellings.sort_by_key(|it| it.0.start);
    spellings.dedup_by_key(|it| it.0.start);
    spellings
}

struct Carrier<'a> {
    counterpart: &'a Counterpart<'a>,
    spellings: Vec<Replacement>,
}

impl Carrier<'_> {
    /// Some text of the new version, in the copy's names. `None` if the bytes are out of order, as the tokens
    /// round a directive can be.
    fn spelt(&self, bytes: Range<usize>) -> Option<String> {
        let text = &self.counterpart.revision.new.file.text;
        let (mut spelt, mut done) = (String::new(), bytes.start);
        for (own, theirs) in self.spellings.iter().filter(|it| it.0.end <= bytes.end) {
            if own.start >= done {
                spelt.extend([text.get(done..own.start)?, theirs]);
                done = own.end;
            }
        }
        Some(spelt + text.get(done..bytes.end)?)
    }

    /// Whole statements that go onto lines of their own, in a block that can take them.
    fn insertion(&self, edit: &Edit, verdict: &Verdict) -> Option<Replacement> {
        let (new, copy, site) = (self.counterpart.revision.new, self.counterpart.copy, verdict.site?);
        let first = &new.statements[edit.new.start..edit.new.end].first()?;
        let mut roots = edit
            .new
            .clone()
            .filter(|&at| new.statements[at].parent.is_none_or(|parent| !edit.new.contains(&parent)));
        let is_plain = |at: usize| {
            new.statements[at].parent == first.parent
                && !matches!(new.statements[at].kind, StatementKind::Else | StatementKind::Clause)
        };
        let own = &copy.statements[site.statement];
        let parent = if site.side == Side::Inside { Some(site.statement) } else { own.parent };
        let fits = parent.is_none_or(|parent| copy.statements[parent].braced) && roots.clone().all(is_plain);
        (fits && edit.parts.iter().all(|part| matches!(part, Part::Added(_)))).then_some(())?;

        let (ours, theirs) = (&new.file.text, &copy.file.text);
        let mut bytes =
            bytes_of(&new.file, &(first.extent.start..new.statements[roots.next_back()?].extent.end));
        let from = indent(ours, bytes.start);
        // The comments right above the statements come along if they are new too.
        let previous =
            first.extent.start.checked_sub(1).map_or(0, |at| new.file.tokens.spans[at].end as usize);
        let comments = new.file.comments.iter().map(|it| it.start as usize..it.end as usize);
        let is_new = |it: &Range<usize>| {
            previous < it.start
                && it.end <= bytes.start
                && ours[previous..it.start].contains('\n')
                && !self.counterpart.revision.old.file.text.contains(&ours[it.clone()])
        };
        bytes.start = comments.into_iter().find(is_new).map_or(bytes.start, |comment| comment.start);
        let child = copy.children(Some(site.statement)).next().filter(|_| site.side == Side::Inside);
        let model = child.map_or(own, |child| &copy.statements[child]);
        let start = copy.file.tokens.spans[model.extent.start].start as usize;
        let to = indent(theirs, start);
        let code = reindented(&self.spelt(bytes)?, from, to);
        let starts_line = line_start(theirs, start) + to.len() == start;
        Some(match site.side {
            Side::Inside if child.is_none() => {
                // An empty block is indented as the edited one, and its closing brace gets a line of its own.
                let outer = bytes_of(&new.file, &new.statements[first.parent?].tokens).start;
                let inner = format!("{to}{}", from.strip_prefix(indent(ours, outer))?);
                let before = theirs[..bytes_of(&copy.file, &own.extent).end].strip_suffix('}')?;
                let blanks = before.trim_end().len()..before.len();
                (blanks, format!("\n{inner}{}\n{to}", reindented(&code, to, &inner)))
            }
            Side::After => {
                let end = bytes_of(&copy.file, &own.extent).end;
                let next =
                    (own.extent.end..copy.file.tokens.spans.len()).find(|&at| !copy.text(at).is_empty());
                let line_end = theirs[end..].find(['\r', '\n']).map_or(theirs.len(), |length| end + length);
                match next.is_none_or(|next| copy.file.tokens.spans[next].start as usize > line_end) {
                    true => (line_end..line_end, format!("\n{to}{code}")),
                    false => (end..end, format!(" {code}")),
                }
            }
            _ if starts_line => (start..start, format!("{code}\n{to}")),
            _ => (start..start, format!("{code} ")),
        })
    }

    /// The tokens of the old version, the new one and the copy that hold an edit and correspond.
    fn stretch(&self, edit: &Edit) -> Option<[Range<usize>; 3]> {
        let Counterpart { revision, copy, alignment, .. } = self.counterpart;
        let Revision { old, new, alignment: forward, .. } = revision;
        if let [Part::Changed(from, to)] = edit.parts[..] {
            let statements =
                [&old.statements[from], &new.statements[to], &copy.statements[alignment.get(from)?]];
            let is_in_head = |it: &&crate::syntax::Statement| {
                it.terms.iter().all(|term| (term.token as usize) < it.tokens.end)
            };
            // The brace that opens a body is no part of its head.
            let head = |syntax: &Syntax, it: &crate::syntax::Statement| {
                let opens =
                    it.braced && it.tokens.len() > 1 && syntax.file.tokens.kinds[it.tokens.end - 1].opens();
                it.tokens.start..it.tokens.end - usize::from(opens)
            };
            let sides = [*old, *new, *copy];
            return Some([0, 1, 2].map(|at| {
                if statements.iter().all(is_in_head) {
                    head(sides[at], statements[at])
                } else {
                    statements[at].extent.clone()
                }
            }));
        }
        // The nearest block that holds all of the edit and that both versions brace, and its children that do.
        let inner = edit
            .parts
            .iter()
            .find_map(|part| part.new_place())
            .map(|at| new.ancestors(at).filter_map(|it| forward.source(it)).collect::<Vec<_>>());
        let parents = inner.unwrap_or_else(|| old.ancestors(edit.old.start).collect());
        let holds = |&from: &usize| {
            let Some(to) = forward.get(from) else { return false };
            let (before, after) = (&old.statements[from], &new.statements[to]);
            let has_else = |syntax: &Syntax, range: &Range<usize>, at: usize| {
                range.clone().any(|it| {
                    syntax.statements[it].parent == Some(at)
                        && matches!(syntax.statements[it].kind, StatementKind::Else | StatementKind::Clause)
                })
            };
            from < edit.old.start
                && edit.old.end <= before.end
                && to < edit.new.start
                && edit.new.end <= after.end
                && before.braced
                && after.braced
                && !has_else(old, &edit.old, from)
                && !has_else(new, &edit.new, to)
        };
        let parent = parents.into_iter().find(holds);
        let touched = |syntax: &Syntax, parent: Option<usize>, range: &Range<usize>| -> Vec<usize> {
            let meets = |&at: &usize| at < range.end && range.start < syntax.statements[at].end;
            syntax.children(parent).filter(meets).collect()
        };
        let (mut went, mut came) =
            (touched(old, parent, &edit.old), touched(new, parent.and_then(|it| forward.get(it)), &edit.new));
        went.extend(
            came.iter()
                .filter_map(|&to| forward.source(to))
                .filter(|&from| old.statements[from].parent == parent),
        );
        came.extend(
            went.iter()
                .filter_map(|&from| forward.get(from))
                .filter(|&to| new.statements[to].parent == parent.and_then(|it| forward.get(it)))
                .collect::<Vec<_>>(),
        );
        let extent = |syntax: &Syntax, statements: &[usize]| {
            Some(
                syntax.statements[*statements.iter().min()?].extent.start
                    ..syntax.statements[*statements.iter().max()?].extent.end,
            )
        };
        let theirs: Vec<usize> = went.iter().map(|&from| alignment.get(from)).collect::<Option<_>>()?;
        let nowhere = new.statements.get(edit.new.start).map_or(new.tokens.end, |it| it.extent.start);
        Some([extent(old, &went)?, extent(new, &came).unwrap_or(nowhere..nowhere), extent(copy, &theirs)?])
    }

    /// Makes in the copy's stretch the changes that turn the old one into the new.
    fn merge(&self, [went, came, theirs]: &[Range<usize>; 3]) -> Option<Vec<Replacement>> {
        let Counterpart { revision, copy, .. } = self.counterpart;
        let (old, new, copy) = (&revision.old.file, &revision.new.file, &copy.file);
        let all = bytes_of(copy, theirs);
        if came.is_empty() {
            let (start, rest) = (
                line_start(&copy.text, all.start),
                copy.text[all.end..].split_inclusive('\n').next().unwrap_or_default(),
            );
            let is_alone = copy.text[start..all.start].trim().is_empty() && rest.trim().is_empty();
            return Some(vec![(if is_alone { start..all.end + rest.len() } else { all }, String::new())]);
        }
        let (before, after, other) = (
            old.all_tokens().slice(went.clone()),
            new.all_tokens().slice(came.clone()),
            copy.all_tokens().slice(theirs.clone()),
        );
        let mut places = vec![None; before.len()];
        similarity::align(before, other).into_iter().for_each(|(from, to)| places[from] = Some(to));
        let (from, to) = (indent(&new.text, after.spans[0].start as usize), indent(&copy.text, all.start));
        let hunks = to_line_starts(similarity::diff(before.ids, after.ids), before, after);
        let mut replacements: Vec<Replacement> = Vec::new();
        for Hunk { old: gone, new: brought } in &hunks {
            // From the last token that stays to the next, in the copy and in the new version.
            let start = gone.start.checked_sub(1).map_or(Some(0), |at| Some(places[at]? + 1))?;
            let end = places.get(gone.end).map_or(Some(other.len()), |place| *place)?;
            (end.checked_sub(start)? == gone.len()).then_some(())?;
            let between = |tokens: crate::model::TokenSlice<'_>, range: Range<usize>| {
                let start =
                    range.start.checked_sub(1).map_or(tokens.spans[0].start, |at| tokens.spans[at].end);
                start as usize
                    ..tokens.spans.get(range.end).map_or(tokens.spans[tokens.len() - 1].end, |it| it.start)
                        as usize
            };
            replacements.push((
                between(other, start..end),
                reindented(&self.spelt(between(after, brought.clone()))?, from, to),
            ));
        }
        // Lines that stay, but are indented differently now.
        for (kept, now) in similarity::matched(&hunks, before.len()) {
            let Some(at) = places[kept]
                .map(|to| other.spans[to])
                .filter(|span| span.start < span.end)
                .map(|span| span.start as usize)
            else {
                continue;
            };
            let (was, is, own) = (
                indent(&old.text, before.spans[kept].start as usize),
                indent(&new.text, after.spans[now].start as usize),
                indent(&copy.text, at),
            );
            let base = indent(&old.text, before.spans[0].start as usize);
            let starts_line = line_start(&copy.text, at) + own.len() == at && at > all.start;
            let is_free = replacements.iter().all(|it| it.0.end < at - own.len().min(at) || at < it.0.start);
            if starts_line && is_free && was.strip_prefix(base) != is.strip_prefix(from) {
                replacements
                    .push((at - own.len()..at, format!("{to}{}", is.strip_prefix(from).unwrap_or_default())));
            }
        }
        Some(replacements)
    }
}

/// Whether the patched text parses as well as before, has the edits, and differs by no other statements.
fn verify(
    counterpart: &Counterpart<'_>,
    edits: &[(&Edit, Verdict)],
    patched: &str,
    aliases: &Aliases,
) -> Option<()> {
    let copy = counterpart.copy;
    let mut file =
        crate::parse::lex(copy.file.language, patched.as_bytes(), aliases.is_empty().then_some(&copy.file))
            .ok()?;
    aliases.apply(&mut file);
    let end = (copy.tokens.end + file.tokens.ids.len()).checked_sub(copy.file.tokens.ids.len())?;
    let after = match copy.is_function {
        true => {
            let model = copy.file.fragments.iter().find(|it| {
                it.kind == FragmentKind::Function && it.tokens.start as usize == copy.tokens.start
            })?;
            (copy.tokens.start < end).then_some(())?;
            Syntax::of(&Arc::new(file), &Fragment { tokens: model.tokens.start..end as u32, ..model.clone() })
        }
        false => {
            crate::parse::Parser::new(crate::config::Granularity::Function).complete(&mut file).ok()?;
            Syntax::outline(&Arc::new(file))
        }
    };
    let unparsed = |syntax: &Syntax| {
        syntax.statements.iter().filter(|it| !it.parsed && it.kind != StatementKind::Directive).count()
    };
    let (made, wanted) = (Revision::new(copy, &after), counterpart.revision);
    let census = |edits: &mut dyn Iterator<Item = &Edit>| {
        let mut counts = [0_i32; 3];
        for part in edits.flat_map(|edit| &edit.parts) {
            counts[0] +=
                i32::from(matches!(part, Part::Added(_))) - i32::from(matches!(part, Part::Removed(_)));
            counts[1] += i32::from(matches!(part, Part::Moved(..)));
            counts[2] += i32::from(part.new_place().is_some());
        }
        (counts[0], counts[1] > 0, counts[2] > 0)
    };
    let brought_unparsed =
        edits.iter().flat_map(|it| it.0.new.clone()).filter(|&at| !wanted.new.statements[at].parsed).count();
    let parses = unparsed(&after) <= unparsed(copy) + brought_unparsed;
    (parses
        && made.effective().next().is_some()
        && census(&mut made.effective())
            == census(&mut edits.iter().map(|it| it.0).filter(|it| it.kind.is_some())))
    .then_some(())
}

/// The lines by which two texts differ, with those round them.
fn by_lines(old: &str, new: &str) -> Option<Patch> {
    let (old, new): (Vec<&str>, Vec<&str>) =
        (old.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
    let hunks = similarity::diff(&old, &new);
    let (start, end) = (
        hunks.first()?.old.start.saturating_sub(CONTEXT_LINES),
        (hunks.last()?.old.end + CONTEXT_LINES).min(old.len()),
    );
    let owned = |lines: &[&str]| lines.iter().map(|&line| line.to_owned()).collect();
    let splice = |it: Hunk| Splice {
        start_line: it.old.start as u32 + 1,
        removed: it.old.len() as u32,
        added: owned(&new[it.new]),
    };
    Some(Patch {
        start_line: start as u32 + 1,
        lines: owned(&old[start..end]),
        splices: hunks.into_iter().map(splice).collect(),
    })
}
