//! Gathers everything that `scan` reports.

use super::{Error, Project};
use crate::genealogy::timeline::{self, Timeline};
use crate::store::Store;

/// The result of a scan.
pub struct Scan<'a> {
    /// The analysed releases.
    pub project: &'a Project<'a>,
    /// Every genealogy, sorted by id.
    pub timelines: Vec<Timeline<'a>>,
}

impl<'a> Scan<'a> {
    /// Reads the results out of an analysed project.
    pub fn new(project: &'a Project<'a>, _store: &mut Store) -> Result<Self, Error> {
        Ok(Self { project, timelines: timeline::timelines(&project.history) })
    }

    /// The harmful genealogies that live at the tip, the most pressing first.
    pub fn harmful(&self) -> Vec<&Timeline<'a>> {
        timeline::harmful(&self.project.history, &self.timelines)
    }
}
