//! A missed fix in the form in which it is kept: the edit with its context, and where the copy stands.
//! It holds on to no file, so it can be stored, and laid on any later version of the copy.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::assess::{self, COMPANY, Company, Unit, Verdict};
use super::change::{Change, Placed, Rewrite};
use super::code::Code;
use super::edit::Edit;
use super::evidence::{Evidence, Occasion};
use super::site::{self, CONTEXT};
use super::text;
use crate::model::{Digest, FindingId, Kind, LanguageId, Level, Moment, Place, SourceFile, Span, TokenSlice};

/// Whole lines of a file, with some of their tokens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Passage {
    text: String,
    ids: Vec<u32>,
    kinds: Vec<Kind>,
    spans: Vec<Span>,
}

impl Passage {
    fn new(tokens: TokenSlice<'_>) -> Self {
        let start =
            tokens.spans.first().map_or(0, |span| text::line_start(tokens.source, span.start as usize));
        let end = tokens.spans.last().map_or(0, |span| text::line_end(tokens.source, span.end as usize));
        let shift =
            |span: &Span| Span { start: span.start - start as u32, end: span.end - start as u32, ..*span };
        Self {
            text: tokens.source[start..end].to_owned(),
            ids: tokens.ids.to_vec(),
            kinds: tokens.kinds.to_vec(),
            spans: tokens.spans.iter().map(shift).collect(),
        }
    }

    fn code(&self, language: LanguageId) -> Code<'_> {
        Code::of(
            language,
            TokenSlice { ids: &self.ids, kinds: &self.kinds, spans: &self.spans, source: &self.text },
        )
    }
}

/// Where a copy stands in one version of the tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Spot {
    /// Its file.
    pub path: Arc<str>,
    /// The token of that file at which the leading edit would start.
    pub token: usize,
}

/// An edit and a copy that lacks it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    /// Its id, which [`distinguish`] may still have to make unique.
    pub id: FindingId,
    /// The edited lines.
    pub changed: Place,
    /// When the edit was made.
    pub made: Moment,
    /// The copy, as of the edit.
    pub spot: Spot,
    /// The edited file's path before the edit.
    pub old_path: Arc<str>,
    /// The copy's path before the change, so that moving it gives no other id.
    pub(super) origin: Arc<str>,
    pub(super) evidence: Evidence,
    /// The edited function and the copy's, as [`function_key`]s.
    pub(super) functions: [u64; 2],
    /// The key of the edit that would take this one back.
    pub(super) undoing: u64,
    language: u8,
    old: Passage,
    new: Passage,
    edits: Vec<Edit>,
    lead: usize,
}

/// Names a function in a way that lasts while it keeps its name and its file's name.
pub fn function_key(path: &str, function: &str) -> u64 {
    Digest::default().bytes(path.rsplit('/').next().unwrap_or(path)).bytes(function).finish()
}

impl Miss {
    pub(super) fn new(
        placed: &Placed<'_>,
        lead: &Edit,
        unit: &Unit<'_>,
        company: &Company<'_>,
        mut evidence: Evidence,
    ) -> Self {
        let rewrite = &placed.rewrite;
        evidence.local.coverage = company.coverage;
        let site = company.parts.iter().find(|part| part.edit == lead).map_or(0, |part| part.tokens.start);
        let (edited, copied) = (placed.function_name(lead), unit.function(site));

        let mut digest = Digest::default().bytes(copied);
        if let Some(first) = company.effective().next() {
            let around = first.tokens.start.saturating_sub(4)..(first.tokens.end + 4).min(unit.code.len());
            digest = digest.number(rewrite.key(first.edit)).number(unit.code.hash(around));
        }
        let lines = company.effective().map(|part| text::lines_of(&rewrite.new, &part.edit.new));
        let lines = lines.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(1..2);

        let (old, new, edits) = crop(rewrite, lead);
        Self {
            id: FindingId::new(digest.finish()),
            changed: Place {
                path: placed.file.path.clone(),
                start_line: lines.start,
                end_line: lines.end - 1,
                function: edited.into(),
            },
            made: Moment::default(),
            spot: Spot { path: unit.file.path.clone(), token: unit.start + site },
            old_path: placed.old_file.path.clone(),
            origin: unit.file.path.clone(),
            evidence,
            functions: [function_key(&placed.file.path, edited), function_key(&unit.file.path, copied)],
            undoing: lead.inverse().key(&rewrite.new, &rewrite.old),
            language: placed.file.parsed.language.0,
            lead: edits
                .iter()
                .position(|edit| {
                    edit.old.start + old.start == lead.old.start
                        && edit.new.start + new.start == lead.new.start
                })
                .unwrap_or(0),
            old: Passage::new(rewrite.old.tokens.slice(old)),
            new: Passage::new(rewrite.new.tokens.slice(new)),
            edits,
        }
    }

    pub(super) fn rewrite(&self) -> (Rewrite<'_>, &Edit) {
        let language = LanguageId(self.language);
        let (old, new) = (self.old.code(language), self.new.code(language));
        (Rewrite { old, new, edits: self.edits.clone() }, self.lead())
    }

    pub(super) fn lead(&self) -> &Edit {
        &self.edits[self.lead]
    }

