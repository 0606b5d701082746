//! The `[syntax]` table of a profile: what `syntax` needs to lower code to its normal form.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Construct, Role, Words};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SyntaxRules {
    /// Text to put round the inside of a `switch`, in place of `%`.
    pub case_contexts: Vec<String>,
    /// The same for the inside of a type, besides `contexts.member`.
    pub member_contexts: Vec<String>,
    /// The same for one row of a list.
    pub row_contexts: Vec<String>,
    blocks: Words,
    lists: Words,
    compounds: Words,
    cleanups: Words,
    clauses: Words,
    cases: Words,
    expressions: Words,
    parentheses: Words,
    arguments: Words,
    parameters: Words,
    casts: Words,
    types: Words,
    named: Words,
    empty: Words,
    /// The keywords of types whose values cannot be null.
    pub value_types: Words,
    /// Nodes that declare names, each with the field that holds them, or `*` for any child.
    pub declarations: BTreeMap<String, String>,
    pub words: SyntaxWords,
}

impl SyntaxRules {
    pub(super) fn kinds(&self) -> impl Iterator<Item = (&str, Role)> {
        let lists = [
            (&self.blocks, Construct::Block),
            (&self.lists, Construct::List),
            (&self.compounds, Construct::Compound),
            (&self.cleanups, Construct::Cleanup),
            (&self.clauses, Construct::Clause),
            (&self.cases, Construct::Case),
            (&self.expressions, Construct::Expression),
            (&self.parentheses, Construct::Parentheses),
            (&self.arguments, Construct::Arguments),
            (&self.parameters, Construct::Parameters),
            (&self.casts, Construct::Cast),
            (&self.types, Construct::Annotation),
            (&self.named, Construct::Named),
            (&self.empty, Construct::Empty),
        ];
        let listed = lists
            .into_iter()
            .flat_map(|(kinds, construct)| kinds.iter().map(move |kind| (kind, Role::Syntax(construct))));
        listed.chain(self.declarations.keys().map(|kind| (kind.as_str(), Role::Declaration)))
    }
}

/// What keywords and operators mean. Arithmetic, `<` and its relatives, `+=` and `++` are spelt alike in
/// every language, and are not listed.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SyntaxWords {
    pub and: Words,
    pub or: Words,
    pub not: Words,
    /// Pairs of a test and its opposite. An operator of two words is written as one.
    pub equalities: Words,
    /// What stands between an object and its member.
    pub member: Words,
    pub assign: Words,
    /// Values for which `x == value` is the same test as `!x`. Without any, `&&` and `||` give an operand.
    pub falsy: Words,
    pub r#return: Words,
    pub r#continue: Words,
    pub throw: Words,
    /// Other ways to leave a block.
    pub exits: Words,
    /// Ends a label that the next statements follow.
    pub case: Words,
    /// Ends a label that owns what follows it.
    pub arm: Words,
    /// A variable that is declared with one of these cannot be assigned to.
    pub constant: Words,
    /// If there are any, a variable that is declared without one of these cannot be assigned to.
    pub mutable: Words,
    /// Hides a declaration from other files or types.
    pub private: Words,
    /// Makes a declared type a pointer, an array or nullable.
    pub pointer: Words,
    pub void: Words,
    /// Stands for a type that the compiler works out.
    pub inferred: Words,
    /// The object that a method is called on.
    pub receiver: Words,
    /// The same as an instance of its parent type.
    pub parent: Words,
    pub r#await: Words,
    pub r#async: Words,
    /// Returns the error that the value before it holds.
    pub propagate: Words,
    /// Starts a statement that cleans up when its block or function is left.
    pub defer: Words,
    /// An operator that frees memory.
    pub release: Words,
    /// Starts a declaration that gives a type another name.
    pub alias: Words,
    /// Makes a statement outside all functions one that brings in names from elsewhere.
    pub import: Words,
    /// Stands right before a type's name where members are declared for it.
    pub declares_type: Words,
    pub leading_zero_is_octal: bool,
    /// Whether `'a'` and `"a"` are the same.
    pub either_quote: bool,
    /// Whether `a += b` may change an object that `a = a + b` would copy.
    pub updates_in_place: bool,
    /// Whether a function's last expression is its result.
    pub last_value_is_result: bool,
    /// Whether a method may name the members of its own type without a receiver.
    pub members_need_no_receiver: bool,
    /// Whether the files of a folder see one another's names.
    pub folder_is_namespace: bool,
}
