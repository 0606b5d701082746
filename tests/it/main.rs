//! End-to-end tests, in one binary so that it is linked once.

#[cfg(unix)]
mod browser;
mod changes;
mod check;
#[cfg(unix)]
mod ci;
mod clones;
mod code;
mod export;
mod genealogies;
#[cfg(unix)]
mod html;
#[cfg(unix)]
mod html_reading;
#[cfg(unix)]
mod html_upstream;
mod languages;
mod learn;
mod manual;
mod missed_fixes;
mod patches;
mod released;
mod releases;
mod repositories;
mod risk;
mod scan;
mod store;
mod support;
mod units;
mod upstream;
