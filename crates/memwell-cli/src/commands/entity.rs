use console::style;
use memwell::Entity;
use memwell_api::ops;

use crate::app::App;
use crate::failure::Result;
use crate::render::{count, harmless, table};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show what facts speak of, with types and aliases
    List,
    /// Make one name an alias of an entity, with any facts that it has
    Merge {
        /// The name that becomes an alias; it may be new
        alias: String,
        /// The entity that keeps its name
        entity: String,
    },
    /// Undo a merge
    Split {
        /// The alias that becomes an entity of its own again
        alias: String,
    },
    /// Set an entity's type
    Type {
        /// By any of its names
        entity: String,
        /// Such as person, place or organization
        #[arg(value_name = "TYPE")]
        entity_type: String,
    },
}

pub(super) fn run(app: &App, command: Command) -> Result {
    let store = app.open()?;
    let space = app.space(&store);
    let entity = match command {
        Command::Merge { alias, entity } => space.call(ops::MergeEntities { alias, entity })?,
        Command::Split { alias } => space.call(ops::SplitEntity { alias })?,
        Command::Type { entity, entity_type } => {
            space.call(ops::SetEntityType { entity, entity_type })?
        }
        Command::List => {
            let listed = space.call(ops::ListEntities {})?;
            if listed.entities.is_empty() {
                app.explain_empty(&store, Some("there are no facts yet, and so no entities"))?;
            }
            return app.output.show(&listed, |listed| listing(&listed.entities));
        }
    };
    app.output.show(&entity, |entity| listing(std::slice::from_ref(entity)))
}

fn listing(entities: &[Entity]) -> String {
    let row = |entity: &Entity| {
        let aliases = match entity.aliases.is_empty() {
            true => String::new(),
            false => format!(
                "  {}",
                style(harmless(&format!("also {}", entity.aliases.join(", ")))).dim()
            ),
        };
        let entity_type = style(harmless(entity.entity_type.as_deref().unwrap_or(""))).cyan();
        vec![
            count(entity.facts, "fact", "facts"),
            entity_type.to_string(),
            harmless(&entity.name) + &aliases,
        ]
    };
    table(&entities.iter().map(row).collect::<Vec<_>>())
}
