//! The fields that a function uses and the methods that it calls, as far as the function alone can say.

use std::ops::Range;

use crate::model::{Kind, ParsedFile};
use crate::syntax::{Node, Op, Syntax};

/// What a member is looked for in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Receiver {
    /// The name has no receiver before it. It may be a member of an enclosing class, or a type.
    Implied,
    This,
    /// A variable or a cast, by the token id of its type's name.
    Typed(u32),
    /// What an earlier access gives, by its index.
    Result(usize),
    Unknown,
}

/// A use of a name that is no local variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub receiver: Receiver,
    pub name: u32,
    /// How many a call has.
    pub arguments: Option<usize>,
}

/// The name that a written type goes by: its last before any arguments.
pub fn type_name(file: &ParsedFile, tokens: Range<usize>) -> Option<u32> {
    let all = file.all_tokens();
    tokens
        .take_while(|&at| all.text(at) != "<")
        .filter(|&at| all.kinds[at] == Kind::NAME)
        .last()
        .map(|at| all.ids[at])
}

/// The accesses of a function, each after those that it builds on.
pub fn accesses(syntax: &Syntax) -> Vec<Access> {
    let mut reader = AccessReader { syntax, statement: 0, found: Vec::new() };
    for (at, statement) in syntax.statements.iter().enumerate().filter(|&(at, _)| !syntax.is_signature(at)) {
        reader.statement = at;
        reader.value(&statement.head, None);
    }
    reader.found
}

struct AccessReader<'a> {
    syntax: &'a Syntax,
    statement: usize,
    found: Vec<Access>,
}

impl AccessReader<'_> {
    fn note(&mut self, receiver: Receiver, name: u32, arguments: Option<usize>) -> Receiver {
        self.found.push(Access { receiver, name, arguments });
        Receiver::Result(self.found.len() - 1)
    }

    /// Notes the accesses in an expression, which is called if there are `arguments`, and says what it gives.
    fn value(&mut self, node: &Node, arguments: Option<usize>) -> Receiver {
        let (syntax, words) = (self.syntax, self.syntax.words());
        let first_word = |node: &Node| node.walk().find(|inner| inner.op.is_word()).map(|word| word.id);
        match (node.op, &node.children[..]) {
            (Op::Name | Op::Symbol, _) if arguments.is_some() && words.parent.has(node.id) => {
                self.note(Receiver::Unknown, node.id, arguments)
            }
            (Op::Name | Op::Symbol, _) if words.receiver.has(node.id) || words.parent.has(node.id) => {
                Receiver::This
            }
            (Op::Name, _) => match syntax.local_at(node.id, self.statement) {
                Some(local) => type_name(&syntax.file, local.declared_type.clone())
                    .map_or(Receiver::Unknown, Receiver::Typed),
                None => self.note(Receiver::Implied, node.id, arguments),
            },
            (Op::Member, [object, member]) => {
                let receiver = self.value(object, None);
                first_word(member).map_or(Receiver::Unknown, |name| self.note(receiver, name, arguments))
            }
            (Op::Call, [callee, rest @ ..]) => {
                rest.iter().for_each(|argument| _ = self.value(argument, None));
                match (callee.op, first_word(callee)) {
                    (Op::Name | Op::Member, _) | (_, None) => self.value(callee, Some(rest.len())),
                    // `new T(…)`, or a call with type arguments.
                    (_, Some(name)) => self.note(Receiver::Implied, name, Some(rest.len())),
                }
            }
            (Op::Cast, [to, value]) => {
                self.value(value, None);
                first_word(to).map_or(Receiver::Unknown, Receiver::Typed)
            }
            (Op::Type, _) => Receiver::Unknown,
            // An element of an array, or a dereference, goes by the name of the same type.
            (op, children) => {
                let values: Vec<_> = children.iter().map(|child| self.value(child, None)).collect();
                let first = values.into_iter().find(|&value| op == Op::Other && value != Receiver::Unknown);
                first.unwrap_or(Receiver::Unknown)
            }
        }
    }
}
