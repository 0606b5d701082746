SELECT id, checksum, tally, bindings, group_ids, steps FROM stored_releases WHERE key = ?1
