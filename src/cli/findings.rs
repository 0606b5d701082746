//! What `check`, `scan` and `upstream` share: their formats, their gate and the accepted findings.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::output;
use super::shared::{OutputFile, notice, quoted};
use crate::config::Settings;
use crate::missed_fix::Weights;
use crate::missed_fix::accepted::{self, Accepted};
use crate::model::{Finding, Level, passes};
use crate::report::findings::{github, gitlab, markdown, patch, position, sarif};
use crate::report::terminal::count;
use crate::source::Source;

/// The formats in which findings are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum FindingsFormat {
    /// For people
    #[default]
    Text,
    /// Everything, as one object
    Json,
    /// One web page that works offline
    Html,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// A Code Quality report for GitLab
    Gitlab,
    /// For a comment on a pull request
    #[value(alias = "md")]
    Markdown,
    /// The edits carried over to the copies, for `git apply`
    Patch,
}

/// The least level that fails a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
    Note,
    #[value(alias = "none")]
    Never,
}

impl FailOn {
    pub fn level(self) -> Option<Level> {
        match self {
            Self::Error => Some(Level::Error),
            Self::Warning => Some(Level::Warning),
            Self::Note => Some(Level::Note),
            Self::Never => None,
        }
    }

    pub fn exit_code(self, findings: &[Finding]) -> ExitCode {
        ExitCode::from(u8::from(!passes(findings, self.level())))
    }
}

/// How findings are scored, gated and printed.
#[derive(clap::Args)]
pub struct FindingsFlags {
    /// Exit with 1 if a finding, or a lacking commit, has this level or a higher one
    #[arg(long, value_enum, value_name = "LEVEL", default_value = "error")]
    pub fail_on: FailOn,
    /// Treat notes like other findings: in full where text only counts them, and in annotations and patches
    #[arg(long)]
    pub all: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: FindingsFormat,
    #[command(flatten)]
    pub output: OutputFile,
    #[command(flatten)]
    pub accepted: AcceptedFile,
    /// Score findings with the weights in this file, as `make score` writes them
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    weights: Option<PathBuf>,
}

impl FindingsFlags {
    pub fn weights(&self, shipped: &Weights) -> Result<Weights> {
        let Some(path) = &self.weights else { return Ok(shipped.clone()) };
        let text =
            std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        Weights::parse(&text).with_context(|| path.display().to_string())
    }
}

/// Where the accepted findings are recorded.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct AcceptedFile {
    /// The file of accepted findings [default: clonefate-accepted.toml at the project's root]
    #[arg(id = "accepted", long, value_name = "FILE")]
    pub path: Option<PathBuf>,
}

impl AcceptedFile {
    /// The flag as it was given, for a command that is suggested.
    pub fn flag(&self) -> String {
        quoted(self.path.iter().flat_map(|path| ["--accepted".into(), path.to_string_lossy()]))
    }

    /// With `staged`, the project's own file counts only as it is staged.
    pub fn read(&self, source: &Source, staged: bool) -> Result<Accepted> {
        let file = match &self.path {
            Some(path) => {
                let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
                Some((path.display().to_string(), bytes))
            }
            None if staged => source.staged_file(accepted::FILE_NAME)?,
            None => source.root_file(accepted::FILE_NAME)?,
        };
        Ok(file.map(|(name, bytes)| Accepted::parse(&name, &bytes)).transpose()?.unwrap_or_default())
    }
}

/// The command that applies a patch. `git apply` passes over the files outside the folder that it runs in.
pub fn apply_command(source: &Source) -> String {
    let here = std::env::current_dir().and_then(|here| here.canonicalize()).ok();
    match source.root().filter(|root| root.canonicalize().ok() != here) {
        Some(root) => format!(
            "git -C {} apply",
            shlex::try_quote(&root.components().as_path().to_string_lossy()).unwrap_or_default()
        ),
        None => "git apply".into(),
    }
}

/// Prints findings in one of the formats that hold nothing else. Formats that annotate code or change
/// it leave notes out, unless the flags ask for them or they fail the gate.
/// `summary` says what was looked at.
pub fn print(
    flags: &FindingsFlags,
    findings: &[Finding],
    source: &Source,
    settings: &Settings,
    summary: &[String],
) -> Result<()> {
    let (format, with_notes) = (flags.format, flags.all || flags.fail_on == FailOn::Note);
    summary.iter().filter(|_| format != FindingsFormat::Markdown).for_each(|line| notice(settings, line));
    let strong = &findings[..findings.partition_point(|finding| with_notes || finding.level > Level::Note)];
    if format != FindingsFormat::Markdown && strong.len() < findings.len() {
        notice(
            settings,
            &format!("{} left out; --all adds them", count(findings.len() - strong.len(), "note")),
        );
    }
    if format == FindingsFormat::Patch {
        for (finding, why) in strong.iter().filter_map(|finding| Some((finding, finding.no_patch.as_ref()?)))
        {
            notice(
                settings,
                &format!("no safe patch for {} at {}: {why}", finding.id, position(&finding.missed)),
            );
        }
        let [_, left_out] = patch::compatible(strong);
        for finding in left_out {
            let place = position(&finding.missed);
            let why = "another changes the same lines; apply this one, and run the command again";
            notice(settings, &format!("left out the patch for {} at {place}: {why}", finding.id));
        }
        let command = apply_command(source);
        if command != "git apply" && strong.iter().any(|finding| finding.patch.is_some()) {
            notice(settings, &format!("paths start at the project's root, so apply this with `{command}`"));
        }
    }
    output::raw(flags.output.path(), |out| match format {
        FindingsFormat::Sarif => sarif::write(out, strong),
        FindingsFormat::Github => github::write(out, strong),
        FindingsFormat::Gitlab => gitlab::write(out, strong),
        FindingsFormat::Patch => patch::write(out, strong),
        FindingsFormat::Markdown | FindingsFormat::Text | FindingsFormat::Json | FindingsFormat::Html => {
            markdown::write(out, findings, summary)
        }
    })
}
