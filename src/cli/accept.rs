//! `clonefate accept`: records that a copy may stay as it is.

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::findings::AcceptedFile;
use super::lookup::{SearchFlags, Searched};
use super::output;
use super::shared::{ReleasePaths, RepoFlag, SettingsFlags, notice};
use crate::missed_fix::accepted::{self, Acceptance, Accepted};
use crate::pipeline::acceptances::sift;
use crate::report::terminal::{clean, count};
use crate::source::Tree;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clonefate accept f3fa94c1d20be --reason 'the HTML parser owns no context here'
  clonefate accept --commit 4f1c2ab --reason 'only the XML parser has namespaces'
  clonefate accept --differ src/win32 src/posix --reason 'two platforms'
  clonefate accept --all                     a baseline of today's findings
  clonefate accept --all --base search/main  only those of this branch

To take an acceptance back, delete its entry from the file.")]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub struct Args {
    /// The ids that `check`, `scan` or `upstream` printed, or the starts of them
    #[arg(value_name = "ID", group = "what")]
    ids: Vec<String>,
    /// Accept every finding that `scan` and `check` report now, or with --from or --from-repo `upstream`
    #[arg(long, alias = "baseline", group = "what")]
    all: bool,
    /// Accept all findings about the edits of this commit
    #[arg(long, value_name = "REV", group = "what")]
    commit: Option<String>,
    /// Declare that two paths, globs or functions differ on purpose
    #[arg(long, value_names = ["A", "B"], num_args = 2, group = "what")]
    differ: Vec<String>,
    /// Why the copy may stay as it is [default with --all: baseline]
    #[arg(long, value_name = "TEXT", required_unless_present = "all")]
    reason: Option<String>,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    repo: RepoFlag,
    #[command(flatten)]
    releases: ReleasePaths,
    #[command(flatten)]
    file: AcceptedFile,
    #[command(flatten)]
    shared: SettingsFlags,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let reason = args.reason.as_deref().unwrap_or("baseline").trim();
    if reason.is_empty() {
        bail!("the reason is empty; say why the copy may stay as it is");
    }
    let (source, settings) = args.search.open(args.repo.path(), &args.releases.paths, &args.shared)?;
    let Some(path) = args.file.path.clone().or_else(|| Some(source.root()?.join(accepted::FILE_NAME))) else {
        bail!(
            "{} has no working tree to hold {}; name a file with --accepted",
            source.name(),
            accepted::FILE_NAME
        );
    };
    let bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let name = path.display().to_string();
    let known = Accepted::parse(&name, &bytes)?;

    let searches = args.search.searches(&source, &settings, &args.releases.paths, &args.shared);
    let plain = Acceptance { reason: reason.to_owned(), ..Acceptance::default() };
    let mut entries: Vec<Acceptance> = Vec::new();
    if let Some(rev) = &args.commit {
        let Tree::Commit(id) = args.search.upstream.revision(rev, &source, &settings)? else {
            bail!("`{rev}` is no commit")
        };
        entries.push(Acceptance { commit: Some(id), ..plain });
    } else if let [a, b] = &args.differ[..] {
        entries.push(Acceptance { differ: Some([a.clone(), b.clone()]), ..plain });
    } else if args.all {
        for searched in searches.all()? {
            let Searched { findings, tree } = searched;
            let open = sift(&known, findings.clone(), &source, &settings, tree)?.0;
            entries.extend(open.iter().map(|finding| Acceptance::of(finding, reason)));
        }
    } else {
        for id in &args.ids {
            entries.push(Acceptance::of(searches.by_id(id)?.0, reason));
        }
    }
    entries.sort_by_key(|entry| entry.id);
    entries.dedup_by_key(|entry| entry.id);
    entries.sort_by(|a, b| a.place().cmp(&b.place()));
    entries.retain(|entry| {
        let earlier = known
            .entries
            .iter()
            .find(|it| (it.id, &it.commit, &it.differ) == (entry.id, &entry.commit, &entry.differ));
        let what = entry.id.map_or("that".to_owned(), |id| id.to_string());
        earlier
            .inspect(|earlier| notice(&settings, &format!("{what} is accepted already: {}", earlier.reason)))
            .is_none()
    });

    let what = match entries.first() {
        None => None,
        Some(Acceptance { commit: Some(_), .. }) => Some("the commit".to_owned()),
        Some(Acceptance { differ: Some(_), .. }) => Some("the difference".to_owned()),
        Some(_) => Some(count(entries.len(), "finding")),
    };
    let summary = match what {
        None => "There is nothing new to accept.".to_owned(),
        Some(what) => {
            let text = Accepted::append(&bytes, entries)?;
            Accepted::parse(&name, text.as_bytes())
                .context("cannot add to the file; write its entries as `[[accepted]]` tables")?;
            output::raw(Some(&path), |out| out.write_all(text.as_bytes()))?;
            format!("Accepted {what} in {}; commit that file.", clean(&name))
        }
    };
    output::raw(None, |out| writeln!(out, "{summary}"))?;
    Ok(ExitCode::SUCCESS)
}
