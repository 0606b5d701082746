INSERT OR REPLACE INTO stored_results (kind, key, checksum, value) VALUES (?1, ?2, ?3, ?4)
