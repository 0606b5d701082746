//! `clonefate show`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::shared::{PlainFormat, Shared};
use super::{output, project};
use crate::pipeline::show::Shown;
use crate::report::show;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clonefate show g3fa94c1d20be
  clonefate show g3fa9 --repo ../curl --all-edits")]
pub struct Args {
    /// An id that `scan` printed, or the start of one
    id: String,
    /// The repository, or a folder in it [default: .]
    #[arg(long)]
    repo: Option<PathBuf>,
    /// Release folders or source archives, oldest first, in place of a repository
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with = "repo")]
    releases: Vec<PathBuf>,
    /// Show every edit of every copy
    #[arg(long)]
    all_edits: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: PlainFormat,
    /// Write the result to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (source, settings) = project::open(args.repo.as_deref(), &args.releases, &args.shared)?;
    let (project, _) = project::analyse(&source, &settings, args.shared.db.as_deref())?;
    let shown = Shown::new(&project, &args.id)?;
    let file = args.output.as_deref();
    match args.format {
        PlainFormat::Text => output::styled(file, |out| show::text(out, &shown, args.all_edits))?,
        PlainFormat::Json => output::raw(file, |out| show::json(out, &shown))?,
    }
    Ok(ExitCode::SUCCESS)
}
