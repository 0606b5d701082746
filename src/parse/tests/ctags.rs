//! Compares the functions that clonefate finds in a folder with those that Universal Ctags finds.
//! grammars/README.md has the command and the figures.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::process::Command;

use crate::config::Granularity;
use crate::language;
use crate::model::{Fragment, Kind, ParsedFile};
use crate::parse::Parser;

/// The name and line of each function and method, by path.
fn tags(folder: &str) -> BTreeMap<String, Vec<(String, u32)>> {
    let arguments = ["-R", "-f", "-", "--excmd=number", "--fields=K", "--languages=C,C++,Java,C#", folder];
    let output = Command::new("ctags").args(arguments).output().expect("install Universal Ctags");
    let mut tags: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for tag in String::from_utf8_lossy(&output.stdout).lines() {
        if let [name, path, line, "function" | "method"] = tag.split('\t').collect::<Vec<_>>()[..] {
            let line = line.trim_end_matches(";\"").parse().unwrap();
            tags.entry(path.into()).or_default().push((name.replace(' ', ""), line));
        }
    }
    tags
}

/// Whether the method named on this line has a body. Ctags lists abstract methods too.
fn has_body(file: &ParsedFile, name: &str, line: u32) -> bool {
    let tokens = file.all_tokens();
    let first = tokens.spans.partition_point(|span| span.line < line);
    let on_line = (first..tokens.len()).take_while(|&at| tokens.spans[at].line == line);
    let named = on_line.into_iter().find(|&at| tokens.text(at) == name).unwrap_or(first);
    let end = (named..tokens.len()).find(|&at| matches!(tokens.text(at), "{" | ";" | "=>"));
    language::name(file.language) == "C" || end.is_none_or(|at| tokens.kinds[at] != Kind::SEMICOLON)
}

/// The lines from a function's first token to the start of its body.
fn header_lines(file: &ParsedFile, fragment: &Fragment) -> RangeInclusive<u32> {
    let (tokens, mut depth) = (file.tokens_of(fragment), 0);
    let body = tokens.kinds.iter().position(|&kind| {
        depth += i32::from(kind == Kind::OPEN_PAREN) - i32::from(kind == Kind::CLOSE_PAREN);
        depth <= 0 && kind == Kind::OPEN_BRACE
    });
    fragment.start_line..=body.map_or(fragment.end_line, |at| tokens.spans[at].line)
}

/// Ctags leaves out a macro's arguments, a destructor's `~` and the interface ahead of a name.
fn is_named(fragment: &Fragment, name: &str) -> bool {
    let own = fragment.name.replace(' ', "");
    let short = name.rsplit('.').next().unwrap_or(name).trim_start_matches('~');
    own == name || own.trim_start_matches('~').split('(').next() == Some(short)
}

#[test]
#[ignore = "needs Universal Ctags, and a source folder in CLONEFATE_CTAGS_FOLDER"]
fn finds_what_ctags_finds() {
    let folder = std::env::var("CLONEFATE_CTAGS_FOLDER").expect("set CLONEFATE_CTAGS_FOLDER");
    let parser = Parser::new(Granularity::Function);
    let (mut listed, mut found, mut same_name) = (0, 0, 0);
    for (path, tags) in tags(&folder) {
        let Some(language) = language::for_path(&path) else { continue };
        let file = parser.parse(language, &std::fs::read(&path).unwrap()).unwrap();
        for fragment in &file.fragments {
            let keywords = ["if", "else", "for", "while", "do", "switch", "return", "catch", "void", "int"];
            assert!(!keywords.contains(&&*fragment.name), "{path}:{}", fragment.start_line);
        }
        for (name, line) in tags.iter().filter(|(name, line)| has_body(&file, name, *line)) {
            let there: Vec<_> =
                file.fragments.iter().filter(|it| header_lines(&file, it).contains(line)).collect();
            let is_same = there.iter().any(|fragment| is_named(fragment, name));
            listed += 1;
            found += u32::from(!there.is_empty());
            same_name += u32::from(is_same);
            if !is_same {
                println!("{path}:{line}: ctags has {name}, clonefate {:?}", there.first().map(|it| &it.name));
            }
        }
    }
    println!("{found} of {listed} functions found, {same_name} under the same name");
    assert!(listed > 0 && found * 1000 >= listed * 998);
}
