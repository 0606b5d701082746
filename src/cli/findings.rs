//! What `check` and `scan` share: their formats, their gate and the accepted findings.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::output;
use super::shared::notice;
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

/// Where the accepted findings are recorded.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct AcceptedFile {
    /// The file of accepted findings [default: clonefate-accepted.toml at the project's root]
    #[arg(long = "accepted", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

impl AcceptedFile {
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

/// How findings are scored.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct WeightsFile {
    /// Score findings with the weights in this file, as `make score` writes them
    #[arg(long = "weights", value_name = "FILE", hide_short_help = true)]
    weights: Option<PathBuf>,
}

impl WeightsFile {
    pub fn read(&self, shipped: &Weights) -> Result<Weights> {
        let Some(path) = &self.weights else { return Ok(shipped.clone()) };
        let text =
            std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        Weights::parse(&text).with_context(|| path.display().to_string())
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
/// it leave notes out, unless `with_notes`. `summary` says what was looked at.
pub fn print(
    format: FindingsFormat,
    file: Option<&Path>,
    findings: &[Finding],
    with_notes: bool,
    (source, settings): (&Source, &Settings),
    summary: &[String],
) -> Result<()> {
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
        let command = apply_command(source);
        if command != "git apply" && strong.iter().any(|finding| finding.patch.is_some()) {
            notice(settings, &format!("paths start at the project's root, so apply this with `{command}`"));
        }
    }
    output::raw(file, |out| match format {
        FindingsFormat::Sarif => sarif::write(out, strong),
        FindingsFormat::Github => github::write(out, strong),
        FindingsFormat::Gitlab => gitlab::write(out, strong),
        FindingsFormat::Patch => patch::write(out, strong),
        FindingsFormat::Markdown | FindingsFormat::Text | FindingsFormat::Json | FindingsFormat::Html => {
            markdown::write(out, findings, summary)
        }
    })
}
