//! Tables of an edit, the code before it and a copy, for each language.

use super::{find as find_in, patched};
use crate::model::{EditKind, Finding, Level};
use crate::syntax::tests::file;

fn edited(text: &str, (from, to): (&str, &str)) -> String {
    assert!(text.contains(from), "no `{from}` in {text}");
    text.replacen(from, to, 1)
}

fn find(extension: &str, original: &str, edit: (&str, &str), copy: &str) -> Vec<Finding> {
    find_in(extension, original, &edited(original, edit), copy)
}

/// The edit is found in a copy whose variables have other names, and its patch is the same edit there.
fn carries(extension: &str, original: &str, edit: (&str, &str), kind: EditKind) {
    let rename =
        |text: &str| text.replace("packet", "frame").replace("length", "size").replace("load", "fetch");
    let copy = rename(original);
    let found = find(extension, original, edit, &copy);
    assert_eq!(found.iter().map(|finding| finding.kind).collect::<Vec<_>>(), [kind], "{edit:?}");
    assert!(found[0].level > Level::Note, "{edit:?}: {:?}", found[0].signals);
    assert_eq!(patched(&copy, &found[0]), rename(&edited(original, edit)));
}

const C: &str = include_str!("../../../fixtures/missed_fix/load.c");
const JAVA: &str = include_str!("../../../fixtures/missed_fix/Load.java");
const PYTHON: &str = include_str!("../../../fixtures/missed_fix/load.py");
const RUST: &str = include_str!("../../../fixtures/missed_fix/load.rs");
const CPP: &str = include_str!("../../../fixtures/missed_fix/load.cpp");
const CSHARP: &str = include_str!("../../../fixtures/missed_fix/Load.cs");
const JAVASCRIPT: &str = include_str!("../../../fixtures/missed_fix/load.js");
const TYPESCRIPT: &str = include_str!("../../../fixtures/missed_fix/load.ts");
const GO: &str = include_str!("../../../fixtures/missed_fix/load.go");

const GUARD: (&str, &str) = ("    memcpy(", "    if (packet == NULL)\n        return -2;\n    memcpy(");
const RELEASE: (&str, &str) = ("        return -3;", "        free(packet);\n        return -3;");
const BOUND: (&str, &str) = ("length > LIMIT", "length >= LIMIT");

#[test]
fn insertions_replacements_and_deletions_are_carried_over() {
    carries("c", C, GUARD, EditKind::Guard);
    carries("c", C, RELEASE, EditKind::Release);
    carries("c", C, BOUND, EditKind::Condition);
    carries("c", C, ("length > LIMIT", "length < 0 || length > LIMIT"), EditKind::Condition);
    carries("c", C, ("malloc(length)", "malloc(length + 1)"), EditKind::Value);
    carries("c", C, ("    link->pending = 0;\n", ""), EditKind::Removal);
    let wrap = "    if (length > 0) {\n        link->pending = 0;\n    }\n";
    carries("c", C, ("    link->pending = 0;\n", wrap), EditKind::Guard);
    let braces = "LIMIT) {\n        link_close(link);\n        return -1;\n    }";
    carries("c", C, ("LIMIT)\n        return -1;", braces), EditKind::Release);
}

#[test]
fn languages_without_braces_or_semicolons_work_too() {
    carries(
        "py",
        PYTHON,
        ("    link.queue", "    if packet is None:\n        return 0\n    link.queue"),
        EditKind::Guard,
    );
    carries("py", PYTHON, ("    link.queue", "    if packet:\n        link.queue"), EditKind::Guard);
    carries("py", PYTHON, BOUND, EditKind::Condition);
    carries("go", GO, ("\t\treturn err", "\t\tlink.Close()\n\t\treturn err"), EditKind::Release);
    carries("java", JAVA, ("i <= length", "i < length"), EditKind::Condition);
}

#[test]
fn the_other_languages_have_their_own_fixes() {
    use EditKind::*;
    let cases = [
        (
            "cpp",
            CPP,
            ("    link.queue", "    std::lock_guard<std::mutex> hold(link.mutex);\n    link.queue"),
            Addition,
        ),
        ("cpp", CPP, ("length > LIMIT", "length == 0 || length > LIMIT"), Condition),
        ("cs", CSHARP, ("var packet", "using var packet"), Value),
        (
            "cs",
            CSHARP,
            ("        link.Queue", "        if (packet == null)\n            return 0;\n        link.Queue"),
            Guard,
        ),
        ("rs", RUST, ("link.flush();", "link.flush()?;"), Value),
        ("rs", RUST, ("length > LIMIT", "length >= LIMIT"), Condition),
        ("js", JAVASCRIPT, ("  link.flush()", "  await link.flush()"), Value),
        ("js", JAVASCRIPT, ("verify: false", "verify: true"), Value),
        ("ts", TYPESCRIPT, ("    throw new", "    link.close();\n    throw new"), Release),
        ("ts", TYPESCRIPT, ("(packet, length)", "(length, packet)"), Value),
    ];
    cases.into_iter().for_each(|(extension, text, edit, kind)| carries(extension, text, edit, kind));
}

