//! Parses RDF's syntaxes. Neither parser can fetch anything.

use oxrdfxml::RdfXmlParser;
use oxttl::TurtleParser;

use super::graph::Graph;
use super::{SAVE_AS_RDF, line_at, xml_entities};
use crate::Error;

/// For relative IRIs such as `#Person`, of which only the local name is kept.
const BASE: &str = "memwell:/ontology";

/// N-Triples is a part of Turtle.
pub(super) fn turtle(text: &str) -> Result<Graph, Error> {
    let broken = |cause: String| Error::new(format!("broken Turtle: {cause}"), "correct the file");
    let parser = TurtleParser::new().with_base_iri(BASE).map_err(|it| broken(it.to_string()))?;
    parser.for_slice(text).collect::<Result<_, _>>().map_err(|error| {
        broken(error.message().into()).within(format!("line {}", error.location().start.line + 1))
    })
}

pub(super) fn xml(text: &str) -> Result<Graph, Error> {
    let broken = |cause: String| {
        Error::new(format!("broken RDF/XML: {cause}"), format!("correct it, or {SAVE_AS_RDF}"))
    };
    if text.contains("<Ontology") && text.contains("<Declaration>") {
        return Err(Error::new("the file is OWL/XML, which isn't RDF/XML", SAVE_AS_RDF));
    }
    xml_entities::check(text)?;
    let text = &without_declared_encoding(text);
    let parser = RdfXmlParser::new().with_base_iri(BASE).map_err(|it| broken(it.to_string()))?;
    let mut triples = parser.for_slice(text);
    triples.by_ref().collect::<Result<_, _>>().map_err(|error| {
        let line = line_at(text, triples.buffer_position() as usize);
        broken(error.to_string()).within(format!("line {line}"))
    })
}

/// The text is decoded by now, but the parser refuses any declaration other than UTF-8.
fn without_declared_encoding(text: &str) -> String {
    match text.strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>")) {
        Some((declaration, rest)) => "\n".repeat(declaration.matches('\n').count()) + rest,
        None => text.into(),
    }
}
