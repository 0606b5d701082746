INSERT INTO stored_releases (id, key, is_final, checksum, tally, bindings, group_ids, steps, activity)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
