//! `clonefate completions` and `clonefate man`, both made from the command line's own definition.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Command;
use clap_complete::Shell;

use super::output;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clonefate completions bash > ~/.local/share/bash-completion/completions/clonefate
  clonefate completions fish > ~/.config/fish/completions/clonefate.fish")]
pub struct CompletionArgs {
    /// The shell to complete for
    shell: Shell,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clonefate man | man -l -
  clonefate man --into ~/.local/share/man/man1")]
pub struct ManArgs {
    /// Write a page for every command into this folder
    #[arg(long, value_name = "FOLDER")]
    into: Option<PathBuf>,
}

pub fn completions(args: &CompletionArgs, mut cli: Command) -> Result<ExitCode> {
    // Into memory first, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "clonefate", &mut script);
    output::raw(None, |out| out.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}

pub fn man(args: &ManArgs, cli: Command) -> Result<ExitCode> {
    match &args.into {
        Some(folder) => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(cli, folder))
            .with_context(|| format!("cannot write into {}", folder.display()))?,
        None => output::raw(None, |out| clap_mangen::Man::new(cli).render(out))?,
    }
    Ok(ExitCode::SUCCESS)
}
