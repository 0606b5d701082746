//! The page as a reader meets it: it says what is so, can be read at any width, and keeps their place.

use std::path::PathBuf;

use crate::browser::Browser;
use crate::code::{copy, other};
use crate::html::{LEAK, assert_quiet, project, report};
use crate::support::Repo;

pub const PHONE: u32 = 390;
const FOCUS: &str = "document.activeElement";

/// A guard that has nothing to do with [`LEAK`].
const GUARD: (&str, &str) = ("    flush(", "    if (!buffer)\n        return 0;\n    flush(");

/// The texts of the elements that a selector finds and that are hidden, cut short or off the screen.
pub fn unreadable(page: &mut Browser, selector: &str) -> Vec<String> {
    assert!(!page.texts(selector).is_empty(), "there is no {selector}");
    let test = "!e.checkVisibility() || e.scrollWidth > e.clientWidth + 1 && e.clientWidth > 0 \
        || e.getBoundingClientRect().right > innerWidth";
    let found =
        format!("[...document.querySelectorAll({selector:?})].filter(e => {test}).map(e => e.textContent)");
    serde_json::from_value(page.eval(&found)).unwrap()
}

/// A scan in which one fix missed `copies` copies, each in a file of its own.
fn missed_by(copies: usize) -> (Repo, PathBuf) {
    let repo = Repo::new();
    (0..=copies).for_each(|at| _ = repo.write(format!("src/f{at:02}.c"), copy(&format!("total_{at:02}"))));
    repo.release("v1.0").edit("src/f00.c", LEAK.0, LEAK.1).commit("Fix a memory leak").tag("v1.1");
    let file = report(&repo, &["scan"]);
    (repo, file)
}

#[test]
fn a_check_leads_with_its_result_what_fails_and_a_remedy_that_works() {
    let Some(mut page) = Browser::start() else { return };
    let repo = project();
    page.open(&report(&repo, &["check", "v1.1", "--fail-on", "never"]), "");
    assert_eq!((page.text("h1").as_str(), page.texts(".remedy").len()), ("Not gated, with 1 error", 0));
    assert_eq!(page.open(&report(&repo, &["check", "v1.2"]), "").text("h1"), "Passed, with nothing checked");

    page.open(&report(&repo, &["check", "v1.1"]), "");
    assert_eq!(page.text("h1"), "Failed on 1 error");
    assert_eq!(
        page.texts("h2")[..3],
        ["What fails the gate", "Either carry the edits over", "Or accept the copies"]
    );
    assert_eq!(page.eval("document.querySelector('.remedy').getBoundingClientRect().bottom < 800"), true);
    let patch = page.eval("decodeURIComponent(document.querySelector('.remedy [download]').href)");
    assert!(patch.as_str().unwrap().ends_with(&repo.run(&["check", "v1.1", "--format", "patch"]).stdout));

    let reason = "it's $(not) a `leak`";
    assert_eq!(page.texts(".accept button:disabled").len(), 1);
    let words = shlex::split(&page.type_into("#reason", reason).text(".accept code")).unwrap();
    assert_eq!(page.texts(".accept button:disabled").len(), 0);
    repo.stdout(&words[1..].iter().map(String::as_str).collect::<Vec<_>>());
    assert!(std::fs::read_to_string(repo.path().join("clonefate-accepted.toml")).unwrap().contains(reason));

    page.open(&report(&repo, &["check", "v1.1"]), "");
    assert_eq!(page.text("h1"), "Passed: every missed fix is accepted");
    assert!(page.text(".lead").contains("1 copy still holds the old code"));
    assert!(!page.click("tbody a").text("main").contains("git apply"));
    assert_eq!(page.text(".verdict"), format!("Accepted: {reason}"));
    assert_quiet(&mut page);
}

