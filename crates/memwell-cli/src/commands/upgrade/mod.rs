//! Brings what a store already holds under today's rules of place and authorship.

mod claude_folder;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use memwell::{Event, HeldRequest, Kind, ListRequest, Memory, MemoryId, Memwell, Role, SpaceName};
use memwell_api::Space;
use memwell_formats::claude_code::{SOURCE, Sender, projects};
use memwell_formats::memory_files::Layout;
use serde::Serialize;

use self::claude_folder::ClaudeFolder;
use crate::app::App;
use crate::failure::Result;
use crate::render::{count, harmless, memories};
use crate::repository;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Claude Code's transcripts, which tell each session's repository [default: ~/.claude/projects]
    #[arg(long, value_name = "DIR")]
    transcripts: Option<PathBuf>,
}

#[derive(Default, Serialize)]
struct UpgradeReport {
    /// How many memories went into each space.
    moved: BTreeMap<String, u64>,
    /// Turns that had the user's trust, and weren't the user's.
    reassigned: u64,
    /// The sentences of the facts that were taken back.
    withdrawn: Vec<String>,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    let store = app.open_existing("upgrade")?.waiting_for_jobs(false);
    let claude = ClaudeFolder::read(args.transcripts, app.limits())?;
    let personal = store.space(app.settings.space.clone().unwrap_or_default());
    let mut upgrade = Upgrade { store: &store, claude: &claude, report: UpgradeReport::default() };

    let stored = everything_in(&personal)?;
    upgrade.move_sessions(&personal, &stored)?;
    upgrade.move_notes(&personal, &stored, &app.mirrors().entries_in_files(personal.name())?)?;
    drop(stored);
    for found in store.spaces()? {
        let space = store.space(found.name);
        upgrade.reassign_turns(&space)?;
        upgrade.report.withdrawn.extend(space.withdraw_misattributed_facts()?);
        if let Err(error) = space.work() {
            app.notices.observe(&Event::WorkPostponed(error));
        }
    }
    app.notices.end_progress();
    app.output.show(&upgrade.report, summary)
}

struct Upgrade<'a> {
    store: &'a Memwell,
    claude: &'a ClaudeFolder,
    report: UpgradeReport,
}

