//! `clonefate learn select`.

use anyhow::Result;

use super::flags::{HoldoutFlags, LearnSettingsFlags, MethodFlags, ResultFormat, TableFlags, spare};
use crate::cli::output;
use crate::cli::shared::OutputFile;
use crate::learn::evaluate::study;
use crate::learn::problem::Problem;
use crate::report;

#[derive(clap::Args)]
#[command(
    after_help = "Without --step or --recipe, features are ranked by gain ratio. The learner is c45 unless named.

Examples:
  clonefate learn select KC1.arff
  clonefate learn select KC1.arff --step cfs --learner naive-bayes
  clonefate learn select clones.csv --recipe igr-sffs
  clonefate learn select ant-1.3.csv ant-1.4.csv --evolution --step cfs"
)]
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
    #[command(flatten)]
    running: LearnSettingsFlags,
}

pub fn run(args: &Args) -> Result<()> {
    let (settings, file) = (args.running.settings()?, args.output.path());
    spare(&args.tables.tables, file)?;
    let mut recipe = args.method.one_recipe("c45")?;
    if recipe.steps.is_empty() {
        recipe = recipe.after(&["gain-ratio".into()])?;
    }
    let options = args.tables.options(std::slice::from_ref(&recipe))?;
    let problem = Problem::new(&args.tables.sheets(None)?, &options)?;
    let selection = study(&problem, &recipe, &args.holdout.splitting(), settings.seed)?;
    match args.format {
        ResultFormat::Text => output::styled(file, |out| report::learn::selection(out, &selection)),
        ResultFormat::Json => output::raw(file, |out| report::json::write(out, &selection)),
        ResultFormat::Html => output::raw(file, |out| report::html::selection(out, &selection)),
    }
}
