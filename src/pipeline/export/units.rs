//! Reads the releases and the commits between them, for the rows of functions, classes or files.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ExportEntry, ExportTable, Exported, FixCommits, Layout, OwnLabels, ReleaseRows, SharedCells};
use crate::dataset::units::{
    self, CloneMember, FileEdit, LineChange, LineTracker, Lister, ReleaseUnits, Sources, UnitKind,
};
use crate::dataset::{self, Row};
use crate::label::Window;
use crate::model::{CommitActivity, Snapshot};
use crate::pipeline::activity::noted;
use crate::pipeline::snapshot::{Loaded, Loader};
use crate::pipeline::{Error, Project};
use crate::source::{self, Commit};

/// What the user gives for such rows.
#[derive(Debug, Default)]
pub struct UnitOptions {
    /// The fixes, in place of those that messages speak of.
    pub fix_commits: Option<FixCommits>,
    /// More labels.
    pub labels: Option<OwnLabels>,
}

/// What is kept of a release for working out the releases that follow it.
struct UnitState {
    loaded: Loaded,
    release: ReleaseUnits,
    /// Each unit's index into [`ExportTable::shared_cells`].
    shared_cells: Vec<u32>,
}

impl ExportTable {
    /// The labelled rows of an analysed project's units, and what the user should be told about them.
    pub fn of_units(
        project: &Project<'_>,
        (kind, layout): (UnitKind, Layout),
        options: &UnitOptions,
        notify: impl Fn(&str),
    ) -> Result<Exported<Self>, Error> {
        let (history, settings) = (&project.history, project.settings);
        let (loader, lister) = (Loader::new(project.source, settings), Lister::new(kind));
        let groups = dataset::rows(history, settings.horizon);
        let mut table = Self {
            layout,
            shared_cells: Vec::new(),
            texts: Vec::new(),
            measures: Vec::new(),
            blocks: Vec::new(),
        };
        let (mut transitions, mut listed_fixes) = (Vec::new(), FxHashSet::default());
        let mut states: FxHashMap<usize, UnitState> = FxHashMap::default();
        for (at, (record, planned)) in history.releases.iter().zip(&project.plan.releases).enumerate() {
            let before = record.info.predecessor.and_then(|parent| states.get(&parent));
            let loaded = loader.load(&planned.tree, before.map(|state| &state.loaded))?;
            let empty = Snapshot::default();
            let snapshots = (before.map_or(&empty, |state| &state.loaded.snapshot), &loaded.snapshot);
            let earlier_files = units::earlier_files(snapshots.0, snapshots.1, record);
            let commits = match planned.predecessor.map(|parent| &project.plan.releases[parent].tree) {
                Some(from) => project.source.commits(Some(from), &planned.tree, settings)?,
                None => Vec::new(),
            };
            let activity = commits.iter().map(|commit| {
                let listed = options.fix_commits.as_ref().map(|fixes| fixes.find(&commit.id));
                listed_fixes.extend(listed.flatten());
                CommitActivity {
                    is_fix: listed.map_or_else(
                        || units::is_fix(&commit.message, commit.changes.len()),
                        |id| id.is_some(),
                    ),
                    ..noted(commit)
                }
            });
            let activity: Vec<_> = activity.collect();
            let reader = EditReader { project, commits: &commits, activity: &activity };
            let changes =
                before.map(|state| reader.changes(state, snapshots.1, &earlier_files)).transpose()?;
            let sources = Sources {
                snapshots,
                record,
                earlier_files: &earlier_files,
                commits: planned.commit.as_ref().map(|_| &activity[..]),
                changes: &changes.unwrap_or_default(),
                copies: &copies(&groups, at),
            };
            let (mut release, transition) =
                ReleaseUnits::after(before.map(|state| &state.release), &sources, &lister);
            transitions.push(transition);
            let shared_cells = table.add(&mut release, &loaded.snapshot, before, (at, &record.info.name));
            states.insert(at, UnitState { loaded, release, shared_cells });
            let later = &history.releases[at + 1..];
            states.retain(|&kept, _| later.iter().any(|record| record.info.predecessor == Some(kept)));
        }
        table.blocks.retain(|block| !block.entries.is_empty());

        let mut joined = FxHashSet::default();
        for block in &mut table.blocks {
            let release = block.order as usize;
            let (window, depth) =
                (Window::after(history, release, settings.horizon), history.chain(release).count() - 1);
            block.window_end = window.as_ref().and_then(|window| Some(*window.releases.last()? as u32));
            for (unit, shared) in
                block.entries.iter().map(|entry| &table.shared_cells[entry.shared as usize]).enumerate()
            {
                let labels = window
                    .as_ref()
                    .and_then(|window| units::labels(unit, depth as u32, window, &transitions));
                block.labels.extend(labels.map_or([None; 2], |labels| labels.map(Some)));
                if let Some(own) = &options.labels {
                    let row = own.find(&shared.name, [&history.name, &block.release, &shared.path]);
                    joined.extend(row);
                    block.labels.extend(own.of(row));
                }
            }
        }
        let (name, mut notices) = (&history.name, Vec::new());
        notices.extend(options.fix_commits.as_ref().map(|fixes| {
            format!(
                "{} of the {} listed fix commits lie between releases of {name} and are no merges",
                listed_fixes.len(),
                fixes.count()
            )
        }));
        notices.extend(options.labels.as_ref().map(|own| {
            format!("{} of the {} rows of labels name something in {name}", joined.len(), own.count())
        }));
        notices.extend(
            table.blocks.is_empty().then(|| format!("{name} has nothing of this kind, so it gets no rows")),
        );
        notices.iter().for_each(|notice| notify(notice));
        let mut exported = table.described(project)?;
        exported.repository.notices.extend(notices);
        Ok(exported)
    }

