//! Gathers everything that `scan` reports.

use super::{Error, Project};
use crate::genealogy::timeline::{self, Timeline};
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
}

impl<'a> Scan<'a> {
    /// Reads the results out of an analysed project.
    pub fn new(project: &'a Project<'a>, method: &Method, store: &mut Store) -> Result<Self, Error> {
        let ranking = project.ranking(method, store)?;
        Ok(Self { project, timelines: timeline::timelines(&project.history), ranking })
    }

    /// The harmful genealogies that live at the tip, the most pressing first.
    pub fn harmful(&self) -> Vec<&Timeline<'a>> {
        timeline::harmful(&self.project.history, &self.timelines)
    }
}
