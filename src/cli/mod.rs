//! The command line: flags in, a report out, and an exit code.

mod accept;
mod check;
mod clones;
mod export;
mod findings;
mod learn;
mod lookup;
mod manual;
mod output;
mod project;
mod releases;
mod risk;
mod scan;
mod shared;
mod show;
mod upstream;

use std::process::ExitCode;

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use crate::parse::use_mimalloc;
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
  clonefate upstream --from main        which of main's fixes does this branch lack?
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
    /// List the fixes of an upstream that a stable branch, a fork or a vendored copy lacks
    Upstream(upstream::Args),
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

/// The shared flags that a command does not use. It does not offer them, but a script may give every command the same.
const UNUSED: [(&str, &[&str]); 6] = [
    ("upstream", &["min_tokens", "min_lines", "similarity", "granularity", "until", "horizon", "seed", "db"]),
    ("check", &["until", "db"]),
    ("accept", &["horizon", "seed"]),
    ("show", &["seed"]),
    ("clones", &["tags", "until", "horizon", "seed", "db"]),
    ("releases", &["min_tokens", "min_lines", "similarity", "granularity", "horizon", "seed", "db"]),
];

fn command() -> clap::Command {
    let hide = |command: clap::Command, flags: &[&str]| {
        flags.iter().fold(command, |command, flag| command.mut_arg(flag, |arg| arg.hide(true)))
    };
    UNUSED
        .iter()
        .fold(Cli::command(), |all, (name, flags)| all.mut_subcommand(name, |command| hide(command, flags)))
}

fn parse() -> Cli {
    let matches = command().get_matches();
    for (name, flags) in UNUSED {
        let Some(given) = matches.subcommand_matches(name).filter(|given| !given.get_flag("quiet")) else {
            continue;
        };
        for flag in flags.iter().filter(|flag| given.value_source(flag) == Some(ValueSource::CommandLine)) {
            anstream::eprintln!("note: --{} has no effect on `{name}`", flag.replace('_', "-"));
        }
    }
    Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

/// Runs the command line. The exit code is 0 for success, 1 for a failed gate and 2 for an error.
pub fn main() -> ExitCode {
    run(parse().command).unwrap_or_else(|error| {
        print_error(&format!("{error:#}"));
        ExitCode::from(2)
    })
}

fn print_error(message: &str) {
    let lines: Vec<_> = message.lines().map(clean).collect();
    anstream::eprintln!("error: {}", lines.join("\n"));
}

fn run(given: Command) -> Result<ExitCode> {
    match given {
        Command::Releases(args) => releases::run(&args),
        Command::Scan(args) => scan::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Upstream(args) => upstream::run(&args),
        Command::Accept(args) => accept::run(&args),
        Command::Clones(args) => clones::run(&args),
        Command::Retrain(args) => risk::retrain(&args),
        Command::Show(args) => show::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Learn(args) => learn::run(&args),
        Command::Completions(args) => manual::completions(&args, command()),
        Command::Man(args) => manual::man(&args, command()),
    }
}
