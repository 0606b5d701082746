//! Which commits are fixes, and the labels that they give.

use rustc_hash::FxHashMap;

use super::lines::LineChange;
use crate::label::Window;
use crate::model::CommitActivity;

/// The label columns and their definitions, in the order of [`labels`].
pub const LABELS: [(&str, &str); 2] = [
    ("label_defective", "Within the horizon, a fix commit changes its behaviour."),
    (
        "label_defective_szz",
        "The same, and a line that the fix replaces, or both of those between which it adds, stood in this release.",
    ),
];

const BUG_WORDS: &str = "bug bugs bugfix bugfixes bugzilla";
/// These name a report of a fault if a bare number follows. `PR #12` is a pull request.
const REPORT_WORDS: &str = "pr bz cve";
const FIX_WORDS: &str = "fix fixes fixed fixing hotfix";
/// What else gets "fixed".
const CHORE_WORDS: &str = "build compile compiler compilation warning warnings lint typo typos spelling doc docs \
    documentation javadoc javadocs comment comments style checkstyle formatting whitespace";
/// A commit to more source files that says no more than "fix" mostly holds other work too.
const MOST_FILES: usize = 5;

/// Whether a commit to this many source files says that it mends a fault. Of the lines after the first
/// paragraph, which often speak of other commits, only the first word and the numbers of reports count.
///
/// This is stricter than [`crate::words::is_fix`] on purpose. That one is a hint among others, so it also takes
/// subjects such as "check for null" and "handle errors". This one decides a label, and keeps to the words by
/// which defect datasets find their fixes, so that results can be compared with theirs.
pub fn is_fix(message: &str, files: usize) -> bool {
    let among = |list: &str, word: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    let (mut said, mut in_subject) = (Vec::new(), true);
    for line in message.trim_start().lines() {
        in_subject &= !line.trim().is_empty();
        let is_part = |c: char| c.is_alphanumeric() || "#_*".contains(c);
        let words: Vec<_> = line.split(|c| !is_part(c)).filter(|word| !word.is_empty()).collect();
        if words.windows(2).any(|pair| among(REPORT_WORDS, pair[0]) && pair[1].parse::<u32>().is_ok()) {
            return true;
        }
        said.extend(words.into_iter().take(if in_subject { usize::MAX } else { 1 }));
    }
    let says = |list: &str| said.iter().any(|word| among(list, word));
    says(BUG_WORDS) || (says(FIX_WORDS) && files <= MOST_FILES && !says(CHORE_WORDS))
}

/// One commit's fix to one unit.
struct Fix {
    time: i64,
    /// The depth of the earliest release that already held a line which the fix changed.
    blamed: u32,
}

/// What happened to a release's units on the way to one of its children.
#[derive(Default)]
pub struct UnitChanges {
    /// For each unit, its index in the later release, if it is still there.
    successors: Vec<Option<u32>>,
    /// Unknown without commits.
    fixes: Option<FxHashMap<usize, Vec<Fix>>>,
}

impl UnitChanges {
    /// `changes` are for the earlier release's units, each by commit, and `predecessors` for the later one's.
    pub(super) fn new(
        changes: &[Vec<&LineChange>],
        predecessors: &[Option<usize>],
        commits: Option<&[CommitActivity]>,
    ) -> Self {
        let mut successors = vec![None; changes.len()];
        for (later, earlier) in (0..).zip(predecessors) {
            earlier.iter().for_each(|&earlier| _ = successors[earlier].get_or_insert(later));
        }
        let fixes = commits.map(|commits| {
            let fix = |lines: &[&LineChange]| {
                let blamed = lines.iter().filter(|line| line.is_fix).map(|line| line.blamed).min()?;
                Some(Fix { time: commits[lines[0].commit as usize].time, blamed })
            };
            let of_unit = |lines: &Vec<&LineChange>| {
                lines.chunk_by(|a, b| a.commit == b.commit).filter_map(fix).collect::<Vec<_>>()
            };
            changes.iter().map(of_unit).enumerate().filter(|(_, fixes)| !fixes.is_empty()).collect()
        });
        Self { successors, fixes }
    }
}

/// The values of [`LABELS`] for a unit of the release at `depth`. `transitions` has the one into each release.
pub fn labels(unit: usize, depth: u32, window: &Window, transitions: &[UnitChanges]) -> Option<[bool; 2]> {
    let (mut labels, mut unit) = ([false; 2], Some(unit));
    for UnitChanges { successors, fixes } in window.releases.iter().map(|&release| &transitions[release]) {
        let fixes = fixes.as_ref()?;
        for fix in
            unit.and_then(|unit| fixes.get(&unit)).into_iter().flatten().filter(|fix| window.holds(fix.time))
        {
            labels = [true, labels[1] || fix.blamed <= depth];
        }
        unit = unit.and_then(|unit| successors[unit]).map(|unit| unit as usize);
    }
    Some(labels)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fix_is_known_by_its_subject_or_its_report() {
        let fixes = [
            "http: fix a leak",
            "Close the file\n\nFixes #12",
            "Close the file, PR 4711",
            "Check it\n\nFor CVE-2020-1",
        ];
        let others = [
            "Add a prefix",
            "Add gzip\n\nA later fix needs it.\n* fix typo",
            "Merge PR #12",
            "Drop fix_up()",
        ];
        let is_small_fix = |message| is_fix(message, 1);
        assert_eq!((fixes.map(is_small_fix), others.map(is_small_fix)), ([true; 4], [false; 4]));
    }

    #[test]
    fn a_large_commit_or_a_chore_must_name_a_bug() {
        assert!(!is_fix("Various fixes", 6) && !is_fix("Fix a warning", 1));
        assert!(is_fix("Various bug fixes", 6) && is_fix("Fix the build, bug 12", 1));
    }
}
