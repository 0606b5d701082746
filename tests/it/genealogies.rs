//! Patterns and labels, on scripted histories.

use serde_json::Value;

use crate::code::{copy, other, total};
use crate::support::Repo;

const FAIL: &str = "            return -1;";
const FREE_AND_FAIL: &str = "            free(buffer);\n            return -1;";

/// Two copies under different names, released as v1.0.
fn two_copies() -> Repo {
    let repo = Repo::new();
    repo.write("a.c", copy("a")).write("b.c", total("b", "item", "score")).release("v1.0");
    repo
}

fn genealogies(repo: &Repo) -> Vec<Value> {
    let scan = repo.json(&["scan"]);
    let show = |found: &Value| repo.json(&["show", found["genealogy"].as_str().unwrap()]);
    scan["genealogies"].as_array().unwrap().iter().map(show).collect()
}

/// Each genealogy's steps after v1.0, as "release pattern+pattern", sorted.
fn steps(repo: &Repo) -> Vec<String> {
    let step = |step: &Value| {
        let patterns: Vec<_> =
            step["patterns"].as_array().unwrap().iter().map(|p| p.as_str().unwrap()).collect();
        format!("{} {}", step["release"].as_str().unwrap(), patterns.join("+"))
    };
    let life = |shown: &Value| {
        let all = shown["steps"].as_array().unwrap().iter().map(step);
        all.filter(|step| step != "v1.0 new").collect::<Vec<_>>().join(", ")
    };
    let mut lives: Vec<_> = genealogies(repo).iter().map(life).collect();
    lives.sort();
    lives
}

#[track_caller]
fn check(change: impl FnOnce(&Repo) -> &Repo, expected: &str) {
    let repo = two_copies();
    change(&repo).release("v1.1");
    assert_eq!(steps(&repo), [expected]);
}

#[test]
fn comments_and_layout_are_no_change() {
    check(|r| r.edit("a.c", "    flush", "    /* at last */\n    flush"), "");
    check(|r| r.write("a.c", copy("a").replace("\n", "\r\n").replace(", ", ",\r\n\t")), "");
}

#[test]
fn a_move_or_a_new_name_is_a_shift() {
    check(|r| r.rename("a.c", "lib/z.c"), "v1.1 same+shift");
    check(|r| r.edit("a.c", "int a(", "int weigh("), "v1.1 same+shift");
    check(
        |r| r.remove("a.c").write("z.c", other("z") + &copy("weigh").replace("    ", "\t")),
        "v1.1 same+shift",
    );
}

#[test]
fn a_moved_copy_keeps_its_lineage_when_it_is_edited_too() {
    check(|r| r.edit("a.c", FAIL, FREE_AND_FAIL).rename("a.c", "lib/z.c"), "v1.1 shift+inconsistent");
}

#[test]
fn copies_join_and_go() {
    check(|r| r.write("c.c", copy("c")), "v1.1 add");
    check(|r| r.remove("b.c"), "v1.1 subtract+dead");
    let repo = two_copies();
    repo.write("c.c", copy("c")).release("v1.1").remove("a.c").release("v1.2");
    repo.write("x.c", other("x") + &other("y")).release("v1.3");
    assert_eq!(steps(&repo), ["v1.1 add, v1.2 subtract", "v1.3 new"]);
}

#[test]
fn the_same_edit_under_different_names_is_consistent() {
    let insert = |a: &'static str, b: &'static str| {
        let repo = two_copies();
        repo.edit("a.c", "    flush", &format!("    {a}\n    flush")).edit(
            "b.c",
            "    flush",
            &format!("    {b}\n    flush"),
        );
        steps(repo.release("v1.1")).remove(0)
    };
    assert_eq!(insert("if (sum < 0) sum = 0;", "if (score < 0) score = 0;"), "v1.1 consistent");
    assert_eq!(insert("int half = sum / 2;", "int part = score / 2;"), "v1.1 consistent");
    assert_eq!(insert("trace(\"a is done\");", "trace(\"b is done\");"), "v1.1 consistent");
    assert_eq!(insert("check_sum(sum);", "check_score(score);"), "v1.1 consistent");

    assert_eq!(insert("if (sum < 0) sum = 0;", "if (score < 9) score = 0;"), "v1.1 inconsistent");
    assert_eq!(insert("lock(buffer);", "wipe(buffer);"), "v1.1 inconsistent");
    assert_eq!(insert("use(sum);", "use(limit);"), "v1.1 inconsistent");
}

