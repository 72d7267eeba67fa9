//! What a request's JSON may leave out. Each is what the request's constructor sets.

use super::{
    AroundRequest, ClearRequest, ContextForm, ContextRequest, Effort, FactType, GraphRequest,
    GuardTest, Kind, LogRequest, MemoryId, NewMemory, RecallRequest, Role, SpaceId, Statement,
    Trust,
};

macro_rules! defaults {
    ($($name:ident: $type:ty = $value:expr;)+) => {
        $(pub(super) fn $name() -> $type { $value })+
    };
}

defaults! {
    yes: bool = true;
    hits: usize = RecallRequest::new("").k;
    normal: Effort = RecallRequest::new("").effort;
    changes: usize = LogRequest::default().limit;
    message: Kind = NewMemory::new("").kind;
    user: Role = NewMemory::new("").role;
    semantic: FactType = Statement::sentence("", "").fact_type;
    neighbours: u16 = AroundRequest::new(MemoryId { space: SpaceId(0), number: 0 }).before;
    graph_depth: u32 = GraphRequest::new("").depth;
    graph_facts: usize = GraphRequest::new("").limit;
    kept_results: usize = ClearRequest::new("").keep;
    full: ContextForm = ContextRequest::new(0).form;
    relevant: f32 = ContextRequest::new(0).min_score;
    nudge_every: u32 = ContextRequest::new(0).nudge_every;
    user_trust: Trust = GuardTest::new("").trust;
}
