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

-- The clauses that the reader has accepted, from which the profile is made.
CREATE TABLE memwell_clauses (
    space      BIGINT NOT NULL,
    slot       BIGINT NOT NULL,
    first_byte BIGINT NOT NULL,
    end_byte   BIGINT NOT NULL,
    id         BIGINT NOT NULL,
    said_at    BIGINT NOT NULL,
    person_key BIGINT NOT NULL,
    topic      TEXT   NOT NULL,
    act        TEXT   NOT NULL, -- states, changes or ends
    about      TEXT   NOT NULL,
    confidence BIGINT NOT NULL, -- thousandths
    thread     BIGINT NOT NULL, -- the id of the first clause on the same circumstance
    relations  TEXT   NOT NULL, -- such as works_at works_as
    words_key  BIGINT NOT NULL, -- a hash of its letters
    due_day    BIGINT,          -- days since 1970
    mark       TEXT,            -- pinned or removed
    reader     TEXT   NOT NULL, -- the tag of the model that made the vector
    vector     BYTEA  NOT NULL,
    PRIMARY KEY (space, slot, first_byte)
);
CREATE INDEX memwell_clauses_id ON memwell_clauses (space, id);
CREATE INDEX memwell_clauses_thread ON memwell_clauses (space, thread);
CREATE INDEX memwell_clauses_topic ON memwell_clauses (space, topic, said_at, slot, first_byte);
CREATE INDEX memwell_clauses_mark ON memwell_clauses (space, mark) WHERE mark IS NOT NULL;

-- 1 if somebody has chosen the model, which then never changes by itself.
ALTER TABLE memwell_spaces ADD COLUMN is_model_named BIGINT;
-- The tag of the model whose reader has been given every memory.
ALTER TABLE memwell_spaces ADD COLUMN read_with TEXT;
-- How many texts people have written, and in thousandths of a text how much of that isn't English.
ALTER TABLE memwell_spaces ADD COLUMN own_texts BIGINT;
ALTER TABLE memwell_spaces ADD COLUMN not_english BIGINT;
