SELECT id, checksum, shape FROM stored_shapes WHERE release = ?1
