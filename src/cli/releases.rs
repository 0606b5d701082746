//! `clonefate releases`: the tags taken, each one's predecessor, and the tags set aside.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::output;
use super::shared::{OutputFile, PlainFormat, SettingsFlags, notice};
use crate::report;
use crate::source::Source;

/// The flags of `releases`.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clonefate releases
  clonefate releases ../tool --tags 'v2.*' --until v2.4.0")]
pub struct Args {
    /// The repository, or any folder inside it
    #[arg(default_value = ".")]
    repo: PathBuf,
    /// Name every tag that was set aside, not just a few for each reason
    #[arg(long)]
    all: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: PlainFormat,
    #[command(flatten)]
    output: OutputFile,
    #[command(flatten)]
    shared: SettingsFlags,
}

/// Plans the repository's releases and prints the plan.
pub fn run(args: &Args) -> Result<ExitCode> {
    let source = Source::repository(&args.repo)?;
    let settings = args.shared.settings(source.settings_file()?)?;
    let plan = source.plan(&settings)?;
    for text in &plan.notices {
        notice(&settings, text);
    }
    let (name, file) = (source.name(), args.output.path());
    match args.format {
        PlainFormat::Text => output::styled(file, |out| report::releases::text(out, &name, &plan, args.all)),
        PlainFormat::Json => output::raw(file, |out| report::releases::json(out, &name, &plan)),
    }?;
    Ok(ExitCode::SUCCESS)
}
