//! The measures of every copy in every release, taken once for each version of its file.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::metrics::{self, CODE, FRAGMENT, Measurer};
use crate::model::{BlobId, Member};
use crate::pipeline::snapshot::Loader;
use crate::pipeline::{Error, Project};

#[derive(Default)]
pub(super) struct CopyMeasures {
    /// The values of [`CODE`] and [`FRAGMENT`], in the order of their first use.
    pub distinct: Vec<Vec<f32>>,
    /// For each release, the index of each copy's values, group after group.
    indices: Vec<Vec<u32>>,
}

impl CopyMeasures {
    pub fn read(project: &Project<'_>) -> Result<Self, Error> {
        let (loader, meter) = (Loader::new(project.source, project.settings), Measurer::default());
        let (mut all, mut known) = (Self::default(), FxHashMap::default());
        for (record, release) in project.history.releases.iter().zip(&project.plan.releases) {
            let mut listing = project.source.list(&release.tree, project.settings)?;
            let blobs: FxHashMap<_, BlobId> =
                listing.files.iter().map(|file| (file.path.clone(), file.blob)).collect();
            let mut fresh: Vec<&Member> = Vec::new();
            let indices = record.groups.iter().flat_map(|group| &group.members).map(|member| {
                let (place, next) = (&member.place, known.len() as u32);
                let key = (blobs.get(&place.path).copied(), place.start_line, place.end_line, member.tokens);
                *known.entry(key).or_insert_with(|| {
                    fresh.push(member);
                    next
                })
            });
            all.indices.push(indices.collect());

            let paths: FxHashSet<_> = fresh.iter().map(|member| &member.place.path).collect();
            listing.files.retain(|file| paths.contains(&file.path));
            let snapshot = loader.load_listing(listing, None)?.snapshot;
            all.distinct.par_extend(fresh.par_iter().map(|member| {
                let is_it = |&at: &_| {
                    snapshot.place(at) == member.place && snapshot.tokens(at).len() == member.tokens as usize
                };
                let found = snapshot
                    .find(&member.place.path)
                    .and_then(|file| snapshot.fragments_of(file).find(is_it));
                let measures =
                    found.map(|at| meter.fragment(&snapshot.file(at).parsed, snapshot.fragment(at)));
                metrics::values(CODE, measures).chain(metrics::values(FRAGMENT, measures)).collect()
            }));
        }
        Ok(all)
    }

    /// The index of the values of a release's nth copy, if they were read.
    pub fn of(&self, release: usize, copy: usize) -> Option<u32> {
        self.indices.get(release).map(|indices| indices[copy])
    }
}
