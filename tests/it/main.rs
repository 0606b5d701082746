//! End-to-end tests, in one binary so that it is linked once.

mod clones;
mod code;
mod ctags;
mod export;
mod genealogies;
mod languages;
mod manual;
mod releases;
mod repositories;
mod risk;
mod scan;
mod store;
mod support;
