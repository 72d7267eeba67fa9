//! A flag beats a variable, which beats the config file.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueEnum;
use etcetera::BaseStrategy;
use memwell::policy::{Heuristic, KeepAll};
use memwell::{ContextRequest, Dreaming, GuardPolicy, Limits, Options, SpaceName, Writer, Zone};
use memwell_formats::decoding::{UTF_8, decode, read_text};
use memwell_server::http;
use serde::Deserialize;

use crate::endpoints::{EmbeddingsTable, LlmTable};
use crate::environment::variable;
use crate::failure::{Failure, Result, Status};
use crate::flags::{GlobalFlags, Policy};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    db: Option<String>,
    url: Option<String>,
    key: Option<String>,
    space: Option<String>,
    model: Option<String>,
    policy: Option<String>,
    guard: Option<String>,
    writer: Option<String>,
    index_cache_bytes: Option<usize>,
    deep_deadline_ms: Option<u32>,
    limits: Limits,
    context: ContextTable,
    dream: Dreaming,
    llm: LlmTable,
    embeddings: EmbeddingsTable,
    server: http::Settings,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ContextTable {
    pub(crate) budget: usize,
    pub(crate) nudge_every: u32,
    pub(crate) template: Option<String>,
    pub(crate) hook_start_budget: usize,
    pub(crate) hook_prompt_budget: usize,
}

impl Default for ContextTable {
    fn default() -> Self {
        Self {
            budget: 2000,
            nudge_every: ContextRequest::new(0).nudge_every,
            template: None,
            hook_start_budget: 4000,
            hook_prompt_budget: 1000,
        }
    }
}

pub(crate) struct Settings {
    /// `None` for the default store.
    pub(crate) db: Option<String>,
    /// The server that is used in the place of a database, and its key.
    pub(crate) url: Option<String>,
    pub(crate) key: Option<String>,
    pub(crate) server: http::Settings,
    /// `None` where no space was named.
    pub(crate) space: Option<SpaceName>,
    pub(crate) writer: Writer,
    pub(crate) options: Options,
    /// The text of the guard's policy.
    pub(crate) guard_yaml: String,
    pub(crate) context: ContextTable,
    /// Unchecked, unless the policy is `llm`.
    pub(crate) llm: LlmTable,
}

impl Settings {
    pub(crate) fn resolve(flags: GlobalFlags) -> Result<Self> {
        let file = read_config(flags.config.or(variable("MEMWELL_CONFIG")?.map(PathBuf::from)))?;
        let usage = |error: memwell::Error| Failure::from(error).with_status(Status::Usage);
        let misuse = |failure: Failure| failure.with_status(Status::Usage);
        let places = [
            (flags.db, flags.url),
            (variable("MEMWELL_DB")?, variable("MEMWELL_URL")?),
            (file.db, file.url),
        ];
        let (db, url) = places.into_iter().find(|place| *place != (None, None)).unwrap_or_default();
        if db.is_some() && url.is_some() {
            return Err(misuse(Failure::new(
                "both a database and a server are named",
                "give --db or --url",
            )));
        }
        if url.is_some() && (flags.policy.is_some() || flags.guard.is_some()) {
            let hint = "give them to `memwell serve`";
            return Err(misuse(Failure::new(
                "with --url, the policy and the guard are the server's",
                hint,
            )));
        }
        let policy = match flags.policy {
            Some(policy) => policy,
            None => policy_named(variable("MEMWELL_POLICY")?.or(file.policy)).map_err(misuse)?,
        };
        let space = match flags.space {
            Some(space) => Some(Ok(space)),
            None => variable("MEMWELL_SPACE")?.or(file.space).map(|name| name.parse()),
        };
        let writer = match flags.as_writer {
            Some(writer) => Some(Ok(writer)),
            None => variable("MEMWELL_WRITER")?.or(file.writer).map(|name| name.parse()),
        };
        let guard = flags.guard.or(variable("MEMWELL_GUARD")?).or(file.guard);
        let model = flags.model.or(variable("MEMWELL_MODEL")?).or(file.model);

        let mut options = Options::new(model_cache()?);
        options.template_process = Some(crate::template_process::command());
        options.model = model.map(|name| name.parse()).transpose().map_err(usage)?;
        options.model_endpoint = variable("HF_ENDPOINT")?.or(options.model_endpoint);
        let is_on =
            |value: String| ["1", "true", "yes", "on"].contains(&value.to_lowercase().as_str());
        if variable("HF_HUB_OFFLINE")?.is_some_and(is_on) {
            options.model_endpoint = None;
        }
        options.embeddings = file.embeddings.endpoint(options.model.as_ref()).map_err(misuse)?;
        options.policy = match policy {
            Policy::KeepAll => Arc::new(KeepAll),
            Policy::Heuristic => Arc::new(Heuristic),
            Policy::Llm => Arc::new(file.llm.clone().policy().map_err(misuse)?),
        };
        let guard_yaml;
        (options.guard, guard_yaml) =
            guard_named(guard.as_deref().unwrap_or("default"), &file.limits).map_err(misuse)?;
        options.zone = machine_zone();
        options.limits = file.limits;
        options.dreaming = file.dream;
        options.deep_deadline = (file.deep_deadline_ms)
            .map_or(options.deep_deadline, |ms| std::time::Duration::from_millis(ms.into()));
        options.index_cache_bytes = file.index_cache_bytes.unwrap_or(options.index_cache_bytes);
        let space = space.transpose().map_err(usage)?;
        let writer = writer.transpose().map_err(usage)?;
        Ok(Self {
            db,
            url,
            key: flags.key.or(variable("MEMWELL_KEY")?).or(file.key),
            server: file.server,
            space,
            writer: writer.unwrap_or_default(),
            options,
            guard_yaml,
            context: file.context,
            llm: file.llm,
        })
    }
}

