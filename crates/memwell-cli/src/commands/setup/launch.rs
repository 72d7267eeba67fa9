//! The command lines that a host is to run.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use memwell::Model;

use super::files::absolute;
use super::host::Host;
use crate::environment::variable;
use crate::failure::{Failure, Result, Status};
use crate::flags::GlobalFlags;
use crate::settings::{Settings, guard_preset, not_through_a_server};

/// A host doesn't inherit the user's shell, so these settings go on its command lines.
pub(super) const CARRIED_FLAGS: [&str; 7] =
    ["--db", "--space", "--model", "--policy", "--guard", "--as", "--config"];

pub(super) struct Launch {
    pub(super) binary: String,
    pub(super) server_args: Vec<String>,
    /// The hook's command line, quoted for a POSIX shell.
    pub(super) hook_command: String,
    /// The flags that a plug-in starts the binary with, unless it calls a server at `url`.
    pub(super) flags: Vec<String>,
    pub(super) url: Option<String>,
    pub(super) space: Option<String>,
}

impl Launch {
    pub(super) fn new(host: Host, flags: GlobalFlags) -> Result<Self> {
        let binary = std::env::current_exe().map_err(|error| {
            Failure::new(format!("can't find this binary: {error}"), "run it by its full path")
        })?;
        let space = flags.space.as_ref().map(ToString::to_string).or(variable("MEMWELL_SPACE")?);
        let binary = absolute_text(&binary)?;
        let (carried, url) = carried(host, flags)?;
        let mut server_args = vec!["mcp".to_owned()];
        server_args.extend(host.starts_servers_in_the_project().then(|| "--repository".into()));
        server_args.extend(carried.iter().cloned());

        // With slashes, a plain Windows path needs no quotes, and suits PowerShell as well as bash.
        let program = if cfg!(windows) { binary.replace('\\', "/") } else { binary.clone() };
        let words = [&program, "hook"].into_iter().chain(carried.iter().map(String::as_str));
        let hook_command = shlex::try_join(words)
            .map_err(|error| Failure::new(error, "take that character out of the settings"))?;
        Ok(Self { binary, server_args, hook_command, flags: carried, url, space })
    }
}

/// The settings to carry to the host as flags, and the URL of a running server if one is named.
fn carried(host: Host, flags: GlobalFlags) -> Result<(Vec<String>, Option<String>)> {
    let given = |flag: Option<String>, name| flag.map_or_else(|| variable(name), |f| Ok(Some(f)));
    let db = given(flags.db.clone(), "MEMWELL_DB")?.map(|db| store(&db)).transpose()?;
    let space = given(flags.space.as_ref().map(ToString::to_string), "MEMWELL_SPACE")?;
    // A plug-in has it as a setting of its own.
    let space = space.filter(|_| !host.takes_a_plugin());
    let model = given(flags.model.clone(), "MEMWELL_MODEL")?;
    let policy = flags.policy.and_then(|policy| policy.to_possible_value());
    // The variable may be in any case, but the flag may not.
    let policy = given(policy.map(|policy| policy.get_name().into()), "MEMWELL_POLICY")?
        .map(|name| name.to_lowercase());
    let guard = given(flags.guard.clone(), "MEMWELL_GUARD")?;
    let guard =
        guard
            .map(|name| {
                if guard_preset(&name).is_some() {
                    Ok(name)
                } else {
                    absolute_text(Path::new(&name))
                }
            })
            .transpose()?;
    let writer = given(flags.as_writer.as_ref().map(ToString::to_string), "MEMWELL_WRITER")?;
    let config = flags.config.clone().or(variable("MEMWELL_CONFIG")?.map(PathBuf::from));
    let config = config.as_deref().map(absolute_text).transpose()?;

    // A bad setting is better found now than in a host's log. A model's folder is absolute here.
    let settings = Settings::resolve(flags)?;
    if settings.url.is_some() && !host.takes_a_plugin() {
        return Err(not_through_a_server("setup"));
    }
    let resolved = settings.options.model;
    let model = model.and(resolved.as_ref().map(Model::to_string));

    let values = CARRIED_FLAGS.into_iter().zip([db, space, model, policy, guard, writer, config]);
    let words = values.flat_map(|(flag, value)| match value {
        Some(value) if value.starts_with('-') => vec![format!("{flag}={value}")],
        Some(value) => vec![flag.into(), value],
        None => Vec::new(),
    });
    Ok((words.collect(), settings.url))
}

fn store(db: &str) -> Result<String> {
    let refusal = match db.split_once("://") {
        _ if holds_password(db) => Failure::new(
            "the database's URL holds a password, which a command line would show to every user",
            "put the URL in Memwell's config file as `db`, and run setup without --db or MEMWELL_DB",
        ),
        _ if memwell::ConnectionString::is_one(db) => return Ok(db.into()),
        None if !db.is_empty() => return absolute_text(Path::new(db)),
        _ => Failure::new(
            "the database is named in a form that isn't known",
            "give a file's path, or a URL that starts with postgres://",
        ),
    };
    Err(refusal.with_status(Status::Usage))
}

/// Whether a URL or a connection string has a password. In doubt, it has.
pub(super) fn holds_password(text: &str) -> bool {
    let user = text.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@'));
    let unspaced: String = text.to_lowercase().split_whitespace().collect();
    user.is_some_and(|(user, _)| user.contains(':')) || unspaced.contains("password=")
}

fn absolute_text(path: &Path) -> Result<String> {
    absolute(path)?.into_os_string().into_string().map_err(|_| {
        Failure::new("a host can't be given a path that isn't UTF-8", "move or rename it")
            .within(path.display())
    })
}

/// A note on the variables that shape Memwell in this shell, and have no flag to carry them.
pub(super) fn variables_left_behind() -> Option<String> {
    let is_left = |name: &String| {
        ["MEMWELL_LLM_", "MEMWELL_EMBEDDINGS_"].iter().any(|start| name.starts_with(start))
            || ["XDG_DATA_HOME", "XDG_CONFIG_HOME"].contains(&name.as_str())
            || crate::postgres::VARIABLES.iter().any(|(variable, _)| variable == name)
    };
    let set = std::env::vars_os().filter(|(_, value)| !value.is_empty());
    let mut names: Vec<_> =
        set.filter_map(|(name, _)| name.into_string().ok()).filter(is_left).collect();
    names.sort();
    (!names.is_empty()).then(|| {
        format!(
            "the host may not see {}; give such settings in a file, and name it with --config",
            names.join(", ")
        )
    })
}
