//! From tags to releases, through `clonefate releases`.

use serde_json::Value;

use crate::support::Repo;

/// A line of commits, one for each word. `&` joins the tags of one commit, and `-` is no tag.
fn line(tags: &str) -> Repo {
    let repo = Repo::new();
    extend(&repo, tags);
    repo
}

fn extend(repo: &Repo, tags: &str) {
    for word in tags.split_whitespace() {
        repo.commit(word);
        for tag in word.split('&').filter(|tag| *tag != "-") {
            repo.tag(tag);
        }
    }
}

fn rows(result: &Value, list: &str, row: impl Fn(&Value) -> String) -> Vec<String> {
    result[list].as_array().unwrap().iter().map(row).collect()
}

/// The releases in order. One that does not follow the one before it reads `name<predecessor`.
fn plan(repo: &Repo, flags: &[&str]) -> String {
    let result = repo.json(&[&["releases"], flags].concat());
    let names = rows(&result, "releases", |release| release["name"].as_str().unwrap().into());
    let follows = rows(&result, "releases", |release| release["predecessor"].as_str().unwrap_or("").into());
    let spell = |(position, name): (usize, &String)| {
        let before = position.checked_sub(1).map_or("", |before| &names[before]);
        if follows[position] == before { name.clone() } else { format!("{name}<{}", follows[position]) }
    };
    names.iter().enumerate().map(spell).collect::<Vec<_>>().join(" ")
}

fn set_aside(repo: &Repo) -> Vec<String> {
    let spell =
        |tag: &Value| format!("{}: {}", tag["name"].as_str().unwrap(), tag["reason"].as_str().unwrap());
    rows(&repo.json(&["releases"]), "set_aside", spell)
}

#[test]
fn the_text_explains_the_choice() {
    let repo = line("v1.0-rc1 v1.0&rel/1.0.0 v1.1 wip -");
    let text = repo.stdout(&["releases"]);
    let text = ["v1.0", "v1.1", "HEAD"]
        .iter()
        .fold(text, |text, rev| text.replace(&repo.id(rev)[..10], "0123456789"));
    let expected = "\
project: 2 releases and the unreleased tip

  release    date        commit      follows
  rel/1.0.0  2020-01-02  0123456789  -
  v1.1       2020-01-03  0123456789  rel/1.0.0
  HEAD       2020-01-05  0123456789  v1.1       (tip)

3 tags set aside

  1  no version in its name    wip
  1  pre-release               v1.0-rc1
  1  same commit as a release  v1.0

--all names each one; --tags GLOB chooses the releases.
";
    assert_eq!(text, expected);
    assert!(repo.stdout(&["releases", "--all"]).contains("v1.0      same commit as rel/1.0.0"));
}

#[test]
fn a_product_keeps_its_line_through_changes_of_prefix() {
    let repo = line(
        "LANG_3_7 LANG_3_8_RC1 LANG_3_8 commons-lang-3.9 rel/commons-lang-3.10 v3.11.Final renamed-4.0-GA",
    );
    assert_eq!(
        plan(&repo, &[]),
        "LANG_3_7 LANG_3_8 commons-lang-3.9 rel/commons-lang-3.10 v3.11.Final renamed-4.0-GA"
    );
}

#[test]
fn other_products_are_set_aside() {
    let repo = line(
        "GNOME_0_3 tool-1_0 tool-1_1 tiny-tool-1_1 tool-macros-0.1 tool-1_2 tool-macros-0.2 tool-macros-0.3 tool-macros-0.4",
    );
    assert_eq!(plan(&repo, &[]), "tool-1_0 tool-1_1 tool-1_2 HEAD");
    assert!(set_aside(&repo).iter().all(|tag| tag.contains("another product")));
    assert_eq!(plan(&line("build-1 build-2 v0.1 build-3 build-4 build-5 api/v0.0.1 v0.2"), &[]), "v0.1 v0.2");
}

