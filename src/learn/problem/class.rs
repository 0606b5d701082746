//! Finds the class column and its positive value.

use rustc_hash::FxHashSet;

use super::columns::{DEFECT_LABEL, LIFETIME_LABEL, NEXT_LABEL, categories, is_dataset, numbers};
use super::features;
use super::options::ProblemOptions;
use crate::learn::read::{Cells, Sheet, brief};
use crate::learn::{Result, Target};

const CLASS_NAMES: &str = "bug bugs buggy bug_count defect defects defective faults faulty label class target y \
    outcome problems smelly harmful isdefective realbug";
const POSITIVE_WORDS: &str =
    "true t yes y 1 buggy bug defective defect faulty smelly harmful positive pos wahr vrai";
const NEGATIVE_WORDS: &str =
    "false f no n 0 clean ok nonbuggy non-defective harmless negative neg none falsch faux";
/// A column of text with more values than this holds names, not classes.
const MAX_CLASSES: usize = 20;

fn among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// The number of different values, counted up to just past [`MAX_CLASSES`].
fn variety(cells: &Cells) -> usize {
    let mut seen = FxHashSet::default();
    for cell in cells.known().flatten() {
        seen.insert(cell.to_lowercase());
        if seen.len() > MAX_CLASSES {
            break;
        }
    }
    seen.len()
}

fn find<'a>(sheet: &'a Sheet, options: &ProblemOptions) -> Result<&'a Cells> {
    if let Some(name) = &options.target {
        return sheet.require(name);
    }
    if is_dataset(sheet) && sheet.column("genealogy").is_none() {
        return sheet.require(DEFECT_LABEL);
    }
    if is_dataset(sheet) {
        let lifetime = options.published || sheet.column(NEXT_LABEL).is_none();
        return sheet.require(if lifetime { LIFETIME_LABEL } else { NEXT_LABEL });
    }
    let well_named = |cells: &&Cells| {
        among(CLASS_NAMES, &cells.name)
            && (features::is_numeric(sheet, cells) || variety(cells) <= MAX_CLASSES)
    };
    let two_valued = sheet.columns.last().filter(|last| variety(last) <= 2);
    // A column called `y` is often a coordinate, so a last column with two values is preferred to it.
    let named = sheet
        .columns
        .iter()
        .rev()
        .find(well_named)
        .filter(|cells| cells.name.len() > 1 || two_valued.is_none());
    let flag =
        || sheet.columns.iter().rev().find(|cells| cells.name.starts_with("is_") && variety(cells) == 2);
    named.or(two_valued).or_else(flag).ok_or_else(|| {
        sheet.error("the class column was not found: none has a usual name, and the last has more than two values; name it with --target")
    })
}

/// A column of truth values or counts, as labels.
pub fn flags(sheet: &Sheet, column: &str) -> Result<Vec<Option<bool>>> {
    let flag = |(cell, &line): (&str, &usize)| match sheet.number(cell) {
        Some(count) => Ok((!count.is_nan()).then_some(count > 0.0)),
        None if among(POSITIVE_WORDS, cell) || among(NEGATIVE_WORDS, cell) => {
            Ok(Some(among(POSITIVE_WORDS, cell)))
        }
        None => Err(sheet.error_at(
            line,
            format!("`{column}` holds `{}`; a label is yes, no, true, false or a count", brief(cell)),
        )),
    };
    sheet.require(column)?.iter().zip(sheet.lines()).map(flag).collect()
}

