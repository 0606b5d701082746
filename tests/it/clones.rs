//! `clonefate clones`.

use clonefate::{Settings, Source, TreeClones, TreePairs};
use serde_json::{Value, json};

use crate::code::{copy, other, total};
use crate::support::Repo;

/// Each group as its type and its functions' names.
fn groups(repo: &Repo, flags: &[&str]) -> Value {
    let result = repo.json(&[&["clones"], flags].concat());
    let names = |group: &Value| {
        group["fragments"].as_array().unwrap().iter().map(|f| f["function"].clone()).collect::<Value>()
    };
    result["groups"].as_array().unwrap().iter().map(|group| json!([group["type"], names(group)])).collect()
}

fn beside_a_copy(text: &str) -> Value {
    groups(Repo::plain().write("a.c", copy("a")).write("b.c", text).write("c.c", other("c")), &[])
}

#[test]
fn comments_and_layout_leave_a_type_1_clone() {
    let text = copy("a").replace("{\n", "{ /* why */\n\n").replace(" = ", "=");
    assert_eq!(beside_a_copy(&text), json!([[1, ["a", "a"]]]));
}

#[test]
fn other_names_types_and_literals_make_a_type_2_clone() {
    let text = total("b", "item", "score").replace("int ", "long ").replace("* 2", "* 7");
    assert_eq!(beside_a_copy(&text), json!([[2, ["a", "b"]]]));
}

#[test]
fn a_renamed_copy_with_more_statements_is_a_type_3_clone() {
    let text = total("b", "item", "score")
        .replace("    flush", "    if (score < 0)\n        warn(score, 0);\n    flush");
    let text = text
        .replace("buffer", "out")
        .replace("limit", "most")
        .replace("weight", "cost")
        .replace("name", "key");
    assert_eq!(beside_a_copy(&text), json!([[3, ["a", "b"]]]));
}

#[test]
fn code_that_only_shares_an_idiom_is_no_group() {
    let repo = Repo::plain();
    repo.write("a.c", "int a(struct tree *t, int k)\n{\nif (t == NULL)\nreturn -1;\nlock(t->m);\nbalance(t->root, k, 0);\nt->depth = height(t->root);\nunlock(t->m);\nreturn 0;\n}\n");
    repo.write("b.c", "int b(struct link *l, int n)\n{\nif (l == NULL)\nreturn -1;\nsend(n, HELLO, 5);\nrtt = now(clock->id);\nnote(log->f);\nreturn 0;\n}\n");
    assert_eq!(groups(&repo, &["--min-tokens", "30"]), json!([]));
}

#[test]
fn blocks_are_clones_inside_unlike_functions_only() {
    let repo = Repo::plain();
    let text = copy("a");
    let block = &text[text.find("    while").unwrap()..text.find("    flush").unwrap()];
    repo.write("a.c", &text).write("b.c", other("b").replace("{\n", &format!("{{\n{block}")));
    assert_eq!(groups(&repo, &[]), json!([]));
    assert_eq!(groups(&repo, &["--granularity", "block"]), json!([[1, ["a", "b"]]]));

    repo.write("b.c", copy("b"));
    assert_eq!(groups(&repo, &["--granularity", "block"]), json!([[2, ["a", "b"]]]));
}

#[test]
fn pairs_print_for_bigcloneeval_and_a_revision_needs_no_checkout() {
    let repo = Repo::new();
    repo.write("x/a.c", copy("a")).write("b.c", format!("\n{}", copy("b"))).release("v1.0").remove("b.c");
    assert_eq!(repo.stdout(&["clones", "--format", "bigcloneeval"]), "");
    assert_eq!(
        repo.stdout(&["clones", "--rev", "v1.0", "--format", "bigcloneeval"]),
        ".,b.c,2,19,x,a.c,1,18\n"
    );
    assert!(repo.error(&["clones", "--rev", "v9"]).contains("v9"));
}

#[test]
fn a_crowd_is_grouped_round_a_centre_and_reported_and_still_prints_every_pair() {
    let repo = Repo::plain();
    repo.write("a.c", (0..300).map(|n| copy(&format!("f{n}"))).collect::<String>());
    let text = repo.stdout(&["clones"]);
    assert!(text.contains("1 clone group with 300 copies"), "{text}");
    assert!(text.contains("Not compared with all their clones, which are 256 or more: 300 fragments."));
    assert_eq!(repo.stdout(&["clones", "--format", "bigcloneeval"]).lines().count(), 300 * 299 / 2);
}

#[test]
fn the_settings_file_applies_and_flags_override_it() {
    let repo = Repo::plain();
    repo.write("a.c", copy("a")).write("b.c", copy("b")).write("clonefate.toml", "min-tokens = 500\n");
    assert_eq!(groups(&repo, &[]), json!([]));
    assert_eq!(groups(&repo, &["--min-tokens", "50"]), json!([[2, ["a", "b"]]]));
    assert!(repo.error(&["clones", "--similarity", "70"]).contains("`similarity` is 70; set it to"));
    repo.write("clonefate.toml", "\nmin-tokens = 'many'\n");
    assert!(repo.error(&["clones"]).contains("line 2"));
}

#[test]
fn files_with_parse_errors_are_named() {
    let repo = Repo::plain();
    repo.write("sound.c", copy("a")).write("lib/broken.c", copy("b") + "}");
    assert!(repo.stdout(&["clones"]).contains("keeping what could be read: lib/broken.c."));
    assert_eq!(repo.json(&["clones"])["analysed"]["paths_with_errors"], json!(["lib/broken.c"]));
}

#[cfg(unix)]
#[test]
fn an_output_file_keeps_its_links_and_its_mode() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    let repo = Repo::plain();
    let (link, real) = (repo.beside("link"), repo.beside("real"));
    symlink("real", &link).unwrap();
    repo.stdout(&["clones", "-o", "../link"]);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    repo.stdout(&["clones", "--format", "json", "-o", "../link"]);
    assert!(link.is_symlink() && fs::read_to_string(&real).unwrap().starts_with('{'));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn what_is_left_out_is_counted_and_can_be_brought_back() {
    let repo = Repo::plain();
    repo.write("a.c", copy("a")).write("tests/b.c", copy("b"));
    repo.write("c.c", format!("// clonefate:ignore\n{}", copy("c")));
    assert!(repo.stdout(&["clones"]).contains("Files left out: 1 test; --no-default-excludes keeps them."));
    assert_eq!(groups(&repo, &["--no-default-excludes"]), json!([[2, ["a", "b"]]]));
}

#[test]
fn the_library_gives_groups_and_pairs_as_places() {
    let repo = Repo::plain();
    repo.write("a.c", copy("a")).write("b.c", copy("b")).write("c.c", other("c"));
    let (source, settings) = (Source::folder(&repo.path()).unwrap(), Settings::default());
    let clones = TreeClones::find(&source, &source.whole(), &settings).unwrap();
    let groups: Vec<_> = clones.groups().map(|group| group.copies).collect();
    let mut pairs = Vec::new();
    let keep = |one, other| {
        pairs.push(vec![one, other]);
        Ok::<_, ()>(())
    };
    TreePairs::read(&source, &source.whole(), &settings).unwrap().each(keep).unwrap();
    pairs[0].sort_by(|one, other| one.path.cmp(&other.path));
    assert_eq!(groups, pairs);
    assert_eq!(groups[0].iter().map(|place| &*place.path).collect::<Vec<_>>(), ["a.c", "b.c"]);
}
