//! The clones of one tree, as text, JSON and BigCloneEval's pairs.

use std::io::{self, Write};

use serde::Serialize;

use super::terminal::{self, FAINT, KEY, clean, count, paint};
use super::{json, tally};
use crate::model::{CloneType, GenealogyId, Place, SourceFile, Tally};
use crate::pipeline::clones::{TreeClones, TreePairs};

/// Each group with its copies, and then the totals.
pub fn text(out: &mut dyn Write, clones: &TreeClones) -> io::Result<()> {
    let (snapshot, groups) = (&clones.snapshot, &clones.detection.groups);
    for group in groups {
        let likeness = terminal::likeness(group.clone_type, group.similarity);
        writeln!(
            out,
            "{}  {}, {likeness}",
            paint(KEY, group.id(snapshot)),
            count(group.fragments.len(), "copy")
        )?;
        for place in group.fragments.iter().map(|&at| snapshot.place(at)) {
            writeln!(out, "  {}  {}", clean(&place.to_string()), paint(FAINT, &place.function))?;
        }
        writeln!(out)?;
    }
    let copies = count(groups.iter().map(|group| group.fragments.len()).sum(), "copy");
    writeln!(out, "{} with {copies} in {}.", count(groups.len(), "clone group"), tally::size(&clones.tally))?;
    tally::write_omissions(out, &clones.tally)
}

/// `groups[]`, and the tally as `analysed`.
pub fn json(out: &mut dyn Write, clones: &TreeClones) -> io::Result<()> {
    #[derive(Serialize)]
    struct Group {
        id: GenealogyId,
        #[serde(rename = "type")]
        clone_type: CloneType,
        similarity: f32,
        fragments: Vec<Place>,
    }
    #[derive(Serialize)]
    struct Body<'a> {
        analysed: &'a Tally,
        groups: Vec<Group>,
    }
    let groups = clones.detection.groups.iter().map(|group| Group {
        id: group.id(&clones.snapshot),
        clone_type: group.clone_type,
        similarity: group.similarity,
        fragments: group.fragments.iter().map(|&at| clones.snapshot.place(at)).collect(),
    });
    json::write(out, &Body { analysed: &clones.tally, groups: groups.collect() })
}

/// Each pair as `dir,file,start,end,dir,file,start,end`.
pub fn bigcloneeval(out: &mut dyn Write, pairs: &TreePairs) -> io::Result<()> {
    let name = |file: &SourceFile| {
        let (folder, file) = file.path.rsplit_once('/').unwrap_or((".", &file.path));
        [folder, file].map(|part| clean(part).into_owned())
    };
    let names: Vec<[String; 2]> = pairs.snapshot.files.iter().map(name).collect();
    let mut table = csv::Writer::from_writer(out);
    pairs.each_by_position(|a, b| {
        let sides = [a, b].map(|at| {
            let fragment = pairs.snapshot.fragment(at);
            (&names[at.file as usize], fragment.start_line, fragment.end_line)
        });
        table.serialize(sides).map_err(super::csv_error)
    })?;
    table.flush()
}
