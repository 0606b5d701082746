//! The pair graph that groups are made from. Each node, shortest first, is paired with the later
//! ones. One with [`CROWD`] clones or more keeps only that many pairs or, if its clones are copies,
//! becomes their centre and takes them out of the search. So the graph grows with the nodes, and
//! not with their square.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use rayon::prelude::*;

use super::CROWD;
use super::code::Node;
use super::compare::{Comparer, Likeness};
use super::index::Index;

/// How many of a node's first [`CROWD`] clones must be copies for it to become a centre.
const CENTRE_COPIES: usize = CROWD / 4;

/// Two nodes that are clones, the earlier first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pair {
    pub nodes: [u32; 2],
    pub likeness: Likeness,
    /// Kept once grouping has asked, since it costs more than finding the pair.
    is_copy: Option<bool>,
}

impl Pair {
    fn new(a: u32, b: u32, likeness: Likeness) -> Self {
        Self { nodes: [a.min(b), a.max(b)], likeness, is_copy: None }
    }

    /// See [`Comparer::is_copy`].
    pub fn is_copy(&mut self, nodes: &[Node], similarity: f64) -> bool {
        let [a, b] = self.nodes.map(|node| &*nodes[node as usize].code);
        *self.is_copy.get_or_insert_with(|| Comparer::new(a).is_copy(b, self.likeness, similarity))
    }
}

/// The pairs among a snapshot's nodes.
#[derive(Debug, Default)]
pub(super) struct Graph {
    pub pairs: Vec<Pair>,
    /// For each node, the centre that took it, or itself.
    pub centres: Vec<u32>,
    /// For each node, whether a crowd kept it from some comparisons. Among the others no pair is missing.
    pub crowded: Vec<bool>,
}

impl Graph {
    /// `successors` gives, for each node of `previous`, the node that now has its code.
    pub fn new(nodes: &[Node], similarity: f64, previous: &Graph, successors: &[Option<u32>]) -> Self {
        let finder = Finder::new(nodes, similarity, previous, successors);
        let count = nodes.len() as u32;
        let mut graph =
            Self { pairs: Vec::new(), centres: (0..count).collect(), crowded: vec![false; nodes.len()] };
        let mut next = 0;
        while let Some(centre) = graph.add_until_centre(&finder, next..count) {
            let pairs = finder.later_pairs(centre, usize::MAX, &graph.centres).into_par_iter();
            let copies: Vec<Pair> =
                pairs.filter_map(|mut pair| pair.is_copy(nodes, similarity).then_some(pair)).collect();
            for node in copies.iter().map(|pair| pair.nodes[1]).chain([centre]) {
                (graph.centres[node as usize], graph.crowded[node as usize]) = (centre, true);
            }
            graph.pairs.extend(copies);
            next = centre + 1;
        }
        graph
    }

    /// Adds the pairs of these nodes, up to the first that is a centre. Threads are handed the nodes
    /// in order, and what they find past a centre is thrown away, since the centre changes it.
    fn add_until_centre(&mut self, finder: &Finder, nodes: Range<u32>) -> Option<u32> {
        let centre = AtomicU32::new(nodes.end);
        let found: Vec<(u32, Vec<Pair>)> = (nodes.clone())
            .take_while(|&node| node < centre.load(Ordering::Relaxed))
            .filter(|&node| self.centres[node as usize] == node)
            .par_bridge()
            .map(|node| {
                let mut pairs = finder.later_pairs(node, CROWD, &self.centres);
                if finder.make_a_centre(&mut pairs) {
                    centre.fetch_min(node, Ordering::Relaxed);
                }
                (node, pairs)
            })
            .filter(|(_, pairs)| !pairs.is_empty())
            .collect();
        let centre = centre.into_inner();
        for (node, pairs) in found.into_iter().filter(|&(node, _)| node < centre) {
            self.crowded[node as usize] = pairs.len() == CROWD;
            self.pairs.extend(pairs);
        }
        nodes.contains(&centre).then_some(centre)
    }
}

/// Gives a node's pairs. A node is known if the previous graph had it outside any crowd, and
/// otherwise fresh. Two known nodes are never compared again.
struct Finder<'a> {
    nodes: &'a [Node],
    similarity: f64,
    is_fresh: Vec<bool>,
    fresh: Index<'a>,
    /// Every pair that has a known node, in order.
    with_known: Vec<Pair>,
}

impl<'a> Finder<'a> {
    fn new(nodes: &'a [Node], similarity: f64, previous: &Graph, successors: &[Option<u32>]) -> Self {
        let as_known = |old: u32| successors[old as usize].filter(|_| !previous.crowded[old as usize]);
        let mut is_fresh = vec![true; nodes.len()];
        (0..successors.len() as u32).filter_map(as_known).for_each(|node| is_fresh[node as usize] = false);
        let (fresh, known): (Vec<u32>, Vec<u32>) =
            (0..nodes.len() as u32).partition(|&node| is_fresh[node as usize]);
        let fresh = Index::new(nodes, &fresh, similarity);

        let kept =
            |pair: &Pair| Some(Pair { nodes: [as_known(pair.nodes[0])?, as_known(pair.nodes[1])?], ..*pair });
        let mut with_known: Vec<Pair> = previous.pairs.iter().filter_map(kept).collect();
        with_known.par_extend(known.par_iter().with_max_len(64).flat_map_iter(|&node| {
            let clones = fresh.clones_of(node, usize::MAX, |_| true);
            clones.into_iter().map(move |(other, likeness)| Pair::new(node, other, likeness))
        }));
        with_known.par_sort_unstable_by_key(|pair| pair.nodes);
        Self { nodes, similarity, is_fresh, fresh, with_known }
    }

    /// A node's first `limit` pairs with later nodes that no centre has taken.
    fn later_pairs(&self, node: u32, limit: usize, centres: &[u32]) -> Vec<Pair> {
        let is_free = |other: u32| centres[other as usize] == other;
        let known = &self.with_known[self.with_known.partition_point(|pair| pair.nodes[0] < node)..];
        let known = known.iter().take_while(|pair| pair.nodes[0] == node);
        let mut pairs: Vec<Pair> = known.filter(|pair| is_free(pair.nodes[1])).copied().collect();
        if self.is_fresh[node as usize] {
            let clones = self.fresh.clones_of(node, limit, is_free);
            pairs.extend(clones.into_iter().map(|(other, likeness)| Pair::new(node, other, likeness)));
            pairs.sort_unstable_by_key(|pair| pair.nodes);
        }
        pairs.truncate(limit);
        pairs
    }

    /// Whether a node's first pairs make it a centre.
    fn make_a_centre(&self, pairs: &mut [Pair]) -> bool {
        pairs.len() == CROWD && {
            let answers = pairs.iter_mut().map(|pair| pair.is_copy(self.nodes, self.similarity));
            answers.filter(|&is_copy| is_copy).take(CENTRE_COPIES).count() == CENTRE_COPIES
        }
    }
}
