//! `upstream`: stable branches, forks and vendored copies.

use serde_json::Value;

use crate::check::{LEAK, MENDED, apply, open, read};
use crate::code::{copy, other};
use crate::support::Repo;

const END: (&str, &str) = ("+ buffer->used", "+ buffer->used - 1");
pub const BOUND: (&str, &str) = ("weight > limit", "weight >= limit");
const SCALE: (&str, &str) = ("x < 8", "x < 7");

/// A library with a release, and then four commits on main.
pub fn library() -> Repo {
    let repo = Repo::new();
    repo.write("xml.c", open("xml_open")).write("sum.c", copy("sum")).release("v0.9");
    repo.write("sum.c", copy("sum") + &other("grid")).release("v1.0");
    repo.edit("xml.c", LEAK, MENDED).commit("Fix a leak\n\nThis is CVE-2020-12345.");
    repo.edit("sum.c", BOUND.0, BOUND.1).edit("sum.c", SCALE.0, SCALE.1).commit("Fix two overflows");
    repo.write(
        "new.c",
        "int fresh(int *cells, int at)\n{\n    prepare(cells);\n    return cells[at + 1];\n}\n",
    );
    repo.commit("Add fresh").edit("new.c", "at + 1", "at").commit("Fix a crash in fresh").tag("v1.1");
    repo
}

/// Each commit as "subject: state", in upstream's order.
fn states(result: &Value) -> Vec<String> {
    let mut commits: Vec<&Value> = result["commits"].as_array().unwrap().iter().collect();
    commits.sort_by_key(|it| it["order"].as_u64());
    commits
        .iter()
        .map(|it| format!("{}: {}", it["subject"].as_str().unwrap(), it["state"].as_str().unwrap()))
        .collect()
}

fn stable() -> Repo {
    let repo = library();
    repo.checkout("v1.0").branch("stable");
    repo
}

#[test]
fn the_state_comes_from_the_code() {
    let repo = stable();
    let now = || states(&repo.json(&["upstream", "--from", "main"]));
    let absent = ["Add fresh: absent", "Fix a crash in fresh: absent"];
    assert_eq!(now(), ["Fix a leak: lacking", "Fix two overflows: lacking", absent[0], absent[1]]);

    repo.edit("xml.c", LEAK, &format!("{MENDED}        trace(size);\n")).edit("sum.c", BOUND.0, BOUND.1);
    repo.commit("Prepare 1.0.1");
    assert_eq!(now()[..2], ["Fix a leak: present", "Fix two overflows: partial"]);
    assert!(repo.run(&["upstream", "--from", "main"]).stdout.contains("PARTIAL Fix two overflows"));

    repo.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(now()[0], "Fix a leak: lacking");
    assert_eq!(states(&repo.json(&["upstream", "HEAD^", "--from", "main"]))[0], "Fix a leak: present");
}

#[test]
fn a_vulnerability_fails_the_gate_until_it_is_patched_or_accepted() {
    let repo = stable();
    let args = ["upstream", "--from", "main"];
    let run = repo.run(&args);
    assert!(run.code == Some(1) && run.stdout.lines().next().unwrap().contains("CVE-2020-12345"), "{run:#?}");
    for format in ["sarif", "markdown", "html", "github"] {
        assert!(repo.run(&[&args[..], &["--format", format]].concat()).stdout.contains("xml.c"), "{format}");
    }
    let id = repo.json(&args)["commits"][0]["findings"][0]["id"].clone();
    assert!(repo.stdout(&["show", id.as_str().unwrap(), "--from", "main"]).contains("context_free"));
    repo.stdout(&["accept", id.as_str().unwrap(), "--from", "main", "--reason", "not reachable"]);
    repo.stdout(&["accept", "--commit", "main~2", "--reason", "too risky"]);
    assert!(repo.stdout(&[&args[..], &["--fail-on", "note"]].concat()).contains("2 accepted"));

    repo.remove("clonefate-accepted.toml");
    apply(&repo, &["upstream", "--from", "main", "--all"]);
    assert_eq!(repo.git(&["diff", "main", "--", "xml.c", "sum.c"]), "");
}

#[test]
fn a_follow_up_is_named_with_its_fix() {
    let repo = library();
    repo.edit("xml.c", "context_free(context);", "context_free(context, 1);").commit("Fix the leak's fix");
    let result = repo.json(&["upstream", "v1.0", "--from", "main"]);
    assert_eq!(result["commits"][0]["follow_ups"][0], repo.id("main"));
}

