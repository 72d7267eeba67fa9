//! Requests' builder methods: one for each field that the constructor doesn't take.

use super::*;

/// A method takes `T`, anything that converts into `(T)`, or a list of things that convert into
/// `[T]`. A field that is optional is set to `Some`.
macro_rules! builders {
    ($($request:ident { $($field:ident: $type:tt),+ $(,)? })+) => {
        $(impl $request { $(builders!(@method $field: $type);)+ })+
    };
    (@method $field:ident: [$item:ty]) => {
        builders!(@set $field: impl IntoIterator<Item = impl Into<$item>> =>
            $field.into_iter().map(Into::into).collect::<Vec<$item>>());
    };
    (@method $field:ident: ($type:ty)) => {
        builders!(@set $field: impl Into<$type> => Into::<$type>::into($field));
    };
    (@method $field:ident: $type:ty) => {
        builders!(@set $field: $type => $field);
    };
    (@set $field:ident: $parameter:ty => $value:expr) => {
        #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $field(mut self, $field: $parameter) -> Self {
            self.$field = $value.into();
            self
        }
    };
}

builders! {
    AroundRequest { before: u16, after: u16 }
    CheckpointsRequest {
        session: (String), namespace: (String), id: (String), before: (String),
        predicate: Predicate, limit: usize, cursor: Blob,
    }
    ClearRequest { keep: usize, except_tools: [String] }
    CompactRequest { tokens: usize, keep: usize, summary: (String) }
    ContextRequest {
        query: (String), session: (String), agent: (String), also: [SpaceName], form: ContextForm,
        layers: [Layer], filter: Filter, now: TimeInput, min_score: f32, effort: Effort,
        nudge_every: u32, template: (String), counts_as_use: bool,
    }
    CorrectRequest {
        object: (String), text: (String), from: TimeInput, until: TimeInput, trust: Trust,
    }
    DreamRequest { dry_run: bool, now: TimeInput, only_if_due: bool }
    EditRequest {
        text: (String), tags: [String], metadata: Metadata, if_version: u32, relayed: bool,
    }
    EndRequest { at: TimeInput, trust: Trust }
    FactsRequest {
        subject: (String), relation: (String), fact_type: FactType, viewpoint: Viewpoint,
    }
    FeedRequest { after: u64, limit: u32 }
    FileRequest { if_version: u32, trust: Trust }
    Filter {
        kinds: [Kind], session: (String), no_session: bool, speaker: (String), tags: [String],
        metadata: [Condition], predicate: Predicate, since: TimeInput, until: TimeInput,
    }
    ForgetRequest { trust: Trust, dry_run: bool, no_tombstones: bool, keep_sources: bool }
    GraphRequest { depth: u32, limit: usize, viewpoint: Viewpoint }
    HeldRequest { ids: [MemoryId], hold: Hold, origin: Origin }
    ItemRequest { refresh: bool, trust: Trust }
    ItemsRequest {
        prefix: [String], query: (String), predicate: Predicate, limit: usize, offset: usize,
        refresh: bool,
    }
    ListRequest { filter: Filter, limit: usize, cursor: (String), archived: bool, hidden: bool }
    LogRequest { limit: usize, before: u64, origin: Origin, memory: MemoryId, all: bool }
    NamespacesRequest { patterns: [NamespacePattern], depth: usize, limit: usize, offset: usize }
    NewDocument {
        source: (String), at: TimeInput, trust: Trust, mine: bool, force: bool, dry_run: bool,
        tags: [String], metadata: Metadata,
    }
    NewFact { at: TimeInput, trust: Trust, replaces: MemoryId }
    NewItem { text: (String), lifetime: Lifetime, trust: Trust }
    NewKey { trust: Trust, spaces: [SpaceName], prefixes: [String], rate: u32 }
    NewMemory {
        kind: Kind, reference: (String), session: (String), at: TimeInput, role: Role,
        speaker: (String), trust: Trust, source: (String), tags: [String], metadata: Metadata,
        tool_calls: [ToolCall], tool_call_id: (String), attachment: bool, session_only: bool,
        lifetime: Lifetime, relayed: bool, said_again: bool, fact: (Box<Statement>),
    }
    NewOutcome { note: (String) }
    PageRequest {
        if_version: u32, trust: Trust, description: (String), limit: usize, read_only: bool,
        agents: [String], relayed: bool,
    }
    RecallRequest {
        k: usize, filter: Filter, now: TimeInput, min_score: f32, effort: Effort, explain: bool,
        viewpoint: Viewpoint, counts_as_use: bool,
    }
    ReindexRequest { model: Model }
    RestoreRequest { space: SpaceName, replace: bool }
    RollbackRequest { origin: Origin, dry_run: bool }
    ScanRequest { dry_run: bool }
    SessionRequest { originals: bool }
    UndoRequest { trust: Trust }
    Viewpoint { as_of: TimeInput, known_at: TimeInput, all: bool }
}
