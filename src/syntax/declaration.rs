//! The names that a statement declares, with their types.

use std::ops::Range;

use super::tree::{Field, Tree};
use crate::language::Construct;
use crate::model::Kind;
use crate::parse::{Shape, View};

/// A variable, a parameter, a field, a function or a type.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// Its name's token id.
    pub name: u32,
    /// The file's token that names it.
    pub token: usize,
    /// The statement that declares it.
    pub statement: usize,
    /// The file's tokens of its declared type, or of a function's result; empty if none is written.
    pub declared_type: Range<usize>,
    /// Whether it is a pointer to that type, an array of it, or nullable.
    pub is_pointer: bool,
    /// Whether it cannot be assigned to.
    pub is_constant: bool,
    /// Whether other files or types cannot see it.
    pub is_private: bool,
    pub is_parameter: bool,
    pub is_function: bool,
}

/// Gathers the declarations in the head of one statement.
pub(super) struct Declarations<'a> {
    pub view: &'a View<'a>,
    pub shape: &'a Shape,
    /// The file's token that the view starts with.
    pub offset: usize,
    pub statement: usize,
    /// The view's token that the statement starts with.
    pub start: usize,
    pub found: &'a mut Vec<Declaration>,
}

impl Declarations<'_> {
    /// Looks through some children of `parent`, and the trees in them.
    pub fn gather(&mut self, parent: Option<&Tree>, trees: &[&Tree]) {
        trees.iter().for_each(|tree| self.visit(parent, None, tree, None));
    }

    /// `parameter` is the view's token at which the parameter that holds the tree starts.
    fn visit(
        &mut self,
        parent: Option<&Tree>,
        grandparent: Option<&Tree>,
        tree: &Tree,
        parameter: Option<usize>,
    ) {
        if let Some(parent) = parent.filter(|_| tree.declared) {
            // `struct point` without a body only uses the name.
            let is_mention = parent.is(Construct::Type) && parent.child(Field::Body).is_none();
            let typed = parent.child(Field::Type).or_else(|| {
                grandparent.filter(|it| it.construct.is_none()).and_then(|it| it.child(Field::Type))
            });
            let is_function = parent.is(Construct::Function) && parent.child(Field::Name).is_some()
                || has_parameters(tree)
                || tree.field == Field::Name && parent.children.iter().any(|it| it.is(Construct::Parameters));
            if !is_mention {
                self.names(tree, tree, typed.filter(|typed| !typed.declared), parameter, is_function);
            }
        }
        if !tree.is(Construct::Block) && !tree.is(Construct::List) {
            for child in &tree.children {
                let own =
                    tree.is(Construct::Parameters).then(|| self.shape.index(child.positions.start as usize));
                self.visit(Some(tree), parent, child, own.or(parameter));
            }
        }
    }

    /// Declares the names in `tree`, which is a part of `whole`.
    fn names(
        &mut self,
        whole: &Tree,
        tree: &Tree,
        typed: Option<&Tree>,
        parameter: Option<usize>,
        is_function: bool,
    ) {
        let (view, words) = (self.view, &self.view.language.profile.syntax.words);
        let first = self.shape.index(tree.positions.start as usize);
        if tree.positions.len() > 1 {
            let starts = |child: &Tree| self.shape.index(child.positions.start as usize);
            let reaches_into = |child: &Tree| {
                let at = starts(child);
                words.member.has(view.tokens.ids[at]) || view.kinds[at] == Kind::OPEN_BRACKET
            };
            let named: Vec<&Tree> = tree.children.iter().filter(|child| child.field == Field::Name).collect();
            let parts = match named.is_empty() {
                true if tree.children.iter().skip(1).any(reaches_into) => Vec::new(),
                true => tree.children.iter().filter(|child| child.field == Field::None).collect(),
                false => named,
            };
            return parts.into_iter().for_each(|part| self.names(whole, part, typed, parameter, is_function));
        }
        if view.kinds[first] != Kind::NAME {
            return;
        }
        let declared_type = typed.map_or(first..first, |typed| self.shape.tokens(&typed.positions));
        let before = &view.tokens.ids[parameter.unwrap_or(self.start).min(first)..first];
        let own = self.shape.tokens(&whole.positions).start.min(first)..(first + 2).min(view.tokens.len());
        let is_pointer =
            declared_type.clone().take(32).chain(own).any(|at| words.pointer.has(view.tokens.ids[at]));
        let said = |list: &crate::language::Words| before.iter().take(64).any(|&id| list.has(id));
        // In `const char *p` it is the characters that are constant.
        let points_at_constant = is_pointer && view.language.profile.tokens.macros;
        self.found.push(Declaration {
            name: view.tokens.ids[first],
            token: self.offset + first,
            statement: self.statement,
            declared_type: self.offset + declared_type.start..self.offset + declared_type.end,
            is_pointer,
            is_constant: match words.mutable.ids().is_empty() {
                true => said(&words.constant) && !points_at_constant,
                false => !said(&words.mutable),
            },
            is_private: said(&words.private),
            is_parameter: parameter.is_some(),
            is_function: is_function && parameter.is_none(),
        });
    }
}

/// Whether a declarator declares a function.
fn has_parameters(tree: &Tree) -> bool {
    let mut declarators = std::iter::successors(Some(tree), |tree| tree.child(Field::Name));
    declarators.any(|tree| tree.children.iter().any(|child| child.is(Construct::Parameters)))
}
