//! What the analysis of a history yields: for each release, its groups and the steps that led to them.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Activity, FindingId, GenealogyId, Level, Line, LineageId, Place, Role};

/// Every analysed release of one project.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    /// The project's name.
    pub name: String,
    /// Oldest first; each comes after its predecessor.
    pub releases: Vec<ReleaseRecord>,
    /// The release that stands for today; `None` when there are no releases.
    pub tip: Option<usize>,
}

impl History {
    /// A release and its predecessors, newest first.
    pub fn chain(&self, release: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(release), |&at| self.releases[at].info.predecessor)
    }

    /// The releases that follow one, nearest first.
    pub fn following(&self, release: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.releases[release].info.next, |&at| self.releases[at].info.next)
    }
}

/// A release's name and its place among the others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ReleaseInfo {
    /// Its tag, folder or revision.
    pub name: String,
    /// Its commit, where the source is a repository.
    pub commit: Option<String>,
    /// The commit's Unix time.
    pub date: Option<i64>,
    /// The index of the release that it follows.
    pub predecessor: Option<usize>,
    /// The child that leads to the tip; on a side branch, the child with the highest version.
    pub next: Option<usize>,
}

/// One release's result. Apart from `info`, it depends on that release and its predecessors only.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReleaseRecord {
    /// Which release this is.
    pub info: ReleaseInfo,
    /// How much was analysed.
    pub tally: Tally,
    /// Its clone groups, sorted by genealogy. An unchanged group is shared with the predecessor.
    pub groups: Vec<Arc<Group>>,
    /// What happened since the predecessor, sorted by genealogy. A group with no step stayed the same.
    pub steps: Vec<Step>,
    /// The fragments whose lineage cannot be told from their name and place, as (key, lineage).
    pub(crate) bindings: Vec<(u64, LineageId)>,
    /// The work since the predecessor, in clones and elsewhere.
    pub(crate) activity: Activity,
    /// The fixes since the predecessor that were made in one copy of a group and missed another.
    pub(crate) missed_fixes: Vec<MissedFix>,
}

impl ReleaseRecord {
    /// The index in `groups` of a genealogy's group.
    pub fn position(&self, genealogy: GenealogyId) -> Option<usize> {
        self.groups.binary_search_by_key(&genealogy, |group| group.genealogy).ok()
    }

    /// A genealogy's group in this release.
    pub fn group(&self, genealogy: GenealogyId) -> Option<&Arc<Group>> {
        self.position(genealogy).map(|at| &self.groups[at])
    }

    /// A genealogy's step into this release, unless it stayed the same.
    pub fn step(&self, genealogy: GenealogyId) -> Option<&Step> {
        self.steps.binary_search_by_key(&genealogy, |step| step.genealogy).ok().map(|at| &self.steps[at])
    }
}

/// How many source files were left out, by reason.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    /// Tests.
    pub tests: u32,
    /// Examples and documentation.
    pub examples: u32,
    /// Other projects' code.
    pub vendored: u32,
    /// The output of generators.
    pub generated: u32,
    /// Files that match `--exclude`.
    pub excluded: u32,
}

/// A source file that could not be analysed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    /// The file.
    pub path: Arc<str>,
    /// Why not.
    pub reason: String,
}

/// The size of one analysed tree, and what was not analysed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// Analysed files.
    pub files: u32,
    /// Their lines.
    pub lines: u64,
    /// Their fragments, however small.
    pub fragments: u32,
    /// Analysed files with a part that could not be parsed.
    pub files_with_errors: u32,
    /// Their paths.
    #[serde(default)]
    pub paths_with_errors: Vec<Arc<str>>,
    /// Fragments that were not compared with all their clones, because they have so many.
    pub crowded: u32,
    /// Files left out on purpose.
    pub left_out: LeftOut,
    /// Files past a limit.
    pub skipped: Vec<Skipped>,
}

/// How alike a group's fragments are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub enum CloneType {
    /// Type-1: the same tokens.
    Exact = 1,
    /// Type-2: the same but for names and literals.
    Renamed = 2,
    /// Type-3: alike, with tokens added, removed or changed.
    Gapped = 3,
}

impl From<CloneType> for u8 {
    fn from(clone_type: CloneType) -> u8 {
        clone_type as u8
    }
}

