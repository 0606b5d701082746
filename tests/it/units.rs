//! `export --rows function|class|file`: the units, their pasts and their labels.

use serde_json::{Value, json};

use crate::code::{copy, other};
use crate::support::Repo;

fn rows(repo: &Repo, flags: &str) -> Vec<Value> {
    let words: Vec<_> =
        ["export", "--format", "jsonl", "--rows"].into_iter().chain(flags.split(' ')).collect();
    repo.stdout(&words).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Some cells of the first row with this release and name.
#[track_caller]
fn cells(rows: &[Value], release: &str, name: &str, columns: &str) -> Value {
    let row = rows.iter().find(|row| row["release"] == release && row["name"] == name).expect(name);
    columns.split(' ').map(|column| row.get(column).expect(column).clone()).collect()
}

const LABELS: &str = "label_defective label_defective_szz";

/// `first` is fixed on the way to v1.1. `scale` gets a line there, which is fixed on the way to v1.2,
/// after its file has moved. `second` gets fixes that change nothing.
fn project() -> Repo {
    let repo = Repo::new();
    repo.write("src/a.c", copy("first") + &other("scale")).write("src/b.c", copy("second")).release("v1.0");
    repo.edit("src/a.c", "return -1;", "free(buffer);\n            return -1;")
        .commit_as("Grace", "Fix a leak");
    repo.edit("src/a.c", "double scale)\n{", "double scale)\n{\n    scale = scale / 2;")
        .commit("Halve the scale");
    repo.edit("src/b.c", "int sum = 0;", "/* Weights. */\n\tint  sum = 0;").commit("Fix the layout");
    repo.edit("src/b.c", "list->weight > limit", "limit < list->weight").commit("Fix the order of a test");
    repo.release("v1.1");
    repo.rename("src/a.c", "lib/a.c").commit("Move a");
    repo.edit("lib/a.c", "scale / 2;", "scale / 2.5;").commit("Scale rightly\n\nFixes #7");
    repo.release("v1.2");
    repo
}

#[test]
fn every_function_has_a_row_with_its_measures_and_its_past() {
    let repo = project();
    let header = repo.stdout(&["export", "--rows", "function"]);
    assert!(header.starts_with("repo,release,release_order,path,name,package,static_"));
    let rows = rows(&repo, "function");
    assert_eq!(rows.len(), 9);
    let code = "package static_lines static_code_lines static_cyclomatic static_parameters static_cloned_share start_line";
    assert_eq!(cells(&rows, "v1.0", "first", code), json!(["src", 18, 17, 3, 2, 1, 1]));
    assert_eq!(cells(&rows, "v1.0", "scale", code), json!(["src", 6, 6, 4, 2, 0, 19]));
    let past = "path evolution_age evolution_commits evolution_churn evolution_authors evolution_fixes evolution_latest_churn";
    assert_eq!(cells(&rows, "v1.0", "scale", past), json!(["src/a.c", 0, 0, 0, 0, 0, null]));
    assert_eq!(cells(&rows, "v1.2", "scale", past), json!(["lib/a.c", 2, 2, 3, 1, 1, 2]));
    assert_eq!(cells(&rows, "v1.2", "first", past), json!(["lib/a.c", 2, 1, 1, 1, 1, 0]));
    let since = "evolution_clone_inconsistent evolution_pdc";
    assert_eq!(cells(&rows, "v1.0", "second", since), json!([0, null]));
    assert_eq!(cells(&rows, "v1.1", "second", since), json!([1, 0.33333334]));
    assert_eq!(cells(&rows, "v1.2", "second", "evolution_pccm evolution_fixes"), json!([0, 0]));
}

#[test]
fn a_fix_must_change_behaviour_and_blame_must_reach_the_release() {
    let repo = project();
    let labels = |flags: &str, release: &str| {
        let rows = rows(&repo, flags);
        json!(["first", "second", "scale"].map(|name| cells(&rows, release, name, LABELS)))
    };
    assert_eq!(labels("function --horizon 1", "v1.0"), json!([[1, 1], [0, 0], [0, 0]]));
    assert_eq!(labels("function --horizon 2", "v1.0"), json!([[1, 1], [0, 0], [1, 0]]));
    assert_eq!(labels("function --horizon 1", "v1.1"), json!([[0, 0], [0, 0], [1, 1]]));
    assert_eq!(labels("function --horizon 2", "v1.1")[0], json!([null, null]));
    // The second fix is made on day 7.
    assert_eq!(labels("function --horizon 6d", "v1.0")[2], json!([0, 0]));
    assert_eq!(labels("function --horizon 7d", "v1.0")[2], json!([1, 0]));
    let files = rows(&repo, "file --horizon 1");
    let columns =
        "label_defective static_functions static_cyclomatic static_max_cyclomatic static_cloned_share";
    assert_eq!(cells(&files, "v1.0", "src/a.c", columns), json!([1, 2, 7, 4, 0.75]));
    assert_eq!(cells(&files, "v1.0", "src/b.c", "label_defective"), json!([0]));
    assert_eq!(cells(&files, "v1.2", "lib/a.c", "evolution_age evolution_authors"), json!([2, 2]));
}

#[test]
fn a_method_is_judged_apart_from_its_file() {
    let repo = Repo::new();
    let method = |name: &str| {
        format!(
            "    def {name}(self, a):\n        if a > self.{name}_limit:\n            return a\n        return 0\n\n"
        )
    };
    repo.write("a.py", format!("class A:\n    # Most.\n    most = 1\n\n{}{}", method("one"), method("two")))
        .release("v1.0");
    repo.edit("a.py", "a > self.one_limit", "self.one_limit < a")
        .edit("a.py", "# Most", "# The most")
        .commit("Fix one")
        .tag("v1.1");
    repo.edit("a.py", "a > self.two_limit", "a >= self.two_limit").commit("Fix two").tag("v1.2");
    repo.edit("a.py", "most = 1", "most = 2").commit("Fix the most").tag("v1.3");
    let (functions, classes) = (rows(&repo, "function --horizon 1"), rows(&repo, "class --horizon 1"));
    let labels = |rows: &[Value], name| {
        json!(
            ["v1.0", "v1.1", "v1.2"].map(|release| cells(rows, release, name, "label_defective")[0].clone())
        )
    };
    assert_eq!(
        [labels(&functions, "A.one"), labels(&functions, "A.two")],
        [json!([0, 0, 0]), json!([0, 1, 0])]
    );
    assert_eq!(labels(&classes, "A"), json!([0, 1, 1]));
}

#[test]
fn a_fix_on_a_merged_branch_lands_on_its_own_function() {
    let repo = Repo::new();
    repo.write("a.c", copy("first") + &other("scale")).release("v1.0");
    repo.git(&["checkout", "-q", "-b", "side"]);
    repo.edit("a.c", "y < 8", "y < 7").commit("Fix the bound");
    repo.git(&["checkout", "-q", "-"]);
    repo.write("a.c", copy("added") + &copy("more") + &copy("first") + &other("scale")).commit("Add two");
    repo.git(&["merge", "-q", "side", "-m", "Merge the fix"]);
    repo.tag("v1.1");
    let rows = rows(&repo, "function --horizon 1");
    assert_eq!(
        ["first", "scale"].map(|name| cells(&rows, "v1.0", name, LABELS)),
        [json!([0, 0]), json!([1, 1])]
    );
}

#[test]
fn no_feature_of_a_unit_or_a_copy_sees_the_future() {
    let repo = project();
    repo.write("p/A.java", "package p; class A { int a; int get() { return a; } }").release("v1.3");
    repo.edit("p/A.java", "return a;", "return a + 1;").commit("Fix get").release("v1.4");
    let features = |flags: String| {
        let mut rows = rows(&repo, &flags);
        for row in &mut rows {
            row.as_object_mut()
                .unwrap()
                .retain(|name, _| !name.starts_with("label_") && name != "window_end_order");
        }
        rows
    };
    let kinds = ["function", "class", "file", "fragment"];
    let before = kinds.map(|kind| features(format!("{kind} --threads 1")));
    repo.write("p/B.java", "package p; class B extends A { }").write("src/c.c", copy("third"));
    repo.edit("p/A.java", "a + 1", "a + 2").edit("src/b.c", "* 2", "* 3").commit("Fix both").release("v1.5");
    for (kind, before) in kinds.into_iter().zip(before) {
        let after = features(format!("{kind} --threads 3"));
        assert!(!before.is_empty() && after.len() > before.len(), "{kind}");
        assert_eq!(after[..before.len()], before, "{kind}");
    }
}

#[test]
fn fix_commits_and_labels_can_be_given() {
    let repo = project();
    repo.write("fixes.txt", format!("# ours\n{} Halve the scale\n0123456789\n", &repo.id("v1.1~3")[..9]));
    repo.write("smells.csv", "name,release,Long Method\nfirst,,yes\nscale,v1.1,0\nabsent,,1\n");
    let flags = "function --horizon 1 --fix-commits fixes.txt --labels smells.csv";
    let rows = rows(&repo, flags);
    let columns = "label_defective label_long_method";
    assert_eq!(
        ["first", "scale"].map(|name| cells(&rows, "v1.0", name, columns)),
        [json!([0, 1]), json!([1, null])]
    );
    assert_eq!(cells(&rows, "v1.1", "scale", columns), json!([0, 0]));
    let export = |rest: &str| repo.run(&format!("export --rows {rest}").split(' ').collect::<Vec<_>>());
    let libsvm = export(&format!("{flags} --format libsvm --label label_long_method"));
    assert!(
        libsvm.stderr.contains("1 of the 2 listed fix commits") && libsvm.stderr.contains("2 of the 3 rows"),
        "{libsvm:?}"
    );
    assert_eq!(libsvm.stdout.lines().count(), 4);

    repo.write("smells.csv", "name,long\nfirst,perhaps\n").write("fixes.txt", "HEAD\n");
    assert!(export("file --labels smells.csv").stderr.contains("smells.csv, line 2: `long` holds `perhaps`"));
    assert!(export("file --fix-commits fixes.txt").stderr.contains("fixes.txt, line 1"));
    assert!(export("group --labels smells.csv").stderr.contains("are for --rows function"));
    assert!(export("file --format libsvm --label label_harmful").stderr.contains("one of label_defective"));
}

#[test]
fn what_needs_commits_is_missing_for_folders() {
    let folders = Repo::plain();
    folders.write("lib-1.0/a.c", copy("first")).write("lib-1.1/a.c", copy("first").replace("* 2", "* 3"));
    let rows = rows(&folders, "function --horizon 1 --releases lib-1.0 lib-1.1");
    assert_eq!(
        [&rows[0]["label_defective"], &rows[1]["evolution_churn"], &rows[1]["evolution_pdc"]],
        [&Value::Null; 3]
    );
    assert_eq!(rows[1]["evolution_changes"], 1);
}

#[test]
fn a_copy_has_measures_of_its_own() {
    let rows = rows(&project(), "fragment");
    let own = |row: &Value| {
        json!([row["static_own_lines"], row["static_own_statements"], row["static_statements"]])
    };
    assert_eq!([&rows[2], &rows[3]].map(own), [json!([19, 13, 12.5]), json!([19, 12, 12.5])]);
}

#[test]
fn each_recipe_runs_on_an_export() {
    let repo = Repo::new();
    // The files whose numbers divide by three are longer, and every other one of them is fixed in each release.
    for release in 0..8 {
        for file in (0..24).filter(|file| release == 0 || (file % 3 == 0 && (file / 3 + release) % 2 == 0)) {
            let copies = copy(&format!("f{file}")).replace("* 2", &format!("* {release}"));
            repo.write(
                format!("p{}/{file}.c", file % 2),
                other("scale") + if file % 3 == 0 { &copies } else { "" },
            );
        }
        repo.commit("Fix the weights").tag(&format!("v1.{release}"));
    }
    let file = repo.beside("files.parquet").to_str().unwrap().to_owned();
    repo.stdout(&["export", "--rows", "file", "--horizon", "1", "-o", &file]);
    let recipes = "evolution-adaboost,rmio-su-c45,rsmote-pca-vote";
    let result = repo.json(&["learn", "evaluate", &file, "--recipe", recipes]);
    assert_eq!((&result["protocol"], &result["data"]["rows"]), (&json!("honest"), &json!(6 * 24)));
    assert!(result["data"]["features"].to_string().contains("evolution_pdc"));
    assert!(
        result["results"].as_array().unwrap().iter().all(|one| one["scores"]["auc"].as_f64() > Some(0.7)),
        "{result}"
    );
    let plain = "evolution-adaboost:evolution=false";
    let trained = repo.json(&["learn", "train", &file, "--recipe", plain]);
    assert!(!trained["data"]["features"].to_string().contains("evolution_pdc"));

    let repo = project();
    for (rows, preset, count) in [("group", "paper-b", 17), ("fragment", "paper-d", 21)] {
        repo.stdout(&["export", "--rows", rows, "--horizon", "1", "-o", &file]);
        let trained = repo.json(&["learn", "train", &file, "--features", preset]);
        assert_eq!(trained["data"]["features"].as_array().unwrap().len(), count);
    }
}

#[test]
fn classes_have_their_measures() {
    let repo = Repo::new();
    repo.write("shop/Item.java", include_str!("../../fixtures/classes/Item.java"));
    repo.write("till/Till.java", include_str!("../../fixtures/classes/Till.java")).release("v1.0");
    let rows = rows(&repo, "class");
    let names: Vec<_> = rows.iter().map(|row| row["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["shop.Item", "shop.Item.Tag", "shop.Priced", "shop.Book", "till.Till"]);
    let suite =
        "static_wmc static_dit static_noc static_cbo static_rfc static_lcom static_ca static_ce static_npm";
    assert_eq!(cells(&rows, "v1.0", "shop.Item", suite), json!([4, 1, 1, 4, 4, 4, 2, 2, 3]));
    assert_eq!(cells(&rows, "v1.0", "shop.Book", suite), json!([1, 2, 0, 1, 2, 0, 0, 1, 0]));
    assert_eq!(cells(&rows, "v1.0", "shop.Priced", suite), json!([1, 1, 0, 1, 1, 0, 1, 0, 1]));
    assert_eq!(cells(&rows, "v1.0", "till.Till", suite), json!([2, 2, 0, 2, 6, 0, 0, 2, 1]));
    let smells = "package static_atfd static_fdp static_laa static_tcc static_noam static_nopa static_woc";
    assert_eq!(cells(&rows, "v1.0", "till.Till", smells), json!(["till", 3, 2, 0.25, 1, 0, 0, 1]));
    assert_eq!(cells(&rows, "v1.0", "shop.Item", smells), json!(["shop", 0, 0, 1, 0.16666667, 2, 1, 0.25]));
}

/// In each language a `Stack` has two methods that share a field, of which one is hidden, and a `User` calls it.
#[test]
fn classes_are_found_in_every_language() {
    let repo = Repo::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/classes/stack")).unwrap() {
        let path = entry.unwrap().path();
        repo.write(
            format!("{0}/stack.{0}", path.extension().unwrap().display()),
            std::fs::read(&path).unwrap(),
        );
    }
    repo.release("v1.0").edit("cpp/stack.cpp", "size += step", "size -= step").commit("Fix grow").tag("v1.1");
    let columns = "path name static_wmc static_npm static_fields static_tcc static_ca static_ce static_rfc static_dit static_noc static_atfd label_defective";
    let line = |row: &Value| {
        columns
            .split(' ')
            .map(|column| row[column].to_string().replace('"', ""))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let lines: Vec<_> =
        rows(&repo, "class --horizon 1").iter().filter(|row| row["release"] == "v1.0").map(line).collect();
    assert_eq!(lines, include_str!("../../fixtures/classes/stack.expected").lines().collect::<Vec<_>>());
}

#[test]
fn the_docs_define_every_column_as_the_manifest_does() {
    let repo = project();
    let (_groups, docs) =
        include_str!("../../docs/metrics.md").split_once("## Functions, classes and files").unwrap();
    let shared_with_groups = docs.split("\n\n").find(|text| text.starts_with("Each row has")).unwrap();
    for kind in ["function", "class", "file"] {
        repo.stdout(&["export", "--rows", kind, "-o", "x.csv"]);
        let manifest: Value =
            serde_json::from_slice(&std::fs::read(repo.path().join("x.csv.manifest.json")).unwrap()).unwrap();
        assert_eq!(manifest["row"], kind);
        for column in manifest["columns"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["role"] == "feature" || it["role"] == "label")
        {
            let name = column["name"].as_str().unwrap();
            let line = format!("| `{name}` | {} |", column["definition"].as_str().unwrap());
            let is_shared = shared_with_groups.contains(&format!("`{name}`")) || name.contains("halstead");
            assert!(docs.contains(&line) || is_shared, "{line}");
        }
    }
}