#[test]
fn second_names_are_one_release() {
    let repo = line("ANT_18&rel/1.8 ANT_190&rel/1.9.0&v1 rel/2.0.0 rel/2.1.0 v2");
    repo.git(&["tag", "--annotate", "-m", "inner", "inner"]);
    repo.git(&["tag", "--annotate", "-m", "nested", "rel/2.2.0", "inner"]);
    assert_eq!(plan(&repo, &[]), "rel/1.8 rel/1.9.0 rel/2.0.0 rel/2.1.0 rel/2.2.0");
}

#[test]
fn letters_are_fixes_after_a_version_and_betas_before_it() {
    assert_eq!(
        plan(&line("S_1_0_2 S_1_0_2a S_1_0_2k S_1_1_0b S_1_1_0"), &[]),
        "S_1_0_2 S_1_0_2a S_1_0_2k S_1_1_0"
    );
    assert_eq!(plan(&line("1.0 2.0b"), &[]), "1.0 HEAD");
    assert_eq!(
        plan(&line("v0.2+19980927 v0.2+19980928 v1.0pre1 v1.0final"), &[]),
        "v0.2+19980927 v0.2+19980928 v1.0final"
    );
}

#[test]
fn a_version_that_contradicts_ancestry_is_set_aside() {
    let repo = line("1.8.0 1.999 1.9.0 v1.10.0");
    repo.git(&["branch", "1.9.0", "1.8.0"]);
    assert_eq!(plan(&repo, &[]), "1.8.0 1.9.0 v1.10.0");
    assert_eq!(set_aside(&repo), ["1.999: its version contradicts its ancestry"]);
    assert_eq!(plan(&repo, &["--until", "1.9.0"]), "1.8.0 1.9.0");
}

#[test]
fn a_start_marker_and_a_development_tag_are_no_releases() {
    let repo = line("0 v3.1.0 v3.2.0 v3.2.0+git v3.2.1 v3.2.1+signed");
    assert_eq!(plan(&repo, &[]), "v3.1.0 v3.2.0 v3.2.1 HEAD");
}

#[test]
fn a_second_name_stands_in_for_a_misfit() {
    let repo = line("5.1.0 5.2.0 5.3.0&9.9.9 5.4.0 5.5.0 v5.2.0");
    assert_eq!(plan(&repo, &[]), "5.1.0 5.2.0 5.3.0 5.4.0 5.5.0 HEAD");
    assert!(set_aside(&repo).iter().all(|tag| tag.contains("contradicts its ancestry")));
}

#[test]
fn a_tag_that_was_made_again_years_later_keeps_its_place() {
    let repo = line("2.0.7 - - 2.0.10 2.1.0");
    for (tag, base) in [("2.0.9", "main~2"), ("2.0.8", "main~3")] {
        repo.checkout(base).on_day(1000 + i64::from(tag == "2.0.8")).release(tag);
    }
    repo.checkout("main");
    assert_eq!(plan(&repo, &[]), "2.0.7 2.0.8 2.0.9 2.0.10 2.1.0");
    assert_eq!(plan(&repo, &["--until", "2.0.9"]), "2.0.7 2.0.8 2.0.9");
}

#[test]
fn a_tag_of_another_product_is_compared_with_that_products_last() {
    let repo = line("app-1.46.0 app-util-0.7.16 app-1.47.0 app-1.48.0&app-util-0.7.17 app-util-0.8.0-rc1");
    assert_eq!(plan(&repo, &[]), "app-1.46.0 app-1.47.0 app-1.48.0 HEAD");
    assert_eq!(plan(&repo, &["--until", "app-util-0.7.17"]), "app-util-0.7.16 app-util-0.7.17");
    for (tag, base) in [
        ("refs/tags/app-util-0.7.17", "app-util-0.7.16"),
        ("app-util-0.8.0-rc1", "app-util-0.7.17"),
        ("app-1.48.0", "app-1.47.0"),
    ] {
        assert!(repo.stdout(&["check", tag]).contains(base), "{tag}");
    }
}

