//! `check` and `accept`: comparisons, the gate, formats and accepted findings.

use serde_json::Value;

use crate::support::{Repo, Run};

/// A function that leaks its context when the buffer cannot be made.
pub fn open(name: &str) -> String {
    format!(
        "Context *{name}(const char *bytes, int size)
{{
    Context *context = context_new(DEFAULT_LIMIT);
    Buffer *buffer;

    if (context == NULL)
        return NULL;
    buffer = buffer_from_memory(bytes, size, ENCODING_NONE);
    if (buffer == NULL) {{
        return NULL;
    }}
    context->input = buffer;
    context->cursor = buffer->content;
    context->end = buffer->content + buffer->used;
    context_push(context, buffer);
    return context;
}}
"
    )
}

pub const LEAK: &str = "    if (buffer == NULL) {\n";
pub const MENDED: &str = "    if (buffer == NULL) {\n        context_free(context);\n";

/// A released project with that function in two files.
pub fn project() -> Repo {
    let repo = Repo::new();
    repo.write("xml.c", open("xml_open")).write("html.c", open("html_open")).release("v1.0");
    repo
}

fn fixed() -> Repo {
    let repo = project();
    repo.edit("xml.c", LEAK, MENDED).commit("Fix a leak in xml_open");
    repo
}

pub fn findings(repo: &Repo, args: &[&str]) -> Vec<Value> {
    repo.json(args)["findings"].as_array().unwrap().clone()
}

pub fn paths(findings: &[Value]) -> Vec<&str> {
    findings.iter().map(|finding| finding["missed"]["path"].as_str().unwrap()).collect()
}

/// Applies what `--format patch` prints.
pub fn apply(repo: &Repo, args: &[&str]) {
    let file = repo.beside("fix.patch");
    repo.run(&[args, &["--format", "patch", "-o", file.to_str().unwrap()]].concat());
    repo.git(&["apply", file.to_str().unwrap()]);
}

pub fn read(repo: &Repo, path: &str) -> String {
    std::fs::read_to_string(repo.path().join(path)).unwrap()
}

