//! The models behind a ranking. Both the one of other projects and the one of a project's own history
//! are ridge logistic regressions on logarithms, which carry over between projects better than trees.

use super::error::Error;
use super::examples::{self, COPY_AGE, Example};
use crate::dataset::feature_columns;
use crate::learn::learner::Logistic;
use crate::learn::recipe::Recipe;
use crate::learn::scores::auc;
use crate::learn::{Learner, Model, Scaling, logit, mean_and_deviation, sigmoid};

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

/// The weight that a long history gets. More spoils the calibration, since a project's habits change as it matures.
const MOST_OWN_SHARE: f64 = 0.3;
/// The size of the rarer class at which a history gets half of that.
const HALFWAY: f64 = 200.0;
/// Size gets this weight for each unit of AUC by which it leads on the project's own past, up to a limit.
const SIZE_SHARE_PER_AUC: f64 = 10.0;
const MOST_SIZE_SHARE: f64 = 0.75;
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

fn finite_logit(chance: f64) -> f64 {
    logit(chance.clamp(1e-12, 1.0 - 1e-12))
}

fn log_odds(model: &Model, rows: &[&Example]) -> Result<Vec<f64>, Error> {
    Ok(predict(model, rows)?.into_iter().map(finite_logit).collect())
}

/// A case in which a group's past is not known, so that it is judged by its code.
#[derive(Clone, Copy)]
pub enum ColdStart {
    /// It is in a first release.
    FirstRelease,
    /// It is new in a change, of which only the two trees are read.
    NewGroup,
}

/// What other projects teach.
#[derive(Clone)]
pub struct Prior {
    /// For groups with a past.
    pub full: Model,
    /// The model for groups without a history. It reads only their code, and whether a copy is new.
    pub brief: Model,
    /// For each [`ColdStart`], what is added to the log-odds of `brief`, which learns from groups of every age.
    pub offsets: [f64; 2],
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
        Ok(Self { full: fit(names.into())?, brief: fit(brief.collect())?, offsets: [0.0; 2], stretch: 1.0 })
    }

    /// Sets the offset at which the mean probability of `rows` is their share of harmful ones.
    pub fn calibrate(&mut self, start: ColdStart, rows: &[&Example]) -> Result<(), Error> {
        let harmful = rows.iter().filter(|row| row.harmful).count();
        if harmful.min(rows.len() - harmful) < LEAST_OF_A_CLASS {
            return Ok(());
        }
        let (odds, mut range) = (log_odds(&self.brief, rows)?, [-4.0f64, 4.0]);
        for _ in 0..30 {
            let middle = range[0].midpoint(range[1]);
            let expected: f64 = odds.iter().map(|odds| sigmoid(odds + middle)).sum();
            range[usize::from(expected > harmful as f64)] = middle;
        }
        self.offsets[start as usize] = range[0];
        Ok(())
    }

    fn chance(&self, log_odds: f64) -> f64 {
        1.0 - (1.0 - sigmoid(log_odds)).powf(self.stretch.powf(HORIZON_POWER))
    }

    /// The probabilities of groups without a past.
    pub fn predict_at(&self, start: ColdStart, rows: &[&Example]) -> Result<Vec<f64>, Error> {
        let offset = self.offsets[start as usize];
        Ok(log_odds(&self.brief, rows)?.into_iter().map(|odds| self.chance(odds + offset)).collect())
    }

    fn predict(&self, rows: &[&Example]) -> Result<Vec<f64>, Error> {
        let mut chances: Vec<f64> =
            log_odds(&self.full, rows)?.into_iter().map(|odds| self.chance(odds)).collect();
        let (places, first): (Vec<usize>, Vec<&Example>) =
            rows.iter().copied().enumerate().filter(|(_, row)| row.depth == 0).unzip();
        let first = self.predict_at(ColdStart::FirstRelease, &first)?;
        places.into_iter().zip(first).for_each(|(at, chance)| chances[at] = chance);
        Ok(chances)
    }
}

/// A ranking by size alone, with the level and the spread of the log-odds that it is mixed into.
pub struct SizeRanking {
    share: f64,
    intercept: f64,
    slope: f64,
}

fn log_size(row: &Example) -> f64 {
    f64::from(row.get("static_total_tokens")).ln_1p()
}

impl SizeRanking {
    fn log_odds(&self, row: &Example) -> f64 {
        self.intercept + self.slope * log_size(row)
    }

    /// There is none unless size ranks the later half of a project's `own` rows better than the prior does.
    fn fit(prior: &Prior, own: &[Example]) -> Result<Option<Self>, Error> {
        let later = &own[own.len() / 2..];
        if examples::rarer_class(later) < LEAST_OF_A_CLASS {
            return Ok(None);
        }
        let (sizes, labels): (Vec<f64>, Vec<bool>) =
            later.iter().map(|row| (log_size(row), row.harmful)).unzip();
        let odds: Vec<f64> =
            prior.predict(&later.iter().collect::<Vec<_>>())?.into_iter().map(finite_logit).collect();
        let lead = auc(&sizes, &labels).zip(auc(&odds, &labels)).map_or(0.0, |(size, prior)| size - prior);
        let [size, odds] = [sizes, odds].map(|values| mean_and_deviation(values.iter().copied()));
        let (share, slope) = ((SIZE_SHARE_PER_AUC * lead).min(MOST_SIZE_SHARE), odds.1 / size.1);
        Ok((lead > 0.0 && slope.is_finite()).then_some(Self {
            share,
            intercept: odds.0 - slope * size.0,
            slope,
        }))
    }
}

