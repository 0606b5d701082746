//! `clonefate accept`: records that a copy may stay as it is.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::findings::AcceptedFile;
use super::shared::{Shared, notice};
use super::{output, project};
use crate::config::Settings;
use crate::missed_fix::accepted::{self, Acceptance, Accepted};
use crate::model::{Finding, FindingId};
use crate::pipeline::check::check;
use crate::pipeline::missed_fixes::MissedFixes;
use crate::report::findings::position;
use crate::report::terminal::{clean, count};
use crate::source::Source;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clonefate accept f3fa94c1d20be --reason 'the HTML parser owns no context here'
  clonefate accept --all                     a baseline of today's findings
  clonefate accept --all --base origin/main  only those of this branch

To take an acceptance back, delete its entry from the file.")]
pub struct Args {
    /// The ids that `check` or `scan` printed, or the starts of them
    #[arg(value_name = "ID", required_unless_present = "all", conflicts_with = "all")]
    ids: Vec<String>,
    /// Why the copy may stay as it is [default with --all: baseline]
    #[arg(long, value_name = "TEXT", required_unless_present = "all")]
    reason: Option<String>,
    /// Accept every finding that `scan` and `check` report now
    #[arg(long, alias = "baseline")]
    all: bool,
    /// Look only at the findings of `check --base REV`
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The repository, or a folder in it [default: .]
    #[arg(long)]
    repo: Option<PathBuf>,
    /// Release folders or source archives, oldest first, in place of a repository
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with_all = ["repo", "base"])]
    releases: Vec<PathBuf>,
    #[command(flatten)]
    file: AcceptedFile,
    #[command(flatten)]
    shared: Shared,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let reason = args.reason.as_deref().unwrap_or("baseline").trim();
    if reason.is_empty() {
        bail!("the reason is empty; say why the copy may stay as it is");
    }
    let (source, settings) = project::open(args.repo.as_deref(), &args.releases, &args.shared)?;
    let Some(path) = args.file.path.clone().or_else(|| Some(source.root()?.join(accepted::FILE_NAME))) else {
        bail!(
            "{} has no working tree to hold {}; name a file with --accepted",
            source.name(),
            accepted::FILE_NAME
        );
    };
    let bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let name = path.display().to_string();
    let known = Accepted::parse(&name, &bytes)?;

    let mut wanted: Vec<(FindingId, Option<String>)> = Vec::new();
    if args.all {
        for findings in [checked(args, &source, &settings)?, scanned(args, &source, &settings)?] {
            wanted.extend(
                known.sift(findings).0.iter().map(|finding| (finding.id, Some(position(&finding.missed)))),
            );
        }
    } else {
        // A whole id may come from any comparison, so one that is not found here is still taken.
        let mut findings = checked(args, &source, &settings).unwrap_or_default();
        if args.ids.iter().any(|id| id.parse::<FindingId>().is_err()) {
            findings.extend(scanned(args, &source, &settings)?);
        }
        for id in &args.ids {
            let id = complete(id, &findings)?;
            match known.get(id) {
                Some(earlier) => notice(&settings, &format!("{id} is accepted already: {}", earlier.reason)),
                None => wanted.push((
                    id,
                    findings.iter().find(|finding| finding.id == id).map(|finding| position(&finding.missed)),
                )),
            }
        }
    }
    wanted.sort_by_key(|(id, _)| *id);
    wanted.dedup_by_key(|(id, _)| *id);
    wanted.sort_by(|a, b| a.1.cmp(&b.1));

    let summary = match wanted.len() {
        0 => "There is nothing new to accept.".to_owned(),
        added => {
            let entries =
                wanted.into_iter().map(|(id, copy)| Acceptance { id, copy, reason: reason.to_owned() });
            let text = Accepted::append(&bytes, entries.collect())?;
            Accepted::parse(&name, text.as_bytes())
                .context("cannot add to the file; write its entries as `[[accepted]]` tables")?;
            output::raw(Some(&path), |out| out.write_all(text.as_bytes()))?;
            format!("Accepted {} in {}; commit that file.", count(added, "finding"), clean(&name))
        }
    };
    output::raw(None, |out| writeln!(out, "{summary}"))?;
    Ok(ExitCode::SUCCESS)
}

/// A whole id as it is, or the one finding's id that starts so.
fn complete(start: &str, findings: &[Finding]) -> Result<FindingId> {
    let ids: BTreeSet<FindingId> =
        findings.iter().map(|finding| finding.id).filter(|id| id.to_string().starts_with(start)).collect();
    match (start.parse(), ids.first()) {
        (Ok(id), _) => Ok(id),
        (_, Some(&id)) if ids.len() == 1 && !start.is_empty() => Ok(id),
        (_, Some(_)) => bail!("{} ids start with `{start}`; give more of it", ids.len()),
        (_, None) => {
            bail!("no finding's id starts with `{start}`; give all of it, or the `--base` that found it")
        }
    }
}

fn checked(args: &Args, source: &Source, settings: &Settings) -> Result<Vec<Finding>> {
    if !args.releases.is_empty() {
        return Ok(Vec::new());
    }
    Ok(check(source, settings, &source.comparison(None, args.base.as_deref(), false, settings)?)?.findings)
}

fn scanned(args: &Args, source: &Source, settings: &Settings) -> Result<Vec<Finding>> {
    if args.base.is_some() {
        return Ok(Vec::new());
    }
    let (project, mut store) = project::analyse(source, settings, args.shared.db.as_deref())?;
    Ok(MissedFixes::new(&project, &mut store)?.open)
}
