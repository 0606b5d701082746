//! The command line: flags in, a report out, and an exit code.

mod accept;
mod check;
mod clones;
mod export;
mod findings;
mod learn;
mod manual;
pub mod output;
mod project;
mod releases;
mod risk;
mod scan;
pub mod shared;
mod show;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::report::terminal::clean;

/// Follows code clones through a repository's releases, and shows the fixes that missed a copy.
#[derive(Parser)]
#[command(
    name = "clonefate",
    version,
    max_term_width = 100,
    after_help = "Examples:
  clonefate scan                        follow this repository's clones through its releases
  clonefate check --base main           does this branch leave a copy behind?
  clonefate export . -o clones.csv      a labelled dataset
  clonefate learn evaluate clones.csv   how well it can be learnt

The exit code is 0 for success, 1 for a failed gate and 2 for an error."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Analyse all releases: genealogies, open missed fixes and the riskiest groups
    Scan(scan::Args),
    /// Check a commit, a branch or uncommitted work for fixes that miss a copy
    Check(check::Args),
    /// Record that a finding is no fault, or take all present ones as a baseline
    Accept(accept::Args),
    /// Show the tags taken as releases, each one's predecessor, and the tags set aside
    Releases(releases::Args),
    /// List the clone groups of one folder or one revision
    Clones(clones::Args),
    /// Show one genealogy or finding: its timeline, its edits and its copies side by side
    Show(show::Args),
    /// Train the risk model on several repositories, and test it on each
    Retrain(risk::Args),
    /// Write the labelled dataset of one or more repositories
    Export(export::Args),
    /// Evaluate, select features, train and predict on any CSV or ARFF table
    Learn(learn::Args),
    /// Print a completion script for a shell
    Completions(manual::CompletionArgs),
    /// Print the man page
    Man(manual::ManArgs),
}

/// Runs the command line. The exit code is 0 for success, 1 for a failed gate and 2 for an error.
pub fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(|error| {
        print_error(&format!("{error:#}"));
        ExitCode::from(2)
    })
}

fn print_error(message: &str) {
    let lines: Vec<_> = message.lines().map(clean).collect();
    anstream::eprintln!("error: {}", lines.join("\n"));
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Releases(args) => releases::run(&args),
        Command::Scan(args) => scan::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Accept(args) => accept::run(&args),
        Command::Clones(args) => clones::run(&args),
        Command::Retrain(args) => risk::retrain(&args),
        Command::Show(args) => show::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Learn(args) => learn::run(&args),
        Command::Completions(args) => manual::completions(&args, Cli::command()),
        Command::Man(args) => manual::man(&args, Cli::command()),
    }
}
