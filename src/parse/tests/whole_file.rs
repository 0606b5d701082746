//! Holds the fast parser against tree-sitter's parse of the whole file. Every function that it
//! reads without an error must be a fragment, so one that the cutting or the hints lose cannot go unnoticed.

use std::path::{Path, PathBuf};

use tree_sitter::Node;

use crate::config::Granularity;
use crate::language::{self, Grammar, Role};
use crate::model::{Kind, ParsedFile};
use crate::parse::Parser;
use crate::parse::conditional::{HIDDEN, visible_kinds};
use crate::parse::limits::MAX_FRAGMENT_TOKENS;

#[derive(Default)]
struct Comparison {
    /// How many functions the trees hold, by language.
    functions: std::collections::BTreeMap<&'static str, usize>,
    /// The places of those that are no fragment.
    lost: Vec<String>,
    /// The files whose trees have errors, in and round which nothing is compared.
    damaged: Vec<PathBuf>,
}

fn compare(folder: &Path) -> Comparison {
    let (parser, mut comparison) = (Parser::new(Granularity::Function), Comparison::default());
    for entry in ignore::Walk::new(folder).map(Result::unwrap).filter(|entry| entry.path().is_file()) {
        let path = entry.into_path();
        let Some(language) = path.to_str().and_then(language::for_path) else { continue };
        let Ok(file) = parser.parse(language, &std::fs::read(&path).unwrap()) else { continue };
        let (tree, grammar) = whole_tree(&file);
        if tree.root_node().has_error() {
            comparison.damaged.push(path.clone());
        }
        let kinds = visible_kinds(&file, 0..file.tokens.ids.len()).unwrap();
        let mut pending = vec![tree.root_node()];
        while let Some(node) = pending.pop() {
            pending.extend(node.named_children(&mut node.walk()).filter(|_| !node.is_error()));
            if node.has_error() || !is_function(&file, &kinds, grammar, node) {
                continue;
            }
            *comparison.functions.entry(language::name(file.language)).or_default() += 1;
            if !is_fragment(&file, node) {
                comparison.lost.push(format!("{}:{}", path.display(), node.start_position().row + 1));
            }
        }
    }
    comparison
}

fn whole_tree(file: &ParsedFile) -> (tree_sitter::Tree, &'static Grammar) {
    let parse = |jsx| {
        let (grammar, mut parser) = (language::get(file.language).grammar(jsx), tree_sitter::Parser::new());
        parser.set_language(&grammar.tree_sitter).unwrap();
        (parser.parse(&file.text, None).unwrap(), grammar)
    };
    let plain = parse(false);
    let try_jsx = plain.0.root_node().has_error() && language::get(file.language).profile.tokens.jsx;
    if try_jsx { parse(true) } else { plain }
}

/// Whether the manual promises a fragment for this node.
fn is_function(file: &ParsedFile, kinds: &[Kind], grammar: &Grammar, node: Node) -> bool {
    let (role, profile) = (grammar.role(node), &language::get(file.language).profile);
    if !role.is(Role::Function) && !role.is(Role::Lambda) {
        return false;
    }
    let is_block = |child: &Node| grammar.role(*child).is(Role::Body);
    let body = node.child_by_field_name("body").or_else(|| node.children(&mut node.walk()).find(is_block));
    let Some(body) = body.filter(|body| role.is(Role::Function) || is_block(body)) else { return false };
    let spans = &file.tokens.spans;
    let token_at = |offset: usize| spans.partition_point(|span| (span.start as usize) < offset);
    // Code in a string is a part of that token, and code under `#if 0` is hidden.
    let first = token_at(node.start_byte());
    let is_code =
        spans.get(first).is_some_and(|it| it.start as usize == node.start_byte()) && kinds[first] != HIDDEN;
    // The grammar takes `struct API Name {}` and a macro's loop, `FOR_EACH(a) {}`, for definitions.
    let is_misread = profile.tokens.macros && role.is(Role::Function) && {
        let in_block = node.parent().is_some_and(|parent| is_block(&parent));
        in_block || !kinds[first..token_at(body.start_byte())].contains(&Kind::OPEN_PAREN)
    };
    let words = (token_at(body.start_byte())..token_at(body.end_byte()))
        .filter(|&at| spans[at].start < spans[at].end);
    let stub = &profile.pieces.stub;
    let is_stub = !stub.ids().is_empty() && words.take(2).all(|at| stub.has(file.tokens.ids[at]));
    let is_too_long = token_at(node.end_byte()) - first > MAX_FRAGMENT_TOKENS;
    is_code && !is_misread && !is_stub && !is_too_long
}

/// A fragment may start at a template or an attribute ahead of the node, so it is known by its last
/// token. Indented functions can share theirs, and are known by their first.
fn is_fragment(file: &ParsedFile, node: Node) -> bool {
    let token_at =
        |offset: usize| file.tokens.spans.partition_point(|span| (span.start as usize) < offset) as u32;
    let (first, end) = (token_at(node.start_byte()), token_at(node.end_byte()));
    let indented = language::get(file.language).profile.tokens.indentation;
    file.fragments.iter().any(|it| if indented { it.tokens.start == first } else { it.tokens.end == end })
}

#[test]
fn no_function_is_lost_in_any_language() {
    let Comparison { functions, lost, damaged } =
        compare(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/functions"));
    assert_eq!((lost, damaged), (Vec::new(), Vec::new()));
    for language in language::all().map(language::name) {
        assert!(functions.get(language).is_some_and(|&count| count >= 10), "{language}: {functions:?}");
    }
}

#[test]
fn no_function_of_this_project_is_lost() {
    let Comparison { functions, lost, .. } = compare(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    assert!(lost.is_empty() && functions["Rust"] > 1000, "{lost:?} of {functions:?}");
}

#[test]
#[ignore = "needs a source folder in CLONEFATE_SOURCE_FOLDER"]
fn no_function_of_a_folder_is_lost() {
    let folder = std::env::var_os("CLONEFATE_SOURCE_FOLDER").expect("set CLONEFATE_SOURCE_FOLDER");
    let Comparison { functions, lost, damaged } = compare(Path::new(&folder));
    println!("{functions:?}; {} files have errors", damaged.len());
    assert!(lost.is_empty() && !functions.is_empty(), "{} lost:\n{}", lost.len(), lost.join("\n"));
}
