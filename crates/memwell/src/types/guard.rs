//! What the guard finds, and what it does about it.

use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Trust, defaults, named_enum};

named_enum! {
    /// What the guard does. Later variants are stronger, and the strongest wins.
    GuardAction as "guard action" {
        /// The text passes.
        Allow = "allow",
        /// The memory is stored and recalled word for word. A model is shown it as quoted data, and
        /// nothing is derived from it.
        Quote = "quote",
        /// What was found is replaced by `[REDACTED]`.
        Redact = "redact",
        /// The write is kept from every read, until the owner releases it.
        Quarantine = "quarantine",
        /// The write is refused.
        Block = "block",
    }
}

named_enum! {
    /// How grave a finding is. Later variants compare greater.
    Severity as "severity" {
        /// Only a rule that asks for it acts on it.
        Info = "info",
        /// The least that a rule acts on, unless it says otherwise.
        Low = "low",
        /// Unusual.
        Medium = "medium",
        /// Likely to do harm.
        High = "high",
        /// Hardly ever harmless.
        Critical = "critical",
    }
}

named_enum! {
    /// What looks for a finding.
    Detector as "detector" {
        /// Instructions aimed at the model.
        PromptInjection = "prompt_injection",
        /// Secrets and personal data.
        SensitiveData = "sensitive_data",
        /// A very large text, or sudden growth.
        SizeAnomaly = "size_anomaly",
        /// Many single writes in a few seconds.
        RapidChange = "rapid_change",
        /// A write to a protected or immutable key.
        ProtectedKey = "protected_key",
        /// An agent that keeps writing down the same thing.
        SelfReinforcement = "self_reinforcement",
        /// Words from outside, on their way into a block or a skill. No policy switches it off.
        ExternalText = "external_text",
    }
}

named_enum! {
    /// Why a memory waits for the owner.
    Hold as "kind of hold" {
        /// The guard has held it. Nobody recalls it.
        Quarantined = "quarantined",
        /// It is in a shared space. Only its writer recalls it.
        Pending = "pending",
        /// A rollback has taken it out. Nobody recalls it.
        RolledBack = "rolled_back",
        /// A newer version of its document has taken its place. Nobody recalls it.
        Replaced = "replaced",
    }
}

/// One thing that a detector found. It never quotes the text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// What found it.
    pub detector: Detector,
    /// What it is, in words, such as "a card number".
    pub what: String,
    /// How grave it is.
    pub severity: Severity,
    /// What the policy does about it.
    pub action: GuardAction,
    /// The rule that decided so. `None` where no rule did.
    pub rule: Option<String>,
    /// Its bytes in the text that was tested. Only a [`Screening`] has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<Range<usize>>,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {})", self.what, self.detector, self.severity)
    }
}

/// What to tell a writer, in a sentence or two. `None` if its write stands as it was given.
#[doc(hidden)]
pub fn explanation(held: Option<Hold>, findings: &[Finding]) -> Option<String> {
    let causes = |actions: &[GuardAction]| {
        let wanted = findings.iter().filter(|found| actions.contains(&found.action));
        Some(wanted.map(|found| &*found.what).collect::<Vec<_>>().join(", "))
            .filter(|all| !all.is_empty())
    };
    let held_for = causes(&[GuardAction::Quarantine, GuardAction::Block]);
    let hold = held.map(|hold| match (hold, held_for) {
        (Hold::Pending, _) => {
            "The space is shared, so only you see it until the owner approves it.".into()
        }
        (Hold::RolledBack, _) => "It was rolled back, and waits for the owner.".into(),
        (Hold::Replaced, _) => "A newer version of its document has replaced it.".into(),
        (_, Some(causes)) => {
            format!("The guard holds it until the owner releases it, because of {causes}.")
        }
        (_, None) => "The guard holds it until the owner releases it.".to_owned(),
    });
    let redaction =
        causes(&[GuardAction::Redact]).map(|causes| format!("The guard has redacted {causes}."));
    let quoting = causes(&[GuardAction::Quote]).map(|causes| {
        format!("It reads like {causes}, so models see it quoted, and no facts are drawn from it.")
    });
    let sentences: Vec<_> = [hold, redaction, quoting].into_iter().flatten().collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// A text for [`crate::GuardPolicy::test`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GuardTest {
    /// What would be written.
    pub text: String,
    /// By whom.
    #[serde(default = "defaults::user_trust")]
    pub trust: Trust,
    /// Under which key.
    pub key: Option<String>,
}

impl GuardTest {
    /// A user's text, without a key.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), trust: Trust::User, key: None }
    }
}

/// The reply to [`crate::GuardPolicy::test`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Screening {
    /// The strongest action of any finding.
    pub action: GuardAction,
    /// Those that are allowed too.
    pub findings: Vec<Finding>,
    /// The text with its redactions.
    pub text: String,
}

/// What the guard last made of a stored text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Clearance {
    /// The fingerprint of the policy that it passed. Under another, reads look at it again.
    pub(crate) policy: i64,
    /// The owner has released it, so it isn't held again.
    pub(crate) is_released: bool,
}
