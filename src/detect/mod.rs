//! Finds the clone pairs and groups of a snapshot. Given the predecessor's result, only code that
//! is new is compared, and the result is the same as from scratch.

mod cluster;
mod code;
mod compare;
mod index;
mod numbers;
mod pairs;
#[cfg(test)]
mod tests;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::Settings;
use crate::model::{CloneType, Digest, FragmentRef, GenealogyId, Snapshot};
use cluster::{Cluster, Edge};
use code::{Node, Sequence};
use index::Index;
use pairs::{Graph, Pair};

/// A text with this many clones is not compared with them all, since their pairs would grow with the
/// square. Unit tests reach it with less.
pub const CROWD: usize = if cfg!(test) { 12 } else { 256 };

/// Fragments that are copies of one another.
#[derive(Clone, Debug, PartialEq)]
pub struct Clones {
    /// Two or more, in order, and none inside another.
    pub fragments: Vec<FragmentRef>,
    /// The loosest likeness among them.
    pub clone_type: CloneType,
    /// The mean similarity of the clone pairs among its distinct texts.
    pub similarity: f32,
}

impl Clones {
    /// The tokens of all its copies but the longest.
    pub fn spare_tokens(&self, snapshot: &Snapshot) -> usize {
        let lengths = || self.fragments.iter().map(|&at| snapshot.fragment(at).tokens.len());
        lengths().sum::<usize>() - lengths().max().unwrap_or(0)
    }

    /// An id from the copies' content, whatever their places.
    pub fn id(&self, snapshot: &Snapshot) -> GenealogyId {
        let mut keys: Vec<u64> = self.fragments.iter().map(|&at| Sequence::key_of(snapshot, at)).collect();
        keys.sort_unstable();
        GenealogyId::new(keys.into_iter().fold(Digest::default(), Digest::number).finish())
    }
}

/// The clones of one snapshot.
#[derive(Debug, Default)]
pub struct Detection {
    /// The groups, by their first fragment.
    pub groups: Vec<Clones>,
    /// How many fragments were not compared with all their clones; see [`CROWD`].
    pub crowded: u32,
    nodes: Vec<Node>,
    node_of: FxHashMap<u64, u32>,
    graph: Graph,
}

impl Detection {
    /// Detects a snapshot's clones. `previous` saves work, and must come from the same settings.
    pub fn new(snapshot: &Snapshot, settings: &Settings, previous: Option<&Detection>) -> Self {
        let none = Detection::default();
        let previous = previous.unwrap_or(&none);
        let known = |key| previous.node_of.get(&key).map(|&node| previous.nodes[node as usize].code.clone());
        let nodes = code::nodes(snapshot, settings, known);
        let node_of: FxHashMap<u64, u32> = nodes.iter().map(|node| node.code.key).zip(0..).collect();
        let successors: Vec<_> =
            previous.nodes.iter().map(|node| node_of.get(&node.code.key).copied()).collect();
        let mut graph = Graph::new(&nodes, settings.similarity, &previous.graph, &successors);
        let clusters = clusters(snapshot, &nodes, &mut graph, settings.similarity);

        let crowded = nodes.iter().zip(&graph.crowded).filter(|(_, crowded)| **crowded);
        let crowded = crowded.map(|(node, _)| node.fragments.len() as u32).sum();
        let mut detection = Self { groups: Vec::new(), crowded, nodes, node_of, graph };
        detection.groups = without_nested(snapshot, detection.groups_of(snapshot, &clusters));
        detection
    }

    /// How many pairs of fragments were found. That is fewer than [`each_pair`] gives only in a crowd.
    pub fn pair_count(&self, snapshot: &Snapshot) -> usize {
        let held = |outers: &[FragmentRef], inners: &[FragmentRef]| -> usize {
            let after = |outer| &inners[inners.partition_point(|&inner| inner <= outer)..];
            outers.iter().map(|&outer| after(outer).partition_point(|&at| holds(snapshot, outer, at))).sum()
        };
        let between = |pair: &Pair| {
            let [a, b] = pair.nodes.map(|node| &self.nodes[node as usize].fragments);
            a.len() * b.len() - held(a, b) - held(b, a)
        };
        let identical = self.nodes.iter().map(|node| node.fragments.len() * (node.fragments.len() - 1) / 2);
        identical.chain(self.graph.pairs.iter().map(between)).sum()
    }

    /// A group for each cluster, and for each other text that has several fragments.
    fn groups_of(&self, snapshot: &Snapshot, clusters: &[Cluster]) -> Vec<Clones> {
        let mut cluster_of = vec![None; self.nodes.len()];
        for (at, cluster) in clusters.iter().enumerate() {
            cluster.nodes.iter().for_each(|&node| cluster_of[node as usize] = Some(at));
        }
        let mut members: Vec<_> = clusters.iter().map(|cluster| (Vec::new(), cluster.similarity)).collect();
        for (node, &centre) in self.nodes.iter().zip(&self.graph.centres) {
            match cluster_of[centre as usize] {
                Some(at) => members[at].0.extend(&node.fragments),
                None if node.fragments.len() > 1 => members.push((node.fragments.clone(), 1.0)),
                None => {}
            }
        }
        let mut groups: Vec<Clones> = (members.into_par_iter())
            .filter_map(|(mut fragments, similarity)| {
                fragments.sort_unstable();
                fragments.dedup_by(|inner, outer| holds(snapshot, *outer, *inner));
                let clone_type = self.clone_type(snapshot, &fragments);
                let similarity = if clone_type == CloneType::Gapped { similarity } else { 1.0 };
                (fragments.len() > 1).then_some(Clones { fragments, clone_type, similarity })
            })
            .collect();
        groups.sort_unstable_by_key(|group| group.fragments[0]);
        groups
    }

