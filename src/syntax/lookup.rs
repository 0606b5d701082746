//! Looks names and types up from one place in the code. There is no compiler behind it, so `None` means
//! that the answer is not known.

use std::ops::Range;

use super::{Codebase, Declaration, Lowered, Node, Op, StatementKind, Syntax};
use crate::language;
use crate::model::{Digest, Kind, token_id};

/// The most types that are looked through for a member, parents included.
const MOST_TYPES: usize = 24;
/// The most files that are parsed to find one type or method.
const MOST_FILES: usize = 6;

/// A declared type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// Its name, without package and arguments.
    pub name: u32,
    /// Equal for types that are written alike.
    pub spelling: u64,
    pub is_pointer: bool,
}

impl Type {
    fn named(name: u32) -> Self {
        Self { name, spelling: Digest::default().tokens(&[name]).finish(), is_pointer: false }
    }

    /// The type that a declaration gives, or a function's result.
    pub fn of(syntax: &Syntax, declaration: &Declaration) -> Option<Self> {
        let (tokens, written) = (&syntax.file.tokens, declaration.declared_type.clone());
        let names = || written.clone().filter(|&at| tokens.kinds[at] == Kind::NAME);
        // What follows the name, such as `<T>` or a body, starts with something other than a member operator.
        let mut last = names().find(|&at| !syntax.text(at).starts_with('\''))?;
        let joins = |at: usize| syntax.words().member.has(tokens.ids[at]) || tokens.kinds[at] == Kind::NAME;
        while last + 1 < written.end && joins(last + 1) {
            last += 1;
        }
        let ids: Vec<u32> = names().take(16).map(|at| tokens.ids[at]).collect();
        let spelling = Digest::default().tokens(&ids).finish();
        let known = !syntax.words().inferred.has(tokens.ids[last]);
        known.then_some(Self { name: tokens.ids[last], spelling, is_pointer: declaration.is_pointer })
    }
}

/// Where a type's members are written down.
#[derive(Clone, Copy)]
struct Body<'a> {
    outline: &'a Syntax,
    statement: usize,
    /// The token of its name.
    token: usize,
}

impl<'a> Body<'a> {
    fn tokens(&self) -> Range<usize> {
        self.outline.statements[self.statement].extent.clone()
    }

    fn member(&self, name: u32) -> Option<&'a Declaration> {
        let own = self.statement;
        let inside = own..self.outline.statements[own].end;
        let is_member = |it: &&Declaration| {
            it.name == name
                && inside.contains(&it.statement)
                && it.token != self.token
                && (!it.is_parameter || it.statement == own)
        };
        self.outline.declarations.iter().find(is_member)
    }

    /// Whether the two are different types of one name. The parts of one type never declare a field twice.
    fn rivals(&self, other: &Self) -> bool {
        let is_own = |it: &&Declaration| self.outline.statements[it.statement].parent == Some(self.statement);
        let mut fields =
            self.outline.declarations.iter().filter(is_own).filter(|it| !it.is_function && !it.is_parameter);
        fields.any(|field| other.member(field.name).is_some_and(|it| !it.is_function))
    }

    /// Whether a method assigns to the member, which is how some languages declare one.
    fn assigns(&self, name: u32) -> bool {
        let words = self.outline.words();
        let sets = |ids: &[u32]| ids[2] == name && words.receiver.has(ids[0]) && words.assign.has(ids[3]);
        self.outline.file.tokens.ids[self.tokens()].windows(4).any(sets)
    }

    /// The types whose members it has too: those in its heading, and those that it embeds.
    fn parents(&self) -> impl Iterator<Item = u32> + use<'a> {
        let (outline, own) = (self.outline, self.statement);
        let embeds = move |&at: &usize| {
            let terms = &outline.statements[at].terms;
            at == own || terms.len() == 1 || terms.iter().all(|term| term.in_type)
        };
        let terms =
            (own..outline.statements[own].end).filter(embeds).flat_map(|at| &outline.statements[at].terms);
        terms.filter(|term| matches!(term.op, Op::Name | Op::Field)).map(|term| term.id)
    }
}

/// A place from which names are looked up.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// The tree in which other files are looked for.
    pub codebase: &'a Codebase<'a>,
    pub file: &'a Lowered,
    /// The function, or the file's outline.
    pub syntax: &'a Syntax,
    pub statement: usize,
}

