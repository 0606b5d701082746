//! `clonefate export`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::shared::Shared;
use super::{output, project};
use crate::{dataset, report};

#[derive(clap::Args)]
pub struct Args {
    /// Repositories
    #[arg(default_value = ".")]
    repos: Vec<PathBuf>,
    /// Write the dataset to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    output::raw(args.output.as_deref(), |out| {
        report::dataset::header(out)?;
        for repo in &args.repos {
            let (source, settings) =
                project::open(Some(repo), &[], &args.shared).map_err(std::io::Error::other)?;
            let (project, _) = project::analyse(&source, &settings, args.shared.db.as_deref())
                .map_err(std::io::Error::other)?;
            report::dataset::rows(out, &project.history, &dataset::rows(&project.history, settings.horizon))?;
        }
        Ok(())
    })?;
    Ok(ExitCode::SUCCESS)
}
