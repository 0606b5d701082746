//! Finds the clone pairs and groups of a snapshot. Given the predecessor's result, only code that
//! is new is compared, and the result is the same as from scratch.

mod cluster;
mod code;
mod pairs;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::Settings;
use crate::model::{CloneType, Digest, FragmentRef, GenealogyId, Snapshot};
use cluster::Edge;
use code::Code;
use pairs::CodePair;

/// Past this many renamings of one fragment, one of them stands for all, since their pairs would
/// grow with the square.
pub const CROWD: usize = 500;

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
        let lengths = || self.fragments.iter().map(|&at| snapshot.tokens(at).len());
        lengths().sum::<usize>() - lengths().max().unwrap_or(0)
    }

    /// An id from the copies' content, whatever their places.
    pub fn id(&self, snapshot: &Snapshot) -> GenealogyId {
        let mut keys: Vec<u64> = self.fragments.iter().map(|&at| Code::key_of(snapshot, at)).collect();
        keys.sort_unstable();
        GenealogyId::new(keys.into_iter().fold(Digest::default(), Digest::number).finish())
    }
}

/// A sequence that is compared, and the fragments that it stands for.
#[derive(Debug)]
struct Node {
    code: Arc<Code>,
    fragments: Vec<FragmentRef>,
}

/// The clones of one snapshot.
#[derive(Debug, Default)]
pub struct Detection {
    /// The groups, by their first fragment.
    pub groups: Vec<Clones>,
    /// How many fragments were compared through a representative; see [`CROWD`].
    pub crowded: u32,
    codes: FxHashMap<u64, Arc<Code>>,
    /// Sorted by key.
    nodes: Vec<Node>,
    node_of: FxHashMap<u64, u32>,
    pairs: Vec<CodePair>,
}

impl Detection {
    /// Detects a snapshot's clones. `previous` saves work, and must come from the same settings.
    pub fn new(snapshot: &Snapshot, settings: &Settings, previous: Option<&Detection>) -> Self {
        let none = Detection::default();
        let previous = previous.unwrap_or(&none);
        let mut nodes = distinct_code(snapshot, settings, &previous.codes);
        let codes = nodes.iter().map(|node| (node.code.key, node.code.clone())).collect();
        let crowded = fold_crowds(&mut nodes);
        let node_of: FxHashMap<u64, u32> = nodes.iter().map(|node| node.code.key).zip(0..).collect();

        let (known, fresh): (Vec<&Code>, Vec<&Code>) =
            nodes.iter().map(|node| &*node.code).partition(|code| previous.node_of.contains_key(&code.key));
        let mut pairs = pairs::find(fresh, &known, settings.similarity);
        pairs.extend(
            previous.pairs.iter().filter(|pair| pair.keys.iter().all(|key| node_of.contains_key(key))),
        );

        let mut detection = Self { groups: Vec::new(), crowded, codes, nodes, node_of, pairs };
        detection.groups = without_nested(snapshot, detection.partition(snapshot, settings.similarity));
        detection
    }

    /// Every clone pair, before grouping, in order. In a crowd, fragments pair with its first only.
    pub fn pairs(&self, snapshot: &Snapshot) -> Vec<[FragmentRef; 2]> {
        fn leaders(node: &Node) -> &[FragmentRef] {
            &node.fragments[..if node.fragments.len() > CROWD { 1 } else { node.fragments.len() }]
        }
        let mut pairs = Vec::new();
        for node in &self.nodes {
            for (at, &a) in leaders(node).iter().enumerate() {
                pairs.extend(node.fragments[at + 1..].iter().map(|&b| [a, b]));
            }
        }
        for pair in &self.pairs {
            let [left, right] = self.ends(pair).map(|node| leaders(&self.nodes[node as usize]));
            pairs.extend(left.iter().flat_map(|&a| right.iter().map(move |&b| [a.min(b), a.max(b)])));
        }
        pairs.retain(|&[a, b]| !holds(snapshot, a, b));
        pairs.par_sort_unstable();
        pairs
    }

    fn ends(&self, pair: &CodePair) -> [u32; 2] {
        pair.keys.map(|key| self.node_of[&key])
    }

