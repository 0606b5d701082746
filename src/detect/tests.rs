//! Detection against brute force and against itself, on seeded families of mutated functions.

use std::sync::Arc;

use fastrand::Rng;

use super::compare::{Comparer, Demand};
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

    fn files(&self) -> Vec<String> {
        self.0.iter().map(|body| format!("void f(void)\n{{\n{}\n}}\n", body.join("\n"))).collect()
    }

    fn snapshot(&self, granularity: Granularity) -> Snapshot {
        snapshot(&self.files(), granularity)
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
    let eligible = snapshot.fragments().filter(|&at| code::is_eligible(snapshot, at, settings));
    let codes: Vec<_> = eligible.map(|at| (at, Sequence::new(snapshot, at))).collect();
    let mut pairs = Vec::new();
    for (position, (a, x)) in codes.iter().enumerate() {
        let comparer = Comparer::new(x);
        for (b, y) in
            codes[position + 1..].iter().filter(|(b, y)| x.domain == y.domain && !holds(snapshot, *a, *b))
        {
            let shared = x.vocabulary.iter().filter(|word| y.vocabulary.contains(word)).count() as u32;
            let least = Demand::of(x, settings.similarity).with(Demand::of(y, settings.similarity), shared);
            let blinded = comparer.blinded(&y.kinds, 0).filter(|&blinded| blinded >= least);
            pairs.extend(blinded.and_then(|blinded| comparer.likeness(y, blinded)).map(|_| [*a, *b]));
        }
    }
    pairs
}

fn pairs(snapshot: &Snapshot, settings: &Settings) -> Vec<[FragmentRef; 2]> {
    let mut pairs = Vec::new();
    each_pair(snapshot, settings, |a, b| {
        pairs.push([a, b]);
        Ok::<_, ()>(())
    })
    .unwrap();
    pairs
}

type Link = ([u32; 2], compare::Likeness);

fn graph(detection: &Detection) -> (Vec<Link>, &[u32], &[bool]) {
    let Graph { pairs, centres, crowded } = &detection.graph;
    let mut pairs: Vec<_> = pairs.iter().map(|pair| (pair.nodes, pair.likeness)).collect();
    pairs.sort_by_key(|pair| pair.0);
    (pairs, centres, crowded)
}

#[test]
fn filtered_detection_equals_brute_force() {
    let mut found = 0;
    for seed in 0..20 {
        let (mut rng, mut family) = (Rng::with_seed(seed), Family(Vec::new()));
        (0..120).for_each(|_| family.mutate(&mut rng));
        let settings = settings(&mut rng);
        let snapshot = family.snapshot(settings.granularity);
        let expected = brute_force(&snapshot, &settings);
        let mut actual = pairs(&snapshot, &settings);
        actual.sort();
        assert_eq!(actual, expected, "seed {seed}");

        let detection = Detection::new(&snapshot, &settings, None);
        assert!(detection.crowded > 0 || detection.pair_count(&snapshot) == expected.len(), "seed {seed}");
        let (held, _, crowded) = graph(&detection);
        for pair in &expected {
            let [a, b] = pair.map(|at| detection.node_of[&Sequence::key_of(&snapshot, at)]);
            let is_held = held.binary_search_by_key(&[a.min(b), a.max(b)], |pair| pair.0).is_ok();
            assert!(a == b || is_held || crowded[a as usize] || crowded[b as usize], "seed {seed}");
        }
        found += expected.len();
    }
    assert!(found > 1000);
}

