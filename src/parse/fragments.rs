//! Goes through a file's pieces, into its types and namespaces, and collects the fragments.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::cache::Cache;
use super::cut::{Piece, View};
use super::outline::{Item, ItemKind, Outline, Setting};
use super::shape::Shape;
use super::{MAX_FRAGMENT_TOKENS, Skip};
use crate::config::Granularity;
use crate::model::{Digest, Fragment, FragmentKind, Kind, ParsedFile};

/// A piece with more tokens than this ahead of its body is a table, unless it has a hint.
const MAX_HEADER_TOKENS: usize = 4000;
/// Names and scopes are cut to this many bytes, since every fragment inside repeats them.
const MAX_NAME_BYTES: usize = 500;

/// A file's fragments, and the number of its parts that could not be parsed.
pub fn find(
    file: &ParsedFile,
    granularity: Granularity,
    cache: &Cache,
) -> Result<(Vec<Fragment>, u32), Skip> {
    let all = 0..file.tokens.ids.len();
    let view = View::new(file, all.clone())?;
    let errors = u32::from(!view.brackets.balanced);
    let blocks = granularity == Granularity::Block;
    let mut finder = Finder { view: &view, cache, blocks, fragments: Vec::new(), errors };
    let top = Surroundings { scope: "".into(), name: "(anonymous)".into(), in_function: false };
    finder.pieces(all, Setting::Top, &top);
    finder.fragments.sort_by_key(|fragment| (fragment.tokens.start, Reverse(fragment.tokens.end)));
    finder.fragments.dedup_by(|inner, outer| inner.tokens == outer.tokens);
    Ok((finder.fragments, finder.errors))
}

/// What stands round some code.
#[derive(Clone)]
struct Surroundings {
    /// The name of the nearest function or type, which blocks and anonymous functions take.
    name: Arc<str>,
    /// In a function, that function's scope. Elsewhere, the scope of a function that stands here.
    scope: Arc<str>,
    in_function: bool,
}

impl Surroundings {
    /// The scope of a function that stands here.
    fn inner_scope(&self) -> Arc<str> {
        if self.in_function { join(&self.scope, &self.name) } else { self.scope.clone() }
    }
}

fn join(scope: &str, name: &str) -> Arc<str> {
    if scope.is_empty() { bounded(name) } else { bounded(&[scope, name].join(".")) }
}

fn bounded(name: &str) -> Arc<str> {
    name[..name.floor_char_boundary(MAX_NAME_BYTES)].into()
}

struct Finder<'a> {
    view: &'a View<'a>,
    cache: &'a Cache,
    blocks: bool,
    fragments: Vec<Fragment>,
    errors: u32,
}

