SELECT id, checksum, placed FROM stored_groups WHERE release = ?1
