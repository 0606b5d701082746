//! Resolves at the copy what an edit uses: variables, members, constants, macros and helpers, and the
//! declared types of what it touches.

use super::candidate::Candidate;
use super::signals::{Signal, Signals};
use crate::edit::{Edit, Part};
use crate::language;
use crate::model::{EditKind, Fragment, ParsedFile, token_id};
use crate::syntax::{Codebase, Lowered, Node, Op, Scope, StatementKind, Syntax, Type};

/// The two places from which an edit's names are looked up.
pub struct Binding<'a> {
    candidate: &'a Candidate<'a>,
    /// The edits that are carried over together.
    edits: &'a [&'a Edit],
    ours: Scope<'a>,
    theirs: Scope<'a>,
}

/// Why an edit cannot be carried over as it is.
enum Obstacle {
    /// It makes no sense at the copy.
    Unbound(String),
    /// It does, but more must be changed for it to compile.
    NeedsMore(String),
}

impl<'a> Binding<'a> {
    /// `file` holds the new version of the edited code.
    pub fn new(
        codebase: &'a Codebase<'a>,
        file: &'a Lowered,
        candidate: &'a Candidate<'a>,
        edits: &'a [&'a Edit],
    ) -> Self {
        let (new, copy) = (candidate.counterpart.revision.new, candidate.counterpart.copy);
        let ours = Scope {
            codebase,
            file,
            syntax: new,
            statement: candidate.edit.new.start.min(new.statements.len().saturating_sub(1)),
        };
        Self {
            candidate,
            edits,
            ours,
            theirs: Scope {
                codebase,
                file: candidate.file,
                syntax: copy,
                statement: candidate.site.statement,
            },
        }
    }

    pub fn scope_of_copy(&self) -> Scope<'a> {
        self.theirs
    }

    /// The heads that the edits bring or change, each with the tokens of the words that are new in it.
    fn brought(&self, edit: &'a Edit) -> impl Iterator<Item = (usize, &'a Node)> + use<'a> {
        let new = self.ours.syntax;
        let statements = edit
            .parts
            .iter()
            .filter(|part| !matches!(part, Part::Moved(..)))
            .filter_map(|part| part.new_place());
        statements.map(move |at| (at, &new.statements[at].head))
    }

    /// Adds what the declarations say.
    pub fn signals(&self, signals: &mut Signals) {
        let mut unbound_companion = None;
        for &edit in self.edits {
            let is_lead = std::ptr::eq(edit, self.candidate.edit);
            for obstacle in self.obstacles(edit) {
                match obstacle {
                    Obstacle::Unbound(why) if is_lead => {
                        signals.explain(Signal::Unbound, Some(format!("but {why}")))
                    }
                    Obstacle::Unbound(why) | Obstacle::NeedsMore(why) => {
                        unbound_companion = unbound_companion.or(Some(why))
                    }
                }
            }
        }
        signals.explain(Signal::NeedsImport, unbound_companion.map(|why| format!("but {why}")));
        let other_type = self.other_type();
        // A conversion is right for the type that it was written for.
        let converts = self.candidate.edit.kind == Some(EditKind::Width) || self.only_wraps();
        signals.explain(Signal::Unbound, other_type.clone().filter(|_| converts));
        signals.explain(Signal::OtherType, other_type);
        signals.set(Signal::OtherSource, self.other_source());
        let (ours, theirs) = (self.ours.owners().first().copied(), self.theirs.owners().first().copied());
        let related = ours
            .zip(theirs)
            .is_some_and(|(a, b)| a != b && (self.ours.inherits(a, b) || self.theirs.inherits(b, a)));
        signals.set(Signal::Overrides, related && signals.get(Signal::Namesake) == 1.0);
    }

    /// Whether the edit only passes something through a call.
    fn only_wraps(&self) -> bool {
        let delta = &self.candidate.edit.delta;
        matches!(self.candidate.edit.parts[..], [Part::Changed(..)])
            && delta.removed.is_empty()
            && delta.added.iter().all(|term| term.called || term.op == Op::Call)
    }

    /// Why each of some edits cannot be carried over, if it cannot.
    pub fn objection(&self) -> Option<String> {
        self.edits
            .iter()
            .flat_map(|edit| self.obstacles(edit))
            .map(|(Obstacle::Unbound(why) | Obstacle::NeedsMore(why))| why)
            .next()
    }

    fn obstacles(&self, edit: &'a Edit) -> Vec<Obstacle> {
        let is_new =
            |node: &Node| edit.delta.added.iter().any(|term| term.token == node.token && term.id == node.id);
        let words = self.ours.syntax.words();
        let mut obstacles = Vec::new();
        for (statement, head) in self.brought(edit) {
            let ours = Scope { statement, ..self.ours };
            let is_added = edit.parts.contains(&Part::Added(statement));
            for node in head.walk() {
                let child = |at: usize| node.children.get(at);
                obstacles.extend(match node.op {
                    Op::Name if is_new(node) => self.name(ours, node),
                    Op::Member if node.children[1].walk().any(is_new) => self.member(ours, node),
                    Op::Call if node.children[1..].iter().any(|it| it.walk().all(is_new)) => {
                        self.arguments(node)
                    }
                    Op::Assign | Op::Update if is_added => self.assigned(ours, &node.children[0]),
                    Op::Not if is_added || child(0).is_some_and(is_new) => self.null_test(&node.children[0]),
                    Op::Other if child(1).is_some_and(|it| words.propagate.has(it.id) && is_new(it)) => {
                        self.result(&node.children[0])
                    }
                    _ if words.r#await.has(node.id) && is_new(node) => self.awaited(),
                    _ => None,
                });
            }
            let own = &self.ours.syntax.statements[statement];
            if own.kind == StatementKind::Return && is_added {
                obstacles.extend(self.returned(!own.terms.is_empty()));
            }
            if own.kind == StatementKind::Jump && is_added {
                let label = own.terms.iter().find(|term| term.op == Op::Name);
                let lost = label.filter(|label| {
                    !self.copy_mentions(
                        self.candidate.counterpart.names.of_term(label).map_or(label.id, |it| it.0.id),
                    )
                });
                obstacles.extend(lost.map(|label| {
                    Obstacle::NeedsMore(format!("the copy has no label `{}`", self.text(label.token)))
                }));
            }
        }
        obstacles.extend(self.still_needed(edit));
        obstacles
    }

    fn text(&self, token: u32) -> &'a str {
        self.ours.syntax.text(token as usize)
    }

    fn copy_mentions(&self, name: u32) -> bool {
        self.theirs.syntax.uses(name) > 0
    }

    fn translated(&self, node: &Node) -> Node {
        self.candidate.counterpart.names.translate(node)
    }

    fn name(&self, ours: Scope<'a>, node: &Node) -> Option<Obstacle> {
        let (names, theirs, text) = (&self.candidate.counterpart.names, self.theirs, self.text(node.token));
        let mapped = names.get(node);
        let name = mapped.map_or(node.id, |it| it.id);
        let lacks = || Some(Obstacle::Unbound(format!("the copy has no `{text}`")));
        if ours.syntax.words().receiver.has(node.id) {
            return (mapped.is_none() && !self.copy_mentions(name) && theirs.owners().is_empty())
                .then(lacks)
                .flatten();
        }
        if let Some(local) = ours
            .syntax
            .local_at(node.id, ours.statement)
            .or_else(|| ours.syntax.declarations.iter().find(|it| it.token == node.token as usize))
        {
            let comes_along = self.edits.iter().any(|edit| {
                edit.parts
                    .iter()
                    .any(|part| part.new_place() == Some(local.statement) && !matches!(part, Part::Moved(..)))
            });
            let in_scope = theirs.syntax.local_at(name, theirs.statement + 1).is_some();
            let is_other = mapped.is_some_and(|it| it.op != Op::Name || !theirs.syntax.is_local(it.id));
            let clashes = local.token == node.token as usize
                && in_scope
                && !self.candidate.counterpart.revision.old.is_local(node.id)
                && !language::get(ours.syntax.file.language).profile.tokens.indentation;
            return match () {
                () if clashes => Some(Obstacle::NeedsMore(format!("the copy has a `{text}` already"))),
                () if in_scope || is_other || comes_along => None,
                () if theirs.declaration(&Node::leaf(Op::Name, name, 0)).is_some() => None,
                // A variable that the fix brought with it far from here can be brought along by hand.
                () if !local.is_parameter && !self.candidate.counterpart.revision.old.is_local(node.id) => {
                    Some(Obstacle::NeedsMore(format!("the copy has no `{text}`")))
                }
                () => lacks(),
            };
        }
        if mapped.is_some() || self.copy_mentions(name) {
            return None;
        }
        let is_member =
            |scope: Scope<'a>| scope.owners().into_iter().any(|owner| scope.declares(owner, name));
        let profile = &language::get(ours.syntax.file.language).profile;
        let (own, other) = (&ours.file.source.path, &theirs.file.source.path);
        if is_member(ours) && profile.syntax.words.members_need_no_receiver {
            let found = theirs.owners().into_iter().map(|owner| theirs.may_have(owner, name));
            let may_have = found.reduce(|a, b| a.zip(b).map(|(a, b)| a || b)).unwrap_or(Some(false));
            let is_hidden = own != other
                && ours.declaration(node).is_some_and(|it| it.1.is_private)
                && !theirs.file.mentions(name);
            return (may_have == Some(false) && (own == other || !theirs.file.mentions(name)) || is_hidden)
                .then(lacks)
                .flatten();
        }
        if theirs.file.mentions(name) {
            return None;
        }
        let folder = |path: &str| path.rsplit_once('/').map_or(String::new(), |it| it.0.to_owned());
        let is_declared_elsewhere = || {
            let declares = |at: usize| {
                let file = ours.codebase.file(at);
                file.source.path != *own
                    && Scope { file, syntax: file.outline(), statement: 0, ..ours }.file_declares(name)
            };
            ours.codebase.mentioning(name).iter().copied().take(16).any(declares)
        };
        let outline = ours.file.outline();
        let is_imported = || {
            let mut statements =
                outline.statements.iter().filter(|it| it.parent.is_none() && it.kind == StatementKind::Plain);
            statements.any(|it| {
                it.terms.iter().any(|term| {
                    term.id == name
                        || term.op == Op::Text
                            && outline
                                .text(term.token as usize)
                                .trim_end_matches('"')
                                .rsplit(['/', '"'])
                                .next()
                                == Some(text)
                })
            })
        };
        match ours.file_declares(name) {
            true if profile.syntax.words.folder_is_namespace && folder(own) == folder(other) => None,
            true if profile.tokens.macros
                && !ours.declaration(node).is_some_and(|it| it.1.is_private)
                && is_declared_elsewhere() =>
            {
                None
            }
            true => Some(Obstacle::Unbound(format!("`{text}` belongs to the edited file"))),
            false if !profile.tokens.macros && is_imported() => {
                Some(Obstacle::NeedsMore(format!("the copy's file does not import `{text}`")))
            }
            false => None,
        }
    }

    fn member(&self, ours: Scope<'a>, node: &Node) -> Option<Obstacle> {
        let field = node.children[1].walk().find(|it| it.op == Op::Field)?;
        let Node { op: Op::Member, children, .. } = self.translated(node) else { return None };
        let name = children[1].walk().find(|it| it.op == Op::Field)?.id;
        let missing =
            || Obstacle::Unbound(format!("the copy's type has no member `{}`", self.text(field.token)));
        let Some((own, other)) = ours.type_of(&node.children[0]).zip(self.theirs.type_of(&children[0]))
        else {
            return self.is_out_of_reach(name).then(missing);
        };
        let built_in = &language::get(ours.syntax.file.language).profile.tokens.types;
        let is_plain = |of: Type| {
            built_in.has(of.name) && !of.is_pointer && self.theirs.syntax.words().inferred.ids().is_empty()
        };
        let lacks = match self.theirs.may_have(other, name) {
            Some(may_have) => !may_have && ours.declares(own, field.id),
            None => is_plain(other) && !is_plain(own),
        };
        lacks.then(missing)
    }

    /// Whether only the edited file has a name, and no file includes it, in a language where one would have to.
    fn is_out_of_reach(&self, name: u32) -> bool {
        let (own, codebase) = (&self.ours.file.source, self.ours.codebase);
        let file_name = |path: &'a str| path.rsplit('/').next().unwrap_or_default();
        let is_edited = |&at: &usize| file_name(&codebase.files()[at].path) == file_name(&own.path);
        let includes = |file: &ParsedFile| {
            let mut tokens = file.directives.iter().flat_map(|it| it.start as usize..it.end as usize);
            tokens.any(|at| file.all_tokens().text(at).contains(file_name(&own.path)))
        };
        language::get(own.parsed.language).profile.tokens.macros
            && self.ours.file_declares(name)
            && !self.theirs.file.mentions(name)
            && codebase.mentioning(name).iter().all(is_edited)
            && !codebase.files().iter().any(|file| includes(&file.parsed))
    }

    /// The edit passes more arguments to a function than the copy's own function of that name takes.
    fn arguments(&self, call: &Node) -> Option<Obstacle> {
        let most = |scope: Scope<'a>, name: u32| {
            let named = scope.file.functions().filter(|it| token_id(it.name.as_bytes()) == name);
            let parameters = |function: &Fragment| {
                let declarations = &scope.file.syntax_at(function.tokens.start as usize).declarations;
                declarations.iter().filter(|it| it.is_parameter && it.statement == 0).count()
            };
            named.map(parameters).max()
        };
        let (callee, passed) =
            (call.children.first().filter(|it| it.op == Op::Name)?, call.children.len() - 1);
        (most(self.ours, callee.id)? >= passed && most(self.theirs, self.translated(callee).id)? < passed)
            .then(|| {
                Obstacle::Unbound(format!("the copy's `{}` takes fewer arguments", self.text(callee.token)))
            })
    }

    fn assigned(&self, ours: Scope<'a>, target: &Node) -> Option<Obstacle> {
        let declares = ours.syntax.declarations.iter().any(|it| it.statement == ours.statement);
        let (_, theirs) = self.theirs.declaration(&self.translated(target)).filter(|_| !declares)?;
        let was_free = ours.declaration(target).is_some_and(|(_, own)| !own.is_constant);
        let text = self.text(target.walk().last()?.token);
        (theirs.is_constant && was_free)
            .then(|| Obstacle::NeedsMore(format!("the copy's `{text}` cannot be assigned to")))
    }

    fn null_test(&self, operand: &Node) -> Option<Obstacle> {
        let (own, other) = (self.ours.type_of(operand)?, self.theirs.type_of(&self.translated(operand))?);
        let text = self.text(operand.walk().last()?.token);
        (own != other && self.theirs.is_value(other) && !self.ours.is_value(own))
            .then(|| Obstacle::Unbound(format!("the copy's `{text}` cannot be null")))
    }

    /// The edit passes on the error of a call.
    fn result(&self, call: &Node) -> Option<Obstacle> {
        let (syntax, declaration) = self.theirs.declaration(&self.translated(call))?;
        let gives_nothing =
            declaration.is_function && (declaration.declared_type.is_empty() || is_void(syntax, declaration));
        gives_nothing.then(|| {
            Obstacle::Unbound(format!("the copy's `{}` returns nothing", syntax.text(declaration.token)))
        })
    }

    fn awaited(&self) -> Option<Obstacle> {
        let copy = self.theirs.syntax;
        let at = self.theirs.statement;
        let function = [at]
            .into_iter()
            .chain(copy.ancestors(at))
            .find(|&it| copy.statements[it].kind == StatementKind::Function)
            .unwrap_or(0);
        // A lambda's keywords are in the statement that holds it.
        let heads = [
            Some(function),
            copy.statements[function].parent.filter(|_| copy.statements[function].terms.is_empty()),
        ];
        let keywords = &copy.words().r#async;
        let is_async = heads
            .into_iter()
            .flatten()
            .any(|at| copy.statements[at].terms.iter().any(|term| keywords.has(term.id)));
        (!is_async && !keywords.ids().is_empty())
            .then(|| Obstacle::Unbound("the copy's function is not asynchronous".into()))
    }

    /// The edit adds a `return`, with or without a value.
    fn returned(&self, with_value: bool) -> Option<Obstacle> {
        let result = |scope: Scope<'a>| {
            let function = scope.syntax.declarations.iter().find(|it| it.is_function && it.statement == 0)?;
            let is_nested = scope
                .syntax
                .ancestors(scope.statement)
                .any(|at| at > 0 && scope.syntax.statements[at].kind == StatementKind::Function);
            (!is_nested && !function.declared_type.is_empty())
                .then(|| (is_void(scope.syntax, function), function.is_pointer))
        };
        let (own, other) = (result(self.ours)?, result(self.theirs)?);
        (own != other || other.0 == with_value)
            .then(|| Obstacle::NeedsMore("the copy's function returns another type".into()))
    }

    /// The edit takes away the declaration of a variable that the copy has further uses for.
    fn still_needed(&self, edit: &Edit) -> Option<Obstacle> {
        let counterpart = &self.candidate.counterpart;
        let (old, copy) = (counterpart.revision.old, counterpart.copy);
        let is_dropped = |it: &&crate::syntax::Declaration| {
            edit.parts.iter().any(|part| part.old() == Some(it.statement))
                && !self.ours.syntax.is_local(it.name)
        };
        let needed = old.declarations.iter().filter(is_dropped).find(|it| {
            let name =
                counterpart.names.get(&Node::leaf(Op::Name, it.name, 0)).map_or(it.name, |node| node.id);
            let gone = self
                .edits
                .iter()
                .flat_map(|edit| &edit.delta.removed)
                .filter(|term| term.id == it.name)
                .count();
            old.is_function
                && copy.uses(name) > gone
                && counterpart.revision.renamed.iter().all(|pair| pair.0 != it.name)
        })?;
        Some(Obstacle::NeedsMore(format!("the copy has other uses for `{}`", old.text(needed.token))))
    }

    /// The outermost variables and fields that the edit touches: those that it brings, and those that it wraps.
    fn operands(&self) -> Vec<(usize, &'a Node)> {
        let edit = self.candidate.edit;
        let mut operands = Vec::new();
        for (statement, head) in self.brought(edit) {
            let is_new = |node: &Node| {
                node.walk().any(|it| {
                    it.children.is_empty()
                        && edit.delta.added.iter().any(|term| term.token == it.token && term.id == it.id)
                })
            };
            let mut pending = vec![(head, false)];
            while let Some((node, wrapped)) = pending.pop() {
                match node.op {
                    Op::Name | Op::Member if wrapped || is_new(node) => operands.push((statement, node)),
                    Op::Name | Op::Member | Op::Type => {}
                    Op::Call | Op::Cast => {
                        let wraps = is_new(&node.children[0]);
                        pending.extend(node.children[1..].iter().map(|child| (child, wraps)));
                        pending.extend(
                            node.children
                                .first()
                                .filter(|it| it.op == Op::Member)
                                .map(|it| (&it.children[0], wraps)),
                        );
                    }
                    _ => pending.extend(node.children.iter().map(|child| (child, false))),
                }
            }
        }
        operands
    }

    fn other_type(&self) -> Option<String> {
        self.operands().into_iter().filter(|it| !self.ours.syntax.words().receiver.has(it.1.id)).find_map(
            |(statement, node)| {
                let (own, other) = (
                    Scope { statement, ..self.ours }.type_of(node)?,
                    self.theirs.type_of(&self.translated(node))?,
                );
                let text = self.text(node.walk().last()?.token);
                (own != other).then(|| format!("but `{text}` has another type at the copy"))
            },
        )
    }

    /// Whether a variable that the edit uses was last assigned by statements that do not correspond.
    fn other_source(&self) -> bool {
        let counterpart = &self.candidate.counterpart;
        let (old, copy) = (counterpart.revision.old, counterpart.copy);
        let source = |syntax: &Syntax, name: u64, before: usize| {
            let assigns = |node: &Node| {
                matches!(node.op, Op::Assign | Op::Update)
                    && node.children[0].walk().any(|it| it.hash() == name)
            };
            (0..before).rfind(|&at| syntax.statements[at].head.walk().any(assigns))
        };
        self.operands().into_iter().filter(|it| it.1.op == Op::Name && old.is_local(it.1.id)).any(
            |(_, node)| {
                let ours = source(old, node.hash(), self.candidate.edit.old.start);
                match (ours, source(copy, self.translated(node).hash(), self.theirs.statement + 1)) {
                    (Some(ours), Some(theirs)) => {
                        crate::edit::likeness(&old.statements[ours], &copy.statements[theirs]) < 0.6
                            && counterpart.agreement(ours) < 0.8
                    }
                    (ours, theirs) => ours.is_some() != theirs.is_some(),
                }
            },
        )
    }
}

fn is_void(syntax: &Syntax, function: &crate::syntax::Declaration) -> bool {
    !function.is_pointer
        && function.declared_type.clone().any(|at| syntax.words().void.has(syntax.file.tokens.ids[at]))
}
