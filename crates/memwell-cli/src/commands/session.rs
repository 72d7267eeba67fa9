use memwell::{ClearRequest, CompactRequest, Kind, Lifetime, NewMemory, SessionRequest};
use memwell_api::ops;

use crate::app::App;
use crate::failure::Result;
use crate::flags::{parsed, text_or_input};
use crate::render::sessions;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the sessions, the latest first
    List,
    /// Show a session as a model would now see it: notes, summary and turns
    Show {
        session: String,
        /// Every turn as it was said, those that are compacted or cleared too
        #[arg(long)]
        originals: bool,
    },
    /// Store a note that only this session sees
    Note {
        session: String,
        /// The note, or - to read standard input
        text: String,
        /// How long it lives, such as 30m, 2h or 7d [default: until it is forgotten]
        #[arg(long, value_name = "TIME", value_parser = parsed::<Lifetime>)]
        lifetime: Option<Lifetime>,
    },
    /// Make a session's note a long-term memory
    Promote {
        /// The note's id
        id: String,
    },
    /// Put a summary in the place of the older turns, which stay recallable
    Compact {
        session: String,
        /// The most tokens to leave [default: a quarter of what it has]
        #[arg(long, value_name = "N")]
        tokens: Option<usize>,
        /// How many of the last turns stay as they are [default: an eighth of the tokens]
        #[arg(long, value_name = "TURNS")]
        keep: Option<usize>,
        /// A summary that the agent has written, or - to read standard input
        #[arg(long, value_name = "TEXT", conflicts_with = "tokens")]
        summary: Option<String>,
    },
    /// Put stubs in the place of the older tool results; `get` fetches each again
    ClearResults {
        session: String,
        /// How many of the last results stay
        #[arg(long, value_name = "N", default_value_t = 3)]
        keep: usize,
        /// A tool whose results stay (repeatable)
        #[arg(long, value_name = "TOOL")]
        except: Vec<String>,
    },
}

pub(super) fn run(app: &App, command: Command) -> Result {
    let store = app.open()?;
    let input = |text| text_or_input(text, &app.limits());
    let space = app.space(&store);
    match command {
        Command::List => {
            let listed = space.call(ops::ListSessions {})?;
            if listed.sessions.is_empty() {
                app.explain_empty(&store, Some("no memory has a session"))?;
            }
            app.output.show(&listed, sessions::listing)
        }
        Command::Show { session, originals } => {
            let mut request = SessionRequest::new(session);
            request.originals = originals;
            app.output.show(&space.call(ops::GetSession(request))?, sessions::session)
        }
        Command::Note { session, text, lifetime } => {
            let mut note = NewMemory::new(input(text)?);
            note.kind = Kind::Note;
            note.session = Some(session);
            note.session_only = true;
            note.lifetime = lifetime;
            super::remember::store(app, &space, note)
        }
        Command::Promote { id } => {
            let id = app.find_id(&store, &id)?;
            app.output.show(&app.space_in(&store, id)?.call(ops::Promote { id })?, |_| {
                format!("{id} is a long-term memory")
            })
        }
        Command::Compact { session, tokens, keep, summary } => {
            let mut request = CompactRequest::new(session);
            request.tokens = tokens;
            request.keep = keep;
            request.summary = summary.map(input).transpose()?;
            app.output.show(&space.call(ops::Compact(request))?, |done| {
                sessions::shortened("Compacted", "turn", done)
            })
        }
        Command::ClearResults { session, keep, except } => {
            let mut request = ClearRequest::new(session);
            request.keep = keep;
            request.except_tools = except;
            app.output.show(&space.call(ops::ClearToolResults(request))?, |done| {
                sessions::shortened("Cleared", "result", done)
            })
        }
    }
}
