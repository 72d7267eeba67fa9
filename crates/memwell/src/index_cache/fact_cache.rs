//! A space's ledger, and the facts that follow from it.

use std::sync::{Arc, OnceLock};

use crate::Result;
use crate::facts::{Beliefs, LATEST, Ledger};
use crate::model::SpaceId;
use crate::store::{Logged, Subjects, Tx};

pub(crate) struct FactCache {
    pub(crate) ledger: Ledger,
    beliefs: OnceLock<Arc<Beliefs>>,
    pub(super) bytes: usize,
}

impl FactCache {
    fn new(ledger: Ledger) -> Self {
        Self { bytes: ledger.bytes(), ledger, beliefs: OnceLock::new() }
    }

    pub(super) fn load(tx: &mut Tx, space: SpaceId) -> Result<Self> {
        tx.ledger(space, Subjects::All).map(Self::new)
    }

    /// `changes` are all those after the change `seen`.
    pub(super) fn follow(
        self,
        tx: &mut Tx,
        space: SpaceId,
        seen: i64,
        changes: &[Logged],
    ) -> Result<Self> {
        use crate::ChangeAction::{Archived, Asserted, Forgotten, Hidden, Restored};
        let has = |action| changes.iter().any(|change| change.action == action);
        if has(Forgotten) {
            Self::load(tx, space)
        } else if [Asserted, Archived, Hidden, Restored].into_iter().any(has) {
            tx.refresh_ledger(space, self.ledger, seen).map(Self::new)
        } else {
            Ok(self)
        }
    }

    pub(crate) fn beliefs(&self) -> Arc<Beliefs> {
        Arc::clone(self.beliefs.get_or_init(|| Arc::new(Beliefs::of(&self.ledger, LATEST))))
    }
}
