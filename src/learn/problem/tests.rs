//! Tables as people have them, and what is made of each.

use super::*;

fn load(texts: &[&str], options: &ProblemOptions) -> Result<Problem> {
    let sheets: Vec<_> = texts.iter().map(|text| Sheet::parse("t", text.as_bytes()).unwrap()).collect();
    Problem::new(&sheets, options)
}

fn labels(text: &str) -> Vec<bool> {
    load(&[text], &ProblemOptions::default()).unwrap().data.labels.to_vec()
}

fn message(text: &str) -> String {
    load(&[text], &ProblemOptions::default()).unwrap_err().to_string()
}

#[test]
fn the_positive_class_is_found() {
    let expected = [true, false, true];
    assert_eq!(labels("x,bug\n1,3\n2,0\n3,1\n"), expected);
    assert_eq!(labels("x,Defective\n1,Y\n2,n\n3,y\n4,?\n"), expected);
    assert_eq!(labels("x,is_long\n1,TRUE\n2,FALSE\n3,True\n"), expected);
    assert_eq!(labels("label,x\n1.0,1\n-1,2\n1,3\n"), expected);
    assert_eq!(labels("x,state\n1,broken\n2,clean\n3,broken\n"), expected);
    assert_eq!(labels("x,colour\n1,red\n2,blue\n3,red\n"), [false, true, false]);
}

#[test]
fn names_and_other_labels_are_not_features() {
    let text = "name,version,name,wmc,label_other,kind,bug\nant,1.7,a.B,3,1,x,0\nant,1.7,a.C,5,0,y,2\n";
    let overview = load(&[text], &ProblemOptions::default()).unwrap().overview([]);
    assert_eq!(overview.features, ["wmc", "kind"]);
    assert!(overview.notes.contains(&"Not features: name, version, name.1, label_other.".into()));
}

#[test]
fn bad_tables_get_a_cause_and_a_line() {
    assert!(
        message("x,bug\n1,0\n2,1\n3o,0\n")
            .starts_with("t, line 4: column `x` holds numbers, but this cell is `3o`")
    );
    assert!(message("x,class\n1,Y\n2,N\n3,Yy\n4,Y\n5,N\n").starts_with("t, line 4: `class` has 3 classes"));
    assert!(message("x,bug\n1,0\n2,0\n").contains("one class only"));
    assert!(message("a,b\n1,5\n2,6\n3,7\n").contains("--target"));
}

#[test]
fn evolution_metrics_come_from_the_previous_version() {
    let old = "name,a,b,bug\np.A,1,1,1\np.B,1,1,0\nq.C,1,1,0\np.Gone,1,1,0\n";
    let new = "name,a,b,bug\nq.C,2,2,1\np.A,1,2,0\np.New,1,1,1\n";
    let problem =
        load(&[old, new], &ProblemOptions { evolution: true, ..ProblemOptions::default() }).unwrap();
    assert_eq!(problem.data.table.column("pdc").unwrap().values(), [0.0, 1.0 / 3.0]);
    assert_eq!(problem.data.table.column("pccm").unwrap().values(), [1.0, 0.5]);
}

#[test]
fn a_recipe_can_decline_the_evolution_metrics_of_an_export() {
    let text = "release_order,path,name,static_lines,evolution_pdc,evolution_pccm,label_defective\n\
        0,a,a,1,0,0,0\n1,a,a,2,1,1,1\n";
    let problem = load(&[text], &ProblemOptions::default()).unwrap();
    let offered = [Some(true), None, Some(false)].map(|evolution| problem.offered(evolution).len());
    assert_eq!(offered, [3, 3, 1]);
}
