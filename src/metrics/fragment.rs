//! Measures of one fragment.

use rustc_hash::FxHashSet;

use super::column::ratio;
use crate::model::{ParsedFile, Span, TokenSlice, token_id};

/// The counts behind Halstead's measures (Elements of Software Science, 1977). Names and literals
/// are operands. Every other token is an operator, and a pair of brackets is one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Halstead {
    pub distinct_operators: f32,
    pub distinct_operands: f32,
    pub operators: f32,
    pub operands: f32,
}

impl Halstead {
    pub fn of(runs: &[TokenSlice<'_>]) -> Self {
        let closers = [b")", b"]", b"}"].map(|closer| token_id(closer));
        let [mut operators, mut operands] = [(); 2].map(|()| (FxHashSet::default(), 0));
        let tokens = runs.iter().flat_map(|run| run.ids.iter().zip(run.kinds));
        for (id, kind) in tokens.filter(|(id, _)| !closers.contains(id)) {
            let (distinct, total) = if kind.is_word() { &mut operands } else { &mut operators };
            distinct.insert(id);
            *total += 1;
        }
        Self {
            distinct_operators: operators.0.len() as f32,
            distinct_operands: operands.0.len() as f32,
            operators: operators.1 as f32,
            operands: operands.1 as f32,
        }
    }

    pub fn vocabulary(&self) -> f32 {
        self.distinct_operators + self.distinct_operands
    }

    pub fn length(&self) -> f32 {
        self.operators + self.operands
    }

    pub fn calculated_length(&self) -> f32 {
        [self.distinct_operators, self.distinct_operands].iter().map(|n| n * n.max(1.0).log2()).sum()
    }

    pub fn volume(&self) -> f32 {
        self.length() * self.vocabulary().log2()
    }

    pub fn difficulty(&self) -> f32 {
        self.distinct_operators / 2.0 * ratio(self.operands, self.distinct_operands)
    }

    pub fn effort(&self) -> f32 {
        self.difficulty() * self.volume()
    }

    pub fn level(&self) -> f32 {
        ratio(1.0, self.difficulty())
    }

    pub fn time(&self) -> f32 {
        self.effort() / 18.0
    }

    pub fn bugs(&self) -> f32 {
        self.volume() / 3000.0
    }
}

/// The lines from the first of some tokens to the last that hold a comment.
pub fn comment_lines(file: &ParsedFile, spans: &[Span]) -> usize {
    let (Some(first), Some(last)) = (spans.first(), spans.last()) else { return 0 };
    let newlines = |from: u32, to: u32| {
        memchr::memchr_iter(b'\n', &file.text.as_bytes()[from as usize..to as usize]).count()
    };
    let comments = &file.comments[file.comments.partition_point(|comment| comment.start < first.start)..];
    let (mut lines, mut last_end) = (0, None);
    for comment in comments.iter().take_while(|comment| comment.end <= last.end) {
        let shares_a_line = last_end.is_some_and(|last| newlines(last, comment.start) == 0);
        lines += newlines(comment.start, comment.end) + usize::from(!shares_a_line);
        last_end = Some(comment.end);
    }
    lines
}
