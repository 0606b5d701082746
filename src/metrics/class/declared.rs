//! The classes that one file declares, with their parents, members and the names that they use.

use std::ops::Range;
use std::sync::{Arc, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::accesses::{Access, accesses, type_name};
use crate::language::{self, ClassRules};
use crate::metrics::Packages;
use crate::model::{Fragment, Kind, LanguageId, SourceFile, TokenSlice, token_id};
use crate::syntax::{StatementKind, Syntax, outermost_functions};

/// The most tokens in an accessor.
const ACCESSOR_TOKENS: usize = 24;

/// A name that may be a class's, with the one before it if it is written as `a.b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Mention {
    pub name: u32,
    pub qualifier: Option<u32>,
}

/// A field or a method. Names are token ids.
#[derive(Clone)]
pub struct ClassMember {
    pub name: u32,
    /// The name of a field's type, or of a method's result.
    pub type_name: Option<u32>,
    pub is_method: bool,
    pub is_public: bool,
    /// Whether it is a field that can change, or an accessor.
    pub is_data: bool,
    /// The names in its head, which hold the types that its callers pass and get.
    pub signature: Vec<Mention>,
    pub body: Option<Arc<[Access]>>,
    /// The index of one of its tokens, which identifies it within its file.
    pub token: usize,
}

pub struct Class {
    pub full_name: String,
    pub package: Arc<str>,
    pub name: u32,
    /// The class or the last part of the package that its name follows.
    pub qualifier: u32,
    /// The class round it, among the file's.
    pub outer: Option<usize>,
    pub tokens: Range<u32>,
    pub is_interface: bool,
    pub parents: Vec<Mention>,
    pub members: Vec<ClassMember>,
    /// Outside the classes within it.
    pub mentions: Vec<Mention>,
    /// The token that opens its body.
    body: usize,
    hidden_at_first: bool,
}

/// A method that stands outside its class.
pub struct DetachedMethod {
    pub class: Mention,
    pub member: ClassMember,
    pub tokens: Range<u32>,
    pub mentions: Vec<Mention>,
}

/// What one file has to do with classes.
pub struct FileClasses {
    pub(super) rules: &'static ClassRules,
    /// Outer before inner.
    pub(super) classes: Vec<Class>,
    pub(super) detached: Vec<DetachedMethod>,
    /// Its first namespace, or else its folder.
    pub(super) package: Arc<str>,
    pub(super) is_namespaced: bool,
    /// For each name that it imports, the one before it.
    pub(super) imports: FxHashMap<u32, u32>,
    pub(super) names: FxHashSet<u32>,
}

/// Reads files' classes. It lowers each distinct function once.
#[derive(Default)]
pub struct ClassReader {
    bodies: RwLock<FxHashMap<(LanguageId, u64), MethodBody>>,
}

type MethodBody = Arc<[Access]>;

impl ClassReader {
    /// The classes of a file.
    pub fn read(&self, file: &SourceFile) -> FileClasses {
        let (rules, packages) = (&language::get(file.parsed.language).profile.classes, Packages::of(file));
        let tokens = file.parsed.all_tokens();
        let mut found = FileClasses {
            rules,
            classes: Vec::new(),
            detached: Vec::new(),
            package: packages.first(),
            is_namespaced: packages.is_declared(),
            imports: imports(tokens, rules),
            names: (0..tokens.len())
                .filter(|&at| tokens.kinds[at] == Kind::NAME)
                .map(|at| tokens.ids[at])
                .collect(),
        };
        if !rules.keywords.ids().is_empty() {
            let outline = ClassOutline { syntax: Syntax::outline(&file.parsed), rules, tokens };
            outline.add_classes(&packages, &mut found.classes);
            outline.add_declared_members(&mut found.classes);
            for (_, function) in outermost_functions(&file.parsed) {
                outline.add_method(function, self.body(file, function), &mut found);
            }
        }
        found
    }

    fn body(&self, file: &SourceFile, function: &Fragment) -> MethodBody {
        let key = (file.parsed.language, function.hash);
        let known = self.bodies.read().ok().and_then(|known| known.get(&key).cloned());
        known.unwrap_or_else(|| {
            let body: MethodBody = accesses(&Syntax::of(&file.parsed, function)).into();
            if let Ok(mut known) = self.bodies.write() {
                known.insert(key, body.clone());
            }
            body
        })
    }
}

fn imports(tokens: TokenSlice<'_>, rules: &ClassRules) -> FxHashMap<u32, u32> {
    let imported = |start: usize| {
        let end = (start..tokens.len())
            .find(|&at| tokens.kinds[at] == Kind::SEMICOLON)
            .filter(|&end| end > start + 3)?;
        let is_path = tokens.kinds[end - 1] == Kind::NAME && matches!(tokens.text(end - 2), "." | "::");
        is_path.then(|| (tokens.ids[end - 1], tokens.ids[end - 3]))
    };
    (0..tokens.len()).filter(|&at| rules.import.has(tokens.ids[at])).filter_map(imported).collect()
}

