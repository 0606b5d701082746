//! Rows as points, laid out so that the distances from one point to all others vectorise.

use serde::{Deserialize, Serialize};

/// Points are interleaved in blocks of this many.
const LANES: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Points {
    len: usize,
    dimensions: usize,
    /// For each block, one entry for each dimension.
    blocks: Vec<[f32; LANES]>,
}

impl Points {
    /// The given rows of encoded columns.
    pub fn new(columns: &[Vec<f64>], rows: impl IntoIterator<Item = usize>) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        // Without any column, all points lie at the origin of one dimension.
        let dimensions = columns.len().max(1);
        let mut blocks = vec![[0.0; LANES]; rows.len().div_ceil(LANES) * dimensions];
        for (dimension, column) in columns.iter().enumerate() {
            for (index, &row) in rows.iter().enumerate() {
                blocks[index / LANES * dimensions + dimension][index % LANES] = column[row] as f32;
            }
        }
        Self { len: rows.len(), dimensions, blocks }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn point(&self, index: usize) -> Vec<f32> {
        let block = &self.blocks[index / LANES * self.dimensions..][..self.dimensions];
        block.iter().map(|lanes| lanes[index % LANES]).collect()
    }

    /// The squared Euclidean distance from `query` to each point.
    pub fn squared_distances(&self, query: &[f32]) -> Vec<f32> {
        self.sums(query, |difference| difference * difference)
    }

    /// The Manhattan distance from `query` to each point.
    pub fn manhattan_distances(&self, query: &[f32]) -> Vec<f32> {
        self.sums(query, f32::abs)
    }

    fn sums(&self, query: &[f32], term: impl Fn(f32) -> f32) -> Vec<f32> {
        let block_sums = |block: &[[f32; LANES]]| {
            let mut sums = [0.0; LANES];
            for (lanes, &coordinate) in block.iter().zip(query) {
                for lane in 0..LANES {
                    sums[lane] += term(lanes[lane] - coordinate);
                }
            }
            sums
        };
        let mut sums =
            self.blocks.chunks_exact(self.dimensions).map(block_sums).collect::<Vec<_>>().into_flattened();
        sums.truncate(self.len);
        sums
    }
}

/// The indices of the `k` least distances, nearest first, leaving out the point `skip`.
pub fn nearest(distances: &[f32], k: usize, skip: Option<usize>) -> Vec<usize> {
    let mut found: Vec<usize> = Vec::with_capacity(k + 1);
    let mut limit = f32::INFINITY;
    for (index, &distance) in distances.iter().enumerate() {
        if distance < limit && Some(index) != skip {
            found.insert(found.partition_point(|&other| distances[other] <= distance), index);
            found.truncate(k);
            if found.len() == k {
                limit = distances[found[k - 1]];
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_are_found_across_blocks() {
        let columns = [(0..40).map(f64::from).collect(), vec![1.0; 40]];
        let points = Points::new(&columns, 0..40);
        assert_eq!(points.squared_distances(&[30.0, 3.0])[33], 13.0);
        assert_eq!(nearest(&points.manhattan_distances(&points.point(16)), 3, Some(16)), [15, 17, 14]);
    }
}
