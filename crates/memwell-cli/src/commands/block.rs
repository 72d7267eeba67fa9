use memwell::{PageEdit, PageKind, PageRequest};
use memwell_api::ops::{self, PageName};

use super::page::{self, WriteFlags};
use crate::app::App;
use crate::failure::Result;
use crate::flags::text_or_input;
use crate::render::verbatim;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Print a block's value
    Get { label: String },
    /// Create a block, or give it a new value or settings
    Set {
        label: String,
        /// The whole value, or - to read standard input; without it, only the settings change
        #[arg(allow_hyphen_values = true)]
        text: Option<String>,
        #[command(flatten)]
        settings: Settings,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Add a line at the end; it never conflicts with another writer
    Append {
        label: String,
        /// The text, or - to read standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Replace text that stands in the block exactly once
    Replace {
        label: String,
        #[arg(allow_hyphen_values = true)]
        old: String,
        #[arg(allow_hyphen_values = true)]
        new: String,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Put text after a line
    Insert {
        label: String,
        /// 0 for the top
        line: usize,
        /// The text, or - to read standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
        #[command(flatten)]
        write: WriteFlags,
    },
    #[command(flatten)]
    Page(page::Command),
    #[command(flatten)]
    Review(page::Review),
}

#[derive(clap::Args)]
pub(crate) struct Settings {
    /// The most characters that it may have [default for a new block: 8000]
    #[arg(long, value_name = "CHARS")]
    limit: Option<usize>,
    /// What it is for, as the model is told
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// Let only the owner change it
    #[arg(long, conflicts_with = "writable")]
    read_only: bool,
    /// Let agents change it again
    #[arg(long)]
    writable: bool,
    /// Attach it to these agents alone (repeatable)
    #[arg(long = "agent", value_name = "NAME", conflicts_with = "all_agents")]
    agents: Vec<String>,
    /// Attach it to all agents again
    #[arg(long)]
    all_agents: bool,
}

pub(super) fn run(app: &App, command: Command) -> Result {
    let input = |text| text_or_input(text, &app.limits());
    let edit = |label, edit| PageRequest::new(PageKind::Block, label, edit);
    match command {
        Command::Get { label } => {
            let block = app
                .space(&app.open()?)
                .call(ops::GetPage(PageName::new(PageKind::Block, &label)))?;
            app.output.show(&block, |block| verbatim(&block.text))
        }
        Command::Set { label, text, settings, write } => {
            let mut request =
                edit(label, text.map(input).transpose()?.map_or(PageEdit::Keep, PageEdit::Set));
            request.limit = settings.limit;
            request.description = settings.description;
            request.read_only =
                (settings.read_only || settings.writable).then_some(settings.read_only);
            request.agents =
                Some(settings.agents).filter(|named| settings.all_agents || !named.is_empty());
            page::write(app, request, write)
        }
        Command::Append { label, text, write } => {
            page::write(app, edit(label, PageEdit::Append(input(text)?)), write)
        }
        Command::Replace { label, old, new, write } => {
            page::write(app, edit(label, PageEdit::Replace { old, new }), write)
        }
        Command::Insert { label, line, text, write } => page::write(
            app,
            edit(label, PageEdit::Insert { after_line: line, text: input(text)? }),
            write,
        ),
        Command::Page(command) => page::run(app, PageKind::Block, command),
        Command::Review(command) => page::review(app, PageKind::Block, command),
    }
}
