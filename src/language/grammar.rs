//! A tree-sitter grammar with the profile's node kinds resolved to a table. A table costs
//! microseconds to build, where compiling a query can cost a good part of a second.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::{Construct, Profile};
use crate::model::Control;

/// What a kind of node stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A fragment, if it has a body.
    Function,
    /// A fragment, if its body is in braces.
    Lambda,
    /// Holds functions and is a part of their scope.
    Type,
    /// A type whose body starts with constants.
    Enumeration,
    /// Holds functions and is no part of their scope.
    Namespace,
    /// A macro call. The grammar leaves its arguments as tokens, among which there may be functions.
    MacroCall,
    /// A body, even where no `body` field says so.
    Body,
    /// Stands round a function and starts its signature, like `template <…>`.
    Prefix,
    /// Is looked through on the way to a name.
    Wrapper,
    /// A name of several tokens, like `operator==`.
    CompoundName,
    /// Stands in a parameter list and is no parameter.
    NotParameter,
    /// Names the anonymous function in it.
    Binding,
    /// Its braces hold code that parses in the context with this place in the profile's `inside` table.
    Inside(u8),
    /// A control structure.
    Control(Control),
    /// An `else if` that is a node of its own.
    ElseIf,
    Statement,
    /// Each of its children is a statement.
    StatementList,
    Call,
    /// A decision point that is no control structure, unless it is the default case.
    Decision,
    /// Its `&&`, `||`, `and` and `or` are decision points.
    Logic,
    /// Declares names, which `syntax.declarations` says where to find.
    Declaration,
    /// What the `[syntax]` table says of it.
    Syntax(Construct),
}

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
