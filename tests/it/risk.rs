//! The risk ranking, its backtest, and the metrics that it reads.

use serde_json::{Value, json};

use crate::code::{copy, other};
use crate::genealogies::columns;
use crate::support::Repo;

const GROUPS: usize = 12;
/// The first so many groups are the ones that get edited.
const BUSY: usize = 4;

/// A function whose names are its `family`'s own. Later families are longer.
fn function(family: &str, length: usize, name: &str, limit: usize) -> String {
    let lines: String =
        (0..length).map(|at| format!("    {family}_v{at} = {family}_f{at}({family}_x, {at});\n")).collect();
    format!("int {name}(int {family}_x)\n{{\n{lines}    return {family}_x > {limit};\n}}\n")
}

/// A history in which every release edits one copy of each of the shortest groups.
fn project(prefix: &str, releases: usize) -> Repo {
    let repo = Repo::new();
    for release in 0..releases {
        for group in 0..GROUPS {
            let family = format!("{prefix}{group}");
            let limit = if group < BUSY { release } else { 0 };
            let copy = |name, limit| function(&family, 6 + group, &format!("{family}_{name}"), limit);
            repo.write(format!("{family}.c"), copy("read", limit) + &copy("write", 0));
        }
        repo.release(&format!("v1.{release}"));
    }
    repo
}

fn probabilities(scan: &Value) -> Vec<f64> {
    scan["risks"].as_array().unwrap().iter().map(|risk| risk["probability"].as_f64().unwrap()).collect()
}

#[test]
fn groups_that_keep_changing_come_first_and_the_backtest_beats_size() {
    let repo = project("m", 16);
    let scan = repo.json(&["scan"]);
    let chances = probabilities(&scan);
    assert_eq!(chances.len(), GROUPS);
    assert!(chances.is_sorted_by(|a, b| a >= b) && chances[0] < 1.0 && chances[GROUPS - 1] > 0.0);
    for (place, risk) in scan["risks"].as_array().unwrap().iter().enumerate() {
        let path = risk["fragments"][0]["path"].as_str().unwrap();
        let is_busy = (0..BUSY).any(|group| path == format!("m{group}.c"));
        assert_eq!(is_busy, place < BUSY, "{risk}");
        let reasons = risk["reasons"].as_array().unwrap();
        assert!((2..=3).contains(&reasons.len()), "{risk}");
        assert_eq!(reasons.contains(&json!("changed inconsistently 15 times")), is_busy, "{risk}");
    }
    let backtest = &scan["backtest"];
    assert_eq!(backtest["releases"], json!(["v1.10", "v1.11", "v1.12"]));
    assert_eq!([&backtest["rows"], &backtest["harmful_rows"]], [3 * GROUPS, 3 * BUSY]);
    assert_eq!([&backtest["auc"], &backtest["baseline_auc"]], [1.0, 0.0]);
    assert!(scan["risk_model"]["own_share"].as_f64().unwrap() > 0.0);
    let screen = repo.stdout(&["scan"]);
    assert!(
        screen.contains("Backtest on 3 later releases: AUC 1.00, against 0.00 for size alone."),
        "{screen}"
    );
}

#[test]
fn one_release_gets_a_ranking_and_is_told_why_there_is_no_backtest() {
    let repo = project("m", 1);
    let scan = repo.json(&["scan"]);
    assert_eq!(scan["risks"][0]["fragments"][0]["path"], format!("m{}.c", GROUPS - 1));
    assert_eq!([&scan["backtest"]["auc"], &scan["backtest"]["baseline_auc"]], [&Value::Null; 2]);
    assert!(
        repo.stdout(&["scan"]).contains("No backtest: too little history; it takes 4 releases in a row.")
    );

    let riskiest = |horizon| probabilities(&repo.json(&["scan", "--horizon", horizon]))[0];
    assert!(riskiest("1") < riskiest("3") && riskiest("3") < riskiest("10"));
    assert!(repo.stdout(&["scan", "--horizon", "1"]).contains("inconsistent change within 1 release\n"));
}

#[test]
fn any_method_of_the_learning_core_can_rank() {
    let repo = project("m", 14);
    repo.stdout(&["export", "-o", "rows.csv"]);
    repo.stdout(&[
        "learn",
        "train",
        "rows.csv",
        "--target",
        "label_harmful_next",
        "--learner",
        "c45",
        "-o",
        "c45.model",
    ]);
    for [flag, value] in [["--recipe", "rmio-su-c45"], ["--learner", "logistic"], ["--model", "c45.model"]] {
        let scan = repo.json(&["scan", flag, value]);
        let chances = probabilities(&scan);
        assert!(chances[BUSY - 1] > 0.5 && chances[BUSY] < 0.5, "{value}: {chances:?}");
        // Nothing says that a model from a file has not seen the test releases.
        assert_eq!(scan["backtest"]["auc"].is_null(), flag == "--model", "{value}");
    }
    assert!(repo.error(&["scan", "--until", "v1.2", "--learner", "c45"]).contains("leave out --recipe"));

    repo.write("other.csv", "height,class\n1,0\n2,0\n3,0\n7,1\n8,1\n9,1\n");
    repo.stdout(&["learn", "train", "other.csv", "--learner", "logistic", "-o", "other.model"]);
    assert!(repo.error(&["scan", "--model", "other.model"]).contains("reads `height`, which is no feature"));
}

