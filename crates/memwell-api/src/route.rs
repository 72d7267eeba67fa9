//! What a row of the table stands for: an [`Operation`] with its types, and a [`Route`] without them.

use std::sync::OnceLock;

use http::Method;
use memwell::{Access, Key, Memwell, Paging, SpaceName};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::problem::Problem;

/// The one argument that a query carries as JSON.
pub const JSON_IN_A_QUERY: &str = "match";
const DEFAULT_PAGE_SIZE: usize = 1000;

/// A request, which knows its reply, its route and its call into the engine.
pub trait Operation: Serialize + DeserializeOwned {
    /// What it works on: a [`memwell::Space`], or the whole [`Memwell`].
    type Target: Target;
    /// What it returns.
    type Reply: Serialize + DeserializeOwned + JsonSchema;

    /// How it is served over HTTP.
    fn route() -> &'static Route;

    /// Calls the engine.
    fn run(self, target: &Self::Target) -> memwell::Result<Self::Reply>;

    /// Refuses what only the machine's own user may ask for. A server calls it before `run`.
    fn check_remote(&self, _: &Call) -> memwell::Result<()> {
        Ok(())
    }
}

/// What operations work on.
pub trait Target {
    /// What the paths of its operations start with.
    const PATH: &str;

    fn of(store: Memwell, space: &SpaceName) -> Self;
}

impl Target for Memwell {
    const PATH: &str = "/v1";

    fn of(store: Memwell, _: &SpaceName) -> Self {
        store
    }
}

impl Target for memwell::Space {
    const PATH: &str = "/v1/spaces/{space}";

    fn of(store: Memwell, space: &SpaceName) -> Self {
        store.space(space.clone())
    }
}

/// What a server runs a request with.
#[derive(Clone)]
pub struct Call {
    /// The store, with the caller's name and trust.
    pub store: Memwell,
    /// The space in the request's path.
    pub space: SpaceName,
    /// `None` on a store without keys.
    pub key: Option<Key>,
}

/// How a route is served.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// Within the time limit.
    Quick,
    /// For as long as it takes, a few at a time.
    Slow,
    /// Quick, and with the reply's `version` as its ETag.
    Versioned,
    /// Quick, and a page at a time: it takes `limit` and `cursor`, and its reply has `next`.
    Paged,
    /// It takes `timeout`, and the server runs it again until there is a change.
    Feed,
    /// The request's body is a stream of lines.
    Import,
    /// The reply is a stream of lines.
    Export,
}

/// An operation as HTTP sees it, with JSON in the place of its types.
pub struct Route {
    /// Its `operationId` in the OpenAPI file.
    pub name: &'static str,
    /// Its HTTP method.
    pub method: Method,
    /// What a key needs for it.
    pub access: Access,
    /// How it is served.
    pub manner: Manner,
    pub(crate) path_parts: [&'static str; 2],
    pub(crate) summary: &'static str,
    pub(crate) request_schema: fn(&mut SchemaGenerator) -> Schema,
    pub(crate) reply_schema: fn(&mut SchemaGenerator) -> Schema,
    pub(crate) handler: fn(Call, Value) -> Result<Vec<u8>, Problem>,
    pub(crate) fields: OnceLock<Map<String, Value>>,
}

impl Route {
    /// Whether this is the route of `O`.
    pub fn is<O: Operation>(&self) -> bool {
        self.name == O::route().name
    }

    /// With each parameter as `{name}`.
    pub fn path(&self) -> String {
        self.path_parts.concat()
    }

    /// The names of the arguments that are in its path.
    pub fn path_parameters(&self) -> impl Iterator<Item = &str> {
        let segments = self.path_parts.iter().flat_map(|part| part.split('/'));
        segments.filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'))
    }

    /// Whether its arguments are a JSON body. If not, they are in the query.
    pub(crate) fn takes_json(&self) -> bool {
        ![Method::GET, Method::DELETE].contains(&self.method) && self.manner != Manner::Import
    }

    /// Whether it takes `?wait`.
    pub fn may_wait(&self) -> bool {
        self.access > Access::Read && self.method != Method::GET
    }

