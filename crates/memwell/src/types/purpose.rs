//! What a summary is of. It is public as a part of `policy`.

use super::named_enum;

named_enum! {
    /// What a summary is of. The summary has this as its tag.
    Purpose as "purpose" {
        /// A conversation's messages.
        Session = "session",
        /// A document's passages.
        Document = "document",
        /// The current facts about the user.
        Profile = "profile",
        /// A session's older turns, for the model to go on without them.
        Compaction = "compaction",
    }
}
