//! What `--compare` sets side by side: what each keeps of a history, and what it recalls.

use std::borrow::Cow;
use std::sync::Arc;

use clap::ValueEnum;
use memwell::policy::{Heuristic, KeepAll, LlmSettings, MemoryPolicy};
use memwell::{Kind, NewMemory, Result, Zone};
use memwell_text::count_tokens;

use crate::invalid;
use crate::store::PolicyVariant;

/// A policy or a baseline in a comparison.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[allow(missing_docs, reason = "they would turn the command's help into its long form")]
pub enum Contender {
    KeepAll,
    Long,
    Recent,
    Heuristic,
    Llm,
}

impl Contender {
    pub(super) fn variant(self, llm: Option<&LlmSettings>, share: f64) -> Result<PolicyVariant> {
        Ok(match self {
            Self::KeepAll => PolicyVariant::new(Arc::new(KeepAll), KeepAll.name()),
            Self::Long => PolicyVariant::new(Arc::new(KeepAll), format!("long {share}")),
            Self::Recent => PolicyVariant::new(Arc::new(KeepAll), format!("recent {share}")),
            Self::Heuristic => PolicyVariant::new(Arc::new(Heuristic), Heuristic.name()),
            Self::Llm => PolicyVariant::llm(
                llm.cloned()
                    .ok_or_else(|| invalid("the llm policy has no settings", "give them"))?,
            )?,
        })
    }

    /// Each row's name, and the kinds that it recalls. They share one space.
    pub(super) fn rows(self) -> &'static [(&'static str, &'static [Kind])] {
        const BOTH: &[Kind] = &[Kind::Message, Kind::Fact];
        match self {
            Self::KeepAll => &[("keep-all", &[Kind::Message])],
            Self::Long => &[("long", &[Kind::Message])],
            Self::Recent => &[("recent", &[Kind::Message])],
            Self::Heuristic => &[("heuristic", BOTH), ("heuristic-facts", &[Kind::Fact])],
            Self::Llm => &[("llm", BOTH), ("llm-facts", &[Kind::Fact])],
        }
    }

    /// A baseline's `share` is of tokens and not of messages, so that both store as much.
    pub(super) fn kept<'a>(
        self,
        messages: &'a [NewMemory],
        share: f64,
        zone: &Zone,
    ) -> Result<Cow<'a, [NewMemory]>> {
        if !matches!(self, Self::Long | Self::Recent) {
            return Ok(messages.into());
        }
        let mut ranked = Vec::new();
        for (place, message) in messages.iter().enumerate() {
            let tokens = count_tokens(&message.text);
            let merit = match (self, message.at) {
                (Self::Long, _) => tokens as i64,
                (_, Some(at)) => at.resolve(zone)?.unix_micros(),
                // It is stored as said now.
                (_, None) => i64::MAX,
            };
            ranked.push((merit, place, tokens));
        }
        ranked.sort_unstable();
        let mut room = share * ranked.iter().map(|(.., tokens)| *tokens as f64).sum::<f64>();
        let mut places = Vec::new();
        while let Some((_, place, tokens)) = ranked.pop().filter(|_| room > 0.0) {
            places.push(place);
            room -= tokens as f64;
        }
        places.sort_unstable();
        Ok(places.into_iter().map(|place| messages[place].clone()).collect())
    }
}
