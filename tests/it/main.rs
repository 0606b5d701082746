//! End-to-end tests, in one binary so that it is linked once.

mod languages;
mod support;
