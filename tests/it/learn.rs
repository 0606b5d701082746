//! `learn` on small tables of known make.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::Repo;

/// A version of a project in which the classes of more than 60 lines are defective, but for a few.
fn version(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut text = "name,loc,noise,kind,bug\n".to_owned();
    for class in 0..80 {
        let (loc, noise, kind) = (rng.u8(..100), rng.u8(..100), ["core", "util"][class % 2]);
        let bugs = if (loc > 60) != (class % 20 == 0) { 1 + class % 3 } else { 0 };
        writeln!(text, "p{}.C{class},{loc},{noise}.5,{kind},{bugs}", class % 4).unwrap();
    }
    text
}

fn project() -> Repo {
    let repo = Repo::plain();
    repo.write("1.csv", version(1)).write("2.csv", version(2)).write("3.csv", version(3));
    repo
}

fn words(command: &str) -> Vec<&str> {
    ["learn"].into_iter().chain(command.split(' ')).collect()
}

#[test]
fn evaluate_compares_learners_beside_the_baselines() {
    let repo = project();
    let result = repo.json(&words("evaluate 1.csv --learner c45,knn:k=3 --leave-out loc"));
    for score in ["accuracy", "precision", "recall", "f1", "auc", "g_mean"] {
        assert!(result["scores"][score].as_f64().unwrap() > 0.8, "{score}: {}", result["scores"]);
    }
    assert_eq!(result["results"][1]["name"], "c45 without loc");
    assert_eq!(result["results"][1]["not_above_baseline"][0], "auc");
    assert_eq!(result["baselines"][1]["name"], "best single feature (loc)");
    let text = repo.stdout(&words("evaluate 1.csv"));
    assert!(text.contains("`bug` is a count") && text.contains("Not features: name."), "{text}");
}

#[test]
fn results_depend_on_neither_threads_nor_the_way_a_table_was_saved() {
    let repo = project();
    let saved = version(1).replace(',', ";").replace(".5", ",5").replace('\n', "\r\n");
    repo.write("saved.csv", format!("\u{feff}Defects\r\n\r\n{saved};;;;\r\n"));
    let results = |rest: &str| {
        let methods = "--recipe rsmote-pca-vote,igr-sffs --learner random-forest:trees=9 --folds 3";
        repo.json(&words(&format!("evaluate {rest} {methods}")))["results"].clone()
    };
    assert_eq!(results("1.csv --threads 1"), results("saved.csv --threads 3"));
}

#[test]
fn the_published_protocol_comes_with_the_honest_score() {
    let repo = project();
    repo.write("mine.toml", "step = ['smote']\nlearner = 'knn:k=1'");
    let published = repo.json(&words("evaluate 1.csv --recipe mine.toml --protocol published"));
    assert_eq!(
        published["honest"]["scores"],
        repo.json(&words("evaluate 1.csv --recipe mine.toml"))["scores"]
    );
    assert_ne!(published["honest"]["scores"], published["scores"]);
}

#[test]
fn published_baselines_are_scored_on_the_resampled_rows() {
    let result =
        project().json(&words("evaluate 1.csv --recipe rsmote-pca-vote --learner c45 --protocol published"));
    let rows = |outcome: &Value| {
        outcome["confusion"].as_object().unwrap().values().map(|n| n.as_u64().unwrap()).sum::<u64>()
    };
    let [results, baselines] = ["results", "baselines"]
        .map(|key| result[key].as_array().unwrap().iter().map(rows).collect::<Vec<_>>());
    assert!(results[0] > 80);
    assert_eq!(baselines, [results[0], results[0], 80, 80]);
    assert!(
        result["data"]["notes"]
            .to_string()
            .contains(&format!("on the {} rows that its resampling", results[0]))
    );
}

