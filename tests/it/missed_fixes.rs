//! The missed fixes of a history: open, closed late, withdrawn, and what the store keeps of them.

use serde_json::Value;

use crate::check::{LEAK, MENDED, apply, findings, open, paths, project, read};
use crate::support::Repo;

/// v1.1 fixes the leak in xml.c, among other commits to the same function.
fn history() -> (Repo, String) {
    let repo = project();
    repo.edit("xml.c", "context->cursor = buffer->content", "context->cursor = (buffer->content)")
        .commit("Add brackets");
    repo.on_day(10).edit("xml.c", LEAK, MENDED).commit("Fix a leak");
    let fix = repo.id("HEAD");
    repo.edit("xml.c", "    return context;", "    /* The caller owns it. */\n    return context;")
        .commit("Comment");
    repo.release("v1.1");
    (repo, fix)
}

#[test]
fn an_open_finding_names_its_commit_and_follows_its_copy() {
    let (repo, fix) = history();
    let checked = findings(&repo, &["check", &fix, "--base", &format!("{fix}^")]);
    let moved =
        open("html_parse").replace("    Buffer *buffer;\n", "    Buffer *buffer;\n    log_debug(size);\n");
    repo.remove("html.c").write("src/web.c", format!("int calls;\n\n{moved}")).on_day(110).release("v1.2");

    let mut found = findings(&repo, &["scan"]);
    found.retain(|finding| finding["level"] != "note");
    assert_eq!(paths(&found), ["src/web.c"]);
    let finding = &found[0];
    let code = |finding: &Value| finding["id"].as_str().unwrap()[..10].to_owned();
    assert_eq!((code(finding), &finding["level"]), (code(&checked[0]), &"error".into()));
    assert_eq!((&finding["made"]["commit"], &finding["made"]["release"]), (&fix.into(), &"v1.1".into()));
    assert_eq!((&finding["missed"]["start_line"], &finding["days"]), (&12.into(), &100.into()));
    assert!(finding["genealogy"].is_string());

    let shown = repo.stdout(&["show", &finding["id"].as_str().unwrap()[..6]]);
    assert!(
        shown.contains("open: for 100 days") && shown.contains("+        context_free(context);"),
        "{shown}"
    );
    assert_eq!(repo.run(&["scan", "--fail-on", "error"]).code, Some(1));
    apply(&repo, &["scan"]);
    assert!(read(&repo, "src/web.c").contains(MENDED));
}

#[test]
fn a_copy_that_catches_up_is_closed_late() {
    let (repo, _) = history();
    repo.on_day(40).edit("html.c", LEAK, MENDED).commit("Fix the same leak");
    repo.edit("html.c", "int size", "int  size").release("v1.2");
    let result = repo.json(&["scan"]);
    assert_eq!(result["findings"], Value::Array(Vec::new()));
    let late = &result["closed_late"][0];
    assert_eq!((&late["days"], &late["closed"]["subject"]), (&30.into(), &"Fix the same leak".into()));
    assert!(repo.stdout(&["scan"]).contains("1 copy caught up, after a median of 30 days"));
    assert_eq!(findings(&repo, &["scan", "--until", "v1.1"]).len(), 1);
}

#[test]
fn a_copy_that_moved_before_it_caught_up_is_closed_late_too() {
    let (repo, _) = history();
    repo.rename("html.c", "web/html.c").commit("Move a reader");
    repo.edit("web/html.c", LEAK, MENDED).commit("Fix the same leak").release("v1.2");
    assert_eq!(repo.json(&["scan"])["closed_late"][0]["missed"]["path"], "web/html.c");
}

#[test]
fn a_finding_ends_when_the_edit_is_undone_or_the_old_code_goes() {
    let undo: fn(&Repo) -> &Repo = |repo| repo.edit("xml.c", MENDED, LEAK);
    for end in [undo, |repo| repo.remove("html.c")] {
        let (repo, _) = history();
        end(&repo).release("v1.2");
        let result = repo.json(&["scan"]);
        assert_eq!([&result["findings"], &result["closed_late"]], [&Value::Array(Vec::new()); 2]);
    }
}

#[test]
fn a_fix_that_is_carried_over_before_the_release_or_made_on_a_side_branch_is_not_open() {
    let repo = project();
    repo.branch("maintenance").edit("xml.c", "+ buffer->used", "+ buffer->used - 1").release("v1.0.1");
    repo.checkout("main").edit("xml.c", LEAK, MENDED).commit("Fix a leak");
    repo.edit("html.c", LEAK, MENDED).on_day(0).commit("Fix it here too");
    repo.on_day(0).release("v1.1");
    assert_eq!(findings(&repo, &["scan"]).len(), 0);
    assert_eq!(findings(&repo, &["scan", "--until", "v1.0.1"]).len(), 1);
}

#[test]
fn a_resumed_scan_gives_what_a_cold_one_does() {
    let (repo, _) = history();
    repo.stdout(&["scan"]);
    repo.write("html.c", format!("int calls;\n{}", open("html_open"))).release("v1.2");
    repo.edit("html.c", "+ buffer->used", "+ buffer->used - 1").commit("Fix an overflow").release("v1.3");
    let resumed = repo.stdout(&["scan", "--format", "json"]);
    assert_eq!(findings(&repo, &["scan"]).len(), 2);
    let cold = repo.beside("cold.db");
    assert_eq!(
        resumed,
        repo.stdout(&["scan", "--format", "json", "--threads", "1", "--db", cold.to_str().unwrap()])
    );
    assert_eq!(resumed, repo.stdout(&["scan", "--format", "json"]));
}

#[test]
fn folders_have_findings_without_commits() {
    let repo = Repo::plain();
    for (release, xml) in [("1.0", open("xml_open")), ("1.1", open("xml_open").replace(LEAK, MENDED))] {
        repo.write(format!("{release}/xml.c"), xml).write(format!("{release}/html.c"), open("html_open"));
    }
    let found = findings(&repo, &["scan", "--releases", "1.0", "1.1"]);
    assert_eq!((&found[0]["made"]["release"], &found[0]["made"]["commit"]), (&"1.1".into(), &Value::Null));
}

#[test]
fn the_label_marks_the_releases_before_a_missed_fix() {
    let (repo, _) = history();
    repo.write("notes.c", "int a;\n").release("v1.2");
    let file = repo.beside("rows.csv");
    repo.stdout(&["export", ".", "--horizon", "1", "-o", file.to_str().unwrap()]);
    let mut rows = csv::Reader::from_path(file).unwrap();
    let column = rows.headers().unwrap().iter().position(|name| name == "label_missed_fix").unwrap();
    let labels: Vec<String> = rows.records().map(|row| row.unwrap()[column].to_owned()).collect();
    assert_eq!(labels, ["1", "0", ""]);
}
