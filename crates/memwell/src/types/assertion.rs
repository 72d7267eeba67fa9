//! What is stored about facts. The ledger works everything else out from it.

use super::{NameKey, Slot};
use crate::{FactType, Grounds, MemoryId, Operation, Statement, Step, Timestamp, Trust, Writer};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Act {
    Holds,
    Ends,
    /// A claim that never counted, kept for `why`.
    Dropped,
}

/// One thing that was said to be so, or to have ended. What it says never changes.
#[derive(Debug, Clone)]
pub(crate) struct Assertion {
    /// Its place in the space's order of arrival.
    pub(crate) number: i64,
    pub(crate) id: MemoryId,
    pub(crate) act: Act,
    pub(crate) terms: Terms,
    pub(crate) from: Option<Timestamp>,
    pub(crate) until: Option<Timestamp>,
    pub(crate) said_at: Timestamp,
    pub(crate) recorded_at: Timestamp,
    pub(crate) trust: Trust,
    /// Who stated it, or stored its source.
    pub(crate) writer: Writer,
    /// The owner has released it, or the words that it was drawn from.
    pub(crate) is_released: bool,
    /// `None` for what was stated directly.
    pub(crate) evidence: Option<Evidence>,
    pub(crate) op: Operation,
    pub(crate) grounds: Grounds,
    /// The policy's reason, or what the ontology objects to.
    pub(crate) note: Option<String>,
    /// The fact whose terms it took over. It is erased with that fact.
    pub(crate) target: Option<MemoryId>,
    /// The assertion that this ending was made for, and goes with.
    pub(crate) cause: Option<MemoryId>,
    /// The duplicate whose source it carries over, and goes with.
    pub(crate) merges: Option<MemoryId>,
    /// The fact whose place it took when it was recorded.
    pub(crate) replaced: Option<MemoryId>,
    pub(crate) withdrawal: Option<Withdrawal>,
    /// It rests on a memory that is held, and counts at no time until that one is back.
    pub(crate) is_held: bool,
    /// Its memory, which it gets once it opens a fact.
    pub(crate) slot: Option<Slot>,
}

/// What an assertion says.
#[derive(Debug, Clone)]
pub(crate) struct Terms {
    pub(crate) subject: Name,
    pub(crate) relation: Option<Name>,
    pub(crate) object: Option<Name>,
    pub(crate) text: String,
    pub(crate) subject_type: Option<String>,
    pub(crate) object_type: Option<String>,
    pub(crate) fact_type: FactType,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Name {
    pub(crate) spelling: String,
    pub(crate) key: NameKey,
}

#[derive(Debug, Clone)]
pub(crate) struct Evidence {
    pub(crate) slot: Slot,
    pub(crate) source: MemoryId,
    pub(crate) quote: String,
    pub(crate) policy: String,
    /// The other memories that it takes words from.
    pub(crate) context: Vec<(Slot, MemoryId)>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Withdrawal {
    pub(crate) at: Timestamp,
    pub(crate) grounds: Grounds,
    /// The correction that stands in its place.
    pub(crate) replacement: Option<MemoryId>,
}

impl From<String> for Name {
    fn from(spelling: String) -> Self {
        Self { key: NameKey::of(&spelling), spelling }
    }
}

impl Terms {
    /// Without any words.
    pub(crate) fn empty() -> Self {
        Self {
            subject: String::new().into(),
            relation: None,
            object: None,
            text: String::new(),
            subject_type: None,
            object_type: None,
            fact_type: FactType::Semantic,
        }
    }

