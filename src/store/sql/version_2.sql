-- Version 2: edits are kept as lines and say whether they keep behaviour, and a release keeps no ledger.
-- The releases that version 1 stored stay in the views until the next run.

ALTER TABLE stored_findings DROP COLUMN page;
ALTER TABLE stored_findings DROP COLUMN page_checksum;

DROP VIEW edits;
CREATE VIEW edits AS
SELECT release_order, release, genealogy, json_extract(c.value, '$.lineage') AS lineage,
       json_extract(c.value, '$.place.path') AS path, json_extract(e.value, '$.new_line') AS line,
       json_extract(e.value, '$.reach') AS reach,
       coalesce(json_extract(e.value, '$.diff'), (
           SELECT group_concat(CASE json_extract(l.value, '$.role') WHEN 'removed' THEN '-' WHEN 'added' THEN '+' ELSE ' ' END
                               || json_extract(l.value, '$.text') || char(10), '')
           FROM json_each(e.value, '$.lines') l)) AS diff,
       json_extract(e.value, '$.keeps_behaviour') AS keeps_behaviour,
       coalesce(json_extract(e.value, '$.lacking'), '[]') AS lacking
FROM stored_steps, json_each(step, '$.changes') c, json_each(c.value, '$.edits') e;
