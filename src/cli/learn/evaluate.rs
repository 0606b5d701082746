//! `clonefate learn evaluate`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::flags::{
    DEFAULT_LEARNER, HoldoutFlags, LearnSettingsFlags, MethodFlags, ResultFormat, TableFlags, patterns, spare,
};
use crate::cli::output;
use crate::cli::shared::OutputFile;
use crate::learn::Cutoff;
use crate::learn::evaluate::{self, Experiment, Split};
use crate::learn::problem::{Problem, ProblemOptions};
use crate::learn::scores::Measure;
use crate::report;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Protocol {
    /// Nothing is fitted on a test row, and releases are split by time
    #[value(alias = "default")]
    Honest,
    /// What the papers did, with the honest scores beside it
    Published,
}

#[derive(clap::Args)]
#[command(after_help = "Without --learner or --recipe, the learner is boosted-trees.

Examples:
  clonefate learn evaluate KC1.arff --learner c45,knn:k=3,random-forest
  clonefate learn evaluate KC1.arff --recipe rsmote-pca-vote --protocol published
  clonefate learn evaluate ant-1.6.csv --test ant-1.7.csv --step cfs --learner naive-bayes
  clonefate learn evaluate ant-1.*.csv --recipe evolution-adaboost
  clonefate learn evaluate classes.csv --split projects --learner logistic,c45 --predictions rows.csv
  clonefate learn evaluate clones.csv --leave-out 'static_*' --leave-out 'evolution_*'")]
pub struct Args {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: ResultFormat,
    #[command(flatten)]
    output: OutputFile,
    #[command(flatten)]
    tables: TableFlags,
    #[command(flatten)]
    method: MethodFlags,
    #[command(flatten)]
    holdout: HoldoutFlags,
    /// Train on the tables, and test on this one
    #[arg(long, value_name = "TABLE", conflicts_with_all = ["split", "folds"])]
    test: Option<PathBuf>,
    /// How much a model may know about the test rows
    #[arg(long, value_enum, default_value = "honest")]
    protocol: Protocol,
    /// Do it all this often, with new folds and seeds, and give the mean
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    /// Flag rows above this probability, or above the one that gives the training rows their best f1,
    /// g-mean, mcc or accuracy [default: f1; under the published protocol 0.5]
    #[arg(long, value_name = "P|SCORE")]
    cutoff: Option<Cutoff>,
    /// The score for the paired tests: auc, pr-auc, f1, mcc, g-mean, recall-at-20 and so on
    #[arg(long, value_name = "SCORE", default_value = "auc")]
    compare: Measure,
    /// Write each test row's held-out probability to this CSV file
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Also run without this group of features, such as 'lcom*,cam'; repeatable
    #[arg(long, value_name = "GLOBS")]
    leave_out: Vec<String>,
    /// Leave out each group in turn; a group's names agree up to the first underscore
    #[arg(long)]
    leave_out_each: bool,
    /// Shuffle the labels first; an AUC well above 0.5 then shows a leak
    #[arg(long)]
    shuffle_labels: bool,
    #[command(flatten)]
    running: LearnSettingsFlags,
}

pub fn run(args: &Args) -> Result<()> {
    let (settings, file) = (args.running.settings()?, args.output.path());
    spare(args.tables.tables.iter().chain(&args.test), file)?;
    spare(args.tables.tables.iter().chain(&args.test), args.predictions.as_deref())?;
    ensure!(
        file.is_none() || file != args.predictions.as_deref(),
        "give -o and --predictions different files"
    );
    let recipes = args.method.recipes(DEFAULT_LEARNER)?;
    let (options, sheets) = (args.tables.options(&recipes)?, args.tables.sheets(args.test.as_ref())?);
    let load = |published: bool| {
        let mut problem = Problem::new(&sheets, &ProblemOptions { published, ..options.clone() })?;
        // The honest run that follows the published one predicts the next-release label, not the lifetime one.
        if !published && args.protocol == Protocol::Published && problem.has_lifetime_label() {
            problem =
                Problem::new(&sheets, &ProblemOptions { target: None, positive: None, ..options.clone() })?;
        }
        if args.shuffle_labels {
            problem.shuffle_labels(settings.seed);
        }
        Ok(problem)
    };
    let problem = load(args.protocol == Protocol::Published)?;
    let mut splitting = args.holdout.splitting();
    splitting.split = splitting.split.or(args.test.as_ref().map(|_| Split::Test));
    let leave_out =
        groups(args, &problem)?.into_iter().map(|group| Ok((group.clone(), patterns([&*group])?)));
    let trial = Experiment {
        recipes,
        leave_out: leave_out.collect::<Result<_>>()?,
        splitting,
        cutoff: args.cutoff,
        repeats: args.repeats,
        compare: args.compare,
        seed: settings.seed,
    };
    let evaluation = match args.protocol {
        Protocol::Honest => trial.run(&problem, evaluate::Protocol::Honest)?,
        Protocol::Published => {
            let mut published = trial.run(&problem, evaluate::Protocol::Published)?;
            match load(false).and_then(|problem| trial.run(&problem, evaluate::Protocol::Honest)) {
                Ok(honest) if !honest.leaks.is_empty() => {
                    published
                        .data
                        .notes
                        .push(format!("There is no honest score. {}", honest.leaks.join(" ")));
                }
                Ok(honest) => published.honest = Some(honest.into()),
                Err(cause) => published.data.notes.push(format!("There is no honest score: {cause}.")),
            }
            published
        }
    };
    if let Some(file) = &args.predictions {
        output::raw(Some(file), |out| report::learn::held_out(out, &evaluation, &sheets))?;
    }
    match args.format {
        ResultFormat::Text => output::styled(file, |out| report::learn::evaluation(out, &evaluation)),
        ResultFormat::Json => output::raw(file, |out| report::json::write(out, &evaluation)),
        ResultFormat::Html => output::raw(file, |out| report::html::evaluation(out, &evaluation)),
    }
}

/// The patterns of the groups that are left out in turn.
fn groups(args: &Args, problem: &Problem) -> Result<Vec<String>> {
    let group = |name: &String| match name.split_once('_') {
        Some((prefix, _)) => format!("{}_*", globset::escape(prefix)),
        None => globset::escape(name),
    };
    let each: BTreeSet<_> = problem.features().iter().filter(|_| args.leave_out_each).map(group).collect();
    ensure!(each.len() != 1, "all features are in one group; name smaller groups with --leave-out");
    Ok(args.leave_out.iter().cloned().chain(each).collect())
}
