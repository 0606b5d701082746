//! The packages and namespaces that a file's code stands in.

use std::ops::Range;
use std::sync::Arc;

use super::column::folder;
use crate::language;
use crate::model::{Kind, SourceFile};

/// The namespaces of one file.
pub struct Packages {
    /// Each with the tokens that it covers and its full name, outer before inner.
    declared: Vec<(Range<u32>, Arc<str>)>,
    folder: Arc<str>,
}

impl Packages {
    /// Reads `package a.b;`, `namespace A.B;` and `namespace a::b { … }`.
    pub fn of(file: &SourceFile) -> Self {
        let mut packages = Self { declared: Vec::new(), folder: folder(&file.path).into() };
        let (tokens, rules) =
            (file.parsed.all_tokens(), &language::get(file.parsed.language).profile.classes);
        if rules.namespace.ids().is_empty() {
            return packages;
        }
        for at in (0..tokens.len()).filter(|&at| rules.namespace.has(tokens.ids[at])) {
            let is_part = |&next: &usize| {
                if (next - at) % 2 == 1 {
                    tokens.kinds[next] == Kind::NAME
                } else {
                    matches!(tokens.text(next), "." | "::")
                }
            };
            let start = (at + 1..tokens.len()).find(|next| !is_part(next)).unwrap_or(at);
            let is_used = at > 0 && rules.import.has(tokens.ids[at - 1]);
            let mut depth = 0;
            let mut closes = |&next: &usize| {
                depth += i32::from(tokens.kinds[next] == Kind::OPEN_BRACE)
                    - i32::from(tokens.kinds[next] == Kind::CLOSE_BRACE);
                depth == 0
            };
            let end = match tokens.kinds[start] {
                _ if is_used || start <= at + 1 => continue,
                Kind::OPEN_BRACE => (start..tokens.len()).find(&mut closes).unwrap_or(tokens.len()),
                Kind::SEMICOLON => tokens.len(),
                _ => continue,
            };
            let own: Vec<_> = (at + 1..start).step_by(2).map(|part| tokens.text(part)).collect();
            let name = packages.qualify(at as u32, &own).1;
            packages.declared.push((start as u32..end as u32, name.into()));
        }
        packages
    }

    /// The file's first namespace, or else its folder.
    pub fn first(&self) -> Arc<str> {
        self.declared.first().map_or(&self.folder, |first| &first.1).clone()
    }

    /// Whether the file declares a namespace.
    pub fn is_declared(&self) -> bool {
        !self.declared.is_empty()
    }

    /// The package of what is declared at a token, and its full name, which ends with `names`.
    pub fn qualify(&self, token: u32, names: &[&str]) -> (Arc<str>, String) {
        let namespace =
            self.declared.iter().rfind(|(tokens, _)| tokens.contains(&token)).map(|found| &found.1);
        let parts = namespace.map(|name| &**name).into_iter().chain(names.iter().copied());
        let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
        (namespace.unwrap_or(&self.folder).clone(), parts.join("."))
    }
}
