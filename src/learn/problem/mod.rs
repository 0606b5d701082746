//! From files to a learning problem: which column is the class, which are features, which rows belong to
//! which version or release, and a note for everything that was assumed.

mod class;
mod columns;
mod context;
mod features;
mod options;
mod versions;

use serde::Serialize;

pub use class::flags;
pub(super) use columns::{LIFETIME_LABEL, NEXT_LABEL};
pub(super) use context::RowTime;
pub use features::preset;
pub use options::ProblemOptions;
pub(super) use versions::{METRICS, for_prediction};

use self::columns::{is_dataset, numbers, origins};
use super::read::Sheet;
use super::{Column, Data, Error, Result, Table, Target};

/// The `pccm` of an exported dataset, which is missing for a new unit.
const EXPORTED_PCCM: &str = "evolution_pccm";
/// The columns of an exported dataset that hold `pdc` and `pccm`.
pub(crate) const EXPORTED_METRICS: [&str; 2] = ["evolution_pdc", EXPORTED_PCCM];

/// The labelled rows of one or more tables.
#[derive(Clone, Debug)]
pub struct Problem {
    pub(super) data: Data,
    pub(super) target: Target,
    pub(super) tables: Vec<String>,
    /// The table of each row.
    pub(super) origins: Vec<usize>,
    /// Each row's number among those of all tables.
    pub(super) rows: Vec<usize>,
    /// For an exported dataset, each row's place in time.
    pub(super) times: Option<Vec<RowTime>>,
    /// Each row's project, release and lines of code, where the tables say.
    pub(super) projects: Option<Column>,
    pub(super) versions: Option<Column>,
    pub(super) lines: Option<Column>,
    /// Whether the last features are `pdc` and `pccm`, made from the tables.
    pub(super) evolved: bool,
    notes: Vec<String>,
}

/// What a result is about.
#[derive(Clone, Debug, Serialize)]
pub struct Overview {
    /// The files.
    pub tables: Vec<String>,
    /// Rows with a label.
    pub rows: usize,
    /// Those of the positive class.
    pub positives: usize,
    /// The features' names.
    pub features: Vec<String>,
    /// The class.
    pub target: Target,
    /// What was assumed, skipped or sampled, as sentences.
    pub notes: Vec<String>,
}

/// The columns that say which row is which, as name and cells.
pub fn identifying_columns(sheet: &Sheet) -> Vec<(String, Vec<String>)> {
    let identifying = sheet.columns.iter().filter(|cells| features::is_identifier(&cells.name));
    identifying.map(|cells| (cells.name.clone(), cells.iter().map(String::from).collect())).collect()
}

impl Problem {
    /// Joins the sheets' rows. The first sheet decides the columns, and the others must have them too.
    pub fn new(sheets: &[Sheet], options: &ProblemOptions) -> Result<Self> {
        let first = sheets.first().ok_or(Error::NoFeatures)?;
        let mut notes: Vec<_> = sheets.iter().flat_map(|sheet| sheet.notes().to_vec()).collect();
        let (target, labels) = class::read(sheets, options, &mut notes)?;
        let mut table = Table::new(features::read(sheets, &target.column, options, &mut notes)?)?;
        let origins = origins(sheets);
        let mut rows: Vec<_> = (0..labels.len()).filter(|&row| labels[row].is_some()).collect();
        if rows.len() < labels.len() {
            notes.push(format!("Rows without a label are left out: {}.", labels.len() - rows.len()));
        }
        let is_series = sheets.len() > 1 && !is_dataset(first);
        if options.evolution && is_series {
            let common;
            (table, common) = versions::evolve(sheets, &table, &labels, options.key.as_deref(), &mut notes)?;
            rows.retain(|&row| common[row]);
        } else if options.evolution && first.column(EXPORTED_PCCM).is_some() {
            let changed = numbers(sheets, EXPORTED_PCCM)?;
            rows.retain(|&row| !changed[row].is_nan());
            notes.push("Only units that the release before has too are kept; evolution_pdc and evolution_pccm compare the two.".into());
        } else if options.evolution {
            notes.push("pdc and pccm are not made, since they need a table for each version, or one from `export --rows class`.".into());
        }
        let labels = rows.iter().map(|&row| labels[row] == Some(true)).collect();
        let mut data = Data::new(if rows.len() < table.rows() { table.take(&rows) } else { table }, labels)?;
        if !data.has_both_classes() {
            return Err(Error::OneClass(format!(
                "the {} rows with a value in `{}`",
                rows.len(),
                target.column
            )));
        }
        let mut times = None;
        if is_dataset(first) {
            let (all, groups) = context::timeline(sheets, options.horizon)?;
            times = Some(rows.iter().map(|&row| all[row]).collect());
            data.groups = Some(rows.iter().map(|&row| groups[row]).collect());
        }
        Ok(Self {
            data,
            target,
            tables: sheets.iter().map(|sheet| sheet.name.clone()).collect(),
            origins: rows.iter().map(|&row| origins[row]).collect(),
            times,
            projects: context::projects(sheets, options)?.map(|column| column.take(&rows)),
            versions: context::versions(sheets)?.map(|column| column.take(&rows)),
            lines: context::lines(sheets, options, &mut notes)?.map(|column| column.take(&rows)),
            rows,
            evolved: options.evolution && is_series,
            notes,
        })
    }

    /// Deals the labels out at random. Whatever then scores above chance is a leak.
    pub fn shuffle_labels(&mut self, seed: u64) {
        let mut labels = self.data.labels.to_vec();
        super::math::rng(seed, 4).shuffle(&mut labels);
        self.data.labels = labels.into();
        self.notes.push("The labels are shuffled, so nothing can be learnt.".into());
    }

    /// Whether the class is a clone dataset's lifetime label.
    pub fn has_lifetime_label(&self) -> bool {
        self.target.column == LIFETIME_LABEL
    }

    /// The names of the features.
    pub fn features(&self) -> Vec<String> {
        self.data.table.names()
    }

    /// The positions of the features for a recipe that does or does not use `pdc` and `pccm`.
    pub(super) fn offered(&self, evolution: Option<bool>) -> Vec<usize> {
        let columns = self.data.table.columns();
        let withheld = if self.evolved && evolution != Some(true) { METRICS.len() } else { 0 };
        let is_declined =
            |at: usize| evolution == Some(false) && EXPORTED_METRICS.contains(&columns[at].name());
        (0..columns.len() - withheld).filter(|&at| !is_declined(at)).collect()
    }

    /// A summary, with `notes` after the problem's own.
    pub fn overview(&self, notes: impl IntoIterator<Item = String>) -> Overview {
        let mut all = self.notes.clone();
        for note in notes {
            if !all.contains(&note) {
                all.push(note);
            }
        }
        Overview {
            tables: self.tables.clone(),
            rows: self.data.rows(),
            positives: self.data.labels.iter().filter(|&&label| label).count(),
            features: self.features(),
            target: self.target.clone(),
            notes: all,
        }
    }
}

#[cfg(test)]
mod tests;
