//! The model of other projects, as it is shipped: one trained on them all, and for each project one
//! trained without it, so that no project is ever ranked or tested by a model that has seen it.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::error::Error;
use super::forecast::Prior;
use crate::learn::{self, Model};
use crate::model::{Digest, History, Member};

/// The file is this, a checksum of the rest, and a [`Corpus`] and then its offsets in postcard's encoding.
const MAGIC: &[u8] = b"clonefate risk model 1\n";
/// How many of a project's copies are noted, to know it without its first commit.
const MARKS: usize = 64;
/// A history that has this many of a project's marks is that project; fewer could match by chance.
const TELLING_MARKS: usize = 4;

/// Models of several projects.
#[derive(Debug, Serialize, Deserialize)]
pub struct Corpus {
    /// How many releases the training labels looked ahead.
    pub(super) horizon: usize,
    pub(super) all: PriorFiles,
    /// Each project, with the models that were trained without it.
    pub(super) without: Vec<(Identity, PriorFiles)>,
    /// The [`Prior::offsets`] of `all` and then of each of `without`. Files of version 0.1.0 end before them.
    #[serde(skip)]
    pub(super) offsets: Vec<[f64; 2]>,
}

/// A [`Prior`]'s two model files, which are read only when they are needed.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct PriorFiles([Vec<u8>; 2]);

impl From<&Prior> for PriorFiles {
    fn from(prior: &Prior) -> Self {
        Self([prior.full.to_bytes(), prior.brief.to_bytes()])
    }
}

/// How a training project is recognised.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Identity {
    pub name: String,
    /// Its commits that have no parent.
    roots: Vec<String>,
    /// The lowest of its [`marks`], for shallow clones, archives and rewritten histories.
    marks: Vec<u32>,
}

impl Identity {
    pub fn new(history: &History, roots: Vec<String>) -> Self {
        let mut marks: Vec<u32> = marks(history).into_iter().collect();
        marks.sort_unstable();
        marks.truncate(MARKS);
        Self { name: history.name.clone(), roots, marks }
    }

    /// Whether two histories have a first commit in common.
    pub fn is_related(&self, other: &Self) -> bool {
        self.roots.iter().any(|root| other.roots.contains(root))
    }
}

/// Hashes of the file name and function name of the copies that a history ever had.
fn marks(history: &History) -> FxHashSet<u32> {
    let mark = |Member { place, .. }: &Member| {
        let file = place.path.rsplit('/').next().unwrap_or_default();
        Digest::default().bytes(file).bytes(&*place.function).finish() as u32
    };
    let grown = history.releases.iter().flat_map(|record| {
        record
            .steps
            .iter()
            .filter(|step| !step.added.is_empty())
            .filter_map(|step| record.group(step.genealogy))
    });
    grown.flat_map(|group| &group.members).map(mark).collect()
}

impl Corpus {
    /// The one that is built in.
    pub fn shipped() -> Result<Self, Error> {
        Self::from_bytes(include_bytes!("shipped.model")).unwrap_or(Err(learn::Error::NotAModel.into()))
    }

    /// Reads a file; `None` if it is of another kind.
    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Result<Self, Error>> {
        let intact = (bytes.strip_prefix(MAGIC)?.split_first_chunk())
            .filter(|(sum, body)| u64::from_le_bytes(**sum) == Digest::default().bytes(body).finish());
        let corpus = intact.and_then(|(_, body)| match postcard::take_from_bytes(body).ok()? {
            (corpus, []) => Some(corpus),
            (corpus, rest) => Some(Self { offsets: postcard::from_bytes(rest).ok()?, ..corpus }),
        });
        Some(corpus.ok_or(learn::Error::DamagedModel.into()))
    }

    /// The file's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(&(self, &self.offsets))
            .expect("a corpus holds only plain sequences and structs");
        [MAGIC, &Digest::default().bytes(&body).finish().to_le_bytes(), &body].concat()
    }

    pub(super) fn projects(&self) -> usize {
        self.without.len()
    }

    pub(super) fn name(&self, project: usize) -> &str {
        &self.without[project].0.name
    }

    /// The training projects that a history belongs to: by a first commit, or else by its copies.
    pub(super) fn recognise(&self, history: &History, has_commit: impl Fn(&str) -> bool) -> Vec<usize> {
        let matching = |test: &dyn Fn(&Identity) -> bool| -> Vec<usize> {
            (0..self.projects()).filter(|&at| test(&self.without[at].0)).collect()
        };
        let rooted = matching(&|project| project.roots.iter().any(|root| has_commit(root)));
        if !rooted.is_empty() {
            return rooted;
        }
        let marks = marks(history);
        matching(&|project| project.marks.iter().filter(|mark| marks.contains(mark)).count() >= TELLING_MARKS)
    }

    /// The models that were trained without one project, or else on all.
    pub(super) fn prior(&self, without: Option<usize>, releases_ahead: f64) -> Result<Prior, Error> {
        let PriorFiles([full, brief]) = without.map_or(&self.all, |at| &self.without[at].1);
        let stretch = releases_ahead / self.horizon as f64;
        let offsets = self.offsets.get(without.map_or(0, |at| at + 1)).copied().unwrap_or_default();
        Ok(Prior { offsets, full: Model::from_bytes(full)?, brief: Model::from_bytes(brief)?, stretch })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::risk::forecast::{FAMILIES, inputs};

    #[test]
    fn the_shipped_model_reads_the_present_inputs_and_knows_its_projects() {
        let corpus = Corpus::shipped().unwrap();
        let prior = corpus.prior(None, 3.0).unwrap();
        assert_eq!(prior.full.features().collect::<Vec<_>>(), inputs(&FAMILIES), "run `make model`");
        for (at, (project, _)) in corpus.without.iter().enumerate() {
            assert_eq!(corpus.recognise(&History::default(), |id| id == project.roots[0]), [at]);
        }
        assert!(corpus.recognise(&History::default(), |_| false).is_empty());
    }
}
