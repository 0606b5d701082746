//! Gathers what `show` reports on one genealogy.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::{Error, Project};
use crate::genealogy::graph::Graph;
use crate::genealogy::timeline::{self, Timeline};
use crate::model::{GenealogyId, Place};

/// One genealogy in full.
pub struct GenealogyInFull<'a> {
    /// The analysed releases.
    pub project: &'a Project<'a>,
    /// Its life.
    pub timeline: Timeline<'a>,
    /// The text of each copy of its latest group.
    pub texts: Vec<String>,
    /// The genealogies that splits and merges connect it with.
    pub relatives: Vec<GenealogyId>,
}

impl<'a> GenealogyInFull<'a> {
    /// Looks a genealogy up by its id, or by the start of it.
    pub fn new(project: &'a Project<'a>, id: &str) -> Result<Self, Error> {
        let timeline =
            project.by_id(id, timeline::timelines(&project.history), |timeline| timeline.genealogy)?;
        let places = timeline.latest.members.iter().map(|member| &member.place);
        let texts = project.texts(timeline.latest_release, places)?;
        let relatives = Graph::new(&project.history).relatives(timeline.genealogy);
        Ok(Self { project, timeline, texts, relatives })
    }
}

impl Project<'_> {
    /// The one item whose id starts with `id`.
    pub fn by_id<T, I: ToString>(
        &self,
        id: &str,
        mut items: Vec<T>,
        id_of: impl Fn(&T) -> I,
    ) -> Result<T, Error> {
        items.retain(|item| id_of(item).to_string().starts_with(id));
        match items.len() {
            0 => Err(Error::UnknownId { project: self.history.name.clone(), id: id.into() }),
            1 => Ok(items.remove(0)),
            count => Err(Error::AmbiguousId { id: id.into(), count }),
        }
    }

    /// The lines at some places of a release, each ended by `\n`. Every file is read once.
    pub fn texts<'p>(
        &self,
        release: usize,
        places: impl IntoIterator<Item = &'p Place>,
    ) -> Result<Vec<String>, Error> {
        let files = self.source.list(&self.plan.releases[release].tree, self.settings)?.files;
        let mut read: FxHashMap<usize, String> = FxHashMap::default();
        let mut texts = Vec::new();
        for place in places {
            let Ok(at) = files.binary_search_by(|entry| entry.path.cmp(&place.path)) else {
                texts.push(String::new());
                continue;
            };
            if let Entry::Vacant(slot) = read.entry(at) {
                slot.insert(encoding_rs::UTF_8.decode(&self.source.read(&files[at])?).0.into_owned());
            }
            texts.push(place.lines_in(&read[&at]).flat_map(|line| [line, "\n"]).collect());
        }
        Ok(texts)
    }
}
