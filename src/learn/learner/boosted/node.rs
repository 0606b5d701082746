//! The nodes of a regression tree, and how rows are parted at one.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    /// The log-odds that the tree would add if it ended here.
    pub value: f32,
    pub split: Option<Split>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Split {
    pub feature: u32,
    /// Values up to this go left.
    pub threshold: f32,
    pub missing_left: bool,
    /// The left child; the right one follows it.
    pub left: u32,
}

impl Split {
    pub fn child(&self, value: f32) -> usize {
        self.left as usize + usize::from((value > self.threshold) | (value.is_nan() & !self.missing_left))
    }
}

/// The items that go left and those that do not, each in their old order.
pub fn part<T: Copy>(mut items: Vec<T>, goes_left: impl Fn(T) -> bool) -> [Vec<T>; 2] {
    let mut right = items.clone();
    let mut lefts = 0;
    for index in 0..items.len() {
        let item = items[index];
        (items[lefts], right[index - lefts]) = (item, item);
        lefts += usize::from(goes_left(item));
    }
    right.truncate(items.len() - lefts);
    items.truncate(lefts);
    [items, right]
}
