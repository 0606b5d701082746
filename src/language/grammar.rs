//! A tree-sitter grammar with the profile's node kinds resolved to a table. A table costs
//! microseconds to build, where compiling a query can cost a good part of a second.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::{Construct, Profile, Role};
use crate::model::Control;

/// All the roles of one kind of node.
#[derive(Clone, Copy, Debug)]
pub struct NodeRole<'a>(&'a [Role]);

impl NodeRole<'_> {
    pub fn is(self, role: Role) -> bool {
        self.0.contains(&role)
    }

    pub fn control(self) -> Option<Control> {
        self.0.iter().find_map(|role| match role {
            Role::Control(control) => Some(*control),
            _ => None,
        })
    }

    pub fn inside(self) -> Option<u8> {
        self.0.iter().find_map(|role| match role {
            Role::Inside(index) => Some(*index),
            _ => None,
        })
    }

    pub fn construct(self) -> Option<Construct> {
        self.0.iter().find_map(|role| match role {
            Role::Syntax(construct) => Some(*construct),
            _ => None,
        })
    }

    /// Whether it plays no part in finding and counting fragments.
    pub fn is_none(self) -> bool {
        self.0.iter().all(|role| matches!(role, Role::Syntax(_) | Role::Declaration))
    }
}

pub struct Grammar {
    pub tree_sitter: tree_sitter::Language,
    /// By node kind id.
    roles: Vec<Vec<Role>>,
}

impl Grammar {
    pub(super) fn new(tree_sitter: tree_sitter::Language, profile: &Profile) -> Self {
        let mut by_name: FxHashMap<&str, Vec<Role>> = FxHashMap::default();
        for (kind, role) in profile.kinds() {
            by_name.entry(kind).or_default().push(role);
        }
        let roles_of = |id| {
            let kind = tree_sitter.node_kind_for_id(id).filter(|_| tree_sitter.node_kind_is_named(id));
            kind.and_then(|kind| by_name.get(kind)).cloned().unwrap_or_default()
        };
        let roles = (0..tree_sitter.node_kind_count() as u16).map(roles_of).collect();
        Self { tree_sitter, roles }
    }

    pub fn role(&self, node: Node) -> NodeRole<'_> {
        NodeRole(self.roles.get(usize::from(node.kind_id())).map_or(&[], Vec::as_slice))
    }
}
