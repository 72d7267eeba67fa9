//! The programs that setup connects Memwell to.

use clap::ValueEnum;
use serde::Serialize;

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Host {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Codex,
    Openclaw,
    Hermes,
}

impl Host {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Cursor => "Cursor",
            Self::Codex => "Codex",
            Self::Openclaw => "OpenClaw",
            Self::Hermes => "Hermes",
        }
    }

    pub(super) fn starts_servers_in_the_project(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Codex)
    }

    /// Whether the host gets a plug-in, which can call a running server too.
    pub(super) fn takes_a_plugin(self) -> bool {
        matches!(self, Self::Openclaw | Self::Hermes)
    }
}
