//! The file in which a project records the findings that it has accepted.

use std::ops::Range;

use globset::Glob;
use serde::{Deserialize, Serialize};

use super::candidate::Candidate;
use crate::edit::{Edit, Part, Side, Site};
use crate::model::{Digest, Finding, FindingId, Place};
use crate::similarity::without_common_ends;
use crate::syntax::function_at;

/// The file's name, at the root of the analysed tree.
pub const FILE_NAME: &str = "clonefate-accepted.toml";
/// The version of its format. Version 1 has only entries with an `id` and no `function`.
const VERSION: u32 = 2;
/// How many lines from where an entry of version 1 points its finding may start.
const SLACK: u32 = 3;

/// Why the file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is not TOML, or not of the right shape.
    #[error("{file}: {}", .cause.to_string().trim_end())]
    Syntax {
        /// The file.
        file: String,
        /// The line and what is wrong with it.
        cause: Box<toml::de::Error>,
    },
    /// An entry does not say what it accepts.
    #[error("{file}: entry {number} needs one of `id`, `commit` (7 hex digits or more) and `differ`")]
    Entry {
        /// The file.
        file: String,
        /// Counted from 1.
        number: usize,
    },
    /// It is of a later version.
    #[error(
        "{file} is of version {version}, and this clonefate reads up to version {VERSION}; upgrade clonefate"
    )]
    Version {
        /// The file.
        file: String,
        /// What it says.
        version: u32,
    },
}

/// One accepted finding, one accepted commit, or two places that differ on purpose.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    /// The finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<FindingId>,
    /// Where its copy stood then, as `path:line`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<String>,
    /// The copy's function then; empty outside functions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// A commit, none of whose edits need be carried over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Two paths, globs or functions, of which neither needs the other's edits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub differ: Option<[String; 2]>,
    /// Why the copy may stay as it is.
    pub reason: String,
}

/// What has become of an entry's copy in the tree that is searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whereabouts {
    /// The entry does not say where it was.
    Unknown,
    /// Its file is gone.
    FileGone,
    /// Its file no longer has a function of that name.
    FunctionGone,
    /// Its file and its function are still there.
    InPlace,
    /// The line of an entry of version 1 is now this one.
    AtLine {
        /// The line.
        line: u32,
        /// When the entry was committed.
        date: Option<i64>,
    },
}

impl Acceptance {
    /// An entry for one finding.
    pub fn of(finding: &Finding, reason: &str) -> Self {
        Self {
            id: Some(finding.id),
            copy: Some(format!("{}:{}", finding.missed.path, finding.missed.start_line)),
            function: Some(function_of(finding).to_owned()),
            reason: reason.to_owned(),
            ..Self::default()
        }
    }

    /// The path and the line of `copy`.
    pub fn place(&self) -> Option<(&str, u32)> {
        let (path, line) = self.copy.as_deref()?.rsplit_once(':')?;
        Some((path, line.parse().ok()?))
    }

    /// Whether its id is of version 1, which today's findings do not have.
    pub fn is_of_version_1(&self) -> bool {
        self.id.is_some() && self.function.is_none()
    }

    /// Whether it covers all of a commit.
    pub fn covers_commit(&self, id: &str) -> bool {
        self.commit.as_ref().is_some_and(|start| id.starts_with(start))
    }

    /// Whether it covers a finding by its commit or its two places.
    fn covers(&self, finding: &Finding) -> bool {
        let by_commit = finding.made.commit.as_ref().is_some_and(|id| self.covers_commit(id));
        let sides =
            [(&finding.changed, &finding.changed_function), (&finding.missed, &finding.missed_function)];
        let is = |side: usize, pattern: &str| {
            names(pattern, sides[side].0, sides[side].1.as_ref())
                || side == 0 && finding.changed_now.as_ref().is_some_and(|now| names(pattern, now, Some(now)))
        };
        by_commit || self.differ.as_ref().is_some_and(|[a, b]| is(0, a) && is(1, b) || is(0, b) && is(1, a))
    }
}

fn function_of(finding: &Finding) -> &str {
    finding.missed_function.as_ref().map_or("", |it| &it.function)
}