#[test]
fn a_missed_copy_fails_the_gate_and_reads_as_a_compiler_message() {
    let repo = fixed();
    let run = repo.run(&["check"]);
    assert_eq!(run.code, Some(1));
    let score = findings(&repo, &["check"])[0]["score"].as_f64().unwrap();
    insta::assert_snapshot!(run.stdout.replace(&format!("{score:.2}"), "N"), @r#"
    error[f69ff41ddb98a]: `html_open` (html.c:10) lacks `context_free(context);`, which `xml_open` (xml.c:10) got
    the edit in f3d069ff51 "Fix a leak in xml_open" (2020-01-02)
      --> xml.c:10
       |
     8 |     buffer = buffer_from_memory(bytes, size, ENCODING_NONE);
     9 |     if (buffer == NULL) {
    10 +         context_free(context);
    11 |         return NULL;
    12 |     }
       |
    the copy
      --> html.c:10:9
       |
     6 |     if (context == NULL)
     7 |         return NULL;
     8 |     buffer = buffer_from_memory(bytes, size, ENCODING_NONE);
     9 |     if (buffer == NULL) {
    10 |         return NULL;
       |         ^^^^^^^^^^^^ a clean-up is missing here
    11 |     }
    12 |     context->input = buffer;
    13 |     context->cursor = buffer->content;
       |
       = why: score N: the code round it is 100% alike; the commit names a fault

    1 error (working tree against v1.0: 1 edit in 1 changed file, none left out).
    To carry the edits over, add --format patch | git apply
    To keep a copy as it is, run clonefate accept f69ff41ddb98a --reason TEXT
    "#);
    assert!(!repo.cache().exists(), "check keeps no store");
    assert_eq!(repo.run(&["check", "--fail-on", "never"]).code, Some(0));
}

#[test]
fn the_working_tree_the_index_and_a_commit_give_the_same_finding() {
    let repo = project();
    repo.edit("xml.c", LEAK, MENDED);
    let id =
        |args: &[&str]| findings(&repo, args).iter().map(|found| found["id"].clone()).collect::<Vec<_>>();
    let unstaged = id(&["check"]);
    assert_eq!((unstaged.len(), id(&["check", "--staged"]).len()), (1, 0));
    repo.git(&["add", "xml.c"]);
    assert_eq!(id(&["check", "--staged"]), unstaged);
    repo.commit("Fix a leak").edit("html.c", LEAK, MENDED);
    assert_eq!(id(&["check", "HEAD", "--base", "HEAD^"]), unstaged);
    assert_eq!(id(&["check"]).len(), 0);
}

#[test]
fn a_branch_is_compared_with_its_merge_base_and_the_commit_is_named() {
    let repo = project();
    repo.branch("topic").edit("xml.c", "DEFAULT_LIMIT);", "DEFAULT_LIMIT); /* roomy */").commit("Comment");
    repo.edit("xml.c", LEAK, MENDED).commit("Fix a leak");
    let fix = repo.id("HEAD");
    repo.edit("xml.c", "Buffer *buffer;", "Buffer  *buffer;").commit("Align");
    repo.checkout("main").edit("html.c", "+ buffer->used", "+ buffer->used - 1").commit("Fix the end");
    let found = findings(&repo, &["check", "topic", "--base", "main"]);
    assert_eq!(paths(&found), ["html.c"]);
    assert_eq!(
        (&found[0]["made"]["commit"], &found[0]["made"]["subject"]),
        (&fix.into(), &"Fix a leak".into())
    );
}

#[test]
fn a_shallow_clone_without_the_base_is_an_error() {
    let repo = fixed();
    let (from, to) = (format!("file://{}", repo.path().display()), repo.beside("shallow"));
    repo.git(&["clone", "--depth", "1", &from, to.to_str().unwrap()]);
    for base in [&[][..], &["--base", "HEAD^"]] {
        let message = repo.error(&[&["check", "--repo", to.to_str().unwrap()], base].concat());
        assert!(message.contains("fetch-depth: 0"), "{message}");
    }
}

#[test]
fn one_edit_that_missed_several_copies_is_one_story_and_one_patch() {
    let repo = Repo::new();
    let crlf = (open("sgml_open") + "\n" + &open("svg_open")).replace('\n', "\r\n");
    repo.write("xml.c", open("xml_open"))
        .write("my html.c", open("html_open").trim_end())
        .write("more.c", &crlf);
    repo.release("v1.0").edit("xml.c", LEAK, MENDED).commit("Fix a leak");
    let text = repo.run(&["check"]).stdout;
    assert!(text.contains("error: 3 copies lack the fix in"), "{text}");
    assert_eq!(text.matches("the edit in").count(), 1);

    apply(&repo, &["check"]);
    assert_eq!(
        read(&repo, "more.c"),
        crlf.replace(&LEAK.replace('\n', "\r\n"), &MENDED.replace('\n', "\r\n"))
    );
    assert_eq!(read(&repo, "my html.c"), open("html_open").trim_end().replace(LEAK, MENDED));
    assert_eq!(repo.run(&["check"]).code, Some(0));
}

#[test]
fn a_file_that_is_not_utf8_gets_a_finding_but_no_patch() {
    let repo = project();
    let utf16: Vec<u8> =
        format!("\u{feff}{}", open("html_open")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    repo.write("html.c", utf16).release("v1.1").edit("xml.c", LEAK, MENDED).commit("Fix a leak");
    let found = findings(&repo, &["check"]);
    assert_eq!((&found[0]["missed"]["start_line"], &found[0]["patch"]), (&9.into(), &Value::Null));
}

#[test]
fn every_format_points_at_the_copy_and_keeps_text_as_text() {
    let repo = Repo::new();
    repo.write("xml.c", open("xml_open")).write("a b,c.c", open("html_open")).release("v1.0");
    repo.edit("xml.c", LEAK, MENDED).commit("Fix [a](1) {0} 5% <b> leak \x1b[2J @ada");
    let print = |format: &str| repo.run(&["check", "--format", format]).stdout;
    let id = &findings(&repo, &["check"])[0]["id"];

    let sarif: Value = serde_json::from_str(&print("sarif")).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%20b%2Cc.c");
    assert_eq!(&result["partialFingerprints"]["clonefateFinding/v1"], id);
    assert_eq!(&result["partialFingerprints"]["primaryLocationLineHash"], id);
    let region = &result["locations"][0]["physicalLocation"]["region"];
    let last = open("").lines().nth(9).unwrap().len();
    assert_eq!((&region["startColumn"], &region["endColumn"]), (&5.into(), &(last + 1).into()));
    let message = result["message"]["text"].as_str().unwrap();
    assert!(message.contains("[xml.c:10](1)") && message.contains("\\[a\\](1) {{0}}"), "{message}");

    let gitlab: Value = serde_json::from_str(&print("gitlab")).unwrap();
    assert_eq!((&gitlab[0]["fingerprint"], &gitlab[0]["location"]["lines"]["begin"]), (id, &9.into()));
    let github = print("github");
    assert!(
        github.starts_with("::error file=a b%2Cc.c,line=9,endLine=10,") && github.contains("5%25"),
        "{github}"
    );
    assert!(print("markdown").contains("5% \\<b\\> leak"));
    for format in ["text", "github", "markdown"] {
        assert!(!print(format).contains('\x1b'), "{format}");
    }
}

#[test]
fn an_acceptance_covers_one_copy_and_survives_shifts_and_moves() {
    let repo = project();
    repo.write("old/html.c", open("html_open"))
        .release("v1.1")
        .edit("xml.c", LEAK, MENDED)
        .commit("Fix a leak");
    let found = findings(&repo, &["check"]);
    assert_eq!(paths(&found), ["html.c", "old/html.c"]);
    repo.stdout(&["accept", found[1]["id"].as_str().unwrap(), "--reason", "it is \"frozen\""]);
    assert!(read(&repo, "clonefate-accepted.toml").contains("old/html.c:9"));
    assert_eq!(paths(&findings(&repo, &["check"])), ["html.c"]);

    repo.remove("old/html.c").write("unused/legacy.c", format!("\n\nint shifted;\n{}", open("html_open")));
    assert_eq!(paths(&findings(&repo, &["check"])), ["html.c"]);
    repo.edit("html.c", LEAK, MENDED);
    let result = repo.json(&["check"]);
    assert_eq!((&result["passed"], result["accepted"].as_array().unwrap().len()), (&true.into(), 1));
}

#[test]
fn the_start_of_an_id_is_enough_if_a_finding_has_it() {
    let repo = fixed();
    assert!(repo.error(&["accept", "fx", "--reason", "meant"]).contains("has no finding `fx`"));
    let found = findings(&repo, &["check"]);
    repo.stdout(&["accept", &found[0]["id"].as_str().unwrap()[..5], "--reason", "meant"]);
    assert_eq!(repo.run(&["check"]).code, Some(0));
}

#[test]
fn a_baseline_takes_present_findings_and_keeps_what_the_file_held() {
    let repo = fixed();
    repo.write("clonefate-accepted.toml", "version = 1\n# Ask Ada first.\n");
    assert!(repo.stdout(&["accept", "--all"]).starts_with("Accepted 1 finding"));
    assert!(read(&repo, "clonefate-accepted.toml").contains("# Ask Ada first."));
    assert!(repo.stdout(&["accept", "--all"]).contains("nothing new"));
    assert_eq!(findings(&repo, &["scan"]).len() + findings(&repo, &["check"]).len(), 0);
    repo.edit("xml.c", "+ buffer->used", "+ buffer->used - 1").commit("Fix an overflow");
    assert_eq!(findings(&repo, &["check", "--base", "HEAD^"]).len(), 1);
}

#[test]
fn a_broken_file_of_acceptances_is_an_error_and_is_left_alone() {
    let repo = fixed();
    for (text, cause) in [("version = 3", "upgrade"), ("[[accepted]]\nid = 'x'\nreason = ''", "twelve hex")] {
        repo.write("clonefate-accepted.toml", text);
        assert!(repo.error(&["check"]).contains(cause));
        assert!(repo.error(&["accept", "f000000000001", "--reason", "meant"]).contains(cause));
        assert_eq!(read(&repo, "clonefate-accepted.toml"), text);
    }
    assert_eq!(Run::of(repo.command().args(["accept", "f000000000001"])).code, Some(2));
}

#[test]
fn ignore_comments_silence_a_copy() {
    let whole = format!("// clonefate:ignore\n{}", open("html_open"));
    for text in [whole, format!("/* CPD-OFF */\n{}/* CPD-ON */\n", open("html_open"))] {
        let repo = fixed();
        repo.write("html.c", text);
        assert_eq!(findings(&repo, &["check"]).len(), 0);
    }
}

#[test]
fn a_suggested_accept_names_the_file_that_was_given() {
    let repo = fixed();
    repo.write("ours.toml", "version = 2\n");
    let id = findings(&repo, &["check"])[0]["id"].as_str().unwrap().to_owned();
    let flags = "--base v1.0 --accepted ours.toml";
    for command in ["check".to_owned(), format!("show {id}")] {
        let text = repo.run(&format!("{command} {flags}").split(' ').collect::<Vec<_>>()).stdout;
        assert!(text.contains(&format!("clonefate accept {id} {flags} --reason")), "{text}");
    }
    assert!(repo.stdout(&["scan", "--accepted", "ours.toml"]).contains(" --accepted ours.toml"));
}
