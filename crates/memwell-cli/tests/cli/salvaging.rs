//! Saving what is left of a damaged store.
