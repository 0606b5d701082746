//! Settings. Flags and `clonefate.toml` each give [`Options`], which are merged and validated once
//! into [`Settings`].

use std::fmt;
use std::str::FromStr;

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};

/// The settings file's name, at the root of the analysed tree.
pub const FILE_NAME: &str = "clonefate.toml";

/// A setting that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The settings file is not TOML, or has a key or a type that is not known.
    #[error("{file}: {}", .cause.to_string().trim_end())]
    File {
        /// Where the settings came from.
        file: String,
        /// The line and what is wrong with it.
        cause: Box<toml::de::Error>,
    },
    /// A value is out of range.
    #[error("`{name}` is {value}; set it to {allowed}")]
    Range {
        /// The setting.
        name: &'static str,
        /// What was given.
        value: String,
        /// What would do.
        allowed: &'static str,
    },
    /// A pattern is not a glob.
    #[error("`{name}`: {cause}; write a glob such as `legacy/**` or `v2.*`")]
    Glob {
        /// The setting.
        name: &'static str,
        /// What is wrong with it.
        cause: globset::Error,
    },
}

/// Which fragments are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Granularity {
    /// Functions, methods and constructors.
    #[default]
    Function,
    /// Those, and the control blocks inside them.
    Block,
}

impl FromStr for Granularity {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "function" => Ok(Self::Function),
            "block" => Ok(Self::Block),
            _ => Err("choose `function` or `block`"),
        }
    }
}

/// How far a label looks ahead. It is written as `3` or as `365d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Horizon {
    /// This many releases.
    Releases(usize),
    /// This many days.
    Days(usize),
}

impl From<usize> for Horizon {
    fn from(releases: usize) -> Self {
        Self::Releases(releases)
    }
}

impl FromStr for Horizon {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = text
            .strip_suffix('d')
            .map_or_else(|| text.parse().map(Self::Releases), |days| days.parse().map(Self::Days));
        parsed.map_err(|_| "give a number of releases such as 3, or of days such as 365d")
    }
}

/// As a phrase: `3 releases`, `1 day`.
impl fmt::Display for Horizon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, unit) = match *self {
            Self::Releases(releases) => (releases, "release"),
            Self::Days(days) => (days, "day"),
        };
        write!(f, "{count} {unit}{}", if count == 1 { "" } else { "s" })
    }
}

impl Serialize for Horizon {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Releases(releases) => releases.serialize(serializer),
            Self::Days(days) => format!("{days}d").serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Horizon {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => text,
            other => other.to_string(),
        };
        text.parse().map_err(serde::de::Error::custom)
    }
}

/// Settings as a user gives them: any may be absent, and none is checked yet.
/// [`Settings`] says what each means.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[allow(missing_docs)]
pub struct Options {
    #[serde(alias = "min_tokens")]
    pub min_tokens: Option<u32>,
    #[serde(alias = "min_lines")]
    pub min_lines: Option<u32>,
    pub similarity: Option<f64>,
    pub granularity: Option<Granularity>,
    pub exclude: Vec<String>,
    #[serde(alias = "no_default_excludes")]
    pub no_default_excludes: Option<bool>,
    pub tags: Vec<String>,
    pub until: Option<String>,
    pub horizon: Option<Horizon>,
    pub threads: Option<usize>,
    pub seed: Option<u64>,
    pub quiet: Option<bool>,
    pub upstream: Vec<UpstreamOptions>,
}

/// An upstream that a bare `clonefate upstream` checks.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UpstreamOptions {
    /// The repository that holds it, from the project's root; by default the project's own.
    pub repo: Option<std::path::PathBuf>,
    /// Its branch, tag or commit.
    pub from: Option<String>,
    /// Its last commit that need not be looked at.
    pub since: Option<String>,
}

impl Options {
    /// Reads a settings file's bytes. `file` names it in errors.
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, Error> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        toml::from_str(&text).map_err(|cause| Error::File { file: file.into(), cause: cause.into() })
    }

    /// These options, with `file`'s wherever they are silent. Exclusions add up.
    #[must_use]
    pub fn over(self, file: Self) -> Self {
        Self {
            min_tokens: self.min_tokens.or(file.min_tokens),
            min_lines: self.min_lines.or(file.min_lines),
            similarity: self.similarity.or(file.similarity),
            granularity: self.granularity.or(file.granularity),
            exclude: [file.exclude, self.exclude].concat(),
            no_default_excludes: self.no_default_excludes.or(file.no_default_excludes),
            tags: if self.tags.is_empty() { file.tags } else { self.tags },
            until: self.until.or(file.until),
            horizon: self.horizon.or(file.horizon),
            threads: self.threads.or(file.threads),
            seed: self.seed.or(file.seed),
            quiet: self.quiet.or(file.quiet),
            upstream: [file.upstream, self.upstream].concat(),
        }
    }

    /// Checks each value and fills in the defaults.
    pub fn validate(self) -> Result<Settings, Error> {
        let default = Settings::default();
        let settings = Settings {
            min_tokens: self.min_tokens.unwrap_or(default.min_tokens),
            min_lines: self.min_lines.unwrap_or(default.min_lines),
            similarity: self.similarity.unwrap_or(default.similarity),
            granularity: self.granularity.unwrap_or_default(),
            exclude: Globs::new("exclude", self.exclude, path_globs)?,
            default_excludes: !self.no_default_excludes.unwrap_or_default(),
            tags: Globs::new("tags", self.tags, |pattern| Ok(vec![Glob::new(pattern)?]))?,
            until: self.until,
            horizon: self.horizon.unwrap_or(default.horizon),
            threads: self.threads.unwrap_or_default(),
            seed: self.seed.unwrap_or(default.seed),
            quiet: self.quiet.unwrap_or_default(),
            upstreams: self.upstream,
        };
        within("min-tokens", settings.min_tokens, 1..=u32::MAX, "1 or more")?;
        within("min-lines", settings.min_lines, 1..=u32::MAX, "1 or more")?;
        within("similarity", settings.similarity, 0.3..=1.0, "a share from 0.3 to 1, such as 0.7")?;
        match settings.horizon {
            Horizon::Releases(releases) => within("horizon", releases, 1..=1000, "1 to 1000 releases")?,
            Horizon::Days(days) => within("horizon", days, 1..=36_500, "1 to 36500 days")?,
        }
        within("threads", settings.threads, 0..=1024, "1 to 1024, or 0 for all cores")?;
        Ok(settings)
    }
}

