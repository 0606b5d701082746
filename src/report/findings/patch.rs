//! The edits carried over to their copies, as one diff that `git apply` takes.

use std::collections::BTreeMap;
use std::io::{self, Write};

use crate::model::{Finding, Splice};

/// The unchanged lines on either side of a hunk.
const CONTEXT: u32 = 3;

/// One file's known lines, by number, and the changes to them.
#[derive(Default)]
struct FileDiff<'a> {
    lines: BTreeMap<u32, &'a str>,
    splices: Vec<&'a Splice>,
}

/// The findings whose patches are printed, and those whose patches are not, since an earlier one makes
/// another change to the same lines.
pub fn compatible<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> [Vec<&'a Finding>; 2] {
    let mut taken: BTreeMap<&str, Vec<&Splice>> = BTreeMap::new();
    let mut sorted = [Vec::new(), Vec::new()];
    for finding in findings {
        let Some(patch) = &finding.patch else { continue };
        let taken = taken.entry(&finding.missed.path).or_default();
        let clashes = |splice: &Splice| taken.iter().any(|&other| other != splice && collide(splice, other));
        let is_left_out = patch.splices.iter().any(clashes);
        taken.extend(patch.splices.iter().filter(|_| !is_left_out));
        sorted[usize::from(is_left_out)].push(finding);
    }
    sorted
}

/// Prints the patches of the [`compatible`] findings.
pub fn write<'a>(out: &mut dyn Write, findings: impl IntoIterator<Item = &'a Finding>) -> io::Result<()> {
    let mut files: BTreeMap<&str, FileDiff<'_>> = BTreeMap::new();
    let [taken, _] = compatible(findings);
    for (finding, patch) in taken.into_iter().filter_map(|finding| Some((finding, finding.patch.as_ref()?))) {
        let file = files.entry(&finding.missed.path).or_default();
        file.lines.extend((patch.start_line..).zip(patch.lines.iter().map(String::as_str)));
        file.splices.extend(&patch.splices);
    }
    for (path, mut file) in files {
        let (old, new) = (quote(&format!("a/{path}")), quote(&format!("b/{path}")));
        writeln!(out, "diff --git {old} {new}\n--- {old}\n+++ {new}")?;
        file.splices.sort_by_key(|splice| splice.start_line);
        file.splices.dedup();
        let mut growth = 0;
        for hunk in file.splices.chunk_by(|a, b| b.start_line - end(a) <= 2 * CONTEXT) {
            growth += write_hunk(out, &file.lines, hunk, growth)?;
        }
    }
    Ok(())
}

fn end(splice: &Splice) -> u32 {
    splice.start_line + splice.removed
}

fn collide(a: &Splice, b: &Splice) -> bool {
    a.start_line == b.start_line || (a.start_line < end(b) && b.start_line < end(a))
}

/// Prints a hunk, and returns how many lines it adds to the file.
fn write_hunk(
    out: &mut dyn Write,
    lines: &BTreeMap<u32, &str>,
    splices: &[&Splice],
    growth: i64,
) -> io::Result<i64> {
    let start = splices[0].start_line.saturating_sub(CONTEXT).max(1);
    let old = |sign: char, from: u32, to: u32| lines.range(from..to).map(move |(_, &text)| (sign, text));
    let mut body: Vec<(char, &str)> = Vec::new();
    let mut done = start;
    for splice in splices {
        body.extend(old(' ', done, splice.start_line).chain(old('-', splice.start_line, end(splice))));
        body.extend(splice.added.iter().map(|text| ('+', text.as_str())));
        done = end(splice);
    }
    body.extend(old(' ', done, done + CONTEXT));
    let [before, after] = ['+', '-'].map(|other| body.iter().filter(|line| line.0 != other).count() as i64);
    writeln!(out, "@@ -{start},{before} +{},{after} @@", i64::from(start) + growth)?;
    for (sign, text) in body {
        let ending = if text.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
        write!(out, "{sign}{text}{ending}")?;
    }
    Ok(after - before)
}

/// A path as git writes it: in quotes, with escapes, if it holds anything unusual.
fn quote(path: &str) -> String {
    let bytes = crate::source::path_bytes(path);
    let plain = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    if bytes.iter().copied().all(plain) {
        return String::from_utf8_lossy(&bytes).into_owned();
    }
    let spell = |byte: u8| {
        if plain(byte) || byte == b' ' { char::from(byte).to_string() } else { format!("\\{byte:03o}") }
    };
    format!("\"{}\"", bytes.into_iter().map(spell).collect::<String>())
}
