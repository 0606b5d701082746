//! What the kinds of node in a grammar stand for.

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

/// What a kind of node is lowered to. A node without one keeps all its tokens, and is read as an
/// operation if its children look like one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    /// Statements or members, usually in braces.
    Block,
    /// Rows in braces, with commas between them: an array, an object or an initialiser.
    List,
    /// `if` or `else if`.
    Branch,
    Loop,
    /// Any other statement with a head and a body.
    Compound,
    /// A compound or a clause that cleans up however its code is left, such as `finally`.
    Cleanup,
    /// A later part of a compound, such as `else` or `catch`.
    Clause,
    /// A label, with what follows it.
    Case,
    Function,
    /// A class, a namespace or the like.
    Type,
    /// Only an expression, whatever other role it has.
    Expression,
    Parentheses,
    Arguments,
    Parameters,
    Cast,
    /// A type, a modifier or an annotation.
    Annotation,
    /// Starts with a name that is no variable's, as a keyword argument does.
    Named,
    /// Does nothing.
    Empty,
}
