//! The source text of every copy in every release, read once for each version of its file.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::model::{BlobId, Place};
use crate::pipeline::{Error, Project};

#[derive(Default)]
pub(super) struct Texts {
    /// In the order of their first use.
    pub distinct: Vec<String>,
    /// For each release, the index of each copy's text, group after group.
    indices: Vec<Vec<u32>>,
}

impl Texts {
    pub fn read(project: &Project<'_>) -> Result<Self, Error> {
        let mut reads: FxHashMap<(Option<BlobId>, u32, u32), u32> = FxHashMap::default();
        let mut unread: Vec<Vec<&Place>> = Vec::new();
        let mut indices: Vec<Vec<u32>> = Vec::new();
        for (record, release) in project.history.releases.iter().zip(&project.plan.releases) {
            let files = project.source.list(&release.tree, project.settings)?.files;
            let blobs: FxHashMap<&str, BlobId> = files.iter().map(|file| (&*file.path, file.blob)).collect();
            let mut fresh = Vec::new();
            let places = record.groups.iter().flat_map(|group| &group.members).map(|member| &member.place);
            let read_of = places.map(|place| {
                let next = reads.len() as u32;
                let key = (blobs.get(&*place.path).copied(), place.start_line, place.end_line);
                *reads.entry(key).or_insert_with(|| {
                    fresh.push(place);
                    next
                })
            });
            indices.push(read_of.collect());
            unread.push(fresh);
        }

        let read: Vec<_> = unread
            .into_par_iter()
            .enumerate()
            .map(|(release, places)| project.texts(release, places))
            .collect();
        let mut known: FxHashMap<String, u32> = FxHashMap::default();
        let mut text_of_read = Vec::with_capacity(reads.len());
        for texts in read {
            for text in texts? {
                let next = known.len() as u32;
                text_of_read.push(*known.entry(text).or_insert(next));
            }
        }
        indices.iter_mut().flatten().for_each(|index| *index = text_of_read[*index as usize]);
        let mut distinct = vec![String::new(); known.len()];
        known.into_iter().for_each(|(text, index)| distinct[index as usize] = text);
        Ok(Self { distinct, indices })
    }

    /// The index of the text of a release's nth copy, if texts were read.
    pub fn of(&self, release: usize, copy: usize) -> Option<u32> {
        self.indices.get(release).map(|indices| indices[copy])
    }
}
