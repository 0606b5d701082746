//! Follows code clones through a repository's releases.

pub mod config;
pub mod model;

pub mod learn;

pub mod similarity;

pub mod language;

pub mod source;

pub mod parse;

pub mod detect;

pub mod genealogy;

pub mod missed_fix;

pub mod report;

pub mod cli;
