//! The measures of one function, block, class or file.

use std::ops::Range;
use std::sync::RwLock;

use rustc_hash::FxHashMap;

use super::column::{Metric, metric, ratio};
use super::fragment::{Halstead, comment_lines};
use crate::model::{Fragment, FragmentKind, LanguageId, ParsedFile, SyntaxCounts};
use crate::parse;

/// The measures of any code. A class or a file has the sum of its functions' syntax counts.
#[rustfmt::skip]
pub const CODE: &[Metric<CodeMeasures>] = &[
    metric("static_lines", "Lines from its first token to its last.", |c| c.lines),
    metric("static_code_lines", "Lines on which a token starts.", |c| c.code_lines),
    metric("static_tokens", "Tokens.", |c| c.tokens),
    metric("static_comment_ratio", "Share of its lines that hold a comment.", CodeMeasures::comment_ratio),
    metric("static_statements", "Statements and local declarations.", |c| c.count(|s| s.statements)),
    metric("static_calls", "Calls.", |c| c.count(|s| s.calls)),
    metric("static_nesting", "Deepest nesting of control structures.", |c| c.count(|s| s.nesting)),
    metric("static_cyclomatic", "McCabe's complexity: for each function, one more than its ifs, loops, cases, handlers, conditional expressions, ands and ors.", |c| c.count(|s| s.decisions) + c.functions),
    metric("static_branch_share", "Share of statements that are an if, a loop or a switch.", |c| ratio(c.count(|s| s.branches), c.count(|s| s.statements))),
    metric("static_halstead_distinct_operators", "n1: distinct keywords and punctuation, a pair of brackets being one.", |c| c.halstead.distinct_operators),
    metric("static_halstead_distinct_operands", "n2: distinct names and literals.", |c| c.halstead.distinct_operands),
    metric("static_halstead_operators", "N1: all operators.", |c| c.halstead.operators),
    metric("static_halstead_operands", "N2: all operands.", |c| c.halstead.operands),
    metric("static_halstead_vocabulary", "n = n1 + n2.", |c| c.halstead.vocabulary()),
    metric("static_halstead_length", "N = N1 + N2.", |c| c.halstead.length()),
    metric("static_halstead_calculated_length", "n1 log2 n1 + n2 log2 n2.", |c| c.halstead.calculated_length()),
    metric("static_halstead_volume", "V = N log2 n.", |c| c.halstead.volume()),
    metric("static_halstead_difficulty", "D = (n1 / 2) (N2 / n2).", |c| c.halstead.difficulty()),
    metric("static_halstead_level", "1 / D.", |c| c.halstead.level()),
    metric("static_halstead_effort", "E = D V.", |c| c.halstead.effort()),
    metric("static_halstead_time", "E / 18, in seconds.", |c| c.halstead.time()),
    metric("static_halstead_bugs", "V / 3000.", |c| c.halstead.bugs()),
];

/// Those that only a function or a block has.
#[rustfmt::skip]
pub const FRAGMENT: &[Metric<CodeMeasures>] = &[
    metric("static_parameters", "Declared parameters; unknown for a block.", |c| c.syntax.and_then(|s| s.parameters).map_or(f32::NAN, |n| n as f32)),
    metric("static_enclosing_control", "The control structure round it: 0 none, 1 branch, 2 loop, 3 switch, 4 try, 5 other.", |c| c.enclosing as f32),
];

/// Those that only a class or a file has.
#[rustfmt::skip]
pub const CONTAINER: &[Metric<CodeMeasures>] = &[
    metric("static_functions", "Functions with a body that no other function holds.", |c| c.functions),
    metric("static_max_cyclomatic", "The highest complexity among them; unknown if there is none.", |c| c.most_decisions + 1.0),
];

/// What the measures of some code are read from.
#[derive(Clone, Copy)]
pub struct CodeMeasures {
    pub(super) tokens: f32,
    pub(super) lines: f32,
    code_lines: f32,
    comment_lines: f32,
    pub(super) enclosing: usize,
    pub(super) halstead: Halstead,
    /// Unknown if the grammar refused a function.
    pub(super) syntax: Option<SyntaxCounts>,
    functions: f32,
    most_decisions: f32,
}

