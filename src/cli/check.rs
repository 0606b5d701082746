//! `clonefate check`: does this change leave a copy behind?

use std::process::ExitCode;

use anyhow::Result;

use super::findings::{self, FindingsFlags, FindingsFormat};
use super::shared::{RepoFlag, SettingsFlags, notice, quoted};
use super::{output, project};
use crate::missed_fix::Weights;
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
    #[command(flatten)]
    findings: FindingsFlags,
    /// Also list the new clone groups with their risk; they never fail the gate
    #[arg(long)]
    risk: bool,
    #[command(flatten)]
    shared: SettingsFlags,
}

/// The flags with which `accept` and `show` see the same change, each after a space.
pub fn same_change(rev: Option<&str>, base: Option<&str>, staged: bool) -> String {
    let given =
        [("--rev", rev), ("--base", base)].into_iter().filter_map(|(flag, value)| Some([flag, value?]));
    quoted(given.flatten().chain(staged.then_some("--staged")))
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (source, settings) = project::open(args.repo.path(), &[], &args.shared)?;
    let acceptances = args.findings.accepted.read(&source, args.staged)?;
    let comparison = source.comparison(args.rev.as_deref(), args.base.as_deref(), args.staged, &settings)?;
    comparison.notices.iter().for_each(|text| notice(&settings, text));
    let mut check = check_with(&source, &settings, &comparison, &args.findings.weights(Weights::shipped())?)?;
    for skipped in &check.tally.skipped {
        notice(&settings, &format!("{} was not checked: {}", skipped.path, skipped.reason));
    }
    let accepted;
    (check.findings, accepted) = sift(&acceptances, check.findings, &source, &settings, &comparison.target)?;

    let new_groups = args.risk.then(|| NewGroups::find(&source, &settings, &comparison)).transpose()?;
    let new_groups = new_groups.as_ref();
    if let Some(new) = new_groups.filter(|_| {
        !matches!(args.findings.format, FindingsFormat::Text | FindingsFormat::Json | FindingsFormat::Html)
    }) {
        // The other formats hold findings only.
        risk::new_groups(&mut anstream::stderr(), new)?;
    }

    let fail_on = args.findings.fail_on.level();
    let outcome =
        Outcome { comparison: &comparison, check: &check, accepted: &accepted, fail_on, new_groups };
    let flags = project::same_history(args.repo.path(), &[], &args.shared)
        + &same_change(args.rev.as_deref(), args.base.as_deref(), args.staged)
        + &args.findings.accepted.flag();
    let hints = Hints { flags: &flags, apply: &findings::apply_command(&source) };
    let file = args.findings.output.path();
    match args.findings.format {
        FindingsFormat::Text => {
            output::styled(file, |out| report::text(out, &outcome, args.findings.all, &hints))
        }
        FindingsFormat::Json => output::raw(file, |out| report::json(out, &outcome)),
        FindingsFormat::Html => output::raw(file, |out| html::check(out, &source, &outcome, &flags)),
        _ => findings::print(&args.findings, &check.findings, &source, &settings, &report::summary(&outcome)),
    }?;
    Ok(args.findings.fail_on.exit_code(&check.findings))
}
