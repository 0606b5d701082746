//! A missed fix as it is reported: an edit, a copy that lacks it, and the evidence.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{FindingId, GenealogyId, Place};

/// How strong a finding's evidence is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The edit would apply, and little else speaks for it.
    Note,
    /// Worth a look.
    Warning,
    /// Strong enough to fail a gate.
    Error,
}

impl Level {
    /// Its name in reports and flags.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What an edit does. Cosmetic edits have no kind, and are never reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EditKind {
    /// Adds a test that leaves early, or puts one round existing code.
    Guard,
    /// Adds a call that frees, closes or unlocks something.
    Release,
    /// Changes the test of a branch or a loop.
    Condition,
    /// Changes an operator, an operand or an argument.
    Value,
    /// Calls something else, or with more or fewer arguments.
    Call,
    /// Adds other statements.
    Addition,
    /// Takes statements away.
    Removal,
    /// Changes the order of statements.
    Reorder,
    /// Changes only types, casts or modifiers, as in widening a number.
    Width,
    /// Puts other statements in the place of some.
    Replacement,
}

impl EditKind {
    /// The edit in a few words, to follow "lacks".
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Guard => "a guard",
            Self::Release => "a clean-up",
            Self::Condition => "a changed condition",
            Self::Value => "a changed expression",
            Self::Call => "a changed call",
            Self::Addition => "an added statement",
            Self::Removal => "a removal",
            Self::Reorder => "a change of order",
            Self::Width => "a changed type",
            Self::Replacement => "a replacement",
        }
    }
}

/// What a line of an excerpt has to do with the edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It is shown for orientation.
    Context,
    /// The edit took it away.
    Removed,
    /// The edit brought it.
    Added,
    /// It is a line of the copy that the edit would change or take away.
    Lacking,
    /// It is a line of the copy that would stay, and beside which the edit would add lines.
    Anchor,
}

impl Role {
    /// What its line starts with in a diff.
    pub fn sign(self) -> char {
        match self {
            Self::Context => ' ',
            Self::Removed => '-',
            Self::Added => '+',
            Self::Lacking => '!',
            Self::Anchor => '>',
        }
    }

    /// Whether it shows where in a copy an edit would apply.
    pub fn is_site(self) -> bool {
        matches!(self, Self::Lacking | Self::Anchor)
    }
}

/// One line of an excerpt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// Its number in its file: before the edit for a removed line, and after it for any other.
    pub number: u32,
    /// What it has to do with the edit.
    pub role: Role,
    /// Its text, without the line end, and cut short if it is very long.
    pub text: String,
    /// The bytes of `text` that the edit concerns; empty for context.
    pub focus: Range<usize>,
}

/// When something happened, as far as the source tells.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Moment {
    /// The commit's full id.
    pub commit: Option<String>,
    /// The first line of its message.
    pub subject: Option<String>,
    /// The Unix time of the commit, or else of the release.
    pub date: Option<i64>,
    /// The first release that holds it.
    pub release: Option<String>,
}

impl Moment {
    /// The commit's id as people quote it.
    pub fn short_commit(&self) -> Option<&str> {
        self.commit.as_deref().map(|id| id.get(..10).unwrap_or(id))
    }

    /// Whole days from here to a Unix time.
    pub fn days_until(&self, date: Option<i64>) -> Option<u32> {
        Some((date?.saturating_sub(self.date?) / 86_400).clamp(0, i64::from(u32::MAX)) as u32)
    }
}

/// Whole lines of a file that give way to others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Splice {
    /// The first line to go, or the line to insert before.
    pub start_line: u32,
    /// How many lines go.
    pub removed: u32,
    /// The lines that come, with their line ends.
    pub added: Vec<String>,
}

/// An edit carried over to a copy, with the copy's names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch {
    /// The number of the first of `lines`.
    pub start_line: u32,
    /// The copy's lines as they are, with their line ends and with context round the splices.
    pub lines: Vec<String>,
    /// The changes, in order and apart.
    pub splices: Vec<Splice>,
}

/// A missed fix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Names this edit and this copy.
    pub id: FindingId,
    /// How strong the evidence is.
    pub level: Level,
    /// The chance that a maintainer would take the change, from 0 to 1.
    pub score: f64,
    /// What the edit does.
    pub kind: EditKind,
    /// The code that it brought, or else the code that it removed, cut to one short line.
    pub code: String,
    /// The edited lines, as of the edit.
    pub changed: Place,
    /// The lines that lack the edit: as of the tip, or as of the eve of its catching up.
    pub missed: Place,
    /// The whole function round `changed`, under its qualified name.
    pub changed_function: Option<Place>,
    /// The same round `missed`.
    pub missed_function: Option<Place>,
    /// The edited function in the tree that `missed` is of.
    pub changed_now: Option<Place>,
    /// The other places of that tree that have the edit.
    pub got: Vec<Place>,
    /// When the edit was made.
    pub made: Moment,
    /// When the copy got it; `None` while the finding is open.
    pub closed: Option<Moment>,
    /// How long the copy has lacked it, or did.
    pub days: Option<u32>,
    /// The genealogy whose group holds both functions, if they are clones.
    pub genealogy: Option<GenealogyId>,
    /// The evidence in words, for it and then against it.
    pub reasons: Vec<String>,
    /// The same as the numbers that the score is made of.
    pub signals: BTreeMap<String, f64>,
    /// The edit as a diff with context.
    pub edit: Vec<Line>,
    /// The copy, with the lines that lack the edit marked.
    pub copy: Vec<Line>,
    /// The edit carried over, where that is safe to offer.
    pub patch: Option<Patch>,
    /// Why an open finding has no patch.
    pub no_patch: Option<String>,
    /// The reason with which the project has accepted it.
    pub accepted: Option<String>,
    /// Other ids that an acceptance of it may have: those of its commit's twin edits, and older ones.
    #[serde(skip)]
    pub aliases: Vec<FindingId>,
}

impl Finding {
    /// Whether two findings are about the same edit.
    pub fn same_edit(&self, other: &Self) -> bool {
        self.changed == other.changed && self.made == other.made
    }

    /// The numbers of the copy's lines at which the edit would apply.
    pub fn lacking_lines(&self) -> impl Iterator<Item = u32> + '_ {
        self.copy.iter().filter(|line| line.role.is_site()).map(|line| line.number)
    }

    /// The line by which reports name the copy: the first that is marked.
    pub fn missed_line(&self) -> u32 {
        self.lacking_lines().next().unwrap_or(self.missed.start_line)
    }

    /// The same for the edit: its first added line, or else the old number of its first removed one.
    pub fn changed_line(&self) -> u32 {
        let first = |role| self.edit.iter().find(|line| line.role == role);
        first(Role::Added).or(first(Role::Removed)).map_or(self.changed.start_line, |line| line.number)
    }
}

/// Whether findings pass a gate that fails on `least` and above.
pub fn passes(findings: &[Finding], least: Option<Level>) -> bool {
    least.is_none_or(|least| findings.iter().all(|finding| finding.level < least))
}

/// Groups findings by their fix, so that one commit that missed five copies is told once. Stories stand in
/// the order of their first findings.
pub fn stories(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let mut stories: Vec<Vec<&Finding>> = Vec::new();
    let mut places = BTreeMap::new();
    for finding in findings {
        let Moment { commit, release, .. } = &finding.made;
        let at = *places
            .entry((commit, release, commit.is_none().then_some(&finding.changed)))
            .or_insert(stories.len());
        stories.resize_with(stories.len().max(at + 1), Vec::new);
        stories[at].push(finding);
    }
    stories
}
