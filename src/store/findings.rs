//! Saves and loads what each release did to the missed fixes.

use rusqlite::{Connection, OptionalExtension, params};
use serde::de::DeserializeOwned;

use super::{Cause, Error, Store, checksum, verified};
use crate::model::{Digest, MissedFix};

fn page_checksum(page: &[u8]) -> i64 {
    Digest::default().bytes(page).finish() as i64
}

/// Adds a release's row, within the transaction that saves the release.
pub(super) fn insert(
    connection: &Connection,
    release: i64,
    made: &[MissedFix],
    page: &impl serde::Serialize,
) -> Result<(), Cause> {
    let made = serde_json::to_string(made)?;
    let page = postcard::to_stdvec(page).map_err(|error| Cause::Damaged(error.to_string()))?;
    let row = params![release, made, checksum(&[&made]), page, page_checksum(&page)];
    connection.prepare_cached(sql!("insert_findings"))?.execute(row)?;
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

impl Store {
    /// The page of the ledger of missed fixes that was saved with the release under `key`.
    pub fn page<T: DeserializeOwned>(&mut self, key: u64) -> Result<T, Error> {
        self.attempt(|Store { connection, .. }| {
            let row =
                connection.prepare_cached(sql!("select_page"))?.query_row([key as i64], |row| row.try_into());
            let (sum, page): (i64, Vec<u8>) = row.optional()?.ok_or_else(lost)?;
            if page_checksum(&page) != sum {
                return Err(Cause::Damaged("a checksum does not match".into()));
            }
            postcard::from_bytes(&page).map_err(|error| Cause::Damaged(error.to_string()))
        })
    }
}
