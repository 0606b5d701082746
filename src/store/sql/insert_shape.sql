INSERT INTO stored_shapes (release, checksum, shape) VALUES (?1, ?2, ?3)
