use clap::ArgGroup;
use memwell::{ErrorKind, ForgetRequest, ForgetScope, Forgotten, ListRequest, SpaceName};
use memwell_api::{Space, Store, ops};
use serde::Serialize;

use crate::app::App;
use crate::failure::Result;
use crate::flags::confirm_erasure;
use crate::render::forgetting;
use crate::repository;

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
    /// The facts about this entity, and every memory that uses one of its names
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
    /// For a fact's id: leave the words that state it in their memories
    #[arg(long, requires = "ids")]
    keep_sources: bool,
    /// Only show what would go
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Don't ask first
    #[arg(long, short)]
    yes: bool,
}

#[derive(Serialize)]
struct ForgetReply {
    #[serde(flatten)]
    forgotten: Forgotten,
    /// The repositories' spaces that weren't covered, and hold a match.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    elsewhere: Vec<SpaceName>,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    let store = app.open()?;
    let Targets { scopes, others } = targets(app, &store, &args)?;
    let forget = |dry_run| -> Result<Forgotten> {
        let mut total = Forgotten::default();
        for (space, scope) in &scopes {
            let mut request = ForgetRequest::new(scope.clone());
            request.dry_run = dry_run;
            request.no_tombstones = args.no_tombstones;
            request.keep_sources = args.keep_sources;
            total += space.call(ops::Forget(request))?;
        }
        Ok(total)
    };
    let elsewhere = holding_a_match(others)?;
    let mut reply = ForgetReply { forgotten: forget(!args.yes)?, elsewhere };
    let preview =
        |reply: &ForgetReply| with_elsewhere(forgetting::preview(&reply.forgotten), reply);
    if forgetting::is_nothing(&reply.forgotten) {
        if reply.elsewhere.is_empty() && scopes.len() == 1 {
            app.explain_empty(&store, Some("nothing matches; `memwell list` shows what there is"))?;
        }
    } else if args.dry_run {
        return app.output.show(&reply, preview);
    } else if !args.yes {
        confirm_erasure(&preview(&reply))?;
        reply.forgotten = forget(false)?;
    }
    if !args.dry_run && !forgetting::is_nothing(&reply.forgotten) {
        let deleted = scopes.first().filter(|_| args.all && args.no_tombstones);
        app.mirrors().scrub(&store, deleted.map(|(space, _)| space.name()));
    }
    let report =
        |reply: &ForgetReply| with_elsewhere(forgetting::report(&reply.forgotten, args.yes), reply);
    app.output.show(&reply, report)
}

fn with_elsewhere(text: String, reply: &ForgetReply) -> String {
    if reply.elsewhere.is_empty() {
        return text;
    }
    let flags = reply.elsewhere.iter().map(|name| format!("\n  --space {:?}", name.as_str()));
    format!("{text}\nOther spaces hold a match too. To erase it there, run this again with:")
        + &flags.collect::<String>()
}

struct Targets {
    /// What is erased.
    scopes: Vec<(Space, ForgetScope)>,
    /// Where a match is only reported.
    others: Vec<(Space, ForgetScope)>,
}

fn holding_a_match(scopes: Vec<(Space, ForgetScope)>) -> Result<Vec<SpaceName>> {
    let mut names = Vec::new();
    for (space, scope) in scopes {
        let mut request = ForgetRequest::new(scope);
        request.dry_run = true;
        request.no_tombstones = true;
        // Where the request would be refused, there is a match.
        let has_match = match space.call(ops::Forget(request)) {
            Err(error) if error.kind() == ErrorKind::Refused => true,
            planned => !forgetting::is_nothing(&planned?),
        };
        names.extend(has_match.then(|| space.name().clone()));
    }
    Ok(names)
}

/// Without `--space`, a source, a session or an entity is forgotten in both spaces that hooks read
/// in this folder. `--all` is for one space, since it takes so much.
fn targets(app: &App, store: &Store, args: &Args) -> Result<Targets> {
    let mut targets = Targets { scopes: scopes(app, store, args)?, others: Vec::new() };
    if app.has_space_flag || args.hidden || !args.ids.is_empty() {
        return Ok(targets);
    }
    let (own, scope) = targets.scopes[0].clone();
    let here = repository::space(None)?;
    for name in store.call(ops::ListSpaces {})?.spaces.into_iter().map(|space| space.name) {
        if !repository::is_its_space(&name) || name == *own.name() {
            continue;
        }
        let list = match (name == here, args.all) {
            (true, false) => &mut targets.scopes,
            (false, true) => continue,
            _ => &mut targets.others,
        };
        list.push((store.space(name), scope.clone()));
    }
    Ok(targets)
}

fn scopes(app: &App, store: &Store, args: &Args) -> Result<Vec<(Space, ForgetScope)>> {
    if args.hidden {
        let mut request = ListRequest::default();
        request.hidden = true;
        request.limit = usize::MAX;
        let hidden = |space: Space| {
            let ids = space
                .call(ops::List(request.clone()))?
                .memories
                .iter()
                .map(|memory| memory.id)
                .collect();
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
