//! Each language through the binary.

use std::fs;
use std::path::Path;

use crate::support::Repo;

#[test]
fn each_language_goes_through_a_scan() {
    let repo = Repo::new();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/languages");
    let names =
        fs::read_dir(&fixtures).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names = Vec::from_iter(names.filter(|name| !name.ends_with(".expected")));
    for (folder, release) in [("one", "v1.0"), ("two", "v1.1")] {
        for name in &names {
            repo.write(format!("{folder}/{name}"), fs::read(fixtures.join(name)).unwrap());
        }
        repo.release(release);
    }
    let scan = repo.json(&["scan", "--min-tokens", "25", "--no-default-excludes"])["genealogies"].to_string();
    for name in &names {
        assert!(scan.contains(&format!("two/{name}")), "{name}");
    }
}

#[test]
fn rusts_inline_tests_are_left_out_by_default() {
    let body = "{\n let a = f(1, 2);\n let b = g(a, 3);\n assert_eq!(a, b);\n}\n";
    let repo = Repo::plain();
    repo.write("lib.rs", format!("#[cfg(test)]\nmod tests {{\nfn one() {body}fn two() {body}}}\n"));
    let groups = |flags: &[&str]| {
        let found = repo.json(&[&["clones", "--min-tokens", "20"], flags].concat());
        found["groups"].as_array().unwrap().len()
    };
    assert_eq!((groups(&[]), groups(&["--no-default-excludes"])), (0, 1));
}
