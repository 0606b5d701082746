//! `clonefate upstream`: which of upstream's fixes does this tree lack?

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::check::same_change;
use super::findings::{self, FindingsFlags, FindingsFormat};
use super::output;
use super::shared::{SettingsFlags, quoted};
use crate::config::{Settings, UpstreamOptions};
use crate::missed_fix::Weights;
use crate::model::Finding;
use crate::pipeline::acceptances::sift;
use crate::pipeline::upstream::{Question, upstream_with};
use crate::report::html;
use crate::report::upstream::{self as report, Checked, Outcome};
use crate::source::{self, Source, Tree};

/// Which upstream is meant.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct UpstreamFlags {
    /// Upstream's branch, tag or commit [default with --from-repo: its HEAD]
    #[arg(long, value_name = "REV")]
    from: Option<String>,
    /// The repository that holds upstream, if it is another; nothing is fetched
    #[arg(long, value_name = "REPO")]
    from_repo: Option<PathBuf>,
    /// Upstream's last commit that need not be looked at [default: the merge base, or the version that was copied]
    #[arg(long, value_name = "REV")]
    since: Option<String>,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clonefate upstream --from main                 on a stable branch
  clonefate upstream v2.4.6 --from origin/main
  clonefate upstream --from-repo ../zlib         a vendored copy or a fork
  clonefate upstream                             the upstreams that clonefate.toml lists")]
pub struct Args {
    /// The commit, branch or tag to check [default: the working tree]
    rev: Option<String>,
    #[command(flatten)]
    upstream: UpstreamFlags,
    /// The repository, folder or archive to check [default: .]
    #[arg(long)]
    repo: Option<PathBuf>,
    #[command(flatten)]
    findings: FindingsFlags,
    #[command(flatten)]
    shared: SettingsFlags,
}

impl UpstreamFlags {
    pub fn is_given(&self) -> bool {
        self.from.is_some() || self.from_repo.is_some() || self.since.is_some()
    }

    /// These flags as they were given, each after a space.
    pub fn flags(&self) -> String {
        let repo = self.from_repo.as_ref().map(|path| path.to_string_lossy());
        let given = [
            ("--from", self.from.as_deref()),
            ("--from-repo", repo.as_deref()),
            ("--since", self.since.as_deref()),
        ];
        quoted(given.into_iter().filter_map(|(flag, value)| Some([flag, value?])).flatten())
    }

    fn repository(&self) -> Result<Option<Source>> {
        Ok(self.from_repo.as_deref().map(Source::repository).transpose()?)
    }

    /// The upstream that the flags name, or else each that the settings list.
    fn all(&self, source: &Source, settings: &Settings) -> Vec<Self> {
        let root = source.root().unwrap_or(Path::new("."));
        let listed = |it: &UpstreamOptions| Self {
            from: it.from.clone(),
            from_repo: it.repo.as_ref().map(|repo| root.join(repo)),
            since: it.since.clone(),
        };
        if self.is_given() { vec![self.clone()] } else { settings.upstreams.iter().map(listed).collect() }
    }

    /// A revision of the project, or else of one of its upstreams.
    pub fn revision(&self, rev: &str, source: &Source, settings: &Settings) -> Result<Tree> {
        let of_upstream = |which: &Self| which.repository().ok()??.revision(rev).ok();
        Ok(source
            .revision(rev)
            .or_else(|error| self.all(source, settings).iter().find_map(of_upstream).ok_or(error))?)
    }

    /// Judges each upstream.
    pub fn check(
        &self,
        source: &Source,
        tree: &Tree,
        settings: &Settings,
        weights: &Weights,
    ) -> Result<Vec<Checked>> {
        self.all(source, settings)
            .iter()
            .map(|which| which.check_one(source, tree, settings, weights))
            .collect()
    }

