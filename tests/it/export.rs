//! `export`: its formats, its manifest, many repositories, and the XML reports of `clones`.

use std::fs;

use clonefate::{Project, Settings, Source, Store};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use serde_json::{Value, json};

use crate::code::copy;
use crate::support::{Repo, Run};

const TABLES: [&str; 5] = ["csv", "arff", "libsvm", "jsonl", "parquet"];

/// One group over five releases; `a.c` alone is edited on the way to the second.
fn project() -> Repo {
    let repo = Repo::new();
    repo.write("a.c", copy("first")).write("b.c", copy("second")).release("v1.0");
    repo.edit("a.c", "return -1;", "free(buffer);\n            return -1;").release("v1.1");
    for version in ["v1.2", "v1.3", "v1.4"] {
        repo.write("NEWS", version).release(version);
    }
    repo
}

/// A path beside the project, as an argument.
fn beside(repo: &Repo, name: &str) -> String {
    repo.beside(name).to_str().unwrap().into()
}

/// A second repository with the same history and the same name.
fn twin(repo: &Repo) -> String {
    let path = beside(repo, &format!("twin/{}", repo.path().file_name().unwrap().display()));
    repo.git(&["clone", "-q", ".", &path]);
    path
}

fn manifest(file: &str) -> Value {
    serde_json::from_slice(&fs::read(format!("{file}.manifest.json")).unwrap()).unwrap()
}

fn objects(repo: &Repo, flags: &[&str]) -> Vec<Value> {
    let lines = repo.stdout(&[&["export", "--format", "jsonl"], flags].concat());
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn records(text: &str) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.into_deserialize().map(Result::unwrap).collect()
}

fn column(text: &str, name: &str) -> Vec<String> {
    let records = records(text);
    let at = records[0].iter().position(|header| header == name).unwrap();
    records[1..].iter().map(|record| record[at].clone()).collect()
}

#[test]
fn columns_are_in_order_and_unknown_values_are_empty() {
    let text = project().stdout(&["export"]);
    let header = text.lines().next().unwrap();
    assert!(header.starts_with("repo,release,release_order,genealogy,static_"));
    let labels = "label_harmful,label_harmful_next,label_missed_fix,label_late_propagation";
    assert!(header.ends_with(&format!(",{labels},window_end_order")));
    assert_eq!(column(&text, "release_order"), ["0", "1", "2", "3", "4"]);
    assert_eq!(column(&text, "static_copies"), ["2"; 5]);
    assert_eq!(column(&text, "label_harmful_next"), ["1", "0", "", "", ""]);
    assert_eq!(column(&text, "window_end_order"), ["3", "4", "", "", ""]);
    assert_eq!(column(&text, "evolution_change_frequency")[..3], ["", "1", "0.5"]);
}

