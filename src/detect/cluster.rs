//! Partitions the pair graph. The closest copies join first, and two clusters join only when at least
//! half of the pairs between them are clones, so that chains of loose pairs make no giant group.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::code::Likeness;

/// A clone pair of two nodes. Nodes are numbered by content, which settles ties.
pub(super) struct Edge {
    pub nodes: [u32; 2],
    pub likeness: Likeness,
    /// Which of the caller's pairs it is.
    pub pair: u32,
}

/// For each node, a number that it shares with the others of its cluster. A cluster depends on its
/// own component of the graph alone. Every edge counts as a pair, but only one that `is_copy` joins
/// clusters.
pub(super) fn partition(
    nodes: usize,
    edges: &mut [Edge],
    mut is_copy: impl FnMut(&Edge) -> bool,
) -> Vec<u32> {
    edges.par_sort_unstable_by_key(|edge| {
        (Reverse((edge.likeness.blinded + edge.likeness.real).to_bits()), edge.nodes)
    });
    let mut cluster_of: Vec<u32> = (0..nodes as u32).collect();
    let mut members: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    let mut links: Vec<FxHashMap<u32, u32>> = vec![FxHashMap::default(); nodes];
    for &Edge { nodes: [a, b], .. } in edges.iter() {
        links[a as usize].insert(b, 1);
        links[b as usize].insert(a, 1);
    }
    for edge in edges.iter() {
        let [a, b] = edge.nodes.map(|node| cluster_of[node as usize]);
        if a == b {
            continue;
        }
        let size = |cluster| members.get(&cluster).map_or(1, Vec::len);
        if 2 * (links[a as usize][&b] as usize) < size(a) * size(b) || !is_copy(edge) {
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
        let moved = members.remove(&gone).unwrap_or_else(|| vec![gone]);
        moved.iter().for_each(|&node| cluster_of[node as usize] = kept);
        members.entry(kept).or_insert_with(|| vec![kept]).extend(moved);
    }
    cluster_of
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clusters(nodes: usize, pairs: &[(u32, u32, f32)]) -> Vec<u32> {
        let edge = |&(a, b, share)| Edge {
            nodes: [a, b],
            pair: 0,
            likeness: Likeness { blinded: share, real: share },
        };
        partition(nodes, &mut pairs.iter().map(edge).collect::<Vec<_>>(), |edge| edge.likeness.real > 0.6)
    }

    #[test]
    fn a_loose_link_does_not_chain_two_close_pairs() {
        assert_eq!(clusters(4, &[(0, 1, 0.95), (1, 2, 0.7), (2, 3, 0.9)]), [0, 0, 2, 2]);
    }

    #[test]
    fn a_pair_that_is_no_copy_starts_no_group() {
        assert_eq!(clusters(2, &[(0, 1, 0.5)]), [0, 1]);
    }

    #[test]
    fn a_copy_joins_when_it_is_a_clone_of_half_the_group() {
        assert_eq!(clusters(4, &[(0, 1, 0.95), (1, 2, 0.8), (2, 3, 0.7)]), [0, 0, 0, 3]);
    }
}
