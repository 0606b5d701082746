//! RIPPER (Cohen, 1995): an ordered list of rules for the rarer class, grown on two thirds of the rows,
//! pruned on the rest, and kept while they shorten the description of the data.

mod rule;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use self::rule::Rule;
use crate::learn::error::within;
use crate::learn::math::{laplace, rng};
use crate::learn::tally::{BinCounter, Case, ClassWeights, cases, count, minus, plus, total};
use crate::learn::{Data, Result, Table, Target};

/// Rules stop being added once the description is this many bits longer than the shortest so far.
const SURPLUS_BITS: f64 = 64.0;

/// The RIPPER rule learner.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Ripper {
    /// How often each rule is tried against a replacement and a revision.
    pub optimisations: usize,
    /// The least weight of its class that a growing rule must cover.
    pub min_cover: f64,
}

impl Default for Ripper {
    fn default() -> Self {
        Self { optimisations: 2, min_cover: 2.0 }
    }
}

/// Each rule with the training rows that it was the first to cover. The last has no condition.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FittedRules {
    rules: Vec<(Rule, ClassWeights)>,
}

impl Ripper {
    pub(super) fn validate(&self) -> Result<()> {
        within("optimisations", self.optimisations, 0..=100)?;
        within("min-cover", self.min_cover, 0.01..=1e9)
    }

    pub(super) fn fit(&self, data: &Data, seed: u64) -> FittedRules {
        let [negative, positive] = data.class_weights();
        // Within the search, a true label means the class that the rules are for.
        let all: Vec<_> = cases(data)
            .into_iter()
            .map(|case| Case { label: case.label == (positive <= negative), ..case })
            .collect();
        let tests = |column: &crate::learn::Column| {
            column.levels().map_or_else(|| 2 * column.ranks().distinct.len(), <[_]>::len)
        };
        let mut search = RuleSearch {
            table: &data.table,
            min_cover: self.min_cover,
            conditions: data.table.columns().iter().map(tests).sum::<usize>() as f64,
            counts: count(&all),
            all,
            rng: rng(seed, 0),
            tally: BinCounter::default(),
        };
        let mut rules = Vec::new();
        search.extend(&mut rules);
        for _ in 0..self.optimisations {
            search.optimise(&mut rules);
            search.extend(&mut rules);
            search.reduce(&mut rules);
        }
        rules.push(Rule::default());
        let mut rest = cases(data);
        let cover = |rule: Rule| {
            let counts = rule.take_covered(&data.table, &mut rest);
            (rule, counts)
        };
        FittedRules { rules: rules.into_iter().map(cover).collect() }
    }
}

struct RuleSearch<'a> {
    table: &'a Table,
    min_cover: f64,
    /// How many different conditions there are.
    conditions: f64,
    all: Vec<Case>,
    counts: ClassWeights,
    rng: Rng,
    tally: BinCounter,
}

/// The bits that name `chosen` of `among` things, each chosen with probability `rate`.
fn subset_bits(among: f64, chosen: f64, rate: f64) -> f64 {
    let rate = if rate.is_nan() { 0.5 } else { rate.clamp(1e-9, 1.0 - 1e-9) };
    -chosen * rate.log2() - (among - chosen) * (1.0 - rate).log2()
}