impl CodeMeasures {
    fn new(parts: &[(&ParsedFile, Range<u32>)], halstead: Halstead, syntax: Option<SyntaxCounts>) -> Self {
        let (mut tokens, mut lines, mut code_lines, mut comments) = (0, 0, 0, 0);
        for (file, range) in parts {
            let spans = &file.tokens.spans[range.start as usize..range.end as usize];
            let written = || spans.iter().filter(|span| span.start < span.end).map(|span| span.line);
            tokens += spans.len();
            lines += written().next().zip(written().next_back()).map_or(0, |(first, last)| last - first + 1);
            code_lines +=
                written().fold((0, 0), |(count, last), line| (count + u32::from(line != last), line)).0;
            comments += comment_lines(file, spans);
        }
        Self {
            tokens: tokens as f32,
            lines: lines as f32,
            code_lines: code_lines as f32,
            comment_lines: comments as f32,
            enclosing: 0,
            halstead,
            syntax,
            functions: 1.0,
            most_decisions: f32::NAN,
        }
    }

    pub(super) fn comment_ratio(&self) -> f32 {
        self.comment_lines / self.lines
    }

    fn count(&self, count: fn(SyntaxCounts) -> u32) -> f32 {
        self.syntax.map_or(f32::NAN, |syntax| count(syntax) as f32)
    }
}

/// What depends on a fragment's tokens alone.
type Counts = (Halstead, Option<SyntaxCounts>);

/// Measures code. It counts the syntax of each distinct fragment once.
#[derive(Default)]
pub struct Measurer {
    known: RwLock<FxHashMap<(LanguageId, u64), Counts>>,
    counter: parse::Counter,
}

impl Measurer {
    fn counts(&self, file: &ParsedFile, fragment: &Fragment) -> Counts {
        let key = (file.language, fragment.hash);
        let known = self.known.read().ok().and_then(|known| known.get(&key).copied());
        known.unwrap_or_else(|| {
            let counts = (Halstead::of(&[file.tokens_of(fragment)]), self.counter.count(file, fragment));
            if let Ok(mut known) = self.known.write() {
                known.insert(key, counts);
            }
            counts
        })
    }

    /// Measures a function or a block.
    pub fn fragment(&self, file: &ParsedFile, fragment: &Fragment) -> CodeMeasures {
        let (halstead, syntax) = self.counts(file, fragment);
        CodeMeasures {
            lines: (fragment.end_line - fragment.start_line + 1) as f32,
            enclosing: fragment.enclosing.map_or(0, |control| control as usize + 1),
            ..CodeMeasures::new(&[(file, fragment.tokens.clone())], halstead, syntax)
        }
    }

    /// Measures a file, or a class, which may be written in several parts.
    pub fn container(&self, parts: &[(&ParsedFile, Range<u32>)]) -> CodeMeasures {
        let mut functions = Vec::new();
        for (file, tokens) in parts {
            let mut done = tokens.start;
            for function in file.fragments.iter().filter(|fragment| fragment.kind == FragmentKind::Function) {
                if done <= function.tokens.start && function.tokens.end <= tokens.end {
                    done = function.tokens.end;
                    functions.push(self.counts(file, function).1);
                }
            }
        }
        let syntax = functions.iter().try_fold(SyntaxCounts::default(), |sum, counts| {
            counts.map(|counts| SyntaxCounts {
                parameters: None,
                statements: sum.statements + counts.statements,
                calls: sum.calls + counts.calls,
                nesting: sum.nesting.max(counts.nesting),
                decisions: sum.decisions + counts.decisions,
                branches: sum.branches + counts.branches,
            })
        });
        let runs = parts
            .iter()
            .map(|(file, tokens)| file.all_tokens().slice(tokens.start as usize..tokens.end as usize));
        let most =
            functions.iter().flatten().map(|counts| counts.decisions).max().filter(|_| syntax.is_some());
        CodeMeasures {
            functions: functions.len() as f32,
            most_decisions: most.map_or(f32::NAN, |most| most as f32),
            ..CodeMeasures::new(parts, Halstead::of(&runs.collect::<Vec<_>>()), syntax)
        }
    }
}
