use std::path::{Path, PathBuf};

use memwell::{NewOutcome, PageKind, PageRequest, Skill};
use memwell_api::ops::{self, PageName};

use super::page::{self, WriteFlags};
use crate::app::App;
use crate::failure::{Failure, Result};
use crate::flags::text_or_input;
use crate::render::{count, verbatim};

const FILE_NAME: &str = "SKILL.md";

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Store a skill, or a new version of it
    Add {
        /// A SKILL.md, its folder, or - to read standard input
        path: PathBuf,
        #[command(flatten)]
        write: WriteFlags,
    },
    /// Print a skill's instructions, with its parameters filled in
    Get {
        name: String,
        /// A parameter's value (repeatable)
        #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = argument)]
        arguments: Vec<(String, String)>,
        /// Print its SKILL.md as it is stored
        #[arg(long, conflicts_with = "arguments")]
        raw: bool,
    },
    /// Record how a use of a skill went
    Outcome {
        name: String,
        #[arg(value_parser = ["success", "failure"])]
        result: String,
        /// What happened
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
    #[command(flatten)]
    Page(page::Command),
    #[command(flatten)]
    Review(page::Review),
}

pub(super) fn run(app: &App, command: Command) -> Result {
    let space = || app.open().map(|store| app.space(&store));
    match command {
        Command::Add { path, write } => page::write(app, read(app, &path)?, write),
        Command::Get { name, raw: true, .. } => app
            .output
            .show(&space()?.call(ops::GetPage(PageName::new(PageKind::Skill, &name)))?, |page| {
                verbatim(&page.text)
            }),
        Command::Get { name, arguments, .. } => {
            let skill = space()?
                .call(ops::GetSkill { skill: name, arguments: arguments.into_iter().collect() })?;
            app.output.show(&skill, |skill| verbatim(&skill.body))?;
            if !skill.missing.is_empty() && !app.output.is_json() {
                app.notices
                    .note(&format!("no --arg gives a value for {}", skill.missing.join(", ")));
            }
            Ok(())
        }
        Command::Outcome { name, result, note } => {
            let mut outcome = NewOutcome::new(name, result == "success");
            outcome.note = note;
            app.output.show(
                &space()?.call(ops::RecordOutcome(outcome))?,
                |Skill { successes, failures, .. }| {
                    format!(
                        "{} and {} so far",
                        count(*successes, "success", "successes"),
                        count(*failures, "failure", "failures")
                    )
                },
            )
        }
        Command::Page(command) => page::run(app, PageKind::Skill, command),
        Command::Review(command) => page::review(app, PageKind::Skill, command),
    }
}

fn read(app: &App, path: &Path) -> Result<PageRequest> {
    if path == "-" {
        return Ok(PageRequest::skill(&text_or_input("-".into(), &app.limits())?)?);
    }
    let file = if path.is_dir() { path.join(FILE_NAME) } else { path.into() };
    let request = PageRequest::skill(&app.text_file(&file)?)
        .map_err(|e| Failure::from(e).within(file.display()))?;
    if ["scripts", "references", "assets"].iter().any(|folder| file.with_file_name(folder).is_dir())
    {
        app.notices.note(&format!("only {FILE_NAME} is stored, and not the files beside it"));
    }
    Ok(request)
}

fn argument(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().into(), value.into()))
}