impl RuleSearch<'_> {
    fn uncovered(&self, rules: &[Rule], cases: &[Case]) -> Vec<Case> {
        let mut rest = cases.to_vec();
        for rule in rules {
            rule.take_covered(self.table, &mut rest);
        }
        rest
    }

    /// A third of each class for pruning, and the rest for growing.
    fn split(&mut self, cases: &[Case]) -> (Vec<Case>, Vec<Case>) {
        let mut shuffled = cases.to_vec();
        self.rng.shuffle(&mut shuffled);
        let mut seen = [0; 2];
        shuffled.into_iter().partition(|case| {
            seen[usize::from(case.label)] += 1;
            seen[usize::from(case.label)] % 3 != 0
        })
    }

    /// The description length of the rules, and of their errors where they leave `uncovered` (Quinlan, 1995).
    fn bits(&self, rules: &[Rule], uncovered: ClassWeights) -> f64 {
        let theory = rules.iter().map(|rule| {
            let size = rule.len() as f64;
            // RIPPER halves a rule's bits, since many differently written rules cover the same rows.
            0.5 * (size.log2()
                + 2.0 * size.log2().max(1.0).log2()
                + subset_bits(self.conditions, size, size / self.conditions))
        });
        let covered = minus(self.counts, uncovered);
        let (alarms, misses, inside, outside) = (covered[0], uncovered[1], total(covered), total(uncovered));
        let expected_alarms = self.counts[1] / total(self.counts) * (alarms + misses);
        let (alarm_rate, miss_rate) = if inside > outside {
            (expected_alarms / inside, misses / outside)
        } else {
            (alarms / inside, (alarms + misses - expected_alarms) / outside)
        };
        theory.sum::<f64>()
            + subset_bits(inside, alarms, alarm_rate)
            + subset_bits(outside, misses, miss_rate)
    }

    fn bits_of(&self, rules: &[Rule]) -> f64 {
        self.bits(rules, count(&self.uncovered(rules, &self.all)))
    }

    /// Adds rules for the rows that are still uncovered.
    fn extend(&mut self, rules: &mut Vec<Rule>) {
        let mut rest = self.uncovered(rules, &self.all);
        let mut shortest = self.bits(rules, count(&rest));
        while count(&rest)[1] > 0.0 {
            let (growing, pruning) = self.split(&rest);
            let mut rule = Rule::default().grown(self.table, growing, self.min_cover, &mut self.tally);
            rule.prune(self.table, pruning, laplace);
            let [wrong, right] = rule.take_covered(self.table, &mut rest);
            if rule.len() == 0 || wrong >= right {
                break;
            }
            rules.push(rule);
            let bits = self.bits(rules, count(&rest));
            if bits > shortest + SURPLUS_BITS {
                rules.pop();
                break;
            }
            shortest = shortest.min(bits);
        }
    }

    /// Lets each rule compete with one grown afresh and with one grown on from it.
    fn optimise(&mut self, rules: &mut [Rule]) {
        let mut rest = self.all.clone();
        for index in 0..rules.len() {
            let (growing, pruning) = self.split(&rest);
            let later = &rules[index + 1..];
            let (pruning, at_stake) = (self.uncovered(later, &pruning), self.uncovered(later, &rest));
            let mut variants = vec![rules[index].clone()];
            for start in [Rule::default(), rules[index].clone()] {
                let mut variant = start.grown(self.table, growing.clone(), self.min_cover, &mut self.tally);
                variant.prune(self.table, pruning.clone(), |[wrong, right]| right - wrong);
                variants.extend((variant.len() > 0).then_some(variant));
            }
            let mut best = (f64::INFINITY, rules[index].clone());
            for variant in variants {
                let uncovered = count(&self.uncovered(std::slice::from_ref(&variant), &at_stake));
                rules[index] = variant;
                let bits = self.bits(rules, uncovered);
                if bits < best.0 {
                    best = (bits, rules[index].clone());
                }
            }
            rules[index] = best.1;
            rules[index].take_covered(self.table, &mut rest);
        }
    }

    /// Drops the rules that lengthen the description, last first.
    fn reduce(&self, rules: &mut Vec<Rule>) {
        let mut shortest = self.bits_of(rules);
        for index in (0..rules.len()).rev() {
            let rule = rules.remove(index);
            let bits = self.bits_of(rules);
            if bits <= shortest {
                shortest = bits;
            } else {
                rules.insert(index, rule);
            }
        }
    }
}

impl FittedRules {
    pub fn predict(&self, table: &Table) -> Vec<f64> {
        let first = |row: usize| self.rules.iter().find(|(rule, _)| rule.covers(table, row));
        (0..table.rows()).map(|row| first(row).map_or(0.5, |(_, counts)| laplace(*counts))).collect()
    }

    pub fn describe(&self, table: &Table, target: &Target) -> Vec<String> {
        let line = |(rule, counts): &(Rule, ClassWeights)| match rule.len() {
            0 => format!("otherwise {}", target.verdict(*counts)),
            _ => format!("if {} then {}", rule.describe(table), target.verdict(*counts)),
        };
        let all = self.rules.iter().fold([0.0; 2], |all, rule| plus(all, rule.1));
        let title = format!("RIPPER, rules: {}, training rows: {:.0}", self.rules.len(), total(all));
        std::iter::once(title).chain(self.rules.iter().map(line)).collect()
    }
}