    fn partition(&mut self, snapshot: &Snapshot, similarity: f64) -> Vec<Clones> {
        let only_nested = |edge: &Edge| match edge.nodes.map(|node| &self.nodes[node as usize].fragments[..])
        {
            [&[a], &[b]] => holds(snapshot, a.min(b), a.max(b)),
            _ => false,
        };
        let mut edges: Vec<Edge> = (self.pairs.iter().zip(0..))
            .map(|(pair, at)| Edge { nodes: self.ends(pair), likeness: pair.likeness, pair: at })
            .filter(|edge| !only_nested(edge))
            .collect();
        let cluster_of = cluster::partition(self.nodes.len(), &mut edges, |edge| {
            let [a, b] = edge.nodes.map(|node| &self.nodes[node as usize].code);
            *self.pairs[edge.pair as usize]
                .is_copy
                .get_or_insert_with(|| a.is_copy_of(b, edge.likeness, similarity))
        });

        let mut similarities: FxHashMap<u32, (f64, u32)> = FxHashMap::default();
        for edge in &edges {
            let [a, b] = edge.nodes.map(|node| cluster_of[node as usize]);
            if a == b {
                let (sum, count) = similarities.entry(a).or_default();
                *sum += f64::from(edge.likeness.blinded);
                *count += 1;
            }
        }
        let mut clusters: FxHashMap<u32, Vec<FragmentRef>> = FxHashMap::default();
        for (node, cluster) in self.nodes.iter().zip(&cluster_of) {
            if node.fragments.len() > 1 || similarities.contains_key(cluster) {
                clusters.entry(*cluster).or_default().extend(&node.fragments);
            }
        }
        let mut groups: Vec<Clones> = (clusters.into_iter())
            .filter_map(|(cluster, mut fragments)| {
                fragments.sort_unstable();
                fragments.dedup_by(|inner, outer| holds(snapshot, *outer, *inner));
                let clone_type = self.clone_type(snapshot, &fragments);
                let similarity = match similarities.get(&cluster) {
                    Some(&(sum, count)) if clone_type == CloneType::Gapped => (sum / f64::from(count)) as f32,
                    _ => 1.0,
                };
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
        } else if all_equal(&|at| self.codes[&Code::key_of(snapshot, at)].shape) {
            CloneType::Renamed
        } else {
            CloneType::Gapped
        }
    }
}

/// Whether `outer` holds `inner`, which does not come before it.
fn holds(snapshot: &Snapshot, outer: FragmentRef, inner: FragmentRef) -> bool {
    outer.file == inner.file && snapshot.fragment(inner).tokens.start < snapshot.fragment(outer).tokens.end
}

/// Whether a fragment is large enough to be a clone, and mostly not switched off by ignore comments.
fn is_eligible(snapshot: &Snapshot, at: FragmentRef, settings: &Settings) -> bool {
    let fragment = snapshot.fragment(at);
    let tokens = fragment.tokens.len() as u32;
    tokens >= settings.min_tokens && fragment.end_line - fragment.start_line + 1 >= settings.min_lines && {
        let ignored = snapshot.file(at).parsed.ignored_among(&fragment.tokens);
        2 * ignored < tokens && tokens - ignored >= settings.min_tokens
    }
}

fn distinct_code(snapshot: &Snapshot, settings: &Settings, known: &FxHashMap<u64, Arc<Code>>) -> Vec<Node> {
    let mut keyed: Vec<(u64, FragmentRef)> = (snapshot.fragments())
        .filter(|&at| is_eligible(snapshot, at, settings))
        .map(|at| (Code::key_of(snapshot, at), at))
        .collect();
    keyed.sort_unstable();
    (keyed.par_chunk_by(|a, b| a.0 == b.0))
        .map(|same| Node {
            code: known.get(&same[0].0).cloned().unwrap_or_else(|| Arc::new(Code::new(snapshot, same[0].1))),
            fragments: same.iter().map(|&(_, at)| at).collect(),
        })
        .collect()
}

/// Folds each crowd of renamings into its first node, and counts the fragments so folded.
fn fold_crowds(nodes: &mut Vec<Node>) -> u32 {
    let mut sizes: FxHashMap<u64, usize> = FxHashMap::default();
    nodes.iter().for_each(|node| *sizes.entry(node.code.renaming).or_default() += node.fragments.len());
    sizes.retain(|_, size| *size > CROWD);
    let mut leaders: FxHashMap<u64, usize> = FxHashMap::default();
    for at in 0..nodes.len() {
        if sizes.contains_key(&nodes[at].code.renaming) {
            let leader = *leaders.entry(nodes[at].code.renaming).or_insert(at);
            let fragments = std::mem::take(&mut nodes[at].fragments);
            nodes[leader].fragments.extend(fragments);
        }
    }
    leaders.into_values().for_each(|leader| nodes[leader].fragments.sort_unstable());
    nodes.retain(|node| !node.fragments.is_empty());
    sizes.values().sum::<usize>() as u32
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
