//! Ranks today's groups by the chance that they will be changed inconsistently, and tests that
//! ranking on the project's own later releases.

mod backtest;
pub mod corpus;
mod error;
mod examples;
mod forecast;
mod reasons;
pub mod retrain;

use serde::{Deserialize, Serialize};

pub use backtest::{Backtest, CalibrationBin};
pub use corpus::Corpus;
pub use error::Error;
pub use reasons::Risk;

use crate::config::{Horizon, Settings};
use crate::learn::Model;
use crate::learn::recipe::Recipe;
use crate::model::{History, Pattern};
use examples::{Example, Examples};
use forecast::Forecaster;
use reasons::{CODE_THEMES, THEMES};

/// How probabilities are arrived at.
#[derive(Debug)]
pub enum Method {
    /// A model of other projects, blended with one of this project's own history.
    Blend(Corpus),
    /// A recipe of the learning core, trained on this project's own history.
    Recipe(Recipe),
    /// A model from the learning core, as it is.
    Model(Model),
}

impl Method {
    /// The default: the shipped model, blended with the project's own history.
    pub fn shipped() -> Result<Self, Error> {
        Corpus::shipped().map(Self::Blend)
    }

    /// Reads a model file of the learning core, or one that `clonefate retrain` made.
    pub fn from_model_file(bytes: &[u8]) -> Result<Self, Error> {
        if let Some(corpus) = Corpus::from_bytes(bytes) {
            return corpus.map(Self::Blend);
        }
        let model = Model::from_bytes(bytes)?;
        let foreign = model.features().find(|name| examples::position(name).is_none());
        match foreign.map(|name| format!("`{name}`")) {
            Some(name) => Err(Error::ForeignModel(name)),
            None => Ok(Self::Model(model)),
        }
    }

    /// Whether it reads features for which the commits must have been listed.
    pub fn reads_commits(&self) -> bool {
        match self {
            Self::Blend(_) => false,
            Self::Recipe(_) => true,
            Self::Model(model) => model.features().any(needs_commits),
        }
    }

    /// Bytes that differ between any two methods that could rank differently.
    pub fn identity(&self) -> Vec<u8> {
        match self {
            Self::Blend(corpus) => corpus.to_bytes(),
            Self::Recipe(recipe) => format!("{recipe:?}").into(),
            Self::Model(model) => model.to_bytes(),
        }
    }
}

fn needs_commits(feature: &str) -> bool {
    feature.starts_with("evolution_commits")
}

/// The groups of a project's tip, by risk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    /// Where the probabilities come from, and what they mean.
    pub basis: Basis,
    /// One for every group at the tip, the riskiest first.
    pub risks: Vec<Risk>,
    /// How the same method did on the project's later releases.
    pub backtest: Backtest,
}

/// Where a ranking's probabilities come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Basis {
    /// See [`Method::Blend`].
    Blend {
        /// How far the probabilities look ahead.
        horizon: Horizon,
        /// How many other projects were learnt from.
        projects: usize,
        /// The training project that this one was recognised as, and that was therefore left out.
        left_out: Option<String>,
        /// The weight of the project's own history, from 0 to 1.
        own_share: f64,
        /// The weight of size alone, which is above 0 where it ranked the project's own past better.
        size_share: f64,
    },
    /// See [`Method::Recipe`].
    Recipe {
        /// Its name.
        name: String,
        /// How far the probabilities look ahead.
        horizon: Horizon,
    },
    /// See [`Method::Model`].
    Model {
        /// The learner or recipe that made it.
        name: String,
        /// The column that it predicts.
        target: String,
    },
}

/// Ranks the tip's groups, and backtests the method. `has_commit` says whether the project's
/// repository holds a commit, by which a training project is recognised.
pub fn rank(
    history: &History,
    settings: &Settings,
    method: &Method,
    has_commit: impl Fn(&str) -> bool,
) -> Result<Ranking, Error> {
    let examples = Examples::new(history, settings, examples::OWN_ROWS);
    let (horizon, seed) = (settings.horizon, settings.seed);
    let (basis, forecaster, backtest) = match method {
        Method::Blend(corpus) => {
            let known = corpus.recognise(history, has_commit);
            let prior = corpus.prior(known.first().copied(), examples.releases_ahead)?;
            let blend = |own: &[Example]| Forecaster::blend(prior.clone(), own, seed);
            let backtest = || match known.len() {
                0 | 1 => Backtest::run(&examples, || blend(&examples.early)),
                _ => Ok(Backtest::refused("the model was trained on several parts of this repository")),
            };
            let (forecaster, backtest) = rayon::join(|| blend(&examples.past), backtest);
            let (forecaster, left_out) = (forecaster?, known.first().map(|&at| corpus.name(at).to_owned()));
            let projects = corpus.projects() - usize::from(left_out.is_some());
            let (own_share, size_share) = forecaster.shares();
            (Basis::Blend { horizon, projects, left_out, own_share, size_share }, forecaster, backtest?)
        }
        Method::Recipe(recipe) => {
            let train = |rows: &[Example]| Forecaster::of_recipe(recipe, rows, seed);
            let backtest = || match Backtest::run(&examples, || train(&examples.early)) {
                Err(Error::ShortHistory(_)) => {
                    Ok(Backtest::refused("too little history before the test releases"))
                }
                other => other,
            };
            let (forecaster, backtest) = rayon::join(|| train(&examples.past), backtest);
            (Basis::Recipe { name: recipe.name.clone(), horizon }, forecaster?, backtest?)
        }
        Method::Model(model) => (
            Basis::Model { name: model.name.clone(), target: model.target.column.clone() },
            Forecaster::Single(model.clone()),
            Backtest::refused("the model file does not say whether it was trained on these releases"),
        ),
    };
    Ok(Ranking { basis, risks: reasons::risks(&forecaster, &examples.today, &THEMES)?, backtest })
}

/// Ranks the groups that are new at the tip. A history of two trees says little, so they are judged by
/// their code, with the shipped model.
pub fn rank_new(history: &History, settings: &Settings) -> Result<Vec<Risk>, Error> {
    let examples = Examples::new(history, settings, 0);
    let prior = Corpus::shipped()?.prior(None, examples.releases_ahead)?;
    let forecaster = Forecaster::NewGroups(prior.into());
    let mut risks = reasons::risks(&forecaster, &examples.today, &THEMES[..CODE_THEMES])?;
    let step = |risk: &Risk| history.releases[history.tip?].step(risk.genealogy);
    risks.retain(|risk| step(risk).is_some_and(|step| step.has(Pattern::New)));
    Ok(risks)
}
