-- Times are microseconds since 1970 in UTC. Every key after memwell_spaces starts with the space.

CREATE TABLE memwell_migrations (
    version    BIGINT NOT NULL PRIMARY KEY,
    applied_at BIGINT NOT NULL
);

-- A revoked key stays, so that revoking the last one doesn't open the store.
CREATE TABLE memwell_keys (
    digest     BYTEA  NOT NULL PRIMARY KEY, -- SHA-256 of what a client sends
    id         TEXT   NOT NULL UNIQUE,
    name       TEXT   NOT NULL,
    access     TEXT   NOT NULL,
    trust      TEXT   NOT NULL,
    spaces     TEXT   NOT NULL, -- JSON
    prefixes   TEXT   NOT NULL, -- JSON
    rate       BIGINT,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

CREATE TABLE memwell_spaces (
    id             BIGINT NOT NULL PRIMARY KEY,
    name           TEXT   NOT NULL UNIQUE,
    zone           TEXT   NOT NULL,
    salt           BYTEA  NOT NULL,
    epoch          BIGINT NOT NULL, -- a new one drops every process's copy of the index
    last_change    BIGINT NOT NULL,
    next_slot      BIGINT NOT NULL,
    model          TEXT   NOT NULL, -- a preset's name, a folder, or none
    model_tag      TEXT   NOT NULL, -- the fingerprint of its weights
    multilingual   BIGINT NOT NULL,
    token_center   BYTEA,           -- the mean token vector, which stored signs are relative to
    script_noticed BIGINT NOT NULL,
    is_shared      BIGINT NOT NULL DEFAULT 0,
    created_at     BIGINT NOT NULL
);

CREATE TABLE memwell_memories (
    space            BIGINT NOT NULL,
    slot             BIGINT NOT NULL,
    id               BIGINT NOT NULL,
    kind             TEXT   NOT NULL,
    state            TEXT   NOT NULL DEFAULT 'active', -- or archived
    version          BIGINT NOT NULL,
    at               BIGINT NOT NULL,
    at_offset        BIGINT NOT NULL, -- seconds
    role             TEXT   NOT NULL,
    speaker          TEXT,
    session          TEXT,
    trust            TEXT   NOT NULL,
    writer           TEXT   NOT NULL,
    editor           TEXT,            -- who made this version, unless it is the first
    agent            TEXT,
    source           TEXT   NOT NULL,
    ref              TEXT,
    ref_key          BYTEA,           -- salted digest of the source and the given or derived ref
    content_key      BYTEA,           -- salted digest of the first version, to recognise a retry
    document_key     BYTEA,           -- salted digest of a passage's document
    vector_key       BYTEA,           -- set once it is embedded
    created_in       BIGINT NOT NULL, -- the change that stored it
    created_at       BIGINT NOT NULL,
    updated_at       BIGINT NOT NULL,
    session_only     BIGINT NOT NULL,
    expires_at       BIGINT,
    lifetime         BIGINT,          -- an item's, which a read may start again
    namespace        BYTEA,           -- an item's labels, each with a dot after it
    compacted_by     BIGINT,          -- the summary that stands for this turn, while it exists
    is_cleared       BIGINT NOT NULL DEFAULT 0,
    hidden_with      BIGINT,          -- the memory that an agent has asked to forget
    held             TEXT,            -- quarantined, pending or rolled_back
    audience         TEXT,            -- while it is held, the person who sees it; empty for nobody
    intent           TEXT,            -- fact or page_edit, for a note that stands for one
    cleared_by       BIGINT NOT NULL, -- the fingerprint of the guard's policy that it passed, or 0
    is_released      BIGINT NOT NULL,
    findings         TEXT,            -- JSON
    recall_count     BIGINT NOT NULL DEFAULT 0,
    last_recalled_at BIGINT,
    restored_at      BIGINT,          -- when it last came out of the archive
    tool_call_id     TEXT,
    tool_calls       TEXT,            -- JSON
    place            TEXT,            -- JSON
    tags             TEXT,            -- JSON
    metadata         TEXT,            -- JSON
    text             TEXT   NOT NULL, -- last, so that reading the others needn't step over it
    PRIMARY KEY (space, slot)
);
CREATE UNIQUE INDEX memwell_memories_id ON memwell_memories (space, id);
CREATE UNIQUE INDEX memwell_memories_ref ON memwell_memories (space, ref_key)
    WHERE ref_key IS NOT NULL;
CREATE INDEX memwell_memories_vector ON memwell_memories (space, vector_key)
    WHERE vector_key IS NOT NULL;
CREATE INDEX memwell_memories_document ON memwell_memories (space, document_key)
    WHERE document_key IS NOT NULL;
CREATE INDEX memwell_memories_archived ON memwell_memories (space, kind, slot)
    WHERE state = 'archived';
CREATE INDEX memwell_memories_session ON memwell_memories (space, session)
    WHERE session IS NOT NULL;
CREATE INDEX memwell_memories_expiry ON memwell_memories (space, expires_at)
    WHERE expires_at IS NOT NULL;
CREATE INDEX memwell_memories_namespace ON memwell_memories (space, namespace)
    WHERE namespace IS NOT NULL;
CREATE INDEX memwell_memories_held ON memwell_memories (space, audience, slot)
    WHERE held IS NOT NULL;
CREATE INDEX memwell_memories_external ON memwell_memories (space, slot) WHERE trust = 'external';

-- What edits have replaced.
CREATE TABLE memwell_versions (
    space      BIGINT NOT NULL,
    slot       BIGINT NOT NULL,
    version    BIGINT NOT NULL,
    trust      TEXT   NOT NULL,
    writer     TEXT   NOT NULL,
    updated_at BIGINT NOT NULL,
    tags       TEXT,
    metadata   TEXT,
    text       TEXT   NOT NULL,
    PRIMARY KEY (space, slot, version)
);

CREATE TABLE memwell_tombstones (
    space   BIGINT NOT NULL,
    ref_key BYTEA  NOT NULL,
    PRIMARY KEY (space, ref_key)
);

CREATE TABLE memwell_changes (
    space     BIGINT NOT NULL,
    number    BIGINT NOT NULL,
    at        BIGINT NOT NULL, -- the same for all changes of a transaction
    writer    TEXT   NOT NULL,
    action    TEXT   NOT NULL,
    cause     TEXT   NOT NULL,
    detectors TEXT   NOT NULL, -- such as prompt_injection,sensitive_data
    slots     TEXT   NOT NULL, -- such as 0-99,104
    erased    TEXT,            -- JSON: the numbers of the erased ids, unless it was the whole space
    PRIMARY KEY (space, number)
);

CREATE TABLE memwell_jobs (
    space        BIGINT NOT NULL,
    created_in   BIGINT NOT NULL,
    first_slot   BIGINT NOT NULL,
    last_slot    BIGINT NOT NULL,
    kind         TEXT   NOT NULL,
    policy       TEXT,
    memories     BIGINT NOT NULL,
    bytes        BIGINT NOT NULL,
    urgency      BIGINT NOT NULL, -- a time; embedding takes the latest first
    attempts     BIGINT NOT NULL DEFAULT 0,
    retry_at     BIGINT NOT NULL DEFAULT 0,
    leased_until BIGINT NOT NULL DEFAULT 0,
    error        TEXT,
    PRIMARY KEY (space, created_in, first_slot, kind)
);

CREATE TABLE memwell_vectors (
    space      BIGINT NOT NULL,
    vector_key BYTEA  NOT NULL, -- SHA-256 of the embedded text
    model_tag  TEXT   NOT NULL,
    passages   BYTEA  NOT NULL, -- for each passage an f32 scale, then one i8 a dimension
    tokens     BYTEA  NOT NULL, -- for each token one bit a dimension
    PRIMARY KEY (space, vector_key, model_tag)
);

-- Disposable. A write deletes the segments that it outdates, so those that exist are current.
CREATE TABLE memwell_segments (
    space  BIGINT NOT NULL,
    number BIGINT NOT NULL,
    part   TEXT   NOT NULL,
    format BIGINT NOT NULL,
    data   BYTEA  NOT NULL,
    PRIMARY KEY (space, number, part)
);

-- Facts are worked out from these. Only an assertion that opens one has a row among the memories.
CREATE TABLE memwell_assertions (
    space            BIGINT NOT NULL,
    number           BIGINT NOT NULL,
    id               BIGINT NOT NULL,
    act              TEXT   NOT NULL, -- holds, ends or dropped
    subject_key      BIGINT NOT NULL,
    subject          TEXT   NOT NULL,
    relation         TEXT,
    object           TEXT,
    text             TEXT   NOT NULL,
    subject_type     TEXT,
    object_type      TEXT,
    fact_type        TEXT   NOT NULL,
    valid_at         BIGINT,
    valid_offset     BIGINT,
    until_at         BIGINT,
    until_offset     BIGINT,
    said_at          BIGINT NOT NULL,
    said_offset      BIGINT NOT NULL,
    recorded_at      BIGINT NOT NULL,
    trust            TEXT   NOT NULL,
    writer           TEXT   NOT NULL,
    is_released      BIGINT NOT NULL,
    source_slot      BIGINT,
    source_id        BIGINT,
    quote            TEXT,
    policy           TEXT,
    context          TEXT,            -- JSON: the slot and id of each other memory that it rests on
    op               TEXT   NOT NULL,
    reason           TEXT   NOT NULL,
    note             TEXT,
    target           BIGINT,          -- the assertion whose words it took over
    cause            BIGINT,          -- the assertion that this ending was made for
    merges           BIGINT,          -- the duplicate whose source it carries over
    replaced         BIGINT,
    withdrawn_at     BIGINT,
    withdrawn_reason TEXT,
    replacement      BIGINT,
    slot             BIGINT,
    created_in       BIGINT NOT NULL,
    changed_in       BIGINT NOT NULL,
    PRIMARY KEY (space, number)
);
CREATE UNIQUE INDEX memwell_assertions_id ON memwell_assertions (space, id);
CREATE INDEX memwell_assertions_subject ON memwell_assertions (space, subject_key);
CREATE INDEX memwell_assertions_source ON memwell_assertions (space, source_slot);
CREATE INDEX memwell_assertions_creation ON memwell_assertions (space, created_in);
CREATE INDEX memwell_assertions_change ON memwell_assertions (space, changed_in);

CREATE TABLE memwell_merges (
    space     BIGINT NOT NULL,
    number    BIGINT NOT NULL,
    alias     TEXT   NOT NULL,
    entity    TEXT   NOT NULL,
    merged_at BIGINT NOT NULL,
    undone_at BIGINT,
    PRIMARY KEY (space, number)
);

CREATE TABLE memwell_entity_types (
    space    BIGINT NOT NULL,
    name_key BIGINT NOT NULL,
    name     TEXT   NOT NULL,
    type     TEXT   NOT NULL,
    set_at   BIGINT NOT NULL,
    PRIMARY KEY (space, name_key)
);

-- Earlier ones stay, since what was believed at a time depends on that time's.
CREATE TABLE memwell_ontologies (
    space      BIGINT NOT NULL,
    set_in     BIGINT NOT NULL,
    set_at     BIGINT NOT NULL,
    definition TEXT   NOT NULL, -- JSON
    PRIMARY KEY (space, set_in)
);

CREATE TABLE memwell_summaries (
    space    BIGINT NOT NULL,
    slot     BIGINT NOT NULL,
    purpose  TEXT   NOT NULL,
    topic    BYTEA  NOT NULL, -- salted digest of the session, document or profile
    material BYTEA  NOT NULL, -- salted digest of the slots and versions that it was made from
    PRIMARY KEY (space, slot)
);

CREATE TABLE memwell_sources (
    space       BIGINT NOT NULL,
    slot        BIGINT NOT NULL,
    source_slot BIGINT NOT NULL,
    PRIMARY KEY (space, slot, source_slot)
);
CREATE INDEX memwell_sources_source ON memwell_sources (space, source_slot);

CREATE TABLE memwell_usage (
    space         BIGINT NOT NULL,
    at            BIGINT NOT NULL,
    id            BIGINT NOT NULL,
    policy        TEXT   NOT NULL,
    first_slot    BIGINT,
    last_slot     BIGINT,
    calls         BIGINT NOT NULL,
    input_tokens  BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    cost          BIGINT NOT NULL, -- billionths
    PRIMARY KEY (space, at, id)
);

CREATE TABLE memwell_dreams (
    space     BIGINT NOT NULL,
    number    BIGINT NOT NULL,
    at        BIGINT NOT NULL,
    next_slot BIGINT NOT NULL,
    undone_at BIGINT,
    report    TEXT   NOT NULL, -- JSON of slots and codes
    PRIMARY KEY (space, number)
);

-- Every version of every block, file and skill. A proposal is version 0 of a page of its own.
CREATE TABLE memwell_pages (
    space      BIGINT NOT NULL,
    page       BIGINT NOT NULL,
    version    BIGINT NOT NULL,
    is_latest  BIGINT NOT NULL,
    base       BIGINT NOT NULL, -- the version that a proposal was made from
    slot       BIGINT,          -- the memory that the latest version is recalled by
    kind       TEXT   NOT NULL,
    name       TEXT   NOT NULL,
    action     TEXT   NOT NULL,
    trust      TEXT   NOT NULL,
    writer     TEXT   NOT NULL,
    is_generated BIGINT NOT NULL,
    cleared_by BIGINT NOT NULL,
    is_released BIGINT NOT NULL,
    created_in BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    settings   TEXT   NOT NULL, -- JSON
    text       TEXT   NOT NULL,
    PRIMARY KEY (space, page, version)
);
CREATE INDEX memwell_pages_creation ON memwell_pages (space, created_in);
CREATE INDEX memwell_pages_name ON memwell_pages (space, kind, name) WHERE is_latest = 1;

CREATE TABLE memwell_page_sources (
    space       BIGINT NOT NULL,
    page        BIGINT NOT NULL,
    version     BIGINT NOT NULL,
    source_slot BIGINT NOT NULL,
    PRIMARY KEY (space, page, version, source_slot)
);
CREATE INDEX memwell_page_sources_source ON memwell_page_sources (space, source_slot);

CREATE TABLE memwell_outcomes (
    space      BIGINT NOT NULL,
    page       BIGINT NOT NULL,
    created_in BIGINT NOT NULL,
    version    BIGINT NOT NULL,
    at         BIGINT NOT NULL,
    writer     TEXT   NOT NULL,
    success    BIGINT NOT NULL,
    note       TEXT,
    PRIMARY KEY (space, page, created_in)
);

-- A thread is a salted digest of a session and a namespace. Ids are bytes, so that both databases
-- order them alike.
CREATE TABLE memwell_threads (
    space     BIGINT NOT NULL,
    thread    BYTEA  NOT NULL,
    session   TEXT   NOT NULL,
    namespace TEXT   NOT NULL,
    trust     TEXT   NOT NULL,
    PRIMARY KEY (space, thread)
);
CREATE INDEX memwell_threads_session ON memwell_threads (space, session);

CREATE TABLE memwell_checkpoints (
    space    BIGINT NOT NULL,
    thread   BYTEA  NOT NULL,
    id       BYTEA  NOT NULL,
    parent   TEXT,
    run      TEXT,
    versions TEXT   NOT NULL, -- JSON
    inherits TEXT   NOT NULL, -- JSON
    metadata TEXT   NOT NULL, -- JSON
    state    BYTEA  NOT NULL,
    PRIMARY KEY (space, thread, id)
);
CREATE INDEX memwell_checkpoints_run ON memwell_checkpoints (space, run) WHERE run IS NOT NULL;

CREATE TABLE memwell_checkpoint_parts (
    space  BIGINT NOT NULL,
    thread BYTEA  NOT NULL,
    part   BYTEA  NOT NULL, -- salted digest of its name and version
    data   BYTEA  NOT NULL,
    PRIMARY KEY (space, thread, part)
);

CREATE TABLE memwell_checkpoint_writes (
    space  BIGINT NOT NULL,
    thread BYTEA  NOT NULL,
    id     BYTEA  NOT NULL, -- the checkpoint's
    task   TEXT   NOT NULL,
    number BIGINT NOT NULL,
    path   TEXT   NOT NULL,
    name   TEXT   NOT NULL,
    data   BYTEA  NOT NULL,
    PRIMARY KEY (space, thread, id, task, number)
);
