//! The languages that clonefate reads.

use crate::model::LanguageId;

const REGISTRY: [(&str, &[&str]); 9] = [
    ("C", &["c", "h"]),
    ("C++", &["cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "ipp", "tpp", "inl"]),
    ("Java", &["java"]),
    ("C#", &["cs"]),
    ("Go", &["go"]),
    ("Rust", &["rs"]),
    ("Python", &["py", "pyw"]),
    ("JavaScript", &["js", "jsx", "mjs", "cjs"]),
    ("TypeScript", &["ts", "tsx", "mts", "cts"]),
];

/// The language of a file, by its extension.
pub fn for_path(path: &str) -> Option<LanguageId> {
    let (_, extension) = path.rsplit_once('.')?;
    let index = REGISTRY.iter().position(|(_, extensions)| extensions.contains(&extension))?;
    Some(LanguageId(index as u8))
}

/// A language's name, as people write it.
pub fn name(language: LanguageId) -> &'static str {
    REGISTRY[usize::from(language.0)].0
}
