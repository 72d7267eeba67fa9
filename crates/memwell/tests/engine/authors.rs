//! Whose words "I" stands for.