#[test]
fn a_leak_is_named_and_never_called_honest() {
    let repo = project();
    let leak = |command: &str| {
        let result = repo.json(&words(command));
        assert_eq!(result["protocol"], "leaky");
        assert!(!repo.stdout(&words(command)).contains("Honest"));
        (result["leaks"].to_string(), result["baselines"][1]["name"].to_string())
    };
    assert_eq!(repo.json(&words("evaluate 1.csv --test 2.csv"))["protocol"], "honest");
    repo.write("both.csv", version(1) + &version(2).lines().skip(1).take(20).collect::<Vec<_>>().join("\n"));
    assert!(leak("evaluate both.csv --test 2.csv").0.contains("20 of 80 are among them"));

    let state = |line: &str| {
        if line.ends_with("bug") {
            "state"
        } else if line.ends_with(",0") {
            "closed"
        } else {
            "open"
        }
    };
    repo.write(
        "told.csv",
        version(1).lines().map(|line| format!("{},{line}\n", state(line))).collect::<String>(),
    );
    let (sentence, baseline) = leak("evaluate told.csv");
    assert!(
        sentence.contains("`state` restates the class") && baseline.contains("(state)"),
        "{sentence} {baseline}"
    );
    assert!(repo.json(&words("evaluate told.csv --protocol published"))["honest"].is_null());

    // A harmful genealogy drifts in one of the later releases, and its count says so from then on.
    let mut text =
        "release_order,genealogy,static_size,evolution_inconsistent,label_harmful,label_harmful_next\n"
            .to_owned();
    for (release, genealogy) in (0..20).flat_map(|release| (0..30).map(move |genealogy| (release, genealogy)))
    {
        let (harmful, drift) = (genealogy % 2, 9 + genealogy / 3);
        let [past, next] =
            [release >= drift, (1..=3).contains(&(drift - release))].map(|is| harmful * i32::from(is));
        writeln!(text, "{release},g{genealogy},{},{past},{harmful},{next}", genealogy + 9 * harmful).unwrap();
    }
    repo.write("clones.csv", text);
    let (sentence, baseline) = leak("evaluate clones.csv --target label_harmful");
    assert!(
        sentence.contains("whole life") && baseline.contains("(evolution_inconsistent)"),
        "{sentence} {baseline}"
    );
    assert!(leak("evaluate clones.csv --split folds").0.contains("look past the releases"));
    let published = repo.json(&words("evaluate clones.csv --target label_harmful --protocol published"));
    assert_eq!(published["honest"]["data"]["target"]["column"], "label_harmful_next");
}

/// One row in twelve is positive, and none is likely to be.
fn rare() -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    let row = |_| {
        let size = rng.u8(..100);
        format!("{size},{}\n", u8::from(size > 70 && rng.u8(..4) == 0))
    };
    "size,bug\n".to_owned() + &(0..600).map(row).collect::<String>()
}

#[test]
fn the_cutoff_is_tuned_unless_it_is_fixed() {
    let repo = project();
    repo.write("rare.csv", rare());
    let [tuned, fixed] = ["", " --cutoff 0.5"].map(|flag| {
        repo.json(&words(&format!("evaluate rare.csv --learner logistic{flag}")))["scores"].clone()
    });
    assert!(tuned["recall"].as_f64() > Some(0.6) && fixed["recall"].as_f64() < Some(0.1), "{tuned} {fixed}");
    assert_eq!(tuned["auc"], fixed["auc"]);

    let [tuned, fixed] = ["f1", "0.5"].map(|cutoff| {
        repo.stdout(&words(&format!("train rare.csv --learner logistic --cutoff {cutoff} -o model")));
        repo.json(&words("predict rare.csv --model model"))["predictions"].as_array().unwrap().clone()
    });
    assert!(tuned.iter().zip(&fixed).all(|(a, b)| a["probability"] == b["probability"]));
    let flagged = |rows: &[Value]| rows.iter().filter(|row| row["predicted"] == "1").count();
    assert!(flagged(&tuned) > 100 && flagged(&fixed) < 20);
}

#[test]
fn a_model_of_the_first_release_predicts_as_it_did() {
    let repo = Repo::plain();
    repo.write("old.model", include_bytes!("../../fixtures/models/format-1.model"));
    repo.write("rows.csv", include_str!("../../fixtures/models/rows.csv"));
    let predicted = repo.stdout(&words("predict rows.csv --model old.model --format csv"));
    assert_eq!(predicted, include_str!("../../fixtures/models/format-1.expected"));
}

#[test]
fn projects_are_left_out_in_turn_and_compared() {
    let repo = project();
    let rows =
        |seed| version(seed).lines().skip(1).map(|line| format!("p{seed},{line}\n")).collect::<String>();
    repo.write(
        "all.csv",
        "project,name,loc,noise,kind,bug\n".to_owned() + &(1..=7).map(rows).collect::<String>(),
    );
    let result = repo.json(&words("evaluate all.csv --split projects --learner c45 --leave-out loc"));
    let first = &result["results"][0];
    assert_eq!((&result["parts"][6], &first["projects"][6]["rows"]), (&json!("p7"), &json!(80)));
    assert_eq!(first["projects"][6]["scores"], first["parts"][6]);
    let test = &result["comparisons"][0];
    assert_eq!((&test["second"], &test["test"]), (&json!("c45 without loc"), &json!("signed-rank")));
    assert_eq!((&test["p"], &test["cliffs_delta"]), (&json!(2.0 / 128.0), &json!(1.0)));
    assert!(repo.error(&words("evaluate 1.csv --split projects")).contains("two or more"));
}

