//! The formats of `export`, and which flags go with each.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::Args;
use crate::pipeline::export::{Layout, RowKind};
use crate::report::{dataset, graph};

/// Each name and alias is also an extension.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ExportFormat {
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
pub enum OutputKind {
    Table(dataset::TableFormat),
    Graph(graph::GraphFormat),
    Part,
}

impl fmt::Display for ExportFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

impl ExportFormat {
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
    pub fn target(self, args: &Args) -> Result<OutputKind> {
        let target = match self {
            Self::Csv => OutputKind::Table(dataset::TableFormat::Csv),
            Self::Arff => OutputKind::Table(dataset::TableFormat::Arff),
            Self::Libsvm => OutputKind::Table(dataset::TableFormat::Libsvm { label: 0 }),
            Self::Jsonl => OutputKind::Table(dataset::TableFormat::Jsonl),
            Self::Parquet => OutputKind::Table(dataset::TableFormat::Parquet),
            Self::Graphml => OutputKind::Graph(graph::GraphFormat::Graphml),
            Self::Dot => OutputKind::Graph(graph::GraphFormat::Dot),
            Self::Part => OutputKind::Part,
        };
        let is_graph = matches!(target, OutputKind::Graph(_));
        let layout = args.layout();
        let is_unit = matches!(layout.rows, RowKind::Unit(_));
        ensure!(
            is_unit || (args.fix_commits.is_none() && args.labels.is_none()),
            "--fix-commits and --labels are for --rows function, class or file"
        );
        ensure!(
            !(is_unit && (layout.source || layout.edits)),
            "--with-source and --with-edits are for --rows group or fragment"
        );
        let misfits = [
            (args.label.is_some() && self != Self::Libsvm, "--label, since only libsvm has a single label"),
            ((args.with_source || args.with_edits) && self == Self::Libsvm, "--with-source or --with-edits"),
            (layout != Layout::default() && is_graph, "--rows, --with-source or --with-edits"),
            (args.genealogy.is_some() && !is_graph, "--genealogy, which is for graphml and dot"),
            (args.merge && !matches!(target, OutputKind::Table(_)), "--merge, which writes tables"),
            (args.manifest.is_some() && self == Self::Part, "--manifest; the merge writes one"),
        ];
        for (is_given, flag) in misfits {
            ensure!(!is_given, "the format {self} does not go with {flag}");
        }
        Ok(target)
    }
}

/// `format`, with the label that was asked for if it has a single one.
pub fn labelled(
    format: dataset::TableFormat,
    label: Option<&str>,
    layout: &Layout,
) -> Result<dataset::TableFormat> {
    let dataset::TableFormat::Libsvm { .. } = format else { return Ok(format) };
    let usual =
        if matches!(layout.rows, RowKind::Unit(_)) { "label_defective" } else { "label_harmful_next" };
    let (wanted, names): (_, Vec<_>) =
        (label.unwrap_or(usual), layout.labels().iter().map(|label| label.0).collect());
    let label = names.iter().position(|&name| name == wanted);
    let label = label.with_context(|| {
        format!("these rows have no `{wanted}`; give --label one of {}", names.join(", "))
    })?;
    Ok(dataset::TableFormat::Libsvm { label })
}
