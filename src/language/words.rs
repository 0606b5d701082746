//! The lists of words in a profile.

use serde::Deserialize;

use crate::model::token_id;

/// A list that a profile writes as one string, with spaces between the items.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "String")]
pub struct Words {
    texts: Vec<String>,
    ids: Vec<u32>,
}

impl From<String> for Words {
    fn from(list: String) -> Self {
        let texts: Vec<String> = list.split_whitespace().map(String::from).collect();
        Self { ids: texts.iter().map(|text| token_id(text.as_bytes())).collect(), texts }
    }
}

impl Words {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(String::as_str)
    }

    /// The items as token ids.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// Whether the token with this id is an item.
    pub fn has(&self, id: u32) -> bool {
        self.ids.contains(&id)
    }
}
