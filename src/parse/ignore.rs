//! Finds the tokens that ignore comments switch off, and the tests that stand among other code.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::language::Patterns;
use crate::model::{FragmentKind, Kind, ParsedFile, Tokens};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Marker {
    Start,
    End,
    /// One function or line.
    Next,
}

/// What markers begin with, and the endings of each.
const MARKERS: [(&str, &[(&str, Marker)]); 3] = [
    ("CPD-O", &[("FF", Marker::Start), ("N", Marker::End)]),
    ("jscpd:ignore", &[("-start", Marker::Start), ("-end", Marker::End)]),
    ("clonefate:ignore", &[("-start", Marker::Start), ("-end", Marker::End), ("", Marker::Next)]),
];

static FINDERS: LazyLock<[Finder; 3]> = LazyLock::new(|| MARKERS.map(|(stem, _)| Finder::new(stem)));

/// The markers in a file's comments, in order, each with its comment's byte range.
fn markers(file: &ParsedFile) -> Vec<(Marker, Range<u32>)> {
    let mut found = Vec::new();
    for (finder, (stem, endings)) in FINDERS.iter().zip(MARKERS) {
        for at in finder.find_iter(file.text.as_bytes()) {
            let comment = file.comments.get(file.comments.partition_point(|it| it.end as usize <= at));
            // A marker in backticks is only mentioned, as in documentation, and has no effect.
            let comment = comment.filter(|it| it.start as usize <= at && !file.text[..at].ends_with('`'));
            let ends = |ending: &str| {
                let rest = file.text[at + stem.len()..].strip_prefix(ending);
                rest.is_some_and(|rest| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '-'))
            };
            if let (Some(comment), Some((_, marker))) = (comment, endings.iter().find(|(it, _)| ends(it))) {
                found.push((at, *marker, comment.clone()));
            }
        }
    }
    found.sort_by_key(|(at, ..)| *at);
    found.into_iter().map(|(_, marker, comment)| (marker, comment)).collect()
}

/// Whether [`ignored`] would look at the file's fragments.
pub fn needs_functions(file: &ParsedFile) -> bool {
    markers(file).iter().any(|(marker, _)| *marker == Marker::Next)
}

/// The token ranges that are switched off, in order and apart. A start without an end runs to the
/// end of the file.
pub fn ignored(file: &ParsedFile) -> Vec<Range<u32>> {
    let spans = &file.tokens.spans;
    let (mut ranges, mut since, mut last_line) = (Vec::new(), None, None);
    for (marker, comment) in markers(file) {
        let next = spans.partition_point(|span| span.start <= comment.start);
        match marker {
            Marker::Start => since = since.or(Some(next as u32)),
            Marker::End => ranges.extend(since.take().map(|start| start..next as u32)),
            Marker::Next => {
                let line = target_line(file, &comment, next);
                if line != last_line {
                    ranges.extend(line.clone().map(|line| function_on(file, &line).unwrap_or(line)));
                }
                last_line = line;
            }
        }
    }
    ranges.extend(since.map(|start| start..spans.len() as u32));
    merged(ranges)
}

/// The tokens of a comment's line, or of the next line with tokens if it stands alone.
fn target_line(file: &ParsedFile, comment: &Range<u32>, next: usize) -> Option<Range<u32>> {
    let spans = &file.tokens.spans;
    let trails = |last: &usize| {
        // Looking back only so far keeps a line of nothing but comments linear.
        let from = spans[*last].end.max(comment.start.saturating_sub(4096));
        !file.text.as_bytes()[from as usize..comment.start as usize].contains(&b'\n')
    };
    let line = spans.get(next.checked_sub(1).filter(trails).unwrap_or(next))?.line;
    Some(
        spans.partition_point(|it| it.line < line) as u32..spans.partition_point(|it| it.line <= line) as u32,
    )
}

/// The tokens of the function whose header, with its annotations, this line is a part of.
fn function_on(file: &ParsedFile, line: &Range<u32>) -> Option<Range<u32>> {
    /// The most tokens that a function's header is taken to have.
    const REACH: u32 = 500;
    let tokens = file.all_tokens();
    let unbroken = |range: Range<u32>| {
        let mut depth = 0;
        tokens.kinds[range.start as usize..range.end as usize].iter().all(|&kind| {
            depth += i32::from(kind == Kind::OPEN_PAREN) - i32::from(kind == Kind::CLOSE_PAREN);
            depth > 0
                || !matches!(
                    kind,
                    Kind::OPEN_BRACE | Kind::CLOSE_BRACE | Kind::SEMICOLON | Kind::INDENT | Kind::DEDENT
                )
        })
    };
    let annotates = matches!(tokens.text(line.start as usize), "@" | "#");
    let first = file.fragments.partition_point(|it| it.tokens.start + REACH < line.start);
    let near = file.fragments[first..].iter().take_while(|it| it.tokens.start < line.end + REACH);
    let mut functions = near.filter(|it| it.kind == FragmentKind::Function).map(|it| &it.tokens);
    let function = functions.find(|function| match function.start {
        start if start < line.start => function.end > line.start && unbroken(start..line.start),
        start if start < line.end => true,
        start => annotates && unbroken(line.start..start),
    })?;
    Some(function.start.min(line.start)..function.end)
}

