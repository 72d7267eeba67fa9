//! The flags that go with the readers' errors and assumptions.

use memwell_formats::records::Assumption;
use memwell_formats::{Error, ErrorDetail};

use crate::failure::Failure;

pub(super) fn with_flag(mut error: Error) -> Failure {
    if let (Some(hint), Some(detail)) = (&mut error.hint, error.detail) {
        *hint = match detail {
            ErrorDetail::WrongEncoding => format!("{hint}, or name its encoding with --encoding"),
            ErrorDetail::NoTextColumn => format!("{hint}, or name it with --column text=HEADING"),
            ErrorDetail::UnknownColumn => format!("with --column, {hint}"),
            ErrorDetail::AmbiguousDate { orders } => {
                format!("import with --date-order {orders}, or {hint}")
            }
        };
    }
    error.into()
}

pub(super) fn note_on(assumption: &Assumption) -> String {
    match assumption {
        Assumption::Encoding(guess) => format!(
            "the file isn't UTF-8, and was read as {} by a guess; if its text looks wrong, \
             forget it with --no-tombstones, and import it with --encoding",
            guess.name()
        ),
        Assumption::PresentTime { heading } => format!(
            "its rows get the present time; if they were said at those in `{heading}`, forget it \
             with --no-tombstones, and import it with --column 'at={heading}'"
        ),
        Assumption::SharedSpace { users } => format!(
            "it has the memories of several users ({users}), which now share a space; \
             to keep them apart, import each with --user and --space"
        ),
    }
}
