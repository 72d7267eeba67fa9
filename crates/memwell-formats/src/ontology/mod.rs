//! Ontologies, from TOML or from OWL and RDF Schema.

mod graph;
mod owl;
mod rdf;
#[cfg(test)]
mod tests;
mod toml_form;
mod vocabulary;
mod xml_entities;

use std::path::Path;

use memwell::Ontology;

pub use self::toml_form::to_toml;
use crate::Error;
use crate::decoding::read_text;

const SAVE_AS_RDF: &str = "save the ontology as Turtle or RDF/XML, such as with Protégé's Save As";

/// Reads TOML, Turtle, N-Triples or RDF/XML, told apart by extension and then by content.
pub fn read(name: &Path, bytes: &[u8]) -> Result<Ontology, Error> {
    let decoded = read_text(bytes, None)?;
    // A name that was guessed wrong would silently match nothing.
    if !decoded.warnings.is_empty() {
        return Err(Error::new("the file isn't valid UTF-8 text", "save it as UTF-8"));
    }
    let text = &decoded.text;
    match syntax_by_extension(name).map_or_else(|| syntax_by_content(text), Ok)? {
        Syntax::Toml => toml_form::read(text),
        Syntax::Turtle => owl::ontology(&rdf::turtle(text)?),
        Syntax::RdfXml => owl::ontology(&rdf::xml(text)?),
    }
}

enum Syntax {
    Toml,
    Turtle,
    RdfXml,
}

/// `.owl` and `.rdf` are used for every syntax.
fn syntax_by_extension(name: &Path) -> Option<Syntax> {
    match name.extension()?.to_ascii_lowercase().to_str()? {
        "toml" => Some(Syntax::Toml),
        "ttl" | "nt" | "n3" => Some(Syntax::Turtle),
        "xml" => Some(Syntax::RdfXml),
        _ => None,
    }
}

fn syntax_by_content(text: &str) -> Result<Syntax, Error> {
    let mut words = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let first = words.find_map(|line| line.split_whitespace().next()).unwrap_or_default();
    let first = first.to_ascii_lowercase();
    let starts = |openings: &[&str]| openings.iter().any(|opening| first.starts_with(opening));
    // An IRI holds no space, while a root element has one before its namespaces.
    if starts(&["<?", "<!"]) || (starts(&["<"]) && !first.contains('>')) {
        Ok(Syntax::RdfXml)
    } else if starts(&["<", "@", "_:"]) || first == "prefix" || first == "base" {
        Ok(Syntax::Turtle)
    } else if starts(&["{", "[{", "prefix(", "prefix:", "ontology(", "ontology:"]) {
        Err(Error::new("JSON-LD and OWL's own syntaxes can't be read", SAVE_AS_RDF))
    } else {
        Ok(Syntax::Toml)
    }
}

/// The number of the line that holds this byte, from 1.
fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}
