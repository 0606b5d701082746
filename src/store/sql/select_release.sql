SELECT id, checksum, tally, bindings, group_ids, steps, activity FROM stored_releases WHERE key = ?1
