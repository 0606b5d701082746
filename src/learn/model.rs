//! A fitted model that finds its columns by name, and the file that holds it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::pipeline::Pipeline;
use super::{Column, Data, Error, Learner, Result, Table};

/// A model file is this, the format number, a checksum of the rest, and the model in postcard's encoding.
const MAGIC: &[u8] = b"clonefate model\n";
/// Rises whenever a fitted type changes its fields or the order of its variants.
const FORMAT: u32 = 1;

/// What is predicted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// The class column.
    pub column: String,
    /// What the positive class is called.
    pub positive: String,
    /// What the other rows are called.
    pub negative: String,
}

impl Default for Target {
    fn default() -> Self {
        Self { column: "label".into(), positive: "1".into(), negative: "0".into() }
    }
}

/// A column's name and kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Feature {
    name: String,
    levels: Option<Arc<[String]>>,
}

impl Feature {
    /// `column` as this feature was coded in training.
    fn conform(&self, column: &Column) -> Result<Column> {
        match (&self.levels, column.levels()) {
            (Some(levels), _) => Ok(column.recode(levels)),
            (None, None) => Ok(column.clone()),
            (None, Some(_)) => {
                let number = |value: String| {
                    value.parse().map_err(|_| Error::NotNumeric { column: self.name.clone(), value })
                };
                let cells =
                    (0..column.values().len()).map(|row| column.text(row).map_or(Ok(f64::NAN), number));
                Ok(Column::numeric(&self.name, cells.collect::<Result<_>>()?))
            }
        }
    }
}

/// A trained classifier, with the names of the columns that it reads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Model {
    /// The learner or recipe that made it.
    pub name: String,
    /// What it predicts.
    pub target: Target,
    features: Vec<Feature>,
    pipeline: Pipeline,
}

impl Model {
    /// Trains `learner` on all of `data`. The same seed gives the same model on any number of threads.
    pub fn fit(learner: &Learner, data: &Data, seed: u64) -> Result<Self> {
        learner.validate()?;
        if !data.has_both_classes() {
            return Err(Error::OneClass("the training rows".into()));
        }
        let feature =
            |column: &Column| Feature { name: column.name().into(), levels: column.levels().map(Arc::from) };
        Ok(Self {
            name: learner.name().into(),
            target: Target::default(),
            features: data.table.columns().iter().map(feature).collect(),
            pipeline: Pipeline { transforms: Vec::new(), classifier: learner.fit(data, seed) },
        })
    }

    /// The names of the columns that the model reads.
    pub fn features(&self) -> impl Iterator<Item = &str> {
        self.features.iter().map(|feature| feature.name.as_str())
    }

    /// Each row's probability of being positive. Columns are matched by name, others are ignored, and
    /// a level that training never saw counts as missing.
    pub fn predict(&self, table: &Table) -> Result<Vec<f64>> {
        Ok(self.pipeline.predict(&self.align(table)?))
    }

    /// How far each feature moved one row's log-odds from those of an average row, from the strongest
    /// push towards positive to the strongest away from it. Boosted trees and logistic regression can
    /// tell; for other learners the list is empty.
    pub fn contributions(&self, table: &Table, row: usize) -> Result<Vec<(String, f64)>> {
        let inputs = self.pipeline.transform(&self.align(&table.take(&[row]))?);
        let shares = self.pipeline.classifier.contributions(&inputs);
        let moved = super::math::descending(&shares).into_iter().filter(|&feature| shares[feature] != 0.0);
        Ok(moved.map(|feature| (inputs.columns()[feature].name().into(), shares[feature])).collect())
    }

    fn align(&self, table: &Table) -> Result<Table> {
        let (mut columns, mut absent) = (Vec::new(), Vec::new());
        for feature in &self.features {
            match table.column(&feature.name) {
                Some(column) => columns.push(feature.conform(column)?),
                None => absent.push(format!("`{}`", feature.name)),
            }
        }
        if absent.is_empty() { Ok(table.with_columns(columns)) } else { Err(Error::MissingColumns(absent)) }
    }

    /// The model file's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).expect("a model holds only plain sequences and structs");
        [MAGIC, &FORMAT.to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat()
    }

    /// Reads a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(Error::NotAModel)?;
        let (format, rest) = rest.split_first_chunk().ok_or(Error::DamagedModel)?;
        let found = u32::from_le_bytes(*format);
        if found != FORMAT {
            return Err(Error::ModelVersion { found, supported: FORMAT });
        }
        let (checksum, body) = rest.split_first_chunk().ok_or(Error::DamagedModel)?;
        if u64::from_le_bytes(*checksum) != xxh3_64(body) {
            return Err(Error::DamagedModel);
        }
        postcard::from_bytes(body).map_err(|_| Error::DamagedModel)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::testing::noisy;

    fn trained() -> (Model, Data) {
        let data = noisy(300, 1);
        (Model::fit(&Learner::BoostedTrees(Default::default()), &data, 1).unwrap(), data)
    }

    #[test]
    fn a_saved_model_finds_its_columns_by_name() {
        let (model, data) = trained();
        let loaded = Model::from_bytes(&model.to_bytes()).unwrap();
        let reordered = data.table.select(&[4, 3, 2, 1, 0]);
        assert_eq!(loaded.predict(&reordered).unwrap(), model.predict(&data.table).unwrap());
        let error = loaded.predict(&data.table.select(&[0, 2, 3, 4])).unwrap_err();
        assert!(error.to_string().contains("`gappy`"), "{error}");
    }

    #[test]
    fn foreign_newer_and_damaged_files_are_told_apart() {
        let bytes = trained().0.to_bytes();
        let flipped = |at: usize| {
            let mut bytes = bytes.clone();
            bytes[at] ^= 4;
            Model::from_bytes(&bytes).unwrap_err()
        };
        assert!(matches!(flipped(0), Error::NotAModel));
        assert!(flipped(MAGIC.len()).to_string().contains("upgrade clonefate"));
        assert!(matches!(flipped(bytes.len() / 2), Error::DamagedModel));
        assert!(matches!(Model::from_bytes(&bytes[..bytes.len() - 1]), Err(Error::DamagedModel)));
    }

    #[test]
    fn contributions_add_up_to_the_log_odds() {
        let (model, data) = trained();
        let probabilities = model.predict(&data.table).unwrap();
        let rest = |row: usize| {
            let shares = model.contributions(&data.table, row).unwrap();
            crate::learn::math::logit(probabilities[row]) - shares.iter().map(|share| share.1).sum::<f64>()
        };
        assert!((1..20).all(|row| (rest(row) - rest(0)).abs() < 1e-4));
    }
}
