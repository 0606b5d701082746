//! A metric as a column of the dataset, and the helpers that the metrics share.

/// A column of the dataset, and how its value is read from a `T`. NaN stands for unknown.
pub struct Metric<T> {
    /// The column's name.
    pub name: &'static str,
    /// What it measures.
    pub definition: &'static str,
    value: fn(&T) -> f32,
}

pub const fn metric<T>(name: &'static str, definition: &'static str, value: fn(&T) -> f32) -> Metric<T> {
    Metric { name, definition, value }
}

/// The metrics' values, all unknown where there is nothing to read them from.
pub fn values<T>(metrics: &'static [Metric<T>], from: Option<T>) -> impl Iterator<Item = f32> {
    // One NaN for all, since values are compared by their bits.
    let value = move |metric: &Metric<T>| from.as_ref().map(metric.value).filter(|value| value.is_finite());
    metrics.iter().map(value).map(|value| value.unwrap_or(f32::NAN))
}

/// The mean of the values that are known.
pub fn mean<T>(items: &[T], value: impl Fn(&T) -> f32) -> f32 {
    let known = items.iter().map(value).filter(|value| !value.is_nan());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    ratio(sum, count)
}

/// The highest of the values that are known.
pub fn most<T>(items: &[T], value: impl Fn(&T) -> f32) -> f32 {
    items.iter().map(value).fold(f32::NAN, f32::max)
}

/// The folder of a path.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `part` over `whole`; unknown where there is no whole.
pub fn ratio(part: f32, whole: f32) -> f32 {
    if whole > 0.0 { part / whole } else { f32::NAN }
}
