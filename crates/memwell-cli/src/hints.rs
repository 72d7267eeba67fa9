//! The commands and flags that go with the engine's hints.

use memwell::{Error, ErrorDetail, Missing};

/// The error's next step, with the way to take it on the command line.
pub(crate) fn hint_of(error: &Error) -> Option<String> {
    let hint = error.hint()?;
    Some(match error.detail().and_then(how_to_take) {
        Some(how) => format!("{hint} ({how})"),
        None => hint.into(),
    })
}

fn how_to_take(detail: &ErrorDetail) -> Option<String> {
    use ErrorDetail::*;
    let command = |arguments: &str| format!("`memwell {arguments}`");
    Some(match detail {
        NotFound { what } => command(match what {
            Missing::Memory => "list",
            Missing::Fact => "fact list --all",
            Missing::Entity => "entity list",
            Missing::Session => "session list",
            Missing::HeldWrite => "quarantine list",
            Missing::Proposal => "proposals",
            Missing::Dream => "dream log",
            Missing::Space => "spaces",
            Missing::Key => "key list",
            _ => return None,
        }),
        OverLimit { .. } | InvalidSetting => "in the config file".into(),
        Blocked { .. } => command("guard test"),
        Withheld => command("guard scan"),
        StaleVersion { id, .. } => command(&format!("get {id}")),
        StaleProposal { current } => format!("--if-version {current}"),
        RefTaken { id } => command(&format!("edit {id}")),
        Quarantined { id } => command(&format!("quarantine show {id}")),
        WouldOverwrite { id } => command(&format!("quarantine drop {id}")),
        OwnerMustForget { id } => command(&format!("forget {id}")),
        NotAMemory => command("fact"),
        IsAPage { kind } => command(kind.as_str()),
        PageTooLong => "--limit".into(),
        ProposalWaits => command("proposals"),
        FactUnchanged { id } => format!("`memwell fact history {id}`, `memwell fact correct {id}`"),
        FactWithdrawn { id } => command(&format!("why {id}")),
        OntologyMisfit => command("ontology show"),
        UnnamedWriter => "--as or MEMWELL_WRITER".into(),
        DocumentMoreTrusted => "--trust or --force".into(),
        SpaceExists => {
            "`memwell restore --replace`, or `memwell forget --all --no-tombstones`".into()
        }
        AlreadyDreamt => command("dream log"),
        JobPostponed => command("work"),
        UnusableStore => "--db or MEMWELL_DB".into(),
        Damaged => command("check"),
        NotABackup => "`memwell backup`, `memwell import`".into(),
        OtherModel { asked } => command(&format!("reindex --model {asked}")),
        ModelUnavailable => "--model, `memwell reindex --model`, `memwell work`".into(),
        NoEmbeddingsEndpoint => {
            "MEMWELL_EMBEDDINGS_URL, or embeddings.url in the config file".into()
        }
        InvalidPrompts => "`memwell prompts FOLDER` makes one".into(),
        InvalidGuardPolicy => command("guard show"),
        InvalidTemplate => command("context --print-template"),
        _ => return None,
    })
}
