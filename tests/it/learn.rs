//! `learn` on small tables of known make.

use std::fmt::Write;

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