    fn clone_type(&self, snapshot: &Snapshot, fragments: &[FragmentRef]) -> CloneType {
        let all_equal =
            |key: &dyn Fn(FragmentRef) -> u64| fragments.iter().all(|&at| key(at) == key(fragments[0]));
        if all_equal(&|at| snapshot.fragment(at).hash) {
            CloneType::Exact
        } else if all_equal(&|at| {
            self.nodes[self.node_of[&Sequence::key_of(snapshot, at)] as usize].code.shape
        }) {
            CloneType::Renamed
        } else {
            CloneType::Gapped
        }
    }
}

/// Hands every clone pair to `found`, crowds included, until it fails. Few are held at a time. The
/// order depends on the snapshot alone, and each pair has its earlier fragment first.
pub fn each_pair<E>(
    snapshot: &Snapshot,
    settings: &Settings,
    mut found: impl FnMut(FragmentRef, FragmentRef) -> Result<(), E>,
) -> Result<(), E> {
    let nodes = code::nodes(snapshot, settings, |_| None);
    let all: Vec<u32> = (0..nodes.len() as u32).collect();
    let index = Index::new(&nodes, &all, settings.similarity);
    for batch in all.chunks(32 * rayon::current_num_threads()) {
        let clones = batch.par_iter().map(|&node| index.clones_of(node, usize::MAX, |_| true));
        for (&node, clones) in batch.iter().zip(clones.collect::<Vec<_>>()) {
            let ours = &nodes[node as usize].fragments;
            let theirs = || clones.iter().flat_map(|&(other, _)| &nodes[other as usize].fragments);
            for (at, &a) in ours.iter().enumerate() {
                (ours[at + 1..].iter().chain(theirs()))
                    .map(|&b| (a.min(b), a.max(b)))
                    .filter(|&(a, b)| !holds(snapshot, a, b))
                    .try_for_each(|(a, b)| found(a, b))?;
            }
        }
    }
    Ok(())
}

/// Partitions the graph. A centre stands for the nodes that it took.
fn clusters(snapshot: &Snapshot, nodes: &[Node], graph: &mut Graph, similarity: f64) -> Vec<Cluster> {
    let only_nested = |pair: &Pair| match pair.nodes.map(|node| &nodes[node as usize].fragments[..]) {
        [&[a], &[b]] => holds(snapshot, a.min(b), a.max(b)),
        _ => false,
    };
    let edges = graph.pairs.par_iter_mut().filter(|pair| !only_nested(pair)).map(|pair| {
        let [a, b] = pair.nodes.map(|node| nodes[node as usize].code.key);
        let ends = pair.nodes.map(|node| graph.centres[node as usize]);
        Edge { nodes: ends, likeness: pair.likeness, keys: [a.min(b), a.max(b)], pair }
    });
    cluster::partition(nodes.len(), edges.collect(), |pair| pair.is_copy(nodes, similarity))
}

/// Whether `outer` holds `inner`, which does not come before it.
fn holds(snapshot: &Snapshot, outer: FragmentRef, inner: FragmentRef) -> bool {
    outer.file == inner.file && snapshot.fragment(inner).tokens.start < snapshot.fragment(outer).tokens.end
}

/// Drops each group that says nothing new, because its fragments lie one in each of another group's.
fn without_nested(snapshot: &Snapshot, groups: Vec<Clones>) -> Vec<Clones> {
    let mut members: Vec<(FragmentRef, usize)> = groups
        .iter()
        .enumerate()
        .flat_map(|(at, group)| group.fragments.iter().map(move |&f| (f, at)))
        .collect();
    members.sort_unstable();
    let mut open: Vec<(FragmentRef, usize)> = Vec::new();
    let mut holders: FxHashMap<(usize, usize), FxHashSet<FragmentRef>> = FxHashMap::default();
    for (fragment, group) in members {
        open.retain(|&(outer, _)| holds(snapshot, outer, fragment));
        for &(outer, outer_group) in &open {
            holders.entry((group, outer_group)).or_default().insert(outer);
        }
        open.push((fragment, group));
    }
    let nested: FxHashSet<usize> = (holders.iter())
        .filter(|((group, _), outers)| outers.len() == groups[*group].fragments.len())
        .map(|((group, _), _)| *group)
        .collect();
    groups.into_iter().enumerate().filter(|(at, _)| !nested.contains(at)).map(|(_, group)| group).collect()
}
