//! The missed fixes that are open after a release, and what each release does to them.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::change::Change;
use super::follow::{Fate, Step};
use super::miss::{Miss, Spot, distinguish, function_key};
use crate::model::{Finding, FindingId, Level, Moment, SourceFile};

/// An edit that more functions than this get at once says nothing about any two of them.
const MOST_TOGETHER: usize = 8;

/// What one release did to the missed fixes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Page {
    /// Those that it made.
    pub made: Vec<Arc<Miss>>,
    /// The copies that moved, each by its position among the open ones.
    moved: Vec<(usize, Option<Arc<str>>, usize)>,
    /// The findings that ended, in order, by the same positions.
    ended: Vec<usize>,
    /// Those of them whose copy got the edit.
    late: Vec<Finding>,
    /// Sets of functions that got the same edit.
    together: Vec<Vec<u64>>,
}

/// A copy that has just got the edit that it lacked.
pub struct CaughtUp<'a> {
    /// What it lacked.
    pub miss: &'a Miss,
    /// The copy's path before.
    pub old_path: &'a str,
    /// Its file now.
    pub file: &'a SourceFile,
    /// Where the edit stands in that file.
    pub token: usize,
}

/// The missed fixes along one line of releases.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    open: Vec<(Arc<Miss>, Spot)>,
    late: Vec<Arc<Finding>>,
    ids: FxHashSet<FindingId>,
    /// For each function, the times that it got the same edit as another, numbered.
    together: FxHashMap<u64, Vec<u32>>,
    times: u32,
}

impl Ledger {
    /// Takes in the next release.
    pub fn absorb(&mut self, page: &Page) {
        for (at, path, token) in &page.moved {
            if let Some((_, spot)) = self.open.get_mut(*at) {
                *spot = Spot { path: path.clone().unwrap_or_else(|| spot.path.clone()), token: *token };
            }
        }
        let mut positions = 0..;
        self.open.retain(|_| positions.next().is_some_and(|at| page.ended.binary_search(&at).is_err()));
        self.open.extend(page.made.iter().map(|miss| (miss.clone(), miss.spot.clone())));
        self.ids.extend(page.made.iter().map(|miss| miss.id));
        self.late.extend(page.late.iter().cloned().map(Arc::new));
        for functions in &page.together {
            self.times += 1;
            functions
                .iter()
                .for_each(|&function| self.together.entry(function).or_default().push(self.times));
        }
    }

