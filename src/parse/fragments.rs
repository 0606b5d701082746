//! Goes through a file's pieces, into its types, namespaces and blocks, and collects the fragments.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::cache::Cache;
use super::cut::{Piece, View};
use super::item::{Caller, Item, ItemKind, Purpose, Setting};
use super::limits::{MAX_FRAGMENT_TOKENS, MAX_NESTING, Skip};
use super::shape::Shape;
use super::skeleton::{Part, Reader};
use crate::config::Granularity;
use crate::model::{Control, Digest, Fragment, FragmentKind, Kind, ParsedFile};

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
    let purpose = if granularity == Granularity::Block { Purpose::Blocks } else { Purpose::Functions };
    let reader = Reader::new(&view, cache, purpose);
    let mut finder = Finder { view: &view, reader, fragments: Vec::new(), errors };
    let top = Surroundings {
        scope: "".into(),
        name: "(anonymous)".into(),
        naming: Naming::None,
        in_function: false,
        in_macro: false,
        enclosing: None,
        depth: 0,
    };
    finder.pieces(all, Setting::Top, &top);
    finder.fragments.sort_by_key(|fragment| (fragment.tokens.start, Reverse(fragment.tokens.end)));
    finder.fragments.dedup_by(|inner, outer| inner.tokens == outer.tokens);
    Ok((finder.fragments, finder.errors))
}

/// Where [`Surroundings::name`] comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Naming {
    None,
    /// The call that a function is passed to.
    Call,
    /// A function's or a type's own name.
    Own,
}

