//! Detection against brute force and against itself, on seeded families of mutated functions.

use fastrand::Rng;

use super::*;
use crate::config::Granularity;
use crate::model::{BlobId, SourceFile};
use crate::parse::Parser;

fn snapshot(files: &[String], granularity: Granularity) -> Snapshot {
    let parser = Parser::new(granularity);
    let file = |(at, text): (usize, &String)| {
        let path = format!("f{at:03}.c");
        let parsed = parser.parse(crate::language::for_path(&path).unwrap(), text.as_bytes()).unwrap();
        let blob = BlobId(Digest::default().bytes(text).finish().into());
        SourceFile { path: path.into(), blob, parsed: Arc::new(parsed) }
    };
    Snapshot { files: files.iter().enumerate().map(file).collect() }
}

fn statement(rng: &mut Rng) -> String {
    let [a, b, c] = [(); 3].map(|()| format!("v{}", rng.u8(..40)));
    match rng.u8(..6) {
        0 => format!("{a} = {b} + {};", rng.u8(..9)),
        1 => format!("if ({a} < {b}) {{\n{c}({a}, {b});\n{b}--;\n}}"),
        2 => format!("while ({a}[{b}]) {{\n{c}++;\n{a}[{c}] = 0;\n}}"),
        3 => format!("{a}->{b} = {c}();"),
        4 => format!("{a}({b}, \"{c}\");"),
        _ => format!("{a} |= ~{b} & {c};"),
    }
}

/// Functions as lists of statements, which get copied, renamed, edited and deleted.
struct Family(Vec<Vec<String>>);

impl Family {
    fn mutate(&mut self, rng: &mut Rng) {
        let at = rng.usize(..self.0.len().max(1));
        match rng.u8(..10) {
            choice if choice == 0 || self.0.len() < 3 => {
                self.0.push((0..rng.u8(4..16)).map(|_| statement(rng)).collect())
            }
            1 => drop(self.0.remove(at)),
            2..=4 => self.0.push(self.0[at].clone()),
            5 => self.0[at].iter_mut().for_each(|line| *line = line.replace('v', "w")),
            _ => {
                let line = rng.usize(..self.0[at].len());
                self.0[at].splice(line..line + rng.usize(..2), [statement(rng)]);
            }
        }
    }

    fn snapshot(&self, granularity: Granularity) -> Snapshot {
        let files: Vec<_> =
            self.0.iter().map(|body| format!("void f(void)\n{{\n{}\n}}\n", body.join("\n"))).collect();
        snapshot(&files, granularity)
    }
}

fn settings(rng: &mut Rng) -> Settings {
    let granularity = if rng.bool() { Granularity::Function } else { Granularity::Block };
    Settings {
        min_tokens: 15,
        min_lines: 3,
        similarity: [0.5, 0.7, 0.95][rng.usize(..3)],
        granularity,
        ..Settings::default()
    }
}

fn brute_force(snapshot: &Snapshot, settings: &Settings) -> Vec<[FragmentRef; 2]> {
    let eligible = snapshot.fragments().filter(|&at| is_eligible(snapshot, at, settings));
    let codes: Vec<_> = eligible.map(|at| (at, Code::new(snapshot, at))).collect();
    let mut pairs = Vec::new();
    for (position, (a, x)) in codes.iter().enumerate() {
        let comparer = code::Comparer::new(x);
        for (b, y) in
            codes[position + 1..].iter().filter(|(b, y)| x.domain == y.domain && !holds(snapshot, *a, *b))
        {
            let shared = x.vocabulary.iter().filter(|word| y.vocabulary.contains(word)).count() as u32;
            let least = x.demand(settings.similarity).with(y.demand(settings.similarity), shared);
            pairs.extend(comparer.compare(y, least).map(|_| [*a, *b]));
        }
    }
    pairs
}

#[test]
fn filtered_detection_equals_brute_force() {
    let mut found = 0;
    for seed in 0..20 {
        let (mut rng, mut family) = (Rng::with_seed(seed), Family(Vec::new()));
        (0..80).for_each(|_| family.mutate(&mut rng));
        let settings = settings(&mut rng);
        let snapshot = family.snapshot(settings.granularity);
        let expected = brute_force(&snapshot, &settings);
        assert_eq!(Detection::new(&snapshot, &settings, None).pairs(&snapshot), expected, "seed {seed}");
        found += expected.len();
    }
    assert!(found > 1000);
}

#[test]
fn incremental_detection_equals_a_run_from_scratch() {
    for seed in 0..10 {
        let (mut rng, mut family) = (Rng::with_seed(seed), Family(Vec::new()));
        let settings = settings(&mut rng);
        let mut previous = Detection::default();
        for _ in 0..8 {
            (0..10).for_each(|_| family.mutate(&mut rng));
            let snapshot = family.snapshot(settings.granularity);
            let scratch = Detection::new(&snapshot, &settings, None);
            previous = Detection::new(&snapshot, &settings, Some(&previous));
            assert_eq!(previous.groups, scratch.groups, "seed {seed}");
            assert_eq!(previous.pairs(&snapshot), scratch.pairs(&snapshot), "seed {seed}");
        }
        assert!(!previous.groups.is_empty());
    }
}

#[test]
fn a_crowd_of_renamings_is_one_group_with_few_pairs() {
    let getter = |n| format!("int get{n}(struct s *p)\n{{\nif (!p)\nreturn -1;\nreturn p->field{n};\n}}\n");
    let snapshot = snapshot(&[(0..3000).map(getter).collect()], Granularity::Function);
    let detection = Detection::new(&snapshot, &Settings { min_tokens: 10, ..Settings::default() }, None);
    assert_eq!(
        (detection.groups.len(), detection.groups[0].fragments.len(), detection.crowded),
        (1, 3000, 3000)
    );
    assert_eq!(detection.pairs(&snapshot).len(), 2999);
}