#[test]
fn a_check_names_what_it_did_not_look_at_and_why_there_is_no_patch() {
    let Some(mut page) = Browser::start() else { return };
    let repo = Repo::new();
    repo.write("a.c", copy("total_a"))
        .write("b.c", copy("total_b"))
        .write("tests/c.c", copy("total_c"))
        .release("v1.0");
    repo.edit("tests/c.c", LEAK.0, LEAK.1).release("v1.1");
    assert_eq!(page.open(&report(&repo, &["check", "v1.1"]), "").text("h1"), "Passed, with nothing checked");
    assert!(page.texts(".notes li")[0].contains("tests/c.c"));
    page.open(&report(&repo, &["check", "v1.1", "--base", "v1.1"]), "");
    assert_eq!(page.texts(".verdict").len(), 1, "{}", page.text("main"));

    // The copy has no such parameter.
    repo.edit("a.c", "int limit)", "int limit, int spare)").release("v1.2");
    repo.edit("a.c", "> limit)", "> limit + spare)").commit("Fix an overflow").tag("v1.3");
    let check = ["check", "v1.3", "--fail-on", "note"];
    let why = repo.json(&check)["findings"][0]["no_patch"].as_str().unwrap().replace('`', "");
    assert!(page.open(&report(&repo, &check), "").text(".remedy").contains(&why));
    assert!(page.click(".tasks h3 a").text("main").contains(&format!("There is no patch: {why}.")));
    assert_quiet(&mut page);
}

#[test]
fn each_edit_names_the_copies_that_lack_it() {
    let Some(mut page) = Browser::start() else { return };
    let repo = Repo::new();
    ["a", "b", "c"]
        .iter()
        .for_each(|name| _ = repo.write(format!("{name}.c"), copy(&format!("total_{name}"))));
    repo.release("v1.0").edit("a.c", LEAK.0, LEAK.1).edit("b.c", LEAK.0, LEAK.1);
    repo.edit("a.c", GUARD.0, GUARD.1).edit("c.c", GUARD.0, GUARD.1).release("v1.1");
    page.open(&report(&repo, &["scan"]), "#/genealogies").click("tbody a");
    let reaches = page.texts(".changes > :first-child .reach");
    assert_eq!(reaches, ["C", "B"].map(|lane| format!("Not in {lane}, though the code was shared")));
    assert_quiet(&mut page);
}

#[test]
fn a_scan_that_read_no_source_says_so_in_every_view() {
    let Some(mut page) = Browser::start() else { return };
    let repo = Repo::new();
    repo.write("a.rb", "1").release("v1.0").write("a.rb", "2").release("v1.1");
    assert_eq!(page.open(&report(&repo, &["scan"]), "").text("h1"), "No source file was read");
    for tab in ["fixes", "genealogies", "risk"] {
        assert_eq!(
            page.click(&format!("#tabs [href='#/{tab}']")).text(".empty strong"),
            "No source file was read"
        );
    }
    assert_quiet(&mut page);
}

#[test]
fn the_overview_gives_reasons_and_a_closed_finding_can_be_found() {
    let Some(mut page) = Browser::start() else { return };
    let repo = project();
    repo.edit("src/b.c", LEAK.0, LEAK.1).commit("Fix the other leak").tag("v1.4");
    repo.edit("src/a.c", GUARD.0, GUARD.1).commit("Fix a crash");
    repo.tag("v1.5");
    let (file, scan) = (report(&repo, &["scan"]), repo.json(&["scan"]));
    assert!(page.open(&file, "").text(".lead").contains("1 missed fix was closed late, after 4 days"));
    let reason = scan["findings"][0]["reasons"][0].as_str().unwrap().replace('`', "");
    assert!(page.texts(".tasks .reasons")[0].to_lowercase().contains(&reason.to_lowercase()));

    let late = scan["closed_late"][0]["id"].as_str().unwrap();
    page.open(&file, "#/fixes").enter("#type-q", late);
    assert_eq!(page.texts("tbody .tag")[1..], ["closed late"]);
    let place = page.text("tbody .path");
    assert_eq!(page.enter("#type-q", &place).texts("tbody .path"), [place]);
    assert_eq!(page.enter("#type-q", "src/b.c:1").texts("tbody tr").len(), 0);
    for level in ["error", "warning", "note"] {
        let found = scan["findings"].as_array().unwrap().iter().filter(|one| one["level"] == level).count();
        let shown = page.open(&file, "#/fixes").enter("#choose-level", level).texts("td.level");
        assert!(shown.len() == found && shown.iter().all(|tag| tag.ends_with(level)), "{level}: {shown:?}");
    }

    let repo = Repo::new();
    repo.write("a.c", copy("total_a").replace("    flush(", "    tune(1);\n    flush("))
        .write("b.c", copy("total_b"));
    repo.release("v1.0").edit("a.c", "tune(1)", "tune(2)").release("v1.1");
    assert_eq!(
        page.open(&report(&repo, &["scan"]), "").text("td.wraps"),
        "Changed inconsistently once, in v1.1."
    );
    assert_quiet(&mut page);
}

