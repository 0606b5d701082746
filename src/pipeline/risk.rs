//! Ranks a project's groups by risk, unless the store has the ranking already.

use super::{Error, Project};
use crate::model::Digest;
use crate::risk::{self, Method, Ranking};
use crate::store::Store;

impl Project<'_> {
    /// The tip's groups by risk. The commits must have been read if the method reads them.
    pub fn ranking(&self, method: &Method, store: &mut Store) -> Result<Ranking, Error> {
        // Deepening a shallow clone changes its commits, and may leave its releases as they are.
        let commits = self.history.releases.iter().flat_map(|record| &record.activity.commits).flatten();
        let key = Digest::default().number(self.key).bytes(method.identity()).number(commits.count() as u64);
        let has_commit = |id: &str| self.source.revision(id).is_ok();
        store.remembered("ranking", key.finish(), || {
            Ok(risk::rank(&self.history, self.settings, method, has_commit)?)
        })
    }
}
