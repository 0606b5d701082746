//! The files in `fixtures/released`, which version 0.1.0 wrote for the history below, still open.

use rusqlite::Connection;

use crate::check::{LEAK, MENDED, findings, open, paths};
use crate::support::Repo;

fn history() -> Repo {
    let repo = Repo::new();
    for name in ["xml", "html", "sgml"] {
        repo.write(format!("{name}.c"), open(&format!("{name}_open")));
    }
    repo.release("v1.0").edit("xml.c", LEAK, MENDED).commit("Fix a leak").release("v1.1");
    repo
}

#[test]
fn an_acceptance_of_version_1_silences_its_own_finding_also_after_lines_have_shifted() {
    let repo = history();
    let open = |args: &[&str]| paths(&findings(&repo, args)).join(" ");
    assert_eq!(open(&["scan"]), "html.c sgml.c");
    repo.write("clonefate-accepted.toml", include_str!("../../fixtures/released/accepted-1.toml"));
    assert_eq!(open(&["check", "--base", "v1.0"]), "html.c");

    repo.commit("Accept a copy").edit(
        "sgml.c",
        "Context *sgml",
        &format!("{}Context *sgml", "\n".repeat(30)),
    );
    repo.commit("Make room");
    assert_eq!([open(&["scan"]), open(&["check", "--base", "v1.0"])], ["html.c"; 2]);

    let id = findings(&repo, &["scan"])[0]["id"].clone();
    repo.stdout(&["accept", id.as_str().unwrap(), "--reason", "meant"]);
    assert_eq!(open(&["scan"]), "");
}

#[test]
fn a_store_of_version_1_is_migrated() {
    let repo = history();
    let file = repo.beside("old.sqlite");
    std::fs::write(&file, include_bytes!("../../fixtures/released/store-1.sqlite")).unwrap();
    let rows = || {
        let store = Connection::open(&file).unwrap();
        ["releases", "groups", "fragments", "genealogies", "steps", "missed_fixes", "edits"].map(|view| {
            store.query_row(&format!("SELECT count(*) FROM {view}"), [], |row| row.get::<_, u32>(0)).unwrap()
        })
    };
    let before = rows();
    assert!(!before.contains(&0), "{before:?}");
    drop(
        clonefate::open_store(&clonefate::Source::repository(&repo.path()).unwrap(), Some(&file), &|_| {})
            .unwrap(),
    );
    assert_eq!(rows(), before);
    assert_eq!(repo.json(&["scan", "--db", file.to_str().unwrap()]), repo.json(&["scan"]));
    assert_eq!(rows(), before);
}
