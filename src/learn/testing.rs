//! Synthetic rows for the unit tests.

use super::{Column, Data, Table};

/// Rows whose label follows `signal`, `gappy` (a tenth missing) and the nominal `kind`, with some
/// noise. `noise` and `constant` tell nothing.
pub fn noisy(rows: usize, seed: u64) -> Data {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut draw = || (0..rows).map(|_| rng.f64()).collect::<Vec<_>>();
    let (signal, gappy, kind, noise, luck) = (draw(), draw(), draw(), draw(), draw());
    let kind: Vec<_> = (0..rows).map(|row| if row < 3 { row } else { (kind[row] * 3.0) as usize }).collect();
    let score =
        |row: usize| 2.0 * signal[row] + gappy[row] + 0.5 * f64::from(kind[row] == 1) + 0.4 * luck[row];
    let labels = (0..rows).map(|row| score(row) > 2.2).collect();
    let gappy = (0..rows).map(|row| if row % 10 == 9 { f64::NAN } else { gappy[row] }).collect();
    let columns = vec![
        Column::numeric("signal", signal),
        Column::numeric("gappy", gappy),
        Column::nominal("kind", kind.iter().map(|&kind| Some(["a", "b", "c"][kind]))),
        Column::numeric("noise", noise),
        Column::numeric("constant", vec![7.0; rows]),
    ];
    Data::new(Table::new(columns).unwrap(), labels).unwrap()
}
