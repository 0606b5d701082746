//! What every learner must do.

use super::*;
use crate::learn::scores::auc;
use crate::learn::testing::noisy;
use crate::learn::{Column, Model, Table, Target};

const LEARNERS: [&str; 19] = [
    "c45",
    "su-c45",
    "naive-bayes",
    "knn",
    "logistic",
    "mlp",
    "svm",
    "ripper",
    "random-tree",
    "random-forest:trees=20",
    "bagging",
    "adaboost",
    "adaboost:asymmetric=true,rivals=logistic+naive-bayes,rounds=5",
    "vote",
    "vote:rule=majority,members=c45+knn+logistic",
    "vote:rule=weighted,members=c45+logistic",
    "stacking",
    "bagging:base=logistic",
    "boosted-trees",
];

fn learners() -> impl Iterator<Item = (&'static str, Learner)> {
    LEARNERS.into_iter().map(|name| (name, name.parse().unwrap()))
}

#[test]
fn every_learner_finds_the_signal_and_survives_a_model_file() {
    let (train, test) = (noisy(250, 1), noisy(300, 2));
    for (name, learner) in learners() {
        assert!(name.starts_with(learner.name()));
        let model = Model::from_bytes(&Model::fit(&learner, &train, 1).unwrap().to_bytes()).unwrap();
        let found = auc(&model.predict(&test.table).unwrap(), &test.labels).unwrap();
        assert!(found > 0.82, "{name}: {found}");
        assert!(!model.describe().is_empty());
    }
}

#[test]
fn heavier_positive_rows_raise_every_learners_probabilities() {
    let (train, test) = (noisy(120, 1), noisy(100, 2));
    let heavy = train.with_weights(train.labels.iter().map(|&label| if label { 1.9 } else { 0.1 }).collect());
    for (name, learner) in
        learners().filter(|(name, _)| !name.contains("random") && !name.contains("adaboost"))
    {
        let sum = |data: &Data| learner.fit(data, 1).predict(&test.table).iter().sum::<f64>();
        assert!(sum(&heavy) > sum(&train), "{name}");
    }
}

#[test]
fn degenerate_tables_give_probabilities() {
    let columns = [
        Column::numeric("constant", vec![1.0; 4]),
        Column::numeric("empty", vec![f64::NAN; 4]),
        Column::numeric("wild", vec![f64::MAX, f64::MIN, 1e-320, 0.0]),
        Column::nominal("blank", [None; 4]),
    ];
    for column in columns {
        let data = Data::new(Table::new(vec![column]).unwrap(), vec![true, false, false, false]).unwrap();
        for (name, learner) in learners() {
            let predicted = learner.fit(&data, 1).predict(&data.table);
            assert!(predicted.iter().all(|p| (0.0..=1.0).contains(p)), "{name}: {predicted:?}");
        }
    }
}

/// Quinlan's golf example, whose tree is in his book.
#[test]
fn c45_grows_the_textbook_tree() {
    let words = |name, text: &'static str| Column::nominal(name, text.split(' ').map(Some));
    let table = Table::new(vec![
        words("outlook", "sun sun cloud rain rain rain cloud sun sun rain sun cloud cloud rain"),
        Column::numeric(
            "humidity",
            vec![85., 90., 86., 96., 80., 70., 65., 95., 70., 80., 70., 90., 75., 91.],
        ),
        words("windy", "no yes no no no yes yes no no no yes yes no yes"),
    ]);
    let data = Data::new(table.unwrap(), "nnyyynynyyyyyn".chars().map(|play| play == 'y').collect()).unwrap();
    let target = Target { column: "play".into(), positive: "play".into(), negative: "stay".into() };
    let expected = [
        "Decision tree, leaves: 5, nodes: 8",
        "outlook = sun",
        "|   humidity <= 75: play (2)",
        "|   humidity > 75: stay (3)",
        "outlook = cloud: play (4)",
        "outlook = rain",
        "|   windy = no: play (3)",
        "|   windy = yes: stay (2)",
    ];
    assert_eq!(Learner::C45(C45::default()).fit(&data, 1).describe(&data.table, &target), expected);
}

#[test]
fn ripper_finds_a_planted_rule() {
    let column = |name, period| Column::numeric(name, (0..420).map(|row| f64::from(row % period)).collect());
    let labels = (0..420).map(|row| row % 10 >= 7 && row % 7 <= 2).collect();
    let data = Data::new(Table::new(vec![column("a", 10), column("b", 7), column("c", 3)]).unwrap(), labels)
        .unwrap();
    let lines = Learner::Ripper(Ripper::default()).fit(&data, 1).describe(&data.table, &Target::default());
    assert_eq!(lines[1..], ["if a >= 7 and b <= 2 then 1 (54)", "otherwise 0 (366)"]);
}
