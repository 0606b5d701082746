SELECT checksum, made FROM stored_findings WHERE release = ?1