    /// The page of the next release. `made` are its own missed fixes, and `closed` says when a copy
    /// caught up.
    pub fn turn<E: Send>(
        &self,
        step: Step<'_>,
        change: &Change<'_>,
        mut made: Vec<Miss>,
        closed: impl Fn(CaughtUp<'_>) -> Result<Moment, E> + Sync,
    ) -> Result<Page, E> {
        let edits = edits(change);
        let fate = |(miss, spot): &(Arc<Miss>, Spot)| {
            if edits.get(&miss.undoing).is_some_and(|functions| functions.contains(&miss.functions[0])) {
                return Ok((Fate::Gone, None));
            }
            let fate = miss.follow(spot, step);
            let Fate::CaughtUp(now) = &fate else { return Ok((fate, None)) };
            let files = step.old.find(&spot.path).zip(step.new.find(&now.path));
            let late = files.and_then(|(before, after)| {
                let finding = miss.describe(&step.old.files[before], spot.token, |_| false)?;
                Some((
                    finding,
                    CaughtUp { miss, old_path: &spot.path, file: &step.new.files[after], token: now.token },
                ))
            });
            let late = late.map(|(finding, caught_up)| {
                let moment = closed(caught_up)?;
                Ok(Finding { days: miss.made.days_until(moment.date), closed: Some(moment), ..finding })
            });
            Ok((fate, late.transpose()?))
        };
        let fates: Vec<Result<_, E>> = self.open.par_iter().map(fate).collect();

        let mut page = Page::default();
        let mut standing: FxHashMap<Spot, Vec<FindingId>> = FxHashMap::default();
        for (at, ((miss, spot), fate)) in self.open.iter().zip(fates).enumerate() {
            match fate? {
                (Fate::Open(now), _) => {
                    if now != *spot {
                        page.moved.push((at, (now.path != spot.path).then(|| now.path.clone()), now.token));
                    }
                    standing.entry(now).or_default().push(miss.id);
                }
                (_, late) => {
                    page.ended.push(at);
                    page.together.extend(late.is_some().then(|| miss.functions.to_vec()));
                    page.late.extend(late);
                }
            }
        }
        made.retain(|miss| {
            !standing.get(&miss.spot).is_some_and(|ids| ids.iter().any(|id| id.same_code(miss.id)))
        });
        distinguish(&mut made, |id| self.ids.contains(&id));
        for miss in &mut made {
            miss.evidence.record.together = self.times_together(miss.functions);
        }
        page.made = made.into_iter().map(Arc::new).collect();
        page.together
            .extend(edits.into_values().filter(|functions| (2..=MOST_TOGETHER).contains(&functions.len())));
        page.together.sort_unstable();
        page.together.dedup();
        Ok(page)
    }

    fn times_together(&self, [a, b]: [u64; 2]) -> u32 {
        let (Some(first), Some(second)) = (self.together.get(&a), self.together.get(&b)) else { return 0 };
        first.iter().filter(|time| a != b && second.binary_search(time).is_ok()).count() as u32
    }

    /// The paths of the files that [`Ledger::open`] asks for.
    pub fn paths(&self) -> FxHashSet<&str> {
        self.open.iter().flat_map(|(miss, spot)| [&*spot.path, &*miss.changed.path]).collect()
    }

    /// The open findings, best first, as of a release of this date. `file` gives that release's files.
    pub fn open<'a>(
        &self,
        date: Option<i64>,
        file: impl Fn(&str) -> Option<&'a SourceFile> + Sync,
    ) -> Vec<Finding> {
        let describe = |(miss, spot): &(Arc<Miss>, Spot)| {
            let mut evidence = miss.evidence.clone();
            let same_edit = |late: &&Arc<Finding>| late.changed == miss.changed && late.made == miss.made;
            evidence.record.caught_up = self.late.iter().filter(same_edit).count() as u32;
            evidence.record.days = miss.made.days_until(date).unwrap_or(0);
            evidence.record.faded = file(&miss.changed.path).is_some_and(|edited| !miss.lasts_in(edited));
            let finding =
                miss.describe_with(evidence, file(&spot.path)?, spot.token, |level| level > Level::Note)?;
            Some(Finding { days: miss.made.days_until(date), ..finding })
        };
        let mut findings: Vec<Finding> = self.open.par_iter().filter_map(describe).collect();
        super::rank(&mut findings);
        let mut seen = FxHashSet::default();
        findings.retain(|finding| seen.insert((finding.missed.path.clone(), finding.missed.start_line)));
        findings
    }

    /// The findings that were closed late, best first.
    pub fn late(&self) -> Vec<Finding> {
        let mut findings: Vec<Finding> = self.late.iter().map(|finding| Finding::clone(finding)).collect();
        super::rank(&mut findings);
        let mut seen = FxHashSet::default();
        findings.retain(|finding| {
            seen.insert((finding.missed.clone(), finding.closed.as_ref().map(|at| at.release.clone())))
        });
        findings
    }
}

/// For each edit of a change, the functions that got it, sorted.
fn edits(change: &Change<'_>) -> FxHashMap<u64, Vec<u64>> {
    let mut edits: FxHashMap<u64, Vec<u64>> = FxHashMap::default();
    for placed in &change.rewrites {
        for edit in placed.rewrite.effective() {
            let function = function_key(&placed.file.path, placed.function_name(edit));
            edits.entry(placed.rewrite.key(edit)).or_default().push(function);
        }
    }
    for functions in edits.values_mut() {
        functions.sort_unstable();
        functions.dedup();
    }
    edits
}
