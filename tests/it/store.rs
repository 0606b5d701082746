//! The store: reuse, its views, and faults.

use std::fs;
use std::process::Stdio;

use rusqlite::Connection;

use crate::code::{copy, other};
use crate::support::{Repo, Run};

fn history(releases: usize) -> Repo {
    let repo = Repo::new();
    repo.write("a.c", copy("a")).write("b.c", copy("b")).release("v1.0");
    for minor in 1..releases {
        repo.edit("a.c", &format!("* {}", minor + 1), &format!("* {}", minor + 2))
            .release(&format!("v1.{minor}"));
    }
    repo
}

const SCAN: [&str; 5] = ["scan", "--format", "json", "--db", "../store.sqlite"];

/// A scan with a store of its own, which nothing earlier can have touched.
fn fresh(repo: &Repo, flags: &[&str]) -> String {
    let _ = fs::remove_file(repo.beside("fresh.sqlite"));
    repo.stdout(&[&["scan", "--format", "json", "--db", "../fresh.sqlite"], flags].concat())
}

#[test]
fn a_second_run_does_only_the_new_releases() {
    let repo = history(3);
    assert!(repo.run(&["scan"]).stderr.contains("analysing 3 releases"));
    assert_eq!(repo.run(&["scan"]).stderr, "");
    repo.write("c.c", copy("c")).release("v2.0");
    assert!(repo.run(&["scan"]).stderr.contains("analysing 1 release "));
    repo.stdout(&["scan", "--until", "v1.1"]);
    repo.stdout(&["scan", "--min-tokens", "20"]);
    assert_eq!(repo.run(&["scan"]).stderr, "");
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn a_store_in_the_cache_that_can_only_be_read_costs_a_notice() {
    let repo = history(2);
    repo.stdout(&["scan"]);
    let store = fs::read_dir(repo.cache().join("clonefate")).unwrap().next().unwrap().unwrap().path();
    // File modes do not bind root. A write version past 2 makes the file read-only for any user.
    let mut bytes = fs::read(&store).unwrap();
    bytes[18] = 3;
    fs::write(&store, &bytes).unwrap();
    let run = repo.write("c.c", copy("c")).release("v2.0").run(&SCAN[..3]);
    assert!(run.stderr.contains("this run's work is not kept"), "{run:?}");
    assert_eq!(run.success(), fresh(&repo, &[]));
    assert_eq!(fs::read(&store).unwrap(), bytes);
}

#[test]
fn the_views_show_the_last_scan() {
    let repo = history(2);
    repo.release("v1.2").stdout(&SCAN);
    let store = Connection::open(repo.beside("store.sqlite")).unwrap();
    let rows = |columns: &str, from: &str| {
        let query =
            format!("SELECT group_concat(concat_ws(' ', {columns}), '; ') FROM (SELECT * FROM {from})");
        store.query_row(&query, [], |row| row.get::<_, String>(0)).unwrap()
    };
    assert_eq!(
        rows("name, predecessor, is_tip, files, group_count", "releases ORDER BY 1"),
        "v1.0 0 2 1; v1.1 v1.0 0 2 1; v1.2 v1.1 1 2 1"
    );
    assert_eq!(rows("type, copies", "groups WHERE release = 'v1.2'"), "2 2");
    assert_eq!(
        rows("path, function, start_line, end_line", "fragments WHERE release = 'v1.2'"),
        "a.c a 1 18; b.c b 1 18"
    );
    assert_eq!(rows("release, pattern", "steps ORDER BY 1"), "v1.0 new; v1.1 inconsistent; v1.2 same");
    assert_eq!(rows("release, path, line, reach", "edits"), "v1.1 a.c 10 shared_code");
    assert_eq!(rows("first_order, last_order, releases, alive, harmful", "genealogies"), "0 2 3 1 1");
}

#[test]
fn moved_tags_new_commits_and_other_settings_leave_nothing_stale() {
    let repo = history(4);
    repo.stdout(&SCAN);
    repo.write("c.c", copy("c")).commit("Add a copy");
    assert_eq!(repo.stdout(&SCAN), fresh(&repo, &[]));
    repo.git(&["tag", "--force", "v1.3"]);
    assert_eq!(repo.stdout(&SCAN), fresh(&repo, &[]));
    repo.git(&["tag", "--delete", "v1.1"]);
    assert_eq!(repo.stdout(&SCAN), fresh(&repo, &[]));
    for flags in
        [["--exclude", "b.c"], ["--min-tokens", "500"], ["--granularity", "block"], ["--horizon", "1"]]
    {
        assert_eq!(repo.stdout(&[&SCAN[..], &flags].concat()), fresh(&repo, &flags));
    }
}

#[test]
fn a_file_that_is_no_store_is_left_as_it_is() {
    let repo = history(1);
    let file = repo.beside("store.sqlite");
    Connection::open(&file).unwrap().execute_batch("CREATE TABLE mine (x)").unwrap();
    for content in [fs::read(&file).unwrap(), b"my notes\n".to_vec(), b"\n".to_vec()] {
        fs::write(&file, &content).unwrap();
        assert!(repo.error(&SCAN).contains("is not a clonefate store"));
        assert_eq!(fs::read(&file).unwrap(), content);
    }
}

#[test]
fn a_store_from_a_newer_version_is_refused() {
    let repo = history(1);
    repo.stdout(&SCAN);
    Connection::open(repo.beside("store.sqlite")).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
    assert!(repo.error(&SCAN).contains("format version 99, from a newer clonefate; upgrade"));
}

#[test]
fn damage_is_reported_or_harmless() {
    let repo = history(3);
    let (right, file) = (repo.stdout(&SCAN), repo.beside("store.sqlite"));
    let whole = fs::read(&file).unwrap();
    let mut damaged = vec![whole[..whole.len() / 2].to_vec()];
    for (at, _) in whole.windows(3).enumerate().filter(|(_, text)| text == b"a.c") {
        damaged.push([&whole[..at], b"x", &whole[at + 1..]].concat());
    }
    for page in (4096..whole.len()).step_by(4096) {
        damaged.push([&whole[..page], &[0xa5; 4096], &whole[page + 4096..]].concat());
    }
    let mut reported = 0;
    for bytes in damaged {
        fs::write(&file, bytes).unwrap();
        let run = repo.run(&SCAN);
        let refused =
            run.code == Some(2) && run.stderr.contains("is damaged") && run.stderr.contains("delete it");
        assert!(refused || run.stdout == right, "{run:#?}");
        reported += usize::from(refused);
    }
    assert!(reported > 5);
}

#[test]
fn two_runs_on_one_store_take_turns() {
    let repo = history(12);
    let runs: Vec<String> = std::thread::scope(|scope| {
        let commands = [(); 3].map(|()| repo.command());
        let threads = commands.map(|mut command| scope.spawn(move || Run::of(command.args(SCAN)).success()));
        threads.map(|thread| thread.join().unwrap()).into()
    });
    assert_eq!(runs, vec![fresh(&repo, &[]); 3]);
}

#[test]
fn a_killed_run_is_resumed() {
    let repo = history(1);
    for minor in 1..25 {
        let text: String =
            (0..40).map(|n| other(&format!("f{minor}_{n}")).replace('8', &n.to_string())).collect();
        repo.write("many.c", text).release(&format!("v1.{minor}"));
    }
    let file = repo.beside("store.sqlite");
    for growth in [1, 20_000, 20_000, 60_000] {
        let size = || fs::metadata(&file).map_or(0, |file| file.len());
        let goal = size() + growth;
        let mut run = repo.command().args(SCAN).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while size() < goal && run.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        run.kill().unwrap();
        run.wait().unwrap();
    }
    let resumed = repo.run(&SCAN);
    assert!(!resumed.stderr.contains("analysing 25"));
    assert_eq!(resumed.success(), fresh(&repo, &[]));
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_an_error_and_the_next_run_is_right() {
    let repo = history(30);
    // With the signal ignored, a write past the size limit fails as one on a full disk does.
    let mut limited = std::process::Command::new("sh");
    limited.current_dir(repo.path()).args(["-c", "trap '' XFSZ; ulimit -f 130; exec \"$@\"", "sh"]);
    let run = Run::of(limited.arg(repo.command().get_program()).args(SCAN));
    assert_eq!((run.code, run.stdout.as_str()), (Some(2), ""));
    assert!(run.stderr.contains("free some disk space"), "{run:#?}");
    assert_eq!(repo.stdout(&SCAN), fresh(&repo, &[]));
}

#[test]
fn a_cache_folder_that_cannot_be_written_costs_only_time() {
    let repo = history(2);
    fs::write(repo.cache(), "a file, where a folder should be").unwrap();
    let run = repo.run(&["scan", "--format", "json"]);
    assert!(run.stderr.contains("this run's work is not kept"));
    assert_eq!(run.success(), fresh(&repo, &[]));
    assert!(repo.error(&["scan", "--db", "../cache/store.sqlite"]).contains("cannot be written"));
}
