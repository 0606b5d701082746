SELECT f.page_checksum, f.page FROM stored_findings f JOIN stored_releases r ON r.id = f.release WHERE r.key = ?1
