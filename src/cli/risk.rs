//! The flags that choose how `scan` ranks, and `clonefate retrain`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::learn::flags::{read, read_recipe};
use super::shared::SettingsFlags;
use super::{output, project};
use crate::learn::recipe::Recipe;
use crate::report;
use crate::risk::Method;
use crate::risk::retrain::{self, TrainingProject};
use crate::source::Source;

#[derive(clap::Args)]
pub struct MethodArgs {
    /// Rank with this model, from `clonefate learn train` or `clonefate retrain`
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Rank with this recipe of `clonefate learn`, trained on the project's own history
    #[arg(long, value_name = "NAME|FILE", conflicts_with = "model")]
    recipe: Option<String>,
    /// The same with a learner alone, such as random-forest or knn:k=3
    #[arg(long, value_name = "NAME", conflicts_with_all = ["model", "recipe"])]
    learner: Option<String>,
}

impl MethodArgs {
    pub fn read(&self) -> Result<Method> {
        Ok(match self {
            Self { model: Some(file), .. } => {
                Method::from_model_file(&read(file)?).with_context(|| file.display().to_string())?
            }
            Self { recipe: Some(spec), .. } => Method::Recipe(read_recipe(spec)?),
            Self { learner: Some(spec), .. } => Method::Recipe(Recipe::of_learner(spec)?),
            _ => Method::shipped()?,
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clonefate retrain projects/* -o ours.model
  clonefate scan --model ours.model")]
pub struct Args {
    /// Two or more repositories. Their own clonefate.toml files are not read
    #[arg(value_name = "REPO", num_args = 2.., required = true)]
    repos: Vec<PathBuf>,
    /// Write the model to this file; the test results are printed as Markdown
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    shared: SettingsFlags,
}

pub fn retrain(args: &Args) -> Result<ExitCode> {
    let settings = args.shared.settings(None)?;
    let sources = args.repos.iter().map(|repo| Source::repository(repo));
    let mut projects = Vec::new();
    for source in sources.collect::<Result<Vec<_>, _>>()? {
        let (mut project, _) = project::analyse(&source, &settings, args.shared.db.as_deref())?;
        project.read_commits()?;
        projects.push(TrainingProject::new(&project.history, source.root_commits()?, &settings));
    }
    let retrained = retrain::retrain(&projects, &settings)?;
    output::raw(Some(&args.output), |out| out.write_all(&retrained.corpus.to_bytes()))?;
    output::raw(None, |out| report::risk::retrained(out, &retrained))?;
    Ok(ExitCode::SUCCESS)
}
