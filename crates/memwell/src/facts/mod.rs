//! What is believed, as a pure function of what has been asserted.

pub(crate) mod built_in;
