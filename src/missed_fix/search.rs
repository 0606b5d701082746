//! Looks through a tree for the copies that a change's edits missed.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::assess::{self, Company, Unit, Verdict};
use super::change::{Change, Placed};
use super::code::Code;
use super::edit::Edit;
use super::evidence::{Evidence, Occasion, Record, Spread};
use super::miss::Miss;
use super::seed::{self, Lead, Query};
use super::site::{self, Site};
use crate::model::SourceFile;

/// New code counts as a pasted copy only if both sides of the edit came along with this likeness.
/// Otherwise it is the edited code itself, moved.
const LEAST_PASTED: f32 = 0.7;
/// A change this many tokens from a site shows that its author saw the copy.
const TOUCH: usize = 8;
/// Another copy is a rival unless it is this much less alike.
const RIVAL_MARGIN: f32 = 0.1;

/// The files in which copies are looked for.
pub struct Haystack<'a> {
    files: &'a [SourceFile],
    parse: &'a (dyn Fn(&SourceFile) -> SourceFile + Sync),
    parsed: Vec<OnceLock<SourceFile>>,
}

impl<'a> Haystack<'a> {
    /// The files need have tokens only. `parse` adds the fragments of the few that hold a candidate.
    pub fn new(files: &'a [SourceFile], parse: &'a (dyn Fn(&SourceFile) -> SourceFile + Sync)) -> Self {
        Self { files, parse, parsed: files.iter().map(|_| OnceLock::new()).collect() }
    }

    /// The file at a path, with its fragments. The files are sorted by path.
    pub fn find(&self, path: &str) -> Option<&SourceFile> {
        self.files.binary_search_by(|file| (*file.path).cmp(path)).ok().map(|at| self.file(at))
    }

    fn file(&self, at: usize) -> &SourceFile {
        self.parsed[at].get_or_init(|| (self.parse)(&self.files[at]))
    }
}

struct Candidate<'a> {
    placed: &'a Placed<'a>,
    edit: &'a Edit,
    file: usize,
    unit: Unit<'a>,
    site: Site,
    evidence: Evidence,
}

