//! Fingerprints the code that decides a result. The fingerprints are part of the store's keys, so a
//! build that could give another answer never reuses an old one.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

/// What only presents or describes results.
const PRESENTATION: &[&str] = &["README.md", "cli", "report"];
/// Modules that work on finished release records.
const LEARNING: &[&str] = &["dataset", "learn", "risk"];

fn add(path: &Path, skipped: &[&str], hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| !skipped.iter().any(|name| entry.ends_with(name)));
    entries.sort();
    entries.iter().try_for_each(|entry| add(entry, skipped, hasher))
}

fn main() -> io::Result<()> {
    for (name, skipped) in [("RECORDS", [PRESENTATION, LEARNING].concat()), ("RESULTS", PRESENTATION.into())]
    {
        let mut hasher = DefaultHasher::new();
        // The lock file decides the versions of the grammars.
        for input in
            ["src", "grammars", "Cargo.lock"].map(Path::new).into_iter().filter(|input| input.exists())
        {
            println!("cargo::rerun-if-changed={}", input.display());
            add(input, &skipped, &mut hasher)?;
        }
        println!("cargo::rustc-env=CLONEFATE_{name}={:016x}", hasher.finish());
    }
    Ok(())
}