/// Whether a path, a folder, a glob, a function or `path:function` names a place.
fn names(pattern: &str, place: &Place, function: Option<&Place>) -> bool {
    let is_path = |pattern: &str| {
        let in_folder = place
            .path
            .strip_prefix(pattern.trim_end_matches('/'))
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        in_folder
            || pattern.contains(['*', '?', '['])
                && Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(&*place.path))
    };
    let is_function = |name: &str| {
        *place.function == *name || function.is_some_and(|it| *it.function == *name.replace("::", "."))
    };
    is_path(pattern)
        || is_function(pattern)
        || pattern.split_once(':').is_some_and(|(path, name)| is_path(path) && is_function(name))
}

/// The accepted findings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Accepted {
    /// In the file's order.
    #[serde(default, rename = "accepted")]
    pub entries: Vec<Acceptance>,
}

#[derive(Deserialize)]
struct Header {
    version: Option<toml::Spanned<u32>>,
}

impl Accepted {
    /// Reads the file's bytes. `file` names it in errors.
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, Error> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let syntax = |cause: toml::de::Error| Error::Syntax { file: file.into(), cause: cause.into() };
        let version =
            toml::from_str::<Header>(&text).map_err(syntax)?.version.map_or(1, toml::Spanned::into_inner);
        if !(1..=VERSION).contains(&version) {
            return Err(Error::Version { file: file.into(), version });
        }
        let accepted: Self = toml::from_str(&text).map_err(syntax)?;
        let is_clear = |it: &Acceptance| {
            let commit =
                it.commit.as_ref().map(|id| id.len() >= 7 && id.bytes().all(|byte| byte.is_ascii_hexdigit()));
            matches!(
                (it.id.is_some(), commit, it.differ.is_some()),
                (true, None, false) | (false, Some(true), false) | (false, None, true)
            )
        };
        match accepted.entries.iter().position(|entry| !is_clear(entry)) {
            Some(at) => Err(Error::Entry { file: file.into(), number: at + 1 }),
            None => Ok(accepted),
        }
    }

    /// The text of the file after adding to it. What it holds stays as it was written, comments included.
    pub fn append(bytes: &[u8], entries: Vec<Acceptance>) -> Result<String, toml::ser::Error> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let mut head = match text.trim_end() {
            "" => format!("# Findings of clonefate that this project has accepted.\nversion = {VERSION}"),
            text => text.to_owned(),
        };
        if let Some(version) = toml::from_str::<Header>(&head).ok().and_then(|header| header.version) {
            head.replace_range(version.span(), &VERSION.to_string());
        }
        let added = format!("\n\n{}", toml::to_string(&Self { entries })?);
        Ok(head + &if text.contains("\r\n") { added.replace('\n', "\r\n") } else { added })
    }

    /// Splits findings into those that are not accepted and those that are, which get their reasons.
    /// `whereabouts` has one item for each entry.
    pub fn sift(
        &self,
        mut findings: Vec<Finding>,
        whereabouts: &[Whereabouts],
    ) -> (Vec<Finding>, Vec<Finding>) {
        let mut spare = Vec::new();
        for (at, entry) in self.entries.iter().enumerate() {
            let is_named = |it: &Finding| {
                entry.id.is_some_and(|id| it.id == id || !entry.is_of_version_1() && it.aliases.contains(&id))
            };
            let mut named = findings.iter_mut().filter(|it| is_named(it) || entry.covers(it)).peekable();
            spare.extend(entry.id.filter(|_| named.peek().is_none()).map(|id| (at, entry, id)));
            named.for_each(|finding| finding.accepted = Some(entry.reason.clone()));
        }
        // An entry whose id no finding has goes to one about the same code, if that can be its copy still.
        for (at, entry, id) in spare {
            let is_same_code =
                |it: &Finding| it.aliases.iter().chain([&it.id]).any(|other| other.same_code(id));
            let free = findings.iter_mut().filter(|it| it.accepted.is_none());
            let (path, line) = entry.place().unwrap_or_default();
            let heir = match whereabouts[at] {
                Whereabouts::InPlace => None,
                Whereabouts::FunctionGone => {
                    let renamed = free.filter(|it| *it.missed.path == *path && is_same_code(it));
                    renamed.min_by_key(|it| it.missed.start_line.abs_diff(line))
                }
                Whereabouts::AtLine { line, date } => {
                    let is_older =
                        |it: &Finding| date.is_none_or(|date| it.made.date.is_some_and(|made| made <= date));
                    let is_there = |it: &Finding| {
                        it.missed.start_line <= line + SLACK && line <= it.missed.end_line + SLACK
                    };
                    let found = free.filter(|it| {
                        *it.missed.path == *path && is_there(it) && (is_older(it) || is_same_code(it))
                    });
                    found.min_by_key(|it| (!is_same_code(it), it.missed.start_line.abs_diff(line)))
                }
                Whereabouts::FileGone | Whereabouts::Unknown => {
                    let is_namesake = |it: &Finding| {
                        entry.function.as_ref().is_none_or(|function| function == function_of(it))
                    };
                    // Version 1 gave its plain id to the first of several like copies, and a variant to each other.
                    let has_variant = |it: &Finding| {
                        id.variant(Digest::default().bytes(&*it.missed.path).number(0).finish()) == id
                    };
                    free.filter(|it| is_same_code(it) && is_namesake(it)).min_by_key(|it| {
                        (!has_variant(it), !it.signals.contains_key("younger"), it.missed.clone())
                    })
                }
            };
            heir.into_iter().for_each(|finding| finding.accepted = Some(entry.reason.clone()));
        }
        findings.into_iter().partition(|finding| finding.accepted.is_none())
    }
}

