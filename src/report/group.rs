//! How a clone group is named in lists.

use super::terminal::{FAINT, clean, number, paint};
use crate::model::Group;

/// A group in a few words: its first two copies by name and file.
pub(super) fn copies(group: &Group) -> String {
    let [a, b] = [0, 1].map(|at| &group.members[at].place);
    let file = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
    let named = match (a.function == b.function, a.path == b.path) {
        (true, true) => format!("{} twice in {}", a.function, file(&a.path)),
        (true, false) => format!("{} in {}, {}", a.function, file(&a.path), file(&b.path)),
        (false, true) => format!("{}, {} in {}", a.function, b.function, file(&a.path)),
        (false, false) => format!("{} in {}, {} in {}", a.function, file(&a.path), b.function, file(&b.path)),
    };
    match group.members.len() - 2 {
        0 => clean(&named).into_owned(),
        more => format!("{} {}", clean(&named), paint(FAINT, format!("+{}", number(more)))),
    }
}