/// The function or type that some code is in.
#[derive(Clone)]
struct Surroundings {
    /// The name of the nearest function or type, which blocks and anonymous functions take.
    name: Arc<str>,
    naming: Naming,
    /// In a function, that function's scope. Elsewhere, the scope of a function that stands here.
    scope: Arc<str>,
    in_function: bool,
    /// Whether this is among a macro's arguments, which need not follow the grammar.
    in_macro: bool,
    /// The nearest control structure round the block that is being read.
    enclosing: Option<Control>,
    /// How many fragments are round it.
    depth: usize,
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
    reader: Reader<'a>,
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
        let has_header = |body: &Range<usize>| {
            let header = &self.view.kinds[tokens.start..body.start];
            // Among a macro's arguments, anything may stand between two functions.
            header.len() <= MAX_HEADER_TOKENS && !(round.in_macro && header.contains(&Kind::CLOSE_BRACE))
        };
        let Some(body) = body.filter(has_header) else {
            return self.code(tokens, setting, round);
        };
        let (header, open) = self.reader.header(tokens.clone(), body.clone(), setting);
        let Some(owner) = header.outline.owner_of(open).map(|item| item.kind) else {
            if header.outline.failed && self.is_unknown_container(&header.shape, open) {
                self.pieces(body, setting, round);
            } else if self.reader.may_hold_function(&tokens) {
                self.code(tokens, setting, round);
            } else if header.outline.items.iter().any(|item| item.kind == ItemKind::Function) {
                self.whole(tokens, setting, round);
            } else {
                let after_list = open > 0 && header.shape.kind(open - 1) == Kind::CLOSE_PAREN;
                self.errors += u32::from(header.outline.failed && after_list);
            }
            return;
        };
        // A macro that stands for `struct` makes a type's header look like a function's.
        if owner == ItemKind::Function && self.starts_with_label(&body) {
            return self.pieces(body, Setting::Member, round);
        }
        let Some(inside) = self.add(&header, Some(open as u32), round) else { return };
        match owner {
            ItemKind::Type => self.pieces(body, Setting::Member, &inside),
            ItemKind::Enumeration => self.pieces(body, Setting::Constants, &inside),
            ItemKind::Namespace => self.pieces(body, Setting::Top, &inside),
            _ => self.code(body, Setting::Body, &inside),
        }
    }

    /// Whether a body starts with a label that only a type can have, such as `public:`.
    fn starts_with_label(&self, body: &Range<usize>) -> bool {
        let tokens = self.view.tokens.slice(body.clone());
        tokens.len() > 1
            && tokens.kinds[0] != Kind::NAME
            && self.view.language.profile.pieces.labels.has(tokens.ids[0])
            && tokens.text(1) == ":"
    }

    /// Whether a header that the grammar rejects is nothing but words, such as `export` or a macro
    /// that opens a namespace. What its braces hold is then read as if they were not there.
    fn is_unknown_container(&self, header: &Shape, open: usize) -> bool {
        self.view.language.profile.tokens.macros && (0..open).all(|at| header.kind(at) == Kind::NAME)
    }

    /// Looks for functions in code that the grammar does not read: at each function keyword, and in
    /// all other brackets.
    fn macro_arguments(&mut self, tokens: Range<usize>, round: &Surroundings) {
        let (view, round) = (self.view, Surroundings { in_macro: true, ..round.clone() });
        let is_keyword = |at: usize| view.language.profile.pieces.function_keyword.has(view.tokens.ids[at]);
        let (mut at, mut function) = (tokens.start, None);
        while at < tokens.end {
            let close = view.partner(at).clamp(at, tokens.end - 1);
            if is_keyword(at) {
                function = Some(at);
            } else if let Some(start) = function.take_if(|_| view.block_closed_by(close).is_some()) {
                // Searching the same range of tokens again would recurse for ever.
                if (start..close + 1) != tokens {
                    self.pieces(start..close + 1, Setting::Top, &round);
                }
            } else if (at..close).any(is_keyword) {
                self.pieces(at + 1..close, Setting::Top, &round);
            }
            at = close + 1;
        }
    }

    /// Looks for fragments in code that may hold some. It is parsed whole only if it has an error.
    fn code(&mut self, tokens: Range<usize>, setting: Setting, round: &Surroundings) {
        let wanted = if round.in_function { Reader::matters } else { Reader::may_hold_function };
        if !wanted(&self.reader, &tokens) {
            return;
        }
        match self.reader.skeletons(tokens.clone(), setting) {
            Some(parts) => parts.iter().for_each(|part| drop(self.add(part, None, round))),
            None if round.in_macro => self.macro_arguments(tokens, round),
            None => self.whole(tokens, setting, round),
        }
    }

    fn whole(&mut self, tokens: Range<usize>, setting: Setting, round: &Surroundings) {
        let part = self.reader.whole(tokens, setting);
        self.errors += u32::from(part.outline.failed || (part.outline.damaged && !round.in_function));
        self.add(&part, None, round);
    }

    /// Adds the fragments of a part and of its holes, except for the body that starts at `body`.
    /// Returns what stands round that body.
    fn add(
        &mut self,
        Part { shape, outline }: &Part,
        body: Option<u32>,
        round: &Surroundings,
    ) -> Option<Surroundings> {
        let mut open: Vec<(u32, Surroundings)> = Vec::new();
        let (mut round_body, mut too_deep) = (None, false);
        for item in &outline.items {
            while open.pop_if(|(end, _)| *end <= item.tokens.start).is_some() {}
            let outer = open.last().map_or(round, |(_, outer)| outer);
            match item.kind {
                _ if outer.depth > MAX_NESTING => too_deep = true,
                ItemKind::MacroArguments => self.macro_arguments(shape.tokens(&item.tokens), outer),
                ItemKind::Hole(setting) => {
                    let tokens = shape.inside(&item.tokens);
                    let is_wanted = body != Some(item.tokens.start) && self.reader.matters(&tokens);
                    if let Some(setting) = setting.filter(|_| is_wanted) {
                        let enclosing = item.enclosing.or(outer.enclosing);
                        self.code(tokens, setting, &Surroundings { enclosing, ..outer.clone() });
                    }
                }
                _ => {
                    let inside = self.item(item, shape, outer);
                    if body.is_some() && item.body == body {
                        round_body = Some(inside.clone());
                    }
                    open.push((item.tokens.end, inside));
                }
            }
        }
        self.errors += u32::from(too_deep);
        round_body
    }

    /// Adds an item if it is a fragment, and returns what stands round the code in it.
    fn item(&mut self, item: &Item, shape: &Shape, round: &Surroundings) -> Surroundings {
        let name = item.name.as_ref().map(|name| self.spell(shape, name));
        let depth = round.depth + 1;
        let (kind, inside) = match (item.kind, name) {
            (ItemKind::Function, name) => {
                let owners = item.owners.iter().map(|&at| self.spell(shape, &(at..at + 1)));
                let scope = owners.fold(round.inner_scope(), |scope, owner| join(&scope, &owner));
                let (name, naming) =
                    name.map_or_else(|| self.borrowed_name(item, shape, round), |name| (name, Naming::Own));
                (
                    FragmentKind::Function,
                    Surroundings { name, naming, scope, in_function: true, in_macro: false, depth, ..*round },
                )
            }
            (ItemKind::Block(control), _) if round.in_function => {
                (FragmentKind::Block(control), Surroundings { depth, ..round.clone() })
            }
            (ItemKind::Type | ItemKind::Enumeration, Some(name)) => {
                let scope = join(&round.inner_scope(), &name);
                return Surroundings { scope, name, naming: Naming::Own, in_function: false, ..*round };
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
            enclosing: item.enclosing.or(round.enclosing),
        });
        inside
    }

    /// An anonymous function's name. Outside all named functions and types it comes from the call
    /// that the function is passed to, as in `it('adds')`.
    fn borrowed_name(&self, item: &Item, shape: &Shape, round: &Surroundings) -> (Arc<str>, Naming) {
        let name = match (item.caller.as_deref(), round.naming) {
            (Some(Caller { callee, title: Some(at), .. }), Naming::None | Naming::Call) => {
                let title = self.view.tokens.text(shape.tokens(&(*at..at + 1)).start);
                let title = Vec::from_iter(bounded(title).split_whitespace()).join(" ");
                bounded(&format!("{}({title})", self.spell(shape, callee)))
            }
            (Some(Caller { result: Some(name), .. }), Naming::None) => self.spell(shape, name),
            (Some(Caller { callee, .. }), Naming::None) => {
                bounded(&format!("{}()", self.spell(shape, callee)))
            }
            _ => return (round.name.clone(), round.naming),
        };
        (name, Naming::Call)
    }

    fn is_stub(&self, item: &Item, shape: &Shape) -> bool {
        let (view, stub) = (self.view, &self.view.language.profile.pieces.stub);
        let Some(body) = item.body.filter(|_| !stub.ids().is_empty()) else { return false };
        let Range { start: mut at, end } = match body..item.tokens.end {
            body if body.is_empty() => return true,
            body => shape.tokens(&body),
        };
        while at < end {
            match view.kinds[at] {
                Kind::INDENT | Kind::DEDENT | Kind::NEWLINE => {}
                Kind::OPEN_PAREN if view.kinds[at - 1] == Kind::NAME => at = view.partner(at),
                _ if stub.has(view.tokens.ids[at]) => {}
                _ => return false,
            }
            at += 1;
        }
        true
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
