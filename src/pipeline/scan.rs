//! Gathers everything that `scan` reports.

use super::missed_fixes::MissedFixes;
use super::{Error, Project};
use crate::genealogy::timeline::{self, Timeline};
use crate::missed_fix::Weights;
use crate::risk::{Method, Ranking};
use crate::store::Store;

/// The result of a scan.
pub struct Scan<'a> {
    /// The analysed releases.
    pub project: &'a Project<'a>,
    /// Every genealogy, sorted by id.
    pub timelines: Vec<Timeline<'a>>,
    /// The tip's groups by risk, and how well such a ranking did in the past.
    pub ranking: Ranking,
    /// The fixes that missed a copy.
    pub missed_fixes: MissedFixes,
}

impl<'a> Scan<'a> {
    /// Reads the results out of an analysed project.
    pub fn new(project: &'a Project<'a>, method: &Method, store: &mut Store) -> Result<Self, Error> {
        Self::with_weights(project, method, store, Weights::shipped())
    }

    /// The same with other weights for the findings' score.
    pub(crate) fn with_weights(
        project: &'a Project<'a>,
        method: &Method,
        store: &mut Store,
        weights: &Weights,
    ) -> Result<Self, Error> {
        let ranking = project.ranking(method, store)?;
        let missed_fixes = MissedFixes::with_weights(project, store, weights)?;
        Ok(Self { project, timelines: timeline::timelines(&project.history), ranking, missed_fixes })
    }

    /// The harmful genealogies that live at the tip, the most pressing first.
    pub fn harmful(&self) -> Vec<&Timeline<'a>> {
        timeline::harmful(&self.project.history, &self.timelines)
    }
}
