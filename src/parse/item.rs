//! The things that are looked for in a shape, and the places where a shape can stand.

use std::ops::Range;

use super::shape::Shape;
use super::tree::{ShapeTree, Visit};
use crate::language::Role;
use crate::model::Control;

/// What code is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Functions,
    /// Functions and control blocks.
    Blocks,
    Counts,
}

/// Where a shape stands, which decides the contexts that it is tried in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// In a file or a namespace.
    Top,
    /// In a type.
    Member,
    /// First in an enumeration.
    Constants,
    /// In a function.
    Body,
    /// Anywhere; it is known to be one function.
    Function,
    /// In the braces of a node, by its place in the profile's `inside` table.
    Inside(u8),
}

impl Setting {
    /// A distinct number for each setting, for use in cache keys.
    pub fn number(self) -> u64 {
        match self {
            Self::Top => 0,
            Self::Member => 1,
            Self::Constants => 2,
            Self::Body => 3,
            Self::Function => 4,
            Self::Inside(index) => 5 + u64::from(index),
        }
    }

    pub fn contexts(self, shape: &Shape) -> impl Iterator<Item = &'static str> + use<> {
        let contexts = &shape.language.profile.contexts;
        let lists: [&[String]; 3] = match self {
            Self::Top => [&contexts.top, &contexts.member, &[]],
            Self::Member => [&contexts.member, &contexts.top, &[]],
            Self::Constants => [&contexts.constants, &[], &[]],
            Self::Body => [std::slice::from_ref(&contexts.body), &[], &[]],
            Self::Function => [&contexts.member, &contexts.top, &contexts.nested],
            Self::Inside(index) => {
                [contexts.inside.values().nth(index.into()).map_or(&[], std::slice::from_ref), &[], &[]]
            }
        };
        lists.into_iter().flatten().map(String::as_str)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    Block(Control),
    Type,
    Enumeration,
    Namespace,
    /// The arguments of a macro call, with their brackets.
    MacroArguments,
    /// A block that was emptied, with the setting to read its inside in; `None` if it never holds code.
    Hole(Option<Setting>),
}

/// The call that an anonymous function is an argument of.
#[derive(Clone, Debug)]
pub struct Caller {
    /// What is called, such as `app.get`.
    pub callee: Range<u32>,
    /// The first argument, if it is a string.
    pub title: Option<u32>,
    /// The name that the call's result is given to.
    pub result: Option<Range<u32>>,
}

/// Something found in a shape. Its ranges are positions in the shape, and none is empty.
#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub tokens: Range<u32>,
    pub name: Option<Range<u32>>,
    /// The names of the types that it belongs to without standing in them, as in `A::B::f`.
    pub owners: Vec<u32>,
    /// Where its body starts.
    pub body: Option<u32>,
    pub parameters: Option<u32>,
    pub caller: Option<Box<Caller>>,
    pub enclosing: Option<Control>,
    /// How many control structures are round it.
    pub nesting: u32,
}

impl Item {
    pub fn new(kind: ItemKind, tokens: Range<u32>) -> Self {
        Self {
            kind,
            tokens,
            name: None,
            owners: Vec::new(),
            body: None,
            parameters: None,
            caller: None,
            enclosing: None,
            nesting: 0,
        }
    }
}

/// The emptied block that a node is, if the profile says how to read its inside.
pub fn hole(tree: &ShapeTree, visit: &Visit) -> Option<Item> {
    let inside = visit.role.inside();
    let open = (inside.is_some() || visit.role.is(Role::Body)).then(|| tree.start(visit.node))?;
    tree.shape.is_empty_block(open).then(|| {
        let setting = inside.map_or(Setting::Body, Setting::Inside);
        let holds_code = setting.contexts(tree.shape).any(|context| !context.is_empty());
        Item::new(ItemKind::Hole(holds_code.then_some(setting)), open as u32..open as u32 + 2)
    })
}
