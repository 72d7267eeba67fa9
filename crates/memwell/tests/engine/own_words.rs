//! What people type in their own space, and the secrets in it.
