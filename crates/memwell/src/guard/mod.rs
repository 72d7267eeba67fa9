//! The guard: detectors find, and a policy decides. All of it is pure; the unit of work gives it
//! what only the store knows.

mod detectors;
mod glob;
mod policy;
mod reading;
mod screen;

pub(crate) use self::detectors::wording;
pub use self::detectors::wordings;
pub use self::policy::GuardPolicy;
pub(crate) use self::screen::{Screen, keys_of, keys_of_fact, redacted};
