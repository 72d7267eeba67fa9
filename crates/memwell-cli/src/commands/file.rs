use memwell::{FileCommand, FileRequest, PageKind};
use memwell_api::ops::{self, PageName};

use super::page::{self, WriteFlags};
use crate::app::App;
use crate::failure::Result;
use crate::flags::text_or_input;
use crate::render::verbatim;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List a folder, or show a file with line numbers
    View {
        #[arg(default_value = "/memories")]
        path: String,
        /// Only these lines; -1 is the last
        #[arg(long, num_args = 2, value_names = ["FIRST", "LAST"], allow_negative_numbers = true)]
        lines: Vec<i64>,
    },
    /// Print a file as it is
    Get { path: String },
    /// Make a file; to overwrite one, give --if-version
    Create {
        path: String,
        /// The text, or - to read standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Replace text that stands in the file exactly once
    #[command(aliases = ["str_replace", "replace"])]
    StrReplace {
        path: String,
        #[arg(allow_hyphen_values = true)]
        old: String,
        #[arg(allow_hyphen_values = true)]
        new: String,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Put text after a line
    Insert {
        path: String,
        /// 0 for the top
        line: usize,
        /// The text, or - to read standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Delete a file or a folder, and keep the history
    Delete {
        path: String,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Move a file or a folder, with its history
    Rename {
        old_path: String,
        new_path: String,
        #[command(flatten)]
        write: WriteFlags,
    },
    #[command(flatten)]
    Page(page::Command),
}

pub(super) fn run(app: &App, command: Command) -> Result {
    let input = |text| text_or_input(text, &app.limits());
    let (command, flags) = match command {
        Command::Page(command) => return page::run(app, PageKind::File, command),
        Command::Get { path } => {
            let file =
                app.space(&app.open()?).call(ops::GetPage(PageName::new(PageKind::File, &path)))?;
            return app.output.show(&file, |file| verbatim(&file.text));
        }
        Command::View { path, lines } => {
            (FileCommand::View { path, view_range: lines.try_into().ok() }, None)
        }
        Command::Create { path, text, write } => {
            (FileCommand::Create { path, file_text: input(text)? }, Some(write))
        }
        Command::StrReplace { path, old, new, write } => {
            (FileCommand::StrReplace { path, old_str: old, new_str: Some(new) }, Some(write))
        }
        Command::Insert { path, line, text, write } => (
            FileCommand::Insert { path, insert_line: line, insert_text: input(text)? },
            Some(write),
        ),
        Command::Delete { path, write } => (FileCommand::Delete { path }, Some(write)),
        Command::Rename { old_path, new_path, write } => {
            (FileCommand::Rename { old_path, new_path }, Some(write))
        }
    };
    let mut request = FileRequest::new(command);
    if let Some(WriteFlags { if_version, trust }) = flags {
        request.if_version = if_version;
        request.trust = trust;
    }
    app.output.show(&app.space(&app.open()?).call(ops::RunFileCommand(request))?, |reply| {
        verbatim(&reply.text)
    })
}
