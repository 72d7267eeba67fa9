//! What is believed, as a pure function of what has been asserted. Nothing here does I/O.

mod assertion;
mod beliefs;
pub(crate) mod built_in;
mod key;
mod ledger;
mod names;
mod profile;
pub(crate) mod rewording;
mod timeline;
mod vocabulary;

pub(crate) use self::assertion::{Act, Assertion, Evidence, Name, Terms, Withdrawal, may_close};
pub(crate) use self::beliefs::{Beliefs, Moment};
pub(crate) use self::key::{Key, snake_case};
pub(crate) use self::ledger::{LATEST, Lanes, Ledger};
pub(crate) use self::names::{Merge, Names, name_of};
pub(crate) use self::profile::PROFILE_FACTS;
pub(crate) use self::timeline::{Entry, Lane, Span, Timeline};
pub(crate) use self::vocabulary::{Vocabulary, normalised};