/// The ids that version 1 may have given a finding: a hash of the copy's function's name, the tokens that
/// went and came, and those at the copy. They serve its entries that have no `copy`, or whose file has moved.
pub(super) fn version_1_ids(candidate: &Candidate<'_>, edit: &Edit, site: Site) -> Vec<FindingId> {
    let (revision, copy) = (candidate.counterpart.revision, candidate.counterpart.copy);
    let (old, new, ids) =
        (&revision.old.file.tokens.ids, &revision.new.file.tokens.ids, &copy.file.tokens.ids);
    let own = &copy.statements[site.statement];
    let extent = |syntax: &crate::syntax::Syntax, statements: &Range<usize>| {
        let all = syntax.statements[statements.clone()].iter().map(|it| it.extent.clone());
        all.reduce(|a, b| a.start..a.end.max(b.end)).unwrap_or_default()
    };
    let (went, came) = match edit.parts[0] {
        Part::Changed(from, to) => {
            (revision.old.statements[from].tokens.clone(), revision.new.statements[to].tokens.clone())
        }
        _ => (extent(revision.old, &edit.old), extent(revision.new, &edit.new)),
    };
    let start = match site.side {
        Side::At | Side::Before => own.extent.start,
        Side::Inside => own.tokens.end,
        Side::After => own.extent.end,
    };
    let name = function_at(&copy.file, own.tokens.start).map_or("", |function| &function.name);
    // Tokens without text may end a statement.
    let with_ends = |syntax: &crate::syntax::Syntax, end: usize| {
        end + (end..syntax.tokens.end).take_while(|&at| syntax.text(at).is_empty()).count()
    };
    let ends = |syntax, tokens: &Range<usize>| {
        if tokens.is_empty() { tokens.end..=tokens.end } else { tokens.end..=with_ends(syntax, tokens.end) }
    };
    let mut found = Vec::new();
    for start in start..=with_ends(copy, start) {
        for (a, b) in ends(revision.old, &went).flat_map(|a| ends(revision.new, &came).map(move |b| (a, b))) {
            let (head, went, came, _) = without_common_ends(&old[went.start..a], &new[came.start..b]);
            let hash = |ids: &[u32]| Digest::default().tokens(ids).finish();
            let around = (start + head).saturating_sub(4).max(copy.tokens.start)
                ..(start + head + went.len() + 4).min(copy.tokens.end);
            let key = Digest::default().number(hash(went)).number(hash(came)).finish();
            found.extend(ids.get(around).map(|ids| {
                FindingId::new(Digest::default().bytes(name).number(key).number(hash(ids)).finish())
            }));
        }
    }
    found.dedup();
    found
}
