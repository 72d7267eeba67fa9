//! From Mem0's users and ids to spaces and memories, and back.

use axum::http::StatusCode;
use memwell::{
    ErrorKind, Fetched, GuardAction, GuardTest, Key, Kind, ListRequest, Memory, Memwell, Metadata,
    Predicate, Space, SpaceName, Timestamp,
};
use memwell_api::Problem;
use serde_json::{Value, json};

use super::{EXPIRY, OWN};
use crate::Result;

/// Stands for the user in the name of the space that has the memories without one.
const NOBODY: &str = "(no user)";
pub(super) const KINDS: [Kind; 2] = [Kind::Message, Kind::Note];

pub(crate) struct Users {
    store: Memwell,
    pub(super) key: Option<Key>,
    prefix: String,
}

pub(super) struct User {
    pub(super) id: Option<String>,
    pub(super) space: Space,
}

impl Users {
    pub(crate) fn new(store: Memwell, key: Option<Key>) -> Self {
        let prefix = key.as_ref().and_then(|key| key.prefixes.first()).cloned().unwrap_or_default();
        Self { store, key, prefix }
    }

    pub(super) fn named(&self, id: Option<&str>) -> Result<User> {
        if id == Some(NOBODY) {
            return Err(
                Problem::invalid(format!("the user_id {NOBODY:?} is reserved")).hint("use another")
            );
        }
        let name: SpaceName = format!("{}{}", self.prefix, id.unwrap_or(NOBODY)).parse()?;
        if self.key.as_ref().is_some_and(|key| !key.reaches(&name)) {
            return Err(Problem::out_of_reach(&name));
        }
        Ok(User { id: id.map(String::from), space: self.store.space(name) })
    }

    pub(super) fn all(&self) -> Result<Vec<User>> {
        let spaces = self.store.spaces()?.into_iter();
        Ok(spaces.filter_map(|it| self.user_of(self.store.space(it.name))).collect())
    }

    fn user_of(&self, space: Space) -> Option<User> {
        let id = space.name().as_str().strip_prefix(&self.prefix).filter(|id| !id.is_empty())?;
        Some(User { id: (id != NOBODY).then(|| id.into()), space })
    }

    /// The guard would redact one that looks like a secret, and no filter would find it again.
    pub(super) fn fit_for_an_id(&self, name: &str, id: String) -> Result<String> {
        let is_number = id.bytes().all(|byte| byte.is_ascii_digit());
        let test = GuardTest::new(format!("{name}: {id}"));
        // A client can't put a bare dot into a path.
        if [".", ".."].contains(&&*id)
            || !is_number && self.store.options().guard.test(&test).action > GuardAction::Allow
        {
            return Err(Problem::invalid(format!(
                "the `{name}` is a bare dot, or the guard objects to it"
            ))
            .hint("use another"));
        }
        Ok(id)
    }

    pub(super) fn memory(&self, id: &str) -> Result<(User, Fetched)> {
        self.memory_if_any(id)?.ok_or_else(|| {
            Problem::new(StatusCode::NOT_FOUND, "not_found", format!("there is no memory {id:.60}"))
                .hint("it may have been deleted")
        })
    }

    /// An id of any other space or kind is as one that doesn't exist.
    pub(super) fn memory_if_any(&self, id: &str) -> Result<Option<(User, Fetched)>> {
        let find = || -> memwell::Result<_> {
            let Ok(id) = id.parse() else { return Ok(None) };
            let Some(user) = self.user_of(self.store.space_of(id)?) else { return Ok(None) };
            let found = user.space.get(id)?;
            Ok((KINDS.contains(&found.memory.kind) && !found.memory.hidden)
                .then_some((user, found)))
        };
        match find() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            found => Ok(found?),
        }
    }
}

impl User {
    /// When Mem0's API first stored something for them. They are a user until they are deleted,
    /// even once their memories are gone.
    pub(super) fn known_since(&self) -> Result<Option<Timestamp>> {
        Ok(self.space.first_stored_through(OWN)?)
    }

    pub(super) fn has_a_memory(&self, test: Predicate) -> Result<bool> {
        let mut request = ListRequest::default();
        request.filter = engine_filter(test);
        request.limit = 1;
        Ok(self.space.list(&request)?.total > 0)
    }

    /// A memory in Mem0's shape. Programs put its text into prompts, so outside text is quoted.
    pub(super) fn shown(&self, memory: &Memory) -> Value {
        let (metadata, own) = split(&memory.metadata);
        json!({
            "id": memory.id,
            "memory": memory.for_a_model(0..memory.text.len()),
            "user_id": self.id,
            "agent_id": own.get("agent_id"),
            "app_id": own.get("app_id"),
            "run_id": own.get("run_id"),
            "session_id": own.get("run_id"),
            "role": memory.role,
            "actor_id": memory.speaker,
            "trust": memory.trust,
            "metadata": (!metadata.is_empty()).then_some(metadata),
            "categories": memory.tags,
            "created_at": memory.at,
            "updated_at": memory.updated_at,
            "expiration_date": own.get(EXPIRY),
            "feedback": own.get("feedback"),
            "feedback_reason": own.get("feedback_reason"),
            "replaced_by": null,
        })
    }
}

/// The caller's metadata, and Mem0's own fields.
pub(super) fn split(stored: &Metadata) -> (Metadata, Metadata) {
    let mut theirs = stored.clone();
    let own = theirs.remove(OWN).and_then(|own| own.as_object().cloned());
    (theirs, own.unwrap_or_default())
}

pub(super) fn joined(mut theirs: Metadata, mut own: Metadata) -> Result<Metadata> {
    own.retain(|_, value| !value.is_null());
    match theirs.insert(OWN.into(), own.into()) {
        Some(_) => Err(Problem::invalid(format!("the key `{OWN}` of the metadata is reserved"))
            .hint("use another")),
        None => Ok(theirs),
    }
}

/// The engine's filter for those of Mem0's memories that pass the test.
pub(super) fn engine_filter(test: Predicate) -> memwell::Filter {
    let mut filter = memwell::Filter::default();
    filter.kinds = KINDS.into();
    filter.predicate = Some(test);
    filter
}
