INSERT INTO stored_groups (release, checksum, placed) VALUES (?1, ?2, ?3)
