//! The flags that several commands share.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, ValueEnum};
use memwell::{
    Condition, Effort, Filter, Kind, Limits, Metadata, Origin, RecallRequest, SpaceName, TimeInput,
    Viewpoint, Writer,
};
use memwell_formats::decoding::{UTF_8, decode};

use crate::failure::{Failure, Result};

#[derive(Args)]
#[command(next_help_heading = "Everywhere")]
pub(crate) struct GlobalFlags {
    /// A SQLite file or a postgres:// URL [variable: MEMWELL_DB]
    #[arg(long, global = true, value_name = "PATH|URL")]
    pub(crate) db: Option<String>,
    /// Work through the server at this address, and not on a database [variable: MEMWELL_URL]
    #[arg(long, global = true, value_name = "URL")]
    pub(crate) url: Option<String>,
    /// The key for that server [variable: MEMWELL_KEY]
    #[arg(long, global = true, value_name = "KEY")]
    pub(crate) key: Option<String>,
    /// Whose memories [variable: MEMWELL_SPACE] [default: default]
    #[arg(long, global = true, value_name = "NAME", value_parser = parsed::<SpaceName>)]
    pub(crate) space: Option<SpaceName>,
    /// all-MiniLM-L6-v2, multilingual, a model's folder, api:NAME, or none [variable: MEMWELL_MODEL]
    #[arg(long, global = true, value_name = "NAME")]
    pub(crate) model: Option<String>,
    /// What to derive from messages [variable: MEMWELL_POLICY] [default: heuristic]
    #[arg(long, global = true, value_name = "NAME")]
    pub(crate) policy: Option<Policy>,
    /// default, strict, off, or a YAML policy file [variable: MEMWELL_GUARD] [default: default]
    #[arg(long, global = true, value_name = "POLICY")]
    pub(crate) guard: Option<String>,
    /// The writer's name, for the log and in shared spaces [variable: MEMWELL_WRITER] [default: local]
    #[arg(long = "as", global = true, value_name = "WRITER", value_parser = parsed::<Writer>)]
    pub(crate) as_writer: Option<Writer>,
    /// A TOML file of settings [variable: MEMWELL_CONFIG]
    #[arg(long, global = true, value_name = "PATH")]
    pub(crate) config: Option<PathBuf>,
    /// Print each result as one line of JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Policy {
    // Doc comments here would turn every command's help into its long form.
    KeepAll,
    Heuristic,
    Llm,
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub(crate) struct FilterFlags {
    /// Only this kind: message, note, passage, fact or summary (repeatable)
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', value_parser = parsed::<Kind>)]
    kinds: Vec<Kind>,
    /// Only this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only what this speaker said
    #[arg(long, value_name = "NAME")]
    speaker: Option<String>,
    /// Only with this tag (repeatable)
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Only where the metadata meets this, such as 'priority>=10' (repeatable)
    #[arg(long = "where", value_name = "CONDITION", value_parser = parsed::<Condition>)]
    conditions: Vec<Condition>,
    /// Only from this time on
    #[arg(long, value_name = "TIME", value_parser = parsed::<TimeInput>)]
    since: Option<TimeInput>,
    /// Only up to this time; a date includes its whole day
    #[arg(long, value_name = "TIME", value_parser = parsed::<TimeInput>)]
    until: Option<TimeInput>,
}

impl From<FilterFlags> for Filter {
    fn from(flags: FilterFlags) -> Self {
        let mut filter = Self::default();
        filter.kinds = flags.kinds;
        filter.tags = flags.tags;
        filter.metadata = flags.conditions;
        filter.session = flags.session;
        filter.speaker = flags.speaker;
        filter.since = flags.since;
        filter.until = flags.until;
        filter
    }
}

#[derive(Args)]
pub(crate) struct OriginFlags {
    /// Only what came from this source
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Only what this writer did, such as alice or local/mcp
    #[arg(long = "writer", value_name = "NAME", value_parser = parsed::<Writer>)]
    by: Option<Writer>,
    /// Only what belongs to this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only what was stored from this time on
    #[arg(long, value_name = "TIME", value_parser = parsed::<TimeInput>)]
    since: Option<TimeInput>,
}

impl From<OriginFlags> for Origin {
    fn from(flags: OriginFlags) -> Self {
        let mut origin = Self::default();
        origin.source = flags.source;
        origin.writer = flags.by;
        origin.session = flags.session;
        origin.since = flags.since;
        origin
    }
}

#[derive(Args)]
#[command(next_help_heading = "Time")]
pub(crate) struct ViewpointFlags {
    /// What was true at this time; a date stands for the end of its day
    #[arg(long, value_name = "TIME", value_parser = parsed::<TimeInput>)]
    as_of: Option<TimeInput>,
    /// What Memwell believed at this time, without what it has learnt since
    #[arg(long, value_name = "TIME", value_parser = parsed::<TimeInput>)]
    known_at: Option<TimeInput>,
    /// Also facts that have ended, lie ahead or were withdrawn, and what is archived
    #[arg(long)]
    all: bool,
}

impl From<ViewpointFlags> for Viewpoint {
    fn from(flags: ViewpointFlags) -> Self {
        let mut viewpoint = Self::default();
        viewpoint.as_of = flags.as_of;
        viewpoint.known_at = flags.known_at;
        viewpoint.all = flags.all;
        viewpoint
    }
}

#[derive(Args)]
pub(crate) struct ThresholdFlags {
    /// Return nothing rather than hits beside the point (--min-score at the shipped threshold)
    #[arg(long, conflicts_with = "min_score")]
    relevant: bool,
    /// Leave out hits that score less than this, from 0 to 1
    #[arg(long, value_name = "SCORE")]
    min_score: Option<f32>,
}

impl ThresholdFlags {
    pub(crate) fn min_score(&self) -> f32 {
        self.min_score.unwrap_or(if self.relevant { RecallRequest::RELEVANT } else { 0.0 })
    }

