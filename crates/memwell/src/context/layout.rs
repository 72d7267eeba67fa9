//! Fits lines into a budget. A template may spend any number of tokens on a line, so nothing is
//! estimated: a sheet is only ever taken after it has been rendered and counted.

use std::collections::HashSet;

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior};

use super::escape::Escaper;
use super::sheet::{Line, Sheet};
use crate::text::count_tokens;
use crate::{Error, Layer, Result};

const NAME: &str = "the template";
/// Ends a template's endless loop, and is far more than any context needs.
const FUEL: u64 = 20_000_000;
/// After a line that doesn't fit, how often smaller ones are tried.
const ROUNDS: usize = 4;

pub(super) struct Template<'a> {
    environment: Environment<'a>,
    variables: HashSet<String>,
    pub(super) escaper: Escaper,
}

impl<'a> Template<'a> {
    pub(super) fn new(source: &'a str) -> Result<Self> {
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

/// A sheet, with what it counts to.
#[derive(Clone)]
pub(super) struct Layout<'a> {
    pub(super) template: &'a Template<'a>,
    pub(super) sheet: Sheet,
    pub(super) tokens: usize,
}

impl<'a> Layout<'a> {
    pub(super) fn new(template: &'a Template<'a>, sheet: Sheet) -> Result<Self> {
        Ok(Self { tokens: count_tokens(&template.render(&sheet)?), template, sheet })
    }

    pub(super) fn with(&self, change: impl FnOnce(&mut Sheet)) -> Result<Self> {
        let mut sheet = self.sheet.clone();
        change(&mut sheet);
        Self::new(self.template, sheet)
    }

    /// Makes the change if the whole then has at most `ceiling` tokens, and says whether it did.
    pub(super) fn try_to(
        &mut self,
        ceiling: usize,
        change: impl FnOnce(&mut Sheet),
    ) -> Result<bool> {
        let changed = self.with(change)?;
        let fits = changed.tokens <= ceiling;
        if fits {
            *self = changed;
        }
        Ok(fits)
    }

    /// Takes as many lines as fit, the first ones first, and returns the others. `place` gets all
    /// that are taken.
    pub(super) fn fill<L: Line>(
        &mut self,
        ceiling: usize,
        mut waiting: Vec<L>,
        place: impl Fn(&mut Sheet, Vec<L>),
    ) -> Result<Vec<L>> {
        let (mut taken, mut left_out) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            let mut room = ceiling.saturating_sub(self.tokens);
            left_out.extend(waiting.extract_if(.., |line| line.item().tokens > room));
            let may_fit =
                |line: &&L| room.checked_sub(line.item().tokens).map(|r| room = r).is_some();
            let (mut fitting, mut most) = (0, waiting.iter().take_while(may_fit).count());
            let mut count = most;
            while fitting < most {
                let lines = [&taken[..], &waiting[..count]].concat();
                match self.try_to(ceiling, |sheet| place(sheet, lines))? {
                    true => fitting = count,
                    false => most = count - 1,
                }
                count = (fitting + most).div_ceil(2);
            }
            taken.extend(waiting.drain(..fitting));
            left_out.extend(waiting.drain(..waiting.len().min(1)));
        }
        left_out.extend(waiting);
        Ok(left_out)
    }
}
