use console::style;
use memwell::{Entity, Fact, FactStatus, Graph, GraphRequest};
use memwell_api::ops;
use memwell_formats::diagrams;

use crate::app::App;
use crate::failure::Result;
use crate::flags::ViewpointFlags;
use crate::render::{facts, harmless};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to start, by any of its names
    entity: String,
    /// How many facts away to go
    #[arg(long, value_name = "N", default_value_t = 2)]
    depth: u32,
    /// The most facts to show
    #[arg(short = 'n', long, value_name = "N", default_value_t = 200)]
    limit: usize,
    /// How to draw it
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    viewpoint: ViewpointFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Dot,
    Mermaid,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    let mut request = GraphRequest::new(args.entity);
    request.depth = args.depth;
    request.limit = args.limit;
    request.viewpoint = args.viewpoint.into();
    let graph = app.space(&app.open()?).call(ops::GetGraph(request))?;
    app.output.show(&graph, |graph| match args.format {
        Format::Text => tree(graph),
        Format::Dot => diagrams::dot(graph),
        Format::Mermaid => diagrams::mermaid(graph),
    })?;
    if graph.truncated {
        app.notices
            .note(&format!("only the nearest {} facts are shown; raise --limit", args.limit));
    }
    Ok(())
}

/// Each fact hangs under the nearer of its two entities.
fn tree(graph: &Graph) -> String {
    let place_of = |name: &str| graph.entities.iter().position(|entity| entity.name == name);
    let mut branches: Vec<Vec<(&Fact, Option<usize>)>> = vec![Vec::new(); graph.entities.len()];
    let mut is_reached = vec![false; graph.entities.len()];
    for fact in &graph.facts {
        let ends = [Some(&fact.subject), fact.object.as_ref()].map(|name| place_of(name?));
        let Some((near, far)) = ends.iter().flatten().min().zip(ends.iter().flatten().max()) else {
            continue;
        };
        let is_new = far != near && !std::mem::replace(&mut is_reached[*far], true);
        branches[*near].push((fact, is_new.then_some(*far)));
    }

    let mut lines =
        Vec::from_iter(graph.entities.first().map(|root| style(label(root)).bold().to_string()));
    // The entity, the next of its branches, and the rails to its left.
    let mut path = vec![(0, 0, String::new())];
    while let Some((place, next, rails)) = path.pop() {
        let Some(&(fact, leads_to)) = branches.get(place).and_then(|own| own.get(next)) else {
            continue;
        };
        let is_last = next + 1 == branches[place].len();
        let (twig, rail) = if is_last { ("└─", "   ") } else { ("├─", "│  ") };
        lines.push(format!("{rails}{twig} {}", edge(graph, &graph.entities[place], fact)));
        path.push((place, next + 1, rails.clone()));
        path.extend(leads_to.map(|far| (far, 0, rails + rail)));
    }
    lines.join("\n")
}

fn edge(graph: &Graph, from: &Entity, fact: &Fact) -> String {
    let named = |name: &String| {
        graph.entities.iter().find(|e| e.name == *name).map(label).unwrap_or_default()
    };
    let text = match (fact.relation.as_deref().map(harmless), &fact.object) {
        (Some(relation), Some(object)) if fact.subject == from.name => {
            format!("{} → {}", style(relation).cyan(), named(object))
        }
        (Some(relation), Some(_)) => {
            format!("{} ← {}", style(relation).cyan(), named(&fact.subject))
        }
        _ => harmless(&fact.text),
    };
    match fact.status {
        FactStatus::Current => text,
        status => format!("{text}  {}", style(format!("{status}, {}", facts::period(fact))).dim()),
    }
}

fn label(entity: &Entity) -> String {
    let aliases =
        (!entity.aliases.is_empty()).then(|| format!("also {}", entity.aliases.join(", ")));
    let notes: Vec<_> = entity.entity_type.clone().into_iter().chain(aliases).collect();
    match notes.is_empty() {
        true => harmless(&entity.name),
        false => harmless(&format!("{} ({})", entity.name, notes.join("; "))),
    }
}
