//! The formats of `export`, and which flags go with each.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::Args;
use crate::label::LABELS;
use crate::pipeline::export::Layout;
use crate::report::{dataset, graph};

const DEFAULT_LABEL: &str = "label_harmful_next";

/// Each name and alias is also an extension.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// Comma-separated values
    Csv,
    /// Weka's format
    Arff,
    /// One label and the features, for LibSVM, LIBLINEAR and XGBoost
    #[value(alias = "svm", alias = "svmlight")]
    Libsvm,
    /// JSON Lines
    #[value(alias = "ndjson")]
    Jsonl,
    /// Apache Parquet
    Parquet,
    /// The genealogies as a graph, for networkx and Gephi
    Graphml,
    /// The same, for Graphviz
    #[value(alias = "gv")]
    Dot,
    /// One repository's rows, for --merge
    Part,
}

/// What is written.
pub enum Target {
    Table(dataset::Format),
    Graph(graph::Format),
    Part,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

impl Format {
    /// The flag's format, or else the extension's. Without either it is CSV.
    pub fn choose(flag: Option<Self>, file: Option<&Path>) -> Result<Self> {
        let (None, Some(extension)) = (flag, file.and_then(Path::extension)) else {
            return Ok(flag.unwrap_or(Self::Csv));
        };
        let extension = extension.to_string_lossy();
        Self::from_str(&extension, true).ok().with_context(|| {
            let known: Vec<_> = Self::value_variants().iter().map(|format| format!(".{format}")).collect();
            format!(
                "no format has the extension .{extension}; use one of {}, or give --format",
                known.join(" ")
            )
        })
    }

    /// Refuses the flags that this format would ignore.
    pub fn target(self, args: &Args) -> Result<Target> {
        let label = args.label.as_deref().unwrap_or(DEFAULT_LABEL);
        let label = LABELS.iter().position(|(name, _)| *name == label).context("there is no such label")?;
        let target = match self {
            Self::Csv => Target::Table(dataset::Format::Csv),
            Self::Arff => Target::Table(dataset::Format::Arff),
            Self::Libsvm => Target::Table(dataset::Format::Libsvm { label }),
            Self::Jsonl => Target::Table(dataset::Format::Jsonl),
            Self::Parquet => Target::Table(dataset::Format::Parquet),
            Self::Graphml => Target::Graph(graph::Format::Graphml),
            Self::Dot => Target::Graph(graph::Format::Dot),
            Self::Part => Target::Part,
        };
        let is_graph = matches!(target, Target::Graph(_));
        let misfits = [
            (args.label.is_some() && self != Self::Libsvm, "--label, since only libsvm has a single label"),
            ((args.with_source || args.with_edits) && self == Self::Libsvm, "--with-source or --with-edits"),
            (args.layout() != Layout::default() && is_graph, "--rows, --with-source or --with-edits"),
            (args.genealogy.is_some() && !is_graph, "--genealogy, which is for graphml and dot"),
            (args.merge && !matches!(target, Target::Table(_)), "--merge, which writes tables"),
            (args.manifest.is_some() && self == Self::Part, "--manifest; the merge writes one"),
        ];
        for (is_given, flag) in misfits {
            ensure!(!is_given, "the format {self} does not go with {flag}");
        }
        Ok(target)
    }
}