#[test]
fn repeats_give_intervals_and_a_prediction_for_each_row() {
    let repo = project();
    let result =
        repo.json(&words("evaluate 1.csv --learner logistic --folds 4 --repeats 3 --predictions rows.csv"));
    let (first, auc) = (&result["results"][0], result["scores"]["auc"].as_f64());
    assert_ne!(first["repeats"][0]["auc"], first["repeats"][1]["auc"]);
    assert!(first["interval"]["auc"][0].as_f64() < auc && auc < first["interval"]["auc"][1].as_f64());
    assert_eq!(
        (&result["comparisons"][0]["pairs"], &result["comparisons"][0]["test"]),
        (&json!(12), &json!("corrected t"))
    );
    assert!(result["scores"]["recall_at_20"].is_f64());

    let text = std::fs::read_to_string(repo.path().join("rows.csv")).unwrap();
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0].join(","), "table,line,name,protocol,learner,repeat,part,label,probability,predicted");
    assert_eq!(rows.len(), 1 + 3 * 80);
    let table = version(1);
    for row in &rows[1..] {
        let line = table.lines().nth(row[1].parse::<usize>().unwrap() - 1).unwrap();
        assert!(line.starts_with(row[2]) && line.ends_with(",0") == (row[7] == "0"), "{row:?}");
    }
    let hits = rows.iter().filter(|row| [row[5], row[7], row[9]] == ["1"; 3]).count();
    assert_eq!(first["confusion"]["true_positives"], hits);
}

#[test]
fn several_tables_are_versions() {
    let repo = project();
    let parts = |rest: &str| repo.json(&words(&format!("evaluate 1.csv 2.csv {rest}")))["parts"].to_string();
    assert_eq!(parts("3.csv --learner c45"), r#"["1.csv to 2.csv","2.csv to 3.csv"]"#);
    assert_eq!(parts("3.csv --recipe evolution-adaboost"), r#"["2.csv to 3.csv"]"#);
    assert_eq!(parts("--test 3.csv --learner c45"), r#"["3.csv"]"#);
}

#[test]
fn select_gives_the_ranking_the_path_and_the_top_n() {
    let result = project().json(&words("select 1.csv --recipe igr-sffs"));
    assert_eq!(result["stages"][0]["ranking"][0]["feature"], "loc");
    assert_eq!(result["stages"][1]["path"][0]["added"][0], "loc");
    assert_eq!(result["top"].as_array().unwrap().len(), 3);
}

#[test]
fn a_saved_model_predicts_by_column_name() {
    let repo = project();
    let tree = repo.stdout(&words("train 1.csv --step cfs --learner c45 -o model"));
    assert!(tree.contains("\nloc <= "), "{tree}");
    repo.write("new.csv", "other,LOC,name\nx,95,=big\ny,5,small\x1b[2J\n");
    let predicted = repo.stdout(&words("predict new.csv --model model --format csv"));
    let rows: Vec<Vec<_>> = predicted.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!([rows[1][1], rows[1][3], rows[2][3]], ["\"'=big\"", "bug > 0", "bug = 0"]);
    assert!(!predicted.contains('\x1b'));
    repo.write("lacking.csv", "name,size\na,1\n");
    assert!(repo.error(&words("predict lacking.csv --model model")).contains("used in training: `loc`"));
    assert!(repo.error(&words("predict new.csv --model 1.csv")).contains("not a model file"));
}

#[test]
fn a_model_with_evolution_metrics_needs_the_version_before() {
    let repo = project();
    repo.stdout(&words("train 1.csv 2.csv --evolution --learner logistic -o model"));
    assert!(repo.error(&words("predict 3.csv --model model")).contains("--previous"));
    let result = repo.json(&words("predict 3.csv --model model --previous 2.csv"));
    assert_eq!(result["predictions"].as_array().unwrap().len(), 80);
}

#[test]
fn bad_input_is_named_and_never_steers_the_terminal() {
    let repo = project();
    let error = |text: &str| repo.write("bad.csv", text).error(&words("evaluate bad.csv"));
    assert!(error("a,b,bug\n1,2,0\n3,1\n4,5,1\n").contains("bad.csv, line 3: this row has 2 cells"));
    assert!(error("a,bug\n1,0\n2,0\n").contains("one class only"));
    assert!(error("a,bug\n1,0\n2,1\n").contains("too few rows for 10 folds"));
    assert!(error("a,bug\n1,0\n2,1\n\x1b[2J,1\n").contains("`\\u{1b}[2J`"));
    assert!(repo.error(&words("train 1.csv -o 1.csv")).contains("one of the inputs"));
}
