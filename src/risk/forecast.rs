//! The models behind a ranking. Both the one of other projects and the one of a project's own history
//! are ridge logistic regressions on logarithms, which carry over between projects better than trees.

use super::error::Error;
use super::examples::{self, Example};
use crate::dataset::feature_columns;
use crate::learn::learner::Logistic;
use crate::learn::recipe::Recipe;
use crate::learn::{Learner, Model, Scaling};

/// The features that the default method reads, by family.
pub const FAMILIES: [(&str, &[&str]); 5] = [
    (
        "code",
        &[
            "static_total_tokens",
            "static_copies",
            "static_files",
            "static_folders",
            "static_clone_type",
            "static_similarity",
            "static_size_gap",
            "static_names",
            "static_unshared_names",
            "static_unshared_literals",
            "static_functions",
            "static_parameters",
            "static_calls",
        ],
    ),
    (
        "genealogy",
        &["evolution_age", "evolution_inconsistent", "evolution_consistent", "evolution_late_propagation"],
    ),
    (
        "copies",
        &[COPY_AGE, "evolution_copy_quiet", "evolution_copy_latest_edits", "evolution_copy_edit_rate"],
    ),
    (
        "files",
        &[
            "evolution_file_latest_changes",
            "evolution_file_change_rate",
            "evolution_file_edited_usual",
            "evolution_file_new_recent",
            "evolution_file_new_usual",
        ],
    ),
    (
        "project",
        &[
            "evolution_project_edited_recent",
            "evolution_project_edited_usual",
            "evolution_project_new_usual",
            "evolution_project_inconsistent_usual",
        ],
    ),
];
const COPY_AGE: &str = "evolution_copy_age";

/// The weight that a long history gets. More spoils the calibration, since a project's habits change as it matures.
const MOST_OWN_SHARE: f64 = 0.3;
/// The size of the rarer class at which a history gets half of that.
const HALFWAY: f64 = 200.0;
/// With fewer rows of a class than this, there is nothing to learn.
pub const LEAST_OF_A_CLASS: usize = 10;
/// The penalties on coefficients. They are high because a group's rows nearly repeat each other.
const CORPUS_RIDGE: f64 = 200.0;
const OWN_RIDGE: f64 = 50.0;
/// Edits come in bursts, so the hazard grows as this power of the horizon and not in proportion.
const HORIZON_POWER: f64 = 0.85;

/// The names in some families.
pub fn inputs<'a>(families: &[(&str, &[&'a str])]) -> Vec<&'a str> {
    families.iter().flat_map(|family| family.1).copied().collect()
}

fn regression(ridge: f64) -> Learner {
    Learner::Logistic(Logistic { ridge, scaling: Scaling::Log })
}

fn predict(model: &Model, rows: &[&Example]) -> Result<Vec<f64>, Error> {
    Ok(model.predict(&examples::table(rows, model.features())?)?)
}

/// What other projects teach.
#[derive(Clone)]
pub struct Prior {
    /// For groups with a past.
    pub full: Model,
    /// The model for groups without a history. It reads only their code, and whether a copy is new.
    pub brief: Model,
    /// The horizon that is asked for, over the one that was trained for.
    pub stretch: f64,
}

impl Prior {
    /// Learns from the rows of several projects.
    pub fn fit(rows: &[&Example], names: &[&str], seed: u64) -> Result<Self, Error> {
        let fit = |names: Vec<&str>| -> Result<Model, Error> {
            Ok(Model::fit(&regression(CORPUS_RIDGE), &examples::data(rows, names)?, seed)?)
        };
        let brief = names.iter().copied().filter(|&name| name.starts_with("static_") || name == COPY_AGE);
        Ok(Self { full: fit(names.into())?, brief: fit(brief.collect())?, stretch: 1.0 })
    }

    fn predict(&self, rows: &[&Example]) -> Result<Vec<f64>, Error> {
        let mut chances = predict(&self.full, rows)?;
        let (places, first): (Vec<usize>, Vec<&Example>) =
            rows.iter().copied().enumerate().filter(|(_, row)| row.depth == 0).unzip();
        places.into_iter().zip(predict(&self.brief, &first)?).for_each(|(at, chance)| chances[at] = chance);
        let hazard = self.stretch.powf(HORIZON_POWER);
        Ok(chances.into_iter().map(|chance| 1.0 - (1.0 - chance).powf(hazard)).collect())
    }
}

/// Gives rows their probabilities.
pub enum Forecaster {
    /// A prior, and perhaps a model of the project itself with its weight in the mean of their log-odds.
    Blend(Box<Prior>, Option<(Model, f64)>),
    /// One model alone.
    Single(Model),
}

impl Forecaster {
    /// Blends a prior with what a project's `own` rows teach. Their weights halve in a third of the history.
    pub fn blend(prior: Prior, own: &[Example], seed: u64) -> Result<Self, Error> {
        let evidence = examples::rarer_class(own);
        let Some(last) = own.last().map(|row| row.release as f64).filter(|_| evidence >= LEAST_OF_A_CLASS)
        else {
            return Ok(Self::Blend(prior.into(), None));
        };
        let weights =
            own.iter().map(|row| (3.0 * (row.release as f64 - last) / (last + 1.0)).exp2()).collect();
        let data =
            examples::data(&own.iter().collect::<Vec<_>>(), prior.full.features())?.weighted(weights)?;
        let model = Model::fit(&regression(OWN_RIDGE), &data, seed)?;
        let share = MOST_OWN_SHARE * evidence as f64 / (evidence as f64 + HALFWAY);
        Ok(Self::Blend(prior.into(), Some((model, share))))
    }

    /// Trains a recipe on all features of a project's `own` rows.
    pub fn of_recipe(recipe: &Recipe, own: &[Example], seed: u64) -> Result<Self, Error> {
        if examples::rarer_class(own) < LEAST_OF_A_CLASS {
            return Err(Error::ShortHistory(recipe.name.clone()));
        }
        let data = examples::data(&own.iter().collect::<Vec<_>>(), feature_columns().map(|column| column.0))?;
        Ok(Self::Single(Model::of_recipe(recipe, &data, seed)))
    }

    /// The weight of the project's own history in a blend.
    pub fn own_share(&self) -> f64 {
        if let Self::Blend(_, Some((_, share))) = self { *share } else { 0.0 }
    }

    /// Each row's probability.
    pub fn predict(&self, rows: &[Example]) -> Result<Vec<f64>, Error> {
        let rows: Vec<&Example> = rows.iter().collect();
        match self {
            Self::Single(model) => predict(model, &rows),
            Self::Blend(prior, None) => prior.predict(&rows),
            Self::Blend(prior, Some((own, share))) => {
                let both = prior.predict(&rows)?.into_iter().zip(predict(own, &rows)?);
                let blend = |(others, own): (f64, f64)| {
                    let mix = |others: f64, own: f64| others.powf(1.0 - share) * own.powf(*share);
                    let (yes, no) = (mix(others, own), mix(1.0 - others, 1.0 - own));
                    yes / (yes + no)
                };
                Ok(both.map(blend).collect())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_input_is_a_feature() {
        assert_eq!(inputs(&FAMILIES).into_iter().find(|name| examples::position(name).is_none()), None);
    }
}
