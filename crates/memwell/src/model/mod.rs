//! The vocabulary, as plain types. Nothing here does I/O.

mod browse;
mod checkpoint;
mod connection_string;
mod context;
mod decision;
mod defaults;
mod document;
mod dream;
mod fact;
mod feed;
mod filter;
mod guard;
mod id;
mod item;
mod key;
mod memory;
mod ontology;
mod page;
mod page_json;
mod predicate;
mod reply;
mod request;
mod review;
mod session;
mod skill;
mod time;
mod writer;

pub use browse::*;
pub use checkpoint::*;
pub use connection_string::ConnectionString;
pub use context::*;
pub use decision::*;
pub use document::*;
pub use dream::*;
pub use fact::*;
pub use feed::*;
pub use filter::{Comparison, Condition, Filter};
pub(crate) use guard::Clearance;
pub use guard::{
    Detector, Finding, GuardAction, GuardTest, Hold, Screening, Severity, explanation,
};
pub use id::{MemoryId, SpaceName};
pub(crate) use id::{Slot, SpaceId, random_bytes};
pub use item::*;
pub use key::*;
pub use memory::{Intent, Kind, Memory, Metadata, NewMemory, Role, Trust};
pub use ontology::*;
pub use page::*;
pub(crate) use predicate::MemoryTest;
pub use predicate::Predicate;
pub use reply::*;
pub use request::*;
pub use review::*;
pub use session::*;
pub use skill::*;
pub(crate) use time::DAY_MICROS;
pub use time::{TimeInput, Timestamp, Zone};
pub use writer::Writer;

/// Makes a type's JSON form its text form. The rest is what its schema says of that string.
macro_rules! serde_as_text {
    ($type:ident $(, $keyword:literal: $value:expr)*) => {
        $crate::model::serde_as_text!($type via |text: String| text.parse() $(, $keyword: $value)*);
    };
    ($type:ident via $parse:expr $(, $keyword:literal: $value:expr)*) => {
        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string" $(, $keyword: $value)*})
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let parsed = ($parse)(String::deserialize(from)?);
                parsed.map_err(|error: $crate::Error| serde::de::Error::custom(error))
            }
        }
    };
}
pub(crate) use serde_as_text;

/// Defines an enum whose variants go by the same word in the database, JSON and flags.
macro_rules! named_enum {
    (
        $(#[$doc:meta])*
        $type:ident as $noun:literal { $($(#[$note:meta])* $variant:ident = $word:literal,)+ }
    ) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $type { $($(#[$note])* $variant,)+ }

        impl $type {
            /// Its name in JSON and on the command line.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                $(if word.eq_ignore_ascii_case($word) { return Ok(Self::$variant); })+
                let known = [$($word),+].join(", ");
                let word = $crate::error::quoted(word);
                Err($crate::Error::invalid(format!("{word} is not a {} (one of {known})", $noun)))
            }
        }

        $crate::model::serde_as_text!($type, "enum": [$($word),+].as_slice());
    };
}
pub(crate) use named_enum;
