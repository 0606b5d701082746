//! `clonefate clones`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;

use super::output;
use super::shared::{OutputFile, SettingsFlags};
use crate::pipeline::clones::{TreeClones, TreePairs};
use crate::report::{clones, clones_xml};
use crate::source::Source;

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// Groups, with the most duplicated code first
    #[default]
    Text,
    /// The same, as one object
    Json,
    /// Each pair before grouping, as dir,file,start,end,dir,file,start,end
    Bigcloneeval,
    /// NiCad's XML report of clone classes
    Nicad,
    /// PMD CPD's XML report
    Cpd,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clonefate clones src
  clonefate clones --rev v2.0 --granularity block --format json")]
pub struct Args {
    /// A folder, file or source archive; with --rev, a repository
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Read this revision, not the files on disk
    #[arg(long)]
    rev: Option<String>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    output: OutputFile,
    #[command(flatten)]
    shared: SettingsFlags,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let source =
        if args.rev.is_some() { Source::repository(&args.path)? } else { Source::folder(&args.path)? };
    let settings = args.shared.settings(source.settings_file()?)?;
    let tree = match &args.rev {
        Some(rev) => source.revision(rev)?,
        None => source.whole(),
    };
    // The process ends next, and freeing a large tree piece by piece would only hold that up.
    let places = || TreeClones::find_without_text(&source, &tree, &settings).map(ManuallyDrop::new);
    let code = || TreeClones::find(&source, &tree, &settings).map(ManuallyDrop::new);
    let file = args.output.path();
    match args.format {
        Format::Text => {
            let found = places()?;
            output::styled(file, |out| clones::text(out, &found))?;
        }
        Format::Json => {
            let found = places()?;
            output::raw(file, |out| clones::json(out, &found))?;
        }
        Format::Bigcloneeval => {
            let pairs = ManuallyDrop::new(TreePairs::read(&source, &tree, &settings)?);
            output::raw(file, |out| clones::bigcloneeval(out, &pairs))?;
        }
        Format::Nicad => {
            let found = code()?;
            output::raw(file, |out| clones_xml::nicad(out, &found, &source.name(), &settings))?;
        }
        Format::Cpd => {
            let found = code()?;
            output::raw(file, |out| clones_xml::cpd(out, &found))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
