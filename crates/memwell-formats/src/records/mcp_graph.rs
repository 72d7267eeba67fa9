//! The graph of MCP's reference memory server: its file's lines, or a reply of `read_graph`.

use memwell::{Kind, NewMemory, Statement, Trust};

use super::Collector;
use super::json::Json;
use crate::Error;

const SOURCE: &str = "mcp-memory";

pub(super) fn is_graph(record: Json) -> bool {
    matches!(&*record.word("type"), "entity" | "relation")
        || record.has("entities") && record.has("relations")
}

pub(super) fn read(record: Json, out: &mut Collector) -> Result<(), Error> {
    match &*record.word("type") {
        "entity" => return read_entity(record, out),
        "relation" => return read_relation(record, out),
        _ => {}
    }
    for entity in record.get("entities").items() {
        read_entity(entity, out).unwrap_or_else(|error| out.error(error));
    }
    for relation in record.get("relations").items() {
        read_relation(relation, out).unwrap_or_else(|error| out.error(error));
    }
    Ok(())
}

/// An observation doesn't say whom it is about, so the name goes before it.
fn read_entity(entity: Json, out: &mut Collector) -> Result<(), Error> {
    let name = entity
        .text(&["name"])
        .ok_or_else(|| Error::new("the entity has no `name`", "give it one"))?;
    let entity_type =
        entity.text(&["entityType"]).filter(|word| word.contains(char::is_alphanumeric));
    let observations = entity.get("observations").items();
    let observations = observations.map(|it| it.0.as_str().map_or(it.0.to_string(), String::from));
    let mut observations: Vec<_> = observations.filter(|text| !text.trim().is_empty()).collect();
    if observations.is_empty() {
        observations.push(entity_type.unwrap_or("an entity").into());
    }
    for observation in observations {
        let text = format!("{}: {observation}", spaced(name));
        let mut fact = Statement::sentence(spaced(name), &text);
        fact.subject_type = entity_type.map(String::from);
        out.relay(SOURCE, note_of(text, fact));
    }
    Ok(())
}

fn read_relation(relation: Json, out: &mut Collector) -> Result<(), Error> {
    let parts = ["from", "relationType", "to"].map(|key| relation.text(&[key]));
    out.relay(SOURCE, relation_note(parts)?);
    Ok(())
}

pub(super) fn relation_note(parts: [Option<&str>; 3]) -> Result<NewMemory, Error> {
    let [Some(subject), Some(relation), Some(object)] = parts.map(|part| part.map(spaced)) else {
        return Err(Error::new(
            "the relation lacks its name or one of its ends",
            "give it all three",
        ));
    };
    Ok(note_of(format!("{subject} {relation} {object}"), Statement::new(subject, relation, object)))
}

fn note_of(text: String, fact: Statement) -> NewMemory {
    let mut note = NewMemory::new(text);
    note.kind = Kind::Note;
    note.trust = Some(Trust::Agent);
    note.reference = Some("graph".into());
    note.fact = Some(fact.into());
    note
}

/// Models write names such as John_Smith.
fn spaced(name: &str) -> String {
    name.trim().replace('_', " ")
}
