//! Lowering, on small functions in each language. Other modules' tests build on the helpers here.

use std::sync::Arc;

use super::*;
use crate::config::Granularity;
use crate::model::{BlobId, Digest, SourceFile, token_id};
use crate::parse::Parser;

pub const EXTENSIONS: [&str; 9] = ["c", "cpp", "java", "cs", "go", "rs", "py", "js", "ts"];

pub fn file(path: &str, text: &str) -> SourceFile {
    let parsed =
        Parser::new(Granularity::Function).parse(language::for_path(path).unwrap(), text.as_bytes()).unwrap();
    SourceFile {
        path: path.into(),
        blob: BlobId(Digest::default().bytes(text).finish().into()),
        parsed: Arc::new(parsed),
    }
}

/// A file with one function of a name, whose parameters are `a`, `b`, `c` and `p`.
pub fn wrapped(extension: &str, name: &str, body: &str) -> String {
    let body: String = body.lines().flat_map(|line| ["    ", line, "\n"]).collect();
    match extension {
        "c" | "cpp" => format!("int {name}(int a, int b, int c, struct item *p)\n{{\n{body}}}\n"),
        "java" | "cs" => format!("class Box {{\nint {name}(int a, int b, int c, Item p) {{\n{body}}}\n}}\n"),
        "go" => format!("package box\n\nfunc {name}(a int, b int, c int, p *Item) int {{\n{body}}}\n"),
        "rs" => format!("fn {name}(mut a: i32, mut b: i32, mut c: i32, p: &Item) -> i32 {{\n{body}}}\n"),
        "py" => format!("def {name}(a, b, c, p):\n{body}"),
        "js" => format!("function {name}(a, b, c, p) {{\n{body}}}\n"),
        _ => format!("function {name}(a: number, b: number, c: number, p: Item): number {{\n{body}}}\n"),
    }
}

pub fn function(extension: &str, body: &str) -> Syntax {
    let file = file(&format!("a.{extension}"), &wrapped(extension, "run", body));
    Syntax::of(&file.parsed, &file.parsed.fragments[0])
}

