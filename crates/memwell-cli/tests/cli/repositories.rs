//! Each repository's history stays its own.
