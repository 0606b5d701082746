//! Saves and loads the missed fixes that each release made.

use rusqlite::{Connection, OptionalExtension, params};

use super::{Cause, checksum, verified};
use crate::model::MissedFix;

/// Adds a release's row, within the transaction that saves the release.
pub(super) fn insert(connection: &Connection, release: i64, made: &[MissedFix]) -> Result<(), Cause> {
    let made = serde_json::to_string(made)?;
    connection.prepare_cached(sql!("insert_findings"))?.execute(params![
        release,
        made,
        checksum(&[&made])
    ])?;
    Ok(())
}

/// The missed fixes that a release made.
pub(super) fn made(connection: &Connection, release: i64) -> Result<Vec<MissedFix>, Cause> {
    let row = connection.prepare_cached(sql!("select_findings"))?.query_row([release], |row| row.try_into());
    let (sum, text): (i64, String) = row.optional()?.ok_or_else(lost)?;
    Ok(serde_json::from_str(verified(sum, [&text])?[0])?)
}

fn lost() -> Cause {
    Cause::Damaged("a release's findings are missing".into())
}
