//! Reports as one self-contained web page. The modules here turn a result into one block of JSON, and
//! the script in `script/` draws the views from it; `script/types.js` describes that block.

mod budget;
mod check;
mod code;
mod findings;
mod genealogies;
mod learn;
mod page;
mod scan;
mod steps;
mod upstream;

pub use check::check;
pub use learn::{evaluation, selection};
pub use scan::scan;
pub use upstream::upstream;