    /// What tells it from other statements of its subject and relation: its object, or else its
    /// sentence. It is stored, so that one lane can be read without the others.
    pub(crate) fn object_key(&self) -> NameKey {
        match (&self.relation, &self.object) {
            (None, _) => NameKey::of(&self.text),
            (Some(_), Some(object)) => object.key,
            (Some(_), None) => NameKey::default(),
        }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &Name> {
        [&self.subject].into_iter().chain(&self.object)
    }
}

impl Assertion {
    /// Undated and without evidence. Recording it gives it its number and its decision.
    pub(crate) fn new(
        id: MemoryId,
        act: Act,
        terms: Terms,
        said_at: Timestamp,
        trust: Trust,
        writer: &Writer,
    ) -> Self {
        Self {
            number: 0,
            id,
            act,
            terms,
            from: None,
            until: None,
            said_at,
            recorded_at: said_at,
            trust,
            writer: writer.clone(),
            is_released: false,
            evidence: None,
            op: Operation::Noop,
            grounds: Grounds::New,
            note: None,
            target: None,
            cause: None,
            merges: None,
            replaced: None,
            withdrawal: None,
            is_held: false,
            slot: None,
        }
    }

    pub(crate) fn start(&self) -> Timestamp {
        self.from.unwrap_or(self.said_at)
    }

    /// Whether it counted at that time.
    pub(crate) fn stands_at(&self, micros: i64) -> bool {
        self.act != Act::Dropped
            && !self.is_held
            && self.recorded_at.unix_micros() <= micros
            && self.withdrawal.is_none_or(|withdrawal| withdrawal.at.unix_micros() > micros)
    }

    pub(crate) fn is_withdrawn_for(&self, grounds: Grounds) -> bool {
        self.withdrawal.is_some_and(|withdrawal| withdrawal.grounds == grounds)
    }

    pub(crate) fn source_slot(&self) -> Option<Slot> {
        self.evidence.as_ref().map(|evidence| evidence.slot)
    }

    /// Its source, and the other memories that it takes words from.
    pub(crate) fn cited(&self) -> impl Iterator<Item = (Slot, MemoryId)> {
        self.evidence
            .iter()
            .flat_map(|e| [(e.slot, e.source)].into_iter().chain(e.context.iter().copied()))
    }

    /// What would assert it again.
    pub(crate) fn statement(&self) -> Statement {
        let terms = &self.terms;
        let spelling = |name: &Name| name.spelling.clone();
        Statement {
            relation: terms.relation.as_ref().map(spelling),
            object: terms.object.as_ref().map(spelling),
            subject_type: terms.subject_type.clone(),
            object_type: terms.object_type.clone(),
            fact_type: terms.fact_type,
            from: self.from.map(Into::into),
            until: self.until.map(Into::into),
            ..Statement::sentence(&terms.subject.spelling, &terms.text)
        }
    }

    pub(crate) fn step(&self) -> Step {
        let explanation = self.grounds.explanation();
        let evidence = self.evidence.as_ref();
        Step {
            id: self.id,
            op: self.op,
            reason: self.grounds,
            explanation: match &self.note {
                Some(cause) if self.grounds == Grounds::Rejected => cause.clone(),
                Some(note) => format!("{explanation}: {note}"),
                None => explanation.into(),
            },
            text: self.terms.text.clone(),
            denies: self.act == Act::Ends,
            source: evidence.map(|evidence| evidence.source),
            quote: evidence.map(|evidence| evidence.quote.clone()).filter(|q| !q.is_empty()),
            policy: evidence.map(|evidence| evidence.policy.clone()),
            trust: self.trust,
            writer: self.writer.clone(),
            said_at: self.said_at,
            recorded_at: self.recorded_at,
            withdrawn_at: self.withdrawal.map(|withdrawal| withdrawal.at),
            withdrawn_reason: self.withdrawal.map(|withdrawal| withdrawal.grounds),
        }
    }
}

/// An agent may supersede what a user said, since that is how corrections arrive.
pub(crate) fn may_close(writer: Trust, fact: Trust) -> bool {
    writer >= fact || (writer, fact) == (Trust::Agent, Trust::User)
}

/// One name made an alias of another.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Merge {
    pub(crate) number: i64,
    pub(crate) alias: Name,
    pub(crate) entity: Name,
    pub(crate) merged_at: i64,
    pub(crate) undone_at: Option<i64>,
}
