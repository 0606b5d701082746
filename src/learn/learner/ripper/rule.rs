//! One rule: a conjunction of conditions, grown by information gain and pruned from its end.

use serde::{Deserialize, Serialize};

use crate::learn::Table;
use crate::learn::math::SMALL;
use crate::learn::tally::{BinCounter, Case, ClassWeights, count, cuts, minus, total};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Relation {
    AtMost,
    AtLeast,
    Is,
}

/// No condition holds for a missing value.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Condition {
    feature: usize,
    relation: Relation,
    value: f64,
}

impl Condition {
    fn holds(self, table: &Table, row: usize) -> bool {
        let found = table.columns()[self.feature].values()[row];
        match self.relation {
            Relation::AtMost => found <= self.value,
            Relation::AtLeast => found >= self.value,
            Relation::Is => found == self.value,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rule {
    conditions: Vec<Condition>,
}

impl Rule {
    pub fn len(&self) -> usize {
        self.conditions.len()
    }

    pub fn covers(&self, table: &Table, row: usize) -> bool {
        self.conditions.iter().all(|condition| condition.holds(table, row))
    }

    /// Removes the cases that the rule covers, and counts them.
    pub fn take_covered(&self, table: &Table, cases: &mut Vec<Case>) -> ClassWeights {
        let covered: Vec<_> = cases.extract_if(.., |case| self.covers(table, case.row as usize)).collect();
        count(&covered)
    }

    /// Adds the condition of highest FOIL gain until the rule covers its own class alone.
    pub fn grown(
        mut self,
        table: &Table,
        mut cases: Vec<Case>,
        min_cover: f64,
        tally: &mut BinCounter,
    ) -> Self {
        let purity = |counts: ClassWeights| (counts[1] + 1.0) / (total(counts) + 1.0);
        cases.retain(|case| self.covers(table, case.row as usize));
        loop {
            let before = purity(count(&cases));
            let (mut best, mut best_gain) = (None, SMALL);
            for (feature, column) in table.columns().iter().enumerate() {
                let mut consider = |relation, value, covered: ClassWeights| {
                    // ln x ≤ x - 1 spares most of the logarithms.
                    let ratio = purity(covered) / before;
                    if covered[1] >= min_cover && covered[1] * (ratio - 1.0) > best_gain {
                        let gain = covered[1] * ratio.ln();
                        if gain > best_gain {
                            (best, best_gain) = (Some(Condition { feature, relation, value }), gain);
                        }
                    }
                };
                tally.fill(column.ranks(), &cases);
                if column.levels().is_some() {
                    tally.bins.iter().for_each(|bin| consider(Relation::Is, bin.value, bin.counts));
                    continue;
                }
                for (index, below) in cuts(&tally.bins) {
                    consider(Relation::AtMost, tally.bins[index].value, below);
                    consider(Relation::AtLeast, tally.bins[index + 1].value, minus(tally.known, below));
                }
            }
            let Some(condition) = best else { return self };
            cases.retain(|case| condition.holds(table, case.row as usize));
            self.conditions.push(condition);
        }
    }

    /// Keeps the shortest start of the rule whose covered cases have the highest `worth`.
    pub fn prune(&mut self, table: &Table, mut cases: Vec<Case>, worth: impl Fn(ClassWeights) -> f64) {
        let (mut keep, mut best) = (self.len(), f64::NEG_INFINITY);
        for (index, condition) in self.conditions.iter().enumerate() {
            cases.retain(|case| condition.holds(table, case.row as usize));
            let found = worth(count(&cases));
            if found > best && !cases.is_empty() {
                (keep, best) = (index + 1, found);
            }
        }
        self.conditions.truncate(keep);
    }

    pub fn describe(&self, table: &Table) -> String {
        let text = |&Condition { feature, relation, value }: &Condition| {
            let column = &table.columns()[feature];
            let sign = match relation {
                Relation::AtMost => "<=",
                Relation::AtLeast => ">=",
                Relation::Is => "=",
            };
            format!("{} {sign} {}", column.name(), column.spell(value))
        };
        // A later condition of the same kind is always the tighter one.
        let is_last = |&(at, one): &(usize, &Condition)| {
            self.conditions[at + 1..]
                .iter()
                .all(|later| (later.feature, later.relation) != (one.feature, one.relation))
        };
        self.conditions
            .iter()
            .enumerate()
            .filter(is_last)
            .map(|(_, one)| text(one))
            .collect::<Vec<_>>()
            .join(" and ")
    }
}
