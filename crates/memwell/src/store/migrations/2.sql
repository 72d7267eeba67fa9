-- Exports of format 1 lack the columns that are added here, so each may be null.

-- The time of the space's latest change. No time that Memwell stamps there is earlier.
ALTER TABLE memwell_spaces ADD COLUMN changed_at BIGINT;
UPDATE memwell_spaces
    SET changed_at = (SELECT MAX(at) FROM memwell_changes WHERE space = memwell_spaces.id);

-- Salted hashes of forgotten texts and of phrases in them, by which a copy is recognised.
CREATE TABLE memwell_fingerprints (
    space       BIGINT NOT NULL,
    fingerprint BIGINT NOT NULL,
    PRIMARY KEY (space, fingerprint)
);

-- A row for each erasure whose bytes may still be in SQLite's files.
CREATE TABLE memwell_wipes (
    id BIGINT NOT NULL PRIMARY KEY
);

-- 1 while a memory that it rests on is rolled back or replaced.
ALTER TABLE memwell_assertions ADD COLUMN is_held BIGINT;

-- For a version that had to wait, the slot of the note that it waited as.
ALTER TABLE memwell_pages ADD COLUMN held_as BIGINT;

CREATE INDEX memwell_changes_archiving ON memwell_changes (space, number)
    WHERE action IN ('archived', 'hidden', 'restored');
CREATE INDEX memwell_summaries_profile ON memwell_summaries (space, topic, slot)
    WHERE purpose = 'profile';

-- Nothing ever wrote to it.
ALTER TABLE memwell_memories DROP COLUMN agent;

-- One lane's assertions are found by these. `Tx::fill_lane_keys` sets them for older rows.
ALTER TABLE memwell_assertions ADD COLUMN relation_key BIGINT;
ALTER TABLE memwell_assertions ADD COLUMN object_key BIGINT;
DROP INDEX memwell_assertions_subject;
CREATE INDEX memwell_assertions_object ON memwell_assertions (space, subject_key, object_key);
CREATE INDEX memwell_assertions_relation
    ON memwell_assertions (space, subject_key, relation_key, number);
CREATE INDEX memwell_assertions_cause ON memwell_assertions (space, cause) WHERE cause IS NOT NULL;

CREATE INDEX memwell_summaries_topic ON memwell_summaries (space, topic);
CREATE INDEX memwell_memories_speaker ON memwell_memories (space, speaker)
    WHERE kind = 'fact' AND speaker IS NOT NULL;

-- A session's last turns are read in order, and its earlier ones are counted from this index alone.
DROP INDEX memwell_memories_session;
CREATE INDEX memwell_memories_session ON memwell_memories
    (space, session, kind, at, slot, id, role, trust, compacted_by, hidden_with, held, audience)
    WHERE session IS NOT NULL;
CREATE INDEX memwell_memories_compacted ON memwell_memories (space, session, compacted_by)
    WHERE compacted_by IS NOT NULL;
