//! What `check` and `scan` share: their formats, their gate and the accepted findings.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::output;
use super::shared::notice;
use crate::config::Settings;
use crate::missed_fix::accepted::{self, Accepted};
use crate::model::{Finding, Level, passes};
use crate::report::findings::{github, gitlab, markdown, patch, sarif};
use crate::report::terminal::count;
use crate::source::Source;

/// The formats in which findings are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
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
    pub fn read(&self, source: &Source) -> Result<Accepted> {
        let file = match &self.path {
            Some(path) => {
                let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
                Some((path.display().to_string(), bytes))
            }
            None => source.root_file(accepted::FILE_NAME)?,
        };
        Ok(file.map(|(name, bytes)| Accepted::parse(&name, &bytes)).transpose()?.unwrap_or_default())
    }
}

/// Prints findings in one of the formats that hold nothing else. Formats that annotate code or change
/// it leave notes out, unless `with_notes`.
pub fn print(
    format: Format,
    file: Option<&Path>,
    findings: &[Finding],
    with_notes: bool,
    settings: &Settings,
) -> Result<()> {
    let strong = &findings[..findings.partition_point(|finding| with_notes || finding.level > Level::Note)];
    if format != Format::Markdown && strong.len() < findings.len() {
        notice(
            settings,
            &format!("{} left out; --all adds them", count(findings.len() - strong.len(), "note")),
        );
    }
    let unpatched = strong.iter().filter(|finding| finding.patch.is_none()).count();
    if format == Format::Patch && unpatched > 0 {
        notice(
            settings,
            &format!("no safe patch for {}, which must be mended by hand", count(unpatched, "finding")),
        );
    }
    output::raw(file, |out| match format {
        Format::Sarif => sarif::write(out, strong),
        Format::Github => github::write(out, strong),
        Format::Gitlab => gitlab::write(out, strong),
        Format::Patch => patch::write(out, strong),
        Format::Markdown | Format::Text | Format::Json | Format::Html => markdown::write(out, findings),
    })
}
