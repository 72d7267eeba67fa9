//! Everything about facts.
//!
//! Only assertions are stored. `beliefs` works out the facts from them, a lane at a time, and `cache`
//! keeps that up to date. Every change goes through a `Revision`, which reads just the lanes that it needs.

mod beliefs;
mod cache;
pub(crate) mod carry_over;
mod claims;
mod clauses;
mod correcting;
mod describing;
mod entities;
pub(crate) mod erasing;
mod graph;
mod listing;
mod names;
mod nearest;
mod profile;
mod reading;
mod records;
mod revision;
mod rewording;
pub(crate) mod sourced_facts;
pub(crate) mod statement;
pub(crate) mod stating;
mod timeline;
mod vocabulary;
mod why;

pub(crate) use self::beliefs::{Beliefs, Moment};
pub(crate) use self::cache::{beliefs, beliefs_if_cached};
pub(crate) use self::claims::{Proposal, apply_proposals};
pub(crate) use self::clauses::{is_drawn_from, quoted_words, still_said};
pub(crate) use self::correcting::{withdraw, withdraw_drawn_from};
pub(crate) use self::listing::beliefs_around;
pub(crate) use self::names::{Names, name_of};
pub(crate) use self::nearest::Nearest;
pub(crate) use self::profile::PROFILE_FACTS;
pub(crate) use self::reading::{Extent, read, read_vocabulary};
pub(crate) use self::records::{LATEST, Lanes, Ledger};
pub(crate) use self::revision::Revision;
pub(crate) use self::timeline::{Lane, Span};
pub(crate) use self::vocabulary::Vocabulary;