#[test]
fn one_token_at_another_value_or_another_place_is_inconsistent() {
    check(|r| r.edit("a.c", "* 2", "* 3").edit("b.c", "* 2", "* 3"), "v1.1 consistent");
    check(|r| r.edit("a.c", "* 2", "* 3").edit("b.c", "* 2", "* 4"), "v1.1 inconsistent");
    check(
        |r| {
            r.edit("a.c", "    while", "    tick();\n    while").edit(
                "b.c",
                "    flush",
                "    tick();\n    flush",
            )
        },
        "v1.1 inconsistent",
    );
}

#[test]
fn an_inconsistent_step_shows_its_edit_and_says_whether_the_code_was_shared() {
    let repo = Repo::new();
    let extra = "    trace(buffer[0], buffer[1], 3 + 4);\n    flush";
    repo.write("a.c", copy("a").replace("    flush", extra)).write("b.c", copy("b")).release("v1.0");
    repo.edit("a.c", "buffer[1]", "buffer[2]").edit("a.c", FAIL, FREE_AND_FAIL).release("v1.1");
    let shown = &genealogies(&repo)[0];
    let change = &shown["steps"][1]["changes"][0];
    assert_eq!(change["lacking"][0], shown["fragments"][1]["lineage"]);
    assert_eq!([&change["edits"][0]["reach"], &change["edits"][1]["reach"]], ["shared_code", "own_code"]);
    let diff = "             report(list->name, list->weight);\n+            free(buffer);\n             return -1;\n";
    assert_eq!(
        (change["edits"][0]["diff"].as_str(), change["edits"][0]["new_line"].as_u64()),
        (Some(diff), Some(8))
    );
}

#[test]
fn a_copy_that_drifts_out_is_inconsistent_and_not_subtracted() {
    check(|r| r.write("a.c", other("a")), "v1.1 inconsistent+dead");
    let repo = two_copies();
    repo.write("c.c", copy("c")).release("v1.1").write("a.c", other("a")).release("v1.2");
    assert_eq!(steps(&repo), ["v1.1 add, v1.2 inconsistent"]);
}

#[test]
fn catching_up_is_a_late_propagation_and_not_inconsistent() {
    let repo = two_copies();
    repo.edit("a.c", "    flush", "    if (sum < 0)\n        sum = 0;\n    flush")
        .release("v1.1")
        .release("v1.2");
    repo.edit("b.c", "    flush", "    if (score < 0)\n        score = 0;\n    flush").release("v1.3");
    assert_eq!(steps(&repo), ["v1.1 inconsistent, v1.3 late_propagation"]);
}

#[test]
fn all_of_catching_up_with_one_sibling_is_not_inconsistent_with_another() {
    let repo = two_copies();
    repo.write("c.c", copy("c")).release("v1.1");
    for (path, release) in [("a.c", "v1.2"), ("c.c", "v1.3")] {
        repo.edit(path, "    flush", "    if (sum < 0)\n        sum = 0;\n    flush");
        repo.edit(path, "    return sum;", "    return (sum);").release(release);
    }
    assert_eq!(steps(&repo), ["v1.1 add, v1.2 inconsistent, v1.3 late_propagation"]);
}

#[test]
fn other_fields_that_are_set_in_the_same_way_are_no_late_propagation() {
    let repo = two_copies();
    let set =
        |fields: [&str; 2]| fields.map(|it| format!("    state->{it} = UNSET;\n")).concat() + "    flush";
    repo.edit("a.c", "    flush", &set(["width", "height"])).release("v1.1");
    repo.edit("b.c", "    flush", &set(["push", "preload"])).release("v1.2");
    assert_eq!(steps(&repo), ["v1.1 inconsistent, v1.2 inconsistent"]);
}

#[test]
fn the_same_bare_jump_in_both_copies_is_consistent() {
    let repo = Repo::new();
    let jumps = "    while (poll(buffer)) {\n        if (limit)\n            continue;\n        if (drain(buffer)) {\n            \
                 sync();\n            continue;\n        }\n        wait();\n    }\n    flush";
    let text = |name: &str| copy(name).replace("    flush", jumps);
    repo.write("a.c", text("a")).write("b.c", text("b")).release("v1.0");
    for path in ["a.c", "b.c"] {
        repo.edit(path, "sync();\n            continue;", "sync();");
    }
    assert_eq!(steps(repo.release("v1.1")), ["v1.1 consistent"]);
}