impl TryFrom<u8> for CloneType {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        [Self::Exact, Self::Renamed, Self::Gapped]
            .into_iter()
            .find(|&known| known as u8 == number)
            .ok_or("a clone type is 1, 2 or 3")
    }
}

impl fmt::Display for CloneType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Type-{}", *self as u8)
    }
}

/// A clone group in one release.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// The genealogy that it belongs to.
    pub genealogy: GenealogyId,
    /// The loosest likeness among its copies.
    pub clone_type: CloneType,
    /// The mean similarity of its clone pairs.
    pub similarity: f32,
    /// Its copies, by path and line.
    pub members: Vec<Member>,
    /// The values of `metrics::STATIC`, with NaN for an unknown one.
    pub(crate) metrics: Metrics,
}

impl Group {
    /// The tokens of all its copies.
    pub fn total_tokens(&self) -> u32 {
        self.members.iter().map(|member| member.tokens).sum()
    }
}

/// Metric values that compare by their bits, so that an unknown value equals itself.
#[derive(Clone, Debug, Default)]
pub struct Metrics(pub Arc<[f32]>);

impl PartialEq for Metrics {
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().map(|value| value.to_bits()).eq(other.0.iter().map(|value| value.to_bits()))
    }
}

/// JSON has no NaN, so an unknown value is null there.
impl Serialize for Metrics {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|value| Some(value).filter(|value| !value.is_nan())))
    }
}

impl<'de> Deserialize<'de> for Metrics {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = Vec::<Option<f32>>::deserialize(deserializer)?;
        Ok(Self(values.into_iter().map(|value| value.unwrap_or(f32::NAN)).collect()))
    }
}

/// One copy in a group.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Member {
    /// Where it stands.
    #[serde(flatten)]
    pub place: Place,
    /// The same fragment in other releases.
    pub lineage: LineageId,
    /// Its length.
    pub tokens: u32,
}

/// One kind of thing that can happen to a group between two releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pattern {
    /// The group appears.
    New,
    /// No copy was edited, and none joined or left.
    Same,
    /// A copy joined.
    Add,
    /// A copy was deleted.
    Subtract,
    /// A copy moved to another file or got another name.
    Shift,
    /// Every surviving copy got the same edit.
    Consistent,
    /// A copy got an edit that another did not.
    Inconsistent,
    /// A copy got an edit that its sibling got in an earlier release.
    LatePropagation,
    /// One group became several.
    Split,
    /// Several groups became one.
    Merge,
    /// The group no longer has two members.
    Dead,
}

impl Pattern {
    /// Every pattern, in the order of declaration.
    pub const ALL: [Pattern; 11] = [
        Self::New,
        Self::Same,
        Self::Add,
        Self::Subtract,
        Self::Shift,
        Self::Consistent,
        Self::Inconsistent,
        Self::LatePropagation,
        Self::Split,
        Self::Merge,
        Self::Dead,
    ];

    /// Its name in prose.
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Same => "same",
            Self::Add => "add",
            Self::Subtract => "subtract",
            Self::Shift => "shift",
            Self::Consistent => "consistent",
            Self::Inconsistent => "inconsistent",
            Self::LatePropagation => "late propagation",
            Self::Split => "split",
            Self::Merge => "merge",
            Self::Dead => "dead",
        }
    }
}

/// What happened to one genealogy between a release's predecessor and the release.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// The genealogy.
    pub genealogy: GenealogyId,
    /// One or more, sorted.
    pub patterns: Vec<Pattern>,
    /// The copies that were edited, moved or renamed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<CopyChange>,
    /// The copies that joined from no other group.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub added: Vec<LineageId>,
    /// The copies that were deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deleted: Vec<LineageId>,
    /// Other genealogies that copies came from, the one that gave the most first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parents: Vec<GenealogyId>,
    /// Other genealogies that copies went to, the one that got the most first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub successors: Vec<GenealogyId>,
}

impl Step {
    /// A step in which nothing has happened yet.
    pub fn new(genealogy: GenealogyId) -> Self {
        Self {
            genealogy,
            patterns: Vec::new(),
            changes: Vec::new(),
            added: Vec::new(),
            deleted: Vec::new(),
            parents: Vec::new(),
            successors: Vec::new(),
        }
    }

