//! `clonefate learn`: the learning core on any table.

mod evaluate;
pub mod flags;
mod model;
mod select;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use super::output;
use crate::learn::recipe::{self, BUILT_IN, Recipe};
use crate::report::terminal::columns;

/// The flags of `learn`.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clonefate learn evaluate KC1.arff --learner c45,random-forest
  clonefate learn select KC1.arff --recipe igr-sffs
  clonefate learn train KC1.arff --learner ripper -o kc1.model
  clonefate learn predict new.csv --model kc1.model")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Score learners and recipes on held-out rows, beside two trivial baselines
    Evaluate(evaluate::Args),
    /// Rank the features, search for a subset, and score the top n
    Select(select::Args),
    /// Train on all rows, print the model and save it
    Train(model::TrainArgs),
    /// Give each row of a table a probability from a saved model
    Predict(model::PredictArgs),
    /// List the built-in recipes, or print one to start your own from
    #[command(after_help = "Examples:
  clonefate learn recipes
  clonefate learn recipes igr-sffs > mine.toml")]
    Recipes {
        /// The recipe to print
        name: Option<String>,
    },
}

/// Runs one of the subcommands.
pub fn run(args: &Args) -> Result<ExitCode> {
    match &args.command {
        Command::Evaluate(args) => evaluate::run(args),
        Command::Select(args) => select::run(args),
        Command::Train(args) => model::train(args),
        Command::Predict(args) => model::predict(args),
        Command::Recipes { name } => recipes(name.as_deref()),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn recipes(name: Option<&str>) -> Result<()> {
    if let Some(name) = name {
        let source = recipe::source(name)?;
        return output::raw(None, |out| out.write_all(source.as_bytes()));
    }
    let row =
        |(name, _): &(&str, &str)| Recipe::built_in(name).map(|recipe| vec![recipe.name, recipe.description]);
    let rows = BUILT_IN.iter().map(row).collect::<Result<Vec<_>, _>>()?;
    output::styled(None, |out| columns(out, "", &rows))
}
