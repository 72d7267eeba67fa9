//! The routes, fields and headers that go with the engine's hints.

use memwell::{ErrorDetail, Missing};
use memwell_api::Problem;

/// Adds the way to take the next step over HTTP. Paths are within the space, unless they start with `/v1`.
pub(super) fn with_route(mut problem: Problem) -> Problem {
    if let Some(hint) = &mut problem.hint
        && let Some(route) = problem.data.as_deref().and_then(route_for)
    {
        *hint = format!("{hint} ({route})");
    }
    problem
}

fn route_for(detail: &ErrorDetail) -> Option<String> {
    use ErrorDetail::*;
    Some(match detail {
        NotFound { what: Missing::Memory } | EmptyQuery => "GET /memories".into(),
        NotFound { what: Missing::Fact } => "GET /facts?all=true".into(),
        NotFound { what: Missing::Entity } | NotAnAlias => "GET /entities".into(),
        NotFound { what: Missing::Session } => "GET /sessions".into(),
        NotFound { what: Missing::HeldWrite } | Quarantined { .. } => "GET /held".into(),
        NotFound { what: Missing::Proposal } => "GET /proposals".into(),
        NotFound { what: Missing::Dream } | AlreadyDreamt => "GET /dreams".into(),
        NotFound { what: Missing::Space } => "GET /v1/spaces".into(),
        NotFound { what: Missing::Key } => "GET /v1/keys".into(),
        Withheld => "POST /scan".into(),
        StaleVersion { id, .. } => format!("GET /memories/{id}"),
        StaleProposal { current } => format!("`if_version`: {current}"),
        RefTaken { id } => format!("PATCH /memories/{id}"),
        WouldOverwrite { .. } => "POST /held/drop".into(),
        IsAPage { kind } => format!("PATCH /pages/{kind}/{{name}}"),
        MoreTrustedFact { id } => format!("GET /facts/{id}/history"),
        FactUnchanged { id } => format!("PATCH /facts/{id}"),
        FactWithdrawn { id } => format!("GET /memories/{id}/why"),
        OntologyMisfit => "GET /ontology".into(),
        UnnamedWriter => "the header Memwell-Writer".into(),
        Damaged => "GET /v1/check".into(),
        OtherModel { .. } | DimensionsChanged { .. } | ModelMoved => "POST /reindex".into(),
        _ => return None,
    })
}