#[test]
fn a_small_part_of_a_siblings_earlier_rewrite_is_no_late_propagation() {
    let repo = two_copies();
    let rewrite = "    if (drain(buffer, limit, WAIT) < 0 && errno != EINTR)\n        warn(buffer, errno);\n    sync();\n    flush";
    repo.edit("a.c", "    flush", rewrite).release("v1.1");
    repo.edit("b.c", "    flush", "    sync();\n    flush").release("v1.2");
    assert!(!steps(&repo)[0].contains("late_propagation"), "{:?}", steps(&repo));
}

#[test]
fn a_sweep_is_consistent_though_one_copy_has_more_places_for_it() {
    let repo = two_copies();
    repo.edit("a.c", "    free(", "    audit(limit);\n    free(").release("v1.1");
    repo.edit("a.c", "audit(", "audit(context, ").edit("a.c", "flush(", "flush(context, ");
    repo.edit("b.c", "flush(", "flush(context, ").release("v1.2");
    assert_eq!(steps(&repo), ["v1.1 inconsistent, v1.2 consistent"]);
}

#[test]
fn the_same_result_from_other_code_is_no_late_propagation() {
    let repo = Repo::new();
    repo.write("a.c", copy("a").replace("flush(buffer, limit)", "flush(buffer, limit, *stop)"));
    repo.write("b.c", copy("b")).release("v1.0");
    repo.edit("a.c", "limit, *stop)", "limit - SLACK)").release("v1.1");
    repo.edit("b.c", "flush(buffer, limit)", "flush(buffer, limit - SLACK)").release("v1.2");
    assert_eq!(steps(&repo), ["v1.1 inconsistent, v1.2 inconsistent"]);
}

#[test]
fn a_trailing_comma_is_layout() {
    let function = |name: &str| {
        let calls: String = (0..6).map(|at| format!("    send(link, part{at}, size + {at});\n")).collect();
        format!("fn {name}(link: &Link, size: usize) {{\n{calls}}}\n")
    };
    let repo = Repo::new();
    repo.write("a.rs", function("a")).write("b.rs", function("b")).release("v1.0");
    repo.edit("a.rs", "size + 2)", "size + 2,\n    )").release("v1.1");
    repo.edit("a.rs", "size + 3", "size - 3").release("v1.2");
    assert_eq!(steps(&repo), ["v1.2 inconsistent"]);
}

#[test]
fn a_new_name_that_spreads_is_inconsistent_only_where_a_sibling_keeps_the_old_code() {
    let repo = two_copies();
    let others = |name: &str| {
        format!("void x(void) {{ {name}(1); {name}(2); }}\nvoid y(void) {{ audit(flush(3)); }}\n")
    };
    repo.edit("a.c", "    free(", "    audit(limit);\n    free(")
        .write("c.c", others("audit"))
        .release("v1.1");
    repo.edit("a.c", "audit(", "AUDIT(").write("c.c", others("AUDIT")).release("v1.2");
    repo.write("d.c", others("flush").replace("audit", "AUDIT")).release("v1.3");
    repo.edit("a.c", "flush(", "FLUSH(").write("d.c", others("FLUSH")).release("v1.4");
    assert_eq!(steps(&repo), ["v1.1 inconsistent, v1.2 consistent, v1.4 inconsistent"]);
}

#[test]
fn a_group_that_drifted_apart_takes_up_its_id_again() {
    let repo = two_copies();
    let long =
        format!("{}    flush", "    for (int k = 0; k < 8; k++) buffer[k] ^= key[k] << 1;\n".repeat(3));
    repo.edit("a.c", "    flush", &long).release("v1.1").edit("b.c", "    flush", &long).release("v1.2");
    assert_eq!(steps(&repo), ["v1.1 inconsistent+dead, v1.2 new+late_propagation"]);
}

#[test]
fn groups_split_and_merge_and_the_larger_line_keeps_the_id() {
    let repo = Repo::new();
    repo.write("a.c", copy("a") + &copy("b") + &copy("c"))
        .write("d.c", copy("d") + &copy("e"))
        .release("v1.0");
    let id = genealogies(&repo)[0]["genealogy"].clone();
    repo.write("d.c", other("d") + &other("e")).release("v1.1");
    repo.write("d.c", copy("d") + &copy("e")).release("v1.2");
    assert_eq!(steps(&repo), ["v1.1 inconsistent+split, v1.2 merge", "v1.1 split, v1.2 consistent+merge"]);
    let alive = genealogies(&repo).into_iter().find(|shown| shown["alive"] == true).unwrap();
    assert_eq!((&alive["genealogy"], alive["relatives"].as_array().unwrap().len()), (&id, 1));
}

