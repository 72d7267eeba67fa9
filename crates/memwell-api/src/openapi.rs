//! The OpenAPI file, made from the routes and the engine's own types.

use http::Method;
use memwell::SpaceName;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::ops::{self, ROUTES};
use crate::problem::Problem;
use crate::route::{JSON_IN_A_QUERY, Manner, Route};

const LINES: &str = "application/x-ndjson";
const WAIT: &str = "Whether to wait for all the jobs that follow the write, such as drawing facts, or \
    for none. By default a write waits for its vectors alone, and an import for nothing.";

/// The OpenAPI file.
pub fn openapi() -> Value {
    let settings = SchemaSettings::draft2020_12();
    let settings =
        settings.with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut generator = settings.into_generator();
    let mut paths = json!({});
    for route in ROUTES.iter().map(|route| route()) {
        paths[route.path()][route.method.as_str().to_lowercase()] =
            operation(route, &mut generator);
    }
    let problem = generator.subschema_for::<Problem>();
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Memwell",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Long-term memory for AI agents. Later releases may add fields and routes.",
        },
        "security": [{"key": []}, {}],
        "paths": paths,
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "responses": {"Problem": {
                "description": "The request failed.",
                "content": {"application/problem+json": {"schema": problem}},
            }},
            "schemas": generator.take_definitions(true),
        },
    })
}

fn operation(route: &Route, generator: &mut SchemaGenerator) -> Value {
    let input = route.arguments(generator);
    let mut fields = input["properties"].as_object().cloned().unwrap_or_default();
    let mut required = input["required"].as_array().cloned().unwrap_or_default();
    let mut parameters = Vec::new();
    for name in route.path_parameters() {
        let schema = fields
            .remove(name)
            .unwrap_or_else(|| generator.subschema_for::<SpaceName>().to_value());
        required.retain(|other| other != name);
        parameters.push(json!({"name": name, "in": "path", "required": true, "schema": schema}));
    }
    let mut operation = json!({
        "operationId": route.name,
        "summary": route.summary.trim(),
        "description": format!("A key needs the access `{}`.", route.access),
        "responses": responses(route, generator),
    });
    if route.takes_json() {
        let is_required = !required.is_empty();
        let schema = json!({"type": "object", "properties": fields, "required": required, "additionalProperties": false});
        operation["requestBody"] =
            json!({"required": is_required, "content": {"application/json": {"schema": schema}}});
    } else {
        parameters.extend(in_the_query(fields, &required));
    }
    if route.manner == Manner::Import {
        operation["requestBody"] = json!({"content": {LINES: {"schema": {"type": "string"}}}});
    }
    let optional = |name, place, kind, description| json!({"name": name, "in": place, "description": description, "schema": {"type": kind}});
    parameters.extend(route.may_wait().then(|| optional("wait", "query", "boolean", WAIT)));
    if route.manner == Manner::Versioned {
        let is_write = route.method != Method::GET;
        let description = "An ETag. For a write, `*`: only if there is no such page.";
        let is_page = route.path().contains("/pages/");
        parameters
            .extend(is_page.then(|| optional("If-None-Match", "header", "string", description)));
        let description = "The ETag of the version that is to be changed.";
        parameters.extend(is_write.then(|| optional("If-Match", "header", "string", description)));
    }
    operation["parameters"] = parameters.into();
    operation
}

fn in_the_query(fields: Map<String, Value>, required: &[Value]) -> impl Iterator<Item = Value> {
    fields.into_iter().map(|(name, mut schema)| {
        // A query has no null.
        if let Some(plain) = schema["anyOf"].get(0).cloned() {
            schema = json!({"allOf": [plain], "description": schema["description"].as_str().unwrap_or_default()});
        }
        if let Some(keywords) = schema.as_object_mut() {
            keywords.retain(|_, value| !value.is_null());
        }
        if let Some(kind) = schema.get("type").and_then(|types| types.get(0)).cloned() {
            schema["type"] = kind;
        }
        if name == JSON_IN_A_QUERY {
            return json!({"name": name, "in": "query", "content": {"application/json": {"schema": schema}}});
        }
        json!({"name": name, "in": "query", "required": required.contains(&json!(name)), "schema": schema})
    })
}

fn responses(route: &Route, generator: &mut SchemaGenerator) -> Value {
    let reply = (route.reply_schema)(generator).to_value();
    let content = match route.manner {
        Manner::Export => json!({LINES: {"schema": {"type": "string"}}}),
        _ => json!({"application/json": {"schema": reply}}),
    };
    let mut responses = json!({
        "200": {"description": "Done.", "content": content},
        "default": {"$ref": "#/components/responses/Problem"},
    });
    if route.manner == Manner::Versioned {
        responses["200"]["headers"] = json!({"ETag": {"schema": {"type": "string"}}});
        if route.is::<ops::GetPage>() {
            responses["304"] = json!({"description": "It is still at that version."});
        }
    }
    responses
}
