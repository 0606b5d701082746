//! Follows code clones through a repository's releases.

pub mod config;
pub mod model;

pub mod learn;

pub mod similarity;

pub mod language;

pub mod source;

pub mod store;

pub mod parse;

pub mod detect;

pub mod genealogy;

pub mod label;
pub mod metrics;
pub mod missed_fix;

pub mod dataset;
pub mod risk;

pub mod pipeline;

pub mod report;

pub mod cli;
