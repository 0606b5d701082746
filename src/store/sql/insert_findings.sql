INSERT INTO stored_findings (release, made, checksum) VALUES (?1, ?2, ?3)
