//! One file a command.

mod archive;
mod backup;
mod block;
mod check;
mod completions;
mod context;
mod demo;
mod dream;
mod edit;
mod entity;
mod eval;
mod export;
mod fact;
mod file;
mod forget;
mod get;
mod graph;
mod guard;
mod hook;
mod import;
mod key;
mod list;
mod log;
mod mcp;
mod ontology;
mod page;
mod profile;
mod prompts;
mod proposals;
mod quarantine;
mod recall;
mod reindex;
mod remember;
mod rollback;
mod serve;
mod session;
mod setup;
mod skill;
mod spaces;
mod stats;
mod sync;
mod ui;
mod upgrade;
mod why;
mod work;

use clap::Subcommand;

use crate::app::App;
use crate::failure::Result;
use crate::flags::{GlobalFlags, Policy};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Fill the space `demo` with an example, and ask about it
    Demo,
    /// Open the inspector, to see what is remembered and why, and to correct it
    Ui(ui::Args),
    /// Store one message or note
    Remember(remember::Args),
    /// Store chat histories, other programs' memories or documents; importing again adds only what is new
    Import(import::Args),
    /// Mirror the space as Markdown files that you and your agent can edit
    Sync(sync::Args),
    /// Find the memories that best answer a question
    Recall(recall::Args),
    /// Assemble the prompt text for a turn, within a budget of tokens
    Context(context::Args),
    /// Show one memory in full, with its earlier versions
    Get(get::Args),
    /// Make a new version of a memory
    Edit(edit::Args),
    /// Erase memories for good, by id, source, session, entity or space
    Forget(forget::Args),
    /// Show the latest memories
    List(list::Args),
    /// Show what is known of you, and pin, correct or remove a line
    Profile(profile::Args),
    /// Read and edit the texts that stand in every context
    #[command(subcommand)]
    Block(block::Command),
    /// Read and edit an agent's notes under /memories
    #[command(subcommand)]
    File(file::Command),
    /// Store and fetch procedures, as SKILL.md
    #[command(subcommand)]
    Skill(skill::Command),
    /// Show the blocks and skills that wait for the owner to accept them
    Proposals,
    /// Test a text against the guard, or apply its policy to what is stored
    #[command(subcommand)]
    Guard(guard::Command),
    /// Review the writes that wait for the owner
    #[command(subcommand)]
    Quarantine(quarantine::Command),
    /// Show who changed what, and why
    Log(log::Args),
    /// Undo what came from a source, a writer or a session
    Rollback(rollback::Args),
    /// Show and shorten conversations, and keep notes in them
    #[command(subcommand)]
    Session(session::Command),
    /// Serve the HTTP API, MCP and the inspector, and work off jobs
    Serve(serve::Args),
    /// Make, list and revoke the keys that a server asks for
    #[command(subcommand)]
    Key(key::Command),
    /// Serve MCP on standard input and output
    Mcp(mcp::Args),
    /// Answer an event of Claude Code's on standard input
    Hook(hook::Args),
    /// State, list, correct and end facts
    #[command(subcommand)]
    Fact(fact::Command),
    /// Show the words and decisions behind a fact or a summary
    Why(why::Args),
    /// Draw the facts around an entity
    Graph(graph::Args),
    /// List, merge and type the things that facts speak of
    #[command(subcommand)]
    Entity(entity::Command),
    /// Show or set the types and relations of a space
    #[command(subcommand)]
    Ontology(ontology::Command),
    /// Merge duplicates, summarise sessions, keep the profile, and archive
    Dream(dream::Args),
    /// Keep memories out of recall, without erasing them
    Archive(archive::Args),
    /// Bring memories back from the archive
    Unarchive(archive::Args),
    /// List the spaces, set one's time zone, or mark one as shared
    Spaces(spaces::Args),
    /// Count a space's memories, operations, use, cost and waiting jobs
    Stats,
    /// Finish the waiting jobs of every space, or of the one named
    Work(work::Args),
    /// Write the space as JSON Lines that `import` reads back without loss, or as Markdown or CSV
    Export(export::Args),
    /// Copy the whole store to a file, while writers go on
    Backup(backup::BackupArgs),
    /// Bring a backup into this store
    Restore(backup::RestoreArgs),
    /// Move Claude Code's history out of the personal space, and take back what mistook others' words for yours
    Upgrade(upgrade::Args),
    /// Test that the store is consistent
    Check,
    /// Rebuild the index of every space, or of the one named; with --model, change the model
    Reindex(reindex::Args),
    /// Write the llm policy's prompts to a folder, for editing
    Prompts(prompts::Args),
    /// Connect Memwell to Claude Code, Claude Desktop, Cursor or Codex
    Setup(setup::Args),
    /// Measure recall on a benchmark, compare policies, or judge an LLM's answers
    Eval(eval::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self, mut flags: GlobalFlags) -> Result {
        if matches!(self, Self::Prompts(_)) {
            // The llm policy can't be set up until its folder of prompts exists.
            flags.policy = Some(Policy::KeepAll);
        }
        if let Self::Setup(args) = self {
            // Setup passes the flags on as they were given, and undoes even if the settings are broken.
            return setup::run(flags, args);
        }
        let app = &mut App::new(flags)?;
        let result = match self {
            Self::Demo => demo::run(app),
            Self::Ui(args) => ui::run(app, args),
            Self::Remember(args) => remember::run(app, args),
            Self::Import(args) => import::run(app, args),
            Self::Sync(args) => sync::run(app, args),
            Self::Recall(args) => recall::run(app, args),
            Self::Context(args) => context::run(app, args),
            Self::Profile(args) => profile::run(app, args),
            Self::Block(command) => block::run(app, command),
            Self::File(command) => file::run(app, command),
            Self::Skill(command) => skill::run(app, command),
            Self::Proposals => proposals::run(app),
            Self::Guard(command) => guard::run(app, command),
            Self::Quarantine(command) => quarantine::run(app, command),
            Self::Log(args) => log::run(app, args),
            Self::Rollback(args) => rollback::run(app, args),
            Self::Session(command) => session::run(app, command),
            Self::Serve(args) => serve::run(app, args),
            Self::Key(command) => key::run(app, command),
            Self::Export(args) => export::run(app, args),
            Self::Backup(args) => backup::backup(app, args),
            Self::Restore(args) => backup::restore(app, args),
            Self::Mcp(args) => mcp::run(app, args),
            Self::Hook(args) => hook::run(app, args),
            Self::Get(args) => get::run(app, args),
            Self::Edit(args) => edit::run(app, args),
            Self::Forget(args) => forget::run(app, args),
            Self::List(args) => list::run(app, args),
            Self::Fact(command) => fact::run(app, command),
            Self::Why(args) => why::run(app, args),
            Self::Graph(args) => graph::run(app, args),
            Self::Entity(command) => entity::run(app, command),
            Self::Ontology(command) => ontology::run(app, command),
            Self::Dream(args) => dream::run(app, args),
            Self::Archive(args) => archive::archive(app, args),
            Self::Unarchive(args) => archive::unarchive(app, args),
            Self::Spaces(args) => spaces::run(app, args),
            Self::Stats => stats::run(app),
            Self::Work(args) => work::run(app, args),
            Self::Upgrade(args) => upgrade::run(app, args),
            Self::Check => check::run(app),
            Self::Reindex(args) => reindex::run(app, args),
            Self::Prompts(args) => prompts::run(app, args),
            Self::Setup(_) => Ok(()),
            Self::Eval(args) => eval::run(app, args),
            Self::Completions(args) => completions::run(args),
        };
        app.notices.end_progress();
        result
    }
}
