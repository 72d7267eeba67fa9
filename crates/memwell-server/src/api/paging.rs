//! Cursors for the lists that the engine returns whole.

use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Problem, Result};

const CURSOR: &str = "after.";
const USUAL_ITEMS: usize = 1000;

#[derive(Deserialize)]
pub(super) struct Page {
    limit: Option<usize>,
    cursor: Option<String>,
}

pub(super) fn add_arguments(properties: &mut Value) {
    let description = "The most to return.";
    properties["limit"] = json!({"type": "integer", "minimum": 1, "default": USUAL_ITEMS, "description": description});
    properties["cursor"] = json!({"type": "string", "description": "An earlier reply's `next`."});
}

pub(super) fn with_next(reply: Value) -> Value {
    let next = json!({"type": ["string", "null"], "description": "The next page's cursor, if there is one."});
    json!({"allOf": [reply, {"type": "object", "properties": {"next": next}}]})
}

impl Page {
    pub(super) fn take_from(given: &mut Map<String, Value>) -> Result<Self> {
        let own = json!({"limit": given.remove("limit"), "cursor": given.remove("cursor")});
        serde_path_to_error::deserialize(own).map_err(Problem::malformed)
    }

    /// A cursor names the last item, so that writes in between shift nothing.
    pub(super) fn cut(&self, reply: &[u8], list: &str, key: &str) -> Result<Vec<u8>> {
        let mut reply: Value = serde_json::from_slice(reply).map_err(Problem::internal)?;
        let items =
            reply[list].as_array_mut().ok_or_else(|| Problem::internal("there is no list"))?;
        let name = |item: &Value| {
            let value = key.split('|').find_map(|key| item.get(key)).unwrap_or(&Value::Null);
            value.as_str().map_or_else(|| value.to_string(), String::from)
        };
        let mut start = 0;
        let is_by_name = list == "spaces" || list == "pages" && key != "version";
        if let Some(cursor) = &self.cursor {
            let last = cursor.strip_prefix(CURSOR).ok_or_else(|| {
                Problem::invalid("the cursor is not one of this list's")
                    .hint("give a reply's `next`")
            })?;
            let after = items.iter().position(|item| name(item) == last).map(|at| at + 1);
            let by_name = || items.partition_point(|item| name(item).as_str() < last);
            start = after.or_else(|| is_by_name.then(by_name)).ok_or_else(|| {
                Problem::new(
                    StatusCode::CONFLICT,
                    "conflict",
                    "the last item of the page before has gone",
                )
                .hint("list again from the start")
            })?;
        }
        let end = start.saturating_add(self.limit.unwrap_or(USUAL_ITEMS).max(1));
        let next = (end < items.len()).then(|| format!("{CURSOR}{}", name(&items[end - 1])));
        items.truncate(end);
        items.drain(..start);
        reply["next"] = next.into();
        Ok(reply.to_string().into())
    }
}
