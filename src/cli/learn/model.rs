//! `clonefate learn train` and `clonefate learn predict`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;

use super::flags::{DEFAULT_LEARNER, LearnSettingsFlags, MethodFlags, TableFlags, read, read_sheet, spare};
use crate::cli::output;
use crate::cli::shared::{OutputFile, PlainFormat, notice};
use crate::learn::problem::Problem;
use crate::learn::{Cutoff, Model};
use crate::report;
use crate::report::learn::{Predictions, Training};

#[derive(clap::Args)]
#[command(after_help = "Without --learner or --recipe, the learner is boosted-trees.

Examples:
  clonefate learn train KC1.arff --learner c45
  clonefate learn train KC1.arff --recipe rsmote-pca-vote -o kc1.model")]
pub struct TrainArgs {
    /// Save the model in this file
    #[arg(short, long, alias = "model", value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to print the model
    #[arg(long, value_enum, default_value_t)]
    format: PlainFormat,
    #[command(flatten)]
    tables: TableFlags,
    #[command(flatten)]
    method: MethodFlags,
    /// Flag rows above this probability, or above the one that is best for f1, g-mean, mcc or accuracy
    #[arg(long, value_name = "P|SCORE", default_value = "f1", help_heading = "Method")]
    cutoff: Cutoff,
    #[command(flatten)]
    running: LearnSettingsFlags,
}

pub fn train(args: &TrainArgs) -> Result<()> {
    let (settings, file) = (args.running.settings()?, args.output.as_deref());
    spare(&args.tables.tables, file)?;
    let recipe = args.method.one_recipe(DEFAULT_LEARNER)?;
    let options = args.tables.options(std::slice::from_ref(&recipe))?;
    let problem = Problem::new(&args.tables.sheets(None)?, &options)?;
    let (model, data) = Model::train(&recipe, &problem, args.cutoff, settings.seed);
    if file.is_some() {
        output::raw(file, |out| out.write_all(&model.to_bytes()))?;
    }
    let training = Training {
        data,
        name: &model.name,
        cutoff: model.cutoff,
        inputs: model.features().collect(),
        model: model.describe(),
    };
    match args.format {
        PlainFormat::Text => output::styled(None, |out| training.text(out)),
        PlainFormat::Json => output::raw(None, |out| report::json::write(out, &training)),
    }?;
    let saved = file.map(|file| format!("the model is saved in {}", file.display()));
    notice(&settings, saved.as_deref().unwrap_or("the model is not saved; -o FILE saves it"));
    Ok(())
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// For people
    Text,
    /// One object with a `schema` number
    Json,
    /// One row for each row of the table
    Csv,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clonefate learn predict new.csv --model kc1.model
  clonefate learn predict new.csv --model kc1.model -o risks.csv
  clonefate learn predict ant-1.7.csv --model ant.model --previous ant-1.6.csv")]
pub struct PredictArgs {
    /// A table, or - for standard input; its columns are matched by name
    table: PathBuf,
    /// The file that `learn train` saved
    #[arg(short, long, value_name = "FILE")]
    model: PathBuf,
    /// The labelled version before the table, for a model that uses pdc or pccm
    #[arg(long, value_name = "TABLE")]
    previous: Option<PathBuf>,
    /// The column that names a class across versions [default: the last text column without repeats]
    #[arg(long, value_name = "COLUMN", requires = "previous")]
    key: Option<String>,
    /// Flag rows above this probability [default: the model's]
    #[arg(long, value_name = "P")]
    cutoff: Option<Cutoff>,
    /// How to print the result [default: by the extension of -o, or text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    output: OutputFile,
    #[command(flatten)]
    running: LearnSettingsFlags,
}

pub fn predict(args: &PredictArgs) -> Result<()> {
    let (settings, file) = (args.running.settings()?, args.output.path());
    spare([&args.table, &args.model].into_iter().chain(&args.previous), file)?;
    let mut model =
        Model::from_bytes(&read(&args.model)?).with_context(|| args.model.display().to_string())?;
    match args.cutoff {
        Some(Cutoff::Fixed(probability)) => model.cutoff = probability,
        Some(Cutoff::Tuned(_)) => bail!("a cut-off is tuned by `learn train`; here give a probability"),
        None => {}
    }
    let (sheet, previous) = (read_sheet(&args.table)?, args.previous.as_deref().map(read_sheet).transpose()?);
    if previous.is_none() && model.needs_previous(&sheet) {
        bail!(
            "the model uses pdc or pccm, which compare two versions; give the version before with --previous"
        );
    }
    let table = model.inputs(&sheet, previous.as_ref(), args.key.as_deref())?;
    let predictions = Predictions::new(&model, &sheet, &model.predict(&table)?);
    sheet.notes().iter().for_each(|note| notice(&settings, note));
    let by_extension = file.and_then(|file| Format::from_str(file.extension()?.to_str()?, true).ok());
    match args.format.or(by_extension).unwrap_or(Format::Text) {
        Format::Text => output::styled(file, |out| predictions.text(out)),
        Format::Json => output::raw(file, |out| report::json::write(out, &predictions)),
        Format::Csv => output::raw(file, |out| predictions.csv(out)),
    }
}
