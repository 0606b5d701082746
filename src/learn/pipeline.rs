//! What fitting leaves behind: transforms of the features, then a classifier.

use serde::{Deserialize, Serialize};

use super::Table;
use super::learner::Classifier;
use super::select::Projection;

/// A fitted change of the columns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Transform {
    /// Only the columns at these positions stay.
    Keep(Vec<usize>),
    Project(Projection),
}

impl Transform {
    pub fn apply(&self, table: &Table) -> Table {
        match self {
            Self::Keep(positions) => table.select(positions),
            Self::Project(projection) => projection.apply(table),
        }
    }
}

/// Predicts for tables whose columns are laid out as in training.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pipeline {
    pub transforms: Vec<Transform>,
    pub classifier: Classifier,
}

impl Pipeline {
    /// The columns that the classifier sees.
    pub fn transform(&self, table: &Table) -> Table {
        self.transforms.iter().fold(table.clone(), |table, transform| transform.apply(&table))
    }

    pub fn predict(&self, table: &Table) -> Vec<f64> {
        self.classifier.predict(&self.transform(table))
    }
}
