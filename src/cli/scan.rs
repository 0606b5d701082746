//! `clonefate scan`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::findings::{self, FindingsFlags, FindingsFormat};
use super::risk::MethodArgs;
use super::shared::{ReleasePaths, SettingsFlags};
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
#[command(mut_arg("fail_on", |arg| arg.default_value("never")))]
pub struct Args {
    /// The repository, or a folder in it [default: .]
    repo: Option<PathBuf>,
    #[command(flatten)]
    releases: ReleasePaths,
    /// How many entries each list shows as text
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    #[command(flatten)]
    findings: FindingsFlags,
    #[command(flatten)]
    method: MethodArgs,
    #[command(flatten)]
    shared: SettingsFlags,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (repo, file) = (args.repo.as_deref(), args.findings.output.path());
    let (source, settings) = project::open(repo, &args.releases.paths, &args.shared)?;
    let accepted = args.findings.accepted.read(&source, false)?;
    let method = args.method.read()?;
    let (mut project, mut store) = project::analyse(&source, &settings, args.shared.db.as_deref())?;
    if method.reads_commits() {
        project.recall_commits(&mut store)?;
    }
    let mut result =
        Scan::with_weights(&project, &method, &mut store, &args.findings.weights(Weights::shipped())?)?;
    drop(store);
    let fixes = &mut result.missed_fixes;
    (fixes.open, fixes.accepted) =
        sift(&accepted, std::mem::take(&mut fixes.open), &source, &settings, &project.tip_tree())?;
    let open = &result.missed_fixes.open;
    let flags =
        project::same_history(repo, &args.releases.paths, &args.shared) + &args.findings.accepted.flag();
    let options = TextOptions { top: args.top, flags: &flags };
    match args.findings.format {
        FindingsFormat::Text => output::styled(file, |out| scan::text(out, &result, &options))?,
        FindingsFormat::Json => output::raw(file, |out| scan::json(out, &result))?,
        FindingsFormat::Html => {
            let details = ScanDetails::new(&result)?;
            output::raw(file, |out| html::scan(out, &details, &flags))?;
        }
        _ => findings::print(&args.findings, open, &source, &settings, &[])?,
    }
    Ok(args.findings.fail_on.exit_code(open))
}
