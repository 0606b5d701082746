//! Gathers what a report to browse needs beyond a scan: every genealogy in order of attention, and the
//! code of those that live at the tip. No other release is read.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Error;
use super::scan::Scan;
use crate::genealogy::timeline::Timeline;
use crate::highlight::Highlighted;
use crate::model::{GenealogyId, Level, Member};
use crate::risk::Risk;
use crate::similarity::Hunk;

/// How many copies of one group a report follows.
pub const MOST_COPIES: usize = 200;
/// How many lines of one group are read, unless its first two copies have more.
const MOST_LINES_EACH: usize = 6_000;
/// How many lines are read in all.
const MOST_LINES: usize = 60_000;

/// A scan with its genealogies in order, and their code.
pub struct ScanDetails<'a> {
    /// The scan.
    pub scan: &'a Scan<'a>,
    /// Every genealogy: first those with a missed fix that is more than a note, then today's harmful
    /// ones, today's others by risk, and those that ended, the latest first.
    pub genealogies: Vec<GenealogyDetails<'a>>,
}

/// One genealogy of a scan.
pub struct GenealogyDetails<'a> {
    /// Its life.
    pub timeline: &'a Timeline<'a>,
    /// Its risk, if it lives at the tip.
    pub risk: Option<&'a Risk>,
    /// Its copies at the tip; none if it has ended, or the limits are reached.
    pub(crate) code: GroupCode,
}

/// The code of a group's copies, prepared so that any two can be shown side by side.
#[derive(Default)]
pub(crate) struct GroupCode {
    pub copies: Vec<Highlighted>,
    /// For each copy and each earlier one, what does not correspond. The earlier one is the old side.
    pub gaps: Vec<Vec<Vec<Hunk>>>,
}

impl GroupCode {
    /// The copies are given by their paths and texts.
    pub fn new<'p>(copies: impl IntoIterator<Item = (&'p str, String)>) -> Self {
        let highlight = |(path, text): (&str, String)| Highlighted::new(path, text.trim_end().into());
        let copies: Vec<_> = copies.into_iter().map(highlight).collect();
        let gaps = |at: usize| copies[..at].iter().map(|earlier| earlier.gaps(&copies[at])).collect();
        Self { gaps: (0..copies.len()).map(gaps).collect(), copies }
    }
}

impl<'a> ScanDetails<'a> {
    /// Orders a scan's genealogies and reads their code.
    pub fn new(scan: &'a Scan<'a>) -> Result<Self, Error> {
        let risks: FxHashMap<_, _> = scan.ranking.risks.iter().map(|risk| (risk.genealogy, risk)).collect();
        let details = |timeline: &'a Timeline<'a>| GenealogyDetails {
            timeline,
            risk: risks.get(&timeline.genealogy).copied(),
            code: GroupCode::default(),
        };
        let mut genealogies: Vec<_> = in_order(scan).into_iter().map(details).collect();
        let Some(tip) = scan.project.history.tip else { return Ok(Self { scan, genealogies }) };

        let mut total = 0;
        let fits = |one: &&mut GenealogyDetails<'_>| {
            total += copies_to_read(one.timeline).iter().map(lines).sum::<usize>();
            total <= MOST_LINES
        };
        let wanted: Vec<_> =
            genealogies.iter_mut().filter(|one| one.timeline.alive).take_while(fits).collect();
        let places = wanted.iter().flat_map(|one| copies_to_read(one.timeline)).map(|copy| &copy.place);
        let mut texts = scan.project.texts(tip, places)?.into_iter();
        let with_texts = |one: &&mut GenealogyDetails<'a>| -> Vec<_> {
            copies_to_read(one.timeline).iter().map(|copy| &*copy.place.path).zip(&mut texts).collect()
        };
        let copies: Vec<_> = wanted.iter().map(with_texts).collect();
        wanted.into_par_iter().zip(copies).for_each(|(one, copies)| one.code = GroupCode::new(copies));
        Ok(Self { scan, genealogies })
    }
}

fn lines(copy: &Member) -> usize {
    (copy.place.end_line - copy.place.start_line + 1) as usize
}

fn copies_to_read<'a>(timeline: &Timeline<'a>) -> &'a [Member] {
    let (members, mut total) = (&timeline.latest.members, 0);
    let fits = |copy: &&Member| {
        total += lines(copy);
        total <= MOST_LINES_EACH
    };
    &members[..members.iter().take_while(fits).count().clamp(2, MOST_COPIES)]
}

fn in_order<'a>(scan: &'a Scan<'a>) -> Vec<&'a Timeline<'a>> {
    let find = |id: GenealogyId| {
        let at = scan.timelines.binary_search_by_key(&id, |timeline| timeline.genealogy).ok()?;
        Some(&scan.timelines[at])
    };
    let strong = scan.missed_fixes.open.iter().filter(|finding| finding.level > Level::Note);
    let with_a_fix = strong.filter_map(|finding| find(finding.genealogy?));
    let by_risk = scan.ranking.risks.iter().filter_map(|risk| find(risk.genealogy));
    let mut others: Vec<_> = scan.timelines.iter().collect();
    others.sort_by_key(|timeline| std::cmp::Reverse((timeline.alive, timeline.latest_release)));
    let (all, mut seen) =
        (with_a_fix.chain(scan.harmful()).chain(by_risk).chain(others), FxHashSet::default());
    all.filter(|timeline| seen.insert(timeline.genealogy)).collect()
}
