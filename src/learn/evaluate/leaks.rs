//! Finds what would let a model know its test rows' labels, whichever way it is fitted.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::baseline::{numeric, strongest};
use super::plan::SplitPlan;
use crate::learn::folds::Fold;
use crate::learn::problem::{LIFETIME_LABEL, NEXT_LABEL, Problem};
use crate::learn::tally::{BinCounter, cases, cuts};
use crate::learn::{Column, Data};

/// A feature restates the class if one cut through it gets this share of each class right, on average.
const RESTATED: f64 = 0.995;
/// With fewer rows of a class, a feature may part them from the rest by chance.
const LEAST_OF_A_CLASS: f64 = 10.0;

/// The leaks of one evaluation.
#[derive(Default)]
pub struct Leaks {
    /// A sentence for each.
    pub sentences: Vec<String>,
    /// The feature that holds the most of the class, if one is to blame.
    pub feature: Option<usize>,
}

impl Leaks {
    pub fn find(problem: &Problem, plan: &SplitPlan) -> Self {
        let (data, mut leaks) = (&problem.data, Self::default());
        let name = |feature: usize| data.table.columns()[feature].name();
        let restating = data.features().into_iter().filter(|&at| restates(&data.table.columns()[at], data));
        for feature in restating {
            leaks.feature.get_or_insert(feature);
            leaks.sentences.push(format!(
                "`{0}` restates the class: it alone tells the rows apart. If it is not known beforehand, leave it out with --ignore '{0}'.",
                name(feature)
            ));
        }
        if problem.has_lifetime_label() {
            let tested: Vec<_> = plan.folds.iter().flat_map(|fold| &fold.test).copied().collect();
            leaks.feature = leaks.feature.or_else(|| strongest(&data.take(&tested)));
            let holder = leaks.feature.map_or(String::new(), |at| format!(", most of all `{}`", name(at)));
            leaks.sentences.push(format!(
                "`{LIFETIME_LABEL}` covers a genealogy's whole life, so the features already show the changes that it counts{holder}. `{NEXT_LABEL}` looks ahead only."
            ));
        }
        if !plan.is_random {
            leaks.sentences.extend(repeated_rows(problem, plan));
        }
        leaks.sentences.extend(late_labels(problem, plan));
        leaks
    }
}

fn restates(column: &Column, data: &Data) -> bool {
    let [negatives, positives] = data.class_weights();
    let mut tally = BinCounter::default();
    tally.fill(numeric(column, column, data).ranks(), &cases(data));
    let right = |(_, below): (usize, [f64; 2])| {
        let above = [tally.known[0] - below[0], tally.known[1] - below[1]];
        let share = |clean: f64, flagged: f64| f64::midpoint(clean / negatives, flagged / positives);
        // Rows without a value go to the class that they mostly have.
        let missing = f64::max(share(tally.missing[0], 0.0), share(0.0, tally.missing[1]));
        share(below[0], above[1]).max(share(above[0], below[1])) + missing
    };
    negatives.min(positives) >= LEAST_OF_A_CLASS
        && cuts(&tally.bins).map(right).any(|share| share >= RESTATED)
}

/// Small units often have the same metrics, so test rows must repeat training rows more often than
/// those repeat each other.
fn repeated_rows(problem: &Problem, plan: &SplitPlan) -> Option<String> {
    let columns = || problem.data.table.columns().iter().chain(&problem.versions);
    let key = |row: usize| {
        let cells = columns().flat_map(|column| column.values()[row].to_bits().to_le_bytes());
        xxh3_64(&cells.chain([problem.data.labels[row].into()]).collect::<Vec<_>>())
    };
    let keys: Vec<_> = (0..problem.data.rows()).map(key).collect();
    plan.folds.iter().zip(&plan.names).find_map(|(Fold { train, test }, name)| {
        let mut counts: FxHashMap<u64, usize> = FxHashMap::default();
        train.iter().for_each(|&row| *counts.entry(keys[row]).or_default() += 1);
        let chance = counts.values().filter(|&&count| count > 1).sum::<usize>() as f64 / train.len() as f64;
        let repeated = test.iter().filter(|&&row| counts.contains_key(&keys[row])).count();
        let expected = chance * test.len() as f64;
        let is_all = repeated == test.len() && chance < 1.0;
        (is_all || repeated as f64 > expected + 3.0 * (expected * (1.0 - chance)).sqrt()).then(|| {
            format!(
                "The test rows overlap the training rows: in {name}, {repeated} of {} are among them.",
                test.len()
            )
        })
    })
}

fn late_labels(problem: &Problem, plan: &SplitPlan) -> Option<String> {
    let times = problem.times.as_ref()?;
    let reaches_in = |fold: &Fold| {
        let mut starts: FxHashMap<usize, f64> = FxHashMap::default();
        for time in fold.test.iter().map(|&row| times[row]) {
            starts
                .entry(time.repo)
                .and_modify(|start| *start = start.min(time.release))
                .or_insert(time.release);
        }
        let mut training = fold.train.iter().map(|&row| times[row]);
        training.any(|time| starts.get(&time.repo).is_some_and(|&start| time.window_end > start))
    };
    let sentence =
        "Labels of training rows look past the releases that are tested; `--split time` keeps them apart.";
    plan.folds.iter().any(reaches_in).then(|| sentence.into())
}
