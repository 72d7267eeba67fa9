//! The engine's hints in the command line's words, with its commands and flags.

use memwell::{Error, ErrorDetail, Missing};

/// The error's next step. A server's errors get the same, since they carry their detail.
pub(crate) fn hint_of(error: &Error) -> Option<String> {
    let hint = error.hint()?;
    Some(error.detail().and_then(|detail| reworded(detail, hint)).unwrap_or_else(|| hint.into()))
}

fn reworded(detail: &ErrorDetail, hint: &str) -> Option<String> {
    use ErrorDetail::*;
    Some(match detail {
        InvalidId => format!("{hint}; `memwell list` shows them"),
        OverLimit { .. } | InvalidSetting => format!("{hint} in the config file"),
        Blocked { .. } => format!("{hint}; `memwell guard test` explains a verdict"),
        PageTooLong => format!("{hint} with --limit"),
        ProposalWaits => format!("{hint}; `memwell proposals` shows it"),
        JobPostponed => format!("{hint} with `memwell work`"),
        UnusableStore => format!("{hint} with --db or MEMWELL_DB"),
        DocumentMoreTrusted => format!("{hint} with --force"),
        StaleVersion { id, .. } => format!("read it again with `memwell get {id}`, then edit that"),
        StaleProposal { current } => {
            format!("to replace it all the same, accept with --if-version {current}")
        }
        RefTaken { id } => {
            format!("use another ref or source, or change it with `memwell edit {id}`")
        }
        Quarantined { id } => format!("`memwell quarantine show {id}` shows it"),
        WouldOverwrite { id } => {
            format!("write what you want of it yourself, then `memwell quarantine drop {id}`")
        }
        OwnerMustForget { id } => format!("the owner can, with `memwell forget {id}`"),
        IsAPage { kind } => format!("edit that with `memwell {kind}`"),
        MoreTrustedFact { id } => format!("`memwell fact history {id}` shows it"),
        FactUnchanged { id } => format!("set its dates with `memwell fact correct {id}`"),
        FactWithdrawn { id } => format!("`memwell why {id}` shows what became of it"),
        OtherModel { asked } => format!("name no model, or run `memwell reindex --model {asked}`"),
        DimensionsChanged { model } => format!(
            "serve the earlier model again, or run `memwell reindex --model none` and then \
             `memwell reindex --model {model}`"
        ),
        other => fixed_hint(other)?.into(),
    })
}

fn fixed_hint(detail: &ErrorDetail) -> Option<&'static str> {
    use ErrorDetail::*;
    Some(match detail {
        NotFound { what } => match what {
            Missing::Memory => {
                "it may have been forgotten, or be in another space; see `memwell list`"
            }
            Missing::Fact => "`memwell fact list --all` shows the facts with their ids",
            Missing::Entity => "`memwell entity list` shows the entities",
            Missing::Session => "`memwell session list` shows the sessions",
            Missing::HeldWrite => "`memwell quarantine list` shows what is",
            Missing::Proposal => "`memwell proposals` shows what is waiting",
            Missing::Dream => "`memwell dream log` shows what earlier ones did",
            Missing::Space => "`memwell spaces` lists them",
            Missing::Key => "`memwell key list` shows the ids",
            _ => return None,
        },
        EmptyQuery => "give a question or some words; `memwell list` shows the latest memories",
        NotAnAlias => "`memwell entity list` shows each entity's aliases",
        Withheld => {
            "it was stored under another policy; `memwell guard scan` puts it up for review"
        }
        NotAMemory => {
            "store a message or a note, add a fact with `memwell fact add`, or import a document"
        }
        NotEditable => "use `memwell fact correct` on a fact, or edit or forget its source",
        OntologyMisfit => "`memwell ontology show` lists what the space accepts",
        UnnamedWriter => "give one with --as or MEMWELL_WRITER, or write with the trust owner",
        SpaceExists => "restore into a new store, or lose what it has had since with --replace",
        SpaceHasHistory => {
            "import into a new space or store, or first `memwell forget --all --no-tombstones`"
        }
        AlreadyDreamt => "see its report with `memwell dream log`",
        Damaged => "run `memwell check` to see how far it goes",
        DamagedExport => "run `memwell check` on the store that it came from, and export it again",
        NotABackup => {
            "name a file that `memwell backup` has written; an export goes to `memwell import`"
        }
        ModelMoved => {
            "name its new place with --model, or run `memwell reindex --model` with another"
        }
        ModelUnavailable => "run `memwell work` when online, or give a model's folder with --model",
        NoEmbeddingsEndpoint => "set MEMWELL_EMBEDDINGS_URL, or embeddings.url in the config file",
        InvalidPrompts => "correct llm.prompts; `memwell prompts FOLDER` makes such a folder",
        InvalidGuardPolicy => "`memwell guard show` prints a policy to start from",
        InvalidTemplate => "`memwell context --print-template` shows one that works",
        _ => return None,
    })
}