#[test]
fn a_step_shows_all_that_happened_to_each_copy() {
    let Some(mut page) = Browser::start() else { return };
    let repo = Repo::new();
    ["a", "b", "c", "d", "e"]
        .iter()
        .for_each(|name| _ = repo.write(format!("{name}.c"), copy(&format!("total_{name}"))));
    repo.release("v1.0").edit("a.c", LEAK.0, LEAK.1).edit("b.c", GUARD.0, GUARD.1);
    repo.rename("c.c", "moved.c").edit("moved.c", "* 2", "* 3").release("v1.1");
    let growth =
        "    for (int x = 0; x < 8; x++) { grid[x][x] = x ? -scale : grid[0][x] / scale; }\n".repeat(3);
    for file in ["d.c", "e.c"] {
        repo.edit(file, "    flush(", &format!("{growth}    flush("));
    }
    repo.release("v1.2");
    let file = report(&repo, &["scan"]);

    page.open(&file, "#/genealogies?path=c.c");
    assert_eq!(page.text("tbody .main .detail"), "c.c (earlier), a.c and 2 others");
    assert!(page.text(".status").contains("0 copies in that path today"));
    page.click("tbody a").click("#step-1");
    assert_eq!(
        page.texts(".step .legend li"),
        ["Moved or renamed: C", "Edited: A, B and C", "Lacks an edit: A to E"]
    );
    assert_eq!(page.texts("#step-1 .glyph.lacks").len(), 5);
    assert_eq!(page.text(".shift"), "C c.c became moved.c");

    let legend = page.click("#step-2").texts(".step .legend li");
    assert_eq!((legend[0].as_str(), legend[2].as_str()), ("Edited: D and E", "Leaves the group: D and E"));
    assert!(legend[3].starts_with("D and E went to g"), "{legend:?}");
    assert_eq!(page.texts("#step-2 .glyph.left").len(), 2);

    let id = page.eval("location.hash.split(/[/?]/)[2]");
    let text = repo.stdout(&["show", id.as_str().unwrap()]);
    for row in ["  A  B  C   D  E\n", "  ●○ ●○ →●○ ○  ○   v1.1", "  ○  ○  ○   ●╯ ●╯  v1.2"]
    {
        assert!(text.contains(row), "{row} in {text}");
    }
    assert_quiet(&mut page);
}

#[test]
fn a_diff_has_a_gutter_for_each_version_and_marks_no_unchanged_line() {
    let Some(mut page) = Browser::start() else { return };
    let repo = Repo::new();
    repo.write("a.c", copy("total_a")).write("b.c", copy("total_b")).release("v1.0");
    repo.edit("a.c", "int total_a", "\n\nint total_a").edit("a.c", "> limit) {", ">= limit) {");
    repo.edit("a.c", LEAK.0, LEAK.1).commit("Fix the limit").tag("v1.1");
    page.open(&report(&repo, &["scan"]), "#/fixes").click("tbody a");
    assert_eq!(page.texts(".sides .removed .gutter"), ["7", ""]);
    assert_eq!(page.texts(".sides .added .gutter")[..2], ["", "9"]);
    assert_eq!(page.texts(".sides .path"), ["a.c:9", "b.c:7"]);
    assert_eq!(page.texts(".sides .lacking .gutter"), ["7"]);
    assert_eq!(page.texts(".sides .anchor code").concat().trim(), "return -1;");
    assert_eq!(page.texts(".line:not(.added, .removed, .lacking) mark").len(), 0);
    assert_quiet(&mut page);
}

