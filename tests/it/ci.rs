//! The GitHub action's script and the pre-commit hook.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::code::copy;
use crate::support::{Repo, Run};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A project with two copies, the tag `v1.0`, and a fix on `main` that missed one of them.
fn project() -> Repo {
    let repo = Repo::new();
    repo.write("a.c", copy("a")).write("b.c", copy("b")).release("v1.0");
    repo.edit("a.c", "return -1;", "free(buffer);\n            return -1;").commit("Fix a leak");
    repo
}

/// Runs the action on a shallow checkout of `rev`, which is what `actions/checkout` makes by default.
/// Gives the run and the job's summary.
fn action(repo: &Repo, rev: &str, event: &[(&str, &str)]) -> (Run, String) {
    let (checkout, summary) = (repo.beside("checkout"), repo.beside("summary"));
    let _ = fs::remove_dir_all(&checkout);
    fs::write(&summary, "").unwrap();
    let url = format!("file://{}", repo.path().display());
    repo.git(&["clone", "--depth=1", "--branch", rev, &url, "../checkout"]);
    let binaries = Path::new(env!("CARGO_BIN_EXE_clonefate")).parent().unwrap();
    let mut bash = repo.isolated("bash");
    bash.arg(format!("{ROOT}/scripts/action/check.sh"))
        .env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()))
        .env("INPUT_PATH", checkout)
        .env("GITHUB_STEP_SUMMARY", &summary)
        .envs([("DEFAULT_BRANCH", "main"), ("GITHUB_BASE_REF", "main")])
        .env("GITHUB_REF", format!("refs/heads/{rev}"))
        .envs(event.iter().copied());
    (Run::of(&mut bash), fs::read_to_string(summary).unwrap())
}

fn exit_code(repo: &Repo, rev: &str, event: &[(&str, &str)]) -> i32 {
    action(repo, rev, event).0.code.unwrap()
}

#[test]
fn a_push_to_the_main_branch_gets_annotations_and_a_summary() {
    let repo = project();
    let (run, summary) =
        action(&repo, "main", &[("GITHUB_EVENT_NAME", "push"), ("PUSH_BEFORE", &repo.id("v1.0"))]);
    assert!(run.code == Some(1) && run.stdout.starts_with("::error file=b.c,"), "{run:#?}");
    assert!(summary.contains("b.c:"), "{summary}");
    let before = repo.id("main");
    repo.commit("Later work");
    assert_eq!(exit_code(&repo, "main", &[("GITHUB_EVENT_NAME", "push"), ("PUSH_BEFORE", &before)]), 0);
}

#[test]
fn a_tag_is_compared_with_the_previous_release() {
    let repo = project();
    repo.release("v1.1");
    let event = [("GITHUB_EVENT_NAME", "push"), ("GITHUB_REF", "refs/tags/v1.1"), ("INPUT_FAIL_ON", "never")];
    let run = action(&repo, "v1.1", &event).0;
    assert!(run.success().contains("file=b.c,"));
}

#[test]
fn a_branch_answers_for_its_own_commits_only() {
    let repo = project();
    let (fork, main) = (repo.id("v1.0"), repo.id("main"));
    repo.git(&["branch", "base", "v1.0"]);
    repo.checkout("v1.0").branch("topic").write("notes", "").commit("Add notes");
    let head = repo.id("topic");
    repo.git(&["merge", "--no-ff", "-m", "Merge main", "main"]);
    let pull_request = [("GITHUB_EVENT_NAME", "pull_request"), ("PULL_REQUEST_HEAD", &head)];
    assert_eq!(exit_code(&repo, "topic", &pull_request), 0);
    assert_eq!(exit_code(&repo, "topic", &[&pull_request[..], &[("GITHUB_BASE_REF", "base")]].concat()), 1);
    // A checkout without the request's commits must not pass.
    assert_eq!(exit_code(&repo, "main", &pull_request), 2);
    for (base, code) in [(&main, 0), (&fork, 1)] {
        assert_eq!(
            exit_code(&repo, "topic", &[("GITHUB_EVENT_NAME", "merge_group"), ("MERGE_GROUP_BASE", base)]),
            code
        );
    }
    for before in [&head, &"0".repeat(40)] {
        assert_eq!(exit_code(&repo, "topic", &[("GITHUB_EVENT_NAME", "push"), ("PUSH_BEFORE", before)]), 0);
    }
}

#[test]
fn the_hook_runs_for_every_extension_of_every_language() {
    let mut extensions = BTreeSet::new();
    let entries = fs::read_dir(format!("{ROOT}/grammars")).unwrap().map(|entry| entry.unwrap().path());
    for folder in entries.filter(|path| path.is_dir()) {
        let profile = fs::read_to_string(folder.join("profile.toml")).unwrap();
        let profile: toml::Table = profile.parse().unwrap();
        let own = profile["extensions"].as_str().unwrap().split_whitespace();
        extensions.extend(own.map(|extension| extension.replace('+', r"\+")));
    }
    let pattern = format!(r"(?i)\.({})$", Vec::from_iter(extensions).join("|"));
    let hooks = fs::read_to_string(format!("{ROOT}/.pre-commit-hooks.yaml")).unwrap();
    assert!(hooks.contains(&pattern), "the pattern should be {pattern}");
}
