//! The vocabulary, as plain types.

mod assertion;
mod author;
mod body;
mod browse;
mod builders;
pub(crate) mod built_in;
mod checkpoint;
pub(crate) mod clause;
mod connection_string;
mod context;
mod decision;
mod defaults;
mod document;
mod dream;
pub(crate) mod error;
mod error_detail;
mod event;
mod fact;
mod feed;
mod filter;
mod guard;
mod id;
mod item;
mod key;
mod limits;
mod memory;
mod model;
mod name_key;
mod ontology;
mod page;
mod page_json;
pub(crate) mod page_names;
mod paging;
mod predicate;
mod profile;
pub(crate) mod purpose;
mod reply;
mod request;
mod review;
mod session;
mod skill;
mod skill_file;
mod slot;
mod time;
mod vectors;
mod writer;

pub(crate) use self::assertion::{
    Act, Assertion, Evidence, Merge, Name, Terms, Withdrawal, may_close,
};
pub(crate) use self::author::{Author, attributed, mistakes_for_the_user};
pub(crate) use self::body::Body;
pub use self::browse::*;
pub use self::checkpoint::*;
pub use self::connection_string::ConnectionString;
pub use self::context::*;
pub use self::decision::*;
pub use self::document::*;
pub use self::dream::*;
pub use self::error::{Error, ErrorKind, Result};
pub use self::error_detail::{ErrorDetail, Missing};
pub use self::event::Event;
pub use self::fact::*;
pub use self::feed::*;
pub use self::filter::{Comparison, Condition, Filter};
pub(crate) use self::guard::Clearance;
pub use self::guard::{
    Detector, Finding, GuardAction, GuardTest, Hold, Screening, Severity, explanation,
};
pub use self::id::{MemoryId, SpaceName};
pub(crate) use self::id::{Slot, SpaceId, random_bytes};
pub use self::item::*;
pub use self::key::*;
pub use self::limits::Limits;
pub(crate) use self::limits::{
    check_size, validate_content, validate_depth, validate_label, validate_labels, without_nul,
};
pub(crate) use self::memory::DEFAULT_SOURCE;
pub use self::memory::{Intent, Kind, Memory, Metadata, NewMemory, Role, Trust};
pub use self::model::Model;
pub(crate) use self::name_key::{NameKey, snake_case};
pub use self::ontology::*;
pub use self::page::*;
pub use self::paging::Paging;
pub(crate) use self::predicate::MemoryTest;
pub use self::predicate::Predicate;
pub use self::profile::*;
pub use self::reply::*;
pub use self::request::*;
pub use self::review::*;
pub use self::session::*;
pub use self::skill::*;
pub(crate) use self::skill_file::SkillFile;
pub(crate) use self::slot::{segment_of, segments_before, slots_in_segment};
pub(crate) use self::time::DAY_MICROS;
pub use self::time::{TimeInput, Timestamp, Zone};
pub(crate) use self::vectors::{Quantized, TextVectors};
pub use self::writer::Writer;

/// Makes a type's JSON form its text form. The rest is what its schema says of that string.
macro_rules! serde_as_text {
    ($type:ident $(, $keyword:literal: $value:expr)*) => {
        $crate::types::serde_as_text!($type via |text: String| text.parse() $(, $keyword: $value)*);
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
                let word = $crate::types::error::quoted(word);
                Err($crate::Error::invalid(format!("{word} is not a {} (one of {known})", $noun)))
            }
        }

        $crate::types::serde_as_text!($type, "enum": [$($word),+].as_slice());
    };
}
pub(crate) use named_enum;
