//! The commit graph, read once, from which every question of ancestry is answered.

use std::rc::Rc;

use git2::Oid;
use rustc_hash::{FxHashMap, FxHashSet};

use super::objects::{Header, Objects};
use crate::source::Error;
use crate::source::tags::{Ancestry, Bits};

/// Commits, numbered so that parents come before their children.
#[derive(Default)]
pub(super) struct CommitGraph {
    nodes: Vec<Node>,
    /// `None` while a commit's parents are still being read.
    numbers: FxHashMap<Oid, Option<usize>>,
}

struct Node {
    id: Oid,
    time: i64,
    parents: Vec<usize>,
}

impl CommitGraph {
    /// Reads `heads` and their ancestors, as far as a shallow clone's `boundary`.
    pub fn load(
        objects: &Objects<'_>,
        heads: impl IntoIterator<Item = Oid>,
        boundary: &FxHashSet<Oid>,
    ) -> Result<Self, Error> {
        enum Task {
            Read(Oid),
            Number(Oid, Header),
        }
        let mut graph = Self::default();
        let mut tasks: Vec<_> = heads.into_iter().map(Task::Read).collect();
        while let Some(task) = tasks.pop() {
            match task {
                Task::Read(id) if graph.numbers.contains_key(&id) => {}
                Task::Read(id) => {
                    graph.numbers.insert(id, None);
                    let mut header = objects.commit(id)?;
                    if boundary.contains(&id) {
                        header.parents.clear();
                    }
                    let at = tasks.len();
                    tasks.extend(header.parents.iter().rev().copied().map(Task::Read));
                    tasks.insert(at, Task::Number(id, header));
                }
                Task::Number(id, header) => {
                    let parents = header.parents.iter().filter_map(|parent| graph.node(*parent)).collect();
                    graph.numbers.insert(id, Some(graph.nodes.len()));
                    graph.nodes.push(Node { id, time: header.time, parents });
                }
            }
        }
        Ok(graph)
    }

    pub fn node(&self, id: Oid) -> Option<usize> {
        *self.numbers.get(&id)?
    }

    pub fn id(&self, node: usize) -> Oid {
        self.nodes[node].id
    }

    pub fn time(&self, node: usize) -> i64 {
        self.nodes[node].time
    }

    pub fn parents(&self, node: usize) -> impl Iterator<Item = usize> {
        self.nodes[node].parents.iter().copied()
    }

    pub fn roots(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|node| self.nodes[*node].parents.is_empty())
    }

    /// `node` and its first parents, newest first.
    pub fn first_parents(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parents.first().copied())
    }

    /// How distinct `commits` are related. They are known to the result by their positions.
    pub fn ancestry(&self, commits: &[usize]) -> Ancestry {
        Ancestry {
            dates: commits.iter().map(|node| self.time(*node)).collect(),
            ancestors: self.reach(commits, commits),
            roots: self.reach(commits, &self.roots().collect::<Vec<_>>()),
        }
    }

    /// For each of `commits`, the positions of the `marks` that it is or descends from.
    fn reach(&self, commits: &[usize], marks: &[usize]) -> Vec<Rc<Bits>> {
        let positions: FxHashMap<_, _> = marks.iter().copied().zip(0..).collect();
        let none = Rc::new(Bits::new(marks.len()));
        // Most commits add nothing to a parent's set, and share it.
        let mut sets: Vec<Rc<Bits>> = Vec::with_capacity(self.nodes.len());
        for (number, node) in self.nodes.iter().enumerate() {
            let mut set = none.clone();
            for other in node.parents.iter().map(|parent| &sets[*parent]) {
                if Rc::ptr_eq(&set, &none) || other.includes(&set) {
                    set = other.clone();
                } else if !set.includes(other) {
                    Rc::make_mut(&mut set).extend(other);
                }
            }
            if let Some(position) = positions.get(&number) {
                Rc::make_mut(&mut set).insert(*position);
            }
            sets.push(set);
        }
        commits.iter().map(|node| sets[*node].clone()).collect()
    }

    /// For every commit, how new its merge base with `tip` is, as a date and a depth. A commit
    /// always counts as newer than its parents, whatever their clocks said.
    pub fn merge_base_ages(&self, tip: usize) -> Vec<Option<(i64, usize)>> {
        let mut shared = vec![false; self.nodes.len()];
        shared[tip] = true;
        for node in (0..=tip).rev() {
            if shared[node] {
                self.nodes[node].parents.iter().for_each(|parent| shared[*parent] = true);
            }
        }
        let mut ages: Vec<Option<(i64, usize)>> = Vec::with_capacity(self.nodes.len());
        for (node, shared) in self.nodes.iter().zip(shared) {
            let inherited = node.parents.iter().filter_map(|parent| ages[*parent]).max();
            let own = inherited.map_or((node.time, 0), |(time, depth)| (time.max(node.time), depth + 1));
            ages.push(if shared { Some(own) } else { inherited });
        }
        ages
    }
}