pub(crate) fn not_through_a_server(command: &str) -> Failure {
    let hint = match command {
        "mcp" | "setup" => "give the MCP client the server's own address, which ends in /mcp",
        _ => "run it with --db, where the database can be reached",
    };
    Failure::new(format!("`memwell {command}` doesn't work through --url"), hint)
        .with_status(Status::Usage)
}

pub(crate) fn default_db() -> Result<String> {
    let folders = etcetera::base_strategy::choose_native_strategy().ok();
    let path = folders.map(|folders| folders.data_dir().join("memwell").join("memwell.db"));
    (path.and_then(|path| path.into_os_string().into_string().ok())).ok_or_else(|| {
        Failure::new("there is no data folder for the store", "name a file with --db")
    })
}

fn policy_named(name: Option<String>) -> Result<Policy> {
    let Some(name) = name else { return Ok(Policy::Heuristic) };
    Policy::from_str(&name, true).map_err(|_| {
        Failure::new(format!("{name:?} is not a policy"), "use keep-all, heuristic or llm")
    })
}

/// The text of a policy that ships.
pub(crate) fn guard_preset(name: &str) -> Option<&'static str> {
    let presets =
        [("default", GuardPolicy::DEFAULT), ("strict", GuardPolicy::STRICT), ("off", "rules: []")];
    presets.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, yaml)| yaml)
}

/// A policy that can't be read stops every command, so that nothing is written unguarded.
fn guard_named(name: &str, limits: &Limits) -> Result<(GuardPolicy, String)> {
    let read = || {
        let yaml = match guard_preset(name) {
            Some(preset) => preset.into(),
            None => {
                let file = std::fs::File::open(name).map_err(|error| {
                    Failure::new(error, "name a YAML file, or default, strict or off")
                })?;
                read_text(&memwell_sync::files::whole_document(file, limits)?, None)?.text
            }
        };
        Ok((GuardPolicy::from_yaml(&yaml)?, yaml))
    };
    read().map_err(|failure: Failure| failure.within(format!("the guard's policy {name}")))
}

fn read_config(named: Option<PathBuf>) -> Result<ConfigFile> {
    let default = || {
        let folders = etcetera::choose_base_strategy().ok()?;
        Some(folders.config_dir().join("memwell").join("config.toml")).filter(|path| path.exists())
    };
    let Some(path) = named.or_else(default) else { return Ok(ConfigFile::default()) };
    let failure = |place: String, cause: &str| {
        Failure::new(cause, "correct the file, or name another with --config").within(place)
    };
    let place = path.display().to_string();
    let text = std::fs::File::open(&path)
        .and_then(|file| std::io::read_to_string(decode(file, Some(UTF_8))))
        .map_err(|error| failure(place.clone(), &error.to_string()))?;
    // The message alone, since the line that the parser would quote may hold a password.
    let mut file: ConfigFile = toml::from_str(&text).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        failure(format!("{place}, line {line}"), error.message())
    })?;
    let is_file = |db: &str| !db.contains("://") && !memwell::ConnectionString::is_one(db);
    file.db = file.db.map(|db| if is_file(&db) { relative_to(&path, &db) } else { db });
    file.guard = file
        .guard
        .map(|name| if guard_preset(&name).is_some() { name } else { relative_to(&path, &name) });
    file.llm.prompts = file.llm.prompts.map(|folder| relative_to(&path, &folder));
    file.context.template = file.context.template.map(|name| relative_to(&path, &name));
    Ok(file)
}

/// No shell expands a path in a file, and the working folder differs from run to run.
fn relative_to(config: &Path, path: &str) -> String {
    let in_home = path.strip_prefix("~/").zip(env::home_dir()).map(|(rest, home)| home.join(rest));
    in_home.unwrap_or_else(|| config.with_file_name("").join(path)).display().to_string()
}

/// Where Hugging Face's own clients look, in their order.
fn model_cache() -> Result<PathBuf> {
    let under =
        |name, rest| Ok::<_, Failure>(variable(name)?.map(|base| Path::new(&base).join(rest)));
    let cache = (variable("HF_HUB_CACHE")?.map(PathBuf::from))
        .or(under("HF_HOME", "hub")?)
        .or(under("XDG_CACHE_HOME", "huggingface/hub")?);
    Ok(cache.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache/huggingface/hub")))
}

/// The machine's time zone, or its present offset where the zone has no name.
fn machine_zone() -> Zone {
    let zone = jiff::tz::TimeZone::system();
    let offset = || {
        let minutes = zone.to_offset(jiff::Timestamp::now()).seconds() / 60;
        let sign = if minutes < 0 { '-' } else { '+' };
        format!("{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60).parse()
    };
    zone.iana_name()
        .and_then(|name| name.parse().ok())
        .or_else(|| offset().ok())
        .unwrap_or(Zone::UTC)
}
