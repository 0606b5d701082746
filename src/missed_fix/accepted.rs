//! The file in which a project records the findings that it has accepted.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::model::{Finding, FindingId};

/// The file's name, at the root of the analysed tree.
pub const FILE_NAME: &str = "clonefate-accepted.toml";
/// The version of its format.
const VERSION: u32 = 1;

/// Why the file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is not TOML, or not of the right shape.
    #[error("{file}: {}", .cause.to_string().trim_end())]
    Syntax {
        /// The file.
        file: String,
        /// The line and what is wrong with it.
        cause: Box<toml::de::Error>,
    },
    /// It is of another version.
    #[error("{file} is of version {version}, and this clonefate reads version {VERSION}; upgrade clonefate")]
    Version {
        /// The file.
        file: String,
        /// What it says.
        version: u32,
    },
}

/// One accepted finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    /// The finding.
    pub id: FindingId,
    /// Where the copy stood then. It is for the reader; findings are matched by id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<String>,
    /// Why the copy may stay as it is.
    pub reason: String,
}

/// The accepted findings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Accepted {
    #[serde(default)]
    accepted: Vec<Acceptance>,
}

#[derive(Deserialize)]
struct Header {
    version: Option<u32>,
}

impl Accepted {
    /// Reads the file's bytes. `file` names it in errors.
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, Error> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let syntax = |cause: toml::de::Error| Error::Syntax { file: file.into(), cause: cause.into() };
        match toml::from_str::<Header>(&text).map_err(syntax)?.version {
            None | Some(VERSION) => toml::from_str(&text).map_err(syntax),
            Some(version) => Err(Error::Version { file: file.into(), version }),
        }
    }

    /// The acceptance of exactly this id.
    pub fn get(&self, id: FindingId) -> Option<&Acceptance> {
        self.accepted.iter().find(|acceptance| acceptance.id == id)
    }

    /// The text of the file after adding to it. What it holds stays as it was written, comments included.
    pub fn append(bytes: &[u8], accepted: Vec<Acceptance>) -> Result<String, toml::ser::Error> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let head = match text.trim_end() {
            "" => format!("# Findings of clonefate that this project has accepted.\nversion = {VERSION}"),
            text => text.to_owned(),
        };
        let added = format!("\n\n{}", toml::to_string(&Self { accepted })?);
        Ok(head + &if text.contains("\r\n") { added.replace('\n', "\r\n") } else { added })
    }

    /// Splits findings into those that are not accepted and those that are. An acceptance whose id no
    /// finding has goes to one finding about the same code, which is then the copy after a move.
    pub fn sift(&self, findings: Vec<Finding>) -> (Vec<Finding>, Vec<Finding>) {
        let ids: FxHashSet<FindingId> = self.accepted.iter().map(|acceptance| acceptance.id).collect();
        let present: FxHashSet<FindingId> = findings.iter().map(|finding| finding.id).collect();
        let mut spare: Vec<FindingId> = ids.difference(&present).copied().collect();
        findings.into_iter().partition(|finding| {
            let mut moved =
                || spare.iter().position(|id| id.same_code(finding.id)).map(|at| spare.swap_remove(at));
            !ids.contains(&finding.id) && moved().is_none()
        })
    }
}
