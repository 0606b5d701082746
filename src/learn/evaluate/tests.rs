//! That the honest protocol leaks nothing, and that the published one does.

use std::fmt::Write;

use super::*;
use crate::learn::problem::ProblemOptions;
use crate::learn::read::Sheet;
use crate::learn::recipe::BUILT_IN;

fn load(text: &str) -> Problem {
    Problem::new(
        &[Sheet::parse("t", text.as_bytes()).unwrap()],
        &ProblemOptions { horizon: 3, ..ProblemOptions::default() },
    )
    .unwrap()
}

/// A fifth of the rows are positive: those with a high `a`.
fn separable(rows: usize) -> Problem {
    let (mut rng, mut text) = (fastrand::Rng::with_seed(1), "a,b,c,d,e,f,bug\n".to_owned());
    for _ in 0..rows {
        let cells = [(); 6].map(|()| rng.u8(..100));
        writeln!(text, "{},{}", cells.map(|cell| cell.to_string()).join(","), u8::from(cells[0] >= 80))
            .unwrap();
    }
    load(&text)
}

fn trial(names: &[&str]) -> Experiment {
    let recipes = names.iter().map(|name| Recipe::built_in(name).unwrap()).collect();
    Experiment {
        recipes,
        splitting: SplitOptions { split: None, folds: Some(3) },
        seed: 1,
        ..Experiment::default()
    }
}

#[test]
fn every_recipe_learns_a_real_label_and_scores_chance_on_a_shuffled_one() {
    let (mut problem, trial) = (separable(150), trial(&BUILT_IN.map(|recipe| recipe.0)));
    let real = trial.run(&problem, Protocol::Honest).unwrap();
    for result in real.results.iter().chain(&real.baselines[1..]) {
        assert!(result.scores.auc > 0.9, "{}: {}", result.name, result.scores.auc);
    }
    assert_eq!(real.baselines[1].name, "best single feature (a)");
    let mut sums = [0.0; 5];
    for seed in 0..4 {
        problem.shuffle_labels(seed);
        let shuffled = trial.run(&problem, Protocol::Honest).unwrap();
        sums.iter_mut().zip(shuffled.results).for_each(|(sum, result)| *sum += result.scores.auc);
    }
    assert!(sums.iter().all(|sum| (sum / 4.0 - 0.5).abs() < 0.08), "{sums:?}");
}

#[test]
fn resampling_before_the_folds_scores_well_on_shuffled_labels() {
    let mut problem = separable(200);
    problem.shuffle_labels(1);
    assert!(trial(&["rsmote-pca-vote"]).run(&problem, Protocol::Published).unwrap().scores.auc > 0.75);
}

#[test]
fn asymmetric_boosting_stops_before_it_flags_every_row() {
    let (mut rng, mut text) = (fastrand::Rng::with_seed(1), "a,bug\n".to_owned());
    for size in (0..400).map(|row| row % 100) {
        writeln!(text, "{size},{}", u8::from(rng.u8(..100) < if size > 60 { 45 } else { 12 })).unwrap();
    }
    let trial = Experiment { cutoff: Some(Cutoff::Fixed(0.5)), ..trial(&["evolution-adaboost"]) };
    let scores = trial.run(&load(&text), Protocol::Honest).unwrap().scores;
    assert!(scores.g_mean > 0.55, "{scores:?}");
}

#[test]
fn no_training_label_looks_into_the_test_period() {
    let mut text = "repo,release_order,genealogy,static_x,label_harmful_next,window_end_order\n".to_owned();
    for (repo, releases) in [("long", 40), ("short", 20)] {
        for (release, genealogy) in
            (0..releases).flat_map(|release| (0..4).map(move |genealogy| (release, genealogy)))
        {
            writeln!(text, "{repo},{release},g{genealogy},1,{},{}", genealogy % 2, release + 3 + genealogy)
                .unwrap();
        }
    }
    let problem = load(&text);
    let times = problem.times.as_ref().unwrap();
    let plan = SplitPlan::honest(&problem, &SplitOptions::default(), 1).unwrap();
    assert_eq!(plan.folds.iter().map(|fold| fold.test.len()).collect::<Vec<_>>(), [24, 24, 24]);
    for Fold { train, test } in &plan.folds {
        for (trains, tests) in train.iter().flat_map(|&a| test.iter().map(move |&b| (times[a], times[b]))) {
            assert!(trains.repo != tests.repo || trains.window_end < tests.release);
        }
    }
    assert_eq!(plan.folds[0].train.len(), (25 + 24 + 23 + 22) + (11 + 10 + 9 + 8));
}
