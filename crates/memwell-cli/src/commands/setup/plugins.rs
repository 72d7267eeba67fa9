//! The files of the plug-ins, which are built into the binary so that they always fit it.

macro_rules! files {
    ($($from:literal as $to:literal: $($name:literal)+;)+) => {
        &[$($((concat!($to, $name), include_str!(concat!("../../../../../", $from, $name)))),+),+]
    };
}

/// Each with its path in the plug-in's folder.
pub(super) type Files = &'static [(&'static str, &'static str)];

pub(super) const OPENCLAW: Files = files! {
    "integrations/openclaw/" as "": "package.json" "openclaw.plugin.json" "groups.ts" "index.ts" "server.ts" "tools.ts" "turns.ts";
};

pub(super) const HERMES: Files = files! {
    "integrations/hermes/" as "": "__init__.py" "plugin.yaml";
    "crates/memwell-server/src/mcp/" as "": "tools.json";
    "python/memwell/" as "memwell/":
        "__init__.py" "_async_client.py" "_chat.py" "_client.py" "_connection.py" "_errors.py" "_server.py" "types.py";
};
