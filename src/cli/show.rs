//! `clonefate show`.

use std::process::ExitCode;

use anyhow::{Result, bail};

use super::findings::AcceptedFile;
use super::lookup::SearchFlags;
use super::shared::{OutputFile, ReleasePaths, RepoFlag, SettingsFlags};
use super::{output, project};
use crate::pipeline::finding_detail::FindingDetail;
use crate::pipeline::show::GenealogyInFull;
use crate::report::{findings, json, show};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// One object with a `schema` number
    Json,
    /// A finding, for an issue or a pull request
    #[value(alias = "md")]
    Markdown,
    /// A finding's edit carried over to the copy, for `git apply`
    Patch,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clonefate show g3fa94c1d20be
  clonefate show g3fa9 --repo ../curl --all-edits
  clonefate show f81c2 --format patch | git apply")]
#[command(mut_arg("accepted", |arg| arg.help("The file of accepted findings, for the `accept` command that is suggested")))]
pub struct Args {
    /// An id that `scan` or `check` printed, or the start of one
    id: String,
    #[command(flatten)]
    repo: RepoFlag,
    #[command(flatten)]
    releases: ReleasePaths,
    /// Show every edit of every copy
    #[arg(long)]
    all_edits: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    output: OutputFile,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    accepted: AcceptedFile,
    #[command(flatten)]
    shared: SettingsFlags,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (source, settings) = args.search.open(args.repo.path(), &args.releases.paths, &args.shared)?;
    let file = args.output.path();
    if args.id.starts_with('f') {
        let searches = args.search.searches(&source, &settings, &args.releases.paths, &args.shared);
        let (finding, tree) = searches.by_id_in_history(&args.id)?;
        let detail = FindingDetail::new(finding, &source, &settings, tree)?;
        let flags = project::same_history(args.repo.path(), &args.releases.paths, &args.shared)
            + &args.search.flags()
            + &args.accepted.flag();
        match args.format {
            Format::Text => output::styled(file, |out| findings::detail::text(out, &detail, &flags))?,
            Format::Json => output::raw(file, |out| json::write(out, &detail))?,
            Format::Markdown => output::raw(file, |out| findings::detail::markdown(out, &detail))?,
            Format::Patch if finding.patch.is_none() => {
                bail!(
                    "{} has no patch: {}",
                    finding.id,
                    finding.no_patch.as_deref().unwrap_or("it is closed")
                )
            }
            Format::Patch => output::raw(file, |out| findings::patch::write(out, [finding]))?,
        }
        return Ok(ExitCode::SUCCESS);
    }
    let (project, _) = project::analyse(&source, &settings, args.shared.db.as_deref())?;
    let shown = GenealogyInFull::new(&project, &args.id)?;
    match args.format {
        Format::Text => output::styled(file, |out| show::text(out, &shown, args.all_edits))?,
        Format::Json => output::raw(file, |out| show::json(out, &shown))?,
        Format::Patch => bail!("a genealogy has no patch; give a finding's id, which starts with `f`"),
        Format::Markdown => bail!("Markdown is for a finding, whose id starts with `f`"),
    }
    Ok(ExitCode::SUCCESS)
}
