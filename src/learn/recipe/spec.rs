//! The short way to write a learner or a step: `name` or `name:key=value,key=value`, with `+` between the
//! items of a list. It stands for a TOML table, and may be used wherever a recipe file takes one.

use std::str::FromStr;

use serde::de::DeserializeOwned;
use toml::Value;

use super::step::RecipeStep;
use crate::learn::{Error, Learner};

/// Keys whose values are learners or steps.
const NESTING: [&str; 6] = ["learner", "base", "meta", "members", "rivals", "step"];
/// Keys whose values are lists, even of one item.
const LISTS: [&str; 6] = ["members", "rivals", "step", "weights", "c", "gamma"];

/// Parts `c45,knn:k=3,scaling=log,svm` at the commas that start a new name.
pub fn split_list(list: &str) -> Vec<String> {
    let mut specs: Vec<String> = Vec::new();
    for piece in list.split(',').map(str::trim) {
        match specs.last_mut() {
            Some(spec) if piece.split(':').next().is_some_and(|start| start.contains('=')) => {
                *spec = format!("{spec},{piece}");
            }
            _ => specs.push(piece.into()),
        }
    }
    specs
}

/// Reads `key=value,key=value`.
pub fn parameters(text: &str) -> Result<toml::Table, String> {
    let scalar = |text: &str| text.parse().unwrap_or_else(|_| Value::from(text));
    let parameter = |pair: &str| {
        let (key, value) = pair.split_once('=').ok_or_else(|| format!("write `{pair}` as key=value"))?;
        let list = || Value::Array(value.split('+').map(scalar).collect());
        Ok((
            key.trim().replace('_', "-"),
            if LISTS.contains(&key.trim()) { list() } else { scalar(value.trim()) },
        ))
    };
    text.split(',').filter(|pair| !pair.is_empty()).map(parameter).collect()
}

/// Sets the outermost `key` that is there already, and says whether there was one.
pub fn replace(within: &mut Value, key: &str, value: &Value) -> bool {
    if let Some(found) = within.get_mut(key) {
        *found = value.clone();
        return true;
    }
    match within {
        Value::Table(table) => table.iter_mut().any(|(_, inner)| replace(inner, key, value)),
        Value::Array(items) => items.iter_mut().any(|inner| replace(inner, key, value)),
        _ => false,
    }
}

/// Writes out every short form within `value`, which is itself a learner or step if `nesting`.
fn expand(value: &mut Value, nesting: bool, depth: usize) -> Result<(), String> {
    if depth > 16 {
        return Err("learners are nested too deeply".into());
    }
    if let (Value::String(spec), true) = (&*value, nesting) {
        let (name, rest) = spec.split_once(':').unwrap_or((spec, ""));
        let mut table = parameters(rest)?;
        table.insert("name".into(), name.trim().to_lowercase().into());
        *value = Value::Table(table);
    }
    match value {
        Value::Table(table) => table.iter_mut().try_for_each(|(key, inner)| {
            if LISTS.contains(&key.as_str()) && !inner.is_array() {
                *inner = Value::Array(vec![inner.clone()]);
            }
            expand(inner, NESTING.contains(&key.as_str()), depth + 1)
        }),
        Value::Array(items) => items.iter_mut().try_for_each(|inner| expand(inner, nesting, depth + 1)),
        _ => Ok(()),
    }
}

/// A recipe, learner or step from its table or its short form.
pub fn typed<T: DeserializeOwned>(mut value: Value) -> Result<T, String> {
    expand(&mut value, true, 0)?;
    value.try_into().map_err(|problem| problem.to_string().trim_end().replace('\n', " "))
}

fn parse<T: DeserializeOwned>(spec: &str, validate: fn(&T) -> Result<(), Error>) -> Result<T, Error> {
    let parsed = typed(spec.into()).map_err(|problem| invalid(spec, problem))?;
    validate(&parsed).map_err(|problem| invalid(spec, problem))?;
    Ok(parsed)
}

impl FromStr for Learner {
    type Err = Error;

    fn from_str(spec: &str) -> Result<Self, Error> {
        parse(spec, Self::validate)
    }
}

impl FromStr for RecipeStep {
    type Err = Error;

    fn from_str(spec: &str) -> Result<Self, Error> {
        parse(spec, Self::validate)
    }
}

/// The error for a recipe, learner or step that cannot be read.
pub fn invalid(name: &str, problem: impl ToString) -> Error {
    Error::Recipe { name: name.into(), problem: problem.to_string().trim_end().into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_parted_between_names_only() {
        assert_eq!(split_list("c45, knn:k=3,scaling=log,svm:c=1"), ["c45", "knn:k=3,scaling=log", "svm:c=1"]);
    }

    #[test]
    fn the_short_form_equals_the_table() {
        let table = "name = 'vote'\nmembers = [{ name = 'knn', k = 3 }, { name = 'svm', c = [1.0] }]";
        assert_eq!(
            "vote:members=knn:k=3+svm:c=1".parse::<Learner>().unwrap(),
            toml::from_str(table).unwrap()
        );
    }
}