#[test]
fn a_maintenance_release_is_compared_with_its_own_predecessor() {
    let repo = two_copies();
    repo.edit("a.c", FAIL, FREE_AND_FAIL)
        .release("v2.0")
        .checkout("v1.0")
        .branch("old")
        .release("v1.1")
        .checkout("main");
    assert_eq!(steps(&repo), ["v2.0 inconsistent"]);
}

/// The values of some dataset columns, one row of them to a string.
pub fn columns(repo: &Repo, names: &[&str], flags: &[&str]) -> Vec<String> {
    let file = repo.beside("rows.csv");
    repo.stdout(&[&["export", ".", "-o", file.to_str().unwrap()], flags].concat());
    let mut table = csv::Reader::from_path(file).unwrap();
    let headers = table.headers().unwrap().clone();
    let wanted = |(header, _): &(&str, &str)| {
        names
            .iter()
            .any(|name| name.strip_suffix('*').map_or(header == name, |start| header.starts_with(start)))
    };
    let values = |row: csv::StringRecord| {
        headers.iter().zip(&row).filter(wanted).map(|(_, value)| value).collect::<Vec<_>>().join(" ")
    };
    table.records().map(|row| values(row.unwrap())).collect()
}

/// Nine releases ten days apart, with a one-sided edit in v1.4 that is carried over in v1.6.
fn late_history() -> Repo {
    let repo = two_copies();
    for minor in 1..9 {
        match minor {
            1 => repo.edit("a.c", "* 2", "* 3").edit("b.c", "* 2", "* 3"),
            4 => repo.edit("a.c", FAIL, FREE_AND_FAIL),
            6 => repo.edit("b.c", FAIL, FREE_AND_FAIL),
            _ => &repo,
        };
        repo.on_day(minor * 10).release(&format!("v1.{minor}"));
    }
    repo
}

#[test]
fn labels_look_ahead_and_are_empty_without_a_whole_window() {
    let repo = late_history();
    let labels = ["label_harmful", "label_harmful_next", "label_late_propagation"];
    assert_eq!(
        columns(&repo, &labels, &[]),
        ["1 0 0", "1 1 0", "1 1 0", "1 1 1", "1 0 1", "1 0 1", "1  ", "1  ", "1  "]
    );
    assert_eq!(columns(&repo, &["label_harmful_next"], &["--until", "v1.4"]), ["0", "1", "", "", ""]);
    assert_eq!(columns(&repo, &["label_harmful_next"], &["--horizon", "1"]).join(""), "00010000");
}

#[test]
fn evolution_metrics_count_the_past() {
    let names = [
        "age",
        "age_days",
        "changes",
        "recent_changes",
        "change_frequency",
        "releases_since_change",
        "days_since_change",
        "consistent",
        "inconsistent",
        "late_propagation",
    ]
    .map(|name| format!("evolution_{name}"));
    let rows = columns(&late_history(), &names.each_ref().map(String::as_str), &[]);
    assert_eq!(
        [&rows[0], &rows[4], &rows[8]],
        ["0 0 0 0  0 0 0 0 0", "4 40 2 1 0.5 0 0 1 1 0", "8 80 3 1 0.375 2 20 1 1 1"]
    );
}

/// A seeded history with a maintenance branch, in which copies are edited, moved, added and deleted.
fn random_history(seed: u64, mut after_each: impl FnMut(&Repo)) -> Repo {
    let (repo, mut rng) = (Repo::new(), fastrand::Rng::with_seed(seed));
    let mut files: Vec<(String, String)> = Vec::new();
    for minor in 0..7 {
        files.iter().for_each(|(path, _)| _ = repo.remove(path));
        for turn in 0..4 {
            let (at, name) = (rng.usize(..files.len().max(1)), format!("f{minor}{turn}"));
            match rng.u8(..7) {
                choice if choice == 0 || files.len() < 3 => files.push((format!("{name}.c"), copy(&name))),
                1 => files.push((format!("{name}.c"), other(&name))),
                2 => files[at].0 = format!("lib/{name}.c"),
                3 => drop(files.remove(at)),
                4 => files[at].1 = files[at].1.replacen(FAIL, FREE_AND_FAIL, 1),
                _ => {
                    files[at].1 = files[at].1.replacen("{\n", &format!("{{\n    step({});\n", rng.u8(..2)), 1)
                }
            }
        }
        files.iter().for_each(|(path, text)| _ = repo.write(path, text));
        repo.release(&format!("v1.{minor}.0"));
        if minor == 3 {
            repo.checkout("v1.1.0")
                .branch("old")
                .write("extra.c", copy("extra"))
                .release("v1.1.1")
                .checkout("main");
        }
        after_each(&repo);
    }
    repo
}