    fn check_one(
        &self,
        source: &Source,
        tree: &Tree,
        settings: &Settings,
        weights: &Weights,
    ) -> Result<Checked> {
        let other = self.repository()?;
        let (upstream, name) = match (&other, &self.from) {
            (Some(other), None) => (other, other.name()),
            (Some(other), Some(from)) => (other, format!("{} {from}", other.name())),
            (None, Some(from)) => (source, from.clone()),
            (None, None) => bail!("name the upstream with `--from REV` or `--from-repo REPO`"),
        };
        let from = upstream.revision(self.from.as_deref().unwrap_or("HEAD"))?;
        let since = self.since.as_deref().map(|since| upstream.revision(since)).transpose()?;
        let result = upstream_with(
            &Question { source, tree, upstream, from: &from, since: since.as_ref() },
            settings,
            weights,
        )?;
        Ok(Checked { name, forge: upstream.web_url(), result })
    }
}

/// A repository, or else a plain folder or an archive.
pub fn open(path: &Path) -> Result<Source> {
    let opened = if path.is_file() { Source::folder(path) } else { Source::repository(path) };
    match opened {
        Err(source::Error::NotRepository(_)) => Ok(Source::folder(path)?),
        opened => Ok(opened?),
    }
}

/// The tree that is checked.
pub fn tree(source: &Source, rev: Option<&str>) -> Result<Tree> {
    Ok(rev.map_or(Ok(source.whole()), |rev| source.revision(rev))?)
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let source = open(args.repo.as_deref().unwrap_or(Path::new(".")))?;
    let settings = args.shared.settings(source.settings_file()?)?;
    if !args.upstream.is_given() && settings.upstreams.is_empty() {
        bail!(
            "name the upstream with `--from REV` or `--from-repo REPO`, or list it under `[[upstream]]` in clonefate.toml"
        );
    }
    let acceptances = args.findings.accepted.read(&source, false)?;
    let tree = tree(&source, args.rev.as_deref())?;
    let mut checked =
        args.upstream.check(&source, &tree, &settings, &args.findings.weights(Weights::for_upstream())?)?;

    let mut accepted: Vec<Finding> = Vec::new();
    for commits in checked.iter_mut().map(|it| &mut it.result.commits) {
        let all = commits.iter().flat_map(|commit| commit.findings.clone()).collect();
        let silenced = sift(&acceptances, all, &source, &settings, &tree)?.1;
        for commit in commits.iter_mut().filter(|commit| commit.state.is_needed()) {
            let had_findings = !commit.findings.is_empty();
            commit.findings.retain(|finding| silenced.iter().all(|it| it.id != finding.id));
            commit.accepted = acceptances.entries.iter().any(|it| it.covers_commit(&commit.commit))
                || had_findings && commit.findings.is_empty();
        }
        accepted.extend(silenced);
    }
    let fail_on = args.findings.fail_on.level();
    let outcome = Outcome::new(args.rev.as_deref().unwrap_or("working tree"), &checked, &accepted, fail_on);
    let flags = args.flags();
    let file = args.findings.output.path();
    match args.findings.format {
        FindingsFormat::Text => output::styled(file, |out| {
            report::text(out, &outcome, args.findings.all, &flags, &findings::apply_command(&source))
        }),
        FindingsFormat::Json => output::raw(file, |out| report::json(out, &outcome)),
        FindingsFormat::Html => output::raw(file, |out| html::upstream(out, &source, &outcome, &flags)),
        _ => {
            findings::print(&args.findings, &outcome.findings, &source, &settings, &report::summary(&outcome))
        }
    }?;
    Ok(ExitCode::from(u8::from(!outcome.passes())))
}

impl Args {
    /// The flags with which `accept` sees the same findings, each after a space.
    fn flags(&self) -> String {
        let repo = quoted(self.repo.iter().flat_map(|path| ["--repo".into(), path.to_string_lossy()]));
        repo + &same_change(self.rev.as_deref(), None, false)
            + &self.upstream.flags()
            + &self.findings.accepted.flag()
    }
}
