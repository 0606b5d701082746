//! Tables of code before and after an edit, and of copies of it.

use super::*;
use crate::syntax::tests::function;

/// The kinds of the edits from one body to another that may change behaviour.
fn kinds(extension: &str, before: &str, after: &str) -> Vec<EditKind> {
    let (old, new) = (function(extension, before), function(extension, after));
    let revision = Revision::new(&old, &new);
    assert!(!revision.edits.is_empty(), "{after}");
    revision.edits.iter().filter_map(|edit| edit.kind).collect()
}

#[test]
fn equal_normal_forms_keep_behaviour() {
    let cases = [
        ("c", "if (a > b) f();", "if (b < a) { f(); }"),
        ("c", "if (p == NULL) return 0;", "if (!p) return (0);"),
        ("c", "if (0 != a) f();", "if (a) f();"),
        ("c", "a += 1;", "++a;"),
        ("c", "f(4096, 0666);", "f(0x1000, 438);"),
        ("c", "if (a) { f(); g(); }", "if (!a) return; f(); g();"),
        ("cpp", "if (a || b) return 1; f();", "if (not (not a and not b)) return 1; f();"),
        ("java", "if (p == null || a < 0) throw e; f();", "if (p == null) throw e; if (a < 0) throw e; f();"),
        ("java", "int x = f(); g(x); h(x);", "int y = f(); g(y); h(y);"),
        ("cs", "if (p != null) f();", "if (p is not null) f();"),
        ("cs", "g(f(a), b);", "var x = f(a); g(x, b);"),
        (
            "go",
            "for a > 0 {\n if b > 0 {\n  f()\n }\n}",
            "for 0 < a {\n if b <= 0 {\n  continue\n }\n f()\n}",
        ),
        ("rs", "if a > 0 { return 1; } f(); 2", "if a > 0 { 1 } else { f(); 2 }"),
        ("py", "if not a or b:\n    f('x')", "if not (a and not b):\n    f(\"x\")"),
        ("py", "if not p is None:\n    f()", "if p is not None:\n    f()"),
        ("js", "a = a + b;", "a += b"),
        ("ts", "if (p === undefined) throw e; f();", "if (p !== undefined) { f(); } else { throw e; }"),
    ];
    for (extension, before, after) in cases {
        assert_eq!(kinds(extension, before, after), [], "{extension}: {after}");
    }
}

#[test]
fn an_edit_leaves_the_statements_round_it_alone() {
    let cases = [
        ("py", "if a:\n    f()\ng()", "if a:\n    f()\n    h()\ng()"),
        ("c", "if (b) { g(); }\n#if A\nf(a);\n#endif\n", "if (b) { g(); }\n#if A\n(void) f(a);\n#endif\n"),
        ("c", "g(); f(a);", "g(); (void) f(a);"),
        ("c", "g(); f(a);", "g(); f(a); h();"),
        ("go", "g()\nf(a)", "g()\nf(a)\nh()"),
        ("rs", "g(); f(a)", "g(); h(); f(a)"),
        ("js", "g(); f(a)", "g(); h(); f(a)"),
    ];
    for (extension, before, after) in cases {
        let (old, new) = (function(extension, before), function(extension, after));
        let parts: Vec<Part> = Revision::new(&old, &new).edits.into_iter().flat_map(|it| it.parts).collect();
        assert_eq!(parts.len(), 1, "{extension}: {after}: {parts:?}");
    }
}

#[test]
fn every_other_edit_has_a_kind() {
    use EditKind::*;
    let cases = [
        ("c", "if (a < 4) f();", "if (a < 8) f();", Condition),
        ("c", "f(0666);", "f(666);", Value),
        ("c", "f(g(a + 1));", "f(g(a) + 1);", Value),
        ("c", "b = a++;", "b = ++a;", Value),
        ("c", "int x = a * b; f(x);", "long x = a * b; f(x);", Width),
        ("c", "if (a) release(p); return 1;", "if (a) { release(p); return 1; }", Reorder),
        ("c", "drop(p); p = p->next;", "struct item *n = p->next; drop(p); p = n;", Addition),
        ("cpp", "f(p);", "std::lock_guard<std::mutex> hold(mutex); f(p);", Addition),
        ("java", "f(p);", "if (p != null) f(p);", Guard),
        ("java", "try { return f(); } finally { g(a); }", "try { return f(); } finally { g(b); }", Value),
        ("cs", "var x = Open(); f(x);", "using var x = Open(); f(x);", Value),
        ("go", "f(p)\nreturn 1", "f(p)\np.Close()\nreturn 1", Release),
        ("rs", "f(p); 1", "let _guard = LOCK.lock(); f(p); 1", Addition),
        ("py", "if not p:\n    f()", "if p is None:\n    f()", Condition),
        ("py", "f(p, verify=False)", "f(p, verify=True)", Value),
        ("py", "a += b", "a = a + b", Value),
        ("js", "if (p == null) f();", "if (p === null) f();", Condition),
        ("js", "f(a); g(b);", "g(b);", Removal),
        ("ts", "f(/^a+/);", "f(/^a+$/);", Value),
        ("ts", "f(a, b);", "g(a, b);", Call),
    ];
    for (extension, before, after, kind) in cases {
        assert_eq!(kinds(extension, before, after).first(), Some(&kind), "{extension}: {after}");
    }
}

