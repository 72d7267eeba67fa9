//! Where each host keeps its user's configuration.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Serialize;

use super::files::{absolute, unusable};
use super::part::Part;
use crate::failure::{Failure, Result};
use crate::settings::variable;

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Host {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Codex,
}

impl Host {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Cursor => "Cursor",
            Self::Codex => "Codex",
        }
    }

    pub(super) fn starts_servers_in_the_project(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Codex)
    }

    pub(super) fn files(self) -> Result<Vec<(PathBuf, Part)>> {
        Ok(match self {
            Self::ClaudeCode => {
                let folder = folder_in("CLAUDE_CONFIG_DIR", ".claude")?;
                // Early versions' file, which is still preferred where it exists.
                let mut servers = folder.join(".config.json");
                if !servers.exists() {
                    servers = folder_in("CLAUDE_CONFIG_DIR", "")?.join(".claude.json");
                }
                vec![(servers, Part::Server), (folder.join("settings.json"), Part::Hooks)]
            }
            Self::ClaudeDesktop => {
                vec![(desktop_folder()?.join("claude_desktop_config.json"), Part::Server)]
            }
            Self::Cursor => vec![(home()?.join(".cursor").join("mcp.json"), Part::Server)],
            Self::Codex => {
                vec![(folder_in("CODEX_HOME", ".codex")?.join("config.toml"), Part::CodexServer)]
            }
        })
    }
}

fn desktop_folder() -> Result<PathBuf> {
    let base = if cfg!(target_os = "macos") {
        home()?.join("Library/Application Support")
    } else if cfg!(windows) {
        let packages = folder_in("LOCALAPPDATA", r"AppData\Local")?.join("Packages");
        if let Some(folder) = packaged_desktop_folder(&packages)? {
            return Ok(folder);
        }
        folder_in("APPDATA", r"AppData\Roaming")?
    } else {
        folder_in("XDG_CONFIG_HOME", ".config")?
    };
    Ok(base.join("Claude"))
}

/// Windows gives an app installed as an MSIX package its own copy of `%APPDATA%`.
fn packaged_desktop_folder(packages: &Path) -> Result<Option<PathBuf>> {
    if !packages.is_dir() {
        return Ok(None);
    }
    for package in packages.read_dir().map_err(unusable(packages))? {
        let package = package.map_err(unusable(packages))?;
        let folder = package.path().join("LocalCache").join("Roaming").join("Claude");
        if package.file_name().to_string_lossy().starts_with("Claude_") && folder.is_dir() {
            return Ok(Some(folder));
        }
    }
    Ok(None)
}

fn folder_in(name: &str, otherwise_in_home: &str) -> Result<PathBuf> {
    match variable(name)? {
        Some(folder) => absolute(Path::new(&folder)),
        None => Ok(home()?.join(otherwise_in_home)),
    }
}

fn home() -> Result<PathBuf> {
    let home = std::env::home_dir().filter(|home| home.is_absolute());
    home.ok_or_else(|| Failure::new("there is no home folder", "set HOME to its absolute path"))
}