#[test]
fn long_names_keep_what_tells_them_apart_at_every_width() {
    let Some(mut page) = Browser::start() else { return };
    let repo = Repo::new();
    let folder = "src/main/native/org/acme/storage/engine/internal";
    let file = |kind: &str| format!("{folder}/AbstractConcurrentResourceCollection{kind}Writer.cpp");
    let overload = |list: &str| copy("total").replace("struct node *list", &format!("{list} *list"));
    repo.write(file("Disk"), overload("Chain") + &overload("Ring"));
    repo.write(file("Net"), overload("Chain")).release("storage-engine-parent-2.9.1");
    repo.edit(&file("Net"), LEAK.0, LEAK.1).commit("Fix a memory leak").tag("storage-engine-parent-2.10.0");
    let scan = report(&repo, &["scan"]);
    for width in [1280, 950, PHONE] {
        page.resize(width).open(&scan, "#/fixes");
        assert_eq!(unreadable(&mut page, "td, td .path"), [""; 0], "{width}");
        assert!(page.click("tbody a").text(".facts .path").starts_with(&file("Disk")));
        assert_eq!(unreadable(&mut page, ".path"), [""; 0], "{width}");

        page.open(&scan, "#/genealogies");
        assert_eq!(page.text("td[data-label=Copies]"), "3");
        assert_eq!(unreadable(&mut page, "td"), [""; 0], "{width}");
        assert_eq!(page.click("tbody a").texts(".stop .head b"), ["…2.9.1", "…2.10.0"]);
        let files = page.texts(".lane .file");
        assert!(
            files[0].contains("Disk") && files[1].ends_with(":19") && files[2].contains("Net"),
            "{files:?}"
        );
        assert_eq!(unreadable(&mut page, ".lane .file .clipped"), [""; 0], "{width}");
        assert!(
            page.texts(".lane code")[1].contains("Ring")
                && page.texts("#choose-with option")[1].contains("Ring")
        );
    }
    assert_quiet(&mut page);
}

#[test]
fn any_two_copies_are_compared_and_a_phone_gets_one_diff() {
    let Some(mut page) = Browser::start() else { return };
    let repo = Repo::new();
    (0..9).for_each(|at| _ = repo.write(format!("f{at}.c"), copy(&format!("total_{at}"))));
    repo.edit("f7.c", LEAK.0, LEAK.1).edit("f8.c", LEAK.0, LEAK.1).edit("f8.c", "* 2", "* 3").release("v1.0");
    page.open(&report(&repo, &["scan"]), "#/genealogies").click("tbody a");
    page.enter("#choose-copy", "I").enter("#choose-with", "H");
    assert_eq!(page.texts(".comparison mark"), ["total_8", "total_7", "3", "2"]);
    page.enter("#choose-with", "B");
    assert_eq!(page.texts(".pair > :first-child mark:not(.renamed)"), ["free(buffer);"]);

    assert_eq!(page.resize(PHONE).texts(".pair").len(), 0);
    assert_eq!(page.texts(".line:is(.only-0, .only-1) .sign"), ["I", "B", "I", "I", "B"]);
    assert_eq!(unreadable(&mut page, ".comparison .line, .comparison .path"), [""; 0]);
    assert_quiet(&mut page);
}

