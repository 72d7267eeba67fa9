use console::style;
use memwell::{MemoryId, Profile, ProfileChange, ProfileLine, Trust};
use memwell_api::ops;

use crate::app::App;
use crate::failure::Result;
use crate::flags::parsed;
use crate::render::{harmless, local_time};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Keep a line, however full the profile is
    Pin(Line),
    /// Let a pinned line be pushed out again
    Unpin(Line),
    /// Put your own words in the place of a line, and pin them
    Correct {
        #[command(flatten)]
        line: Line,
        /// What is true
        text: String,
    },
    /// Take a line out for good; the message that it quotes stays
    Remove(Line),
}

#[derive(clap::Args)]
struct Line {
    /// The line's id, as `memwell profile` shows it
    #[arg(value_parser = parsed::<MemoryId>)]
    id: MemoryId,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    let (Line { id }, change) = match args.command {
        None => return list(app),
        Some(Command::Pin(line)) => (line, ProfileChange::Pin),
        Some(Command::Unpin(line)) => (line, ProfileChange::Unpin),
        Some(Command::Correct { line, text }) => (line, ProfileChange::Correct(text)),
        Some(Command::Remove(line)) => (line, ProfileChange::Remove),
    };
    let profile = app.space_of(id)?.call(ops::ChangeProfileLine { id, change })?;
    app.output.show(&profile, render)
}

fn list(app: &App) -> Result {
    let store = app.open()?;
    let profile = app.space(&store).call(ops::GetProfile {})?;
    if profile.lines.is_empty() {
        let cause = "nothing that you have said of yourself has been found yet; without a local \
                     model, `memwell dream` writes the block `profile` from the facts";
        app.explain_empty(&store, Some(cause))?;
    }
    app.output.show(&profile, render)
}

fn render(profile: &Profile) -> String {
    let mut text = Vec::new();
    for lines in profile.lines.chunk_by(|a, b| (&a.speaker, a.topic) == (&b.speaker, b.topic)) {
        let ProfileLine { speaker, topic, .. } = &lines[0];
        let speaker = speaker.as_ref().map(|name| format!(" ({})", harmless(name)));
        text.push(style(format!("{topic}{}", speaker.unwrap_or_default())).bold().to_string());
        text.extend(lines.iter().map(render_line));
    }
    text.join("\n")
}

fn render_line(line: &ProfileLine) -> String {
    let marks = [
        (line.is_pinned, "pinned, "),
        (line.is_replaced, "earlier, "),
        (line.trust == Trust::Agent, "by an agent, "),
    ];
    let marks: String = marks.iter().filter(|(holds, _)| *holds).map(|(_, mark)| *mark).collect();
    let origin = if line.is_fact { "a fact".into() } else { format!("from {}", line.source) };
    let details = format!("{}  {marks}{origin}", line.id);
    let day = &local_time(line.at)[.."2026-03-01".len()];
    format!("  {day}  {}\n              {}", harmless(&line.text), style(details).dim())
}
