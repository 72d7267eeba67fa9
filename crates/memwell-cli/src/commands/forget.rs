use memwell::{ForgetRequest, ListRequest, MemoryId, Space};

use crate::app::App;
use crate::failure::Result;
use crate::flags::confirm_erasure;
use crate::render;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The memories' ids, all of one space
    #[arg(required_unless_present = "hidden", conflicts_with = "hidden", value_name = "ID")]
    ids: Vec<String>,
    /// Erase what agents have asked to forget, in every space or in the one named
    #[arg(long)]
    hidden: bool,
    /// Don't ask first
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn run(app: &App, Args { ids, hidden, yes }: Args) -> Result {
    let (store, mut doomed) = (app.open()?, Vec::new());
    if hidden {
        let mut request = ListRequest::default();
        (request.hidden, request.limit) = (true, usize::MAX);
        for space in app.spaces(&store)? {
            let ids: Vec<_> =
                space.list(&request)?.memories.iter().map(|memory| memory.id).collect();
            doomed.extend((!ids.is_empty()).then_some((space, ids)));
        }
    } else {
        let ids = ids.iter().map(|id| app.find_id(&store, id)).collect::<Result<Vec<_>>>()?;
        doomed.push((app.space_in(&store, ids[0])?, ids));
    }
    if !yes {
        doomed.iter().try_for_each(|(space, ids)| confirm(space, ids))?;
    }
    let mut total = memwell::Forgotten::default();
    for (space, ids) in doomed {
        let forgotten = space.forget(&ForgetRequest::ids(ids))?;
        total.erased += forgotten.erased;
        total.derived += forgotten.derived;
    }
    app.output.show(&total, |reply| {
        let erased = format!("Erased {}", render::memories(reply.erased));
        match reply.derived {
            0 => erased,
            more => format!(
                "{erased}, and {}",
                render::count(more, "derived fact or summary", "derived facts and summaries")
            ),
        }
    })
}

fn confirm(space: &Space, ids: &[MemoryId]) -> Result {
    let found = ids.iter().map(|&id| space.get(id)).collect::<Result<Vec<_>, _>>()?;
    let listing = render::listing(found.iter().map(|fetched| &fetched.memory));
    let also = match found.iter().any(|fetched| fetched.fact.is_some()) {
        true => "The words that a fact was drawn from stay; `memwell why` shows them.",
        false => "The facts and summaries that rest on this go with it.",
    };
    confirm_erasure(&format!("{listing}\n{also}"))
}
