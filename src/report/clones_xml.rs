//! The clones of one tree in two other detectors' formats: NiCad's clone classes and PMD CPD's report.

use std::io::{self, Write};

use askama::Template;

use super::xml::Escaped;
use crate::config::{Granularity, Settings};
use crate::model::{FragmentRef, ParsedFile, Snapshot};
use crate::pipeline::clones::TreeClones;

/// A group. Both formats give one size for all of its copies, which is the first one's.
struct Class<'a> {
    lines: u32,
    tokens: usize,
    /// In percent.
    similarity: u32,
    code: &'a str,
    copies: Vec<Located<'a>>,
}

struct Located<'a> {
    path: Escaped<'a>,
    start_line: u32,
    end_line: u32,
    /// Of its first character and of its last, from 1.
    start_column: usize,
    end_column: usize,
    /// Its first token and its last, among those of all files.
    first_token: usize,
    last_token: usize,
    /// Among all fragments of the tree, from 1.
    number: usize,
}

impl Class<'_> {
    fn code(&self) -> Escaped<'_> {
        Escaped::content(self.code)
    }
}

#[derive(Template)]
#[template(path = "nicad.xml", escape = "none")]
struct Nicad<'a> {
    system: Escaped<'a>,
    granularity: &'a str,
    threshold: u32,
    min_lines: u32,
    max_lines: u32,
    fragments: u32,
    pairs: usize,
    classes: Vec<Class<'a>>,
}

#[derive(Template)]
#[template(path = "cpd.xml", escape = "none")]
struct Cpd<'a> {
    /// Each file's path and number of tokens.
    files: Vec<(Escaped<'a>, usize)>,
    classes: Vec<Class<'a>>,
}

/// NiCad's report of clone classes, for the project called `name`.
pub fn nicad(out: &mut dyn Write, clones: &TreeClones, name: &str, settings: &Settings) -> io::Result<()> {
    let snapshot = &clones.snapshot;
    let report = Nicad {
        system: Escaped::new(name),
        granularity: match settings.granularity {
            Granularity::Function => "functions",
            Granularity::Block => "blocks",
        },
        threshold: percent(1.0 - settings.similarity),
        min_lines: settings.min_lines,
        max_lines: snapshot.fragments().map(|at| lines(snapshot, at)).max().unwrap_or(0),
        fragments: clones.tally.fragments,
        pairs: clones.detection.pair_count(snapshot),
        classes: classes(clones),
    };
    report.write_into(out)?;
    writeln!(out)
}

/// PMD CPD's report, in the form without a namespace.
pub fn cpd(out: &mut dyn Write, clones: &TreeClones) -> io::Result<()> {
    let files =
        clones.snapshot.files.iter().map(|file| (Escaped::new(&file.path), file.parsed.tokens.ids.len()));
    Cpd { files: files.collect(), classes: classes(clones) }.write_into(out)?;
    writeln!(out)
}

fn classes(clones: &TreeClones) -> Vec<Class<'_>> {
    let snapshot = &clones.snapshot;
    let sums_before = |count: fn(&ParsedFile) -> usize| -> Vec<usize> {
        let counts = snapshot.files.iter().map(|file| count(&file.parsed));
        counts.scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count))).collect()
    };
    let fragments_before = sums_before(|file| file.fragments.len());
    let tokens_before = sums_before(|file| file.tokens.ids.len());
    let locate = |&at: &FragmentRef| {
        let (fragment, tokens) = (snapshot.fragment(at), snapshot.tokens(at));
        let width_before = |offset: u32| {
            tokens.source[..offset as usize].chars().rev().take_while(|&character| character != '\n').count()
        };
        let first_token = tokens_before[at.file as usize] + fragment.tokens.start as usize;
        Located {
            path: Escaped::new(&snapshot.file(at).path),
            start_line: fragment.start_line,
            end_line: fragment.end_line,
            start_column: width_before(tokens.spans[0].start) + 1,
            end_column: width_before(tokens.spans[tokens.len() - 1].end),
            first_token,
            last_token: first_token + tokens.len() - 1,
            number: fragments_before[at.file as usize] + at.fragment as usize + 1,
        }
    };
    let classes = clones.detection.groups.iter().map(|group| {
        let tokens = snapshot.tokens(group.fragments[0]);
        let (start, end) = (tokens.spans[0].start as usize, tokens.spans[tokens.len() - 1].end as usize);
        let indented = tokens.source[..start].trim_end_matches([' ', '\t']).len();
        Class {
            lines: lines(snapshot, group.fragments[0]),
            tokens: tokens.len(),
            similarity: percent(group.similarity.into()),
            code: &tokens.source[indented..end],
            copies: group.fragments.iter().map(locate).collect(),
        }
    });
    classes.collect()
}

fn lines(snapshot: &Snapshot, at: FragmentRef) -> u32 {
    let fragment = snapshot.fragment(at);
    fragment.end_line - fragment.start_line + 1
}

fn percent(share: f64) -> u32 {
    (share * 100.0).round() as u32
}