impl Finder<'_> {
    fn pieces(&mut self, range: Range<usize>, mut setting: Setting, round: &Surroundings) {
        for piece in self.view.pieces(range) {
            self.piece(piece, setting, round);
            if setting == Setting::Constants {
                setting = Setting::Member;
            }
        }
    }

    fn piece(&mut self, Piece { tokens, body }: Piece, setting: Setting, round: &Surroundings) {
        let view = self.view;
        let Some(body) = body.filter(|body| body.start - tokens.start <= MAX_HEADER_TOKENS) else {
            if view.may_hold_function(tokens.clone()) {
                self.code(tokens, setting, round);
            }
            return;
        };
        let shape = Shape::new(view, tokens.clone(), Some(body.clone()));
        let open = shape.position(body.start - 1);
        let header =
            self.cache.get(shape.key(setting as u64 * 2), || Outline::of_header(&shape, setting, open));
        let has_function = || header.items.iter().any(|item| item.kind == ItemKind::Function);
        let Some(owner) = header.owner_of(open).map(|item| item.kind) else {
            if view.may_hold_function(tokens.clone()) || has_function() {
                self.code(tokens, setting, round);
            } else {
                self.errors +=
                    u32::from(header.failed && open > 0 && shape.kind(open - 1) == Kind::CLOSE_PAREN);
            }
            return;
        };
        let Some(inside) = self.add(&header, &shape, Some(open as u32), round) else { return };
        match owner {
            ItemKind::Type => self.pieces(body, Setting::Member, &inside),
            ItemKind::Enumeration => self.pieces(body, Setting::Constants, &inside),
            ItemKind::Namespace => self.pieces(body, Setting::Top, &inside),
            _ if self.blocks || view.may_hold_function(body.clone()) => {
                self.code(body, Setting::Body, &inside)
            }
            _ => {}
        }
    }

    /// Parses some tokens whole.
    fn code(&mut self, tokens: Range<usize>, setting: Setting, round: &Surroundings) {
        let shape = Shape::new(self.view, tokens, None);
        let key = shape.key(setting as u64 * 2 + 1);
        let outline = self.cache.get(key, || Outline::of_code(&shape, setting, self.blocks));
        self.errors += u32::from(outline.failed);
        self.add(&outline, &shape, None, round);
    }

    /// Adds an outline's fragments, and returns what stands round the body that starts at `body`.
    fn add(
        &mut self,
        outline: &Outline,
        shape: &Shape,
        body: Option<u32>,
        round: &Surroundings,
    ) -> Option<Surroundings> {
        let mut open: Vec<(u32, Surroundings)> = Vec::new();
        let mut round_body = None;
        for item in &outline.items {
            while open.pop_if(|(end, _)| *end <= item.tokens.start).is_some() {}
            let outer = open.last().map_or(round, |(_, outer)| outer);
            let inside = self.item(item, shape, outer);
            if body.is_some() && item.body == body {
                round_body = Some(inside.clone());
            }
            if outline.items.len() > 1 {
                open.push((item.tokens.end, inside));
            }
        }
        round_body
    }

    /// Adds an item if it is a fragment, and returns what stands round the code in it.
    fn item(&mut self, item: &Item, shape: &Shape, round: &Surroundings) -> Surroundings {
        let name = item.name.as_ref().map(|name| self.spell(shape, name));
        let (kind, inside) = match (item.kind, name) {
            (ItemKind::Function, name) => {
                let owners = item.owners.iter().map(|&at| self.spell(shape, &(at..at + 1)));
                let scope = owners.fold(round.inner_scope(), |scope, owner| join(&scope, &owner));
                let name = name.unwrap_or_else(|| round.name.clone());
                (FragmentKind::Function, Surroundings { name, scope, in_function: true })
            }
            (ItemKind::Block(control), _) if round.in_function => {
                (FragmentKind::Block(control), round.clone())
            }
            (ItemKind::Type | ItemKind::Enumeration, Some(name)) => {
                return Surroundings { scope: join(&round.inner_scope(), &name), name, in_function: false };
            }
            _ => return round.clone(),
        };
        let range = shape.tokens(&item.tokens);
        if range.len() > MAX_FRAGMENT_TOKENS {
            self.errors += 1;
            return inside;
        }
        if self.is_stub(item, shape) {
            return inside;
        }
        let tokens = self.view.tokens.slice(range.clone());
        let last = tokens.len() - 1;
        self.fragments.push(Fragment {
            kind,
            name: inside.name.clone(),
            scope: inside.scope.clone(),
            tokens: range.start as u32..range.end as u32,
            start_line: tokens.spans[0].line,
            end_line: tokens.spans[last].line + tokens.text(last).matches('\n').count() as u32,
            hash: Digest::default().tokens(tokens.ids).finish(),
            enclosing: item.enclosing,
        });
        inside
    }

    fn is_stub(&self, item: &Item, shape: &Shape) -> bool {
        let (view, stub) = (self.view, &self.view.language.profile.pieces.stub);
        let is_filler = |at: usize| {
            stub.has(view.tokens.ids[at])
                || matches!(view.kinds[at], Kind::INDENT | Kind::DEDENT | Kind::NEWLINE)
        };
        let body = item.body.filter(|_| !stub.ids().is_empty()).map(|start| start..item.tokens.end);
        body.is_some_and(|body| body.is_empty() || shape.tokens(&body).all(is_filler))
    }

    /// The text of a name, with a space only between words.
    fn spell(&self, shape: &Shape, name: &Range<u32>) -> Arc<str> {
        let tokens = self.view.tokens.slice(shape.tokens(name));
        if tokens.len() == 1 {
            return bounded(tokens.text(0).trim_matches(['"', '\'']).lines().next().unwrap_or_default());
        }
        let mut text = String::new();
        for part in (0..tokens.len()).map(|at| tokens.text(at)) {
            if text.ends_with(char::is_alphanumeric) && part.starts_with(char::is_alphanumeric) {
                text.push(' ');
            }
            text.push_str(part);
        }
        bounded(&text)
    }
}