fn within<T: PartialOrd + ToString>(
    name: &'static str,
    value: T,
    range: std::ops::RangeInclusive<T>,
    allowed: &'static str,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::Range { name, value: value.to_string(), allowed })
}

/// Reads a pattern as `.gitignore` does: without a `/` it matches at any depth, and a folder
/// stands for everything in it.
fn path_globs(pattern: &str) -> Result<Vec<Glob>, globset::Error> {
    let pattern = pattern.trim_end_matches('/');
    let anywhere = if pattern.contains('/') { "" } else { "**/" };
    let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
    [format!("{anywhere}{pattern}"), format!("{anywhere}{pattern}/**")]
        .iter()
        .map(|glob| GlobBuilder::new(glob).literal_separator(true).build())
        .collect()
}

/// Glob patterns, compiled.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Globs {
    patterns: Vec<String>,
    #[serde(skip)]
    set: GlobSet,
}

impl Globs {
    fn new(
        name: &'static str,
        patterns: Vec<String>,
        compile: impl Fn(&str) -> Result<Vec<Glob>, globset::Error>,
    ) -> Result<Self, Error> {
        let error = |cause| Error::Glob { name, cause };
        let mut set = GlobSetBuilder::new();
        for pattern in &patterns {
            for glob in compile(pattern).map_err(error)? {
                set.add(glob);
            }
        }
        Ok(Self { patterns, set: set.build().map_err(error)? })
    }

    /// The patterns as they were given.
    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    /// Whether any pattern matches.
    pub fn matches(&self, text: &str) -> bool {
        self.set.is_match(text)
    }
}

/// Validated settings. They serialise to the ones that can change a result.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Settings {
    /// The fewest tokens in a fragment that can be a clone.
    pub min_tokens: u32,
    /// The fewest lines in a fragment that can be a clone.
    pub min_lines: u32,
    /// The share of the longer fragment that a Type-3 pair has in common.
    pub similarity: f64,
    /// Which fragments are compared.
    pub granularity: Granularity,
    /// Paths to leave out.
    pub exclude: Globs,
    /// Whether tests, examples, vendored and generated code are left out.
    pub default_excludes: bool,
    /// The tags to take as releases; with no pattern, they are chosen by rule.
    pub tags: Globs,
    /// The revision to take as the tip, in place of HEAD.
    pub until: Option<String>,
    /// How far the labels look ahead.
    pub horizon: Horizon,
    /// Worker threads; 0 for all cores.
    #[serde(skip)]
    pub threads: usize,
    /// Seeds every random choice.
    pub seed: u64,
    /// Whether progress and notices are hidden.
    #[serde(skip)]
    pub quiet: bool,
    /// The upstreams that the project lists.
    #[serde(skip)]
    pub upstreams: Vec<UpstreamOptions>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            min_tokens: 50,
            min_lines: 5,
            similarity: 0.7,
            granularity: Granularity::Function,
            exclude: Globs::default(),
            default_excludes: true,
            tags: Globs::default(),
            until: None,
            horizon: Horizon::Releases(3),
            threads: 0,
            seed: 1,
            quiet: false,
            upstreams: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(toml: &[u8]) -> Result<Settings, Error> {
        Options::parse(FILE_NAME, toml)?.validate()
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let utf16: Vec<u8> =
            "\u{feff}min-tokens = 30\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [b"min-tokens = 30\n", &b"\xef\xbb\xbfmin_tokens = 30\r\n"[..], &utf16] {
            assert_eq!(settings(bytes).unwrap().min_tokens, 30);
        }
    }

    #[test]
    fn flags_win_and_exclusions_add_up() {
        let file = Options::parse(FILE_NAME, b"min-lines = 9\nseed = 4\nexclude = ['a']").unwrap();
        let flags = Options { min_lines: Some(3), exclude: vec!["b".into()], ..Options::default() };
        let merged = flags.over(file).validate().unwrap();
        assert_eq!((merged.min_lines, merged.seed), (3, 4));
        assert_eq!(merged.exclude.patterns(), ["a", "b"]);
    }

    #[test]
    fn exclusions_read_like_gitignore() {
        let exclude = settings(b"exclude = ['legacy/', '*.gen.c', '/top', 'src/*.h']").unwrap().exclude;
        for path in ["legacy/a.c", "x/legacy/y/a.c", "x/a.gen.c", "top/a.c", "src/a.h"] {
            assert!(exclude.matches(path), "{path}");
        }
        for path in ["legacy.c", "x/top/a.c", "src/x/a.h"] {
            assert!(!exclude.matches(path), "{path}");
        }
    }

    #[test]
    fn a_bad_setting_is_named() {
        let message = |toml: &[u8]| settings(toml).unwrap_err().to_string();
        assert!(message(b"similarity = 70").starts_with("`similarity` is 70; set it to"));
        assert!(message(b"similarity = nan").starts_with("`similarity` is NaN"));
        assert!(message(b"min-token = 5").contains("unknown field `min-token`"));
        assert!(message(b"exclude = ['[']").starts_with("`exclude`:"));
    }
}
