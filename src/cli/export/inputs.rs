//! What `export` reads: repositories, release folders or parts, one at a time.

use std::cell::RefCell;
use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::{Args, with_suffix};
use crate::cli::project;
use crate::cli::shared::notice;
use crate::config::{Horizon, Settings};
use crate::pipeline::export::{ExportResult, ExportTable, Exported, Failure, part};
use crate::pipeline::{self, Project};
use crate::source::Source;
use crate::store::Store;

pub struct Inputs<'a> {
    args: &'a Args,
    /// With `--releases`, the last of them, which stands for all.
    paths: Vec<PathBuf>,
    /// The settings of the repository that was opened last. Their `quiet` decides whether notices are printed.
    settings: RefCell<Settings>,
}

impl<'a> Inputs<'a> {
    pub fn new(args: &'a Args) -> Result<Self> {
        let mut paths: Vec<PathBuf> = args.repos.iter().chain(args.releases.last()).cloned().collect();
        if let Some(list) = &args.list {
            let listed =
                read_list(list).with_context(|| format!("cannot read the list {}", list.display()))?;
            ensure!(!listed.is_empty(), "the list {} is empty; put one path on each line", list.display());
            paths.extend(listed);
        }
        if args.merge {
            ensure!(!paths.is_empty(), "--merge needs parts; name them, or list them with --list");
            let words = args.shared.words();
            ensure!(
                words.is_empty(),
                "parts keep their settings; give `{}` when exporting them",
                words.join(" ")
            );
        } else if paths.is_empty() {
            paths.push(".".into());
        }
        // A bad flag is one error, not one for each repository. A lone repository's file may still set `threads`.
        let is_lone_repository = paths.len() == 1 && !args.merge;
        let settings = if is_lone_repository { Settings::default() } else { args.shared.settings(None)? };
        Ok(Self { args, paths, settings: settings.into() })
    }

    pub fn is_single(&self) -> bool {
        self.paths.len() == 1
    }

    pub fn notice(&self, text: &str) {
        notice(&self.settings.borrow(), text);
    }

    /// Analyses each repository when its turn comes, and keeps only what `export` makes of it.
    pub fn analysed<T>(
        &self,
        export: impl Fn(&mut Project<'_>, &mut Store) -> Result<Exported<T>, pipeline::Error>,
    ) -> impl Iterator<Item = ExportResult<T>> {
        self.paths.iter().map(move |path| {
            let attempt = || -> Result<_> {
                ensure!(
                    path.exists() || !path.to_string_lossy().contains("://"),
                    "clonefate fetches nothing; run `git clone` and give the folder"
                );
                let (source, settings) = project::open(Some(path), &self.args.releases, &self.args.shared)?;
                ensure!(
                    self.args.releases.is_empty() || matches!(settings.horizon, Horizon::Releases(_)),
                    "folders and archives have no dates; give --horizon as a number of releases"
                );
                self.settings.replace(settings.clone());
                let (mut project, mut store) =
                    project::analyse(&source, &settings, self.store(&source).as_deref())?;
                Ok(export(&mut project, &mut store)?)
            };
            // An attempt shares no state with the next, so after a panic the other repositories can still be
            // exported.
            let outcome = panic::catch_unwind(AssertUnwindSafe(attempt))
                .unwrap_or_else(|_| Err(anyhow!("clonefate met a bug of its own; please report it")));
            outcome.map_err(|error| failure(path, &error))
        })
    }

    /// Reads each part when its turn comes. The first decides the layout.
    pub fn parts(&self) -> impl Iterator<Item = ExportResult<ExportTable>> {
        let mut layout = None;
        self.paths.iter().map(move |path| {
            let exported = part::read(path).map_err(|error| failure(path, &error.into()))??;
            if *layout.get_or_insert_with(|| exported.data.layout.clone()) == exported.data.layout {
                return Ok(exported);
            }
            let error = anyhow!(
                "its columns are not the first part's; export both with the same --rows, --labels, --with-source and --with-edits"
            );
            Err(failure(path, &error))
        })
    }

    /// A store holds one repository, so `--db` is a folder of stores wherever it cannot be one file.
    fn store(&self, source: &Source) -> Option<PathBuf> {
        let db = self.args.shared.db.as_deref()?;
        let is_folder = db.is_dir() || db.to_string_lossy().ends_with(path::is_separator);
        if self.is_single() && !is_folder {
            return Some(db.into());
        }
        let folder = if is_folder { db.into() } else { with_suffix(db, ".d") };
        Some(folder.join(format!("{}.sqlite", source.identity())))
    }
}

/// An address may hold a password or a token, and a manifest gets published.
fn failure(path: &Path, error: &anyhow::Error) -> Failure {
    let given = path.to_string_lossy();
    let repository = match given.split_once("://").zip(given.rsplit_once('@')) {
        Some(((scheme, _), (_, place))) => format!("{scheme}://{place}"),
        None => given.into_owned(),
    };
    Failure { repository, reason: format!("{error:#}") }
}

fn read_list(file: &Path) -> io::Result<Vec<PathBuf>> {
    if file != Path::new("-") {
        return Ok(listed(&std::fs::read(file)?));
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(listed(&bytes))
}

/// One path on each line, with or without double quotes. A `#` starts a comment at the start of a line
/// or after a space.
fn listed(bytes: &[u8]) -> Vec<PathBuf> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.starts_with('#'));
    let paths = lines.map(|line| match line.strip_prefix('"').and_then(|rest| rest.split_once('"')) {
        Some((quoted, _)) => quoted,
        None => line[..[" #", "\t#"].iter().filter_map(|mark| line.find(mark)).min().unwrap_or(line.len())]
            .trim_end(),
    });
    paths.filter(|path| !path.is_empty()).map(PathBuf::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_the_same_however_it_was_saved() {
        let text = "\u{feff}# the study\r\n\r\n  repos/c#  \r\nmy tool # large\r\n\"a #1\"\r\n\t\r\n../last";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf16] {
            assert_eq!(listed(bytes), ["repos/c#", "my tool", "a #1", "../last"].map(PathBuf::from));
        }
    }
}
