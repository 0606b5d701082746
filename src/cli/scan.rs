//! `clonefate scan`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::findings::{self, AcceptedFile, FailOn, FindingsFormat, WeightsFile};
use super::risk::MethodArgs;
use super::shared::{OutputFile, ReleasePaths, SettingsFlags};
use super::{output, project};
use crate::missed_fix::Weights;
use crate::pipeline::acceptances::sift;
use crate::pipeline::details::ScanDetails;
use crate::pipeline::scan::Scan;
use crate::report::html;
use crate::report::scan::{self, TextOptions};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clonefate scan
  clonefate scan --format html -o report.html
  clonefate scan ../curl --until curl-8_0_0 --format json
  clonefate scan --releases lib-1.0.tar.gz lib-1.1.zip lib-2.0/")]
pub struct Args {
    /// The repository, or a folder in it [default: .]
    repo: Option<PathBuf>,
    #[command(flatten)]
    releases: ReleasePaths,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: FindingsFormat,
    #[command(flatten)]
    output: OutputFile,
    /// How many entries each list shows as text
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    /// Exit with 1 if an open finding has this level or a higher one
    #[arg(long, value_enum, value_name = "LEVEL", default_value = "never")]
    fail_on: FailOn,
    /// Put notes into annotations too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    accepted: AcceptedFile,
    #[command(flatten)]
    weights: WeightsFile,
    #[command(flatten)]
    method: MethodArgs,
    #[command(flatten)]
    shared: SettingsFlags,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (repo, file) = (args.repo.as_deref(), args.output.path());
    let (source, settings) = project::open(repo, &args.releases.paths, &args.shared)?;
    let accepted = args.accepted.read(&source, false)?;
    let method = args.method.read()?;
    let (mut project, mut store) = project::analyse(&source, &settings, args.shared.db.as_deref())?;
    if method.reads_commits() {
        project.recall_commits(&mut store)?;
    }
    let mut result =
        Scan::with_weights(&project, &method, &mut store, &args.weights.read(Weights::shipped())?)?;
    drop(store);
    let fixes = &mut result.missed_fixes;
    (fixes.open, fixes.accepted) =
        sift(&accepted, std::mem::take(&mut fixes.open), &source, &settings, &project.tip_tree())?;
    let open = &result.missed_fixes.open;
    let screen = TextOptions {
        top: args.top,
        flags: &project::same_history(repo, &args.releases.paths, &args.shared),
    };
    match args.format {
        FindingsFormat::Text => output::styled(file, |out| scan::text(out, &result, &screen))?,
        FindingsFormat::Json => output::raw(file, |out| scan::json(out, &result))?,
        FindingsFormat::Html => {
            let details = ScanDetails::new(&result)?;
            output::raw(file, |out| html::scan(out, &details, screen.flags))?;
        }
        format => findings::print(
            format,
            file,
            open,
            args.all || args.fail_on == FailOn::Note,
            (&source, &settings),
            &[],
        )?,
    }
    Ok(args.fail_on.exit_code(open))
}