#[test]
fn a_fix_for_a_fault_that_came_after_the_parting_is_absent() {
    let repo = library();
    let (old, faulty) = ("append(buffer, list->name, sum)", "append(buffer, list->name, sum, 0, FAST)");
    repo.edit("sum.c", old, faulty).commit("Append from an offset");
    repo.edit("sum.c", faulty, "append(buffer + offset * 2, list->name, sum, 0, SAFE)").commit("Fix a crash");
    let result = repo.json(&["upstream", "v1.0", "--from", "main"]);
    assert_eq!(states(&result)[4..], ["Append from an offset: lacking", "Fix a crash: absent"]);
}

#[test]
fn a_fix_is_lacking_where_upstream_has_since_put_a_wrapper_round_the_function() {
    let repo = Repo::new();
    repo.write("sum.c", copy("sum")).release("v1.0");
    let wrapper = "int sum(struct node *list, int limit)\n{\n    return sum_raw(list, limit);\n}\n";
    repo.write("sum.c", copy("sum_raw") + wrapper).commit("Split sum");
    repo.edit("sum.c", BOUND.0, BOUND.1).commit("Fix an overflow");
    assert_eq!(states(&repo.json(&["upstream", "v1.0", "--from", "main"]))[1], "Fix an overflow: lacking");
}

#[test]
fn a_patch_that_clashes_with_another_is_left_out_and_named() {
    let repo = Repo::new();
    let line = "    flush(buffer, limit); free(buffer);";
    repo.write("sum.c", copy("sum").replace("    flush(buffer, limit);\n    free(buffer);", line))
        .release("v1.0");
    repo.edit("sum.c", "flush(buffer, limit)", "flush(buffer, limit - 1)").commit("Fix an overflow");
    repo.edit("sum.c", "free(buffer)", "wipe_and_free(buffer)").commit("Fix a leak");
    let run = repo.run(&["upstream", "v1.0", "--from", "main", "--all", "--format", "patch"]);
    assert_eq!(run.stdout.matches("\n+    flush").count(), 1, "{run:#?}");
    assert!(run.stderr.contains("left out the patch for f"), "{run:#?}");
}

#[test]
fn a_fork_in_another_repository_starts_at_the_merge_base() {
    let library = library();
    let fork = Repo::new();
    fork.git(&["pull", library.path().to_str().unwrap(), "v1.0"]);
    fork.edit("xml.c", END.0, END.1).commit("Our own change");
    let result = fork.json(&["upstream", "--from-repo", library.path().to_str().unwrap()]);
    assert_eq!(result["upstreams"][0]["since"], library.id("v1.0"));
    assert_eq!(states(&result)[0], "Fix a leak: lacking");
}

#[test]
fn a_joined_prefixed_and_reformatted_copy_is_recognised_and_patched_in_its_own_names() {
    let library = library();
    library
        .edit("xml.c", "context_push(context, buffer)", "context_push(context_new(0), buffer)")
        .commit("Fix a crash");
    let mut text = open("xml_open") + &copy("sum") + &other("grid");
    for name in ["xml_open", "context_new", "context_push", "buffer_from_memory", "grid("] {
        text = text.replace(name, &format!("my_{name}"));
    }
    let folder = Repo::plain();
    folder
        .write("third_party/all.c", text.replace("    ", "\t"))
        .write("main.c", "int main(void) { return 0; }\n");
    folder.write("clonefate.toml", format!("[[upstream]]\nrepo = '{}'\n", library.path().display()));

    let result = folder.json(&["upstream"]);
    assert_eq!(result["upstreams"][0]["version"], "v1.0");
    assert_eq!(result["upstreams"][0]["copies"], serde_json::json!(["third_party/all.c"]));
    assert_eq!(states(&result)[..2], ["Fix a leak: lacking", "Fix two overflows: lacking"]);
    apply(&folder, &["upstream", "--all"]);
    let patched = read(&folder, "third_party/all.c");
    assert!(
        patched.contains("\t\tcontext_free(context);\n")
            && patched.contains("my_context_push(my_context_new(0)"),
        "{patched}"
    );
    assert!(folder.stdout(&["upstream"]).contains("No upstream commit is lacking"));
}

#[test]
fn an_upstream_that_the_tree_holds_nothing_of_is_an_error() {
    let (library, repo) = (library(), Repo::new());
    repo.write("main.c", "int main(void) { return 0; }\n").commit("Start");
    assert!(
        repo.error(&["upstream", "--from-repo", library.path().to_str().unwrap()])
            .contains("holds no code of")
    );
    assert!(repo.error(&["upstream"]).contains("--from"));
}