/// The innermost class that holds a token.
fn holder(classes: &[Class], token: usize) -> Option<usize> {
    classes.iter().rposition(|class| class.tokens.contains(&(token as u32)))
}

struct ClassOutline<'a> {
    syntax: Syntax,
    rules: &'static ClassRules,
    tokens: TokenSlice<'a>,
}

impl ClassOutline<'_> {
    fn mentions(&self, tokens: impl Iterator<Item = usize>) -> Vec<Mention> {
        let ids = self.tokens.ids;
        let mention = |at: usize| {
            let is_qualified = at >= 2 && self.syntax.words().member.has(ids[at - 1]);
            Mention { name: ids[at], qualifier: is_qualified.then(|| ids[at - 2]) }
        };
        let mut all: Vec<_> = tokens.filter(|&at| self.tokens.kinds[at] == Kind::NAME).map(mention).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Those of some tokens that stand outside `<…>` and `[…]`.
    fn outside_arguments(&self, tokens: Range<usize>) -> Vec<usize> {
        let mut depth = 0;
        let outside = |&at: &usize| {
            let text = self.tokens.text(at);
            let step = if text.bytes().all(|byte| b"<[>]".contains(&byte)) { text.len() as i32 } else { 0 };
            depth += if text.starts_with(['<', '[']) { step } else { -step };
            depth <= 0 && step == 0
        };
        tokens.filter(outside).collect()
    }

    fn add_classes(&self, packages: &Packages, classes: &mut Vec<Class>) {
        let TokenSlice { ids, kinds, .. } = self.tokens;
        let mut scopes: Vec<String> = Vec::new();
        for statement in self
            .syntax
            .statements
            .iter()
            .filter(|it| !matches!(it.kind, StatementKind::Function | StatementKind::Directive))
        {
            let opens = |&at: &usize| matches!(kinds[at], Kind::OPEN_BRACE | Kind::INDENT);
            let keywords = self
                .outside_arguments(statement.tokens.clone())
                .into_iter()
                .filter(|&at| self.rules.keywords.has(ids[at]));
            let Some(keyword) = keywords.into_iter().find(|&at| at == 0 || self.tokens.text(at - 1) != ".")
            else {
                continue;
            };
            // A type without a body is only a forward declaration, except for Rust's `struct Unit;`.
            let body = (keyword..statement.extent.end).find(opens);
            let Some(body) = body.or((!self.rules.inheritance).then_some(statement.extent.end - 1)) else {
                continue;
            };
            let head = self.outside_arguments(statement.tokens.start..body);
            let (before, after) = head.split_at(head.partition_point(|&at| at <= keyword));
            // Macros may stand before and after the name, and Go has the name before the keyword.
            let is_name = |&&at: &&usize| {
                kinds[at] == Kind::NAME
                    && !self.rules.not_parents.has(ids[at])
                    && self.tokens.text(at) != "final"
            };
            let outer = holder(classes, keyword);
            let is_no_macro = |&&at: &&usize| self.tokens.text(at).contains(char::is_lowercase);
            let named_first =
                before.iter().nth_back(1).filter(is_name).filter(|_| after.is_empty() && outer.is_none());
            let name = after.iter().take_while(is_name).max_by_key(is_no_macro).or(named_first);
            let Some(&name) = name.filter(|_| {
                after.iter().all(|&at| self.tokens.text(at) != "=") || kinds[body] == Kind::INDENT
            }) else {
                continue;
            };
            if outer.is_some_and(|outer| classes[outer].body == body) {
                continue;
            }
            let listed = after
                .iter()
                .skip_while(is_name)
                .copied()
                .filter(|&at| at > name)
                .take_while(|&at| !self.rules.not_parents.has(ids[at]));
            let is_last_part = |&at: &usize| {
                !matches!(self.tokens.text(at + 1), "." | "::" | "=") && self.tokens.text(at - 1) != "="
            };
            let scope =
                outer.map_or(String::new(), |outer| format!("{}.", scopes[outer])) + self.tokens.text(name);
            let (package, full_name) = packages.qualify(keyword as u32, &[&scope]);
            scopes.push(scope);
            classes.push(Class {
                qualifier: outer.map_or_else(
                    || token_id(package.rsplit(['.', '/']).next().unwrap_or_default().as_bytes()),
                    |outer| classes[outer].name,
                ),
                full_name,
                package,
                name: ids[name],
                outer,
                tokens: statement.extent.start as u32..statement.extent.end as u32,
                is_interface: self.rules.interfaces.has(ids[keyword]),
                parents: self.mentions(listed.filter(is_last_part).filter(|at| is_name(&at))),
                members: Vec::new(),
                mentions: Vec::new(),
                body,
                hidden_at_first: self.rules.hidden_at_first.has(ids[keyword]),
            });
        }
        for at in 0..classes.len() {
            let inner: Vec<_> = classes
                .iter()
                .filter(|class| class.outer == Some(at))
                .map(|class| class.tokens.clone())
                .collect();
            let own =
                classes[at].tokens.clone().filter(|token| !inner.iter().any(|tokens| tokens.contains(token)));
            classes[at].mentions = self.mentions(own.map(|token| token as usize));
        }
    }

    /// Whether the member that `head` declares as `name` can be used from outside its class.
    fn is_public(&self, class: Option<&Class>, head: Range<usize>, name: &str) -> bool {
        let (rules, ids) = (self.rules, self.tokens.ids);
        if rules.public_by_capital {
            return name.starts_with(char::is_uppercase);
        }
        if !rules.public.ids().is_empty() {
            return class.is_some_and(|class| class.is_interface)
                || ids[head].iter().any(|&id| rules.public.has(id));
        }
        let is_label = |&at: &usize| {
            self.tokens.text(at + 1) == ":" && (rules.hidden.has(ids[at]) || self.tokens.text(at) == "public")
        };
        let by_label = class.filter(|_| !rules.hidden_at_first.ids().is_empty()).map(|class| {
            (class.body..head.end)
                .rfind(is_label)
                .map_or(class.hidden_at_first, |at| rules.hidden.has(ids[at]))
        });
        let by_name = name.starts_with('#') || name.starts_with('_') && !name.ends_with("__");
        !by_label.unwrap_or_else(|| by_name || ids[head].iter().any(|&id| rules.hidden.has(id)))
    }

    fn add_declared_members(&self, classes: &mut [Class]) {
        let functions: Vec<_> = outermost_functions(&self.syntax.file).map(|found| &found.1.tokens).collect();
        for declared in self.syntax.declarations.iter().filter(|declared| !declared.is_parameter) {
            let statement = &self.syntax.statements[declared.statement];
            let Some(class) = holder(classes, declared.token).filter(|&at| classes[at].body < declared.token)
            else {
                continue;
            };
            let in_function = functions.iter().any(|tokens| tokens.contains(&(declared.token as u32)));
            if statement.kind == StatementKind::Type || (in_function && !declared.is_function) {
                continue;
            }
            // In a language where variables are constant unless marked `mut`, fields have no such mark, and so
            // none counts as constant.
            let is_constant = declared.is_constant && self.syntax.words().mutable.ids().is_empty();
            let member = ClassMember {
                name: declared.name,
                type_name: type_name(&self.syntax.file, declared.declared_type.clone()),
                is_method: declared.is_function,
                is_public: self.is_public(
                    Some(&classes[class]),
                    statement.tokens.start..declared.token,
                    self.tokens.text(declared.token),
                ),
                is_data: !(declared.is_function || is_constant),
                signature: self.mentions(if declared.is_function {
                    statement.tokens.clone()
                } else {
                    declared.declared_type.clone()
                }),
                body: None,
                token: declared.token,
            };
            classes[class].members.push(member);
        }
    }

    fn add_method(&self, function: &Fragment, body: MethodBody, file: &mut FileClasses) {
        let tokens = function.tokens.start as usize..function.tokens.end as usize;
        let opens = |&at: &usize| matches!(self.tokens.kinds[at], Kind::OPEN_BRACE | Kind::INDENT);
        let head = tokens.start..tokens.clone().find(opens).unwrap_or(tokens.end);
        let class = holder(&file.classes, tokens.start);
        let lower = function.name.to_lowercase();
        let name = token_id(function.name.as_bytes());
        let declared = self
            .syntax
            .declarations
            .iter()
            .find(|it| it.is_function && it.name == name && head.contains(&it.token));
        let token = declared.map_or(tokens.start, |declared| declared.token);
        let modifiers = self
            .syntax
            .statements
            .get(self.syntax.statement_at(tokens.start))
            .map_or(tokens.start, |it| it.tokens.start.min(tokens.start));
        let named_at = head.clone().find(|&at| self.tokens.ids[at] == name).unwrap_or(tokens.start);
        let member = ClassMember {
            name,
            type_name: declared
                .and_then(|declared| type_name(&self.syntax.file, declared.declared_type.clone())),
            is_method: true,
            is_public: self.is_public(class.map(|at| &file.classes[at]), modifiers..named_at, &function.name),
            is_data: tokens.len() <= ACCESSOR_TOKENS
                && ["get", "set", "is"].iter().any(|start| lower.starts_with(start)),
            signature: self.mentions(head),
            body: Some(body),
            token,
        };
        if let Some(class) = class {
            let members = &mut file.classes[class].members;
            members.retain(|known| known.token != token);
            members.push(member);
        } else if let Some(class) = function.scope.rsplit('.').next().filter(|scope| !scope.is_empty()) {
            let class = Mention { name: token_id(class.as_bytes()), qualifier: None };
            file.detached.push(DetachedMethod {
                class,
                member,
                tokens: function.tokens.clone(),
                mentions: self.mentions(tokens),
            });
        }
    }
}
