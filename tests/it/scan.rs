//! What `scan` and `show` print.

use std::process::{Command, Stdio};

use crate::code::copy;
use crate::support::{Repo, Run};

fn demo() -> Repo {
    let repo = Repo::plain();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/demo/build.sh");
    Run::of(Command::new("sh").arg(script).arg(repo.path())).success();
    repo
}

#[test]
fn the_demo_fits_a_screen_and_its_last_command_works() {
    let repo = demo();
    let screen = repo.stdout(&["scan", "--min-tokens", "40"]);
    assert!(screen.starts_with("project: 8 releases, v1.0 (2021-02-01) to v2.3 (2024-04-22)\n"), "{screen}");
    assert!(screen.contains("2 consistent, 3 inconsistent, 1 late propagation"), "{screen}");
    assert!(screen.lines().count() <= 50, "{screen}");
    let command = screen.lines().last().unwrap().strip_prefix("Look closer: clonefate ").unwrap();
    assert!(command.ends_with("--min-tokens 40"));
    assert!(repo.stdout(&command.split(' ').collect::<Vec<_>>()).contains("_load"));
}

#[test]
fn show_draws_the_timeline_with_its_edits() {
    let repo = demo();
    let scan = repo.json(&["scan"]);
    let all = scan["genealogies"].as_array().unwrap();
    let palette = all.iter().find(|found| found["fragments"][0]["function"] == "bmp_read_palette").unwrap();
    insta::assert_snapshot!(repo.stdout(&["show", &palette["genealogy"].as_str().unwrap()[..6]]));
    assert!(repo.error(&["show", "g0000"]).contains("has no genealogy or finding `g0000`"));
    assert!(repo.error(&["show", "g"]).contains("4 ids start with `g`"));
}

#[test]
fn a_findings_patch_closes_it() {
    let repo = demo();
    let findings = repo.json(&["scan"])["findings"].clone();
    let id = findings[0]["id"].as_str().unwrap();
    repo.write("../one.patch", repo.stdout(&["show", id, "--format", "patch"]))
        .git(&["apply", "../one.patch"]);
    let left = repo.on_day(2000).commit("Carry the fix over").json(&["scan"])["findings"].clone();
    assert_eq!(left.as_array().unwrap().len(), findings.as_array().unwrap().len() - 1);
    assert!(repo.error(&["show", id, "--format", "patch"]).contains("has no patch"));
}

#[test]
fn release_folders_are_a_history_too() {
    let repo = Repo::plain();
    repo.write("1.0/a.c", copy("a") + &copy("b"))
        .write("1.1/a.c", copy("a").replace("* 2", "* 3") + &copy("b"));
    let scan = repo.json(&["scan", "--releases", "1.0", "1.1"]);
    assert_eq!(scan["patterns"]["inconsistent"], 1);
    let id = scan["genealogies"][0]["genealogy"].as_str().unwrap();
    assert!(repo.stdout(&["show", id, "--releases", "1.0", "1.1"]).contains("+ sum += list->weight * 3;"));
    repo.write("1.1/a.c", copy("a") + &copy("b"));
    assert_eq!(repo.json(&["scan", "--releases", "1.0", "1.1"])["patterns"]["inconsistent"], 0);
}

#[test]
fn an_empty_result_says_why() {
    let repo = Repo::new();
    assert!(repo.stdout(&["scan"]).contains("no commits"));
    assert_eq!(repo.json(&["scan"])["genealogies"], serde_json::json!([]));
    repo.write("notes.txt", "hello").release("v1.0");
    assert!(repo.stdout(&["scan"]).contains("No source in a supported language: C, C++"));
    let repo = Repo::new();
    repo.write("a.c", copy("a") + &copy("b")).release("v1.0");
    assert!(repo.stdout(&["scan"]).contains("One release has no history to follow."));
}

#[test]
fn wrong_input_is_named() {
    assert!(Repo::plain().error(&["scan"]).contains("--releases"));
    assert!(demo().error(&["scan", "--until", "v7"]).contains("`v7`"));
}

#[cfg(unix)]
#[test]
fn control_characters_never_reach_the_terminal() {
    let repo = Repo::new();
    let path = "a\x1b]0;title\x07.c";
    repo.write(path, copy("a") + &copy("b")).release("v1.0");
    repo.edit(
        path,
        "            return -1;",
        "            free(buffer); /* \x1b[2J */\n            return -1;",
    );
    repo.commit("Fix a \x1b[2J leak").tag("v1.1");
    let id = repo.json(&["scan"])["genealogies"][0]["genealogy"].as_str().unwrap().to_owned();
    for command in [&["scan"][..], &["clones"], &["show", &id], &["clones", "--format", "bigcloneeval"]] {
        let printed = Run::of(repo.command().env("CLICOLOR_FORCE", "1").args(command)).success();
        assert!(
            printed.contains("\\u{1b}]0;title") && !printed.contains("\x1b]") && !printed.contains("\x1b[2J"),
            "{printed}"
        );
    }
    let plain = Run::of(repo.command().env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1").arg("scan")).success();
    assert!(!plain.contains('\x1b'));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let repo = demo();
    for command in
        [&["scan", "-q"][..], &["scan", "-q", "--format", "json"], &["clones", "--format", "bigcloneeval"]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(repo.command().args(command).stdout(Stdio::from(writer)));
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
    }
}
