//! What can go wrong with a table, a recipe or a model file.

/// The learning core's result.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Input that cannot be learnt from. Each message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file cannot be read as a table, or its cells cannot be used.
    #[error("{place}: {problem}")]
    Table {
        /// The file, and the line where there is one.
        place: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// A learner, step or recipe is written wrongly.
    #[error("`{name}`: {problem}")]
    Recipe {
        /// What the user wrote, or the file.
        name: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// A recipe has no step that `learn select` could report on.
    #[error("`{0}` selects no features; add a step such as `--step cfs`")]
    NoSelector(String),
    /// A group to leave out holds no feature.
    #[error("no feature matches `{0}`; write names or patterns such as `static_*`")]
    EmptyGroup(String),
    /// Folds cannot be made.
    #[error(
        "too few rows for {folds} folds: {rows} in all and {rarer} of the rarer class; there must be one \
         for each fold and two of each class, so add rows or lower --folds"
    )]
    TooFewRows {
        /// The labelled rows.
        rows: usize,
        /// Those of the rarer class.
        rarer: usize,
        /// The folds that were asked for.
        folds: usize,
    },
    /// No part has both rows to learn from and rows to test.
    #[error("too few rows to hold any out: {0}; give more releases or versions, or try `--split folds`")]
    NoSplit(String),
    /// Only an exported dataset can be split by time.
    #[error(
        "a split by time needs a dataset from `clonefate export`, with its `release_order`; try `--split folds`"
    )]
    NoReleases,
    /// There is no second project to test on.
    #[error(
        "leaving one project out needs two or more; give a table for each, or name their column with --project"
    )]
    OneProject,
    /// Columns, labels or weights differ in length.
    #[error("{what} has {found} values, but the table has {rows} rows")]
    Length {
        /// The odd one out.
        what: String,
        /// Its length.
        found: usize,
        /// The table's length.
        rows: usize,
    },
    /// There is nothing to tell apart.
    #[error("{0} hold one class only; learning needs both positive and negative rows")]
    OneClass(String),
    /// No column can be learnt from.
    #[error("the table has no feature column; it needs a numeric or nominal column beside the class")]
    NoFeatures,
    /// A table lacks columns that a model was trained on.
    #[error("the table lacks columns that were used in training: {}; add or rename them", .0.join(", "))]
    MissingColumns(Vec<String>),
    /// A column holds text where a model expects numbers.
    #[error(
        "column `{column}` held numbers in training, but here it holds `{value}`; mend or empty that cell"
    )]
    NotNumeric {
        /// The column's name.
        column: String,
        /// A cell that is no number.
        value: String,
    },
    /// A parameter is out of range.
    #[error("`{name}` is {value}; set it to {allowed}")]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// What was given.
        value: String,
        /// What would do.
        allowed: String,
    },
    /// The bytes are something other than a model.
    #[error("this is not a model file; make one with `clonefate learn train`")]
    NotAModel,
    /// The model file's layout is not the one that this build reads.
    #[error(
        "the model file has format {found}, and this clonefate reads format {supported}; {}",
        if found > supported { "upgrade clonefate or train the model again" } else { "train the model again" }
    )]
    ModelVersion {
        /// The file's format number.
        found: u32,
        /// This build's.
        supported: u32,
    },
    /// The model file fails its checksum.
    #[error("the model file is damaged or cut short; copy it again or train the model again")]
    DamagedModel,
}

/// Checks that a parameter lies in its range.
pub(super) fn within<T: PartialOrd + ToString>(
    name: &'static str,
    value: T,
    range: std::ops::RangeInclusive<T>,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let allowed = format!("a value from {} to {}", range.start().to_string(), range.end().to_string());
    Err(Error::Parameter { name, value: value.to_string(), allowed })
}