#[test]
fn what_is_folded_away_or_counted_otherwise_is_said() {
    let Some(mut page) = Browser::start() else { return };
    let (_repo, file) = missed_by(8);
    page.open(&file, "#/genealogies").click("tbody a");
    assert_eq!(
        (page.text(".step summary").as_str(), page.texts(".step .callout").len()),
        ("5 more missed fixes", 8)
    );
    assert_eq!(page.open(&file, "").text("td[data-label=Copies] a").lines().count(), 8);
    let status = page.open(&file, "#/genealogies?path=src/").text(".status");
    assert!(status.starts_with("1 genealogy. It has 9 copies in that path today."), "{status}");

    // A history with a backtest takes long to script, so the page is given one.
    let bins = r#""calibration":[{"predicted":0.1,"observed":0.1,"rows":332},{"predicted":0.9,"observed":0,"rows":1}]"#;
    let text = std::fs::read_to_string(&file).unwrap();
    std::fs::write(
        &file,
        text.replace(r#""calibration":[]"#, bins)
            .replace(r#"roc":[]"#, r#"roc":[[0,0],[1,1]]"#)
            .replace(r#""auc":null"#, r#""auc":0.7"#),
    )
    .unwrap();
    page.open(&file, "#/risk");
    let radii = page.eval("[...document.querySelectorAll('.plot .apart .dot')].map(e => e.r.baseVal.value)");
    assert!(radii[0].as_f64().unwrap() > 5.0 * radii[1].as_f64().unwrap(), "{radii}");
    assert!(page.text(".verdict").contains("AUC is the chance that"));
    assert_quiet(&mut page);
}

#[test]
fn the_filter_the_order_and_the_focus_follow_the_reader() {
    let Some(mut page) = Browser::start() else { return };
    let repo = Repo::new();
    // Sixty groups of two, each of a shape and with names of its own.
    for at in 0..60 {
        let body: String = (0..12)
            .map(|line| {
                format!("    f{at}_{line}(a{at}, b{at}_{line}{});\n", ", -c[0]".repeat(at >> (line % 6) & 1))
            })
            .collect();
        repo.write(format!("f{at:02}.c"), format!("void g{at:02}() {{\n{body}}}\n").repeat(2));
    }
    repo.write("other.c", other("scale_a") + &other("scale_b")).release("v1.0");
    let file = report(&repo, &["scan", "--similarity", "1"]);
    page.open(&file, "#/genealogies?q=f&path=f&sort=group&reverse=1").click(".more button");
    assert_eq!(page.eval(&format!("{FOCUS}.textContent")), "g09");
    assert_eq!(page.click(":focus").text(".pager"), "← Previous51 of 60Next →");
    assert_eq!(page.click("#next").text("h1"), "g08");
    assert_eq!(page.eval(&format!("{FOCUS}.id")), "next");
    assert_eq!(page.back().back().eval(&format!("{FOCUS}.textContent")), "g09");

    page.click("#row-49").click("#next").click("#next").click("#to-list");
    assert_eq!(page.texts("tbody a").len(), 60);
    assert_eq!(page.eval(&format!("{FOCUS}.textContent")), "g08");
    assert_eq!(page.eval(&format!("{FOCUS}.getBoundingClientRect().bottom < innerHeight")), true);

    let (_repo, file) = missed_by(3);
    page.open(&file, "#/fixes?sort=the-copy&reverse=1").click("tbody a").click("#next");
    assert!(page.text(".facts .path").starts_with("src/f02.c"));
    assert_eq!(page.click("#next").eval(&format!("{FOCUS}.id")), "next");
    assert_eq!(page.click("#to-list").eval("location.hash"), "#/fixes?sort=the-copy&reverse=1");
    assert_quiet(&mut page);
}

#[test]
fn a_side_branch_and_the_theme_are_kept() {
    let Some(mut page) = Browser::start() else { return };
    let repo = project();
    let file = report(&repo, &["scan"]);
    page.open(&file, "#/genealogies?q=total").click("tbody a").click(".branch");
    let link = page.eval("location.hash.split('?')[0]");
    page.open(&file, &format!("{}?step=v1.0.1", link.as_str().unwrap()));
    page.eval("document.querySelector('[aria-pressed=true]').focus()");
    assert_eq!(page.press("ArrowLeft").press("ArrowRight").text(".step h3"), "v1.0.1");

    let background = "getComputedStyle(document.body).backgroundColor";
    let before = page.eval(background);
    page.eval("document.querySelector('#theme').click()");
    let chosen = page.eval(background);
    assert_ne!(chosen, before);
    assert_eq!(page.reload().eval(background), chosen);
    assert_quiet(&mut page);
}

#[test]
fn the_learning_pages_explain_their_words_and_keep_their_spreads() {
    let Some(mut page) = Browser::start() else { return };
    let row = |at: usize| format!("{},{},{}\n", at % 3 * 5 + at % 7, at % 11, at % 3);
    let repo = Repo::plain();
    repo.write("t.csv", format!("signal,noise,bug\n{}", (0..60).map(row).collect::<String>()));
    page.resize(PHONE).open(&report(&repo, &["learn", "evaluate", "t.csv", "--learner", "naive-bayes"]), "");
    assert!(page.text(".lead").contains("AUC is the chance that"));
    assert!(page.text(".facts").contains("A row is positive ifbug is above 0"));
    assert_eq!(unreadable(&mut page, "td .aside"), [""; 0]);

    for (step, why) in [("gain-ratio", "the top 1 of 2"), ("cfs", "the best score that its search found")] {
        page.open(
            &report(&repo, &["learn", "select", "t.csv", "--step", step, "--learner", "naive-bayes"]),
            "",
        );
        assert_eq!(page.text(".marker"), format!("{step} kept 1"));
        assert!(page.text(".verdict").contains(why));
    }
    assert_quiet(&mut page);
}