    /// The threshold for a command that applies the shipped one by default.
    pub(crate) fn or_relevant(&self) -> f32 {
        self.min_score.unwrap_or(RecallRequest::RELEVANT)
    }
}

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct EffortFlag {
    /// fast skips the model's pass over the query; deep adds a cross-encoder, a 91 MB download
    #[arg(long, value_name = "fast|normal|deep", default_value = "normal", value_parser = parsed::<Effort>)]
    effort: Effort,
}

impl From<EffortFlag> for Effort {
    fn from(flag: EffortFlag) -> Self {
        flag.effort
    }
}

/// Parses a flag's value, and keeps the hint where that fails.
pub(crate) fn parsed<T: FromStr<Err = memwell::Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: memwell::Error| match crate::hints::hint_of(&error) {
        Some(hint) => format!("{error}; {hint}"),
        None => error.to_string(),
    })
}

pub(crate) fn metadata(json: &str) -> Result<Metadata, String> {
    serde_json::from_str(json)
        .map_err(|e| format!(r#"{e}; give an object, such as {{"priority":3}}"#))
}

/// The text itself, or for `-` all of standard input without its last line break.
pub(crate) fn text_or_input(text: String, limits: &Limits) -> Result<String> {
    if text != "-" {
        return Ok(text);
    }
    let mut bytes = Vec::new();
    let limit = limits.text_bytes;
    let failure = |cause: String, hint| Failure::new(cause, hint).within("standard input");
    (decode(std::io::stdin(), Some(UTF_8))
        .take((limit as u64).saturating_add(3))
        .read_to_end(&mut bytes))
    .map_err(|error| failure(error.to_string(), "pipe the text in, or give it as an argument"))?;
    let text = bytes.strip_suffix(b"\r\n").or(bytes.strip_suffix(b"\n")).unwrap_or(&bytes);
    if text.len() > limit {
        let cause = format!("the text is over the limit of {limit} bytes");
        return Err(failure(cause, "split it, or raise limits.text_bytes in the config file"));
    }
    let text = str::from_utf8(text).map_err(|error| {
        failure(format!("invalid UTF-8 at byte {}", error.valid_up_to() + 1), "convert it to UTF-8")
    })?;
    Ok(text.into())
}

/// Shows what would go, and fails unless the user agrees.
pub(crate) fn confirm_erasure(shown: &str) -> Result {
    let mut answer = String::new();
    write!(std::io::stderr(), "{shown}\nErase for good? [y/N] ")
        .and_then(|()| std::io::stdin().read_line(&mut answer))
        .and_then(|_| if answer.ends_with('\n') { Ok(()) } else { writeln!(std::io::stderr()) })
        .map_err(|error| Failure::new(format!("can't ask: {error}"), "pass --yes"))?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Failure::new("nothing was erased", "answer y, or pass --yes")),
    }
}