    /// Its score, from 0 to 1.
    pub fn score(&self) -> f64 {
        self.evidence.score()
    }

    /// Its level, if it reaches one.
    pub fn level(&self) -> Option<Level> {
        self.evidence.level()
    }

    /// The same miss, with the time of its edit.
    #[must_use]
    pub fn made_at(self, made: Moment) -> Self {
        Self { made, ..self }
    }

    /// Two runs of tokens that tell versions of the edited file apart: one that the edit broke up, and
    /// one that it brought.
    pub fn marks(&self) -> [&[u32]; 2] {
        let lead = self.lead();
        let around = |ids: &[u32], tokens: &Range<usize>| {
            tokens.start.saturating_sub(5)..(tokens.end + 5).min(ids.len())
        };
        [&self.old.ids[around(&self.old.ids, &lead.old)], &self.new.ids[around(&self.new.ids, &lead.new)]]
    }

    /// This finding as one commit's edit makes it, if `change` holds that edit. `copy` is the file at
    /// [`Miss::spot`], and `files` the number of source files that the commit touched.
    pub fn narrow(&self, change: &Change<'_>, copy: &SourceFile, made: Moment, files: usize) -> Option<Self> {
        let unit = Unit::at(copy, self.spot.token)?;
        let (rewrite, lead) = self.rewrite();
        let at = self.spot.token - unit.start;
        let reach = at.saturating_sub(lead.old.start - lead.old_statements.start)
            ..=at + (lead.old_statements.end - lead.old.start);
        let occasion = Occasion::commit(made.subject.as_deref().unwrap_or_default(), files);
        let key = rewrite.key(lead);

        let edits =
            change.rewrites.iter().flat_map(|placed| placed.rewrite.effective().map(move |e| (placed, e)));
        let judged = edits.filter_map(|(placed, edit)| {
            if placed.function_name(edit) != &*self.changed.function && placed.rewrite.key(edit) != key {
                return None;
            }
            let anchor = site::anchor(&placed.rewrite.old, edit, &unit.code, at)?;
            let Verdict::Lacks(verdict) = assess::assess(placed, edit, &unit, anchor) else { return None };
            let (site, local) = *verdict;
            let occasion = Occasion { edits: change.edits_in(&placed.file.path), ..occasion };
            let evidence = Evidence { local, occasion, ..self.evidence.clone() };
            let near = site.likeness.near >= self.evidence.local.likeness.near - 0.2;
            (near && reach.contains(&site.tokens.start)).then_some((placed, edit, site, evidence))
        });
        let (placed, edit, mut site, evidence) = judged.max_by(|a, b| a.3.odds().total_cmp(&b.3.odds()))?;
        let company = Company::gather(&placed.rewrite, edit, &mut site, &unit.code);
        Some(Self { made, origin: self.origin.clone(), ..Self::new(placed, edit, &unit, &company, evidence) })
    }
}

/// Sorts misses by place, drops those that repeat another, and gives an id of its own to each whose id
/// an earlier one has or `taken` names.
pub fn distinguish(misses: &mut Vec<Miss>, taken: impl Fn(FindingId) -> bool) {
    misses.sort_by(|a, b| a.spot.cmp(&b.spot).then(b.score().total_cmp(&a.score())));
    misses.dedup_by(|a, b| a.spot == b.spot);
    misses.sort_by(|a, b| a.origin.cmp(&b.origin));
    let mut given = FxHashSet::default();
    for miss in misses {
        let mut digest = Digest::default().bytes(&*miss.origin);
        for attempt in 0.. {
            if !taken(miss.id) && given.insert(miss.id) {
                break;
            }
            digest = digest.number(attempt);
            // Past some thousands of identical copies, the variants are used up.
            miss.id =
                if attempt < 64 { miss.id.variant(digest.finish()) } else { FindingId::new(digest.finish()) };
        }
    }
}

/// The stretches of old and new code that a finding needs, and the edits within them.
fn crop(rewrite: &Rewrite<'_>, lead: &Edit) -> (Range<usize>, Range<usize>, Vec<Edit>) {
    let near = |edit: &&Edit| edit.old.start.abs_diff(lead.old.start) <= COMPANY;
    let edits: Vec<&Edit> = rewrite.edits.iter().filter(near).collect();
    let (first, last) = (edits.first().unwrap_or(&lead), edits.last().unwrap_or(&lead));
    let margin = CONTEXT + CONTEXT / 2;
    let window = |first: &Range<usize>, last: &Range<usize>, length: usize| {
        first.start.saturating_sub(margin)..(last.end + margin).min(length)
    };
    let old = window(&first.old_statements, &last.old_statements, rewrite.old.len());
    let new = window(&first.new_statements, &last.new_statements, rewrite.new.len());
    let shift = |range: &Range<usize>, by: usize| range.start - by..range.end - by;
    let moved = |edit: &&Edit| Edit {
        old: shift(&edit.old, old.start),
        new: shift(&edit.new, new.start),
        old_statements: shift(&edit.old_statements, old.start),
        new_statements: shift(&edit.new_statements, new.start),
        ..**edit
    };
    let edits = edits.iter().map(moved).collect();
    (old, new, edits)
}