    /// Adds a release's rows, as yet without labels, and gives the index of each one's shared cells.
    fn add(
        &mut self,
        release: &mut ReleaseUnits,
        snapshot: &Snapshot,
        before: Option<&UnitState>,
        (order, name): (usize, &str),
    ) -> Vec<u32> {
        let mut entries = Vec::with_capacity(release.units.len());
        for ((unit, statics), earlier) in
            release.units.iter().zip(&release.statics).zip(&release.predecessors)
        {
            let path = &snapshot.files[unit.extents[0].file].path;
            let is_same = |&shared: &u32| {
                let shared = &self.shared_cells[shared as usize];
                (&*shared.name, &*shared.path, &*shared.package) == (&*unit.name, &**path, &*unit.package)
                    && shared.statics.iter().zip(statics).all(|(a, b)| a.to_bits() == b.to_bits())
            };
            let shared = before
                .zip(*earlier)
                .map(|(state, at)| state.shared_cells[at])
                .filter(is_same)
                .unwrap_or_else(|| {
                    let (name, package) = (unit.name.to_string(), unit.package.to_string());
                    self.shared_cells.push(SharedCells {
                        name,
                        path: path.to_string(),
                        package,
                        statics: statics.clone(),
                    });
                    self.shared_cells.len() as u32 - 1
                });
            entries.push(ExportEntry { shared, lines: unit.extents[0].lines, fragments: 0..0 });
        }
        let shared_cells = entries.iter().map(|entry| entry.shared).collect();
        self.blocks.push(ReleaseRows {
            release: name.into(),
            order: order as u32,
            window_end: None,
            entries,
            features: std::mem::take(&mut release.evolution),
            labels: Vec::new(),
            fragments: Vec::new(),
        });
        shared_cells
    }
}

/// The copies of one release. `groups` are by release.
fn copies<'a>(groups: &[Row<'a>], release: usize) -> Vec<CloneMember<'a>> {
    let [consistent, inconsistent] = ["evolution_consistent", "evolution_inconsistent"]
        .map(|name| dataset::feature_columns().position(|column| column.0 == name));
    let own = groups[groups.partition_point(|row| row.release < release)..]
        .iter()
        .take_while(|row| row.release == release);
    let members = own.flat_map(|row| {
        let [consistent, inconsistent] =
            [consistent, inconsistent].map(|at| at.and_then(|at| row.features().nth(at)).unwrap_or(f32::NAN));
        let genealogy = row.group.genealogy;
        row.group.members.iter().map(move |member| CloneMember {
            place: &member.place,
            genealogy,
            consistent,
            inconsistent,
        })
    });
    members.collect()
}

/// Reads the commits between two releases file by file, in which order git finds their blobs soonest.
struct EditReader<'a> {
    project: &'a Project<'a>,
    commits: &'a [Commit],
    activity: &'a [CommitActivity],
}

impl EditReader<'_> {
    /// What the commits did to each of the earlier release's files, under its path then or in `later`.
    fn changes(
        &self,
        before: &UnitState,
        later: &Snapshot,
        earlier_files: &[Option<usize>],
    ) -> Result<Vec<Vec<LineChange>>, Error> {
        let old = &before.loaded.snapshot;
        let mut edits = vec![Vec::new(); old.files.len()];
        for (commit, changes) in (0..).zip(self.commits.iter().map(|commit| &commit.changes)) {
            for change in changes {
                let file = old.find(&change.path).or_else(|| earlier_files[later.find(&change.path)?]);
                if let (Some(file), Some(from), Some(to)) = (file, &change.old, &change.new) {
                    edits[file].push((commit, from, to));
                }
            }
        }
        let follow = |(at, edits): (usize, Vec<(u32, &source::Entry, &source::Entry)>)| {
            if edits.is_empty() {
                return Ok(Vec::new());
            }
            let file = &old.files[at];
            let mut tracker = LineTracker::new(&file.parsed, &before.release.line_depths[at]);
            let mut latest = (file.blob, file.parsed.text.clone());
            for (commit, from, to) in edits {
                let old = if latest.0 == from.blob { latest.1 } else { self.read(from)? };
                latest = (to.blob, self.read(to)?);
                let is_fix = self.activity[commit as usize].is_fix;
                tracker.take(&FileEdit {
                    commit,
                    blobs: [from.blob, to.blob],
                    texts: [&old, &latest.1],
                    is_fix,
                });
            }
            Ok(tracker.finish())
        };
        let changes: Vec<Result<_, Error>> =
            edits.into_par_iter().enumerate().with_max_len(4).map(follow).collect();
        changes.into_iter().collect()
    }

    /// A version that is past the limit of size counts as empty.
    fn read(&self, entry: &source::Entry) -> Result<String, Error> {
        match self.project.source.read(entry) {
            Err(source::Error::TooLarge(_)) => Ok(String::new()),
            bytes => Ok(encoding_rs::UTF_8.decode(&bytes?).0.into_owned()),
        }
    }
}
