//! Numbers as people and spreadsheets write them.

/// What stands for an unknown value, in any letter case.
const MISSING: [&str; 8] = ["", "?", "na", "n/a", "#n/a", "nan", "null", "\\n"];
/// These part the thousands in any notation.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];

pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|missing| cell.eq_ignore_ascii_case(missing))
}

/// Whether a cell was surely meant as a number, even if it cannot be read as one.
pub fn looks_numeric(cell: &str) -> bool {
    let fits = |c: char| c.is_ascii_digit() || SPACERS.contains(&c) || ".,%$€£".contains(c);
    let digits = cell.trim_start_matches(['-', '+', '−']);
    digits.contains(|c: char| c.is_ascii_digit()) && digits.chars().all(fits)
}

/// Which mark is the decimal one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// A point; `1,234` could be either, and is refused.
    #[default]
    Plain,
    /// A point, and commas part the thousands.
    Point,
    /// A comma, and points part the thousands.
    Comma,
}

impl Notation {
    /// Goes by the cells that only one notation can read; `undecided` is for a file without any.
    pub fn detect<'a>(cells: impl Iterator<Item = &'a str>, undecided: Self) -> Self {
        let lean = |cell| {
            i64::from(Self::Comma.parse(cell).is_some()) - i64::from(Self::Point.parse(cell).is_some())
        };
        match cells.filter(|cell| cell.contains([',', '.'])).map(lean).sum::<i64>() {
            0 => undecided,
            1.. => Self::Comma,
            _ => Self::Point,
        }
    }

    /// NaN for a missing cell, `None` for one that is no number.
    pub fn parse(self, cell: &str) -> Option<f64> {
        if (self != Self::Comma || !cell.contains('.'))
            && let Ok(number) = cell.parse()
        {
            return Some(number);
        }
        if is_missing(cell) {
            return Some(f64::NAN);
        }
        let (cell, divisor) = cell.strip_suffix('%').map_or((cell, 1.0), |share| (share.trim_end(), 100.0));
        let (sign, cell) = cell.strip_prefix(['-', '−']).map_or((1.0, cell), |rest| (-1.0, rest));
        let (decimal, thousands) = match self {
            Self::Plain => ('.', None),
            Self::Point => ('.', Some(',')),
            Self::Comma => (',', Some('.')),
        };
        let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, "0"));
        let groups: Vec<_> = whole.split(|c| Some(c) == thousands || SPACERS.contains(&c)).collect();
        let leads = (1..=3).contains(&groups[0].len()) && !whole.starts_with('0');
        let grouped = groups.len() == 1 || leads && groups[1..].iter().all(|group| group.len() == 3);
        if !grouped || !cell.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        format!("{}.{fraction}", groups.concat()).parse().ok().map(|number: f64| sign * number / divisor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_notation_reads_its_own_numbers() {
        let read =
            |cell| [Notation::Plain, Notation::Point, Notation::Comma].map(|notation| notation.parse(cell));
        assert_eq!(read("1,234"), [None, Some(1234.0), Some(1.234)]);
        assert_eq!(read("1.234,5"), [None, None, Some(1234.5)]);
        assert_eq!(read("0.125"), [Some(0.125), Some(0.125), None]);
        assert_eq!(read("1,5E-3"), [None, None, Some(0.0015)]);
        assert_eq!(read("−1 200"), [Some(-1200.0); 3]);
        assert_eq!(read("25 %"), [Some(0.25); 3]);
        assert_eq!([read("-"), read("%"), read("12a")], [[None; 3]; 3]);
    }

    #[test]
    fn unambiguous_cells_decide_the_notation() {
        let detect = |cells: [&str; 2]| Notation::detect(cells.into_iter(), Notation::Plain);
        assert_eq!(detect(["1,234", "0,5"]), Notation::Comma);
        assert_eq!(detect(["1,234", "0.5"]), Notation::Point);
        assert_eq!(detect(["1,234", "a, b"]), Notation::Plain);
    }
}
