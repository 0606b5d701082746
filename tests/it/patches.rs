//! The patches that are offered compile, and those that would not are withheld. A language whose compiler
//! is not installed is passed over, unless `CLONEFATE_TEST_COMPILERS` is set.

use crate::check::{apply, findings};
use crate::support::{Repo, Run};

/// A function in `read`, and copies of it in `scan` and `peek`. Only `peek`'s type has no `closed`.
struct Case {
    file: &'static str,
    compiler: &'static [&'static str],
    start: &'static str,
    /// With `NAME` and `TYPE` to fill in.
    function: &'static str,
    end: &'static str,
    fix: (&'static str, &'static str),
}

const C: Case = Case {
    file: "a.c",
    compiler: &["cc", "-fsyntax-only", "-Werror"],
    start: "typedef struct { int size; int used; int closed; } Link;\ntypedef struct { int size; int used; } Pipe;
int fill(int from, int count);\nint check(int count);\n",
    function: "int NAME(TYPE *source, int wanted)
{
    int room = source->size - source->used;
    if (wanted > room)
        wanted = room;
    int got = fill(source->used, wanted);
    if (check(got) != 0)
        return -1;
    source->used += got;
    return source->size - source->used;
}
",
    end: "",
    fix: ("    int got", "    if (source->closed)\n        return -2;\n    int got"),
};

const CPP: Case = Case {
    file: "a.cpp",
    compiler: &["c++", "-fsyntax-only", "-Werror"],
    start: "struct Link { int size; int used; bool closed; };\nstruct Pipe { int size; int used; };
int fill(int from, int count);\nint check(int count);\n",
    ..C
};

const JAVA: Case = Case {
    file: "A.java",
    compiler: &["javac", "-d", ".."],
    start: "class Link { int size; int used; boolean closed; }\nclass Pipe { int size; int used; }
abstract class A {\nabstract int fill(int from, int count);\nabstract int check(int count);\n",
    function: "int NAME(TYPE source, int wanted) {
    int room = source.size - source.used;
    if (wanted > room) {
        wanted = room;
    }
    int got = fill(source.used, wanted);
    if (check(got) != 0) {
        return -1;
    }
    source.used += got;
    return source.size - source.used;
}
",
    end: "}\n",
    fix: ("    int got", "    if (source.closed) {\n        return -2;\n    }\n    int got"),
};

const RUST: Case = Case {
    file: "a.rs",
    compiler: &["rustc", "--crate-type=lib", "--emit=metadata", "--out-dir=.."],
    start: "pub struct Link { size: i32, used: i32, closed: bool }\npub struct Pipe { size: i32, used: i32 }
fn fill(from: i32, count: i32) -> i32 { from + count }\nfn check(count: i32) -> i32 { count }\n",
    function: "pub fn NAME(source: &mut TYPE, mut wanted: i32) -> i32 {
    let room = source.size - source.used;
    if wanted > room {
        wanted = room;
    }
    let got = fill(source.used, wanted);
    if check(got) != 0 {
        return -1;
    }
    source.used += got;
    source.size - source.used
}
",
    end: "",
    fix: ("    let got", "    if source.closed {\n        return -2;\n    }\n    let got"),
};

#[test]
fn offered_patches_compile_and_a_missing_member_withholds_one() {
    for Case { file, compiler, start, function, end, fix } in [C, CPP, JAVA, RUST] {
        let copy = |name: &str, of: &str, variable: &str| {
            function.replace("NAME", name).replace("TYPE", of).replace("source", variable)
        };
        let functions =
            [copy("read", "Link", "source"), copy("scan", "Link", "link"), copy("peek", "Pipe", "pipe")];
        let repo = Repo::new();
        repo.write(file, format!("{start}{}{end}", functions.concat())).release("v1.0");
        repo.edit(file, fix.0, fix.1).commit("Fix a crash on a closed link");

        let found = findings(&repo, &["check"]);
        let of = |name: &str| found.iter().find(|it| it["missed"]["function"] == name).expect(file);
        assert!(of("scan")["patch"].is_object(), "{file}: {:#}", of("scan"));
        assert!(
            of("peek")["no_patch"].as_str().is_some_and(|why| why.contains("`closed`")),
            "{file}: {:#}",
            of("peek")
        );
        assert_ne!(of("peek")["level"], "error");
        apply(&repo, &["check", "--all"]);
        assert!(crate::check::read(&repo, file).contains(&fix.1.replace("source", "link")));

        let mut compile = std::process::Command::new(compiler[0]);
        compile.args(&compiler[1..]).arg(file).current_dir(repo.path());
        if compile.output().is_ok() || std::env::var_os("CLONEFATE_TEST_COMPILERS").is_some() {
            Run::of(&mut compile).success();
        }
    }
}
