//! What the stages from ranking on share.

use super::gather::Gathered;
use super::snapshot::Snapshot;
use super::understand::Query;
use super::view::View;
use super::weights::QueryWeights;
use crate::RecallRequest;
use crate::engine::Engine;
use crate::index::Allowed;

pub(super) struct Search<'a> {
    pub(super) engine: &'a Engine,
    pub(super) request: &'a RecallRequest,
    pub(super) snapshot: &'a Snapshot<'a>,
    pub(super) query: &'a Query,
    pub(super) view: &'a View,
    pub(super) allowed: &'a Allowed<'a>,
    pub(super) gathered: &'a Gathered<'a>,
    pub(super) weights: QueryWeights,
}
