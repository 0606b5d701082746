//! Tests of the parser as a whole.

mod ctags;
mod fragments;
mod whole_file;

use crate::language;
use crate::model::ParsedFile;

pub fn lexed(extension: &str, text: &str) -> ParsedFile {
    super::lex(language::for_path(&format!("file.{extension}")).unwrap(), text.as_bytes(), None).unwrap()
}