#[test]
fn a_rewrite_beside_a_fix_is_told_from_it() {
    let before = "if (a > b) return 1; open(p); step(p, 4); finish(p);";
    assert_eq!(kinds("c", before, "if (b < a) return 1; open(p); step(p, 8); finish(p);"), [EditKind::Value]);
}

#[test]
fn a_copy_lacks_an_edit_has_it_or_differs() {
    use State::*;
    let guard = ["x = make(a); use(x, b);", "x = make(a); if (x == NULL) return -1; use(x, b);"];
    let bound = ["start(p); if (a < 4) stop(p);", "start(p); if (a < 8) stop(p);"];
    let order = ["start(p); count(p, a); drop(p, b); end(c);", "start(p); drop(p, b); count(p, a); end(c);"];
    let cases = [
        (guard, "y = make(a); use(y, b);", Lacks),
        (guard, "y = make(a); if (!y) goto fail; use(y, b);", Has),
        (guard, "p->y = make(a); if (!p->y || c) return 0; use(p->y, b);", Has),
        (bound, "start(p); if (4 > a) stop(p);", Lacks),
        (bound, "start(p); if (a < 8) stop(p);", Has),
        (bound, "start(p); if (a < 6) stop(p);", Differs),
        (order, order[0], Lacks),
        (order, order[1], Has),
    ];
    for ([before, after], copy, state) in cases {
        let [old, new, other] = [before, after, copy].map(|body| function("c", body));
        let revision = Revision::new(&old, &new);
        assert_eq!(Counterpart::whole(&revision, &other).judge(&revision.edits[0]).state, state, "{copy}");
    }
}

#[test]
fn two_copies_get_the_same_edit_whatever_their_words() {
    let cases = [
        (
            ["f(a, SIZE); g(p);", "f(a, SIZE); if (a > SIZE) return 1; g(p);"],
            ["f(a, p->n); g(p);", "f(a, p->n); if (p->n < a) return 1; g(p);"],
            true,
        ),
        (
            ["f(a); g(p);", "f(a); say(\"bad read\"); g(p);"],
            ["f(a); g(p);", "f(a); say(\"bad write\"); g(p);"],
            true,
        ),
        (
            ["a = 0; f(p); b = 0;", "a = 1; f(p); b = 0;"],
            ["a = 0; f(p); b = 0;", "a = 0; f(p); b = 1;"],
            false,
        ),
        (["f(p, 0); g(p);", "f(p, 1); g(p);"], ["f(p, 0); g(p);", "f(p, 2); g(p);"], false),
    ];
    for (ours, theirs, expected) in cases {
        let [a, b, c, d] = [ours[0], ours[1], theirs[0], theirs[1]].map(|body| function("c", body));
        let (own, sibling) = (Revision::new(&a, &b), Revision::new(&c, &d));
        let (before, after) = (Counterpart::whole(&own, &c), Counterpart::whole(&own, &d));
        assert_eq!(same_edit(&own.edits[0], &sibling, &before, || &after), expected, "{}", theirs[1]);
    }
}

#[test]
fn a_diff_holds_each_statement_once_on_either_side() {
    let old = function("c", "\nint at = next;\ntotal = done + at;\nrow = line;\ncolumn = at - start;\n");
    let new =
        function("c", "\nrow = line;\nconst int at = next;\ntotal = done + at;\ncolumn = at - start;\n");
    let revision = Revision::new(&old, &new);
    let lines = revision.lines(&revision.edits.iter().collect::<Vec<_>>(), 2);
    for other in ['+', '-'] {
        let side = || lines.iter().filter(|line| line.role.sign() != other);
        let counts = ["total", "row"].map(|word| side().filter(|line| line.text.contains(word)).count());
        assert_eq!(counts, [1, 1], "{lines:#?}");
    }
}
