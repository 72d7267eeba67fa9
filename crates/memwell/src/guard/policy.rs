//! The policy: OWASP Agent Memory Guard's format, and what it decides about a finding.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::glob::Glob;
use crate::types::error::quoted;
use crate::{Detector, Error, ErrorDetail, GuardAction, Result, Severity, Trust};

/// Raise it when a detector changes, so that reads look at stored texts again.
const DETECTORS_VERSION: u32 = 2;
const ANY: &str = "*";

/// What the guard does about each finding. The default redacts secrets, and quarantines
/// instructions that are aimed at the model, or quotes them if they are the user's own words.
#[derive(Debug, Clone)]
pub struct GuardPolicy {
    default_action: GuardAction,
    rules: Vec<Rule>,
    pub(super) protected_keys: Vec<Glob>,
    pub(super) immutable_keys: Vec<Glob>,
    pub(crate) thresholds: Thresholds,
    pub(super) fingerprint: i64,
    warnings: Vec<String>,
}

#[derive(Debug, Clone)]
struct Rule {
    name: String,
    /// `None` for any.
    on: Option<Detector>,
    action: GuardAction,
    min_severity: Severity,
    keys: Vec<Glob>,
    trust: Vec<Trust>,
}

#[derive(Debug, Clone, Copy, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Thresholds {
    pub(crate) size_bytes: usize,
    pub(crate) growth: usize,
    pub(crate) writes: u32,
    pub(crate) seconds: u32,
    pub(crate) repeats: usize,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { size_bytes: 64 << 10, growth: 10, writes: 20, seconds: 5, repeats: 3 }
    }
}

/// A policy as its file has it. OWASP's loader passes over unknown keys, so they are only warned of.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct PolicyFile {
    version: Option<Scalar>,
    default_action: Option<GuardAction>,
    protected_keys: List<String>,
    immutable_keys: List<String>,
    rules: Option<Vec<WrittenRule>>,
    thresholds: Thresholds,
    #[serde(flatten)]
    unknown: crate::Metadata,
}

#[derive(Deserialize, Serialize)]
struct WrittenRule {
    name: Scalar,
    action: GuardAction,
    /// YAML 1.1 reads a bare `on` as true, and so writes it back.
    #[serde(alias = "true", alias = "True")]
    on: Option<String>,
    min_severity: Option<Severity>,
    #[serde(default)]
    keys: List<String>,
    #[serde(default)]
    trust: List<String>,
    #[serde(flatten)]
    unknown: crate::Metadata,
}

type Scalar = serde_json::Value;

#[derive(Default, Deserialize, Serialize)]
#[serde(untagged, expecting = "a string, or a list of strings")]
enum List<T> {
    #[default]
    None,
    One(T),
    Many(Vec<T>),
}

impl<T> List<T> {
    fn items(&self) -> &[T] {
        match self {
            Self::None => &[],
            Self::One(item) => std::slice::from_ref(item),
            Self::Many(items) => items,
        }
    }
}

impl GuardPolicy {
    /// The default policy, as a file to start from.
    pub const DEFAULT: &str = include_str!("default.yaml");
    /// A policy that acts on every detector, and on personal data too.
    pub const STRICT: &str = include_str!("strict.yaml");

    /// No detector runs. Trust is enforced all the same.
    pub fn off() -> Self {
        Self::of(&PolicyFile::default()).expect("an empty policy is valid")
    }

    /// Reads a policy file of OWASP Agent Memory Guard's, or one with Memwell's additions.
    pub fn from_yaml(yaml: &str) -> Result<Self> {
        let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
        let file: Option<PolicyFile> =
            serde_saphyr::from_str_with_options(yaml, options).map_err(|error| {
                Error::invalid(error)
                    .with_hint("start from a policy that ships")
                    .with_detail(ErrorDetail::InvalidGuardPolicy)
            })?;
        let file = file.unwrap_or_default();
        let mut policy = Self::of(&file)?;
        if file.rules.is_none() && policy.default_action == GuardAction::Allow {
            policy
                .warnings
                .push("there are no rules, so secrets and injected instructions pass".into());
        }
        Ok(policy)
    }

