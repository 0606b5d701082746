//! The page round the data: its style, its script, and a policy that lets nothing else run or load.

use std::io::{self, Write};

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::report::terminal::clean;

const STYLE: &[&str] = &[
    include_str!("style/theme.css"),
    include_str!("style/layout.css"),
    include_str!("style/parts.css"),
    include_str!("style/table.css"),
    include_str!("style/chart.css"),
    include_str!("style/code.css"),
    include_str!("style/timeline.css"),
];

/// These files share one scope. Only the last does anything when it is loaded.
const SCRIPT: &[&str] = &[
    include_str!("script/dom.js"),
    include_str!("script/words.js"),
    include_str!("script/names.js"),
    include_str!("script/router.js"),
    include_str!("script/parts.js"),
    include_str!("script/filters.js"),
    include_str!("script/table.js"),
    include_str!("script/chart.js"),
    include_str!("script/code.js"),
    include_str!("script/comparison.js"),
    include_str!("script/findings.js"),
    include_str!("script/finding.js"),
    include_str!("script/check.js"),
    include_str!("script/upstream.js"),
    include_str!("script/commit.js"),
    include_str!("script/tree.js"),
    include_str!("script/overview.js"),
    include_str!("script/genealogies.js"),
    include_str!("script/lines.js"),
    include_str!("script/timeline.js"),
    include_str!("script/step.js"),
    include_str!("script/genealogy.js"),
    include_str!("script/risk.js"),
    include_str!("script/learning.js"),
    include_str!("script/evaluation.js"),
    include_str!("script/selection.js"),
    include_str!("script/main.js"),
];

/// The content of a `style` or `script` element, and the hash by which the policy admits it.
struct Inline {
    text: String,
    hash: String,
}

impl Inline {
    fn new(files: &[&str]) -> Self {
        // A browser hashes the text with plain line ends, whatever a checkout made of them.
        let text = files.join("\n").replace('\r', "");
        Self { hash: format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(&text))), text }
    }
}

#[derive(Template)]
#[template(path = "../html/page.html")]
struct PageTemplate<'a> {
    subject: &'a str,
    version: &'a str,
    style: Inline,
    script: Inline,
    data: String,
}

/// Writes the page about `subject` that shows `data`.
pub fn write(out: &mut dyn Write, subject: &str, data: &impl Serialize) -> io::Result<()> {
    let page = PageTemplate {
        subject: &clean(subject),
        version: env!("CARGO_PKG_VERSION"),
        style: Inline::new(STYLE),
        script: Inline::new(SCRIPT),
        // Without `<`, nothing in the data can end its element or open a comment.
        data: serde_json::to_string(data)?.replace('<', "\\u003c"),
    };
    page.write_into(out)?;
    writeln!(out)
}
