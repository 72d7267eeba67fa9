//! The tools for memories and facts.

use std::ops::Range;

use memwell::{
    ContextForm, Fact, Filter, ForgetRequest, Grounds, Hit, Hold, Kind, ListRequest, Memory,
    NewFact, NewMemory, RecallRequest, Role, Space, Statement, Status,
};
use serde_json::{Value, json};

use super::arguments::{Refusal, ToolArguments};
use super::{PAGE_BYTES, Scope, TRUST, ToolReply, with_guard_note};

const SOURCE: &str = "mcp";
const MOST_HITS: usize = 50;
/// A longer text is shown in part by `recall` and `list`.
const WHOLE_BYTES: usize = 1500;

impl Scope {
    pub(super) fn remember(&self, mut given: ToolArguments) -> Result<ToolReply, Refusal> {
        let text: String = given.required("text")?;
        let space = self.chosen(&mut given)?;
        let subject = given.optional("subject")?;
        let replaces = given.optional("replaces")?;
        let relation = given.optional("relation")?;
        let object = given.optional("object")?;
        if [&subject, &relation, &object, &replaces].iter().any(|part| part.is_some()) {
            let mut statement = Statement::sentence(subject.clone().unwrap_or("user".into()), text);
            statement.relation = relation;
            statement.object = object;
            statement.from = given.optional("from")?;
            given.finish("a fact")?;
            return self.remember_fact(space, statement, subject.is_some(), replaces);
        }
        let mut note = NewMemory::new(text);
        note.kind = Kind::Note;
        note.role = Role::Assistant;
        note.trust = TRUST;
        note.session = given.optional("session")?;
        note.lifetime = given.optional("lifetime")?;
        note.session_only = note.session.is_some();
        note.source = Some(SOURCE.into());
        given.finish("a note without a `subject`")?;
        let reply = space.remember(note)?;
        if reply.status == Status::Blocked {
            let causes: Vec<_> = reply.findings.iter().map(|finding| &*finding.what).collect();
            return Err(Refusal(format!("not stored: the guard blocks {}", causes.join(", "))));
        }
        Ok(with_guard_note(json!(reply), reply.held, &reply.findings).into())
    }

    /// A replacement goes where the old fact is, and has its subject unless it names another.
    fn remember_fact(
        &self,
        mut space: Space,
        statement: Statement,
        has_subject: bool,
        replaces: Option<String>,
    ) -> Result<ToolReply, Refusal> {
        let mut fact = NewFact::new(statement);
        fact.trust = TRUST;
        if let Some(id) = replaces {
            let old;
            (space, old) = self.find(&id, &self.writable().cloned().collect::<Vec<_>>())?;
            let old = space.get(old)?.fact.ok_or_else(|| {
                Refusal(format!("{id} is not a fact; remember what is true now without `replaces`"))
            })?;
            let statement = &mut fact.statement;
            if !has_subject {
                statement.subject = old.subject;
            }
            if statement.object.is_some() && statement.relation.is_none() {
                statement.relation = old.relation;
            }
            fact.replaces = Some(old.id);
        }
        let reply = space.add_fact(fact)?;
        let held = match reply.reason {
            Grounds::Quarantined => Some(Hold::Quarantined),
            reason => (reason == Grounds::Pending).then_some(Hold::Pending),
        };
        Ok(with_guard_note(json!(reply), held, &reply.findings).into())
    }

    pub(super) fn recall(&self, mut given: ToolArguments) -> Result<ToolReply, Refusal> {
        let mut request = RecallRequest::new(given.required::<String>("query")?);
        request.k = given.optional("k")?.unwrap_or(request.k).min(MOST_HITS);
        request.filter = filter(&mut given)?;
        request.viewpoint.as_of = given.optional("as_of")?;
        request.effort = given.optional("effort")?.unwrap_or(request.effort);
        let mut hits = Vec::new();
        for name in self.readable() {
            let found = self.store.space(name.clone()).recall(&request)?.hits;
            hits.extend(found.into_iter().map(|hit| (hit, name.clone())));
        }
        hits.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
        let shown = |(hit, space): &(Hit, _)| {
            let is_short = hit.memory.text.len() <= WHOLE_BYTES;
            let part = if is_short { 0..hit.memory.text.len() } else { hit.passage.clone() };
            let mut shown = outline(&hit.memory, hit.fact.as_ref(), part);
            shown["score"] = json!((f64::from(hit.score) * 100.0).round() / 100.0);
            put(&mut shown, "superseded", hit.superseded.then_some(true));
            put(&mut shown, "space", (*space != self.space).then_some(space));
            shown
        };
        Ok(json!({"hits": hits.iter().take(request.k).map(shown).collect::<Vec<_>>()}).into())
    }