    /// Whether it carries a pattern.
    pub fn has(&self, pattern: Pattern) -> bool {
        self.patterns.contains(&pattern)
    }

    /// Whether any copy's code was edited.
    pub fn is_edit(&self) -> bool {
        self.changes.iter().any(|change| !change.edits.is_empty())
    }
}

/// What one step did to one copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CopyChange {
    /// The copy.
    pub lineage: LineageId,
    /// Where it stands now.
    pub place: Place,
    /// Where it stood, if it moved to another file or got another name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shifted_from: Option<Place>,
    /// Tokens removed and added.
    pub edited_tokens: u32,
    /// Its edits, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<CopyEdit>,
    /// The siblings that lack one of these edits.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lacking: Vec<LineageId>,
    /// The siblings that got one of these edits in an earlier release.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub follows: Vec<LineageId>,
    /// The edits that siblings lack, in the form by which a late propagation is recognised.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) marks: Vec<EditMark>,
}

/// Changed lines of one copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CopyEdit {
    /// The line that `lines` start at in the predecessor.
    pub old_line: u32,
    /// The line that they start at in this release.
    pub new_line: u32,
    /// The lines that went and came, with one that stayed on either side.
    pub lines: Vec<Line>,
    /// How many more lines went, and how many more came, than `lines` has.
    pub omitted: [u32; 2],
    /// How the siblings fared.
    pub reach: Reach,
    /// Whether the normal forms before and after it are equal.
    pub keeps_behaviour: bool,
    /// The siblings that did not get it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lacking: Vec<LineageId>,
    /// The siblings that got it in an earlier release.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub follows: Vec<LineageId>,
}

impl CopyEdit {
    /// Lines that start with ` `, `-` or `+` as in a unified diff, or with `\` where some are left out.
    pub fn diff(&self) -> String {
        let last = |role| self.lines.iter().rposition(|line| line.role == role);
        let mut diff = String::new();
        for (at, line) in self.lines.iter().enumerate() {
            diff += &format!("{}{}\n", line.role.sign(), line.text);
            for (role, verb, count) in
                [(Role::Removed, "removed", self.omitted[0]), (Role::Added, "added", self.omitted[1])]
            {
                if count > 0 && last(role) == Some(at) {
                    diff += &format!("\\ {count} more {verb}\n");
                }
            }
        }
        diff
    }
}

/// How far an edit spread through its group. Later variants matter more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// No surviving sibling lacks it.
    All,
    /// A sibling got it in an earlier release.
    Late,
    /// A sibling lacks it, and never had the code that it changed.
    OwnCode,
    /// A sibling lacks it, and had the code that it changed.
    SharedCode,
}

/// What is remembered of an edit. Each list is sorted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EditMark {
    /// Hashes of the statements that it left.
    pub statements: Vec<u32>,
    /// The shapes of the statements that it changed or removed.
    #[serde(default)]
    pub replaced: Vec<u32>,
    /// The terms that it took away.
    pub removed: Vec<u32>,
    /// The terms that it brought.
    pub added: Vec<u32>,
}

/// A missed fix as the record of the release that made it has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MissedFix {
    /// Its finding.
    pub id: FindingId,
    /// Its level at that time.
    pub level: Level,
    /// Its score at that time.
    pub score: f64,
    /// The commit that made the edit.
    pub commit: Option<String>,
    /// The edited lines.
    pub changed: Place,
    /// The copy's file.
    pub missed_path: Arc<str>,
    /// The line of it that lacks the edit.
    pub missed_line: u32,
    /// The edited function, and the fragments in it.
    pub edited: Vec<LineageId>,
    /// The fragments round the copy.
    pub copies: Vec<LineageId>,
}

impl MissedFix {
    /// Whether the edit was made in one of a group's copies, and missed another.
    pub fn divides(&self, group: &Group) -> bool {
        let among = |lineages: &[LineageId], member: &Member| lineages.contains(&member.lineage);
        let mut lacking = group.members.iter().filter(|member| among(&self.copies, member));
        lacking.any(|copy| {
            group.members.iter().any(|other| other.lineage != copy.lineage && among(&self.edited, other))
        })
    }
}
