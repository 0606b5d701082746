//! Applies a project's acceptances to findings, reading what that needs of the tree and its history.

use super::Error;
use crate::config::Settings;
use crate::missed_fix::accepted::{self, Accepted, Whereabouts};
use crate::model::Finding;
use crate::similarity;
use crate::source::{Source, Tree};

/// Splits the findings of a tree into those that are not accepted and those that are.
pub fn sift(
    accepted: &Accepted,
    findings: Vec<Finding>,
    source: &Source,
    settings: &Settings,
    tree: &Tree,
) -> Result<(Vec<Finding>, Vec<Finding>), Error> {
    if accepted.entries.is_empty() || findings.is_empty() {
        return Ok((findings, Vec::new()));
    }
    let listing = source.list(tree, settings)?;
    let read = |path: &str| listing.find(path).map(|entry| source.read(entry)).transpose();
    let versions = match accepted.entries.iter().any(|entry| entry.is_of_version_1()) {
        true => source.file_history(accepted::FILE_NAME)?,
        false => Vec::new(),
    };
    let mut states = Vec::new();
    for entry in &accepted.entries {
        let concerns =
            |(path, _): &(&str, u32)| findings.iter().any(|finding| *finding.missed.path == **path);
        let (Some((path, line)), Some(id)) = (entry.place(), entry.id) else {
            states.push(Whereabouts::Unknown);
            continue;
        };
        let now = if concerns(&(path, line)) { read(path)? } else { listing.find(path).map(|_| Vec::new()) };
        states.push(match (now, &entry.function) {
            (None, _) => Whereabouts::FileGone,
            (Some(now), Some(function)) => {
                let name = function.rsplit('.').next().unwrap_or_default();
                let mut words =
                    now.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_' && byte.is_ascii());
                if words.any(|word| word == name.as_bytes()) {
                    Whereabouts::InPlace
                } else {
                    Whereabouts::FunctionGone
                }
            }
            (Some(now), None) => {
                // The line is as of the commit that added the entry.
                let added = versions.iter().find(|version| {
                    memchr::memmem::find(&version.bytes, id.to_string().as_bytes()).is_some()
                });
                let then = added.map(|version| source.read_at(&version.commit, path)).transpose()?.flatten();
                Whereabouts::AtLine {
                    line: then.map_or(line, |then| shifted(&then, &now, line)),
                    date: added.map(|it| it.time),
                }
            }
        });
    }
    Ok(accepted.sift(findings, &states))
}

/// Where a line of one text stands in a later one.
fn shifted(old: &[u8], new: &[u8], line: u32) -> u32 {
    fn lines(text: &[u8]) -> Vec<&[u8]> {
        text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).collect()
    }
    let at = line.saturating_sub(1) as usize;
    let hunks = similarity::diff(&lines(old), &lines(new));
    let moved = match hunks.iter().rfind(|hunk| hunk.old.start <= at) {
        Some(hunk) if hunk.old.contains(&at) => (hunk.new.start + at - hunk.old.start).min(hunk.new.end),
        Some(hunk) => hunk.new.end + at - hunk.old.end,
        None => at,
    };
    moved as u32 + 1
}
