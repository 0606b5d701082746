-- A release stays while one of the last 20 plans had it, so that going back to other settings or to an
-- older tip is quick. An untagged tip is never needed again. A plan holds all of a release's
-- ancestors, so none goes before its descendants.
INSERT OR REPLACE INTO stored_uses
SELECT id, (SELECT coalesce(max(last_used), 0) + 1 FROM stored_uses)
FROM stored_releases WHERE key IN (SELECT key FROM stored_plan);

-- What a killed run left has no use yet. It goes too, as its ancestors may.
DELETE FROM stored_releases
WHERE key NOT IN (SELECT key FROM stored_plan)
  AND (NOT is_final OR id NOT IN (
      SELECT release FROM stored_uses WHERE last_used > (SELECT max(last_used) - 20 FROM stored_uses)));
