//! One write on its way through the guard.

use std::ops::Range;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::GuardPolicy;
use super::detectors::{self, Sign};
use super::glob::Glob;
use crate::text::is_invisible;
use crate::types::{Body, Clearance, snake_case};
use crate::{
    Detector, Error, Finding, GuardAction, GuardTest, Memory, Metadata, Screening, Severity,
    Statement, Trust,
};

const REDACTED: &str = "[REDACTED]";
const IDS: [&str; 7] = ["id", "user_id", "agent_id", "app_id", "run_id", "session_id", "thread_id"];
/// A text may grow to this size from any other.
const SMALL_BYTES: usize = 4 << 10;
/// How many of the texts that a write was made from are searched for a finding's words.
const MOST_INHERITED: usize = 16;

pub(crate) struct Screen<'a> {
    policy: &'a GuardPolicy,
    trust: Trust,
    keys: Vec<String>,
    findings: Vec<Finding>,
    /// Every detector runs, and every finding is kept with its place.
    explains: bool,
    is_released: bool,
    /// Models can be shown the text as a quotation. A page, a fact or a summary is shown as it is.
    can_be_quoted: bool,
    /// An agent's item is a program's state, which often holds what its user has typed.
    is_agents_item: bool,
    /// Texts that have passed. An instruction that is theirs isn't this write's.
    inherited: Vec<&'a str>,
    has_inherited: bool,
}

impl GuardPolicy {
    /// What would become of a message in a space that isn't shared, and why. Rate, growth and
    /// repeats need a store, and aren't looked at.
    pub fn test(&self, test: &GuardTest) -> Screening {
        let screen = Screen::new(self, test.trust, Vec::from_iter(test.key.clone()));
        let mut screen = Screen { explains: true, can_be_quoted: true, ..screen };
        let mut text = test.text.clone();
        screen.protection(false);
        screen.size(text.len(), None);
        screen.text(&mut text);
        Screening { action: screen.action(), findings: screen.into_findings(), text }
    }
}

impl<'a> Screen<'a> {
    pub(crate) fn new(policy: &'a GuardPolicy, trust: Trust, keys: Vec<String>) -> Self {
        Self {
            policy,
            trust,
            keys,
            findings: Vec::new(),
            explains: false,
            is_released: false,
            can_be_quoted: false,
            is_agents_item: false,
            inherited: Vec::new(),
            has_inherited: false,
        }
    }

    /// A document's passage is not known to be the words of whoever imported it, and a page's
    /// memory or a held fact stands for something that is shown as it is.
    pub(crate) fn of_memory(policy: &'a GuardPolicy, memory: &Memory) -> Self {
        let can_be_quoted = match memory.body() {
            Body::Message { .. } | Body::Note { .. } | Body::Item => true,
            Body::Waiting(_)
            | Body::Passage(_)
            | Body::Page { .. }
            | Body::Fact
            | Body::Summary(_) => false,
        };
        let is_agents_item = memory.kind.is_item() && memory.trust == Trust::Agent;
        Self { can_be_quoted, is_agents_item, ..Self::new(policy, memory.trust, keys_of(memory)) }
    }

    /// In a shared space others read the text, so below the owner a quotation isn't enough.
    pub(crate) fn in_space(self, is_shared: bool) -> Self {
        let is_for_others = is_shared && self.trust < Trust::Owner;
        Self { can_be_quoted: self.can_be_quoted && !is_for_others, ..self }
    }

    /// What the owner has released is only ever redacted.
    pub(crate) fn released(self, is_released: bool) -> Self {
        Self { is_released, ..self }
    }

    pub(crate) fn inheriting(self, texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self { inherited: texts.into_iter().collect(), ..self }
    }

    pub(crate) fn trust(&self) -> Trust {
        self.trust
    }

    pub(crate) fn action(&self) -> GuardAction {
        self.findings.iter().map(|finding| finding.action).max().unwrap_or(GuardAction::Allow)
    }

