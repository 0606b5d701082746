//! The page of `upstream`, in a browser.

use std::path::PathBuf;

use crate::browser::Browser;
use crate::html::{assert_quiet, report};
use crate::html_reading::{PHONE, unreadable};
use crate::support::Repo;
use crate::upstream::{BOUND, library};

const SUBJECTS: &str = "td.main > a";

/// A stable branch that lacks a vulnerability's fix and its follow-up, and has half of another fix.
fn stable() -> Repo {
    let repo = library();
    repo.git(&["remote", "add", "origin", "https://github.com/acme/library.git"]);
    repo.edit("xml.c", "context_free(context);", "context_free(context, 1);").commit("Fix the leak's fix");
    repo.checkout("v1.0").branch("stable").edit("sum.c", BOUND.0, BOUND.1).commit("Prepare 1.0.1");
    repo
}

fn page_of(repo: &Repo) -> PathBuf {
    report(repo, &["upstream", "--from", "main"])
}

#[test]
fn commits_are_listed_most_needed_first_and_a_partial_backport_stands_out() {
    let Some(mut page) = Browser::start() else { return };
    let repo = stable();
    let (file, result) = (page_of(&repo), repo.json(&["upstream", "--from", "main"]));
    page.open(&file, "");
    assert_eq!(page.text("h1"), "1 upstream commit is lacking, and 1 backported only in part");
    assert_eq!(page.text(".eyebrow .tag"), "✕ failed");
    assert_eq!(page.texts(".counts a"), ["1lacking", "1partial", "0present", "3absent"]);
    assert_eq!(page.texts(SUBJECTS), [0, 1].map(|at| result["commits"][at]["subject"].as_str().unwrap()));
    let (first, follow_up) = (page.texts("td .detail").remove(0), repo.id("main"));
    for part in ["CVE-2020-12345", "xml.c:", &format!("take with {}", &follow_up[..10])] {
        assert!(first.contains(part), "{part} in {first}");
    }
    assert_eq!(page.texts(".incomplete li > a"), ["Fix two overflows"]);
    let shades = "[...document.querySelectorAll('tbody tr')].map(e => getComputedStyle(e).backgroundColor)";
    let shades = page.eval(shades);
    assert_ne!(shades[0], shades[1]);

    assert_eq!(page.click(".counts a:last-child").texts(SUBJECTS).len(), 3);
    assert_eq!(page.open(&file, "").enter("#type-q", "cve-2020").texts(SUBJECTS), ["Fix a leak"]);
    assert_eq!(page.open(&file, "#/?path=sum.c").texts(SUBJECTS), ["Fix two overflows"]);
    page.resize(PHONE).open(&file, "");
    assert_eq!(unreadable(&mut page, "td, .counts a, .path"), [""; 0]);
    assert_quiet(&mut page);
}

#[test]
fn a_commit_has_its_places_its_follow_up_its_patch_and_a_command_that_accepts_it() {
    let Some(mut page) = Browser::start() else { return };
    let repo = stable();
    page.open(&page_of(&repo), "").click(SUBJECTS);
    assert_eq!(page.texts("h2")[..2], ["1 place that lacks it", "Take it with"]);
    assert_eq!(page.texts(SUBJECTS), ["Fix the leak's fix"]);
    let link = format!("https://github.com/acme/library/commit/{}", repo.id("main~4"));
    assert_eq!(page.eval("document.querySelector('.facts a').href"), link);
    let patch = page.eval("decodeURIComponent(document.querySelector('.remedy [download]').href)");
    assert!(patch.as_str().unwrap().contains("+        context_free(context"), "{patch}");
    assert_eq!(page.click(".tasks h3 a").click(".facts a").text("h1"), "Fix a leak");

    let words = shlex::split(&page.type_into("#reason", "not reachable").text(".accept code")).unwrap();
    repo.stdout(&words[1..].iter().map(String::as_str).collect::<Vec<_>>());
    page.open(&page_of(&repo), "");
    assert_eq!(page.text("h1"), "1 upstream commit is backported only in part");
    page.click(".counts [href$=accepted]").click(SUBJECTS);
    assert!(page.text(".lead").ends_with("not reachable") && page.texts(".remedy").is_empty());
    assert_quiet(&mut page);
}
