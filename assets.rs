//! The files from outside `crates/` that are built into Memwell's binary. A package can hold only
//! what lies below its manifest, so this one stands at the root of the repository.
//!
//! This crate is a part of Memwell and changes with it. Programs should use the `memwell` crate.

/// A plug-in's files: each one's path in the plug-in's folder, and its text.
pub type Files = &'static [(&'static str, &'static str)];

macro_rules! files {
    ($($from:literal as $to:literal: $($name:literal)+;)+) => {
        &[$($((concat!($to, $name), include_str!(concat!($from, $name)))),+),+]
    };
}

/// The plug-in for OpenClaw.
pub const OPENCLAW: Files = files! {
    "integrations/openclaw/" as "": "package.json" "openclaw.plugin.json" "groups.ts" "index.ts" "server.ts" "tools.ts" "turns.ts";
};

/// The plug-in for Hermes, with its copy of the Python client.
pub const HERMES: Files = files! {
    "integrations/hermes/" as "": "__init__.py" "plugin.yaml";
    "python/memwell/" as "memwell/":
        "__init__.py" "_async_client.py" "_chat.py" "_client.py" "_connection.py" "_errors.py" "_server.py" "types.py";
};

/// The conversation that `memwell demo` imports.
pub const DEMO_CONVERSATION: &str = include_str!("examples/conversation.jsonl");

/// The skill that `memwell demo` stores.
pub const DEMO_SKILL: &str = include_str!("examples/cut-release/SKILL.md");