/// The copies that lack one of a change's edits, best first. `occasion` is what is known of the
/// commit. Those with a score below `least` are left out.
pub fn search(change: &Change<'_>, haystack: &Haystack<'_>, occasion: Occasion, least: f64) -> Vec<Miss> {
    let edits: Vec<(&Placed<'_>, &Edit)> = (change.rewrites.iter())
        .flat_map(|placed| placed.rewrite.effective().map(move |edit| (placed, edit)))
        .filter(|(placed, edit)| !assess::ignored(&placed.file.parsed, placed.start, &edit.new))
        .collect();
    if edits.is_empty() {
        return Vec::new();
    }
    let mut repeats: FxHashMap<u64, u32> = FxHashMap::default();
    for (placed, edit) in &edits {
        *repeats.entry(placed.rewrite.key(edit)).or_default() += 1;
    }
    let queries: Vec<Query<'_>> = (edits.iter())
        .map(|(placed, edit)| Query { tokens: placed.rewrite.old.tokens, edited: edit.old.clone() })
        .collect();
    let leads = seed::leads(&queries, haystack.files);
    let mut candidates: Vec<Candidate<'_>> = (edits.par_iter().zip(leads))
        .flat_map_iter(|(&(placed, edit), leads)| {
            let carried = repeats[&placed.rewrite.key(edit)] - 1;
            let occasion =
                Occasion { edits: change.edits_in(&placed.file.path).min(occasion.edits), ..occasion };
            Hunt { change, haystack, placed, edit }.follow(&leads, carried, occasion, least)
        })
        .collect();
    candidates.sort_by(|a, b| a.file.cmp(&b.file).then(b.evidence.odds().total_cmp(&a.evidence.odds())));
    let mut misses: Vec<Miss> = candidates
        .par_chunk_by_mut(|a, b| a.file == b.file)
        .flat_map_iter(|file| one_for_each_place(file, change))
        .collect();
    misses.sort_by(|a, b| b.evidence.odds().total_cmp(&a.evidence.odds()));
    misses
}

/// Where several edits point at the same place of a file, keeps the one with the best evidence.
fn one_for_each_place(candidates: &mut [Candidate<'_>], change: &Change<'_>) -> Vec<Miss> {
    let mut taken: Vec<Range<usize>> = Vec::new();
    let mut misses = Vec::new();
    for Candidate { placed, edit, unit, site, evidence, .. } in candidates {
        let in_file = |tokens: &Range<usize>| unit.start + tokens.start..unit.start + tokens.end;
        let tokens = in_file(&site.tokens);
        if taken.iter().any(|other| other.start <= tokens.end && tokens.start <= other.end) {
            continue;
        }
        let company = Company::gather(&placed.rewrite, edit, site, &unit.code);
        taken.extend(company.effective().map(|part| in_file(&part.tokens)));
        let mut miss = Miss::new(placed, edit, unit, &company, evidence.clone());
        miss.origin = change.origin(unit.file, unit.start);
        misses.extend(miss.evidence.level().map(|_| miss));
    }
    misses
}

/// The search for one edit's copies.
struct Hunt<'a> {
    change: &'a Change<'a>,
    haystack: &'a Haystack<'a>,
    placed: &'a Placed<'a>,
    edit: &'a Edit,
}

impl<'a> Hunt<'a> {
    fn follow(&self, leads: &[Lead], mut carried: u32, occasion: Occasion, least: f64) -> Vec<Candidate<'a>> {
        let &Self { placed, edit, .. } = self;
        let mut found: Vec<Candidate<'a>> = Vec::new();
        for lead in self.anchored(leads).iter().filter(|lead| self.promises(lead, occasion, least)) {
            let Some(unit) = Unit::at(self.haystack.file(lead.file), lead.token) else { continue };
            match assess::assess(placed, edit, &unit, lead.token - unit.start) {
                Verdict::Lacks(verdict) => {
                    let (site, local) = *verdict;
                    let known = |other: &Candidate<'_>| {
                        (other.file, other.unit.start) == (lead.file, unit.start)
                            && other.site.overlaps(&site)
                    };
                    if let Some(spread) = self.spread(&unit, &site, lead).filter(|_| !found.iter().any(known))
                    {
                        let evidence = Evidence { local, spread, occasion, record: Record::default() };
                        found.push(Candidate { placed, edit, file: lead.file, unit, site, evidence });
                    }
                }
                Verdict::Has
                    if self.fresh(&unit).all(|fresh| fresh.start.abs_diff(lead.token) > site::CONTEXT) =>
                {
                    carried += 1
                }
                Verdict::Has | Verdict::Unrelated => {}
            }
        }
        let likenesses: Vec<f32> = found.iter().map(|candidate| candidate.site.likeness.near).collect();
        for Candidate { site, evidence, .. } in &mut found {
            let rivals = likenesses.iter().filter(|&&near| near >= site.likeness.near - RIVAL_MARGIN).count();
            (evidence.spread.rivals, evidence.spread.carried) = (rivals as u32 - 1, carried);
        }
        found.retain(|candidate| candidate.evidence.score() >= least && candidate.evidence.level().is_some());
        found
    }

    /// The leads that have the edited code, each moved to where that starts. Those that meet there are one.
    fn anchored(&self, leads: &[Lead]) -> Vec<Lead> {
        let mut anchored: Vec<Lead> = Vec::new();
        for lead in leads {
            let Some(token) = self.anchor(lead) else { continue };
            match anchored
                .iter_mut()
                .find(|known| known.file == lead.file && known.token.abs_diff(token) <= 3)
            {
                Some(known) => known.votes.add(lead.votes),
                None => anchored.push(Lead { token, ..*lead }),
            }
        }
        anchored
    }

    /// Whether a lead could reach a score. Lining it up costs far more than this guess.
    fn promises(&self, lead: &Lead, occasion: Occasion, least: f64) -> bool {
        let Self { placed, edit, .. } = self;
        let ids = &self.haystack.files[lead.file].parsed.tokens.ids;
        let shared = site::shared_words(&placed.rewrite.old, edit, ids, lead.token);
        let likeness = (shared + 0.15).clamp(if lead.votes.same_shape() { 0.85 } else { 0.0 }, 1.0);
        let hoped =
            |kind| Evidence::hoped(kind, placed.rewrite.churn(), likeness, lead.votes.rarity(), occasion);
        edit.kind.map(hoped).is_some_and(|hoped| hoped.level().is_some() && hoped.score() >= least)
    }

    /// The token of its file at which a lead has the edited code, unless that is the edit's own place.
    fn anchor(&self, lead: &Lead) -> Option<usize> {
        let (file, Self { placed, edit, .. }) = (&self.haystack.files[lead.file], self);
        let is_own = |token: usize| {
            let own = placed.start + edit.new_statements.start..=placed.start + edit.new_statements.end;
            file.path == placed.file.path && own.contains(&token)
        };
        if file.parsed.family != placed.file.parsed.family || is_own(lead.token) {
            return None;
        }
        let code = Code::new(&file.parsed, 0..file.parsed.tokens.ids.len());
        site::anchor(&placed.rewrite.old, edit, &code, lead.token).filter(|&token| !is_own(token))
    }

    fn fresh(&self, unit: &Unit<'_>) -> impl Iterator<Item = &'a Range<usize>> + Clone + use<'a> {
        self.change.fresh.get(&unit.file.path).into_iter().flatten()
    }

    /// `None` where the site is no copy after all: it is ignored, has an edit of its own, or is the
    /// edited code itself.
    fn spread(&self, unit: &Unit<'_>, site: &Site, lead: &Lead) -> Option<Spread> {
        let tokens = unit.start + site.tokens.start..unit.start + site.tokens.end;
        let fresh = self.fresh(unit);
        let pasted =
            fresh.clone().any(|fresh| fresh.start + TOUCH / 2 <= tokens.start && tokens.end < fresh.end);
        if !pasted && fresh.clone().any(|fresh| fresh.start <= tokens.end && tokens.start <= fresh.end) {
            return None;
        }
        let touched =
            fresh.clone().any(|fresh| fresh.start <= tokens.end + TOUCH && tokens.start <= fresh.end + TOUCH);
        let itself = unit.file.path == self.placed.file.path && unit.start == self.placed.start && {
            let stayed =
                site.alignment.pairs().filter(|&(at, to)| self.placed.rewrite.successor(at) == Some(to));
            stayed.count() > TOUCH
        };
        let moved = pasted && (site.likeness.weaker_side < LEAST_PASTED || !self.context_stayed());
        let spread =
            Spread { rarity: lead.votes.rarity(), pasted, touched: touched && !pasted, ..Spread::default() };
        (!itself && !moved && !unit.ignores(&site.tokens)).then_some(spread)
    }

    /// Whether most of the code round the edit is still where it was.
    fn context_stayed(&self) -> bool {
        let rewrite = &self.placed.rewrite;
        let reach = site::CONTEXT / 2;
        let before = self.edit.old.start.saturating_sub(reach)..self.edit.old.start;
        let context = before.chain(self.edit.old.end..(self.edit.old.end + reach).min(rewrite.old.len()));
        let stayed = context.clone().filter(|&at| rewrite.successor(at).is_some()).count();
        3 * stayed >= 2 * context.count() && stayed > self.edit.old.len() / 2
    }
}
