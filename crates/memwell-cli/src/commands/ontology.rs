use std::path::PathBuf;

use memwell::Ontology;
use memwell_api::ops;
use memwell_formats::ontology;
use memwell_sync::files::whole_document;

use crate::app::App;
use crate::failure::{Failure, Result};
use crate::render::{count, harmless};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Print the types and relations in force, as TOML
    Show,
    /// Give the space an ontology, in the place of the one that it had
    Set {
        /// A TOML, Turtle or RDF/XML file
        path: PathBuf,
        /// Reject the facts that don't fit it
        #[arg(long)]
        strict: bool,
    },
    /// Go back to the built-in types and relations
    Clear,
}

pub(super) fn run(app: &App, command: Command) -> Result {
    let own = match command {
        Command::Show => {
            let shown = app.space(&app.open()?).call(ops::GetOntology {})?;
            let toml = ontology::to_toml(&shown)?;
            return app
                .output
                .show(&shown, |_| toml.lines().map(harmless).collect::<Vec<_>>().join("\n"));
        }
        Command::Set { path, strict } => {
            let read = || -> Result<Ontology> {
                let file = std::fs::File::open(&path)
                    .map_err(|error| Failure::new(error, "name a TOML, Turtle or RDF/XML file"))?;
                Ok(ontology::read(&path, &whole_document(file, &app.limits())?)?)
            };
            let mut own = read().map_err(|failure| failure.within(path.display()))?;
            own.strict |= strict;
            own
        }
        Command::Clear => Ontology::default(),
    };
    app.output.show(&app.space(&app.open()?).call(ops::SetOntology(own))?, |set| {
        let types = count(set.types.len() as u64, "type", "types");
        let relations = count(set.relations.len() as u64, "relation", "relations");
        let others =
            if set.strict { "and rejects what doesn't fit them" } else { "with the built-in ones" };
        format!("The space has {types} and {relations}, {others}")
    })
}