#[test]
fn tags_outside_the_history_and_tags_on_trees_are_set_aside() {
    let repo = line("v1.2.0 v1.4.0 v1.5.0");
    repo.git(&["tag", "v1.6.0", "HEAD^{tree}"]);
    repo.git(&["checkout", "--orphan", "other"]);
    repo.release("v1.3.0").checkout("main");
    assert_eq!(set_aside(&repo), ["v1.3.0: shares no history with the releases", "v1.6.0: not on a commit"]);
}

#[test]
fn maintenance_releases_are_side_branches() {
    let repo = line("1.9.7 1.9.8 1.10.0");
    repo.checkout("1.9.8").branch("old").release("1.9.9").checkout("main").commit("work");
    assert_eq!(plan(&repo, &[]), "1.9.7 1.9.8 1.10.0 1.9.9<1.9.8 HEAD<1.10.0");
    repo.git(&["merge", "--no-ff", "-m", "Merge the fixes upwards", "old"]);
    assert_eq!(plan(&repo, &[]), "1.9.7 1.9.8 1.10.0 1.9.9<1.9.8 HEAD<1.10.0");
    repo.checkout("old").commit("fix");
    assert_eq!(plan(&repo, &[]), "1.9.7 1.9.8 1.10.0 1.9.9<1.9.8 HEAD");
    assert_eq!(plan(&repo, &["--until", "1.10.0"]), "1.9.7 1.9.8 1.10.0");
}

#[test]
fn tags_off_the_main_line_still_form_a_line() {
    let repo = Repo::new();
    for tag in ["v1.9", "v1.10", "v2.0"] {
        repo.commit("work").checkout("--detach").release(tag).checkout("main");
    }
    repo.commit("work");
    assert_eq!(plan(&repo, &[]), "v1.9 v1.10 v2.0 HEAD");
    assert_eq!(plan(&repo, &["--until", "main~1"]), "v1.9 v1.10 main~1");
}

#[test]
fn a_release_comes_after_its_predecessor_whatever_the_clock_said() {
    let repo = Repo::new();
    repo.on_day(9).release("v1.0").on_day(3).release("v1.1").on_day(3).release("v1.2");
    assert_eq!(plan(&repo, &[]), "v1.0 v1.1 v1.2");
    assert_eq!(plan(&repo, &["--until", "v1.1"]), "v1.0 v1.1");
}

#[test]
fn the_tags_flag_overrides_the_choice() {
    let repo = line("v1.0 x-2.0-rc1 x-2.0 v1.1 second first");
    assert_eq!(plan(&repo, &["--tags", "x-*"]), "x-2.0-rc1 x-2.0 HEAD");
    assert_eq!(plan(&repo, &["--tags", "first", "--tags", "second"]), "second first");
    assert!(repo.error(&["releases", "--tags", "y*"]).contains("no tag matches `y*`"));
    assert!(repo.error(&["releases", "--until", "v9"]).contains("unknown revision `v9`"));
}

#[test]
fn without_tags_history_is_sampled_and_new_commits_move_no_sample() {
    let repo = Repo::new();
    for day in [0, 1, 10, 200, 205, 1200, 1240, 1300] {
        repo.on_day(day).commit("work");
    }
    repo.tag("sprint-3");
    assert_eq!(plan(&repo, &[]), "2020-01-02 2020-01-11 2020-07-24 2023-05-25 HEAD");
    assert!(repo.run(&["releases"]).stderr.contains("sampled at calendar dates"));
    repo.on_day(1400).commit("work");
    assert_eq!(plan(&repo, &[]), "2020-01-02 2020-01-11 2020-07-24 2023-05-25 2023-07-24 HEAD");
}

#[test]
fn an_empty_or_single_history_says_why() {
    let repo = Repo::new();
    assert_eq!(plan(&repo, &[]), "");
    assert!(repo.run(&["releases"]).stderr.contains("no commits yet"));
    assert!(repo.release("v1.0").run(&["releases"]).stderr.contains("only one release"));
}
