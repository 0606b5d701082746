//! What `check` takes as the change, and that it never passes in silence.

use crate::check::{LEAK, MENDED, findings, open, paths, project, read};
use crate::support::{Repo, Run};

const LAST_COMMIT: [&str; 4] = ["check", "HEAD", "--base", "HEAD^"];

#[test]
fn code_that_is_added_copied_and_half_fixed_within_a_release_counts() {
    let repo = Repo::new();
    repo.write("main.c", "int main(void) { return 0; }\n").release("v1.0");
    repo.write("xml.c", open("xml_open")).write("html.c", open("html_open")).commit("Add two readers");
    repo.edit("xml.c", LEAK, MENDED).commit("Fix a leak");
    for command in ["check", "scan"] {
        assert_eq!(paths(&findings(&repo, &[command])), ["html.c"]);
    }
}

#[test]
fn a_fix_to_both_copies_is_no_finding() {
    let repo = project();
    repo.edit("xml.c", LEAK, MENDED).edit("html.c", LEAK, MENDED).commit("Fix a leak");
    assert_eq!(findings(&repo, &LAST_COMMIT).len(), 0);
}

#[test]
fn deleting_a_copy_that_had_the_fix_hides_nothing() {
    let repo = project();
    repo.write("old.c", open("old_open").replace(LEAK, MENDED)).release("v1.1");
    repo.edit("xml.c", LEAK, MENDED).commit("Fix a leak").remove("old.c").commit("Drop the old reader");
    assert_eq!(repo.run(&["check"]).code, Some(1));
}

#[test]
fn an_untracked_file_does_not_hide_a_release() {
    let repo = project();
    repo.edit("xml.c", LEAK, MENDED).commit("Fix a leak").tag("v1.1");
    repo.write("version.h", "#define VERSION 11\n");
    assert_eq!(paths(&findings(&repo, &["check"])), ["html.c"]);
}

#[test]
fn gits_variables_name_the_index_and_the_repository() {
    let (repo, other) = (project(), project());
    let index = repo.beside("index");
    std::fs::copy(repo.path().join(".git/index"), &index).unwrap();
    repo.edit("xml.c", LEAK, MENDED);
    Run::of(repo.isolated("git").env("GIT_INDEX_FILE", &index).args(["add", "xml.c"])).success();
    assert_eq!(findings(&repo, &["check", "--staged"]).len(), 0);
    let staged = ["check", "--staged", "--fail-on", "note"];
    assert_eq!(Run::of(repo.command().env("GIT_INDEX_FILE", &index).args(staged)).code, Some(1));
    repo.commit("Fix a leak");
    assert_eq!(
        Run::of(other.command().env("GIT_DIR", repo.path().join(".git")).args(LAST_COMMIT)).code,
        Some(1)
    );
}

#[test]
fn a_change_scores_the_same_staged_and_committed_whatever_comments_change_beside_it() {
    let repo = project();
    let year = |year: u32| {
        (0..40).for_each(|at| _ = repo.write(format!("x{at}.c"), format!("/* {year} */\nint v{at};\n")))
    };
    year(2020);
    repo.release("v1.1").edit("xml.c", LEAK, MENDED);
    year(2021);
    repo.git(&["add", "--all"]);
    let staged = findings(&repo, &["check", "--staged"]);
    repo.commit("Update the year");
    assert_eq!(findings(&repo, &LAST_COMMIT)[0]["score"], staged[0]["score"]);
}

#[test]
fn concluding_a_merge_is_not_blamed_for_the_other_side() {
    let repo = project();
    repo.branch("topic").write("notes.txt", "topic").commit("Take notes");
    repo.checkout("main").edit("xml.c", LEAK, MENDED).commit("Fix a leak").checkout("topic");
    repo.git(&["merge", "--no-commit", "main"]);
    assert_eq!(findings(&repo, &["check", "--staged"]).len(), 0);
}

#[test]
fn a_crowd_of_copies_is_a_finding() {
    let repo = project();
    (0..150).for_each(|at| _ = repo.write(format!("h{at}.c"), open(&format!("h{at}_open"))));
    repo.release("v1.1").edit("xml.c", LEAK, MENDED).commit("Fix a leak");
    assert_eq!(findings(&repo, &LAST_COMMIT).len(), 151);
}

#[test]
fn a_pass_says_what_was_not_compared() {
    let repo = project();
    repo.edit("xml.c", LEAK, MENDED).write("tool.rb", "puts 1\n").commit("Fix a leak");
    for [rev, base] in [["HEAD", "main"], ["HEAD^", "HEAD"]] {
        let run = repo.run(&["check", rev, "--base", base, "--format", "github"]);
        assert!(run.code == Some(0) && run.stderr.contains("nothing"), "{run:#?}");
    }
    let text = repo.stdout(&["check", "--exclude", "xml.c"]);
    assert!(text.contains("Not checked") && text.contains("xml.c") && text.contains("tool.rb"), "{text}");
}

#[test]
fn a_fix_that_was_ported_forward_to_one_copy_is_not_reported_backwards() {
    let repo = project();
    repo.branch("stable").edit("xml.c", LEAK, MENDED).edit("html.c", LEAK, MENDED).release("v1.0.1");
    repo.checkout("main").edit("xml.c", LEAK, MENDED).commit("Fix a leak").release("v1.1.0");
    let found = findings(&repo, &["check", "v1.1.0"]);
    assert_eq!((paths(&found), &found[0]["made"]["commit"]), (vec!["html.c"], &repo.id("HEAD^").into()));
}

#[test]
fn staged_work_is_judged_by_the_staged_acceptances() {
    let repo = project();
    repo.edit("xml.c", LEAK, MENDED).git(&["add", "xml.c"]);
    let id = findings(&repo, &["check", "--staged"])[0]["id"].clone();
    repo.stdout(&["accept", id.as_str().unwrap(), "--reason", "meant"]);
    assert_eq!(findings(&repo, &["check", "--staged"]).len(), 1);
    repo.git(&["add", "--all"]);
    assert_eq!(findings(&repo, &["check", "--staged"]).len(), 0);
}

#[test]
fn a_commit_or_a_difference_is_accepted_once_and_a_wrong_id_never() {
    let ways: [&[&str]; 3] =
        [&["--commit", "HEAD"], &["--differ", "xml.c", "*tml.c"], &["--differ", "html_open", "xml_open"]];
    for way in ways {
        let repo = project();
        repo.edit("xml.c", LEAK, MENDED).commit("Fix a leak");
        assert!(repo.error(&["accept", "f000000000000", "--reason", "typo"]).contains("has no finding"));
        repo.stdout(&[&["accept", "--reason", "meant"], way].concat());
        assert!(read(&repo, "clonefate-accepted.toml").contains("meant"));
        assert_eq!(findings(&repo, &["check"]).len() + findings(&repo, &["scan"]).len(), 0, "{way:?}");
    }
}

#[test]
fn an_acceptance_survives_a_renamed_function() {
    let repo = project();
    repo.edit("xml.c", LEAK, MENDED).commit("Fix a leak").stdout(&["accept", "--all"]);
    repo.edit("html.c", "html_open", "web_start").commit("Rename");
    assert_eq!(findings(&repo, &["scan"]).len(), 0);
}
