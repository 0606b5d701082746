-- The lock is held until the connection closes, so two runs take turns. The journal makes a
-- release's transaction whole or absent when a run is killed; nothing waits for the disk, because all
-- that a power cut can cost is a store that is reported as damaged and built again.
PRAGMA locking_mode = EXCLUSIVE;
COMMIT;
PRAGMA synchronous = OFF;
PRAGMA foreign_keys = ON;
PRAGMA trusted_schema = OFF;