#[test]
fn what_looks_like_logging_a_message_or_an_extraction_is_no_error() {
    let c = [
        (("bad checksum on", "wrong checksum for"), "message"),
        (("    memcpy(", "    log_debug(\"copying\");\n    memcpy("), "logging"),
        (
            (
                "    packet = malloc(length);\n    memcpy(packet, link->bytes + HEADER,",
                "    char *body = link->bytes + HEADER;\n    packet = malloc(length);\n    memcpy(packet, body,",
            ),
            "regrouped",
        ),
    ];
    for (edit, signal) in c {
        let found = find("c", C, edit, &C.replace("load", "fetch"));
        assert!(
            found[0].level < Level::Error && found[0].signals.contains_key(signal),
            "{edit:?}: {found:?}"
        );
    }
}

#[test]
fn a_copy_that_has_the_effect_by_other_means_gets_no_error_and_no_patch() {
    let close = ("\t\treturn err", "\t\tlink.Close()\n\t\treturn err");
    let positive = ("    packet = malloc", "    if (length < 0)\n        return -2;\n    packet = malloc");
    let helper = "static int vet(int n)\n{\n    if (n < 0)\n        abort();\n    return n;\n}\n";
    let cases = [
        ("go", GO, close, GO.replacen("{\n", "{\n\tdefer link.Close()\n", 1)),
        (
            "c",
            C,
            positive,
            helper.to_owned()
                + &edited(C, ("    if (length > LIMIT)", "    vet(length);\n    if (length > LIMIT)")),
        ),
    ];
    for (extension, text, edit, copy) in cases {
        let found = find(extension, text, edit, &copy.replace("load", "fetch"));
        assert!(found.iter().all(|it| it.level < Level::Error && it.patch.is_none()), "{found:?}");
    }
}

#[test]
fn parentheses_that_change_precedence_are_a_fix() {
    let original = edited(C, ("length > LIMIT", "link->flags & CLOSED == 0"));
    carries("c", &original, ("link->flags & CLOSED", "(link->flags & CLOSED)"), EditKind::Condition);
}

#[test]
fn a_copy_with_the_edit_or_an_equivalent_is_left_alone() {
    let cases = [
        (GUARD, GUARD),
        (GUARD, ("    memcpy(", "    if (!packet) {\n        goto failed;\n    }\n    memcpy(")),
        (GUARD, ("    memcpy(", "    if (NULL == packet) return -9;\n    link->tries++;\n    memcpy(")),
        (RELEASE, ("        report(", "        free(packet);\n        report(")),
        (BOUND, ("length > LIMIT", "length >= LIMIT")),
        (("length > LIMIT", "!link || length > LIMIT"), ("length > LIMIT", "length > LIMIT || link == NULL")),
    ];
    for (edit, own) in cases {
        assert_eq!(find("c", C, edit, &edited(&C.replace("load", "fetch"), own)), [], "{own:?}");
    }
}

#[test]
fn the_neighbour_of_a_mended_statement_is_not_taken_for_the_old_one() {
    let function = |name: &str, host: &str| {
        let body =
            format!("let o = open(a, b);\no.host = {host};\no.port = p.port;\nsend(o, c);\nreturn close(o);");
        crate::syntax::tests::wrapped("js", name, &body)
    };
    let mended = "p.host.startsWith('[') ? p.host.slice(1, -1) : p.host";
    let (before, after) = (function("load", "p.host"), function("load", mended));
    assert!(find_in("js", &before, &after, &function("fetch", mended)).is_empty());
    assert_eq!(find_in("js", &before, &after, &function("fetch", "p.host")).len(), 1);
}

#[test]
fn a_stretch_inside_an_unlike_function_is_found() {
    let stretch = &C[C.find("    packet = malloc").unwrap()..C.find("    link->pending").unwrap()];
    let chores: String =
        (0..20).map(|n| format!("    while (poll_{n}(link) < {n}) wait_for({n} * 2);\n")).collect();
    let file = format!(
        "{C}int serve(struct link *link, int length)\n{{\n    char *packet;\n{chores}{stretch}{chores}}}\n"
    );
    let found = find("c", C, RELEASE, &file[C.len()..]);
    assert_eq!((found.len(), &*found[0].missed.function, found[0].level), (1, "serve", Level::Error));
}

