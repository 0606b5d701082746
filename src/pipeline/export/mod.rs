//! Gathers what `export` writes about one repository. The results own their data, so a repository
//! can be closed before they are written, and they can travel between machines as parts.

mod copies;
mod given;
mod graph;
pub mod part;
mod table;
mod texts;
mod units;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use given::{FixCommits, OwnLabels};
pub use graph::{Genealogies, GraphNode, GraphRelease};
pub use table::{ExportEntry, ExportTable, ExportedCopy, Layout, ReleaseRows, RowKind, SharedCells};
pub use units::UnitOptions;

pub use crate::dataset::units::UnitKind;

use super::{Error, Project};
use crate::model::{Digest, Tally};
use crate::source::SetAside;

/// One repository's share of an export.
#[derive(Debug, Serialize, Deserialize)]
pub struct Exported<T> {
    /// Equal for two exports of the same history from the same place.
    pub identity: u64,
    /// What the manifest says about it.
    pub repository: Repository,
    /// Its [`ExportTable`] or its [`Genealogies`].
    pub data: T,
}

/// A repository that could not be exported.
#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    /// The repository, as it was given.
    pub repository: String,
    /// The cause and the remedy.
    pub reason: String,
}

/// A repository's share, or why there is none.
pub type ExportResult<T> = Result<Exported<T>, Failure>;

/// Where one repository's rows came from. It holds no path of this machine and no time of day.
#[derive(Debug, Serialize, Deserialize)]
pub struct Repository {
    /// The `repo` column's value.
    pub name: String,
    /// Its page on a known forge.
    pub url: Option<String>,
    /// Whether it has a settings file of its own.
    pub has_settings_file: bool,
    /// The settings in force: the flags over that file.
    pub settings: Json,
    /// Its rows, or its nodes in a graph.
    pub rows: usize,
    /// The class balance of each label.
    pub labels: BTreeMap<String, ClassBalance>,
    /// The name of the release that stands for today.
    pub tip: Option<String>,
    /// By `release_order`.
    pub releases: Vec<ExportedRelease>,
    /// The tags that are not releases.
    pub set_aside: Vec<SetAside>,
    /// What the user was told about the choice of releases.
    pub notices: Vec<String>,
}

/// One exported release.
#[derive(Debug, Serialize, Deserialize)]
pub struct ExportedRelease {
    name: String,
    commit: Option<String>,
    /// For a folder or an archive, a hash of its source files.
    content: Option<String>,
    date: Option<i64>,
    predecessor: Option<usize>,
    analysed: Tally,
}

/// How many rows a label has in each class.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct ClassBalance {
    pub positive: usize,
    pub negative: usize,
    pub unknown: usize,
}

/// A JSON value that a part, whose encoding has no place for free-form values, carries as text.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Json(String);

impl Serialize for Json {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_newtype_struct("Json", &self.0);
        }
        let value: serde_json::Value = serde_json::from_str(&self.0).map_err(serde::ser::Error::custom)?;
        value.serialize(serializer)
    }
}

impl<T> Exported<T> {
    fn new(
        project: &Project<'_>,
        data: T,
        rows: usize,
        labels: BTreeMap<String, ClassBalance>,
    ) -> Result<Self, Error> {
        let Project { source, history, plan, .. } = project;
        let releases = history.releases.iter().zip(&plan.releases).map(|(record, planned)| ExportedRelease {
            name: record.info.name.clone(),
            commit: record.info.commit.clone(),
            content: planned.commit.is_none().then(|| planned.content.clone()),
            date: record.info.date,
            predecessor: record.info.predecessor,
            analysed: record.tally.clone(),
        });
        let repository = Repository {
            name: history.name.clone(),
            url: source.web_url(),
            has_settings_file: source.settings_file()?.is_some(),
            settings: Json(serde_json::json!(project.settings).to_string()),
            rows,
            labels,
            tip: history.tip.map(|tip| history.releases[tip].info.name.clone()),
            releases: releases.collect(),
            set_aside: plan.set_aside.clone(),
            notices: plan.notices.clone(),
        };
        let identity = Digest::default().bytes(source.identity()).number(project.key).finish();
        Ok(Self { identity, repository, data })
    }
}
