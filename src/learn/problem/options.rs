//! What the user can say about the tables.

use globset::GlobSet;

/// What the user says about the tables; the rest is found.
#[derive(Clone, Debug, Default)]
pub struct ProblemOptions {
    /// The class column.
    pub target: Option<String>,
    /// Its positive value.
    pub positive: Option<String>,
    /// If given, the only columns that may be features.
    pub features: Option<GlobSet>,
    /// Columns that are not features.
    pub ignore: GlobSet,
    /// Columns that are categories, whatever they look like.
    pub nominal: GlobSet,
    /// Whether a series of tables is cut to its common classes and gets `pdc` and `pccm`.
    pub evolution: bool,
    /// The column that names a class across versions.
    pub key: Option<String>,
    /// The column that names a row's project.
    pub project: Option<String>,
    /// The column that holds a row's lines of code.
    pub lines: Option<String>,
    /// How many releases a clone dataset's labels look ahead, where it does not say so itself.
    pub horizon: usize,
    /// Whether a clone dataset's class is the papers' lifetime label, unless `target` names one.
    pub published: bool,
}
