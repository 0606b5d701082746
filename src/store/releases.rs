//! Saves and loads release records. Most groups are the same as in the predecessor, or differ in line
//! numbers only, and those are not stored again.

use std::sync::Arc;

use rusqlite::{Row, params};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::{from_str, to_string};

use super::{Cause, Error, Store, checksum, findings, verified};
use crate::model::{
    CloneType, GenealogyId, Group, LineageId, Member, Metrics, Place, ReleaseInfo, ReleaseRecord,
};

/// A group apart from its line numbers.
#[derive(PartialEq, Serialize, Deserialize)]
struct GroupContent {
    genealogy: GenealogyId,
    #[serde(rename = "type")]
    clone_type: CloneType,
    similarity: f32,
    /// Lineage, path, function and tokens.
    copies: Vec<(LineageId, Arc<str>, Arc<str>, u32)>,
    metrics: Metrics,
}

impl GroupContent {
    fn of(group: &Group) -> Self {
        let copy = |m: &Member| (m.lineage, m.place.path.clone(), m.place.function.clone(), m.tokens);
        Self {
            genealogy: group.genealogy,
            clone_type: group.clone_type,
            similarity: group.similarity,
            copies: group.members.iter().map(copy).collect(),
            metrics: group.metrics.clone(),
        }
    }

    fn at(&self, lines: Vec<[u32; 2]>) -> Group {
        let members =
            self.copies.iter().cloned().zip(lines).map(|((lineage, path, function, tokens), lines)| Member {
                place: Place { path, start_line: lines[0], end_line: lines[1], function },
                lineage,
                tokens,
            });
        Group {
            genealogy: self.genealogy,
            clone_type: self.clone_type,
            similarity: self.similarity,
            members: members.collect(),
            metrics: self.metrics.clone(),
        }
    }
}

/// The rows that this run has read or written, by id.
#[derive(Default)]
pub(super) struct LoadedRows {
    shapes: FxHashMap<i64, GroupContent>,
    /// Each group with the id of its [`GroupContent`], which the tables call its shape.
    groups: FxHashMap<i64, (Arc<Group>, i64)>,
    /// By release key.
    group_ids: FxHashMap<u64, Vec<i64>>,
}

/// The text columns that follow a row's id and checksum.
fn texts<'r, const N: usize>(row: &'r Row<'_>) -> Result<[&'r str; N], Cause> {
    let mut texts = [""; N];
    for (at, text) in texts.iter_mut().enumerate() {
        *text = row.get_ref(at + 2)?.as_str().map_err(|error| Cause::Damaged(error.to_string()))?;
    }
    verified(row.get(1)?, texts)
}

impl Store {
    /// The release that was saved under `key`. Its predecessor must have been loaded.
    pub fn load(&mut self, key: u64, info: &ReleaseInfo) -> Result<Option<ReleaseRecord>, Error> {
        self.attempt(|Store { connection, loaded, .. }| {
            let lost = || Cause::Damaged("a group is missing".into());
            let mut query = connection.prepare_cached(sql!("select_release"))?;
            let mut found = query.query([key as i64])?;
            let Some(release) = found.next()? else { return Ok(None) };
            let id: i64 = release.get(0)?;
            let [tally, bindings, group_ids, steps, activity] = texts(release)?;

            let mut query = connection.prepare_cached(sql!("select_shapes"))?;
            let mut rows = query.query([id])?;
            while let Some(row) = rows.next()? {
                loaded.shapes.insert(row.get(0)?, from_str(texts::<1>(row)?[0])?);
            }
            let mut query = connection.prepare_cached(sql!("select_groups"))?;
            let mut rows = query.query([id])?;
            while let Some(row) = rows.next()? {
                let (shape, lines) = from_str(texts::<1>(row)?[0])?;
                let group = loaded.shapes.get(&shape).ok_or_else(lost)?.at(lines);
                loaded.groups.insert(row.get(0)?, (Arc::new(group), shape));
            }
            let group_ids: Vec<i64> = from_str(group_ids)?;
            let groups = group_ids.iter().map(|id| Some(loaded.groups.get(id)?.0.clone()));
            let groups = groups.collect::<Option<_>>().ok_or_else(lost)?;
            loaded.group_ids.insert(key, group_ids);
            let (tally, steps, bindings) = (from_str(tally)?, from_str(steps)?, from_str(bindings)?);
            let activity = from_str(activity)?;
            let missed_fixes = findings::made(connection, id)?;
            Ok(Some(ReleaseRecord {
                info: info.clone(),
                tally,
                groups,
                steps,
                bindings,
                activity,
                missed_fixes,
            }))
        })
    }

    /// Saves a release in one transaction. Its predecessor, given by key, must have been loaded or saved.
    /// A release that is not final is deleted as soon as a later plan does not include it.
    pub fn save(
        &mut self,
        key: u64,
        record: &ReleaseRecord,
        predecessor: Option<u64>,
        is_final: bool,
    ) -> Result<(), Error> {
        self.attempt(|Store { connection, loaded, .. }| {
            let transaction = connection.transaction()?;
            let id: i64 =
                transaction.prepare_cached(sql!("next_release"))?.query_row([], |row| row.get(0))?;
            let insert = |statement, text: String| {
                transaction.prepare_cached(statement)?.insert(params![id, checksum(&[&text]), text])
            };
            let earlier = predecessor.and_then(|key| loaded.group_ids.get(&key)).into_iter().flatten();
            let earlier: FxHashMap<GenealogyId, i64> =
                earlier.map(|id| (loaded.groups[id].0.genealogy, *id)).collect();
            let mut group_ids = Vec::with_capacity(record.groups.len());
            for group in &record.groups {
                let before = earlier.get(&group.genealogy).map(|id| (*id, &loaded.groups[id]));
                if let Some((id, _)) = before.filter(|(_, (same, _))| Arc::ptr_eq(same, group)) {
                    group_ids.push(id);
                    continue;
                }
                let shape = GroupContent::of(group);
                let shape = match before.filter(|(_, (before, _))| GroupContent::of(before) == shape) {
                    Some((_, (_, id))) => *id,
                    None => insert(sql!("insert_shape"), to_string(&shape)?)?,
                };
                let lines: Vec<_> =
                    group.members.iter().map(|m| [m.place.start_line, m.place.end_line]).collect();
                let id = insert(sql!("insert_group"), to_string(&(shape, lines))?)?;
                loaded.groups.insert(id, (group.clone(), shape));
                group_ids.push(id);
            }
            let [tally, bindings, ids, steps, activity] = [
                to_string(&record.tally)?,
                to_string(&record.bindings)?,
                to_string(&group_ids)?,
                to_string(&record.steps)?,
                to_string(&record.activity)?,
            ];
            let sum = checksum(&[&tally, &bindings, &ids, &steps, &activity]);
            let row = params![id, key as i64, is_final, sum, tally, bindings, ids, steps, activity];
            transaction.prepare_cached(sql!("insert_release"))?.execute(row)?;
            findings::insert(&transaction, id, &record.missed_fixes)?;
            transaction.commit()?;
            loaded.group_ids.insert(key, group_ids);
            Ok(())
        })
    }
}
