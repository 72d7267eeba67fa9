use clap::ArgGroup;
use memwell::{ForgetRequest, ForgetScope, Forgotten, ListRequest};

use crate::app::App;
use crate::backend::{Space, Store};
use crate::failure::Result;
use crate::flags::confirm_erasure;
use crate::mirror;
use crate::render::forgetting;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("what").required(true))]
pub(crate) struct Args {
    /// The memories' ids, all of one space
    #[arg(group = "what", value_name = "ID")]
    ids: Vec<String>,
    /// Everything from this source
    #[arg(long, group = "what", value_name = "NAME")]
    source: Option<String>,
    /// Everything of this session
    #[arg(long, group = "what", value_name = "ID")]
    session: Option<String>,
    /// The facts about this entity, and every memory that has one of its names
    #[arg(long, group = "what", value_name = "NAME")]
    entity: Option<String>,
    /// The whole space, pages included
    #[arg(long, group = "what")]
    all: bool,
    /// What agents have asked to forget, in every space or in the one named
    #[arg(long, group = "what")]
    hidden: bool,
    /// Let an import bring it back; with --all, delete the space itself too
    #[arg(long)]
    no_tombstones: bool,
    /// Only show what would go
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Don't ask first
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    let store = app.open()?;
    let scopes = scopes(app, &store, &args)?;
    let forget = |dry_run| -> Result<Forgotten> {
        let mut total = Forgotten::default();
        for (space, scope) in &scopes {
            let mut request = ForgetRequest::new(scope.clone());
            (request.dry_run, request.no_tombstones) = (dry_run, args.no_tombstones);
            total += space.forget(&request)?;
        }
        Ok(total)
    };
    let mut forgotten = forget(!args.yes)?;
    if forgetting::is_nothing(&forgotten) {
        app.explain_empty(&store, Some("nothing matches; `memwell list` shows what there is"))?;
    } else if args.dry_run {
        return app.output.show(&forgotten, forgetting::preview);
    } else if !args.yes {
        confirm_erasure(&forgetting::preview(&forgotten))?;
        forgotten = forget(false)?;
    }
    if !args.dry_run && !forgetting::is_nothing(&forgotten) {
        let deleted = scopes.first().filter(|_| args.all && args.no_tombstones);
        mirror::scrub_all(app, &store, deleted.map(|(space, _)| space.name()));
    }
    app.output.show(&forgotten, |done| forgetting::report(done, args.yes))
}

fn scopes(app: &App, store: &Store, args: &Args) -> Result<Vec<(Space, ForgetScope)>> {
    if args.hidden {
        let mut request = ListRequest::default();
        (request.hidden, request.limit) = (true, usize::MAX);
        let hidden = |space: Space| {
            let ids = space.list(&request)?.memories.iter().map(|memory| memory.id).collect();
            Ok((space, ForgetScope::Ids(ids)))
        };
        return app.spaces(store)?.into_iter().map(hidden).collect();
    }
    let ids = args.ids.iter().map(|id| app.find_id(store, id)).collect::<Result<Vec<_>>>()?;
    if let Some(&first) = ids.first() {
        return Ok(vec![(app.space_in(store, first)?, ForgetScope::Ids(ids))]);
    }
    let scope = (args.source.clone().map(ForgetScope::Source))
        .or(args.session.clone().map(ForgetScope::Session))
        .or(args.entity.clone().map(ForgetScope::Entity));
    Ok(vec![(app.space(store), scope.unwrap_or(ForgetScope::All))])
}
