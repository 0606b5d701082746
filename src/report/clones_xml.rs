//! The clones of one tree in two other detectors' formats: NiCad's clone classes and PMD CPD's report.

use std::io::{self, Write};

use askama::Template;

use super::xml::Escaped;
use crate::config::{Granularity, Settings};
use crate::model::{FragmentRef, Snapshot};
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
        pairs: clones.detection.pairs(snapshot).len(),
        classes: classes(clones),
    };
    report.write_into(out)?;
    writeln!(out)
}

/// PMD CPD's report, in the form without a namespace.
pub fn cpd(out: &mut dyn Write, clones: &TreeClones) -> io::Result<()> {
    Cpd { classes: classes(clones) }.write_into(out)?;
    writeln!(out)
}

fn classes(clones: &TreeClones) -> Vec<Class<'_>> {
    let snapshot = &clones.snapshot;
    let counts = snapshot.files.iter().map(|file| file.parsed.fragments.len());
    let first_numbers: Vec<usize> =
        counts.scan(1, |next, count| Some(std::mem::replace(next, *next + count))).collect();
    let locate = |&at: &FragmentRef| Located {
        path: Escaped::new(&snapshot.file(at).path),
        start_line: snapshot.fragment(at).start_line,
        end_line: snapshot.fragment(at).end_line,
        number: first_numbers[at.file as usize] + at.fragment as usize,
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
