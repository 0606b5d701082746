//! The static metrics of a group.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{CodeMeasures, Measurer};
use super::column::{Metric, folder, mean, metric, most, ratio, values};
use super::fragment::Halstead;
use crate::detect::Clones;
use crate::model::{CloneType, Kind, Metrics, Snapshot, SyntaxCounts};

/// The static metrics, in the order of [`Group::metrics`](crate::model::Group::metrics).
#[rustfmt::skip]
pub const STATIC: &[Metric<GroupMeasures>] = &[
    metric("static_copies", "Copies in the group.", |g| g.copies.len() as f32),
    metric("static_total_tokens", "Tokens of all copies.", |g| g.copies.iter().map(|c| c.tokens).sum()),
    metric("static_total_lines", "Lines of all copies.", |g| g.copies.iter().map(|c| c.lines).sum()),
    metric("static_tokens", "Tokens of a copy (mean).", |g| g.mean(|c| c.tokens)),
    metric("static_lines", "Lines from a copy's first token to its last (mean).", |g| g.mean(|c| c.lines)),
    metric("static_clone_type", "1, 2 or 3.", |g| u8::from(g.clone_type).into()),
    metric("static_similarity", "Mean similarity of the clone pairs among the group's distinct texts.", |g| g.similarity),
    metric("static_size_gap", "How much shorter the shortest copy is than the longest, in percent.", |g| 100.0 + 100.0 * most(&g.copies, |c| -c.tokens) / most(&g.copies, |c| c.tokens)),
    metric("static_names", "Distinct names in all copies together.", |g| g.names.all),
    metric("static_unshared_names", "Those that some copy lacks.", |g| g.names.unshared),
    metric("static_literals", "Distinct literals in all copies together.", |g| g.literals.all),
    metric("static_unshared_literals", "Those that some copy lacks.", |g| g.literals.unshared),
    metric("static_functions", "Distinct names of the functions that are or hold the copies.", |g| g.functions as f32),
    metric("static_files", "Files that hold a copy.", |g| g.files as f32),
    metric("static_folders", "Folders that hold a copy.", |g| g.folders as f32),
    metric("static_enclosing_control", "The control structure round most copies: 0 none, 1 branch, 2 loop, 3 switch, 4 try, 5 other.", GroupMeasures::enclosing),
    metric("static_parameters", "Declared parameters (mean); unknown for blocks.", |g| g.syntax(|s| s.parameters.map_or(f32::NAN, |n| n as f32))),
    metric("static_statements", "Statements and local declarations (mean).", |g| g.syntax(|s| s.statements as f32)),
    metric("static_calls", "Calls (mean).", |g| g.syntax(|s| s.calls as f32)),
    metric("static_nesting", "Deepest nesting of control structures (mean).", |g| g.syntax(|s| s.nesting as f32)),
    metric("static_comment_ratio", "Share of a copy's lines that hold a comment (mean).", |g| g.mean(CodeMeasures::comment_ratio)),
    metric("static_cyclomatic", "One more than the ifs, loops, cases, handlers, conditional expressions, ands and ors (mean).", |g| g.syntax(|s| s.decisions as f32 + 1.0)),
    metric("static_branch_share", "Share of statements that are an if, a loop or a switch (mean).", |g| g.syntax(|s| ratio(s.branches as f32, s.statements as f32))),
    metric("static_halstead_distinct_operators", "n1: distinct keywords and punctuation, a pair of brackets being one (mean).", |g| g.halstead(|h| h.distinct_operators)),
    metric("static_halstead_distinct_operands", "n2: distinct names and literals (mean).", |g| g.halstead(|h| h.distinct_operands)),
    metric("static_halstead_operators", "N1: all operators (mean).", |g| g.halstead(|h| h.operators)),
    metric("static_halstead_operands", "N2: all operands (mean).", |g| g.halstead(|h| h.operands)),
    metric("static_halstead_vocabulary", "n = n1 + n2 (mean).", |g| g.halstead(Halstead::vocabulary)),
    metric("static_halstead_length", "N = N1 + N2 (mean).", |g| g.halstead(Halstead::length)),
    metric("static_halstead_calculated_length", "n1 log2 n1 + n2 log2 n2 (mean).", |g| g.halstead(Halstead::calculated_length)),
    metric("static_halstead_volume", "V = N log2 n (mean).", |g| g.halstead(Halstead::volume)),
    metric("static_halstead_difficulty", "D = (n1 / 2) (N2 / n2) (mean).", |g| g.halstead(Halstead::difficulty)),
    metric("static_halstead_level", "1 / D (mean).", |g| g.halstead(Halstead::level)),
    metric("static_halstead_effort", "E = D V (mean).", |g| g.halstead(Halstead::effort)),
    metric("static_halstead_time", "E / 18, in seconds (mean).", |g| g.halstead(Halstead::time)),
    metric("static_halstead_bugs", "V / 3000 (mean).", |g| g.halstead(Halstead::bugs)),
];

/// What the static metrics of one group are read from.
pub struct GroupMeasures {
    copies: Vec<CodeMeasures>,
    clone_type: CloneType,
    similarity: f32,
    files: usize,
    folders: usize,
    functions: usize,
    names: DistinctTokens,
    literals: DistinctTokens,
}

/// The distinct tokens of one kind in a group.
struct DistinctTokens {
    all: f32,
    unshared: f32,
}

