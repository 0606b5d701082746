//! Finds the finding that an id names, for `accept` and `show`.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::check::same_change;
use super::project;
use super::shared::SettingsFlags;
use super::upstream::{self, UpstreamFlags};
use crate::config::Settings;
use crate::missed_fix::Weights;
use crate::model::Finding;
use crate::pipeline::check::check;
use crate::pipeline::missed_fixes::MissedFixes;
use crate::source::{Source, Tree};

/// The flags of the `check` or the `upstream` that printed a finding.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct SearchFlags {
    /// Look only at the findings of `check REV`, or of `upstream REV`
    #[arg(long, value_name = "REV", conflicts_with = "releases")]
    rev: Option<String>,
    /// Look only at the findings of `check --base REV`
    #[arg(long, value_name = "REV", conflicts_with = "releases")]
    base: Option<String>,
    /// Look only at the findings of `check --staged`
    #[arg(long, conflicts_with_all = ["rev", "releases"])]
    staged: bool,
    #[command(flatten)]
    pub upstream: UpstreamFlags,
}

/// The findings of one tree.
pub struct Searched {
    pub findings: Vec<Finding>,
    pub tree: Tree,
}

/// Runs `check`, `scan` and `upstream`, each at most once.
pub struct Searches<'a> {
    search: &'a SearchFlags,
    source: &'a Source,
    settings: &'a Settings,
    shared: &'a SettingsFlags,
    has_commits: bool,
    checked: OnceCell<Searched>,
    lacking: OnceCell<Searched>,
    scanned: OnceCell<[Searched; 2]>,
}

impl SearchFlags {
    /// The project and its settings. What is held against an upstream need not be a repository.
    pub fn open(
        &self,
        repo: Option<&Path>,
        releases: &[PathBuf],
        shared: &SettingsFlags,
    ) -> Result<(Source, Settings)> {
        if !self.upstream.is_given() || !releases.is_empty() {
            return project::open(repo, releases, shared);
        }
        let source = upstream::open(repo.unwrap_or(Path::new(".")))?;
        let settings = shared.settings(source.settings_file()?)?;
        Ok((source, settings))
    }

    pub fn searches<'a>(
        &'a self,
        source: &'a Source,
        settings: &'a Settings,
        releases: &[PathBuf],
        shared: &'a SettingsFlags,
    ) -> Searches<'a> {
        Searches {
            search: self,
            source,
            settings,
            shared,
            has_commits: releases.is_empty(),
            checked: OnceCell::new(),
            lacking: OnceCell::new(),
            scanned: OnceCell::new(),
        }
    }

    /// These flags as they were given, each after a space.
    pub fn flags(&self) -> String {
        same_change(self.rev.as_deref(), self.base.as_deref(), self.staged) + &self.upstream.flags()
    }

    fn is_given(&self) -> bool {
        self.rev.is_some() || self.base.is_some() || self.staged || self.upstream.is_given()
    }
}

impl Searches<'_> {
    fn checked(&self) -> Result<Option<&Searched>> {
        if self.search.upstream.is_given() {
            return self.lacking().map(Some);
        }
        if self.has_commits && self.checked.get().is_none() {
            let SearchFlags { rev, base, staged, .. } = self.search;
            let comparison =
                self.source.comparison(rev.as_deref(), base.as_deref(), *staged, self.settings)?;
            let findings = check(self.source, self.settings, &comparison)?.findings;
            self.checked.get_or_init(|| Searched { findings, tree: comparison.target });
        }
        Ok(self.checked.get())
    }

    /// The findings of `upstream`.
    fn lacking(&self) -> Result<&Searched> {
        if let Some(searched) = self.lacking.get() {
            return Ok(searched);
        }
        let tree = upstream::tree(self.source, self.search.rev.as_deref())?;
        let checked =
            self.search.upstream.check(self.source, &tree, self.settings, Weights::for_upstream())?;
        let findings =
            checked.into_iter().flat_map(|it| it.result.commits).flat_map(|commit| commit.findings).collect();
        Ok(self.lacking.get_or_init(|| Searched { findings, tree }))
    }

    /// The open findings of `scan`, and those that were closed late.
    fn scanned(&self) -> Result<&[Searched]> {
        if !self.search.is_given() && self.scanned.get().is_none() {
            let (project, mut store) =
                project::analyse(self.source, self.settings, self.shared.db.as_deref())?;
            let MissedFixes { open, closed_late, .. } = MissedFixes::new(&project, &mut store)?;
            self.scanned.get_or_init(|| {
                [open, closed_late].map(|findings| Searched { findings, tree: project.tip_tree() })
            });
        }
        Ok(self.scanned.get().map_or(&[], |both| both))
    }

    /// The open findings of both commands.
    pub fn all(&self) -> Result<Vec<&Searched>> {
        Ok(self.checked()?.into_iter().chain(self.scanned()?.first()).collect())
    }

    /// The one finding whose id starts so, and its tree. `scan` is run only if `check` does not have the whole id.
    pub fn by_id(&self, start: &str) -> Result<(&Finding, &Tree)> {
        let checked =
            self.checked().or_else(|error| if self.search.is_given() { Err(error) } else { Ok(None) })?;
        let is_whole =
            checked.is_some_and(|it| it.findings.iter().any(|finding| finding.id.to_string() == start));
        self.among(checked.into_iter().chain(if is_whole { &[] } else { self.scanned()? }), start).or_else(
            |error| {
                if self.settings.upstreams.is_empty() {
                    Err(error)
                } else {
                    self.among([self.lacking()?].into_iter(), start)
                }
            },
        )
    }

    /// The same, but as `scan` has it if it does.
    pub fn by_id_in_history(&self, start: &str) -> Result<(&Finding, &Tree)> {
        self.among(self.scanned()?.iter(), start).or_else(|_| self.by_id(start))
    }

    fn among<'s>(
        &self,
        searches: impl Iterator<Item = &'s Searched>,
        start: &str,
    ) -> Result<(&'s Finding, &'s Tree)> {
        let all = searches.flat_map(|it| it.findings.iter().map(move |finding| (finding, &it.tree)));
        let mut found: Vec<_> =
            all.filter(|it| !start.is_empty() && it.0.id.to_string().starts_with(start)).collect();
        found.sort_by_key(|it| it.0.id);
        found.dedup_by_key(|it| it.0.id);
        match found[..] {
            [only] => Ok(only),
            [] => bail!(
                "{} has no finding `{start}`; give the `--rev`, `--base`, `--staged` or `--from` and the settings with which it was found",
                self.source.name()
            ),
            _ => bail!("{} ids start with `{start}`; give more of it", found.len()),
        }
    }
}