/// Gives rows their probabilities.
pub enum Forecaster {
    /// A weighted mean of log-odds: those of a prior, perhaps of a model of the project itself with its weight,
    /// and perhaps of size alone.
    Blend(Box<Prior>, Option<(Model, f64)>, Option<SizeRanking>),
    /// A prior, for groups that a change brings.
    NewGroups(Box<Prior>),
    /// One model alone.
    Single(Model),
}

impl Forecaster {
    /// Blends a prior with what a project's `own` rows teach. Their weights halve in a third of the history.
    pub fn blend(prior: Prior, own: &[Example], seed: u64) -> Result<Self, Error> {
        let evidence = examples::rarer_class(own);
        let Some(last) = own.last().map(|row| row.release as f64).filter(|_| evidence >= LEAST_OF_A_CLASS)
        else {
            return Ok(Self::Blend(prior.into(), None, None));
        };
        let weights =
            own.iter().map(|row| (3.0 * (row.release as f64 - last) / (last + 1.0)).exp2()).collect();
        let data =
            examples::data(&own.iter().collect::<Vec<_>>(), prior.full.features())?.weighted(weights)?;
        let model = Model::fit(&regression(OWN_RIDGE), &data, seed)?;
        let share = MOST_OWN_SHARE * evidence as f64 / (evidence as f64 + HALFWAY);
        let by_size = SizeRanking::fit(&prior, own)?;
        Ok(Self::Blend(prior.into(), Some((model, share)), by_size))
    }

    /// Trains a recipe on all features of a project's `own` rows.
    pub fn of_recipe(recipe: &Recipe, own: &[Example], seed: u64) -> Result<Self, Error> {
        if examples::rarer_class(own) < LEAST_OF_A_CLASS {
            return Err(Error::ShortHistory(recipe.name.clone()));
        }
        let data = examples::data(&own.iter().collect::<Vec<_>>(), feature_columns().map(|column| column.0))?;
        Ok(Self::Single(Model::of_recipe(recipe, &data, seed)))
    }

    /// The weights of the project's own model and of size alone in a blend.
    pub fn shares(&self) -> (f64, f64) {
        let Self::Blend(_, Some((_, own)), by_size) = self else { return (0.0, 0.0) };
        (*own, by_size.as_ref().map_or(0.0, |by_size| by_size.share))
    }

    /// Each row's probability.
    pub fn predict(&self, rows: &[Example]) -> Result<Vec<f64>, Error> {
        let rows: Vec<&Example> = rows.iter().collect();
        match self {
            Self::Single(model) => predict(model, &rows),
            Self::NewGroups(prior) => prior.predict_at(ColdStart::NewGroup, &rows),
            Self::Blend(prior, None, _) => prior.predict(&rows),
            Self::Blend(prior, Some((own, share)), by_size) => {
                let mix = |a: f64, b: f64, share: f64| (1.0 - share) * a + share * b;
                let (others, own) = (prior.predict(&rows)?, log_odds(own, &rows)?);
                let blend = |(at, row): (usize, &&Example)| {
                    let odds = mix(finite_logit(others[at]), own[at], *share);
                    sigmoid(by_size.as_ref().map_or(odds, |size| mix(odds, size.log_odds(row), size.share)))
                };
                Ok(rows.iter().enumerate().map(blend).collect())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows that differ in their size and their past, of which `harmful` picks the positive ones.
    fn rows(harmful: fn(usize, usize) -> bool) -> Vec<Example> {
        let row = |at: usize| {
            let (size, drifts) = (at % 20, at / 20 % 5);
            let mut features = vec![1.0; feature_columns().count()];
            for (name, value) in [("static_total_tokens", 100 + 5 * size), ("evolution_inconsistent", drifts)]
            {
                features[examples::position(name).unwrap()] = value as f32;
            }
            let genealogy = crate::model::GenealogyId::new(at as u64);
            Example {
                release: at / 100,
                depth: 1,
                genealogy,
                features,
                harmful: harmful(size, drifts),
                missed_fix: false,
            }
        };
        (0..400).map(row).collect()
    }

    fn prior() -> Prior {
        Prior::fit(&rows(|_, drifts| drifts > 2).iter().collect::<Vec<_>>(), &inputs(&FAMILIES), 1).unwrap()
    }

    #[test]
    fn size_is_leant_on_only_where_it_ranked_better() {
        let own = rows(|size, _| size > 14);
        let blend = Forecaster::blend(prior(), &own, 1).unwrap();
        let labels: Vec<_> = own.iter().map(|row| row.harmful).collect();
        assert_eq!(blend.shares().1, MOST_SIZE_SHARE);
        assert!(auc(&blend.predict(&own).unwrap(), &labels) > Some(0.95));
        assert_eq!(Forecaster::blend(prior(), &rows(|_, drifts| drifts > 3), 1).unwrap().shares().1, 0.0);
    }

    #[test]
    fn a_cold_start_gets_the_level_of_its_own_rows() {
        let (mut prior, rows) = (prior(), rows(|size, _| size > 17));
        let rows: Vec<_> = rows.iter().collect();
        prior.calibrate(ColdStart::NewGroup, &rows).unwrap();
        let mean = |start| mean_and_deviation(prior.predict_at(start, &rows).unwrap().into_iter()).0;
        assert!(
            (mean(ColdStart::NewGroup) - 0.1).abs() < 1e-6
                && (mean(ColdStart::FirstRelease) - 0.4).abs() < 0.01
        );
    }

    #[test]
    fn every_input_is_a_feature() {
        assert_eq!(inputs(&FAMILIES).into_iter().find(|name| examples::position(name).is_none()), None);
    }
}