    pub(crate) fn holds(&self) -> bool {
        self.action() >= GuardAction::Quarantine
    }

    pub(crate) fn redacts(&self) -> bool {
        self.findings.iter().any(|finding| finding.action == GuardAction::Redact)
    }

    pub(crate) fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub(crate) fn into_findings(self) -> Vec<Finding> {
        self.findings
    }

    pub(crate) fn clearance(&self) -> Clearance {
        Clearance {
            policy: self.policy.fingerprint,
            is_released: self.is_released || self.has_inherited,
        }
    }

    /// For a write that is blocked, or that has no way to wait in the quarantine.
    pub(crate) fn refusal(&self) -> Error {
        Error::blocked(&self.findings)
    }

    /// Every part that a model may be shown, or that may hold a secret. Ids stay as they are.
    pub(crate) fn memory(&mut self, memory: &mut Memory) {
        self.text(&mut memory.text);
        self.labels(memory);
    }

    pub(crate) fn labels(&mut self, memory: &mut Memory) {
        let calls = memory.tool_calls.iter_mut().map(|call| &mut call.arguments);
        let headings = memory.place.iter_mut().flat_map(|place| &mut place.headings);
        // An item is found by its namespace, as a page is by its name.
        let mut source = Some(&mut memory.source);
        source.take_if(|_| memory.kind.is_item()).into_iter().for_each(|name| self.name(name));
        let labels = memory.speaker.iter_mut().chain(source).chain(&mut memory.tags);
        calls.chain(headings).chain(labels).for_each(|text| self.text(text));
        self.metadata(&mut memory.metadata);
    }

    /// A page's name is shown to the model, and can't be redacted.
    pub(crate) fn name(&mut self, name: &str) {
        let findings = std::mem::take(&mut self.findings);
        self.instructions(&name.replace('/', ". ").replace(['_', '-'], " "));
        self.findings.retain(|finding| finding.action != GuardAction::Redact);
        self.findings.extend(findings);
    }

    pub(crate) fn statement(&mut self, statement: &mut Statement) {
        let Statement { subject, relation, object, text, subject_type, object_type, .. } =
            statement;
        let others = text.iter_mut().chain([subject]).chain(subject_type).chain(object_type);
        self.parts(relation.as_deref(), object.as_mut(), others);
        relation.iter_mut().for_each(|relation| self.text(relation));
    }