#[test]
fn later_releases_never_change_earlier_features_and_a_warm_store_equals_a_cold_one() {
    for seed in 0..3 {
        let features = ["release", "genealogy", "static_*", "evolution_*"];
        let mut earlier: Vec<String> = Vec::new();
        let repo = random_history(seed, |repo| {
            let rows = columns(repo, &features, &[]);
            assert_eq!(rows[..earlier.len()], earlier, "seed {seed}");
            earlier = rows;
        });
        assert!(earlier.len() > 7);
        let cold = repo.beside("cold.sqlite");
        let cold = ["--db", cold.to_str().unwrap(), "--threads", "1"];
        assert_eq!(columns(&repo, &["*"], &[]), columns(&repo, &["*"], &cold), "seed {seed}");
        let scan = ["scan", "--format", "json"];
        assert_eq!(repo.stdout(&scan), repo.stdout(&[&scan[..], &cold].concat()), "seed {seed}");
    }
}

#[test]
fn the_same_fix_in_other_words_or_on_another_operand_is_consistent() {
    check(
        |r| {
            r.edit("a.c", "    while", "    if (buffer == NULL) return -2;\n    while").edit(
                "b.c",
                "    while",
                "    if (!buffer) return -2;\n    while",
            )
        },
        "v1.1 consistent",
    );
    let repo = Repo::new();
    let own = |text: String| text.replace("* 2", "* STEP");
    repo.write("a.c", own(copy("a")))
        .write("b.c", own(copy("b")).replace("STEP", "list->step"))
        .release("v1.0");
    repo.edit("a.c", "        sum +=", "        if (STEP > limit) break;\n        sum +=");
    repo.edit("b.c", "        sum +=", "        if (list->step > limit) break;\n        sum +=");
    assert_eq!(steps(repo.release("v1.1")), ["v1.1 consistent"]);
}

#[test]
fn a_name_that_is_replaced_throughout_is_not_harmful() {
    let repo = Repo::new();
    repo.write("a.c", copy("a").replace("    flush", "    sum = weigh(sum);\n    flush"));
    repo.write("b.c", copy("b")).write("c.c", "int weigh(int sum) { return sum; }\n").release("v1.0");
    repo.edit("a.c", "weigh(", "scale(").edit("c.c", "weigh(", "scale(").release("v1.1");
    assert!(!steps(&repo)[0].contains("inconsistent"));
}

#[test]
fn two_blocks_that_share_only_a_brace_are_no_late_propagation() {
    let repo = two_copies();
    repo.edit("a.c", "    free(buffer);", "    if (counted) {\n    free(buffer);\n    }").release("v1.1");
    repo.edit(
        "b.c",
        "    flush(buffer, limit);",
        "    while (retry(WAIT)) {\n    flush(buffer, limit);\n    }",
    );
    assert_eq!(steps(repo.release("v1.2")), ["v1.1 inconsistent, v1.2 inconsistent"]);
}

#[test]
fn each_edit_has_its_own_list_of_the_copies_that_lack_it() {
    let repo = Repo::new();
    repo.write("a.c", copy("a")).write("b.c", copy("b")).write("c.c", copy("c")).release("v1.0");
    repo.edit("a.c", FAIL, FREE_AND_FAIL).edit("b.c", FAIL, FREE_AND_FAIL);
    repo.edit("a.c", "    flush", "    sum++;\n    flush").edit("c.c", "    flush", "    sum++;\n    flush");
    let shown = &genealogies(repo.release("v1.1"))[0];
    let edits = shown["steps"][1]["changes"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["edits"].as_array().unwrap());
    assert_eq!(edits.map(|edit| edit["lacking"].as_array().unwrap().len()).collect::<Vec<_>>(), [1; 4]);
}