    pub(super) fn context(&self, mut given: ToolArguments) -> Result<ToolReply, Refusal> {
        let mut request = self.context.clone();
        request.query = given.optional("query")?;
        request.session = given.optional("session")?;
        request.budget = given.optional("budget")?.unwrap_or(request.budget);
        request.form = given.optional("form")?.unwrap_or(ContextForm::Full);
        request.also = self.readable();
        let context = self.own().context(&request)?;
        let mut structured = json!({"text": context.text, "tokens": context.tokens, "left_out": context.left_out.len()});
        put(&mut structured, "warnings", Some(&context.warnings).filter(|all| !all.is_empty()));
        let is_cut = context.layers.values().any(|layer| layer.left_out > 0);
        let text = match (context.text.is_empty(), is_cut) {
            (true, true) => "Nothing fits the budget.".into(),
            (true, false) => "Nothing relevant is known.".into(),
            (false, _) => context.text,
        };
        Ok(ToolReply { structured, texts: [text].into_iter().chain(context.warnings).collect() })
    }

    pub(super) fn get(&self, mut given: ToolArguments) -> Result<ToolReply, Refusal> {
        let (space, id) = self.find(&given.required::<String>("id")?, &self.readable())?;
        let fetched = space.get(id)?;
        if fetched.memory.hidden {
            return Err(Refusal(format!("{id} has been forgotten")));
        }
        let text = &fetched.memory.text;
        let start = text.floor_char_boundary(given.optional("offset")?.unwrap_or(0));
        let end = text.floor_char_boundary(start + PAGE_BYTES);
        let mut shown = outline(&fetched.memory, fetched.fact.as_ref(), start..end);
        put(&mut shown, "next_offset", (end < text.len()).then_some(end));
        put(
            &mut shown,
            "sources",
            fetched.fact.map(|fact| fact.sources).filter(|all| !all.is_empty()),
        );
        put(
            &mut shown,
            "tool_calls",
            Some(&fetched.memory.tool_calls)
                .filter(|all| !all.is_empty() && !fetched.memory.is_quoted()),
        );
        Ok(shown.into())
    }

    pub(super) fn list(&self, mut given: ToolArguments) -> Result<ToolReply, Refusal> {
        let mut request = ListRequest::default();
        request.limit = given.optional("limit")?.unwrap_or(request.limit).clamp(1, MOST_HITS);
        request.filter = filter(&mut given)?;
        request.cursor = given.optional("cursor")?;
        let listed = self.chosen(&mut given)?.list(&request)?;
        let start = |memory: &Memory| {
            outline(memory, None, 0..memory.text.floor_char_boundary(WHOLE_BYTES))
        };
        let memories: Vec<_> = listed.memories.iter().map(start).collect();
        Ok(json!({"memories": memories, "next": listed.next}).into())
    }

    pub(super) fn forget(&self, mut given: ToolArguments) -> Result<ToolReply, Refusal> {
        let writable: Vec<_> = self.writable().cloned().collect();
        let (space, id) = self.find(&given.required::<String>("id")?, &writable)?;
        let mut request = ForgetRequest::ids([id]);
        request.trust = TRUST;
        let forgotten = space.forget(&request)?;
        let mut shown = json!(forgotten);
        let note = "It is hidden from recall, and is erased once the user confirms with `memwell forget --hidden`.";
        put(&mut shown, "note", (forgotten.hidden > 0).then_some(note));
        Ok(shown.into())
    }
}

fn filter(given: &mut ToolArguments) -> Result<Filter, Refusal> {
    let mut filter = Filter::default();
    filter.kinds.extend(given.optional::<Kind>("kind")?);
    filter.since = given.optional("since")?;
    filter.until = given.optional("until")?;
    filter.session = given.optional("session")?;
    Ok(filter)
}

/// Only the fields that a model has a use for.
fn outline(memory: &Memory, fact: Option<&Fact>, part: Range<usize>) -> Value {
    let is_partial = part.len() < memory.text.len();
    let mut shown = json!({
        "id": memory.id,
        "kind": memory.kind,
        "text": memory.for_a_model(part),
        "at": memory.at,
        "trust": memory.trust,
    });
    // Quoted text has no say in what stands beside its quotation.
    let speaker = memory.speaker.as_deref().filter(|_| !memory.is_quoted());
    let is_message = memory.kind == Kind::Message;
    put(&mut shown, "partial", is_partial.then_some(true));
    put(&mut shown, "by", is_message.then(|| speaker.unwrap_or(memory.role.as_str())));
    put(&mut shown, "source", (memory.kind == Kind::Passage).then_some(&memory.source));
    put(&mut shown, "heading", memory.heading().filter(|_| !memory.is_quoted()));
    put(&mut shown, "held", memory.held);
    put(&mut shown, "status", fact.map(|fact| fact.status));
    put(&mut shown, "valid_at", fact.and_then(|fact| fact.valid_at));
    put(&mut shown, "invalid_at", fact.and_then(|fact| fact.invalid_at));
    shown
}

fn put(object: &mut Value, key: &str, value: Option<impl serde::Serialize>) {
    if let Some(value) = value {
        object[key] = json!(value);
    }
}