#[test]
fn each_feature_column_holds_that_feature_of_the_library() {
    let repo = project();
    let text = repo.stdout(&["export"]);
    let (source, settings) = (Source::repository(&repo.path()).unwrap(), Settings::default());
    let project = Project::analyse(&source, &settings, &mut Store::in_memory().unwrap(), &|_| ()).unwrap();
    let rows = clonefate::dataset::rows(&project.history, settings.horizon);
    for (at, (name, _)) in clonefate::dataset::feature_columns().enumerate() {
        let written: Vec<Option<f32>> = column(&text, name).iter().map(|cell| cell.parse().ok()).collect();
        let expected = rows.iter().map(|row| row.features().nth(at).filter(|value| value.is_finite()));
        assert_eq!(written, expected.collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn every_table_format_holds_the_same_values() {
    let repo = project();
    let csv = records(&repo.stdout(&["export"]));
    let (names, rows) = (&csv[0], &csv[1..]);

    let arff = repo.stdout(&["export", "--format", "arff"]);
    let (head, data) = arff.split_once("@data\n").unwrap();
    assert!(
        head.contains("@attribute release {'v1.0','v1.1','v1.2','v1.3','v1.4'}\n")
            && !head.contains("string")
    );
    assert!(head.contains("@attribute label_harmful {0,1}\n"));
    assert_eq!(head.matches("@attribute").count(), names.len());
    assert_eq!(records(&data.replace(['\'', '?'], "")), rows);

    for (object, row) in objects(&repo, &[]).iter().zip(rows) {
        for (name, cell) in names.iter().zip(row) {
            let expected = serde_json::from_str(cell).unwrap_or(json!((!cell.is_empty()).then_some(cell)));
            assert_eq!(object[name], expected, "{name}");
        }
    }

    let file = beside(&repo, "x.parquet");
    repo.stdout(&["export", "-o", &file]);
    let reader = SerializedFileReader::new(fs::File::open(file).unwrap()).unwrap();
    assert_eq!(reader.metadata().file_metadata().num_rows(), 5);
    for (record, row) in reader.into_iter().zip(rows) {
        for ((name, field), cell) in record.unwrap().get_column_iter().zip(row) {
            match field {
                Field::Null => assert_eq!(cell, "", "{name}"),
                Field::Str(text) => assert_eq!(cell, text),
                Field::Float(number) => assert_eq!(cell.parse(), Ok(*number), "{name}"),
                other => assert_eq!(*cell, other.to_string(), "{name}"),
            }
        }
    }

    let file = beside(&repo, "x.libsvm");
    repo.stdout(&["export", "-o", &file]);
    let line = |(label, row): (&str, &Vec<String>)| {
        let features = (1..).zip(&row[4..row.len() - 5]).filter(|(_, cell)| !cell.is_empty());
        format!("{label}{}\n", features.map(|(at, cell)| format!(" {at}:{cell}")).collect::<String>())
    };
    assert_eq!(
        fs::read_to_string(&file).unwrap(),
        ["1", "0"].into_iter().zip(rows).map(line).collect::<String>()
    );
    let manifest = manifest(&file);
    assert_eq!((&manifest["rows"], &manifest["rows_without_label"]), (&json!(2), &json!(3)));
    assert_eq!(manifest["columns"][1]["name"], names[4]);
    assert_eq!(repo.stdout(&["export", "--format", "libsvm", "--label", "label_harmful"]).lines().count(), 5);
}

#[test]
fn fragment_rows_carry_their_source_and_their_next_edits() {
    let repo = project();
    let rows = objects(&repo, &["--rows", "fragment", "--with-source", "--with-edits"]);
    assert_eq!(rows.len(), 10);
    assert_eq!((&rows[0]["path"], &rows[0]["function"]), (&json!("a.c"), &json!("first")));
    assert_eq!(rows[0]["source"], copy("first"));
    assert_eq!(rows[2]["source"], fs::read_to_string(repo.path().join("a.c")).unwrap());
    assert_eq!(rows[9]["source"], copy("second"));
    let edit = &rows[0]["next_edits"][0];
    assert_eq!((&edit["release"], &edit["patterns"]), (&json!("v1.1"), &json!(["inconsistent"])));
    assert!(edit["diff"].as_str().unwrap().contains("free(buffer);"));
    assert!(rows[1..].iter().all(|row| row["next_edits"] == json!([])));

    let groups = objects(&repo, &["--with-source", "--with-edits"]);
    assert_eq!(groups[0]["fragments"][1]["source"], copy("second"));
    assert_eq!(groups[0]["next_edits"], rows[0]["next_edits"]);
}

#[test]
fn a_formula_stays_text_in_csv_alone() {
    let repo = Repo::new();
    repo.write("=a,1.c", copy("first")).write("@b.c", copy("second")).release("v1.0");
    let text = repo.stdout(&["export", "--rows", "fragment"]);
    assert_eq!(column(&text, "path"), ["'=a,1.c", "'@b.c"]);
    assert_eq!(objects(&repo, &["--rows", "fragment"])[0]["path"], "=a,1.c");
}

#[test]
fn the_manifest_records_each_repository_with_its_own_settings() {
    let repo = project();
    let (twin, file) = (twin(&repo), beside(&repo, "x.csv"));
    fs::write(format!("{twin}/clonefate.toml"), "horizon = 1").unwrap();
    repo.stdout(&["export", ".", &twin, ".", "-o", &file]);
    let manifest = manifest(&file);
    let [first, second] = &manifest["repositories"].as_array().unwrap()[..] else { panic!("{manifest}") };
    assert_eq!(second["name"], format!("{}~2", first["name"].as_str().unwrap()));
    assert_eq!(column(&fs::read_to_string(&file).unwrap(), "repo")[5], second["name"]);
    assert_eq!((&first["settings"]["horizon"], &second["settings"]["horizon"]), (&json!(3), &json!(1)));
    assert_eq!(first["releases"][1]["commit"], repo.id("v1.1"));
    assert_eq!((&manifest["complete"], &manifest["rows"]), (&json!(true), &json!(10)));
    assert_eq!(manifest["labels"]["label_harmful_next"], json!({"positive": 2, "negative": 4, "unknown": 4}));
}

#[test]
fn a_failing_repository_is_recorded_and_a_rerun_resumes() {
    let repo = project();
    let (twin, file, db) = (twin(&repo), beside(&repo, "x.csv"), beside(&repo, "store"));
    let (list, late) = (beside(&repo, "list.txt"), beside(&repo, "late"));
    fs::write(&list, format!("\u{feff}# three\r\n.\r\n\r\n{late}\r\n{twin}\r\n")).unwrap();
    let args = ["export", "--list", &list, "--db", &db, "-o", &file];
    assert!(repo.error(&args).contains(&format!("skipping {late}")));
    let partial = manifest(&file);
    assert_eq!((&partial["complete"], &partial["rows"]), (&json!(false), &json!(10)));
    assert_eq!(partial["skipped"][0]["repository"], late);

    repo.git(&["clone", "-q", ".", &late]);
    let rerun = repo.run(&args);
    assert_eq!((rerun.code, rerun.stderr.matches("analysing").count()), (Some(0), 1), "{rerun:?}");
    assert_eq!(manifest(&file)["rows"], 15);
    assert_eq!(fs::read_dir(format!("{db}.d")).unwrap().count(), 3);
}

#[test]
fn an_export_without_any_repository_leaves_the_earlier_file() {
    let repo = Repo::plain();
    let file = beside(&repo, "x.csv");
    fs::write(&file, "earlier").unwrap();
    assert!(repo.error(&["export", "-o", &file]).contains("not a git repository"));
    let message = repo.error(&["export", "absent", "https://ada:secret@example.invalid/x", "-o", &file]);
    assert!(message.contains("git clone") && !message.contains("secret"), "{message}");
    assert_eq!(fs::read_to_string(&file).unwrap(), "earlier");
}

#[test]
fn merged_parts_equal_one_export() {
    let repo = project();
    let repos = [".".into(), "absent".into(), twin(&repo)];
    let parts = ["0", "1", "2"].map(|name| beside(&repo, &format!("{name}.part")));
    for flags in [&[][..], &["--rows", "fragment", "--with-source", "--with-edits"]] {
        for (path, part) in repos.iter().zip(&parts) {
            let run = repo.run(&[&["export", path, "-o", part], flags].concat());
            assert_eq!(run.code, Some(if path == "absent" { 2 } else { 0 }));
        }
        for format in TABLES.into_iter().filter(|&format| flags.is_empty() || format != "libsvm") {
            let [direct, merged] =
                ["direct", "merged"].map(|name| beside(&repo, &format!("{name}.{format}")));
            let direct_run = ["export", "--threads", "1", "-o", &direct];
            assert_eq!(Run::of(repo.command().args(direct_run).args(flags).args(&repos)).code, Some(2));
            assert_eq!(
                Run::of(repo.command().args(["export", "--merge", "-o", &merged]).args(&parts)).code,
                Some(2)
            );
            for suffix in ["", ".manifest.json"] {
                let read = |file| fs::read(format!("{file}{suffix}")).unwrap();
                assert!(read(&direct) == read(&merged), "{format}{suffix}");
            }
        }
    }
}

#[test]
fn a_part_that_does_not_fit_is_refused() {
    let repo = project();
    let [groups, fragments] = ["groups.part", "fragments.part"].map(|name| beside(&repo, name));
    repo.stdout(&["export", "-o", &groups]);
    repo.stdout(&["export", "--rows", "fragment", "-o", &fragments]);
    assert!(repo.error(&["export", "--merge", &groups, &fragments]).contains("the same --rows"));
    assert!(repo.error(&["export", "--merge", "a.c"]).contains("not a part"));
    let bytes = fs::read(&groups).unwrap();
    fs::write(&groups, &bytes[..bytes.len() - 1]).unwrap();
    assert!(repo.error(&["export", "--merge", &groups]).contains("damaged"));
}

#[test]
fn flags_that_do_not_fit_the_format_are_refused() {
    let repo = project();
    assert!(repo.error(&["export", "-o", "x.xlsx"]).contains("use one of .csv"));
    assert!(repo.error(&["export", "-o", "x.libsvm", "--with-source"]).contains("--with-source"));
    assert!(repo.error(&["export", "--label", "label_harmful"]).contains("--label"));
    assert!(repo.error(&["export", "-o", "x.csv", "--manifest", "./x.csv"]).contains("would replace"));
    repo.stdout(&["export", "-o", "x.txt", "--format", "arff"]);
    assert!(fs::read_to_string(repo.path().join("x.txt")).unwrap().starts_with("@relation"));
}

#[cfg(unix)]
#[test]
fn an_export_that_is_killed_leaves_no_file() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let (repo, folder) = (project(), Repo::plain());
    // Once the first part is written and the second skipped, the run waits for ever for the third.
    let [part, pipe] = ["x.part", "pipe"].map(|name| beside(&repo, name));
    repo.stdout(&["export", "-o", &part]);
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let args = ["export", "--merge", &part, "absent", &pipe, "-o", "x.csv"];
    let mut child = folder.command().args(args).stderr(Stdio::piped()).spawn().unwrap();
    let said = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(said.contains("skipping absent"), "{said}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_horizon_in_days_takes_the_releases_within_it() {
    let repo = Repo::new();
    repo.on_day(0).write("a.c", copy("first")).write("b.c", copy("second")).release("v1.0");
    repo.on_day(50).write("NEWS", "1").release("v1.1");
    repo.on_day(120).edit("a.c", "return -1;", "free(buffer);\n            return -1;").release("v1.2");
    repo.on_day(400).write("NEWS", "3").release("v1.3");
    let text = repo.stdout(&["export", "--horizon", "100d"]);
    assert_eq!(column(&text, "label_harmful_next"), ["0", "1", "", ""]);
    assert_eq!(column(&text, "window_end_order"), ["1", "2", "", ""]);
    assert!(repo.stdout(&["scan", "--horizon", "100d"]).contains("within 100 days"));
    repo.write("clonefate.toml", "horizon = '100d'");
    assert_eq!(repo.stdout(&["export"]), text);
    assert!(repo.error(&["export", "--horizon", "1y"]).contains("such as 365d"));
}

#[test]
fn learn_reads_what_export_writes() {
    let repo = project();
    let trained = |format: &str| {
        let file = beside(&repo, &format!("x.{format}"));
        repo.stdout(&["export", "--horizon", "1", "-o", &file]);
        let result = repo.json(&["learn", "train", &file, "--learner", "logistic"]);
        assert_eq!(result["data"]["rows"], 4);
        (result["model"].clone(), result["inputs"].clone())
    };
    assert_eq!(["arff", "jsonl", "parquet"].map(trained), [(); 3].map(|()| trained("csv")));
    let file = beside(&repo, "x.parquet");
    fs::write(&file, &fs::read(&file).unwrap()[..900]).unwrap();
    assert!(repo.error(&["learn", "train", &file]).contains("cannot read this Parquet file"));
}

#[test]
fn release_folders_have_no_dates() {
    let folders = Repo::plain();
    for release in ["lib-1.0", "lib-1.1"] {
        folders.write(format!("{release}/a.c"), copy("first") + &copy("second"));
    }
    let text = folders.stdout(&["export", "--releases", "lib-1.0", "lib-1.1"]);
    assert_eq!(column(&text, "repo"), ["lib", "lib"]);
    assert_eq!(column(&text, "evolution_age_days"), ["", ""]);
}

#[test]
fn graphs_link_each_group_to_its_predecessor() {
    let repo = project();
    repo.remove("b.c").release("v2.0");
    let id = column(&repo.stdout(&["export"]), "genealogy").remove(0);
    let graphml = repo.stdout(&["export", "--format", "graphml"]);
    assert_eq!((graphml.matches("<node ").count(), graphml.matches("<edge ").count()), (5, 4));
    assert!(graphml.contains(&format!("<edge source=\"r0_0_{id}\" target=\"r0_1_{id}\"/>")));
    assert!(graphml.ends_with("</graph>\n</graphml>\n"));
    let dot = repo.stdout(&["export", "--format", "dot", "--genealogy", &id[..5]]);
    assert!(dot.contains(&format!("\nr0_3_{id} -> r0_4_{id};\n")));
    assert!(dot.contains("patterns=\"inconsistent\", color=red"));
    assert!(dot.contains("ending=\"subtract, dead\""), "{dot}");
}

#[test]
fn xml_reports_hold_any_source() {
    let folder = Repo::plain();
    let code = copy("first").replace("int sum = 0;", "int sum = a[b[0]]>1; /* \x0c\x1b */");
    folder.write("a&b.c", &code).write("c.c", &code);
    let cpd = folder.stdout(&["clones", "--format", "cpd"]);
    let place = r#"<file line="1" endline="18" path="a&amp;b.c" column="1" endcolumn="1" begintoken="0" "#;
    assert!(cpd.contains(place) && cpd.contains("<file path=\"c.c\" totalNumberOfTokens="), "{cpd}");
    assert!(cpd.contains("a[b[0]]&gt;1; /* \u{fffd}\u{fffd} */\n"));
    let nicad = folder.stdout(&["clones", "--format", "nicad"]);
    assert!(nicad.contains("<cloneinfo npcs=\"2\" npairs=\"1\"/>"), "{nicad}");
    assert!(nicad.contains("<class classid=\"1\" nclones=\"2\" nlines=\"18\" similarity=\"100\">\n"));
    assert!(
        nicad.contains("<source file=\"c.c\" startline=\"1\" endline=\"18\" pcid=\"2\"></source>\n</class>")
    );
}
