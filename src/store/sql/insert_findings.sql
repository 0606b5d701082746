INSERT INTO stored_findings (release, made, checksum, page, page_checksum) VALUES (?1, ?2, ?3, ?4, ?5)
