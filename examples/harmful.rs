//! Lists a repository's harmful clone groups: `cargo run --example harmful -- REPO`.

use std::path::PathBuf;

use clonefate::{Project, Settings, Source, Store, timelines};

fn main() -> Result<(), clonefate::Error> {
    let repo = std::env::args_os().nth(1).map_or_else(|| ".".into(), PathBuf::from);
    let (source, settings) = (Source::repository(&repo)?, Settings::default());
    let project = Project::analyse(&source, &settings, &mut Store::in_memory()?, &|_progress| ())?;

    for timeline in
        timelines(&project.history).iter().filter(|timeline| timeline.alive && timeline.is_harmful())
    {
        println!("{}", timeline.genealogy);
        for member in &timeline.latest.members {
            println!("  {:?}", member.place.to_string());
        }
    }
    Ok(())
}
