//! The template that lays out a context.

use std::collections::HashSet;

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior};

use super::escape::Escaper;
use super::sheet::Sheet;
use crate::engine::Engine;
use crate::{ContextRequest, Error, Layer, Result};

const NAME: &str = "the template";
/// Ends a template's endless loop, and is far more than any context needs.
const FUEL: u64 = 20_000_000;

pub(super) struct Template<'a> {
    environment: Environment<'a>,
    variables: HashSet<String>,
    pub(super) escaper: Escaper,
}

impl<'a> Template<'a> {
    pub(super) fn new(_engine: &'a Engine, request: &'a ContextRequest) -> Result<Self> {
        let source = request.template.as_deref().unwrap_or(ContextRequest::TEMPLATE);
        let source = source.trim_start_matches('\u{FEFF}');
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        environment.set_syntax(syntax.map_err(fault)?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_fuel(Some(FUEL));
        environment.add_template(NAME, source).map_err(fault)?;
        let variables = environment.get_template(NAME).map_err(fault)?.undeclared_variables(false);
        let template = Self { environment, variables, escaper: Escaper::new(source) };
        match super::LAYERS.into_iter().any(|layer| template.has(layer)) {
            true => Ok(template),
            false => Err(fault("the template shows no layer, such as `blocks` or `memories`")),
        }
    }

    pub(super) fn has(&self, layer: Layer) -> bool {
        let names: &[&str] = match layer {
            Layer::Blocks => &["blocks"],
            Layer::Skills => &["skills"],
            Layer::Recall => &["memories"],
            Layer::Session => &["notes", "summary", "turns"],
            Layer::Nudge => &["nudge"],
        };
        names.iter().any(|name| self.variables.contains(*name))
    }

    pub(super) fn render(&self, sheet: &Sheet) -> Result<String> {
        let template = self.environment.get_template(NAME).map_err(fault)?;
        Ok(template.render(minijinja::value::Serde(sheet)).map_err(fault)?.trim().into())
    }
}

fn fault(error: impl std::fmt::Display) -> Error {
    Error::invalid(error).with_hint("`memwell context --print-template` shows one that works")
}
