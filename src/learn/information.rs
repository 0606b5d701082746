//! Columns cut into a few intervals, and the information that two of them share.

use super::math::information;
use super::tally::{BinCounter, ClassWeights, ValueBin, cases, cuts, minus, plus, total};
use super::{Column, Data};

/// Features are compared with one another in this many intervals of equal frequency.
const EVEN_INTERVALS: usize = 10;

/// Each row's interval or level; `levels` itself stands for missing.
pub struct Discrete {
    codes: Vec<u32>,
    levels: usize,
}

impl Discrete {
    pub fn class(data: &Data) -> Self {
        Self { codes: data.labels.iter().map(|&label| label.into()).collect(), levels: 2 }
    }

    /// Each feature, cut where the class changes enough to pay for the cut (Fayyad and Irani, 1993).
    pub fn by_class(data: &Data) -> Vec<Self> {
        Self::all(data, cut_by_class)
    }

    /// Each feature, cut into intervals of about equal weight.
    pub fn evenly(data: &Data) -> Vec<Self> {
        Self::all(data, |bins, tops| {
            let share = total(sum(bins)) / EVEN_INTERVALS as f64;
            let mut reached = 0.0;
            for (index, below) in cuts(bins) {
                if total(below) >= reached + share {
                    tops.push(bins[index].value);
                    reached = total(below);
                }
            }
        })
    }

    /// `cut` lists the highest value of each interval but the last.
    fn all(data: &Data, cut: impl Fn(&[ValueBin], &mut Vec<f64>)) -> Vec<Self> {
        let (cases, mut tally) = (cases(data), BinCounter::default());
        let discretise = |column: &Column| {
            let ranks = column.ranks();
            if column.levels().is_some() {
                return Self { codes: ranks.codes.clone(), levels: ranks.distinct.len() };
            }
            tally.fill(ranks, &cases);
            let mut tops = Vec::new();
            cut(&tally.bins, &mut tops);
            let levels = tops.len() + 1;
            let intervals = ranks.distinct.iter().map(|value| tops.partition_point(|top| top < value));
            let by_rank: Vec<_> = intervals.chain([levels]).collect();
            Self { codes: ranks.codes.iter().map(|&rank| by_rank[rank as usize] as u32).collect(), levels }
        };
        data.table.columns().iter().map(discretise).collect()
    }
}

fn sum(bins: &[ValueBin]) -> ClassWeights {
    bins.iter().fold([0.0; 2], |sum, bin| plus(sum, bin.counts))
}

fn cut_by_class(bins: &[ValueBin], tops: &mut Vec<f64>) {
    let all = sum(bins);
    let left_over = |below: ClassWeights| information(below) + information(minus(all, below));
    let scored = cuts(bins).map(|(index, below)| (left_over(below), index, below));
    let Some((least, index, below)) = scored.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    let classes = |counts: ClassWeights| counts.iter().filter(|&&weight| weight > 1e-9).count() as f64;
    let code = |counts: ClassWeights| classes(counts) * information(counts) / total(counts);
    let delta = (3f64.powf(classes(all)) - 2.0).log2() - (code(all) - code(below) - code(minus(all, below)));
    let gain = information(all) - least;
    if gain > 1e-9 && gain > ((bins.len() - 1) as f64).log2() + delta {
        cut_by_class(&bins[..=index], tops);
        tops.push(bins[index].value);
        cut_by_class(&bins[index + 1..], tops);
    }
}

/// The entropies of two variables and their mutual information, in bits.
pub struct Entropies {
    first: f64,
    second: f64,
    pub mutual: f64,
}

impl Entropies {
    /// Rows with a missing value are shared out in proportion to the others.
    pub fn new(a: &Discrete, b: &Discrete, weights: &[f64]) -> Self {
        let (height, width) = (a.levels, b.levels);
        let mut counts = vec![0.0; (height + 1) * (width + 1)];
        for ((&i, &j), weight) in a.codes.iter().zip(&b.codes).zip(weights) {
            counts[i as usize * (width + 1) + j as usize] += weight;
        }
        let at = |i: usize, j: usize| counts[i * (width + 1) + j];
        let shares = |sums: Vec<f64>| {
            let all = sums.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            sums.into_iter().map(|sum| sum / all).collect::<Vec<_>>()
        };
        let of_a = shares((0..height).map(|i| (0..=width).map(|j| at(i, j)).sum()).collect());
        let of_b = shares((0..width).map(|j| (0..=height).map(|i| at(i, j)).sum()).collect());
        let places = || (0..height).flat_map(|i| (0..width).map(move |j| (i, j)));
        let of_both = shares(places().map(|(i, j)| at(i, j)).collect());
        let fill = |((i, j), share): ((usize, usize), f64)| {
            at(i, j) + of_a[i] * at(height, j) + of_b[j] * at(i, width) + share * at(height, width)
        };
        let joint: Vec<_> = places().zip(of_both).map(fill).collect();
        let all = joint.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let first = information((0..height).map(|i| joint[i * width..][..width].iter().sum())) / all;
        let second = information((0..width).map(|j| joint.iter().skip(j).step_by(width).sum())) / all;
        Self { first, second, mutual: (first + second - information(joint) / all).max(0.0) }
    }

    /// The mutual information as a share of the first variable's entropy.
    pub fn gain_ratio(&self) -> f64 {
        if self.first < 1e-9 { 0.0 } else { self.mutual / self.first }
    }

    /// 2 · I(X;Y) / (H(X) + H(Y)).
    pub fn symmetric_uncertainty(&self) -> f64 {
        if self.mutual < 1e-9 { 0.0 } else { 2.0 * self.mutual / (self.first + self.second) }
    }
}

/// `measure` of every two different features, in intervals of equal frequency; zero on the diagonal.
pub fn between_features(data: &Data, measure: fn(&Entropies) -> f64) -> Vec<Vec<f64>> {
    let features = Discrete::evenly(data);
    let mut matrix = vec![vec![0.0; features.len()]; features.len()];
    for (i, j) in (0..features.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
        matrix[i][j] = measure(&Entropies::new(&features[i], &features[j], &data.weights));
        matrix[j][i] = matrix[i][j];
    }
    matrix
}

/// Each feature's mean symmetric uncertainty with the other features.
pub fn redundancy(data: &Data) -> Vec<f64> {
    let matrix = between_features(data, Entropies::symmetric_uncertainty);
    matrix.iter().map(|row| row.iter().sum::<f64>() / (row.len() - 1).max(1) as f64).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::Table;

    #[test]
    fn only_a_feature_that_follows_the_class_is_cut() {
        let column = |name, value: fn(u32) -> u32| {
            Column::numeric(name, (0..40).map(|row| value(row).into()).collect())
        };
        let table = Table::new(vec![column("ordered", |row| row), column("cyclic", |row| row % 5)]).unwrap();
        let data = Data::new(table, (0..40).map(|row| row >= 10).collect()).unwrap();
        let ratio =
            |feature: &Discrete| Entropies::new(feature, &Discrete::class(&data), &data.weights).gain_ratio();
        let features = Discrete::by_class(&data);
        assert_eq!((features[0].levels, features[1].levels), (2, 1));
        assert!((ratio(&features[0]) - 1.0).abs() < 1e-9 && ratio(&features[1]) == 0.0);
    }
}
