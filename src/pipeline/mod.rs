//! Runs the stages in order, and does the reading, caching and threading round them.

pub mod acceptances;
mod activity;
pub mod check;
pub mod clones;
pub mod details;
pub mod export;
mod finder;
pub mod finding_detail;
mod history;
pub mod missed_fixes;
mod release;
pub mod risk;
pub mod scan;
pub mod show;
pub mod snapshot;
pub mod upstream;

use std::path::{Path, PathBuf};

pub use history::Project;

use crate::source::{self, Source};
use crate::store::{self, Store};

/// Why a run stopped.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The repository, folder or archive cannot be read.
    #[error(transparent)]
    Source(#[from] source::Error),
    /// The store cannot be used.
    #[error(transparent)]
    Store(#[from] store::Error),
    /// No ranking can be made in the way that was asked for.
    #[error(transparent)]
    Risk(#[from] crate::risk::Error),
    /// No genealogy or finding has this id.
    #[error(
        "{project} has no genealogy or finding `{id}`; `clonefate scan` lists them, and its settings must be given here too"
    )]
    UnknownId {
        /// The project's name.
        project: String,
        /// What was asked for.
        id: String,
    },
    /// The tree holds nothing of an upstream.
    #[error("{project} holds no code of {upstream}; check the path of the upstream, and any `exclude`")]
    NoCopy {
        /// The upstream's name.
        upstream: String,
        /// The project's name.
        project: String,
    },
    /// More than one id starts with what was given.
    #[error("{count} ids start with `{id}`; give more of it")]
    AmbiguousId {
        /// What was asked for.
        id: String,
        /// How many it could be.
        count: usize,
    },
}

/// What a run tells its caller on the way.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// Something that the user should know.
    Notice(&'a str),
    /// Work on a release begins.
    Release {
        /// Its name.
        name: &'a str,
        /// How many this run has finished.
        done: usize,
        /// How many this run has to do.
        total: usize,
    },
}

/// Receives [`Progress`].
pub type Listener<'a> = &'a (dyn Fn(Progress<'_>) + Sync);

/// Opens the store at `file`, or else the source's own in the user's cache folder. Where that folder
/// cannot be written, the run goes on without keeping its work.
pub fn open_store(source: &Source, file: Option<&Path>, listener: Listener<'_>) -> Result<Store, Error> {
    let waiting = || listener(Progress::Notice("waiting for another run on the same store"));
    if let Some(file) = file {
        return Ok(Store::open(file, waiting)?);
    }
    let name = format!("{}.sqlite", source.identity());
    let open = |cache: PathBuf| {
        let mut store = Store::open(&cache.join("clonefate").join(name), waiting)?;
        store.check_writable().map(|()| store)
    };
    let why_not = match dirs::cache_dir().map(open) {
        Some(Err(error)) if matches!(error.cause, store::Cause::Unwritable(_)) => error.to_string(),
        Some(opened) => return Ok(opened?),
        None => "there is no cache folder; name a file with --db".into(),
    };
    listener(Progress::Notice(&format!("this run's work is not kept: {why_not}")));
    Ok(Store::in_memory()?)
}
