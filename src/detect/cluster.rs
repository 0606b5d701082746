//! Partitions the pair graph. The closest copies join first, and two clusters join only when at least
//! half of the pairs between them are clones, so that chains of loose pairs make no giant group.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::compare::Likeness;

/// A clone pair, as a link between two nodes. They may be one node, and two may have several links.
pub(super) struct Edge<P> {
    pub nodes: [u32; 2],
    pub likeness: Likeness,
    /// Settles ties by content.
    pub keys: [u64; 2],
    /// The caller's pair.
    pub pair: P,
}

/// Nodes whose fragments make one group.
pub(super) struct Cluster {
    pub nodes: Vec<u32>,
    /// The mean over the edges inside it.
    pub similarity: f32,
}

/// The clusters that have an edge inside them. Each depends on its own component of the graph
/// alone. Every edge counts as a pair, but only one that `is_copy` joins clusters.
pub(super) fn partition<P: Send>(
    nodes: usize,
    edges: Vec<Edge<P>>,
    is_copy: impl Fn(&mut P) -> bool + Sync,
) -> Vec<Cluster> {
    components(nodes, edges)
        .into_par_iter()
        .with_max_len(1)
        .flat_map_iter(|component| component.partition(&is_copy))
        .collect()
}

/// A connected part of the graph. Its edges name nodes by their positions in `nodes`.
struct Component<P> {
    nodes: Vec<u32>,
    edges: Vec<Edge<P>>,
}

fn components<P>(nodes: usize, edges: Vec<Edge<P>>) -> Vec<Component<P>> {
    let mut parents: Vec<u32> = (0..nodes as u32).collect();
    let root = |parents: &mut [u32], mut node: u32| {
        while parents[node as usize] != node {
            parents[node as usize] = parents[parents[node as usize] as usize];
            node = parents[node as usize];
        }
        node as usize
    };
    for edge in &edges {
        let [a, b] = edge.nodes.map(|node| root(&mut parents, node));
        parents[a.max(b)] = a.min(b) as u32;
    }
    let mut components = Vec::new();
    let (mut numbers, mut positions) = (vec![None; nodes], vec![None; nodes]);
    for edge in edges {
        let number = *numbers[root(&mut parents, edge.nodes[0])].get_or_insert_with(|| {
            components.push(Component { nodes: Vec::new(), edges: Vec::new() });
            components.len() - 1
        });
        let component = &mut components[number];
        let nodes = edge.nodes.map(|node| {
            *positions[node as usize].get_or_insert_with(|| {
                component.nodes.push(node);
                component.nodes.len() as u32 - 1
            })
        });
        component.edges.push(Edge { nodes, ..edge });
    }
    components
}

impl<P> Component<P> {
    fn partition(mut self, is_copy: impl Fn(&mut P) -> bool) -> Vec<Cluster> {
        self.edges.sort_unstable_by_key(|edge| {
            (Reverse((edge.likeness.blinded + edge.likeness.real).to_bits()), edge.keys)
        });
        let mut cluster_of: Vec<u32> = (0..self.nodes.len() as u32).collect();
        let mut members: Vec<Vec<u32>> = cluster_of.iter().map(|&node| vec![node]).collect();
        let mut links: Vec<FxHashMap<u32, u32>> = vec![FxHashMap::default(); self.nodes.len()];
        for [a, b] in self.edges.iter().map(|edge| edge.nodes).filter(|[a, b]| a != b) {
            links[a as usize].insert(b, 1);
            links[b as usize].insert(a, 1);
        }
        for edge in &mut self.edges {
            let [a, b] = edge.nodes.map(|node| cluster_of[node as usize]);
            let size = |cluster: u32| members[cluster as usize].len();
            if a == b || 2 * (links[a as usize][&b] as usize) < size(a) * size(b) || !is_copy(&mut edge.pair)
            {
                continue;
            }
            let (kept, gone) = if size(a) >= size(b) { (a, b) } else { (b, a) };
            for (neighbour, count) in std::mem::take(&mut links[gone as usize]) {
                links[neighbour as usize].remove(&gone);
                if neighbour != kept {
                    *links[neighbour as usize].entry(kept).or_default() += count;
                    *links[kept as usize].entry(neighbour).or_default() += count;
                }
            }
            let moved = std::mem::take(&mut members[gone as usize]);
            moved.iter().for_each(|&node| cluster_of[node as usize] = kept);
            members[kept as usize].extend(moved);
        }

        let mut inside = vec![(0.0, 0); self.nodes.len()];
        for edge in &self.edges {
            let [a, b] = edge.nodes.map(|node| cluster_of[node as usize] as usize);
            if a == b {
                inside[a] = (inside[a].0 + f64::from(edge.likeness.blinded), inside[a].1 + 1);
            }
        }
        let cluster = |(members, (sum, count)): (Vec<u32>, (f64, u32))| Cluster {
            nodes: members.into_iter().map(|at| self.nodes[at as usize]).collect(),
            similarity: (sum / f64::from(count)) as f32,
        };
        members.into_iter().zip(inside).filter(|(_, (_, count))| *count > 0).map(cluster).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clusters(nodes: usize, pairs: &[(u32, u32, f32)]) -> Vec<Vec<u32>> {
        let edge = |&(a, b, share): &(u32, u32, f32)| Edge {
            nodes: [a, b],
            likeness: Likeness { blinded: share, real: share },
            keys: [a.into(), b.into()],
            pair: share,
        };
        let clusters = partition(nodes, pairs.iter().map(edge).collect(), |share| *share > 0.6);
        clusters.into_iter().map(|cluster| cluster.nodes).collect()
    }

    #[test]
    fn a_loose_link_does_not_chain_two_close_pairs() {
        assert_eq!(clusters(4, &[(0, 1, 0.95), (1, 2, 0.7), (2, 3, 0.9)]), [[0, 1], [2, 3]]);
    }

    #[test]
    fn a_pair_that_is_no_copy_starts_no_group() {
        assert!(clusters(2, &[(0, 1, 0.5)]).is_empty());
    }

    #[test]
    fn a_copy_joins_when_it_is_a_clone_of_half_the_group() {
        assert_eq!(clusters(4, &[(0, 1, 0.95), (1, 2, 0.8), (2, 3, 0.7)]), [[0, 1, 2]]);
    }
}
