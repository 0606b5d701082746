//! Recipes: steps that prepare the rows, then a learner. Fitting one is given the training rows and
//! nothing else, so no step can learn from a test row.

mod spec;
mod step;

pub use spec::split_list;
pub(crate) use step::RecipeStep;

use rayon::prelude::*;
use serde::Deserialize;
use toml::Value;

use self::spec::invalid;
use super::folds::{Fold, Split, stratified};
use super::pipeline::{Pipeline, Transform};
use super::scores::{THRESHOLD, best_cutoff};
use super::{Cutoff, Data, Learner, Result};

/// A cut-off is tuned on this many folds of at most this many training rows.
const TUNING_FOLDS: usize = 3;
const TUNING_ROWS: usize = 20_000;

/// The built-in recipes, as name and file.
pub const BUILT_IN: [(&str, &str); 5] = [
    ("rmio-su-c45", include_str!("builtin/rmio-su-c45.toml")),
    ("igr-sffs", include_str!("builtin/igr-sffs.toml")),
    ("evolution-adaboost", include_str!("builtin/evolution-adaboost.toml")),
    ("svm-harm", include_str!("builtin/svm-harm.toml")),
    ("rsmote-pca-vote", include_str!("builtin/rsmote-pca-vote.toml")),
];

/// A method of learning.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Recipe {
    /// What results call it.
    #[serde(default)]
    pub name: String,
    /// One line on what it does.
    #[serde(default)]
    pub description: String,
    /// Whether it learns from `pdc` and `pccm`. If it does not say, they are not made from a series of versions,
    /// but are used where an exported dataset has them.
    pub(crate) evolution: Option<bool>,
    /// How the published protocol splits an exported dataset; by default into random folds.
    pub(crate) published_split: Option<Split>,
    /// What is done to the training rows, in order.
    #[serde(default, rename = "step")]
    pub(crate) steps: Vec<RecipeStep>,
    /// What learns from them.
    pub(crate) learner: Learner,
}

impl Recipe {
    /// A learner with no steps, written as `knn` or `knn:k=3`.
    pub fn of_learner(spec: &str) -> Result<Self> {
        let learner = spec.parse()?;
        let (name, description) = (spec.into(), String::new());
        Ok(Self { name, description, evolution: None, published_split: None, steps: Vec::new(), learner })
    }

    /// A built-in recipe, written as `igr-sffs` or, with changes, as `igr-sffs:keep=0.3,learner=knn`.
    pub fn built_in(spec: &str) -> Result<Self> {
        let (name, changes) = spec.split_once(':').unwrap_or((spec, ""));
        let mut recipe = read(name, source(name)?)?;
        for (key, value) in spec::parameters(changes).map_err(|problem| invalid(spec, problem))? {
            if !spec::replace(&mut recipe, &key, &value) {
                let remedy = format!("copy it with `clonefate learn recipes {name}` and edit the copy");
                return Err(invalid(spec, format!("the recipe does not set `{key}`; {remedy}")));
            }
        }
        Self::from_value(spec, recipe)
    }

