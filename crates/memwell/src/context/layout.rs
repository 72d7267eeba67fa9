//! Fits lines into a budget. A template may spend any number of tokens on a line, so nothing is
//! estimated: a sheet is only ever taken after it has been rendered and counted.

use super::sheet::{Line, Sheet};
use super::template::Template;
use crate::Result;
use crate::text::count_tokens;

/// After a line that doesn't fit, how often smaller ones are tried.
const ROUNDS: usize = 4;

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
