//! The flags that the `learn` subcommands share.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum};
use globset::{GlobBuilder, GlobSet};

use crate::cli::shared::{RunFlags, use_threads};
use crate::config::Settings;
use crate::learn::evaluate::{self, SplitOptions};
use crate::learn::problem::{EXPORTED_METRICS, ProblemOptions, preset};
use crate::learn::read::Sheet;
use crate::learn::recipe::{Recipe, split_list};

/// A table is held in memory several times over.
const MAX_FILE_BYTES: u64 = 4 << 30;

/// Reads a file, or standard input for `-`.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let size = path.metadata().map_or(0, |found| found.len());
    ensure!(
        size <= MAX_FILE_BYTES,
        "{} is larger than 4 GiB; learn from a sample of its rows",
        path.display()
    );
    let mut bytes = Vec::new();
    let read = match path.to_str() {
        Some("-") => std::io::stdin().read_to_end(&mut bytes),
        _ => std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
    };
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

pub fn read_sheet(path: &Path) -> Result<Sheet> {
    Ok(Sheet::parse(&path.display().to_string(), &read(path)?)?)
}

/// Patterns for column names, in any letter case; each also matches itself literally.
pub fn patterns<'a>(lists: impl IntoIterator<Item = &'a str>) -> Result<GlobSet> {
    let mut set = GlobSet::builder();
    for pattern in lists.into_iter().flat_map(|list| list.split(',')).map(str::trim) {
        let glob = |text: &str| GlobBuilder::new(text).case_insensitive(true).backslash_escape(false).build();
        set.add(glob(pattern).or_else(|_| glob(&globset::escape(pattern)))?);
    }
    Ok(set.build()?)
}

/// The formats of `evaluate` and `select`.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ResultFormat {
    /// For people
    #[default]
    Text,
    /// One object with a `schema` number
    Json,
    /// One web page with the curves, which works offline
    Html,
}

/// The tables, and what to make of their columns.
#[derive(Args)]
pub struct TableFlags {
    /// CSV, ARFF, JSON Lines or Parquet files, or - for standard input; several versions go oldest first
    #[arg(required = true, value_name = "TABLE")]
    pub tables: Vec<PathBuf>,
    /// The class column [default: found by name or place]
    #[arg(long, value_name = "COLUMN", help_heading = "Columns")]
    target: Option<String>,
    /// The class to be found; all others are negative [default: yes, true, a count above 0, or the rarer]
    #[arg(long, value_name = "VALUE", help_heading = "Columns", allow_hyphen_values = true)]
    positive: Option<String>,
    /// The only columns that are features, such as 'static_*', or a paper's: paper-b, paper-d
    #[arg(long, value_name = "GLOBS", help_heading = "Columns")]
    features: Vec<String>,
    /// Columns that are not features, such as 'notes,loc_*'
    #[arg(long, value_name = "GLOBS", help_heading = "Columns")]
    ignore: Vec<String>,
    /// Columns that are features with categories, whatever they look like
    #[arg(long, value_name = "GLOBS", help_heading = "Columns")]
    nominal: Vec<String>,
    /// The column that names a class across versions [default: the last text column without repeats]
    #[arg(long, value_name = "COLUMN", help_heading = "Columns")]
    key: Option<String>,
    /// The column that names a row's project [default: repo or project]
    #[arg(long, value_name = "COLUMN", help_heading = "Columns")]
    project: Option<String>,
    /// The column with a row's lines of code, for recall at 20% of the lines [default: found by name]
    #[arg(long, value_name = "COLUMN", help_heading = "Columns")]
    lines: Option<String>,
    /// How many releases an exported dataset's labels look ahead, if it has no window_end_order
    #[arg(long, value_name = "N", help_heading = "Columns", default_value_t = 3, value_parser = RangedU64ValueParser::<usize>::new().range(1..=1000))]
    horizon: usize,
}

impl TableFlags {
    pub fn sheets(&self, test: Option<&PathBuf>) -> Result<Vec<Sheet>> {
        self.tables.iter().chain(test).map(|path| read_sheet(path)).collect()
    }

    pub fn options(&self, recipes: &[Recipe]) -> Result<ProblemOptions> {
        let named = self.features.iter().flat_map(|list| list.split(','));
        let features: Vec<_> =
            named.flat_map(|name| preset(name).unwrap_or_else(|| vec![name.into()])).collect();
        let is_declined = recipes.iter().all(|recipe| recipe.evolution == Some(false));
        let declined = EXPORTED_METRICS.into_iter().filter(|_| is_declined);
        Ok(ProblemOptions {
            features: (!features.is_empty())
                .then(|| patterns(features.iter().map(String::as_str)))
                .transpose()?,
            project: self.project.clone(),
            lines: self.lines.clone(),
            target: self.target.clone(),
            positive: self.positive.clone(),
            ignore: patterns(self.ignore.iter().map(String::as_str).chain(declined))?,
            nominal: patterns(self.nominal.iter().map(String::as_str))?,
            evolution: recipes.iter().any(|recipe| recipe.evolution == Some(true)),
            key: self.key.clone(),
            horizon: self.horizon,
            published: false,
        })
    }
}