#[test]
fn a_retrained_model_leaves_out_the_project_that_it_ranks() {
    let [a, b, c] = ["a", "b", "c"].map(|prefix| project(prefix, 6));
    let [model, shallow] = ["ours.model", "shallow"].map(|name| a.beside(name).display().to_string());
    let report = a.stdout(&["retrain", ".", b.path().to_str().unwrap(), "-o", &model]);
    assert!(report.contains("| **median** |") && report.contains("| + own history |"), "{report}");

    let basis = |repo: &Repo, path: &str| {
        let scan = repo.json(&["scan", path, "--model", &model]);
        (scan["risk_model"]["projects"].clone(), scan["risk_model"]["left_out"].clone())
    };
    assert_eq!(basis(&a, "."), (json!(1), json!("project")));
    assert_eq!(basis(&c, "."), (json!(2), Value::Null));
    a.git(&["clone", "--depth=1", &format!("file://{}", a.path().display()), &shallow]);
    assert_eq!(basis(&a, &shallow), (json!(1), json!("project")));
    assert!(a.error(&["retrain", ".", ".", "-o", &model]).contains("two or more repositories"));

    let bytes = std::fs::read(&model).unwrap();
    std::fs::write(&model, &bytes[..bytes.len() - 1]).unwrap();
    assert!(a.error(&["scan", "--model", &model]).contains("damaged"));
    assert!(a.error(&["scan", "--model", "a0.c"]).contains("not a model file"));
}

#[test]
fn a_risk_model_of_the_first_release_still_ranks() {
    let repo = project("m", 2);
    repo.write("old.model", include_bytes!("../../fixtures/models/risk-format-1.model"));
    let scan = repo.json(&["scan", "--model", "old.model"]);
    assert_eq!((&scan["risk_model"]["projects"], probabilities(&scan).len()), (&json!(13), GROUPS));
}

#[test]
fn check_lists_new_groups_when_asked_and_still_passes() {
    let repo = project("m", 2);
    assert!(repo.stdout(&["check", "--base", "v1.1", "--risk"]).starts_with("No new clone group.\n"));
    repo.release("v1.2").write("a.c", copy("a")).write("b.c", copy("b"));
    assert!(repo.json(&["check"]).get("new_groups").is_none());
    let check = repo.json(&["check", "--risk"]);
    let [group] = &check["new_groups"].as_array().unwrap()[..] else { panic!("{check}") };
    assert_eq!([&group["fragments"][0]["path"], &group["fragments"][1]["path"]], ["a.c", "b.c"]);
    assert!((0.001..0.999).contains(&group["probability"].as_f64().unwrap()), "{group}");
    assert!(repo.stdout(&["check", "--risk"]).contains("b.c:1-18 b\n"));
    assert!(repo.run(&["check", "--risk", "--format", "sarif"]).stderr.contains("1 new clone group"));
    repo.stdout(&["scan"]);
    assert_eq!(repo.json(&["check", "--risk"]), check);
}

/// Two copies in two files, one of which also holds other code, through a move and four edits.
fn worked_on() -> Repo {
    let repo = Repo::new();
    repo.write("a.c", copy("a")).write("b.c", copy("b")).write("notes.txt", "").release("v1.0");
    repo.edit("a.c", "* 2", "* 3").commit_as("Bo", "Fix the weight");
    repo.edit("a.c", "* 3", "* 4").commit_as("Bo", "Tune the weight").tag("v1.1");
    repo.write("b.c", copy("b") + &other("grid")).release("v1.2");
    repo.rename("a.c", "lib/a.c").release("v1.3");
    repo
}

#[test]
fn the_past_of_copies_and_files_follows_a_move() {
    let names = ["copy_age", "copy_quiet", "copy_edits", "copy_latest_edits", "file_latest_changes"]
        .map(|name| format!("evolution_{name}"));
    let repo = worked_on();
    let rows = columns(&repo, &names.each_ref().map(String::as_str), &[]);
    assert_eq!(rows, ["  0 0 0", "1 0 1 1 1", "2 1 1 1 1", "3 2 1 1 1"]);
    // In v1.1 all of one file's tokens are in an edited function, and none of the other's.
    for name in
        ["evolution_file_edited_usual", "evolution_folder_edited_usual", "evolution_project_edited_recent"]
    {
        assert_eq!(columns(&repo, &[name], &[])[1].parse::<f32>().unwrap().round(), 500.0, "{name}");
    }
}

#[test]
fn commits_are_counted_in_a_repository_and_unknown_for_folders() {
    let names = [
        "evolution_commits",
        "evolution_commits_fixes",
        "evolution_commits_authors",
        "evolution_commits_owners",
        "evolution_commits_shared",
    ];
    assert_eq!(
        columns(&worked_on(), &names, &[]),
        ["1 0 1 1 1", "3 1 2 2 0.33333334", "3 1 2 2 0.25", "4 1 2 1 0.2"]
    );

    let repo = Repo::plain();
    repo.write("1.0/a.c", copy("a") + &copy("b")).write("1.1/a.c", copy("a") + &copy("b"));
    repo.stdout(&["export", "--releases", "1.0", "1.1", "-o", "rows.jsonl"]);
    let rows = std::fs::read_to_string(repo.path().join("rows.jsonl")).unwrap();
    let last: Value = serde_json::from_str(rows.lines().last().unwrap()).unwrap();
    assert_eq!(last["evolution_copy_age"], 1);
    assert!(
        names.iter().chain(&["evolution_project_release_days"]).all(|name| last[name].is_null()),
        "{last}"
    );
}

#[test]
fn the_manual_defines_exactly_the_columns() {
    let (groups, _units) =
        include_str!("../../docs/metrics.md").split_once("## Functions, classes and files").unwrap();
    let documented: Vec<_> = groups.lines().filter(|line| line.starts_with("| `")).collect();
    let defined = clonefate::dataset::feature_columns().chain(clonefate::dataset::LABELS);
    assert_eq!(documented, defined.map(|(name, text)| format!("| `{name}` | {text} |")).collect::<Vec<_>>());
}
