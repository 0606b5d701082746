//! Renderers. Each prints what it is given and computes no result of its own.

pub mod json;
pub mod releases;
pub mod terminal;
