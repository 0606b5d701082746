//! The `[classes]` table of a profile: what the measures of classes and packages need.

use serde::Deserialize;

use super::Words;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClassRules {
    /// Stands in the head of a type that can have methods.
    pub keywords: Words,
    /// Those of them whose types are implemented, not inherited from.
    pub interfaces: Words,
    /// In a class's head, ends the list of its parents.
    pub not_parents: Words,
    /// Starts a package or a namespace. Without any, a file's package is its folder.
    pub namespace: Words,
    /// Starts a line that brings in another package's names.
    pub import: Words,
    /// If there are any, a member without one of these is not public, unless it is an interface's.
    pub public: Words,
    /// Otherwise these hide a member, or all after a label, as does a leading `_` where no types are declared.
    pub hidden: Words,
    /// Those of `keywords` whose members are hidden until a label says otherwise.
    pub hidden_at_first: Words,
    /// Whether a member is public if its name starts with a capital.
    pub public_by_capital: bool,
    /// Whether classes have parents.
    pub inheritance: bool,
    /// Whether variables are declared with their types, as a rule.
    pub declared_types: bool,
}
