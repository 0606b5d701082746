//! The finder from text to findings: an edit to one file, and a copy in another.

use std::sync::Arc;

use super::*;
use crate::config::Granularity;
use crate::genealogy::lineage;
use crate::language;
use crate::model::{BlobId, Digest, EditKind, Finding, Level, Snapshot, SourceFile};
use crate::parse::Parser;

fn snapshot(extension: &str, texts: &[&str]) -> Snapshot {
    let parser = Parser::new(Granularity::Function);
    let file = |(number, text): (usize, &&str)| {
        let path = format!("{number}.{extension}");
        let parsed = parser.parse(language::for_path(&path).unwrap(), text.as_bytes()).unwrap();
        let blob = BlobId(Digest::default().bytes(text).finish().into());
        SourceFile { path: path.into(), blob, parsed: Arc::new(parsed) }
    };
    Snapshot { files: texts.iter().enumerate().map(file).collect() }
}

fn between(extension: &str, old: &[&str], new: &[&str]) -> Vec<Finding> {
    let (old, new) = (snapshot(extension, old), snapshot(extension, new));
    let change = Change::between(&old, &new, &lineage::follow(&old, &new));
    let haystack = Haystack::new(&new.files, &SourceFile::clone);
    let misses = search(&change, &haystack, Occasion::commit("Fix it", 1), 0.0);
    let describe = |miss: &Miss| miss.describe(haystack.find(&miss.spot.path)?, miss.spot.token, |_| true);
    misses.iter().filter_map(describe).collect()
}

fn edited(text: &str, (from, to): (&str, &str)) -> String {
    assert!(text.contains(from), "no `{from}` in {text}");
    text.replacen(from, to, 1)
}

fn find(extension: &str, original: &str, edit: (&str, &str), copy: &str) -> Vec<Finding> {
    between(extension, &[original, copy], &[&edited(original, edit), copy])
}

fn patched(text: &str, finding: &Finding) -> String {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    for splice in finding.patch.as_ref().expect("a patch").splices.iter().rev() {
        let start = splice.start_line as usize - 1;
        lines.splice(start..start + splice.removed as usize, splice.added.iter().map(String::as_str));
    }
    lines.concat()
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

const C: &str = include_str!("../../fixtures/missed_fix/load.c");
const JAVA: &str = include_str!("../../fixtures/missed_fix/Load.java");
const PYTHON: &str = include_str!("../../fixtures/missed_fix/load.py");
const GO: &str = include_str!("../../fixtures/missed_fix/load.go");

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
fn cosmetic_edits_are_no_fixes() {
    let c = [
        ("malloc(length)", "(char *) malloc((size_t) length)"),
        ("LIMIT)\n        return -1;", "LIMIT) {\n        return (-1);\n    }"),
        ("checksum(packet, length) != 0", "checksum(packet, length)"),
        ("bad checksum on", "wrong checksum for"),
        ("    memcpy(", "    log_debug(\"copying\");\n    memcpy("),
        ("char *packet;", "const char *packet;\n    int unused;"),
        (
            "    memcpy(packet, link->bytes + HEADER,",
            "    char *body = link->bytes + HEADER;\n    memcpy(packet, body,",
        ),
    ];
    let java = [
        ("int load(Link link)", "@Override\n    public int load(final Link link) throws IOException"),
        ("byte[] packet", "final byte[] packet"),
        ("new ArrayList<Integer>", "new ArrayList<>"),
        ("i++", "++i"),
        ("total +=", "this.total +="),
        ("\"too long: \" + length", "\"a length of \" + length + \" is too much\""),
    ];
    for (extension, text, edits) in [("c", C, &c[..]), ("java", JAVA, &java[..])] {
        for &edit in edits {
            assert_eq!(find(extension, text, edit, &text.replace("load", "fetch")), [], "{edit:?}");
        }
    }
    let copy = C.replace("load", "fetch");
    assert_eq!(between("c", &[C, &copy], &[&C.replace("packet", "frame"), &copy]), []);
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
        (RELEASE, ("        report(", "        packet_release(packet);\n        report(")),
        (BOUND, ("length > LIMIT", "length >= LIMIT")),
        (("length > LIMIT", "!link || length > LIMIT"), ("length > LIMIT", "length > LIMIT || link == NULL")),
    ];
    for (edit, own) in cases {
        assert_eq!(find("c", C, edit, &edited(&C.replace("load", "fetch"), own)), [], "{own:?}");
    }
}

#[test]
fn moved_code_is_no_copy_but_a_paste_from_before_the_fix_is() {
    let other = "int idle(void)\n{\n    return 0;\n}\n";
    assert_eq!(between("c", &[C, other], &["", &format!("{other}{C}")]), []);

    let body = &C[C.find("    memcpy(").unwrap()..C.find("    link->pending").unwrap()];
    let helper =
        format!("int fill(struct link *link, char *packet, int length)\n{{\n{body}    return 0;\n}}\n");
    assert_eq!(
        between("c", &[C, ""], &[&edited(C, (body, "    fill(link, packet, length);\n")), &helper]),
        []
    );

    let pasted = between("c", &[C, ""], &[&edited(C, RELEASE), &C.replace("load", "fetch")]);
    assert!(pasted[0].reasons.iter().any(|reason| reason.contains("the copy is new")), "{pasted:?}");
}

#[test]
fn a_stretch_inside_an_unlike_function_is_found_in_the_same_file() {
    let stretch = &C[C.find("    packet = malloc").unwrap()..C.find("    link->pending").unwrap()];
    let chores: String =
        (0..20).map(|n| format!("    while (poll_{n}(link) < {n}) wait_for({n} * 2);\n")).collect();
    let file = format!(
        "{C}int serve(struct link *link, int length)\n{{\n    char *packet;\n{chores}{stretch}{chores}}}\n"
    );
    let found = between("c", &[&file], &[&edited(&file, RELEASE)]);
    assert_eq!((found.len(), &*found[0].missed.function, found[0].level), (1, "serve", Level::Error));
}

#[test]
fn a_name_that_the_copy_lacks_lowers_the_score_and_withholds_the_patch() {
    let original = edited(C, ("struct link *link)", "struct link *link, int strict)"));
    let edit = ("length > LIMIT", "strict && length > LIMIT");
    let [with, without] =
        [&original, C].map(|copy| find("c", &original, edit, &copy.replace("load", "fetch")).remove(0));
    assert!(with.patch.is_some() && without.patch.is_none() && without.score < with.score);
    assert_eq!((with.level, without.level), (Level::Error, Level::Warning));
    assert!(without.reasons.contains(&"but the copy has no `strict`".to_owned()));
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
        for number in 0..rng.usize(1..=3) {
            let ends: Vec<usize> = (0..lines.len()).filter(|&at| lines[at].ends_with(';')).collect();
            let unrelated = [format!("stats_{number} += 2;"), format!("notify(watcher, {number});")];
            lines.insert(ends[rng.usize(..ends.len())] + 1, unrelated[rng.usize(..2)].clone());
        }
        let text = lines.join("\n");
        let tokens = snapshot("c", &[&text]).files.remove(0).parsed;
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
    for (seed, (extension, text)) in
        (0..240).zip([("c", C), ("java", JAVA), ("py", PYTHON), ("go", GO)].iter().cycle())
    {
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
        for finding in between(extension, &[&old, &copy], &[&new, &copy]) {
            assert!((1..=finding.missed.end_line).contains(&finding.missed.start_line));
        }
    }
}