/// The kinds of the statements in a function, with their children in brackets and `?` after those that did not parse.
fn kinds(syntax: &Syntax, parent: usize) -> String {
    let show = |at: usize| {
        let statement = &syntax.statements[at];
        let inside = if statement.end > at + 1 { format!("({})", kinds(syntax, at)) } else { String::new() };
        format!("{:?}{}{inside}", statement.kind, if statement.parsed { "" } else { "?" })
    };
    syntax.children(Some(parent)).map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn statements_nest_alike_in_every_language() {
    let cases = [
        (
            "c",
            "if (a) f(); else if (b) { g(); } else return 1;",
            "Branch(Plain Else(Branch(Plain Else(Return))))",
        ),
        (
            "py",
            "if a:\n    f()\nelif b:\n    g()\nelse:\n    return 1",
            "Branch(Plain Else(Branch(Plain Else(Return))))",
        ),
        (
            "rs",
            "if a { f(); } else if b { g(); } else { return 1; }",
            "Branch(Plain Else(Branch(Plain Else(Return))))",
        ),
        (
            "go",
            "if a {\n f()\n} else if b {\n g()\n} else {\n return 1\n}",
            "Branch(Plain Else(Branch(Plain Else(Return))))",
        ),
        ("c", "switch (a) { case 1: f(); break; default: g(); }", "Compound(Label Plain Jump Label Plain)"),
        (
            "java",
            "switch (a) { case 1: f(); break; default: g(); }",
            "Compound(Label Plain Jump Label Plain)",
        ),
        ("cs", "switch (a) { case 1: f(); break; default: g(); }", "Compound(Label Plain Jump Label Plain)"),
        ("js", "switch (a) { case 1: f(); break; default: g(); }", "Compound(Label Plain Jump Label Plain)"),
        (
            "go",
            "switch a {\ncase 1:\n f()\n break\ndefault:\n g()\n}",
            "Compound(Label Plain Jump Label Plain)",
        ),
        ("rs", "match a { 1 => f(), _ => { g(); } }", "Compound(Clause(Plain) Clause(Plain))"),
        (
            "java",
            "try { f(); } catch (E e) { throw e; } finally { g(); }",
            "Compound(Plain Clause(Throw) Clause(Plain))",
        ),
        (
            "py",
            "try:\n    f()\nexcept E:\n    raise\nfinally:\n    g()",
            "Compound(Plain Clause(Throw) Clause(Plain))",
        ),
        ("ts", "p.each((x: number) => { if (x) return; });", "Plain(Function(Branch(Return)))"),
        ("js", "f({ one: 1, two: [2, 3] });", "Plain(List(Plain Plain))"),
        ("cpp", "for (auto &x : p->all) while (x) continue;", "Loop(Loop(Continue))"),
        ("c", "#ifdef A\nf();\n#endif", "Directive? Plain Directive?"),
    ];
    for (extension, body, expected) in cases {
        assert_eq!(kinds(&function(extension, body), 0), expected, "{extension}: {body}");
    }
}

#[test]
fn a_statement_that_does_not_parse_harms_neither_its_block_nor_its_neighbours() {
    let syntax = function("c", "f();\nfor_each(struct item *, p, ->) { if (a) return 1; }\ng();");
    assert_eq!(kinds(&syntax, 0), "Plain Compound?(Branch(Return)) Plain");
}

#[test]
fn variables_are_declared_with_their_types() {
    let cases = [
        ("c", "const long x = 1;", "long", true),
        ("cpp", "std::string x;", "string", false),
        ("java", "final List<String> x = f();", "List", true),
        ("cs", "Entry x = f();", "Entry", false),
        ("go", "var x *store.Row", "Row", false),
        ("rs", "let x: &mut Wind = f();", "Wind", true),
        ("py", "x: Reader = f()", "Reader", false),
        ("ts", "const x: Basket = f();", "Basket", true),
    ];
    for (extension, body, name, is_constant) in cases {
        let syntax = function(extension, body);
        let x = syntax.local_at(token_id(b"x"), 1).unwrap_or_else(|| panic!("{body}"));
        assert_eq!(
            (Type::of(&syntax, x).unwrap().name, x.is_constant),
            (token_id(name.as_bytes()), is_constant),
            "{body}"
        );
    }
    for extension in EXTENSIONS {
        assert!(
            function(extension, "f(a);").local_at(token_id(b"p"), 1).is_some_and(|p| p.is_parameter),
            "{extension}"
        );
    }
}

#[test]
fn members_are_found_through_other_files_aliases_and_parents() {
    let cases = [
        ("c", "h", "typedef struct base { int size; } base_t;\nstruct item { base_t *head; };"),
        ("cpp", "hpp", "class Base { int head; };\nstruct item : public Base { };"),
        ("java", "java", "class Base { Part head; }\nclass Item extends Base { }"),
        ("cs", "cs", "class Base { public Part head { get; set; } }\nclass Item : Base { }"),
        ("go", "go", "package box\ntype Base struct {\n head int\n}\ntype Item struct {\n Base\n}"),
        ("rs", "rs", "pub struct Item { pub head: u8 }"),
        ("ts", "ts", "interface Base { head: number }\nexport interface Item extends Base { other: string }"),
    ];
    for (extension, other, types) in cases {
        let files = vec![
            file(&format!("a.{extension}"), &wrapped(extension, "run", "f(p);")),
            file(&format!("b.{other}"), types),
        ];
        let codebase = Codebase::new(files, &SourceFile::clone);
        let file = codebase.file(0);
        let syntax = file.syntax_at(file.functions().next().unwrap().tokens.start as usize);
        let scope = Scope { codebase: &codebase, file, syntax, statement: 1 };
        let item = scope.type_of(&Node::leaf(Op::Name, token_id(b"p"), 0)).unwrap();
        assert!(scope.declares(item, token_id(b"head")), "{extension}");
        assert_eq!(scope.may_have(item, token_id(b"tail")), Some(false), "{extension}");
    }
}

#[test]
fn deep_and_long_code_is_lowered_in_bounded_depth() {
    let chain = "if (a) f(); else ".repeat(3000) + "g();";
    let sum = format!("a = {}1;", "b + ".repeat(5000));
    for body in [chain, sum] {
        let syntax = function("c", &body);
        assert!((0..syntax.statements.len()).all(|at| syntax.ancestors(at).count() < 200));
        assert_eq!(syntax.statements[0].extent, syntax.tokens);
    }
}