#[test]
fn a_name_that_the_copy_lacks_lowers_the_score_and_withholds_the_patch() {
    let original = edited(C, ("struct link *link)", "struct link *link, int strict)"));
    let edit = ("length > LIMIT", "strict && length > LIMIT");
    let [with, without] =
        [&original, C].map(|copy| find("c", &original, edit, &copy.replace("load", "fetch")).remove(0));
    assert!(
        with.patch.is_some() && without.patch.is_none() && without.score < with.score,
        "{with:?}\n{without:?}"
    );
    assert!(with.level == Level::Error && without.level < Level::Error);
    assert!(without.reasons.contains(&"but the copy has no `strict`".to_owned()));
}

#[test]
fn what_only_the_edited_files_own_types_and_functions_have_does_not_bind() {
    let body = "    if (t->depth > 9)\n        return -1;\n    descend(t);\n    report(t->level->name, t->depth);\n    return finish(t);\n";
    let file = |fields: &str, parameters: &str| {
        format!(
            "struct tree {{ int depth; {fields} struct {{ char *name; {fields} }} *level; }};
void descend(struct tree *t{parameters})\n{{\n    t->depth++;\n}}\nint walk(struct tree *t)\n{{\n{body}}}\n"
        )
    };
    let (original, plain) = (file("int wild;", ", int by"), file("", ""));
    let edits =
        [("> 9", "> 9 || t->wild"), ("> 9", "> 9 || t->level->wild"), ("descend(t)", "descend(t, 1)")];
    for edit in edits {
        let [with, without] = [&original, &plain].map(|copy| find("c", &original, edit, copy).remove(0));
        assert!(with.patch.is_some(), "{edit:?}: {:?}", with.no_patch);
        assert!(without.patch.is_none() && without.level == Level::Note, "{edit:?}: {:?}", without.reasons);
    }
}

#[test]
fn a_changed_import_is_a_note() {
    let cases = [
        ("rs", RUST, "use std::io::{self, Read};\nuse std::os::raw::{c_int, c_void};\nuse std::sync::Arc;\n"),
        (
            "js",
            JAVASCRIPT,
            "const fs = require('fs');\nconst { c_int, c_void } = require('./raw');\nconst os = require('os');\n",
        ),
        ("py", PYTHON, "from io import BytesIO\nfrom ctypes import c_int, c_void\nfrom os import path\n"),
    ];
    for (extension, code, imports) in cases {
        let original = imports.to_owned() + code;
        let found = find(extension, &original, ("c_int,", "c_long,"), &original);
        assert!(found[0].level == Level::Note && found[0].signals.contains_key("import"), "{found:?}");
    }
}

#[test]
fn a_file_may_lose_all_its_code() {
    let text = "#![allow(unused)]\npub(crate) ccsonst u";
    assert!(find_in("rs", text, "", text).iter().all(|finding| finding.kind == EditKind::Removal));
}

#[test]
fn no_patch_puts_a_statement_into_a_branch_without_braces() {
    let braced = edited(C, ("LIMIT)\n        return -1;", "LIMIT) {\n        return -1;\n    }"));
    let edit = ("        return -1;", "        link_close(link);\n        return -1;");
    let found = find("c", &braced, edit, &C.replace("load", "fetch"));
    assert_eq!((found.len(), &found[0].patch), (1, &None));
}

