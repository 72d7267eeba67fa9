//! The template that lays out a context.
//!
//! A template is a program. Its fuel ends a loop, but not a value that is nested too deeply for the
//! stack, that contains itself, or that repeats a long text a million times: the engine prints or
//! frees such a value in one step. So a user's template runs in a process of its own.

mod process;

use std::collections::HashSet;

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use self::process::Process;
use super::lines::TemplateInput;
use crate::engine::Engine;
use crate::text::Escaper;
use crate::{ContextRequest, Error, ErrorDetail, Layer, Result};

const NAME: &str = "the template";
const MOST_SOURCE_BYTES: usize = 64 << 10;

pub(super) struct Template<'a> {
    engine: &'a Engine,
    runner: Runner<'a>,
    variables: HashSet<String>,
    pub(super) escaper: Escaper,
}

enum Runner<'a> {
    Here(Box<Program<'a>>),
    Apart(Process),
}

impl<'a> Template<'a> {
    pub(super) fn new(engine: &'a Engine, request: &'a ContextRequest) -> Result<Self> {
        let source = request.template.as_deref().unwrap_or(ContextRequest::TEMPLATE);
        if source.len() > MOST_SOURCE_BYTES {
            return Err(fault(format!(
                "the template is over the limit of {MOST_SOURCE_BYTES} bytes"
            )));
        }
        let (runner, variables) = match &engine.options.template_process {
            Some((program, argument)) if source != ContextRequest::TEMPLATE => {
                let process = Process::start(program, argument)?;
                let variables = process.ask(source)?;
                (Runner::Apart(process), variables)
            }
            _ => {
                let program = Program::compile(source)?;
                let variables = program.variables()?;
                (Runner::Here(program.into()), variables)
            }
        };
        let template = Self { engine, runner, variables, escaper: Escaper::new(source) };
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

    pub(super) fn render(&self, input: &TemplateInput) -> Result<String> {
        self.engine.store.expect_not_cancelled()?;
        match &self.runner {
            Runner::Here(program) => program.render(input),
            Runner::Apart(process) => process.ask(input),
        }
    }
}

/// A compiled template.
struct Program<'a>(Environment<'a>);

impl<'a> Program<'a> {
    /// Ends an endless loop, and is far more than any context needs.
    const FUEL: u64 = 20_000_000;

    fn compile(source: &'a str) -> Result<Self> {
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        environment.set_syntax(syntax.map_err(fault)?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_fuel(Some(Self::FUEL));
        environment.add_template(NAME, source).map_err(fault)?;
        Ok(Self(environment))
    }

    fn variables(&self) -> Result<HashSet<String>> {
        Ok(self.0.get_template(NAME).map_err(fault)?.undeclared_variables(false))
    }

    fn render(&self, input: &impl Serialize) -> Result<String> {
        let template = self.0.get_template(NAME).map_err(fault)?;
        Ok(template.render(minijinja::value::Serde(input)).map_err(fault)?.trim().into())
    }
}

fn fault(error: impl std::fmt::Display) -> Error {
    Error::invalid(error)
        .with_hint("start from the template that ships")
        .with_detail(ErrorDetail::InvalidTemplate)
}