/// The class, and each row's label where it has one.
pub fn read(
    sheets: &[Sheet],
    options: &ProblemOptions,
    notes: &mut Vec<String>,
) -> Result<(Target, Vec<Option<bool>>)> {
    let cells = find(&sheets[0], options)?;
    let column = cells.name.clone();
    let counted = format!("{column} > 0");
    let positive = options.positive.as_deref().filter(|&positive| positive != counted);
    if positive.is_none() && features::is_numeric(&sheets[0], cells) {
        let values = numbers(sheets, &column)?;
        let known = || values.iter().filter(|value| !value.is_nan());
        if let Some(odd) = known().find(|&&value| value.fract() != 0.0) {
            let problem = format!(
                "`{column}` holds {odd}, which is neither a class nor a count; name the class column with --target"
            );
            return Err(sheets[0].error(problem));
        }
        // Without a zero, numbers such as 1 and 2 are the names of classes.
        if known().any(|&value| value <= 0.0) {
            let (positive, negative) = if known().any(|&value| value > 1.0) {
                notes.push(format!("`{column}` is a count, and a row is positive where it is above 0."));
                (counted, format!("{column} = 0"))
            } else {
                ("1".into(), known().fold(0.0, |least: f64, &value| least.min(value)).to_string())
            };
            let labels = values.iter().map(|&value| (!value.is_nan()).then_some(value > 0.0));
            return Ok((Target { column, positive, negative }, labels.collect()));
        }
    }
    by_name(sheets, column, positive, notes)
}

fn by_name(
    sheets: &[Sheet],
    column: String,
    positive: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<(Target, Vec<Option<bool>>)> {
    let cells = categories(sheets, &column)?;
    let levels = cells.levels().unwrap_or_default();
    let spelling =
        |level: &str| level.parse().map_or_else(|_| level.to_lowercase(), |number: f64| number.to_string());
    let spellings: Vec<_> = levels.iter().map(|level| spelling(level)).collect();
    // Each class is known by the first of its spellings, and has a count of rows.
    let mut firsts = rustc_hash::FxHashMap::default();
    let class_of: Vec<_> =
        spellings.iter().enumerate().map(|(at, spelt)| *firsts.entry(spelt).or_insert(at)).collect();
    let mut sizes = vec![0; levels.len()];
    cells.known().for_each(|level| sizes[class_of[level as usize]] += 1);
    let mut classes: Vec<_> = (0..levels.len()).filter(|&class| sizes[class] > 0).collect();
    classes.sort_by_key(|&class| (sizes[class], &spellings[class]));
    let listing = || {
        classes
            .iter()
            .take(8)
            .map(|&class| format!("`{}` ({})", brief(&levels[class]), sizes[class]))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let says = |words: &str, class: usize| among(words, &spellings[class]);
    let chosen = match (positive, &classes[..]) {
        (Some(wanted), _) => firsts.get(&spelling(wanted)).copied().ok_or_else(|| {
            sheets[0]
                .error(format!("no row has `{wanted}` in `{column}`; give --positive one of {}", listing()))
        })?,
        (None, []) => {
            return Err(sheets[0]
                .error(format!("`{column}` is empty in every row; name another class with --target")));
        }
        (None, &[only]) => only,
        (None, &[rarer, other]) if says(POSITIVE_WORDS, other) || says(NEGATIVE_WORDS, rarer) => other,
        (None, &[rarer, other]) => {
            if !says(POSITIVE_WORDS, rarer) && !says(NEGATIVE_WORDS, other) {
                notes.push(format!(
                    "`{}` is the positive class, as the rarer one; --positive changes that.",
                    levels[rarer]
                ));
            }
            rarer
        }
        (None, &[rarest, ..]) => {
            let places = sheets.iter().flat_map(|sheet| sheet.lines().iter().map(move |&line| (sheet, line)));
            let first = places.zip(cells.values()).find(|&(_, &level)| level == rarest as f64);
            let (sheet, line) = first.map_or((&sheets[0], 1), |found| found.0);
            let remedy = "mend this cell, or set one class against the rest with --positive";
            return Err(sheet.error_at(
                line,
                format!("`{column}` has {} classes, not two: {}; {remedy}", classes.len(), listing()),
            ));
        }
    };
    let negative = match classes[..] {
        [a, b] => levels[a + b - chosen].clone(),
        _ => format!("not {}", levels[chosen]),
    };
    let labels =
        cells.values().iter().map(|&level| (!level.is_nan()).then(|| class_of[level as usize] == chosen));
    Ok((Target { column, positive: levels[chosen].clone(), negative }, labels.collect()))
}