    /// A recipe file's bytes. `name` is its name unless it gives one itself.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        Self::from_value(name, read(name, &encoding_rs::UTF_8.decode(bytes).0)?)
    }

    fn from_value(name: &str, value: Value) -> Result<Self> {
        let mut recipe: Self = spec::typed(value).map_err(|problem| invalid(name, problem))?;
        let valid =
            recipe.steps.iter().try_for_each(RecipeStep::validate).and_then(|()| recipe.learner.validate());
        valid.map_err(|problem| invalid(name, problem))?;
        if recipe.name.is_empty() {
            recipe.name = name.into();
        }
        Ok(recipe)
    }

    /// Puts steps, written as `cfs` or `smote:ratio=2`, before the recipe's own.
    pub fn after(mut self, steps: &[String]) -> Result<Self> {
        self.steps.splice(..0, steps.iter().map(|step| step.parse()).collect::<Result<Vec<_>>>()?);
        self.name = [steps, &[self.name]].concat().join(" + ");
        Ok(self)
    }

    /// A sentence for each part that would use only a sample of `rows` rows.
    pub(super) fn caps(&self, rows: usize) -> Vec<String> {
        let limits = self.steps.iter().map(|step| (step.name(), step.row_limit()));
        let limits = limits.chain([("svm", self.learner.row_limit())]);
        let sentence = |(name, limit): (&str, Option<usize>)| {
            limit
                .filter(|&limit| limit < rows)
                .map(|limit| format!("`{name}` uses a sample of at most {limit} rows."))
        };
        limits.filter_map(sentence).collect()
    }

    /// Runs the steps, and returns the rows for the learner with the transforms that made their columns.
    pub(super) fn prepare(&self, data: &Data, seed: u64) -> (Data, Vec<Transform>) {
        let (mut data, mut transforms) = (data.clone(), Vec::new());
        for step in &self.steps {
            let applied = step.apply(&data, &self.learner, seed);
            data = applied.data;
            transforms.extend(applied.transform);
        }
        (data, transforms)
    }

    pub(super) fn fit(&self, train: &Data, seed: u64) -> Pipeline {
        let (data, transforms) = self.prepare(train, seed);
        Pipeline { transforms, classifier: self.learner.fit(&data, seed) }
    }

    /// Whether a step adds or drops rows.
    pub(super) fn resamples(&self) -> bool {
        self.steps.iter().any(|step| step.ranked_by().is_none())
    }

    /// The probability above which `fitted`, which was fitted on `train`, should flag a row. A model is
    /// too sure of the rows that it has seen, so tuning goes by folds within the training rows. They
    /// keep the features that were selected, and are resampled anew.
    pub(super) fn cutoff(&self, fitted: &Pipeline, train: &Data, cutoff: Cutoff, seed: u64) -> f64 {
        let measure = match cutoff {
            Cutoff::Fixed(probability) => return probability,
            Cutoff::Tuned(measure) => measure,
        };
        let sample = train.sample_evenly(TUNING_ROWS, seed);
        let predict = |fold: &Fold| {
            let (mut data, mut transforms) = (sample.take(&fold.train), fitted.transforms.iter());
            for step in &self.steps {
                data = match step.ranked_by().and_then(|_| transforms.next()) {
                    Some(transform) => data.with_table(transform.apply(&data.table)),
                    None => step.apply(&data, &self.learner, seed).data,
                };
            }
            self.learner.fit(&data, seed).predict(&fitted.transform(&sample.table.take(&fold.test)))
        };
        let folds = stratified(&sample, TUNING_FOLDS, seed);
        if folds.iter().any(|fold| fold.train.is_empty()) {
            return THRESHOLD;
        }
        let probabilities = folds.par_iter().map(predict).collect::<Vec<_>>().concat();
        let labels: Vec<_> =
            folds.iter().flat_map(|fold| &fold.test).map(|&row| sample.labels[row]).collect();
        // A small model's few probabilities can all lie on one side of the cut-off that suits its siblings.
        let own = fitted.predict(&sample.table);
        let divides = |cutoff: &f64| own.iter().any(|p| p > cutoff) && own.iter().any(|p| p <= cutoff);
        (best_cutoff(&probabilities, &labels, measure).filter(divides))
            .or_else(|| best_cutoff(&own, &sample.labels, measure))
            .unwrap_or(THRESHOLD)
    }
}

/// The file of the built-in recipe called `name`.
pub fn source(name: &str) -> Result<&'static str> {
    let names = || BUILT_IN.map(|recipe| recipe.0).join(", ");
    let found = BUILT_IN.iter().find(|recipe| recipe.0 == name).map(|recipe| recipe.1);
    found.ok_or_else(|| invalid(name, format!("no such recipe; give a .toml file or one of {}", names())))
}

fn read(name: &str, text: &str) -> Result<Value> {
    toml::from_str(text).map(Value::Table).map_err(|problem| invalid(name, problem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_built_in_recipe_takes_changes() {
        let recipe = Recipe::built_in("igr-sffs:keep=3,learner=knn:k=1").unwrap();
        assert_eq!(recipe.steps[0], "gain-ratio:keep=3".parse().unwrap());
        assert_eq!(recipe.learner, "knn:k=1".parse().unwrap());
        assert_eq!(
            Recipe::built_in("evolution-adaboost:evolution=false,base=mlp").unwrap().evolution,
            Some(false)
        );
    }

    #[test]
    fn mistakes_are_named() {
        let message = |text: &str| Recipe::parse("mine.toml", text.as_bytes()).unwrap_err().to_string();
        assert!(message("learner = 'j48'").contains("unknown variant `j48`, expected one of `c45`"));
        assert!(message("learner = { name = 'knn', kk = 1 }").contains("unknown field `kk`"));
        assert!(message("learner = 'knn:k=0'").contains("`k` is 0"));
        assert!(message("step = ['cfs']").contains("missing field `learner`"));
        assert!(message("\nlearner = ").contains("line 2"));
    }
}