    /// The schema of all that it takes, apart from its space.
    pub(crate) fn arguments(&self, generator: &mut SchemaGenerator) -> Value {
        let mut schema = (self.request_schema)(generator).to_value();
        if schema.get("properties").is_none() {
            schema["properties"] = Map::new().into();
        }
        if self.manner == Manner::Paged {
            schema["properties"]["limit"] = json!({
                "type": "integer", "minimum": 1, "default": DEFAULT_PAGE_SIZE,
                "description": "The most to return.",
            });
            schema["properties"]["cursor"] =
                json!({"type": "string", "description": "An earlier reply's `next`."});
        }
        if self.manner == Manner::Feed {
            schema["properties"]["timeout"] = json!({
                "type": "integer", "format": "uint32", "minimum": 0,
                "description": "While there is no change, wait up to so many seconds for one, 25 at most.",
            });
        }
        schema
    }

    /// Each argument's schema, by its name.
    pub fn fields(&self) -> &Map<String, Value> {
        self.fields.get_or_init(|| {
            let schema = self.arguments(&mut SchemaGenerator::default());
            schema["properties"].as_object().cloned().unwrap_or_default()
        })
    }

    /// Runs the operation for a server, and returns the reply's JSON.
    pub fn serve(&self, mut call: Call, mut given: Map<String, Value>) -> Result<Vec<u8>, Problem> {
        if self.manner == Manner::Paged {
            let page = json!({"limit": given.remove("limit"), "cursor": given.remove("cursor")});
            let PageArguments { limit, cursor } =
                serde_path_to_error::deserialize(page).map_err(Problem::malformed)?;
            call.store = call.store.paged(Paging::new(limit.unwrap_or(DEFAULT_PAGE_SIZE), cursor));
        }
        (self.handler)(call, given.into())
    }
}

#[derive(Deserialize)]
struct PageArguments {
    limit: Option<usize>,
    cursor: Option<String>,
}

pub(crate) fn handle<O: Operation>(call: Call, given: Value) -> Result<Vec<u8>, Problem> {
    let request: O = serde_path_to_error::deserialize(given).map_err(Problem::malformed)?;
    request.check_remote(&call)?;
    let reply = request.run(&O::Target::of(call.store, &call.space))?;
    serde_json::to_vec(&reply).map_err(Problem::internal)
}

/// Makes a request type and a route of each row, and the list `ROUTES`. See [`crate::ops`] for the syntax.
macro_rules! operations {
    ($(on $target:ty {$(
        #[doc = $summary:literal]
        $name:ident: $access:ident $method:ident $path:literal
            $(, $manner:ident)? $(if $check:ident)?;
        $request:ident
            $(($(#[$whole_attribute:meta])* $whole:ident: $whole_type:ty))?
            $({$($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)?})?
            -> $reply:ty = |$receiver:pat_param| $run:expr;
    )+})+) => {
        /// Every operation's route.
        pub const ROUTES: &[fn() -> &'static $crate::Route] =
            &[$($(<$request as $crate::Operation>::route),+),+];

        $($(
            $(
                #[doc = $summary]
                #[derive(serde::Serialize, serde::Deserialize)]
                #[serde(transparent)]
                pub struct $request($(#[$whole_attribute])* pub $whole_type);
            )?
            $(
                #[doc = $summary]
                #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
                #[allow(missing_docs, reason = "the fields are the engine's parameters")]
                pub struct $request { $($(#[$attribute])* pub $field: $type),* }
            )?

            impl $crate::Operation for $request {
                type Target = $target;
                type Reply = $reply;

                fn route() -> &'static $crate::Route {
                    use $crate::route::{Manner, Route, Target, handle, operations};
                    type Arguments = operations!(@first $($whole_type,)? $request);
                    static ROUTE: Route = Route {
                        name: stringify!($name),
                        method: http::Method::$method,
                        access: memwell::Access::$access,
                        manner: [$(Manner::$manner,)? Manner::Quick][0],
                        path_parts: [<$target>::PATH, $path],
                        summary: $summary,
                        request_schema: <Arguments as schemars::JsonSchema>::json_schema,
                        reply_schema: schemars::SchemaGenerator::subschema_for::<$reply>,
                        handler: handle::<$request>,
                        fields: std::sync::OnceLock::new(),
                    };
                    &ROUTE
                }

                fn run(self, $receiver: &$target) -> memwell::Result<$reply> {
                    $(let Self($whole) = self;)?
                    $(let Self { $($field),* } = self;)?
                    $run
                }

                $(fn check_remote(&self, call: &$crate::Call) -> memwell::Result<()> {
                    $check(self, call)
                })?
            }
        )+)+
    };
    (@first $first:ty $(, $other:ty)?) => { $first };
}

pub(crate) use operations;
