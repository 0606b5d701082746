//! What the commands that read a whole history share: the source, the store and the progress bar.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::shared::{SettingsFlags, notice, quoted};
use crate::config::Settings;
use crate::pipeline::{self, Progress, Project};
use crate::report::terminal::{clean, count};
use crate::source::Source;
use crate::store::Store;

/// Opens the release folders or archives if there are any, and else the repository.
pub fn open(repo: Option<&Path>, releases: &[PathBuf], shared: &SettingsFlags) -> Result<(Source, Settings)> {
    let source = match releases {
        [] => Source::repository(repo.unwrap_or(Path::new(".")))?,
        _ => Source::releases(releases)?,
    };
    let settings = shared.settings(source.settings_file()?)?;
    Ok((source, settings))
}

/// Brings the store up to date, showing progress on standard error.
pub fn analyse<'a>(
    source: &'a Source,
    settings: &'a Settings,
    db: Option<&Path>,
) -> Result<(Project<'a>, Store)> {
    let target = if settings.quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
    let bar =
        ProgressBar::with_draw_target(None, target).with_style(style).with_finish(ProgressFinish::AndClear);
    let listener = |progress: Progress<'_>| match progress {
        Progress::Notice(text) => bar.suspend(|| notice(settings, text)),
        Progress::Release { name, done, total } => {
            if done == 0 && bar.is_hidden() {
                notice(settings, &format!("analysing {} of {}", count(total, "release"), source.name()));
            }
            // A log has no bar, and gets a line for each tenth of a long run.
            if bar.is_hidden()
                && bar.elapsed() > Duration::from_secs(5)
                && 10 * done / total > 10 * done.saturating_sub(1) / total
            {
                notice(settings, &format!("{done} of {total} releases done"));
            }
            bar.set_length(total as u64);
            bar.set_position(done as u64);
            bar.set_message(clean(name).into_owned());
        }
    };
    let mut store = pipeline::open_store(source, db, &listener)?;
    Ok((Project::analyse_releases(source, settings, &mut store, &listener)?, store))
}

/// The flags with which another command sees the same history, each after a space.
pub fn same_history(repo: Option<&Path>, releases: &[PathBuf], shared: &SettingsFlags) -> String {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let mut words: Vec<String> = repo.into_iter().flat_map(|repo| ["--repo".into(), text(repo)]).collect();
    words.extend(shared.words());
    words.extend((!releases.is_empty()).then(|| "--releases".into()));
    words.extend(releases.iter().map(|path| text(path)));
    quoted(words)
}
