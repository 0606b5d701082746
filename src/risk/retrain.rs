//! Trains the model of other projects, and tests it by leaving out one project at a time.

use rayon::prelude::*;

use super::corpus::Identity;
use super::error::Error;
use super::examples::{Example, Examples, cold_starts, rarer_class};
use super::forecast::{ColdStart, FAMILIES, Forecaster, Prior, inputs};
use super::reasons::median;
use super::{Backtest, CalibrationBin, Corpus};
use crate::config::Settings;
use crate::dataset::feature_columns;
use crate::model::History;

/// What one project adds to the training rows at most, so that no large one drowns the rest.
const PROJECT_ROWS: usize = 2000;
/// The same for the rows of each [`ColdStart`].
const COLD_START_ROWS: usize = 300;
const COLD_STARTS: [ColdStart; 2] = [ColdStart::FirstRelease, ColdStart::NewGroup];

/// What is kept of one project.
pub struct TrainingProject {
    identity: Identity,
    examples: Examples,
    cold_starts: [Vec<Example>; 2],
}

impl TrainingProject {
    /// Samples a history, whose commits should have been listed. `roots` are its first commits.
    pub fn new(history: &History, roots: Vec<String>, settings: &Settings) -> Self {
        let examples = Examples::new(history, settings, PROJECT_ROWS);
        Self {
            identity: Identity::new(history, roots),
            examples,
            cold_starts: cold_starts(history, settings, COLD_START_ROWS),
        }
    }
}

/// One way to rank, tried on every project.
pub struct Variant {
    /// What it adds to the variant before it.
    pub name: &'static str,
    /// One for each project.
    pub backtests: Vec<Backtest>,
}

impl Variant {
    /// A score's median over the projects that have it.
    pub fn median(&self, score: impl Fn(&Backtest) -> Option<f64>) -> Option<f64> {
        Some(median(self.backtests.iter().filter_map(score))).filter(|middle| !middle.is_nan())
    }
}

/// A new model, and how it does on projects that it has not seen.
pub struct Retrained {
    /// The model.
    pub corpus: Corpus,
    /// The projects' names.
    pub projects: Vec<String>,
    /// The families of features, each added to those before it, without the project's own history.
    pub families: Vec<Variant>,
    /// The method as `scan` uses it: all of those, and the project's own history.
    pub blend: Variant,
    /// That with the features of commits too, which `scan` does without.
    pub with_commits: Variant,
    /// The mean probability and outcome of the groups of first releases, and of new groups as `check` sees them.
    pub cold_starts: [CalibrationBin; 2],
}

/// Trains on the projects, and backtests each with a model of the others.
pub fn retrain(projects: &[TrainingProject], settings: &Settings) -> Result<Retrained, Error> {
    let fit = |names: &[&str], without: Option<&Identity>| {
        let is_left_out =
            |other: &Identity| without.is_some_and(|it| std::ptr::eq(it, other) || it.is_related(other));
        let others = || projects.iter().filter(|project| !is_left_out(&project.identity));
        if others().all(|project| rarer_class(&project.examples.past) == 0) {
            return Err(Error::FewProjects);
        }
        let rows: Vec<&Example> = others().flat_map(|project| &project.examples.past).collect();
        let mut prior = Prior::fit(&rows, names, settings.seed)?;
        for start in COLD_STARTS {
            let rows: Vec<&Example> =
                others().flat_map(|project| &project.cold_starts[start as usize]).collect();
            prior.calibrate(start, &rows)?;
        }
        Ok(prior)
    };
    let priors = |names: &[&str]| -> Result<Vec<Prior>, Error> {
        projects.par_iter().map(|project| fit(names, Some(&project.identity))).collect()
    };
    let variant = |name, priors: &[Prior], with_own: bool| -> Result<Variant, Error> {
        let backtest = |(TrainingProject { examples, .. }, prior): (&TrainingProject, &Prior)| {
            let own = if with_own { &examples.early[..] } else { &[] };
            Backtest::run(examples, || Forecaster::blend(prior.clone(), own, settings.seed))
        };
        Ok(Variant {
            name,
            backtests: projects.par_iter().zip(priors).map(backtest).collect::<Result<_, _>>()?,
        })
    };

    let (mut families, mut without) = (Vec::new(), Vec::new());
    for (at, (name, _)) in FAMILIES.iter().enumerate() {
        without = priors(&inputs(&FAMILIES[..=at]))?;
        families.push(variant(name, &without, false)?);
    }
    let mut names = inputs(&FAMILIES);
    let all = fit(&names, None)?;
    let level = |start: ColdStart| -> Result<CalibrationBin, Error> {
        let mut sums = CalibrationBin::default();
        for (project, prior) in projects.iter().zip(&without) {
            let rows: Vec<&Example> = project.cold_starts[start as usize].iter().collect();
            sums.predicted += prior.predict_at(start, &rows)?.iter().sum::<f64>();
            sums.observed += rows.iter().filter(|row| row.harmful).count() as f64;
            sums.rows += rows.len();
        }
        let rows = sums.rows.max(1) as f64;
        Ok(CalibrationBin { predicted: sums.predicted / rows, observed: sums.observed / rows, ..sums })
    };
    let corpus = Corpus {
        offsets: std::iter::once(&all).chain(&without).map(|prior| prior.offsets).collect(),
        horizon: median(projects.iter().map(|project| project.examples.releases_ahead)).round().max(1.0)
            as usize,
        all: (&all).into(),
        without: projects
            .iter()
            .zip(&without)
            .map(|(project, prior)| (project.identity.clone(), prior.into()))
            .collect(),
    };
    names.extend(feature_columns().map(|column| column.0).filter(|name| super::needs_commits(name)));
    Ok(Retrained {
        corpus,
        projects: projects.iter().map(|project| project.identity.name.clone()).collect(),
        families,
        cold_starts: [level(COLD_STARTS[0])?, level(COLD_STARTS[1])?],
        blend: variant("own history", &without, true)?,
        with_commits: variant("commits", &priors(&names)?, true)?,
    })
}
