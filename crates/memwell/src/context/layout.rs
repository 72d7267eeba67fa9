//! Fits lines into a budget. A template may spend any number of tokens on a line, so nothing is
//! estimated: lines are only ever taken after they have been rendered and counted.

use super::lines::{Line, TemplateInput};
use super::template::Template;
use crate::Result;
use crate::text::count_tokens;

/// After a line that doesn't fit, how often smaller ones are tried.
const ROUNDS: usize = 4;

/// A template's input, with the tokens of the text that it gives.
#[derive(Clone)]
pub(super) struct Layout<'a> {
    pub(super) template: &'a Template<'a>,
    pub(super) input: TemplateInput,
    pub(super) tokens: usize,
}

impl<'a> Layout<'a> {
    pub(super) fn new(template: &'a Template<'a>, input: TemplateInput) -> Result<Self> {
        Ok(Self { tokens: count_tokens(&template.render(&input)?), template, input })
    }

    pub(super) fn with(&self, change: impl FnOnce(&mut TemplateInput)) -> Result<Self> {
        let mut input = self.input.clone();
        change(&mut input);
        Self::new(self.template, input)
    }

    /// Makes the change if the whole then has at most `ceiling` tokens, and says whether it did.
    pub(super) fn try_to(
        &mut self,
        ceiling: usize,
        change: impl FnOnce(&mut TemplateInput),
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
        place: impl Fn(&mut TemplateInput, Vec<L>),
    ) -> Result<Vec<L>> {
        let mut taken = Vec::new();
        let mut left_out = Vec::new();
        for _ in 0..ROUNDS {
            let mut room = ceiling.saturating_sub(self.tokens);
            left_out.extend(waiting.extract_if(.., |line| line.item().tokens > room));
            let may_fit =
                |line: &&L| room.checked_sub(line.item().tokens).map(|r| room = r).is_some();
            let mut fitting = 0;
            let mut most = waiting.iter().take_while(may_fit).count();
            let mut count = most;
            while fitting < most {
                let lines = [&taken[..], &waiting[..count]].concat();
                match self.try_to(ceiling, |input| place(input, lines))? {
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