    /// What the file has that is without effect, such as a rule on a detector that Memwell lacks.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn of(file: &PolicyFile) -> Result<Self> {
        if let Some(version) = &file.version
            && !["1", "1.0"].contains(&scalar_text(version).as_str())
        {
            return Err(Error::invalid(format!("the policy has the version {version}"))
                .with_hint("this Memwell reads version 1"));
        }
        let globs = |list: &List<String>| list.items().iter().map(|key| Glob::new(key)).collect();
        let written = serde_json::to_vec(&(DETECTORS_VERSION, file)).map_err(Error::invalid)?;
        let mut policy = Self {
            default_action: file.default_action.unwrap_or(GuardAction::Allow),
            rules: Vec::new(),
            protected_keys: globs(&file.protected_keys),
            immutable_keys: globs(&file.immutable_keys),
            thresholds: file.thresholds,
            fingerprint: (xxh3_64(&written) | 1).cast_signed(),
            warnings: unknown_keys(&file.unknown, "the policy").collect(),
        };
        for written_rule in file.rules.iter().flatten() {
            let name = scalar_text(&written_rule.name);
            let on = written_rule.on.as_deref().unwrap_or(ANY);
            let place = format!("the rule {}", quoted(&name));
            policy.warnings.extend(unknown_keys(&written_rule.unknown, &place));
            let Ok(on) = (on != ANY).then(|| on.parse()).transpose() else {
                let on = quoted(on);
                policy.warnings.push(format!("{place} never applies: there is no detector {on}"));
                continue;
            };
            if on == Some(Detector::ProtectedKey) && !policy.has_protected_keys() {
                return Err(Error::invalid(format!(
                    "{place} is about protected keys, but there are none"
                ))
                .with_hint("list some under protected_keys or immutable_keys, or drop the rule"));
            }
            let trust = written_rule.trust.items().iter().map(|level| level.parse::<Trust>());
            policy.rules.push(Rule {
                on,
                action: written_rule.action,
                min_severity: written_rule.min_severity.unwrap_or(Severity::Low),
                keys: globs(&written_rule.keys),
                trust: trust.collect::<Result<_>>().map_err(|error| error.with_context(&place))?,
                name,
            });
        }
        Ok(policy)
    }

    pub(crate) fn has_protected_keys(&self) -> bool {
        self.protected_keys.len() + self.immutable_keys.len() > 0
    }

    /// Whether any verdict may depend on a write's keys.
    pub(crate) fn looks_at_keys(&self) -> bool {
        self.has_protected_keys() || self.rules.iter().any(|rule| !rule.keys.is_empty())
    }

    /// The action, and the first rule that matches. A rule that quotes matches only if the text
    /// `can_be_quoted`.
    pub(super) fn decide(
        &self,
        detector: Detector,
        severity: Severity,
        trust: Trust,
        keys: &[String],
        can_be_quoted: bool,
    ) -> (GuardAction, Option<&str>) {
        let applies = |rule: &&Rule| {
            rule.on.is_none_or(|on| on == detector)
                && severity >= rule.min_severity
                && (rule.trust.is_empty() || rule.trust.contains(&trust))
                && (rule.keys.is_empty() || Glob::any_matches(&rule.keys, keys))
                && (can_be_quoted || rule.action != GuardAction::Quote)
        };
        match self.rules.iter().find(applies) {
            Some(rule) => (rule.action, Some(&rule.name)),
            // A cautious default isn't meant for an e-mail address.
            None if severity == Severity::Info => (GuardAction::Allow, None),
            None if self.default_action == GuardAction::Quote && !can_be_quoted => {
                (GuardAction::Quarantine, None)
            }
            None => (self.default_action, None),
        }
    }

    /// Whether any finding of this detector's could have an effect.
    pub(crate) fn heeds(&self, detector: Detector) -> bool {
        let acts = |rule: &Rule| {
            rule.action > GuardAction::Allow && rule.on.is_none_or(|on| on == detector)
        };
        self.default_action > GuardAction::Allow || self.rules.iter().any(acts)
    }
}

impl Default for GuardPolicy {
    fn default() -> Self {
        Self::from_yaml(Self::DEFAULT).expect("the policy is a constant")
    }
}

fn scalar_text(scalar: &Scalar) -> String {
    scalar.as_str().map_or_else(|| scalar.to_string(), String::from)
}

fn unknown_keys(keys: &crate::Metadata, place: &str) -> impl Iterator<Item = String> {
    keys.keys().map(move |key| format!("{place} has the unknown key {}", quoted(key)))
}