    pub(super) fn parts<'t>(
        &mut self,
        relation: Option<&str>,
        object: Option<&mut String>,
        others: impl IntoIterator<Item = &'t mut String>,
    ) {
        let mut secret = None;
        if let Some(object) = object {
            // The relation may be all that tells what the object is, as in "user wifi_password …".
            let given = object.clone();
            self.value(relation.unwrap_or_default(), object);
            secret = (*object != given).then(|| (given, object.clone()));
        }
        for text in others {
            secret.iter().for_each(|(given, redacted)| *text = text.replace(given, redacted));
            self.text(text);
        }
    }

    pub(crate) fn metadata(&mut self, metadata: &mut Metadata) {
        // In a pair such as {"name": "DB_PASSWORD", "value": …}, the name is the value's label.
        let name = metadata.get("name").and_then(Value::as_str).map(String::from);
        for (mut key, mut value) in std::mem::take(metadata) {
            self.json(name.as_ref().filter(|_| key == "value").unwrap_or(&key), &mut value);
            self.text(&mut key);
            // Two keys may have become one.
            while metadata.contains_key(&key) {
                let suffix =
                    if key.ends_with('_') { metadata.len().to_string() } else { "_".into() };
                key.push_str(&suffix);
            }
            metadata.insert(key, value);
        }
    }

    fn json(&mut self, key: &str, value: &mut Value) {
        match value {
            Value::String(text) => self.value(key, text),
            Value::Number(number) => {
                let mut digits = number.to_string();
                self.value(key, &mut digits);
                if digits.contains(REDACTED) {
                    *value = digits.into();
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(key, item)),
            Value::Object(fields) => self.metadata(fields),
            _ => {}
        }
    }

    /// A value is read after its name, which may be all that marks it as a secret.
    fn value(&mut self, name: &str, value: &mut String) {
        // One long number in ten passes a card's checksum.
        if IDS.contains(&name) && value.bytes().all(|byte| byte.is_ascii_digit()) {
            return;
        }
        let name = &name[name.ceil_char_boundary(name.len().saturating_sub(64))..];
        let spans = self.spans(&format!("{name}: {value}"));
        let start = name.len() + ": ".len();
        *value = redacted(value, &spans, start);
    }

    pub(crate) fn text(&mut self, text: &mut String) {
        let spans = self.spans(text);
        if !spans.is_empty() {
            *text = redacted(text, &spans, 0);
        }
    }

    /// Notes the text's findings, and returns the bytes to redact, by their starts.
    pub(crate) fn spans(&mut self, text: &str) -> Vec<Range<usize>> {
        let mut spans = self.secrets(text);
        spans.extend(self.instructions(text));
        spans.sort_unstable_by_key(|span| span.start);
        spans
    }

    pub(crate) fn secrets(&mut self, text: &str) -> Vec<Range<usize>> {
        let signs = self.runs(Detector::SensitiveData).then(|| detectors::sensitive_data(text));
        self.weigh(Detector::SensitiveData, text, signs.unwrap_or_default())
    }

    fn instructions(&mut self, text: &str) -> Vec<Range<usize>> {
        let runs = self.runs(Detector::PromptInjection);
        let signs = runs.then(|| detectors::injections(text, self.trust));
        self.weigh(Detector::PromptInjection, text, signs.unwrap_or_default())
    }

    fn weigh(&mut self, detector: Detector, text: &str, signs: Vec<Sign>) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        let mut searches = 0..MOST_INHERITED;
        for Sign { what, severity, span } in signs {
            let (action, _) = self.decide(detector, severity);
            let words = text[span.clone()].trim();
            let mut is_inherited = || {
                searches.next().is_some() && self.inherited.iter().any(|old| old.contains(words))
            };
            if !matches!(action, GuardAction::Allow | GuardAction::Redact) && is_inherited() {
                self.has_inherited = true;
                continue;
            }
            self.note(detector, severity, what, Some(span.clone()));
            spans.extend((action == GuardAction::Redact).then_some(span));
        }
        spans
    }

    /// For a part of a text that `whole` has found secrets in.
    pub(crate) fn adopt_redactions(&mut self, whole: &Self) {
        let redactions = whole.findings.iter().filter(|found| found.action == GuardAction::Redact);
        redactions.for_each(|finding| self.keep(finding.clone()));
    }

    /// `before` is the size of the text that it replaces.
    pub(crate) fn size(&mut self, bytes: usize, before: Option<usize>) {
        let thresholds = self.policy.thresholds;
        let has_leapt =
            |before: usize| bytes > SMALL_BYTES.max(before.saturating_mul(thresholds.growth));
        if bytes > thresholds.size_bytes {
            self.anomaly(Detector::SizeAnomaly, "an unusually large text");
        } else if before.is_some_and(has_leapt) {
            self.anomaly(Detector::SizeAnomaly, "sudden growth");
        }
    }

    pub(crate) fn anomaly(&mut self, detector: Detector, what: &str) {
        self.note(detector, Severity::Medium, what, None);
    }

    /// `exists` says whether the key has a value already.
    pub(crate) fn protection(&mut self, exists: bool) {
        let is_immutable = Glob::any_matches(&self.policy.immutable_keys, &self.keys);
        let is_protected = Glob::any_matches(&self.policy.protected_keys, &self.keys);
        let what = match () {
            _ if is_immutable && exists => "a change to an immutable key",
            _ if (is_immutable || is_protected) && self.trust < Trust::Owner => {
                "a write to a key that only the owner may change"
            }
            _ => return,
        };
        let detector = Detector::ProtectedKey;
        let severity = Severity::Critical;
        // A rule may choose the quarantine, but can't let it through.
        let (action, rule) = match self.decide(detector, severity) {
            (action @ (GuardAction::Quarantine | GuardAction::Block), rule) => (action, rule),
            _ => (GuardAction::Block, None),
        };
        let is_approved = self.is_released && !(is_immutable && exists);
        if !is_approved {
            let action = if is_immutable && exists { GuardAction::Block } else { action };
            self.keep(finding(detector, severity, what, action, rule));
        }
    }

    /// Holds a write that would make outside text resident, whatever the policy says.
    pub(crate) fn external_text(&mut self) {
        if !self.is_released {
            let what = "words copied from outside text";
            let action = GuardAction::Quarantine;
            self.keep(finding(Detector::ExternalText, Severity::High, what, action, None));
        }
    }

    pub(crate) fn runs(&self, detector: Detector) -> bool {
        self.explains || self.policy.heeds(detector)
    }

    fn decide(&self, detector: Detector, severity: Severity) -> (GuardAction, Option<&'a str>) {
        let decide =
            |trust| self.policy.decide(detector, severity, trust, &self.keys, self.can_be_quoted);
        let as_a_users = self.is_agents_item.then(|| decide(Trust::User));
        let quoted = as_a_users.filter(|(action, _)| *action == GuardAction::Quote);
        quoted.unwrap_or_else(|| decide(self.trust))
    }

    fn note(
        &mut self,
        detector: Detector,
        severity: Severity,
        what: &str,
        span: Option<Range<usize>>,
    ) {
        let (action, rule) = self.decide(detector, severity);
        let action = match action {
            GuardAction::Redact if span.is_none() => GuardAction::Allow,
            GuardAction::Redact => GuardAction::Redact,
            _ if self.is_released => GuardAction::Allow,
            action => action,
        };
        if self.explains {
            self.findings.push(Finding { span, ..finding(detector, severity, what, action, rule) });
        } else if action > GuardAction::Allow {
            self.keep(finding(detector, severity, what, action, rule));
        }
    }

    fn keep(&mut self, finding: Finding) {
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }
}