impl Upgrade<'_> {
    fn move_sessions(&mut self, personal: &memwell::Space, stored: &[Memory]) -> Result {
        let is_claudes = |memory: &&Memory| {
            let has_a_transcript = |session| self.claude.has_transcript(session);
            memory.source == SOURCE || memory.session.as_deref().is_some_and(has_a_transcript)
        };
        let sessions = stored.iter().filter(is_claudes).filter_map(|it| it.session.as_deref());
        let captured = self.captured_sessions()?;
        for session in BTreeSet::from_iter(sessions) {
            let known = captured.get(session).cloned();
            let known = known.map_or_else(|| self.claude.space_of(session), |it| Ok(Some(it)))?;
            let to = known.map_or_else(repository::unplaced_space, Ok)?;
            let moved = personal.move_session(session, self.claude.turns_of(session), &to)?;
            self.count_moved(&to, moved.moved);
        }
        Ok(())
    }

    /// The space of each session that is in a repository's space already.
    fn captured_sessions(&self) -> Result<BTreeMap<String, SpaceName>> {
        let mut captured = BTreeMap::new();
        for found in
            self.store.spaces()?.into_iter().filter(|it| repository::is_its_space(&it.name))
        {
            let sessions = self.store.space(found.name.clone()).sessions()?.sessions;
            captured.extend(sessions.into_iter().map(|it| (it.session, found.name.clone())));
        }
        Ok(captured)
    }

    /// A passage names its file. An entry of `MEMORY.md` doesn't, so it is known by its text. One that
    /// stands in a mirror stays, or the next sync would take it out of the user's file.
    fn move_notes(
        &mut self,
        personal: &memwell::Space,
        stored: &[Memory],
        mirrored: &HashSet<MemoryId>,
    ) -> Result {
        let entries = self.claude.entries_of_notes();
        let mut by_project = BTreeMap::<&Path, Vec<MemoryId>>::new();
        for memory in stored.iter().filter(|memory| !mirrored.contains(&memory.id)) {
            let project = match &memory.place {
                Some(place) => {
                    let file = Path::new(&place.document);
                    projects::folder_of(file).or_else(|| self.claude.project_of(file))
                }
                None if memory.kind == Kind::Note && memory.source == Layout::OpenClaw.name() => {
                    let text = match memory.version {
                        1 => memory.text.clone(),
                        _ => first_text_of(personal, memory)?,
                    };
                    entries.get(&text).copied()
                }
                None => None,
            };
            if let Some(project) = project {
                by_project.entry(project).or_default().push(memory.id);
            }
        }
        for (project, ids) in by_project {
            let to = repository::projects::space_of_project(project, self.claude.limits)?;
            let moved = personal.move_memories(&ids, &to)?;
            self.count_moved(&to, moved.moved);
        }
        Ok(())
    }

    fn count_moved(&mut self, to: &SpaceName, moved: u64) {
        if moved > 0 {
            *self.report.moved.entry(to.to_string()).or_default() += moved;
        }
    }

    fn reassign_turns(&mut self, space: &memwell::Space) -> Result {
        let mut prompts = everything_in(space)?;
        prompts
            .retain(|it| it.source == SOURCE && it.kind == Kind::Message && it.role == Role::User);
        prompts.sort_by(|a, b| a.session.cmp(&b.session));
        let mut judged = Vec::new();
        for session in prompts.chunk_by(|a, b| a.session == b.session) {
            let senders = self.claude.senders_in(session[0].session.as_deref().unwrap_or_default());
            let judge = |it: &Memory| (it.id, Sender::of(&it.text, senders.of(&it.text)));
            judged.extend(session.iter().map(judge));
        }
        for sender in [Sender::Agent, Sender::Unknown, Sender::Host] {
            let ids = judged.iter().filter(|(_, of)| *of == sender).map(|(id, _)| *id);
            let ids = Vec::from_iter(ids);
            if !ids.is_empty() {
                self.report.reassigned +=
                    space.reassign_turns(&ids, sender.trust(), sender.speaker())?;
            }
        }
        Ok(())
    }
}

/// The messages, notes and passages, whether they are current, archived, hidden or held.
fn everything_in(space: &memwell::Space) -> Result<Vec<Memory>> {
    const PAGE: usize = 5000;
    let mut all = space.held(&HeldRequest::default())?.memories;
    for (archived, hidden) in [(false, false), (true, false), (false, true)] {
        let mut request = ListRequest::default();
        request.filter.kinds = vec![Kind::Message, Kind::Note, Kind::Passage];
        request.archived = archived;
        request.hidden = hidden;
        request.limit = PAGE;
        all.extend(Space::Local(space.clone()).list_all(request)?);
    }
    Ok(all)
}

fn first_text_of(space: &memwell::Space, memory: &Memory) -> Result<String> {
    let earlier =
        if memory.held.is_none() { space.get(memory.id)?.earlier_versions } else { Vec::new() };
    Ok(earlier.into_iter().next().map_or_else(|| memory.text.clone(), |first| first.text))
}

fn summary(report: &UpgradeReport) -> String {
    let moved = report.moved.iter();
    let mut lines: Vec<_> = moved
        .map(|(space, moved)| format!("Moved {} to `{}`", memories(*moved), harmless(space)))
        .collect();
    if report.reassigned > 0 {
        let turns = count(report.reassigned, "turn", "turns");
        lines.push(format!("Lowered the trust of {turns} that you hadn't typed"));
    }
    if !report.withdrawn.is_empty() {
        let facts = count(report.withdrawn.len() as u64, "fact", "facts");
        lines.push(format!(
            "Withdrew {facts} that took a file's author for you. If you wrote a document, import it again with --mine:"
        ));
        lines.extend(report.withdrawn.iter().map(|text| format!("  {}", harmless(text))));
    }
    if lines.is_empty() { "Nothing needed to change".into() } else { lines.join("\n") }
}
