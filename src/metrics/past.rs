//! Folds the evolution metrics along each chain of predecessors, so that no later release can touch them.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::churn::Churn;
use super::commits::FileLogs;
use super::evolution::GenealogyHistories;
use crate::model::{Group, History};

/// What one line of releases has been through.
#[derive(Clone, Default)]
struct LineHistory<'a> {
    lives: GenealogyHistories,
    churn: Churn<'a>,
    logs: FileLogs<'a>,
}

/// A group of a release, with the values of its evolution metrics.
pub struct Past<'a> {
    /// An index into [`History::releases`].
    pub release: usize,
    /// The group.
    pub group: &'a Group,
    /// The values, in the order of [`columns`](super::columns).
    pub values: Box<[f32]>,
}

/// The pasts of the groups that are `wanted`, by release and then by genealogy. The others cost next
/// to nothing.
pub fn pasts<'a>(history: &'a History, wanted: impl Fn(usize, &Group) -> bool) -> Vec<Past<'a>> {
    let children = history.releases.iter().enumerate();
    let last_child: FxHashMap<usize, usize> =
        children.filter_map(|(at, record)| Some((record.info.predecessor?, at))).collect();
    let mut waiting: FxHashMap<usize, LineHistory<'a>> = FxHashMap::default();
    let mut pasts = Vec::new();
    for (release, record) in history.releases.iter().enumerate() {
        let parent = record.info.predecessor;
        let inherited = parent.and_then(|parent| match last_child[&parent] == release {
            true => waiting.remove(&parent),
            false => waiting.get(&parent).cloned(),
        });
        let (mut line, before) = (inherited.unwrap_or_default(), parent.map(|at| &history.releases[at]));
        line.lives.take(before, record);
        line.churn.take(before, record);
        line.logs.take(record);

        let groups = record.groups.iter().map(|group| &**group).filter(|group| wanted(release, group));
        let past = |group: &'a Group| {
            let values = line.lives.values(group).chain(line.churn.values(group));
            Past { release, group, values: values.chain(line.logs.values(group)).collect() }
        };
        pasts.par_extend(groups.collect::<Vec<_>>().into_par_iter().with_min_len(128).map(past));
        if last_child.contains_key(&release) {
            waiting.insert(release, line);
        }
    }
    pasts
}
