//! Mem0's memories, as `get_all` returns them: from the library, or a page of the hosted service.

use std::collections::BTreeSet;

use memwell::{Kind, NewMemory, Trust};

use super::json::Json;
use super::mcp_graph::relation_note;
use super::{Assumption, Collector, ImportItem};
use crate::Error;

const SOURCE: &str = "mem0";
/// What `get_all` returns unless it is asked for more.
const USUAL_LIMIT: u64 = 20;
const KEPT_FIELDS: [&str; 8] = [
    "user_id",
    "agent_id",
    "app_id",
    "run_id",
    "actor_id",
    "attributed_to",
    "updated_at",
    "expiration_date",
];
const MOST_NAMED: usize = 5;

#[derive(Default)]
pub(super) struct Dump {
    rows: u64,
    wanted_rows: u64,
    users: BTreeSet<String>,
    has_next_page: bool,
}

impl Dump {
    /// A model has written each, so it has an agent's trust.
    pub(super) fn read(&mut self, row: Json, out: &mut Collector) -> Result<(), Error> {
        let user = row.id(&["user_id"]);
        self.rows += 1;
        self.users.extend(user.clone().filter(|_| self.users.len() <= MOST_NAMED));
        if out.options.user.is_some() && out.options.user != user {
            return Ok(());
        }
        self.wanted_rows += 1;
        let text = row
            .text(&["memory"])
            .ok_or_else(|| Error::new("`memory` holds no text", "give it one"))?;
        let mut note = NewMemory::new(text);
        note.kind = Kind::Note;
        note.trust = Some(Trust::Agent);
        note.at = row.time("created_at", out.options.date_order)?;
        note.reference = row.id(&["id"]).or(user.clone()).or(Some(SOURCE.into()));
        note.session = row.id(&["run_id", "session_id"]);
        note.speaker = row.id(&["actor_id"]).or(user);
        let categories = row.get("categories").items().filter_map(|name| name.0.as_str());
        note.tags = categories.filter(|name| !name.is_empty()).map(String::from).collect();
        note.metadata = row.get("metadata").0.as_object().cloned().unwrap_or_default();
        let kept = KEPT_FIELDS.iter().filter(|key| row.has(key));
        let kept = kept.map(|key| (key.to_string(), row.get(key).0.clone()));
        // Where the server has them too, when it stands in for Mem0.
        note.metadata.insert(SOURCE.into(), kept.collect());
        out.relay(SOURCE, note);
        Ok(())
    }

    /// What stands beside the rows. The graph's relations name no user.
    pub(super) fn read_wrapper(&mut self, wrapper: Json, out: &mut Collector) {
        self.has_next_page = wrapper.has("next");
        for relation in wrapper.get("relations").items().filter(|_| out.options.user.is_none()) {
            let parts = [&["source"][..], &["relationship"], &["target", "destination"]];
            match relation_note(parts.map(|keys| relation.text(keys))) {
                Ok(note) => out.relay(SOURCE, note),
                Err(error) => out.error(error),
            }
        }
    }

    pub(super) fn finish(&self, out: &mut Collector) {
        let users: Vec<_> =
            self.users.iter().take(MOST_NAMED).map(|user| format!("{user:.40}")).collect();
        let users = users.join(", ");
        let wanted = &out.options.user;
        if self.rows == USUAL_LIMIT {
            out.push(ImportItem::Notice(format!(
                "it has exactly {USUAL_LIMIT} memories, which is where Mem0's get_all stops; \
                 if there are more, dump them with a higher top_k"
            )));
        }
        if self.rows > 0 && self.has_next_page {
            out.push(ImportItem::Notice(
                "it is a page that others follow; import those too".into(),
            ));
        }
        if wanted.is_none() && self.users.len() > 1 {
            out.push(ImportItem::Assumption(Assumption::SharedSpace { users: users.clone() }));
        }
        if let Some(user) = wanted.as_ref().filter(|_| self.rows > 0 && self.wanted_rows == 0) {
            out.error(Error::new(
                format!("no memory has the user_id {user:?}"),
                format!("it has {users}"),
            ));
        }
    }
}