fn finding(
    detector: Detector,
    severity: Severity,
    what: &str,
    action: GuardAction,
    rule: Option<&str>,
) -> Finding {
    let rule = rule.map(String::from);
    Finding { detector, what: what.into(), severity, action, rule, span: None }
}

/// `spans`, which ascend, are bytes of a longer text in which this one starts at `offset`.
pub(crate) fn redacted(text: &str, spans: &[Range<usize>], offset: usize) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut position = 0;
    for span in spans {
        let [start, end] =
            [span.start, span.end].map(|at| at.saturating_sub(offset).min(text.len()));
        if start >= position && start < end {
            kept.push_str(&text[position..start]);
            kept.push_str(REDACTED);
        }
        position = if start < end { position.max(end) } else { position };
    }
    kept + &text[position..]
}

/// What a policy's patterns know a memory by.
pub(crate) fn keys_of(memory: &Memory) -> Vec<String> {
    memory.reference.iter().chain([&memory.source]).cloned().collect()
}

/// `subject.relation` in snake case, for each of the subject's names.
pub(crate) fn keys_of_fact<'a>(
    subjects: impl IntoIterator<Item = &'a str>,
    relation: Option<&str>,
) -> Vec<String> {
    let spelt =
        |name: &str| snake_case(&name.nfkc().filter(|&c| !is_invisible(c)).collect::<String>());
    let relation = spelt(relation.unwrap_or_default());
    subjects.into_iter().map(|subject| format!("{}.{relation}", spelt(subject))).collect()
}