impl DistinctTokens {
    fn of(snapshot: &Snapshot, group: &Clones, wanted: Kind) -> Self {
        // For each word, how many of the first copies all have it. A word that every copy has reaches their
        // number.
        let mut runs: FxHashMap<u32, usize> = FxHashMap::default();
        for (copy, &at) in group.fragments.iter().enumerate() {
            let tokens = snapshot.tokens(at);
            for (&id, _) in tokens.ids.iter().zip(tokens.kinds).filter(|(_, kind)| **kind == wanted) {
                let run = runs.entry(id).or_default();
                *run += usize::from(*run == copy);
            }
        }
        let unshared = runs.values().filter(|&&run| run < group.fragments.len()).count();
        Self { all: runs.len() as f32, unshared: unshared as f32 }
    }
}

impl GroupMeasures {
    /// The mean over the copies where the value is known.
    fn mean(&self, value: impl Fn(&CodeMeasures) -> f32) -> f32 {
        mean(&self.copies, value)
    }

    fn syntax(&self, value: fn(&SyntaxCounts) -> f32) -> f32 {
        self.mean(|copy| copy.syntax.as_ref().map_or(f32::NAN, value))
    }

    fn halstead(&self, value: fn(&Halstead) -> f32) -> f32 {
        self.mean(|copy| value(&copy.halstead))
    }

    fn enclosing(&self) -> f32 {
        let mut tally = [0; 6];
        self.copies.iter().for_each(|copy| tally[copy.enclosing] += 1);
        (0..tally.len()).rev().max_by_key(|&code| tally[code]).unwrap_or(0) as f32
    }
}

impl Measurer {
    /// The values of [`STATIC`] for one group.
    pub fn measure(&self, snapshot: &Snapshot, group: &Clones) -> Metrics {
        let paths = || group.fragments.iter().map(|&at| &*snapshot.file(at).path);
        let functions = group.fragments.iter().map(|&at| &*snapshot.fragment(at).name);
        let measured = GroupMeasures {
            copies: group
                .fragments
                .iter()
                .map(|&at| self.fragment(&snapshot.file(at).parsed, snapshot.fragment(at)))
                .collect(),
            clone_type: group.clone_type,
            similarity: group.similarity,
            files: paths().collect::<FxHashSet<_>>().len(),
            folders: paths().map(folder).collect::<FxHashSet<_>>().len(),
            functions: functions.collect::<FxHashSet<_>>().len(),
            names: DistinctTokens::of(snapshot, group, Kind::NAME),
            literals: DistinctTokens::of(snapshot, group, Kind::LITERAL),
        };
        Metrics(values(STATIC, Some(measured)).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::config::Granularity;
    use crate::model::{BlobId, FragmentRef, SourceFile};
    use crate::parse;

    const CODE: &str = "int f(int a, int b)
{
    /* two
       lines */
    while (a) { // and a third
        if (a && b)
            a = g(b);
    }
    return a;
}
";

    /// The metrics of a group made of one fragment of [`CODE`] in each of three files.
    fn measure(fragment: u32) -> impl Fn(&str) -> f32 {
        let language = crate::language::for_path("f.c").unwrap();
        let parsed =
            Arc::new(parse::Parser::new(Granularity::Block).parse(language, CODE.as_bytes()).unwrap());
        let file = |path: &str| SourceFile { path: path.into(), blob: BlobId(0), parsed: parsed.clone() };
        let snapshot = Snapshot { files: ["x/a.c", "x/b.c", "y/c.c"].map(file).into() };
        let fragments = (0..3).map(|file| FragmentRef { file, fragment }).collect();
        let values = Measurer::default()
            .measure(&snapshot, &Clones { fragments, clone_type: CloneType::Exact, similarity: 1.0 });
        move |name| {
            values.0[STATIC.iter().position(|metric| metric.name == format!("static_{name}")).unwrap()]
        }
    }

    #[test]
    fn size_spread_and_syntax() {
        let value = measure(0);
        let size = [
            "copies",
            "tokens",
            "total_tokens",
            "lines",
            "total_lines",
            "files",
            "folders",
            "clone_type",
            "similarity",
        ];
        assert_eq!(size.map(&value), [3.0, 33.0, 99.0, 10.0, 30.0, 3.0, 2.0, 1.0, 1.0]);
        let syntax =
            ["parameters", "statements", "calls", "nesting", "cyclomatic", "branch_share", "comment_ratio"];
        assert_eq!(syntax.map(&value), [2.0, 4.0, 1.0, 2.0, 4.0, 0.5, 0.3]);
    }

    #[test]
    fn a_block_has_an_enclosing_structure_and_no_parameters() {
        assert_eq!([0, 1, 2].map(|fragment| measure(fragment)("enclosing_control")), [0.0, 0.0, 2.0]);
        assert!(measure(2)("parameters").is_nan());
    }

    #[test]
    fn halstead_measures() {
        // `if (a && b) a = g(b);` has the operators if ( && = ( ; and the operands a b a g b.
        let value = measure(2);
        let (volume, difficulty) = (11.0 * 3.0, 5.0 / 2.0 * 5.0 / 3.0);
        for (name, expected) in [
            ("distinct_operators", 5.0),
            ("distinct_operands", 3.0),
            ("operators", 6.0),
            ("operands", 5.0),
            ("vocabulary", 8.0),
            ("length", 11.0),
            ("calculated_length", 16.3645),
            ("volume", volume),
            ("difficulty", difficulty),
            ("level", 0.24),
            ("effort", 137.5),
            ("time", 137.5 / 18.0),
            ("bugs", 0.011),
        ] {
            assert!((value(&format!("halstead_{name}")) - expected).abs() < 1e-3, "{name}");
        }
    }
}
