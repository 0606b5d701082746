//! The flags that several commands share, and how they become settings.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::config::{Granularity, Horizon, Options, Settings};

/// The formats that every command has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum PlainFormat {
    /// For people
    #[default]
    Text,
    /// One object with a `schema` number
    Json,
}

/// Where the result goes.
#[derive(Args, Clone, Debug, Default)]
pub struct OutputFile {
    /// Write the result to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl OutputFile {
    pub fn path(&self) -> Option<&Path> {
        self.output.as_deref()
    }
}

/// The repository, for commands whose argument is something else.
#[derive(Args, Clone, Debug, Default)]
pub struct RepoFlag {
    /// The repository, or a folder in it [default: .]
    #[arg(long)]
    repo: Option<PathBuf>,
}

impl RepoFlag {
    pub fn path(&self) -> Option<&Path> {
        self.repo.as_deref()
    }
}

/// `--releases`, which excludes the command's argument called `repo`.
#[derive(Args, Clone, Debug, Default)]
pub struct ReleasePaths {
    /// Release folders or source archives, oldest first, in place of a repository
    #[arg(id = "releases", long, value_name = "PATH", num_args = 1.., conflicts_with = "repo")]
    pub paths: Vec<PathBuf>,
}

/// What counts as a clone.
#[derive(Args, Clone, Debug, Default)]
struct CloneFlags {
    /// The fewest tokens in a clone [default: 50]
    #[arg(long, value_name = "N")]
    min_tokens: Option<u32>,
    /// The fewest lines in a clone [default: 5]
    #[arg(long, value_name = "N")]
    min_lines: Option<u32>,
    /// The share of tokens that Type-3 clones have in common [default: 0.7]
    #[arg(long, value_name = "SHARE")]
    similarity: Option<f64>,
    /// Compare functions, or control blocks too [default: function]
    #[arg(long, value_name = "function|block")]
    granularity: Option<Granularity>,
}

/// Which files are read.
#[derive(Args, Clone, Debug, Default)]
struct FileFlags {
    /// Leave out matching paths, written as in .gitignore; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Keep tests, examples, vendored and generated code
    #[arg(long)]
    no_default_excludes: bool,
}

/// Which releases are read.
#[derive(Args, Clone, Debug, Default)]
struct ReleaseFlags {
    /// Take the matching tags as the releases; repeatable
    #[arg(long, value_name = "GLOB")]
    tags: Vec<String>,
    /// Take this revision as the tip, and ignore later releases
    #[arg(long, value_name = "REV")]
    until: Option<String>,
}

/// How any command runs.
#[derive(Args, Clone, Debug, Default)]
pub struct RunFlags {
    /// Worker threads [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Seeds every random choice [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print no progress and no notices
    #[arg(short, long)]
    quiet: bool,
}

impl RunFlags {
    pub fn options(&self) -> Options {
        Options {
            threads: self.threads,
            seed: self.seed,
            quiet: self.quiet.then_some(true),
            ..Options::default()
        }
    }
}

/// Flags that mirror `clonefate.toml`, and `--db`.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Settings")]
pub struct SettingsFlags {
    #[command(flatten)]
    clones: CloneFlags,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    releases: ReleaseFlags,
    /// How many releases the labels and the risk look ahead, or days as in 365d [default: 3]
    #[arg(long, value_name = "N|Nd")]
    horizon: Option<Horizon>,
    #[command(flatten)]
    run: RunFlags,
    /// Keep the store in this file, not in the user's cache folder
    #[arg(long, value_name = "FILE")]
    pub db: Option<PathBuf>,
}

impl SettingsFlags {
    /// Lays these flags over a settings file, given as its name and bytes, and sizes the thread pool.
    pub fn settings(&self, file: Option<(String, Vec<u8>)>) -> Result<Settings> {
        let flags = Options {
            min_tokens: self.clones.min_tokens,
            min_lines: self.clones.min_lines,
            similarity: self.clones.similarity,
            granularity: self.clones.granularity,
            exclude: self.files.exclude.clone(),
            no_default_excludes: self.files.no_default_excludes.then_some(true),
            tags: self.releases.tags.clone(),
            until: self.releases.until.clone(),
            horizon: self.horizon,
            ..self.run.options()
        };
        let file = file.map(|(name, bytes)| Options::parse(&name, &bytes)).transpose()?;
        let settings = flags.over(file.unwrap_or_default()).validate()?;
        use_threads(settings.threads);
        Ok(settings)
    }

    /// The given flags that decide which history a command sees, as command-line words.
    pub fn words(&self) -> Vec<String> {
        fn flag<T: ToString>(name: &str, values: impl IntoIterator<Item = T>) -> Vec<String> {
            values.into_iter().flat_map(|value| [format!("--{name}"), value.to_string()]).collect()
        }
        [
            flag("min-tokens", self.clones.min_tokens),
            flag("min-lines", self.clones.min_lines),
            flag("similarity", self.clones.similarity),
            flag(
                "granularity",
                self.clones.granularity.map(|granularity| format!("{granularity:?}").to_lowercase()),
            ),
            flag("exclude", &self.files.exclude),
            self.files.no_default_excludes.then(|| "--no-default-excludes".into()).into_iter().collect(),
            flag("tags", &self.releases.tags),
            flag("until", &self.releases.until),
            flag("db", self.db.as_deref().map(|db| db.display())),
        ]
        .concat()
    }
}

/// Words of a command line, each after a space and quoted for a shell.
pub fn quoted(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words
        .into_iter()
        .map(|word| format!(" {}", shlex::try_quote(word.as_ref()).unwrap_or_default()))
        .collect()
}

/// Sizes the process's thread pool; 0 is all cores. The first call decides.
pub fn use_threads(threads: usize) {
    // The only failure is that the pool exists already.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
}

/// Tells the user something beside the result, on standard error.
pub fn notice(settings: &Settings, text: &str) {
    if !settings.quiet {
        anstream::eprintln!("note: {}", crate::report::terminal::clean(text));
    }
}
