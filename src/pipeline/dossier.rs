//! Gathers what a report to browse needs beyond a scan: every genealogy in order of attention, and the
//! code of those that live at the tip. No other release is read.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Error;
use super::scan::Scan;
use crate::genealogy::timeline::Timeline;
use crate::model::{GenealogyId, Level, Member};
use crate::risk::Risk;

/// How many copies of one group are read.
const MOST_COPIES: usize = 6;
/// How many lines are read in all, and how many bytes of them are kept.
const MOST_LINES: usize = 24_000;
const MOST_BYTES: usize = 900_000;

/// A scan with its genealogies in order.
pub struct Dossier<'a> {
    /// The scan.
    pub scan: &'a Scan<'a>,
    /// Every genealogy: first those with a missed fix that is more than a note, then today's harmful
    /// ones, today's others by risk, and those that ended, the latest first.
    pub sheets: Vec<Sheet<'a>>,
}

/// One genealogy of a [`Dossier`].
pub struct Sheet<'a> {
    /// Its life.
    pub timeline: &'a Timeline<'a>,
    /// Its risk, if it lives at the tip.
    pub risk: Option<&'a Risk>,
    /// The text of its first few copies at the tip; empty if it has ended, or the limits are reached.
    pub texts: Vec<String>,
}

impl<'a> Dossier<'a> {
    /// Orders a scan's genealogies and reads their code.
    pub fn new(scan: &'a Scan<'a>) -> Result<Self, Error> {
        let risks: FxHashMap<_, _> = scan.ranking.risks.iter().map(|risk| (risk.genealogy, risk)).collect();
        let sheet = |timeline: &'a Timeline<'a>| Sheet {
            timeline,
            risk: risks.get(&timeline.genealogy).copied(),
            texts: Vec::new(),
        };
        let mut sheets: Vec<_> = in_order(scan).into_iter().map(sheet).collect();
        let Some(tip) = scan.project.history.tip else { return Ok(Self { scan, sheets }) };

        let mut lines = 0;
        let fits = |sheet: &&mut Sheet<'_>| {
            let places = copies(sheet.timeline).iter().map(|copy| &copy.place);
            lines += places.map(|place| (place.end_line - place.start_line + 1) as usize).sum::<usize>();
            lines <= MOST_LINES
        };
        let wanted: Vec<_> =
            sheets.iter_mut().filter(|sheet| sheet.timeline.alive).take_while(fits).collect();
        let places = wanted.iter().flat_map(|sheet| copies(sheet.timeline)).map(|copy| &copy.place);
        let (mut texts, mut bytes) = (scan.project.texts(tip, places)?.into_iter(), 0);
        for sheet in wanted {
            let own: Vec<String> = texts.by_ref().take(copies(sheet.timeline).len()).collect();
            let size: usize = own.iter().map(String::len).sum();
            if bytes + size <= MOST_BYTES {
                (sheet.texts, bytes) = (own, bytes + size);
            }
        }
        Ok(Self { scan, sheets })
    }
}

fn copies<'a>(timeline: &Timeline<'a>) -> &'a [Member] {
    let members = &timeline.latest.members;
    &members[..members.len().min(MOST_COPIES)]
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