fn merged(mut ranges: Vec<Range<u32>>) -> Vec<Range<u32>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
    ranges
}

/// The token ranges of the items that a test mark stands on, in order and apart.
pub fn tests(tokens: &Tokens, marks: &Patterns) -> Vec<Range<u32>> {
    let mut tests: Vec<Range<u32>> = Vec::new();
    for start in marks.find(&tokens.ids, &tokens.kinds, &[], 0..tokens.ids.len()) {
        if tests.last().is_some_and(|last| start < last.end as usize) {
            continue;
        }
        let mut depth = 0;
        let last = tokens.kinds[start..].iter().position(|&kind| {
            depth += i32::from(kind.opens()) - i32::from(kind.closes());
            depth < 0 || (depth == 0 && matches!(kind, Kind::SEMICOLON | Kind::CLOSE_BRACE))
        });
        let end = last.map_or(tokens.kinds.len(), |last| start + last + usize::from(depth == 0));
        tests.push(start as u32..end as u32);
    }
    tests
}

/// Drops the fragments of a file's inline tests and switches their tokens off, as an ignore
/// comment would. Returns the number of fragments dropped.
pub fn leave_out_tests(file: &mut ParsedFile) -> usize {
    let (tests, before) = (&file.tests, file.fragments.len());
    if tests.is_empty() {
        return 0;
    }
    file.fragments.retain(|fragment| {
        let test = tests.get(tests.partition_point(|test| test.end <= fragment.tokens.start));
        test.is_none_or(|test| test.start > fragment.tokens.start)
    });
    file.ignored = merged([&file.ignored[..], tests].concat());
    before - file.fragments.len()
}

#[cfg(test)]
mod tests {
    use crate::config::Granularity;
    use crate::parse::tests::lexed;
    use crate::parse::{Parser, leave_out_tests};

    /// The first and last line of each ignored range, which parsing and lexing must agree on.
    fn ignored_lines(extension: &str, lines: &[&str]) -> Vec<(u32, u32)> {
        let text = lines.join("\n");
        let file = lexed(extension, &text);
        assert_eq!(
            Parser::new(Granularity::Block).parse(file.language, text.as_bytes()).unwrap().ignored,
            file.ignored
        );
        let line = |token: u32| file.tokens.spans[token as usize].line;
        file.ignored.iter().map(|range| (line(range.start), line(range.end - 1))).collect()
    }

    #[test]
    fn each_pair_of_markers_switches_off_what_is_between() {
        let pairs = [
            ("// CPD-OFF", "// CPD-ON"),
            ("/* jscpd:ignore-start */", "/* jscpd:ignore-end */"),
            ("// clonefate:ignore-start: a table", "// clonefate:ignore-end"),
        ];
        for (start, end) in pairs {
            assert_eq!(
                ignored_lines("c", &["a;", start, "b;", "c;", end, "d;", start, "e;"]),
                [(3, 4), (8, 8)]
            );
        }
    }

    #[test]
    fn a_marker_counts_only_as_a_word_of_a_comment() {
        let lines = ["a = \"CPD-OFF\";", "// CPD-OFFSET, clonefate:ignored, `clonefate:ignore`", "b;"];
        assert_eq!(ignored_lines("c", &lines), []);
    }

    #[test]
    fn a_lone_marker_takes_a_function_or_a_line() {
        let java = [
            "class A {",
            "  // clonefate:ignore",
            "  @Override",
            "  void f() {",
            "  }",
            "  int a;",
            "  @Override",
            "  void g() { // clonefate:ignore",
            "  }",
            "  void h() {",
            "    a(); // clonefate:ignore",
            "    b();",
            "    // clonefate:ignore",
            "    c();",
            "  }",
            "}",
        ];
        assert_eq!(ignored_lines("java", &java), [(3, 5), (7, 9), (11, 11), (14, 14)]);
        let python =
            ["a = 1", "# clonefate:ignore", "@cache", "def f():", "  b()", "c()  # clonefate:ignore", "d()"];
        assert_eq!(ignored_lines("py", &python), [(3, 6)]);
    }

    #[test]
    fn inline_tests_can_be_left_out() {
        let text = "fn a() {} #[cfg(test)] use b; fn c() {} #[test] #[ignore] fn d() {} \
            #[cfg(not(test))] fn e() {} #[cfg(test)] mod tests { fn f() {} #[tokio::test] async fn g() {} }";
        let mut file =
            Parser::new(Granularity::Function).parse(lexed("rs", "").language, text.as_bytes()).unwrap();
        assert_eq!(leave_out_tests(&mut file), 3);
        assert_eq!(file.fragments.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["a", "c", "e"]);
        assert_eq!((file.ignored.len(), &file.ignored), (3, &file.tests));
    }
}
