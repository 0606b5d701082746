//! The names that a copy of another project's code spells in its own way.

use rustc_hash::FxHashMap;

use crate::model::{ParsedFile, token_id};

/// A copy's spellings of its upstream's names. The copy's tokens are given upstream's ids, and keep their text.
#[derive(Debug, Default)]
pub struct Aliases {
    /// From the id of the copy's spelling to upstream's.
    ids: FxHashMap<u32, u32>,
    /// From upstream's id to the copy's spelling.
    spellings: FxHashMap<u32, String>,
}

/// Each item is a spelling and upstream's id for it. A later one wins.
impl<'a> FromIterator<(&'a str, u32)> for Aliases {
    fn from_iter<I: IntoIterator<Item = (&'a str, u32)>>(names: I) -> Self {
        let mut aliases = Self::default();
        for (spelling, id) in names {
            aliases.ids.insert(token_id(spelling.as_bytes()), id);
            aliases.spellings.insert(id, spelling.to_owned());
        }
        aliases
    }
}

impl Aliases {
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    fn id(&self, own: u32) -> u32 {
        self.ids.get(&own).copied().unwrap_or(own)
    }

    /// Gives a file's tokens upstream's ids.
    pub fn apply(&self, file: &mut ParsedFile) {
        file.tokens.ids.iter_mut().for_each(|id| *id = self.id(*id));
    }

    /// Whether a name of upstream's and one of the copy's are the same.
    pub fn is_same(&self, upstream: &str, own: &str) -> bool {
        upstream == own
            || !self.is_empty() && self.id(token_id(own.as_bytes())) == token_id(upstream.as_bytes())
    }

    /// How the copy spells one of upstream's names, if it does so in another way.
    pub fn spelling(&self, id: u32) -> Option<&str> {
        self.spellings.get(&id).map(String::as_str)
    }
}
