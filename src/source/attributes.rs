//! `linguist-vendored` and `linguist-generated`, as `.gitattributes` files set them.

use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};

use super::listing::split_path;
use crate::model::Digest;

pub(super) const FILE_NAME: &str = ".gitattributes";

/// What the attributes say about one file; `None` where they are silent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Marks {
    pub vendored: Option<bool>,
    pub generated: Option<bool>,
}

#[derive(Clone, Copy)]
enum Attribute {
    Vendored,
    Generated,
}

struct Rule {
    folder: String,
    glob: GlobMatcher,
    values: Vec<(Attribute, Option<bool>)>,
}

/// The rules in force. A later one overrides an earlier one.
#[derive(Clone, Default)]
pub(super) struct Attributes {
    rules: Vec<Arc<Rule>>,
    key: Digest,
}

impl Attributes {
    /// The rules of several files, each given with its path.
    pub fn of<P: AsRef<str>, B: AsRef<[u8]>>(files: impl IntoIterator<Item = (P, B)>) -> Self {
        let mut files: Vec<_> = files.into_iter().collect();
        files.sort_by_cached_key(|(path, _)| (path.as_ref().len(), path.as_ref().to_owned()));
        let mut attributes = Self::default();
        for (path, bytes) in files {
            attributes.add(split_path(path.as_ref()).0, bytes.as_ref());
        }
        attributes
    }

    /// Adds the file of `folder`, which is empty or ends in `/`. Like git, skips lines it cannot read.
    pub fn add(&mut self, folder: &str, bytes: &[u8]) {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        for line in text.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
            let split = match line.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"'),
                None => line.split_once(char::is_whitespace),
            };
            let Some((pattern, rest)) = split else { continue };
            let values: Vec<_> = rest.split_whitespace().filter_map(value).collect();
            if values.is_empty() {
                continue;
            }
            let anywhere = if pattern.contains('/') { "" } else { "**/" };
            let pattern = format!("{anywhere}{}", pattern.trim_start_matches('/'));
            if let Ok(glob) = GlobBuilder::new(&pattern).literal_separator(true).build() {
                self.rules.push(Arc::new(Rule {
                    folder: folder.into(),
                    glob: glob.compile_matcher(),
                    values,
                }));
                self.key = self.key.bytes(folder).bytes(line);
            }
        }
    }

    /// Equal for equal rules.
    pub fn key(&self) -> u64 {
        self.key.finish()
    }

    /// Whether some rule may bring back a file that its folder's name leaves out.
    pub fn reclaims(&self) -> bool {
        self.rules.iter().flat_map(|rule| &rule.values).any(|(_, value)| *value == Some(false))
    }

    pub fn marks(&self, path: &str) -> Marks {
        let applies =
            |rule: &&Arc<Rule>| path.strip_prefix(&rule.folder).is_some_and(|rest| rule.glob.is_match(rest));
        let mut marks = Marks::default();
        for (attribute, value) in self.rules.iter().filter(applies).flat_map(|rule| &rule.values) {
            match attribute {
                Attribute::Vendored => marks.vendored = *value,
                Attribute::Generated => marks.generated = *value,
            }
        }
        marks
    }
}

/// Whether `path` names an attributes file.
pub(super) fn is_file(path: &str) -> bool {
    split_path(path).1 == FILE_NAME
}

fn value(word: &str) -> Option<(Attribute, Option<bool>)> {
    let (name, value) = match (word.split_at_checked(1), word.split_once('=')) {
        (Some(("-", name)), _) => (name, Some(false)),
        (Some(("!", name)), _) => (name, None),
        (_, Some((name, value))) => (name, Some(value != "false")),
        _ => (word, Some(true)),
    };
    match name {
        "linguist-vendored" => Some((Attribute::Vendored, value)),
        "linguist-generated" => Some((Attribute::Generated, value)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_and_deeper_rules_win() {
        let root = "\u{feff}lib/** linguist-vendored\r\n# *.c linguist-generated\r\n\
                    lib/own.c -linguist-vendored\n\"a b/*.c\" text linguist-generated=true\n";
        let deeper = "*.c !linguist-vendored linguist-generated=false";
        let attributes = Attributes::of([("lib/x/.gitattributes", deeper), (".gitattributes", root)]);
        let marks = |path| (attributes.marks(path).vendored, attributes.marks(path).generated);
        assert_eq!(marks("lib/y/a.c"), (Some(true), None));
        assert_eq!(marks("lib/own.c"), (Some(false), None));
        assert_eq!(marks("lib/x/deep/a.c"), (None, Some(false)));
        assert_eq!(marks("a b/a.c"), (None, Some(true)));
        assert_eq!(marks("src/lib/a.c"), (None, None));
    }
}
