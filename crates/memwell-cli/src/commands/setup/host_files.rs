//! Where each host keeps its user's configuration.

use std::path::{Path, PathBuf};

use super::entry::SERVER_NAME;
use super::files::{absolute, read, unusable};
use super::host::Host;
use super::part::Part;
use super::values;
use crate::environment::variable;
use crate::failure::{Failure, Result};

impl Host {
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
            Self::Openclaw => {
                let folder = openclaw_folder()?;
                let config =
                    variable("OPENCLAW_CONFIG_PATH")?.map(|path| absolute(Path::new(&path)));
                let config = config.unwrap_or(Ok(folder.join("openclaw.json")))?;
                let mut files = plugin(&folder.join("extensions"), memwell_assets::OPENCLAW);
                files.push((config, Part::Values(values::OPENCLAW)));
                files
            }
            Self::Hermes => {
                let folder = hermes_folder()?;
                let mut files = plugin(&folder.join("plugins"), memwell_assets::HERMES);
                files.extend(plugin(
                    &folder.join("plugins"),
                    &[("tools.json", memwell_server::mcp::TOOLS_JSON)],
                ));
                let settings = folder.join("plugins").join(SERVER_NAME).join("settings.json");
                files.push((settings, Part::Values(values::PLUGIN)));
                files.push((folder.join("config.yaml"), Part::HermesProvider));
                files
            }
        })
    }
}

fn plugin(among: &Path, files: memwell_assets::Files) -> Vec<(PathBuf, Part)> {
    files
        .iter()
        .map(|(name, text)| (among.join(SERVER_NAME).join(name), Part::Whole(text)))
        .collect()
}

/// The folder of Hermes's profile that is in use.
fn hermes_folder() -> Result<PathBuf> {
    let usual = if cfg!(windows) { r"AppData\Local\hermes" } else { ".hermes" };
    let root = folder_in("HERMES_HOME", usual)?;
    let active = read(&root.join("active_profile"))?.unwrap_or_default();
    let profile = root.join("profiles").join(active.trim());
    Ok(if !active.trim().is_empty() && profile.is_dir() { profile } else { root })
}

fn openclaw_folder() -> Result<PathBuf> {
    if let Some(folder) = variable("OPENCLAW_STATE_DIR")? {
        return absolute(Path::new(&folder));
    }
    let profile = variable("OPENCLAW_PROFILE")?.filter(|name| name != "default");
    let name = profile.map_or(".openclaw".into(), |name| format!(".openclaw-{name}"));
    Ok(folder_in("OPENCLAW_HOME", "")?.join(name))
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
