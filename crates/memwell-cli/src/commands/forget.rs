use std::io::Write;

use memwell::{ForgetRequest, MemoryId, Space};

use crate::app::App;
use crate::failure::{Failure, Result};
use crate::flags::parsed;
use crate::render;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The memories' ids, all of one space
    #[arg(required = true, value_name = "ID", value_parser = parsed::<MemoryId>)]
    ids: Vec<MemoryId>,
    /// Don't ask first
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn run(app: &App, Args { ids, yes }: Args) -> Result {
    let space = app.space_of(ids[0])?;
    if !yes && !is_confirmed(&space, &ids)? {
        return Err(Failure::new("nothing was erased", "answer y, or pass --yes"));
    }
    let forgotten = space.forget(&ForgetRequest::ids(ids))?;
    app.output.show(&forgotten, |reply| {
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

fn is_confirmed(space: &Space, ids: &[MemoryId]) -> Result<bool> {
    let found = ids.iter().map(|&id| space.get(id)).collect::<Result<Vec<_>, _>>()?;
    let listing = render::listing(found.iter().map(|fetched| &fetched.memory));
    let also = match found.iter().any(|fetched| fetched.fact.is_some()) {
        true => "The words that a fact was drawn from stay; `memwell why` shows them.",
        false => "The facts and summaries that rest on this go with it.",
    };
    let mut answer = String::new();
    write!(std::io::stderr(), "{listing}\n{also}\nErase for good? [y/N] ")
        .and_then(|()| std::io::stdin().read_line(&mut answer))
        .and_then(|_| if answer.ends_with('\n') { Ok(()) } else { writeln!(std::io::stderr()) })
        .map_err(|error| Failure::new(format!("can't ask: {error}"), "pass --yes"))?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
