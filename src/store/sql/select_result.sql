SELECT checksum, value FROM stored_results WHERE kind = ?1 AND key = ?2
