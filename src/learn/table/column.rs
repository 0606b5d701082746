//! One column: numbers, or codes of named levels, with NaN for a missing cell.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

/// A named column. Clones share their cells.
#[derive(Clone, Debug)]
pub struct Column {
    name: Arc<str>,
    levels: Option<Arc<[String]>>,
    cells: Arc<ColumnValues>,
}

#[derive(Debug)]
struct ColumnValues {
    values: Vec<f64>,
    ranks: OnceLock<Ranks>,
}

/// A column sorted once, so that no tree node or rule has to sort again.
#[derive(Debug)]
pub struct Ranks {
    /// The values that occur, ascending.
    pub distinct: Vec<f64>,
    /// Each row's index into `distinct`; one past its end for a missing cell.
    pub codes: Vec<u32>,
}

impl Column {
    /// A column of numbers. NaN and infinities are missing.
    pub fn numeric(name: &str, mut values: Vec<f64>) -> Self {
        for value in &mut values {
            // Adding zero turns -0 into 0, so that the two sort as one value.
            *value = if value.is_finite() { *value + 0.0 } else { f64::NAN };
        }
        Self::new(name.into(), None, values)
    }

    /// A column of categories, whose levels are numbered as they first appear. `None` is missing.
    pub fn nominal<'a>(name: &str, cells: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let mut codes = FxHashMap::default();
        let mut levels = Vec::new();
        let mut code = |cell: &'a str| {
            *codes.entry(cell).or_insert_with(|| {
                levels.push(cell.to_owned());
                (levels.len() - 1) as f64
            })
        };
        let values = cells.into_iter().map(|cell| cell.map_or(f64::NAN, &mut code)).collect();
        Self::new(name.into(), Some(levels.into()), values)
    }

    pub(in crate::learn) fn new(name: Arc<str>, levels: Option<Arc<[String]>>, values: Vec<f64>) -> Self {
        Self { name, levels, cells: Arc::new(ColumnValues { values, ranks: OnceLock::new() }) }
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The numbers, or for a nominal column the indices into its levels. NaN is missing.
    pub fn values(&self) -> &[f64] {
        &self.cells.values
    }

    /// The categories of a nominal column; `None` for a numeric one.
    pub fn levels(&self) -> Option<&[String]> {
        self.levels.as_deref()
    }

    /// A cell as text, or `None` where it is missing.
    pub fn text(&self, row: usize) -> Option<String> {
        let value = Some(self.values()[row]).filter(|value| !value.is_nan())?;
        Some(self.levels().map_or_else(|| value.to_string(), |levels| levels[value as usize].clone()))
    }

    /// A value as people read it: its level, or the number to seven digits.
    pub(in crate::learn) fn spell(&self, value: f64) -> String {
        match self.levels() {
            Some(levels) => levels[value as usize].clone(),
            None if value.fract() == 0.0 => value.to_string(),
            None => (value as f32).to_string(),
        }
    }

    /// The cells of the given rows.
    pub(in crate::learn) fn take(&self, rows: &[usize]) -> Self {
        let values = self.values();
        self.with_values(rows.iter().map(|&row| values[row]).collect())
    }

    /// A column of the same name and levels with other cells.
    pub(in crate::learn) fn with_values(&self, values: Vec<f64>) -> Self {
        Self::new(self.name.clone(), self.levels.clone(), values)
    }

    /// The cells that are not missing.
    pub fn known(&self) -> impl Iterator<Item = f64> + Clone {
        self.values().iter().copied().filter(|value| !value.is_nan())
    }

    /// The column as codes of `levels`, matched by text. A level that is not among them is missing.
    pub(in crate::learn) fn recode(&self, levels: &Arc<[String]>) -> Self {
        if self.levels() == Some(levels) {
            return self.clone();
        }
        let codes: FxHashMap<&str, f64> =
            levels.iter().enumerate().map(|(code, level)| (level.as_str(), code as f64)).collect();
        let code = |text: String| {
            let loose = || levels.iter().position(|level| level.eq_ignore_ascii_case(&text));
            codes.get(text.as_str()).copied().or_else(|| loose().map(|code| code as f64))
        };
        let values = (0..self.values().len()).map(|row| self.text(row).and_then(code).unwrap_or(f64::NAN));
        Self::new(self.name.clone(), Some(levels.clone()), values.collect())
    }

    pub(in crate::learn) fn ranks(&self) -> &Ranks {
        self.cells.ranks.get_or_init(|| {
            // Metrics repeat a lot, so it pays to sort the distinct values alone.
            let mut seen = FxHashMap::default();
            let mut number = |value: &f64| {
                let next = seen.len() as u32;
                *seen.entry(if value.is_nan() { f64::NAN } else { *value }.to_bits()).or_insert(next)
            };
            let mut codes: Vec<u32> = self.values().iter().map(&mut number).collect();
            let mut sorted: Vec<_> = seen.into_iter().map(|(bits, id)| (f64::from_bits(bits), id)).collect();
            sorted.sort_unstable_by(|a, b| a.0.is_nan().cmp(&b.0.is_nan()).then(a.0.total_cmp(&b.0)));
            let mut rank_of = vec![0; sorted.len()];
            for (rank, &(_, id)) in sorted.iter().enumerate() {
                rank_of[id as usize] = rank as u32;
            }
            codes.iter_mut().for_each(|code| *code = rank_of[*code as usize]);
            let distinct = sorted.iter().map(|pair| pair.0).filter(|value| !value.is_nan()).collect();
            Ranks { distinct, codes }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_put_missing_cells_last() {
        let column = Column::numeric("x", vec![2.0, f64::INFINITY, -0.0, 2.0, 0.0, -1.0]);
        assert_eq!(column.ranks().distinct, [-1.0, 0.0, 2.0]);
        assert_eq!(column.ranks().codes, [2, 3, 1, 2, 1, 0]);
    }

    #[test]
    fn recoding_matches_levels_by_text() {
        let column = Column::nominal("x", [Some("B"), None, Some("new"), Some("a")]);
        let recoded = column.recode(&["a".to_owned(), "b".to_owned()].into());
        let texts: Vec<_> = (0..4).map(|row| recoded.text(row)).collect();
        assert_eq!(texts, [Some("b".into()), None, None, Some("a".into())]);
    }
}
