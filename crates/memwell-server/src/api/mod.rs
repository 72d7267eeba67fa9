//! The HTTP API as one table, from which the router, the OpenAPI file and the client all work.

mod arguments;
pub(crate) mod openapi;
mod paging;
mod problem;
mod routes;
pub(crate) mod shapes;

use std::ops::Deref;
use std::sync::{LazyLock, OnceLock};

use axum::http::Method;
use memwell::{Access, GuardPolicy, Key, Limits, Memwell, Space};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub(crate) use self::arguments::{Arguments, expect_no_long_text};
pub(crate) use self::problem::{Problem, Result};

pub(crate) static ROUTES: LazyLock<Vec<Route>> = LazyLock::new(routes::all);

/// Where a store without keys is told the writer's name, percent-encoded.
pub(crate) const WRITER_HEADER: &str = "memwell-writer";

/// What an operation runs with. It stands for the space in its path.
pub(crate) struct Call {
    pub(crate) store: Memwell,
    pub(crate) space: Space,
    pub(crate) guard: std::sync::Arc<GuardPolicy>,
    pub(crate) limits: Limits,
    /// `None` on a store without keys.
    pub(crate) key: Option<Key>,
}

impl Deref for Call {
    type Target = Space;

    fn deref(&self) -> &Space {
        &self.space
    }
}

/// How a route is served.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Manner {
    /// Within the time limit.
    Quick,
    /// For as long as it takes, a few at a time.
    Slow,
    /// Quick, and with the reply's `version` as its ETag.
    Versioned,
    /// Quick, with the list under the first name cut into pages. The second tells its items apart.
    Paged(&'static str, &'static str),
    Feed,
    Import,
    Export,
}

type Run = dyn Fn(&Call, Value) -> Result<Vec<u8>> + Send + Sync;

pub(crate) struct Route {
    pub(crate) name: &'static str,
    pub(crate) method: Method,
    pub(crate) path: String,
    pub(crate) access: Access,
    pub(crate) manner: Manner,
    summary: &'static str,
    input: fn(&mut SchemaGenerator) -> Schema,
    output: fn(&mut SchemaGenerator) -> Schema,
    run: Box<Run>,
    fields: OnceLock<Map<String, Value>>,
}

impl Route {
    /// `line` is the method and the path, which is within a space unless it starts with `/v1`.
    fn new<I, O, E>(
        name: &'static str,
        (access, line): (Access, &'static str),
        summary: &'static str,
        run: fn(&Call, I) -> Result<O, E>,
    ) -> Self
    where
        I: DeserializeOwned + JsonSchema + 'static,
        O: Serialize + JsonSchema + 'static,
        E: Into<Problem> + 'static,
    {
        let (method, path) = line.split_once(' ').expect("the routes are constants");
        let prefix = if path.starts_with("/v1") { "" } else { "/v1/spaces/{space}" };
        let run = move |call: &Call, given: Value| {
            let input = serde_path_to_error::deserialize(given).map_err(Problem::malformed)?;
            serde_json::to_vec(&run(call, input).map_err(E::into)?).map_err(Problem::internal)
        };
        Self {
            name,
            method: method.parse().expect("the routes are constants"),
            path: format!("{prefix}{path}"),
            access,
            manner: Manner::Quick,
            summary,
            input: I::json_schema,
            output: SchemaGenerator::subschema_for::<O>,
            run: Box::new(run),
            fields: OnceLock::new(),
        }
    }

    fn served(self, manner: Manner) -> Self {
        Self { manner, ..self }
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        ROUTES.iter().find(|route| route.name == name)
    }

    pub(crate) fn path_parameters(&self) -> impl Iterator<Item = &str> {
        self.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'))
    }

    /// If not, its arguments are in the query.
    pub(crate) fn takes_json(&self) -> bool {
        ![Method::GET, Method::DELETE].contains(&self.method) && self.manner != Manner::Import
    }

    /// Whether it takes `?wait`.
    pub(crate) fn may_wait(&self) -> bool {
        self.access > Access::Read && self.method != Method::GET
    }

    /// The schema of all that it takes, apart from its space.
    fn input(&self, generator: &mut SchemaGenerator) -> Value {
        let mut schema = (self.input)(generator).to_value();
        if schema.get("properties").is_none() {
            schema["properties"] = Map::new().into();
        }
        if let Manner::Paged(..) = self.manner {
            paging::add_arguments(&mut schema["properties"]);
        }
        schema
    }

    /// Each argument's schema, by its name.
    fn fields(&self) -> &Map<String, Value> {
        self.fields.get_or_init(|| {
            let schema = self.input(&mut SchemaGenerator::default());
            schema["properties"].as_object().cloned().unwrap_or_default()
        })
    }

    /// Returns the reply's JSON.
    pub(crate) fn run(&self, call: &Call, Arguments(mut given): Arguments) -> Result<Vec<u8>> {
        let Manner::Paged(list, key) = self.manner else { return (self.run)(call, given.into()) };
        let page = paging::Page::take_from(&mut given)?;
        page.cut(&(self.run)(call, given.into())?, list, key)
    }
}