#[test]
fn incremental_detection_equals_a_run_from_scratch() {
    let (mut taken, mut cut_short) = (0, 0);
    for seed in 0..12 {
        let (mut rng, mut family) = (Rng::with_seed(seed), Family(Vec::new()));
        let settings = settings(&mut rng);
        let mut previous = Detection::default();
        for _ in 0..10 {
            (0..30).for_each(|_| family.mutate(&mut rng));
            if rng.u8(..4) == 0 {
                family.0.retain(|_| rng.bool());
            }
            let files = [family.files(), vec![idioms(rng.usize(..30))]].concat();
            let snapshot = snapshot(&files, settings.granularity);
            let scratch = Detection::new(&snapshot, &settings, None);
            previous = Detection::new(&snapshot, &settings, Some(&previous));
            assert_eq!(previous.groups, scratch.groups, "seed {seed}");
            assert_eq!(graph(&previous), graph(&scratch), "seed {seed}");
            let (_, centres, crowded) = graph(&scratch);
            let is_alone = |node: &u32| centres.iter().filter(|&centre| centre == node).count() == 1;
            taken += (0..).zip(centres).filter(|(node, centre)| node != *centre).count();
            cut_short += (0..).zip(crowded).filter(|(node, crowded)| **crowded && is_alone(node)).count();
        }
        assert!(!previous.groups.is_empty());
    }
    assert!(taken > 0 && cut_short > 0, "{taken} taken by a centre, {cut_short} cut short");
}

/// Functions of one pattern, each with some statements of its own.
fn near_copies(count: usize) -> String {
    let function = |n: usize| {
        let extras: String =
            (0..10).filter(|bit| n >> bit & 1 == 1).map(|bit| format!("log{bit}();\n")).collect();
        let steps = "if (item->size > n)\nsum += weigh(item, 1, n);\n".repeat(8);
        format!("int copy{n}(struct item *item, int n)\n{{\n{steps}{extras}return sum;\n}}\n")
    };
    (0..count).map(function).collect()
}

/// Functions that are clones of one another, and not copies: most of their words are their own.
fn idioms(count: usize) -> String {
    let function = |n: usize| {
        let calls: String = (0..12).map(|at| format!("put(own{n}_{at}, {n}{at:02});\n")).collect();
        let marks: String = (0..10).map(|bit| ["!", "~"][n >> bit & 1]).collect();
        format!("void fill{n}(void)\n{{\n{calls}end({marks}x);\n}}\n")
    };
    (0..count).map(function).collect()
}

#[test]
fn a_crowd_of_copies_is_one_group_with_a_pair_for_each() {
    let snapshot = snapshot(&[near_copies(300)], Granularity::Function);
    let detection = Detection::new(&snapshot, &Settings::default(), None);
    let sizes: Vec<_> = detection.groups.iter().map(|group| group.fragments.len()).collect();
    assert_eq!((sizes, detection.crowded, detection.graph.pairs.len()), (vec![300], 300, 299));
    assert_eq!(pairs(&snapshot, &Settings::default()).len(), 300 * 299 / 2);
}

#[test]
fn a_crowd_in_one_idiom_keeps_few_pairs_and_says_so() {
    let snapshot = snapshot(&[idioms(100)], Granularity::Function);
    let detection = Detection::new(&snapshot, &Settings::default(), None);
    assert!(pairs(&snapshot, &Settings::default()).len() > 100 * CROWD);
    assert!(detection.graph.pairs.len() <= 100 * CROWD);
    assert!(detection.groups.is_empty() && detection.crowded > 50);
}

#[test]
fn code_elsewhere_leaves_groups_as_they_are() {
    for seed in 0..10 {
        let (mut rng, mut family) = (Rng::with_seed(seed), Family(Vec::new()));
        (0..200).for_each(|_| family.mutate(&mut rng));
        let settings = Settings { similarity: 0.7, ..settings(&mut rng) };
        let mut files = family.files();
        let groups =
            |files: &[String]| Detection::new(&snapshot(files, settings.granularity), &settings, None).groups;
        let before = groups(&files);
        let elsewhere = files.len() as u32;
        files.extend([near_copies(40), idioms(40)]);
        let mut after = groups(&files);
        after.retain(|group| group.fragments[0].file < elsewhere);
        assert!(!before.is_empty());
        assert_eq!(after, before, "seed {seed}");
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let (mut rng, mut family) = (Rng::with_seed(1), Family(Vec::new()));
    (0..300).for_each(|_| family.mutate(&mut rng));
    let snapshot =
        snapshot(&[family.files(), vec![near_copies(60), idioms(60)]].concat(), Granularity::Function);
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let detection = Detection::new(&snapshot, &Settings::default(), None);
            (graph(&detection).0, detection.groups, pairs(&snapshot, &Settings::default()))
        })
    };
    assert_eq!(run(1), run(7));
}
