//! Genealogies as GraphML and as Graphviz's DOT.

use std::fmt;
use std::io::{self, Write};

use askama::Template;

use super::dataset::Writer;
use super::ordered;
use super::terminal::clean;
use super::xml::Escaped;
use crate::model::Pattern;
use crate::pipeline::export::{Genealogies, GraphNode, GraphRelease};

/// A way to write a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphFormat {
    /// For networkx, igraph, Gephi and yEd.
    Graphml,
    /// For Graphviz.
    Dot,
}

impl GraphFormat {
    /// Starts a file that holds one graph for all repositories.
    pub fn writer<'a>(
        self,
        out: &'a mut (dyn Write + Send),
    ) -> io::Result<Box<dyn Writer<Genealogies> + 'a>> {
        let frame = match self {
            Self::Graphml => include_str!("templates/graph.graphml"),
            Self::Dot => include_str!("templates/graph.dot"),
        };
        let (head, tail) = frame.split_once("{{ releases }}").unwrap_or((frame, ""));
        out.write_all(head.trim_end().as_bytes())?;
        Ok(Box::new(GraphWriter { out, format: self, tail, repositories: 0 }))
    }
}

struct GraphWriter<'a> {
    out: &'a mut (dyn Write + Send),
    format: GraphFormat,
    tail: &'static str,
    /// How many came before; it keeps their node ids apart.
    repositories: usize,
}

impl Writer<Genealogies> for GraphWriter<'_> {
    fn add(&mut self, repo: &str, genealogies: &Genealogies) -> io::Result<()> {
        let (format, index) = (self.format, self.repositories);
        self.repositories += 1;
        ordered::write(self.out, &genealogies.0, |text, release| match format {
            GraphFormat::Graphml => {
                let [repo, name] = [repo, &release.name].map(|text| Escaped::new(text).to_string());
                Graphml { index, repo, name, release }.write_into(text)
            }
            GraphFormat::Dot => {
                let [repo, name] = [repo, &release.name].map(quoted);
                Dot { index, repo, name, release }.write_into(text)
            }
        })
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        self.out.write_all(self.tail.as_bytes())
    }
}

/// `repo` and `name` are escaped already.
#[derive(Template)]
#[template(path = "release.graphml", escape = "none")]
struct Graphml<'a> {
    index: usize,
    repo: String,
    name: String,
    release: &'a GraphRelease,
}

/// `repo` and `name` are escaped already.
#[derive(Template)]
#[template(path = "release.dot", escape = "none")]
struct Dot<'a> {
    index: usize,
    repo: String,
    name: String,
    release: &'a GraphRelease,
}

/// Text for the inside of DOT's double quotes.
fn quoted(text: &str) -> String {
    clean(text).replace('\\', r"\\").replace('"', "\\\"")
}

/// Displays patterns with commas between them.
struct Patterns<'a>(&'a [Pattern]);

impl fmt::Display for Patterns<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, pattern) in self.0.iter().enumerate() {
            f.write_str(if at == 0 { "" } else { ", " })?;
            f.write_str(pattern.name())?;
        }
        Ok(())
    }
}

impl GraphNode {
    fn step(&self) -> Patterns<'_> {
        Patterns(if self.patterns.is_empty() { &[Pattern::Same] } else { &self.patterns })
    }

    fn last_step(&self) -> Patterns<'_> {
        Patterns(&self.ending)
    }

    fn clone_type(&self) -> u8 {
        self.group.clone_type.into()
    }

    fn is_inconsistent(&self) -> bool {
        self.patterns.iter().chain(&self.ending).any(|&pattern| pattern == Pattern::Inconsistent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_quotes() {
        assert_eq!(quoted("a\"];\n\\"), r#"a\"];\\n\\"#);
    }
}