/// A recipe file, or a built-in recipe.
pub fn read_recipe(spec: &str) -> Result<Recipe> {
    let is_file = spec.ends_with(".toml") || spec.contains(['/', '\\']);
    Ok(if is_file { Recipe::parse(spec, &read(spec.as_ref())?) } else { Recipe::built_in(spec) }?)
}

/// What learns.
#[derive(Args)]
#[command(next_help_heading = "Method")]
pub struct MethodFlags {
    /// c45, su-c45, naive-bayes, knn, logistic, mlp, svm, ripper, random-tree, random-forest, bagging,
    /// adaboost, vote, stacking or boosted-trees, with parameters as in knn:k=3
    #[arg(long, value_name = "NAME")]
    pub learner: Vec<String>,
    /// rmio-su-c45, igr-sffs, evolution-adaboost, svm-harm or rsmote-pca-vote, with changes as in
    /// igr-sffs:learner=knn; or a TOML file
    #[arg(long, value_name = "NAME|FILE")]
    pub recipe: Vec<String>,
    /// A step before the learner: gain-ratio, pearson, relieff, rmio, cfs, best-first, sffs, pca,
    /// undersample, smote or rsmote, with parameters as in pearson:keep=5; repeatable
    #[arg(long, visible_alias = "method", value_name = "NAME")]
    pub step: Vec<String>,
    /// Keep the classes that the version before has too, and add pdc and pccm
    #[arg(long)]
    evolution: bool,
}

impl MethodFlags {
    /// The recipes and then the learners that were named, or `default` where none was.
    pub fn recipes(&self, default: &str) -> Result<Vec<Recipe>> {
        let specs = |lists: &[String]| lists.iter().flat_map(|list| split_list(list)).collect::<Vec<_>>();
        let mut recipes = Vec::new();
        for spec in specs(&self.recipe) {
            recipes.push(read_recipe(&spec)?);
        }
        for spec in specs(&self.learner) {
            recipes.push(Recipe::of_learner(&spec)?);
        }
        if recipes.is_empty() {
            recipes.push(Recipe::of_learner(default)?);
        }
        let steps = specs(&self.step);
        let finish = |recipe: Recipe| {
            Ok(Recipe { evolution: self.evolution.then_some(true).or(recipe.evolution), ..recipe }
                .after(&steps)?)
        };
        recipes.into_iter().map(finish).collect()
    }

    /// As [`Self::recipes`], for a command that takes one.
    pub fn one_recipe(&self, default: &str) -> Result<Recipe> {
        let mut recipes = self.recipes(default)?;
        ensure!(
            recipes.len() == 1,
            "this command takes one learner or one recipe; to change a recipe's learner, write --recipe igr-sffs:learner=knn"
        );
        Ok(recipes.swap_remove(0))
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Split {
    /// Stratified random folds; the default for one table
    Folds,
    /// Each table, or each release of a dataset, trains and the next one tests; the default for several tables
    Versions,
    /// Early releases train and later ones test; the default for an exported dataset
    Time,
    /// Each project is tested, and the others train
    Projects,
}

/// How rows are held out.
#[derive(Args)]
#[command(next_help_heading = "Testing")]
pub struct HoldoutFlags {
    /// How rows are held out
    #[arg(long, value_enum)]
    split: Option<Split>,
    /// The number of folds [default: 10], or by time of test periods [default: 3]
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
}

impl HoldoutFlags {
    pub fn splitting(&self) -> SplitOptions {
        let split = self.split.map(|split| match split {
            Split::Folds => evaluate::Split::Folds,
            Split::Versions => evaluate::Split::Versions,
            Split::Time => evaluate::Split::Time,
            Split::Projects => evaluate::Split::Projects,
        });
        SplitOptions { split, folds: self.folds }
    }
}

/// The settings that apply to learning.
#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct LearnSettingsFlags {
    #[command(flatten)]
    run: RunFlags,
}

impl LearnSettingsFlags {
    /// Checks the values and sizes the thread pool.
    pub fn settings(&self) -> Result<Settings> {
        let settings = self.run.options().validate()?;
        use_threads(settings.threads);
        Ok(settings)
    }
}

/// The learner of `evaluate` and `train` where none is named.
pub const DEFAULT_LEARNER: &str = "boosted-trees";

/// Refuses to write a result over one of the files that it is made from.
pub fn spare<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>, output: Option<&Path>) -> Result<()> {
    let Some(target) = output.and_then(|output| output.canonicalize().ok()) else { return Ok(()) };
    let is_input = inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == target));
    ensure!(!is_input, "{} is one of the inputs; write to another file", target.display());
    Ok(())
}
