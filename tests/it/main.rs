//! End-to-end tests, in one binary so that it is linked once.

mod check;
mod clones;
mod code;
mod ctags;
mod export;
mod genealogies;
mod languages;
mod manual;
mod missed_fixes;
mod releases;
mod repositories;
mod risk;
mod scan;
mod store;
mod support;
