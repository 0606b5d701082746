-- Version 1. The tables whose names start with `stored_` are private; the views are the interface.
-- `checksum` covers a row's JSON columns, since SQLite does not notice a damaged value.

PRAGMA application_id = 0x636c6674;

-- One row for each analysed release, named by a key over its content, its predecessor and the settings.
CREATE TABLE stored_releases (
    id        INTEGER PRIMARY KEY,
    key       INTEGER NOT NULL UNIQUE,
    is_final  INTEGER NOT NULL,
    tally     TEXT NOT NULL,
    bindings  TEXT NOT NULL,
    group_ids TEXT NOT NULL,
    steps     TEXT NOT NULL,
    activity  TEXT NOT NULL,
    checksum  INTEGER NOT NULL
);

-- The number of the last plan that had each release.
CREATE TABLE stored_uses (
    release   INTEGER PRIMARY KEY REFERENCES stored_releases ON DELETE CASCADE,
    last_used INTEGER NOT NULL
);

-- A group apart from its line numbers. A shape or a group belongs to the release that first had it,
-- and that release's descendants refer to it.
CREATE TABLE stored_shapes (
    id       INTEGER PRIMARY KEY,
    release  INTEGER NOT NULL REFERENCES stored_releases ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    shape    TEXT NOT NULL,
    checksum INTEGER NOT NULL
);
CREATE INDEX stored_shapes_by_release ON stored_shapes (release);

CREATE TABLE stored_groups (
    id       INTEGER PRIMARY KEY,
    release  INTEGER NOT NULL REFERENCES stored_releases ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    placed   TEXT NOT NULL, -- [shape id, [[start line, end line], ...]]
    checksum INTEGER NOT NULL
);
CREATE INDEX stored_groups_by_release ON stored_groups (release);

-- What a release did to the missed fixes: a list of those that it made, and the same with their code
-- and with the fate of the earlier ones.
CREATE TABLE stored_findings (
    release       INTEGER PRIMARY KEY REFERENCES stored_releases ON DELETE CASCADE,
    made          TEXT NOT NULL,
    checksum      INTEGER NOT NULL,
    page_checksum INTEGER NOT NULL,
    page          BLOB NOT NULL
);

-- The releases of the last run that finished.
CREATE TABLE stored_plan (
    release_order INTEGER PRIMARY KEY,
    key           INTEGER NOT NULL,
    name          TEXT NOT NULL,
    commit_id     TEXT,
    date          INTEGER,
    predecessor   INTEGER,
    is_tip        INTEGER NOT NULL
);

-- Results that are costly to work out again, one of each kind.
CREATE TABLE stored_results (
    kind     TEXT PRIMARY KEY,
    key      INTEGER NOT NULL,
    value    TEXT NOT NULL,
    checksum INTEGER NOT NULL
);

CREATE VIEW releases AS
SELECT p.release_order, p.name, p.commit_id, date(p.date, 'unixepoch') AS date,
       (SELECT name FROM stored_plan WHERE release_order = p.predecessor) AS predecessor, p.is_tip,
       json_extract(r.tally, '$.files') AS files, json_extract(r.tally, '$.lines') AS lines,
       json_array_length(r.group_ids) AS group_count
FROM stored_plan p JOIN stored_releases r USING (key);

CREATE VIEW stored_placed AS
SELECT p.release_order, p.name AS release, p.is_tip, json_extract(s.shape, '$.genealogy') AS genealogy, s.shape,
       json_extract(g.placed, '$[1]') AS lines
FROM stored_plan p JOIN stored_releases r USING (key), json_each(r.group_ids) i
JOIN stored_groups g ON g.id = i.value JOIN stored_shapes s ON s.id = json_extract(g.placed, '$[0]');

CREATE VIEW groups AS
SELECT release_order, release, genealogy, json_extract(shape, '$.type') AS type,
       json_extract(shape, '$.similarity') AS similarity, json_array_length(lines) AS copies
FROM stored_placed;

CREATE VIEW fragments AS
SELECT release_order, release, genealogy, json_extract(c.value, '$[0]') AS lineage,
       json_extract(c.value, '$[1]') AS path, json_extract(c.value, '$[2]') AS function,
       json_extract(lines, '$[' || c.key || '][0]') AS start_line,
       json_extract(lines, '$[' || c.key || '][1]') AS end_line, json_extract(c.value, '$[3]') AS tokens
FROM stored_placed, json_each(shape, '$.copies') c;

CREATE VIEW stored_steps AS
SELECT p.release_order, p.name AS release, json_extract(s.value, '$.genealogy') AS genealogy, s.value AS step
FROM stored_plan p JOIN stored_releases r USING (key), json_each(r.steps) s;

CREATE VIEW steps AS
SELECT release_order, release, genealogy, pattern.value AS pattern
FROM stored_steps, json_each(step, '$.patterns') pattern
UNION ALL
SELECT * FROM (
    SELECT release_order, release, genealogy, 'same' FROM stored_placed
    EXCEPT SELECT release_order, release, genealogy, 'same' FROM stored_steps
);

CREATE VIEW edits AS
SELECT release_order, release, genealogy, json_extract(c.value, '$.lineage') AS lineage,
       json_extract(c.value, '$.place.path') AS path, json_extract(e.value, '$.new_line') AS line,
       json_extract(e.value, '$.reach') AS reach, json_extract(e.value, '$.diff') AS diff
FROM stored_steps, json_each(step, '$.changes') c, json_each(c.value, '$.edits') e;

CREATE VIEW missed_fixes AS
SELECT p.release_order, p.name AS release, json_extract(m.value, '$.id') AS finding,
       json_extract(m.value, '$.level') AS level, json_extract(m.value, '$.score') AS score,
       json_extract(m.value, '$.commit') AS commit_id,
       json_extract(m.value, '$.changed.path') AS changed_path,
       json_extract(m.value, '$.changed.start_line') AS changed_line,
       json_extract(m.value, '$.missed_path') AS missed_path, json_extract(m.value, '$.missed_line') AS missed_line
FROM stored_plan p JOIN stored_releases r USING (key) JOIN stored_findings f ON f.release = r.id, json_each(f.made) m;

CREATE VIEW genealogies AS
SELECT genealogy, min(release_order) AS first_order, max(release_order) AS last_order, count(*) AS releases,
       max(is_tip) AS alive,
       genealogy IN (SELECT genealogy FROM stored_steps, json_each(step, '$.patterns') WHERE value = 'inconsistent')
           AS harmful
FROM stored_placed GROUP BY genealogy;
