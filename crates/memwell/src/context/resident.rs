//! The resident layers. They depend on the pages, the profile's facts and the budget, and never on
//! the turn.

use super::Assembly;
use super::layout::Layout;
use super::lines::{Line, PageLine};
use crate::pages::profile::ProfileView;
use crate::{Layer, Page, PageKind, Result, Trust, ledger, pages};

/// About what the template puts around a block.
const FRAME_TOKENS: usize = 60;
/// Enough for an allergy and a medicine.
const VITAL_TOKENS: usize = 80;

impl Assembly<'_> {
    /// A block is shown whole or not at all: half an instruction can mean its opposite.
    pub(super) fn add_blocks(&mut self, layout: &mut Layout) -> Result<()> {
        let blocks = self.pages(Layer::Blocks, PageKind::Block)?;
        let budget = self.budget;
        let all = layout.with(|input| input.blocks.clone_from(&blocks))?;
        if all.tokens <= budget {
            *layout = all;
            return Ok(());
        }
        let labels = |lines: &[PageLine]| lines.iter().map(|line| line.label.clone()).collect();
        // Room for naming them all is set aside first.
        layout.try_to(budget / 2, |input| input.blocks_left_out = labels(&blocks))?;
        let mut left_out = Vec::new();
        for block in blocks {
            if !layout.try_to(budget, |input| input.blocks.push(block.clone()))? {
                left_out.push(block);
            }
        }
        let missing: Vec<String> = labels(&left_out);
        if !layout.try_to(budget, |input| input.blocks_left_out.clone_from(&missing))? {
            layout.try_to(budget, |input| input.blocks_left_out.clear())?;
        }
        self.context.warnings.push(format!(
            "the resident blocks alone need {} tokens, over the budget of {budget}; left out: {}",
            all.tokens,
            missing.join(", ")
        ));
        self.leave_out(left_out.iter().map(Line::item));
        Ok(())
    }

    pub(super) fn add_skills(&mut self, layout: &mut Layout) -> Result<()> {
        let skills = self.pages(Layer::Skills, PageKind::Skill)?;
        let ceiling = layout.tokens + (self.budget - layout.tokens) / self.parts();
        let left_out = layout.fill(ceiling, skills, |input, skills| input.skills = skills)?;
        self.leave_out(left_out.iter().map(Line::item));
        Ok(())
    }

    /// The profile takes a third of the budget, and the skills a third of what the blocks leave,
    /// unless nothing else is asked for.
    fn parts(&self) -> usize {
        if self.wants(Layer::Recall) || self.wants(Layer::Session) { 3 } else { 1 }
    }

    /// Its frame counts against its share, unless that would leave no room for what bears on safety.
    fn tokens_for_the_profile(&self) -> usize {
        let share = self.budget / self.parts();
        let tokens = share.saturating_sub(FRAME_TOKENS).max(share.min(VITAL_TOKENS));
        tokens.min(self.budget.saturating_sub(FRAME_TOKENS))
    }

    /// A layer's pages: the owner's first, so that no agent can crowd them out, and dreaming's last. Then space by
    /// space, by name.
    fn pages(&self, layer: Layer, kind: PageKind) -> Result<Vec<PageLine>> {
        let mut lines = Vec::new();
        for renderer in self.renderers.iter().filter(|_| self.wants(layer)) {
            let space = renderer.space;
            let store = &self.engine.store;
            let beliefs = match kind {
                PageKind::Block => ledger::beliefs_if_cached(self.engine, space)?,
                _ => None,
            };
            let view = ProfileView {
                beliefs: beliefs.as_deref(),
                now: self.request.now.map(|now| now.resolve(&space.zone)).transpose()?,
                most_tokens: Some(self.tokens_for_the_profile()),
            };
            let pages = store.read(|tx| pages::visible(self.engine, tx, space, kind, view))?;
            let pages = pages.iter().filter(|page| {
                page.is_for(self.request.agent.as_deref())
                    && !(page.generated && page.text.is_empty())
            });
            let rank = |page: &Page| {
                let is_owners = page.trust == Trust::Owner;
                (!page.settings.read_only, !is_owners, page.generated)
            };
            lines.extend(pages.map(|page| (rank(page), renderer.page(layer, page))));
        }
        lines.sort_by_key(|(rank, _)| *rank);
        Ok(lines.into_iter().map(|(_, line)| line).collect())
    }
}