#[test]
fn a_finding_stays_when_the_copy_is_renamed_reformatted_and_padded() {
    let variables = ["link", "packet", "length", "load"];
    let others =
        ["bytes", "pending", "received", "peer", "header_field", "checksum", "report", "deliver", "LIMIT"];
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut lines: Vec<String> = C.lines().map(str::to_owned).collect();
        // A copy in which every name is another has only its shape left, so it is not padded too.
        for number in 0..rng.usize(1..=3) * usize::from(seed % 2 == 0) {
            let ends: Vec<usize> = (0..lines.len()).filter(|&at| lines[at].ends_with(';')).collect();
            let unrelated = [format!("stats_{number} += 2;"), format!("notify(watcher, {number});")];
            lines.insert(ends[rng.usize(..ends.len())] + 1, unrelated[rng.usize(..2)].clone());
        }
        let text = lines.join("\n");
        let tokens = file("a.c", &text).parsed;
        let renamed: Vec<&str> =
            variables.into_iter().chain(others.into_iter().filter(|_| seed % 2 == 1)).collect();
        let names: Vec<String> = renamed.iter().map(|_| format!("v{:x}", rng.u32(..))).collect();
        let mut copy = String::new();
        for at in 0..tokens.tokens.ids.len() {
            let token = tokens.all_tokens().text(at);
            copy.push_str(renamed.iter().position(|&name| name == token).map_or(token, |at| &names[at]));
            copy.push_str([" ", " ", " ", " ", "\t", "\n", " /* a */ "][rng.usize(..7)]);
        }
        for edit in [GUARD, RELEASE, BOUND] {
            let found = find("c", C, edit, &copy);
            assert_eq!(found.len(), 1, "seed {seed}, {edit:?}:\n{copy}");
            assert!(
                found[0].level > Level::Note || seed % 2 == 1,
                "seed {seed}, {edit:?}: {:?}",
                found[0].signals
            );
        }
    }
}

#[test]
fn scrambled_code_never_panics() {
    for (seed, (extension, text)) in (0..240).zip(
        [("c", C), ("java", JAVA), ("py", PYTHON), ("go", GO), ("rs", RUST), ("ts", TYPESCRIPT)]
            .iter()
            .cycle(),
    ) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut scramble = |times: usize| {
            let mut text = text.to_string();
            for _ in 0..times {
                let [from, to] = [(); 2].map(|()| rng.usize(..text.len() - 30));
                let piece =
                    format!("{}{}", &text[from..from + rng.usize(..30)], ["", "\n", "\r\n"][rng.usize(..3)]);
                text.replace_range(to..to + rng.usize(..12), &piece);
            }
            text.replace("LIMIT", "LÍMIT")
        };
        let (old, new, copy) = (scramble(0), scramble(2), scramble(seed as usize % 3));
        for finding in find_in(extension, &old, &new, &copy) {
            assert!((1..=finding.missed.end_line).contains(&finding.missed.start_line));
        }
    }
}

#[test]
fn a_new_word_that_stands_near_the_copy_by_chance_does_not_hide_it() {
    let text = |key: &str, more: &str| {
        format!(
            "function cast(model, op, options) {{\n  const doc = new model(op['{key}'].document{more});\n  \
             if (model.schema.stamps && wantsStamps(op['{key}'], options)) {{\n    doc.initialise();\n  }}\n  \
             if (options.session != null) {{\n    doc.attach(options.session);\n  }}\n  return doc;\n}}\n"
        )
    };
    let edit = ("wantsStamps(op['insert'], options)", "(op['insert'].stamps ?? options.stamps ?? true)");
    assert_eq!(find("js", &text("insert", ""), edit, &text("replace", ", true")).len(), 1);
}

#[test]
fn an_edit_after_a_statements_children_is_found() {
    let body = "    link->pending = 0;\n";
    let looped =
        C.replace(body, "    do {\n        link_poll(link, packet);\n    } while (link->pending > 0);\n");
    carries("c", &looped, ("pending > 0", "pending > 1"), EditKind::Condition);
    let timed = "function load(link, packet) {\n  link.open(packet.port, packet.host);\n  setTimeout(() => {\n    \
                 link.send(packet.body, packet.kind);\n    link.close();\n  }, 100);\n  return link.state;\n}\n";
    carries("js", timed, ("100", "5000"), EditKind::Value);
    assert_eq!(find("js", timed, ("100", "5000"), timed)[0].lacking_lines().collect::<Vec<_>>(), [6]);
}

#[test]
fn a_call_that_a_script_gains_is_found() {
    let script = "server = start(port, host)\nserver.use(parse_body(limit))\nserver.use(serve_files(root))\n\
                  server.listen(backlog, timeout)\n";
    let edit = ("server.use(serve", "server.use(check_origin())\nserver.use(serve");
    assert_eq!(find("py", script, edit, script).len(), 1);
}

#[test]
fn an_empty_block_takes_a_patch() {
    for block in ["{\n        }", "{\n            // Nothing to do.\n        }"] {
        let original = format!(
            "class A {{\n    void load(Link link, int length) {{\n        try {{\n            link.await(length, SECONDS);\n        \
             }} catch (InterruptedException e) {block}\n        link.close(length);\n    }}\n}}\n"
        );
        let edit =
            ("        }\n        link.close", "            link.interrupt();\n        }\n        link.close");
        let found = find("java", &original, edit, &original);
        assert_eq!(patched(&original, &found[0]), edited(&original, edit));
    }
}
