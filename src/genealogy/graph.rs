//! Genealogies as a graph: a node for each group in each release, linked from the predecessor's.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

use crate::model::{GenealogyId, History};

/// One genealogy's group in one release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node {
    /// An index into [`History::releases`].
    pub release: usize,
    /// The group's genealogy.
    pub genealogy: GenealogyId,
}

/// Groups, linked where they share lineages.
pub struct Graph(DiGraph<Node, ()>);

impl Graph {
    /// The graph of a whole history.
    pub fn new(history: &History) -> Self {
        let mut graph = DiGraph::new();
        let mut first_nodes = Vec::with_capacity(history.releases.len());
        for (release, record) in history.releases.iter().enumerate() {
            first_nodes.push(graph.node_count());
            for group in &record.groups {
                let node = graph.add_node(Node { release, genealogy: group.genealogy });
                let Some(predecessor) = record.info.predecessor else { continue };
                let parents = record.step(group.genealogy).map_or(&[][..], |step| &step.parents);
                for &parent in [group.genealogy].iter().chain(parents) {
                    if let Some(at) = history.releases[predecessor].position(parent) {
                        graph.add_edge(NodeIndex::new(first_nodes[predecessor] + at), node, ());
                    }
                }
            }
        }
        Self(graph)
    }

    /// Every link, as (earlier, later).
    pub fn links(&self) -> impl Iterator<Item = (Node, Node)> + '_ {
        self.0.edge_references().map(|edge| (self.0[edge.source()], self.0[edge.target()]))
    }

    /// The other genealogies that splits and merges connect with this one, however remotely, sorted.
    pub fn relatives(&self, genealogy: GenealogyId) -> Vec<GenealogyId> {
        let mut families = UnionFind::new(self.0.node_count());
        self.0.edge_references().for_each(|edge| _ = families.union(edge.source(), edge.target()));
        let mut ids: FxHashMap<NodeIndex, Vec<GenealogyId>> = FxHashMap::default();
        for node in self.0.node_indices() {
            let family = ids.entry(families.find_mut(node)).or_default();
            if !family.contains(&self.0[node].genealogy) {
                family.push(self.0[node].genealogy);
            }
        }
        let mut relatives: Vec<_> =
            ids.into_values().filter(|family| family.contains(&genealogy)).flatten().collect();
        relatives.retain(|&id| id != genealogy);
        relatives.sort_unstable();
        relatives.dedup();
        relatives
    }
}
