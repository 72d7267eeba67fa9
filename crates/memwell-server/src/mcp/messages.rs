//! Reading a client's message, so that a request gets an answer however it is malformed.

use std::fmt;
use std::io::Read;

use memwell::Limits;
use memwell_formats::sanitize_json;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode};
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};

use super::arguments::Refusal;

/// No tool takes long lists, and the protocol's parser copies a message several times.
const MOST_VALUES: usize = 20_000;

/// Why a message can't be served.
pub(crate) struct Malformed {
    envelope: Envelope,
    code: ErrorCode,
    cause: String,
}

impl Malformed {
    /// `message` is read to its end, but not kept.
    pub(super) fn too_long(message: impl Read, limit: usize) -> Self {
        let cause = format!(
            "the message is over the limit of {limit} bytes; split it, or raise \
             limits.request_bytes in the config file"
        );
        let envelope = Envelope::of(serde_json::Deserializer::from_reader(message));
        Self { envelope, code: ErrorCode::INVALID_REQUEST, cause }
    }

    /// A notification gets no answer. Nor does a response, or two peers could trade errors for ever.
    pub(super) fn wants_an_answer(&self) -> bool {
        let Envelope { id, has_method, is_response, is_whole } = &self.envelope;
        let is_notification = *is_whole && *has_method && id.is_none();
        !is_notification && !is_response
    }

    pub(crate) fn answer(&self) -> Value {
        let id = &self.envelope.id;
        // A parser's error may quote megabytes.
        let message = format!("{:.500}", self.cause);
        json!({"jsonrpc": "2.0", "id": id, "error": {"code": self.code.0, "message": message}})
    }
}

/// The message as text, with U+FFFD for half an emoji and for what isn't UTF-8.
pub(crate) fn mended(message: &[u8]) -> String {
    String::from_utf8_lossy(&sanitize_json(message)).into_owned()
}

pub(crate) fn parse(json: &str, mut limits: Limits) -> Result<ClientJsonRpcMessage, Malformed> {
    let envelope = || Envelope::of(serde_json::Deserializer::from_str(json));
    let malformed = |code, cause| Malformed { envelope: envelope(), code, cause };
    limits.json_values = limits.json_values.min(MOST_VALUES);
    if let Err(error) = limits.check_json(json.as_bytes()) {
        return Err(malformed(ErrorCode::INVALID_REQUEST, Refusal::from(error).0));
    }
    match serde_json::from_str(json) {
        Ok(ClientJsonRpcMessage::Notification(_)) if envelope().id.is_some() => Err(malformed(
            ErrorCode::INVALID_REQUEST,
            "the request's `id` must be a string or a whole number, and its `params` an object"
                .into(),
        )),
        Ok(message) => Ok(message),
        Err(error) if error.is_data() => Err(malformed(
            ErrorCode::INVALID_REQUEST,
            "this is no JSON-RPC 2.0 request; send one object with `jsonrpc`, `id`, `method` and \
             an object as `params`"
                .into(),
        )),
        Err(error) => Err(malformed(ErrorCode::PARSE_ERROR, format!("broken JSON: {error}"))),
    }
}

/// What says whom to answer, as far as the message can be read.
#[derive(Default)]
struct Envelope {
    id: Option<Value>,
    has_method: bool,
    is_response: bool,
    is_whole: bool,
}

impl Envelope {
    fn of<'de, R: serde_json::de::Read<'de>>(mut json: serde_json::Deserializer<R>) -> Self {
        let mut envelope = Self::default();
        envelope.is_whole = json.deserialize_map(&mut envelope).is_ok();
        envelope
    }
}

impl<'de> Visitor<'de> for &mut Envelope {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(key) = fields.next_key::<String>()? {
            self.has_method |= key == "method";
            self.is_response |= key == "result" || key == "error";
            if key == "id" {
                // Even an id that can't be read makes it a request.
                self.id = Some(Value::Null);
                self.id = Some(fields.next_value_seed(Id)?);
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}

/// Reads an id that can be answered, or null. A list or an object fails before it takes any memory.
struct Id;

impl<'de> DeserializeSeed<'de> for Id {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        from.deserialize_any(self)
    }
}

impl Visitor<'_> for Id {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a number")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E>(self, id: &str) -> Result<Value, E> {
        Ok(id.into())
    }

    fn visit_i64<E>(self, id: i64) -> Result<Value, E> {
        Ok(id.into())
    }

    fn visit_u64<E>(self, id: u64) -> Result<Value, E> {
        Ok(id.into())
    }

    fn visit_f64<E>(self, id: f64) -> Result<Value, E> {
        Ok(id.into())
    }
}
