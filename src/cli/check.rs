//! `clonefate check`: does this change leave a copy behind?

use std::process::ExitCode;

use anyhow::Result;

use super::findings::{self, AcceptedFile, FailOn, FindingsFormat, WeightsFile};
use super::shared::{OutputFile, RepoFlag, SettingsFlags, notice};
use super::{output, project};
use crate::missed_fix::Weights;
use crate::model::Level;
use crate::pipeline::acceptances::sift;
use crate::pipeline::check::check_with;
use crate::pipeline::risk::NewGroups;
use crate::report::check::{self as report, Hints, Outcome};
use crate::report::{html, risk};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clonefate check                           the working tree against the last release
  clonefate check --staged                  what is about to be committed
  clonefate check --base origin/main        a branch against where it left main
  clonefate check v2.0-rc1 --fail-on warning
  clonefate check --format patch | git apply")]
pub struct Args {
    /// The commit, branch or tag to check [default: the working tree]
    rev: Option<String>,
    /// What to compare it with; for a branch, the merge base is taken [default: the previous release]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Check the staged changes, by default against HEAD
    #[arg(long, conflicts_with = "rev")]
    staged: bool,
    #[command(flatten)]
    repo: RepoFlag,
    /// Exit with 1 if a finding has this level or a higher one
    #[arg(long, value_enum, value_name = "LEVEL", default_value = "error")]
    fail_on: FailOn,
    /// Treat notes like other findings: with their code as text, and in annotations and patches
    #[arg(long)]
    all: bool,
    /// Also list the new clone groups with their risk; they never fail the gate
    #[arg(long)]
    risk: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: FindingsFormat,
    #[command(flatten)]
    output: OutputFile,
    #[command(flatten)]
    accepted: AcceptedFile,
    #[command(flatten)]
    weights: WeightsFile,
    #[command(flatten)]
    shared: SettingsFlags,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (source, settings) = project::open(args.repo.path(), &[], &args.shared)?;
    let acceptances = args.accepted.read(&source, args.staged)?;
    let comparison = source.comparison(args.rev.as_deref(), args.base.as_deref(), args.staged, &settings)?;
    comparison.notices.iter().for_each(|text| notice(&settings, text));
    let mut check = check_with(&source, &settings, &comparison, &args.weights.read(Weights::shipped())?)?;
    for skipped in &check.tally.skipped {
        notice(&settings, &format!("{} was not checked: {}", skipped.path, skipped.reason));
    }
    let accepted;
    (check.findings, accepted) = sift(&acceptances, check.findings, &source, &settings, &comparison.target)?;

    let new_groups = args.risk.then(|| NewGroups::find(&source, &settings, &comparison)).transpose()?;
    let new_groups = new_groups.as_ref();
    if let Some(new) = new_groups.filter(|_| {
        !matches!(args.format, FindingsFormat::Text | FindingsFormat::Json | FindingsFormat::Html)
    }) {
        // The other formats hold findings only.
        risk::new_groups(&mut anstream::stderr(), new)?;
    }

    let fail_on = args.fail_on.level();
    let outcome =
        Outcome { comparison: &comparison, check: &check, accepted: &accepted, fail_on, new_groups };
    let given = [("--rev", &args.rev), ("--base", &args.base)]
        .into_iter()
        .filter_map(|(flag, value)| Some([flag, value.as_deref()?]));
    let words = given
        .flatten()
        .chain(args.staged.then_some("--staged"))
        .map(|word| format!(" {}", shlex::try_quote(word).unwrap_or_default()));
    let flags = project::same_history(args.repo.path(), &[], &args.shared) + &words.collect::<String>();
    let hints = Hints { flags: &flags, apply: &findings::apply_command(&source) };
    let file = args.output.path();
    match args.format {
        FindingsFormat::Text => output::styled(file, |out| report::text(out, &outcome, args.all, &hints)),
        FindingsFormat::Json => output::raw(file, |out| report::json(out, &outcome)),
        FindingsFormat::Html => output::raw(file, |out| html::check(out, &source, &outcome, &flags)),
        format => findings::print(
            format,
            file,
            &check.findings,
            args.all || fail_on == Some(Level::Note),
            (&source, &settings),
            &report::summary(&outcome),
        ),
    }?;
    Ok(args.fail_on.exit_code(&check.findings))
}
