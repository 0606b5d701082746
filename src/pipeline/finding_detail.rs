//! Gathers what `show` reports on one finding: all that is needed to decide on it.

use super::Error;
use crate::config::Settings;
use crate::model::{Finding, Place};
use crate::source::{self, Source, Tree};

/// One finding in full.
#[derive(serde::Serialize)]
pub struct FindingDetail<'a> {
    /// The finding.
    #[serde(flatten)]
    pub finding: &'a Finding,
    /// The whole message of the commit that made the edit.
    pub message: Option<String>,
    /// The tests that it touched.
    pub tests: Vec<String>,
    /// The text of the edited function, as the commit left it.
    pub changed_text: Option<String>,
    /// The text of the copy's function.
    pub missed_text: Option<String>,
}

impl<'a> FindingDetail<'a> {
    /// `tree` is the one that was searched.
    pub fn new(
        finding: &'a Finding,
        source: &Source,
        settings: &Settings,
        tree: &Tree,
    ) -> Result<Self, Error> {
        let text = |place: &Option<Place>, tree: &Tree| -> Result<Option<String>, Error> {
            let Some(place) = place else { return Ok(None) };
            let bytes =
                source.list(tree, settings)?.find(&place.path).map(|entry| source.read(entry)).transpose()?;
            Ok(bytes.map(|bytes| {
                place.lines_in(&encoding_rs::UTF_8.decode(&bytes).0).flat_map(|line| [line, "\n"]).collect()
            }))
        };
        let before = |commit: &str| source.revision(&format!("{commit}^"));
        let missed_text = match &finding.closed {
            Some(closed) => closed
                .commit
                .as_deref()
                .map(|id| text(&finding.missed_function, &before(id)?))
                .transpose()?
                .flatten(),
            None => text(&finding.missed_function, tree)?,
        };
        let Some(id) = &finding.made.commit else {
            return Ok(Self {
                finding,
                message: None,
                tests: Vec::new(),
                changed_text: text(&finding.changed_now, tree)?,
                missed_text,
            });
        };
        let (parent, commit) = (before(id)?, Tree::Commit(id.clone()));
        let mut tests = source.changed_paths(&parent, &commit)?;
        tests.retain(|path| source::is_test(path));
        let message = source.commits(Some(&parent), &commit, settings)?.pop().map(|commit| commit.message);
        Ok(Self {
            finding,
            message,
            tests,
            changed_text: text(&finding.changed_function, &commit)?,
            missed_text,
        })
    }
}