impl<'a> Scope<'a> {
    /// The types round the function, innermost first.
    pub fn owners(&self) -> Vec<Type> {
        let function = self.file.function_at(self.syntax.tokens.start).filter(|_| self.syntax.is_function);
        let names = function.into_iter().flat_map(|function| function.scope.rsplit('.'));
        names.filter(|name| !name.is_empty()).map(|name| Type::named(token_id(name.as_bytes()))).collect()
    }

    /// The declarations of one type: in this file, and in the nearest folder that has any.
    fn bodies(&self, name: u32) -> Vec<Body<'a>> {
        let declared = |file: &'a Lowered| {
            let outline = file.outline();
            let is_type = move |it: &&Declaration| {
                let statement = &outline.statements[it.statement];
                let first = outline.file.tokens.ids[statement.extent.start];
                let has_body = statement.end > it.statement + 1 || statement.kind == StatementKind::Type;
                it.name == name
                    && !it.is_function
                    && !it.is_parameter
                    && (has_body || outline.words().alias.has(first))
            };
            let headed = outline.declarations.iter().filter(is_type).map(|it| (it.statement, it.token));
            // In `typedef struct { … } name;` the name follows the statement that holds the members.
            let after = move |statement: usize| {
                let (tokens, Range { start, end }) =
                    (&outline.file.tokens, outline.statements[statement].extent.clone());
                let is_named = start < end
                    && tokens.ids.get(end) == Some(&name)
                    && tokens.kinds[end - 1] == Kind::CLOSE_BRACE;
                (is_named && outline.words().alias.has(tokens.ids[start])).then_some((statement, end))
            };
            let all = headed.chain((0..outline.statements.len()).filter_map(after));
            all.map(move |(statement, token)| Body { outline, statement, token })
        };
        let (own, files) = (&self.file.source, self.codebase.files());
        let mut bodies: Vec<Body<'a>> = declared(self.file).collect();
        let in_own_file = bodies.len();
        let nearness = |at: usize| shared_folders(&files[at].path, &own.path);
        let mut others: Vec<usize> = self.codebase.declaring(name).to_vec();
        others.retain(|&at| files[at].path != own.path && files[at].parsed.family == own.parsed.family);
        others.sort_by_key(|&at| std::cmp::Reverse(nearness(at)));
        let mut least = (!bodies.is_empty()).then(|| shared_folders(&own.path, &own.path));
        for at in others.into_iter().take(MOST_FILES) {
            if least.is_some_and(|least| nearness(at) < least) {
                break;
            }
            let theirs: Vec<Body<'a>> = declared(self.codebase.file(at)).collect();
            if !bodies[..in_own_file].iter().any(|own| theirs.iter().any(|it| own.rivals(it))) {
                bodies.extend(theirs);
            }
            least = least.or((!bodies.is_empty()).then(|| nearness(at)));
        }
        bodies
    }

    /// A type's declarations and its ancestors', nearest first.
    fn lineage(&self, of: Type) -> Vec<Body<'a>> {
        let (mut names, mut bodies) = (vec![of.name], Vec::new());
        for at in 0..MOST_TYPES {
            let Some(&name) = names.get(at) else { break };
            let own = self.bodies(name);
            for parent in own.iter().flat_map(Body::parents) {
                if !names.contains(&parent) {
                    names.push(parent);
                }
            }
            bodies.extend(own);
        }
        bodies
    }

    /// The declaration of a type's field or method, and the outline that holds it.
    pub fn member(&self, of: Type, name: u32) -> Option<(&'a Syntax, &'a Declaration)> {
        self.lineage(of).into_iter().find_map(|body| Some((body.outline, body.member(name)?)))
    }

    /// Whether a type surely has a member.
    pub fn declares(&self, of: Type, name: u32) -> bool {
        self.lineage(of).iter().any(|body| body.member(name).is_some() || body.assigns(name))
            || self.method(of, name).is_some()
    }

    /// Whether a type may have a member. `None` if the tree does not declare the type.
    pub fn may_have(&self, of: Type, name: u32) -> Option<bool> {
        let bodies = self.lineage(of);
        let mentions = |body: &Body<'_>| {
            let ids = &body.outline.file.tokens.ids;
            // `other.name` says nothing of this type.
            let is_own = |at: usize| {
                let words = body.outline.words();
                !words.member.has(ids[at - 1]) || words.receiver.has(ids[at.saturating_sub(2)])
            };
            body.tokens().skip(1).any(|at| ids[at] == name && is_own(at))
        };
        (!bodies.is_empty()).then(|| bodies.iter().any(mentions) || self.method(of, name).is_some())
    }

    /// A function of this name that belongs to a type, wherever it is defined.
    pub fn method(&self, of: Type, name: u32) -> Option<&'a Syntax> {
        let in_file = |file: &'a Lowered| {
            let function = file.functions().find(|it| {
                let owner = it.scope.rsplit('.').next().unwrap_or_default();
                token_id(it.name.as_bytes()) == name && token_id(owner.as_bytes()) == of.name
            })?;
            Some(file.syntax_at(function.tokens.start as usize))
        };
        let (named, typed) = (self.codebase.mentioning(name), self.codebase.mentioning(of.name));
        let others = named.iter().copied().filter(|at| typed.binary_search(at).is_ok());
        in_file(self.file).or_else(|| others.take(MOST_FILES).find_map(|at| in_file(self.codebase.file(at))))
    }

    /// The function that a call calls, if this file or the type of its receiver defines it.
    pub fn called(&self, call: &Node) -> Option<&'a Syntax> {
        let (name, target) = (call.callee()?.id, &call.children[0]);
        if target.op == Op::Member {
            return self.method(self.type_of(&target.children[0])?, name);
        }
        let function = self.file.functions().find(|it| token_id(it.name.as_bytes()) == name)?;
        Some(self.file.syntax_at(function.tokens.start as usize))
    }

    /// Whether a type is, or descends from, another.
    pub fn inherits(&self, of: Type, from: Type) -> bool {
        self.lineage(of).iter().any(|body| body.outline.file.tokens.ids[body.token] == from.name)
    }

    /// Whether no value of a type can be null.
    pub fn is_value(&self, of: Type) -> bool {
        let profile = &language::get(self.syntax.file.language).profile;
        let by_keyword = |body: &Body<'_>| {
            let heading = &body.outline.file.tokens.ids[body.tokens().start..body.token];
            heading.iter().any(|&id| profile.syntax.value_types.has(id))
                && body.outline.statements[body.statement].kind == StatementKind::Type
        };
        !of.is_pointer && self.bodies(of.name).iter().any(by_keyword)
    }

    /// What a file declares by a name outside its functions and types: a function, a variable or a macro.
    pub fn file_declares(&self, name: u32) -> bool {
        let outline = self.file.outline();
        let defines = |it: &super::Statement| {
            it.kind == StatementKind::Directive && it.terms.get(2).is_some_and(|term| term.id == name)
        };
        outline.declarations.iter().any(|it| it.name == name && !it.is_parameter)
            || outline.statements.iter().any(defines)
            || self.file.functions().any(|function| token_id(function.name.as_bytes()) == name)
    }

    /// The declaration of a variable or a field, and the syntax that holds it.
    pub fn declaration(&self, node: &Node) -> Option<(&'a Syntax, &'a Declaration)> {
        match node.op {
            Op::Name => (self.syntax.local_at(node.id, self.statement).map(|local| (self.syntax, local)))
                .or_else(|| self.owners().into_iter().find_map(|owner| self.member(owner, node.id)))
                .or_else(|| {
                    let outline = self.file.outline();
                    let global = |it: &&Declaration| it.name == node.id && !it.is_parameter;
                    Some((outline, outline.declarations.iter().find(global)?))
                }),
            Op::Member => self.member(self.type_of(&node.children[0])?, node.children[1].id),
            Op::Call => self.declaration(&node.children[0]),
            _ => None,
        }
    }

    /// The declared type of a variable, a field or a call.
    pub fn type_of(&self, node: &Node) -> Option<Type> {
        if node.op == Op::Name && self.syntax.words().receiver.has(node.id) {
            return self.owners().first().copied();
        }
        let (syntax, declaration) = self.declaration(node)?;
        Type::of(syntax, declaration).or_else(|| self.constructed(syntax, declaration))
    }

    /// The type of a variable whose first value is made by that type's constructor.
    fn constructed(&self, syntax: &Syntax, declaration: &Declaration) -> Option<Type> {
        let value = syntax.statements[declaration.statement].head.assignment()?.children.get(1)?;
        let name = value.walk().find(|node| node.op == Op::Name)?;
        let is_type = value.op != Op::Member && !self.codebase.declaring(name.id).is_empty();
        let is_made = value.children.first().is_some_and(|first| first.op != Op::Member);
        (is_type && is_made && !syntax.is_local(name.id)).then(|| Type::named(name.id))
    }
}

/// How many folders two paths start with in common, and one more if they are in the same folder.
fn shared_folders(a: &str, b: &str) -> usize {
    fn folder(path: &str) -> &str {
        path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
    let (a, b) = (folder(a), folder(b));
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count() + usize::from(a == b)
}
