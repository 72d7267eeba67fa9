//! The guard on reads. It looks at what was stored under another policy, and changes only the copy.

use super::{GuardPolicy, Screen, keys_of_fact};
use crate::types::Clearance;
use crate::{Entity, Fact, GuardAction, Memory, Page, Step, Trust};

impl GuardPolicy {
    pub(crate) fn has_cleared(&self, clearance: Clearance) -> bool {
        clearance.policy == self.fingerprint
    }

    pub(crate) fn screen_of(&self, memory: &Memory) -> Screen<'_> {
        Screen::of_memory(self, memory).released(memory.clearance.is_released)
    }

    /// Redacts the memory, marks it if it must be quoted, and says whether it may be shown.
    pub(crate) fn passes(&self, memory: &mut Memory) -> bool {
        if self.has_cleared(memory.clearance) {
            return true;
        }
        let mut screen = self.screen_of(memory);
        screen.memory(memory);
        if !memory.is_quoted_by_guard() {
            let quotes = screen.findings().iter().filter(|it| it.action == GuardAction::Quote);
            memory.findings.extend(quotes.cloned());
        }
        !screen.holds()
    }

    /// Redacts the page, and says whether it may be shown.
    pub(crate) fn passes_page(&self, page: &mut Page) -> bool {
        self.has_cleared(page.clearance) || {
            let screen = Screen::new(self, page.trust, vec![page.name.clone()]);
            let mut screen = screen.released(page.clearance.is_released);
            screen.text(&mut page.text);
            page.settings.description.iter_mut().for_each(|text| screen.text(text));
            !screen.holds()
        }
    }

    pub(crate) fn redacted_fact(&self, mut fact: Fact) -> Fact {
        self.passes_fact(&mut fact, true);
        fact
    }

    pub(crate) fn redacted_entity(&self, mut entity: Entity) -> Entity {
        let names = entity.aliases.iter_mut().chain([&mut entity.name]);
        names.for_each(|name| *name = self.without_secrets(name));
        entity
    }

    pub(crate) fn redacted_step(&self, step: Step) -> Step {
        let quote = step.quote.map(|quote| self.without_secrets(&quote));
        Step { text: self.without_secrets(&step.text), quote, ..step }
    }

    /// Redacts the fact, and says whether it may be shown.
    pub(crate) fn passes_fact(&self, fact: &mut Fact, is_released: bool) -> bool {
        let keys = keys_of_fact([&*fact.subject], fact.relation.as_deref());
        let mut screen = Screen::new(self, fact.trust, keys).released(is_released);
        let Fact { subject, relation, object, text, .. } = fact;
        screen.parts(relation.as_deref(), object.as_mut(), [subject, text]);
        !screen.holds()
    }

    /// For a text that is sent elsewhere, or compared with what was stored.
    pub(crate) fn without_secrets(&self, text: &str) -> String {
        super::redacted(text, &Screen::new(self, Trust::User, Vec::new()).secrets(text), 0)
    }
}
