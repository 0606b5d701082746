//! What git's environment says: which repository is meant, and settings that are given by variable.

use std::path::Path;

use git2::{ErrorCode, Repository, RepositoryOpenFlags};

/// Opens the repository that holds a folder. Hooks and scripts name theirs by `GIT_DIR`, which stands for the
/// current folder; any other repository is opened without regard to it. Also says whether the environment applies.
pub(super) fn open(start: &Path) -> Result<(Repository, bool), git2::Error> {
    let no_ceiling: [&Path; 0] = [];
    let plain = || Repository::open_ext(start, RepositoryOpenFlags::CROSS_FS, no_ceiling);
    let is_here =
        std::env::current_dir().and_then(|here| here.canonicalize()).is_ok_and(|here| here == start);
    let opened = || match Repository::open_from_env() {
        Ok(named) if is_here || plain().is_ok_and(|own| own.path() == named.path()) => Ok((named, true)),
        Err(error) if is_here && std::env::var_os("GIT_DIR").is_some() => Err(error),
        _ => Ok((plain()?, false)),
    };
    match opened() {
        Err(error)
            if error.code() == ErrorCode::Owner
                && values("safe.directory").any(|safe| trusts(&safe, start)) =>
        {
            // SAFETY: this sets a flag that libgit2 reads when it opens a repository, and no worker runs yet.
            unsafe { git2::opts::set_verify_owner_validation(false)? };
            opened()
        }
        other => other,
    }
}

fn trusts(safe: &str, start: &Path) -> bool {
    let root = start.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(start);
    safe == "*"
        || root == Path::new(safe)
        || safe.strip_suffix("/*").is_some_and(|parent| root.starts_with(parent))
}

/// The values that `GIT_CONFIG_COUNT` and `git -c` give a setting, the strongest last. libgit2 reads neither.
pub(super) fn values(name: &str) -> impl Iterator<Item = String> + '_ {
    let variable = |name: String| std::env::var(name).ok();
    let count = variable("GIT_CONFIG_COUNT".into()).and_then(|count| count.parse().ok()).unwrap_or(0_usize);
    let counted = (0..count).map_while(move |at| {
        variable(format!("GIT_CONFIG_KEY_{at}")).zip(variable(format!("GIT_CONFIG_VALUE_{at}")))
    });
    let words =
        variable("GIT_CONFIG_PARAMETERS".into()).and_then(|text| shlex::split(&text)).unwrap_or_default();
    let given = words
        .into_iter()
        .filter_map(|word| word.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())));
    counted.chain(given).filter(move |(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}
