//! The serde form of an ontology, as TOML.

use memwell::Ontology;
use serde::Deserialize;
use toml::de::{DeArray, DeTable, DeValue, Deserializer};
use toml::{Table, Value};

use super::line_at;
use crate::Error;

const LISTS: &[&str] = &["parents", "domain", "range", "aliases"];
const EXAMPLE: &str =
    r#"write tables such as [types.person], and [relations.works_at] with domain = ["person"]"#;

pub(super) fn read(text: &str) -> Result<Ontology, Error> {
    let located = |error: toml::de::Error| {
        let unlocated = Error::new(error.message(), EXAMPLE);
        match error.span() {
            Some(span) => unlocated.within(format!("line {}", line_at(text, span.start))),
            None => unlocated,
        }
    };
    let mut root = DeTable::parse(text).map_err(located)?;
    if root.get_ref().is_empty() {
        return Err(Error::new("the file declares no type or relation", EXAMPLE));
    }
    tables_in(root.get_mut()).flat_map(tables_in).for_each(wrap_bare_strings);
    Ontology::deserialize(Deserializer::from(root)).map_err(located)
}

fn tables_in<'a, 'text>(
    table: &'a mut DeTable<'text>,
) -> impl Iterator<Item = &'a mut DeTable<'text>> {
    table.iter_mut().filter_map(|(_, value)| match value.get_mut() {
        DeValue::Table(table) => Some(table),
        _ => None,
    })
}

/// One name by itself is a list of one.
fn wrap_bare_strings(entry: &mut DeTable<'_>) {
    for (key, value) in entry.iter_mut() {
        if LISTS.contains(&key.get_ref().as_ref()) && value.get_ref().is_str() {
            let mut list = DeArray::new();
            list.push(value.clone());
            *value.get_mut() = DeValue::Array(list);
        }
    }
}

/// TOML that [`read`](super::read) turns into an equal ontology. Defaults are left out.
pub fn to_toml(ontology: &Ontology) -> Result<String, Error> {
    let unwritable =
        |error: toml::ser::Error| Error { cause: error.to_string(), hint: None, detail: None };
    let mut root = Table::try_from(ontology).map_err(unwritable)?;
    root.retain(|_, group| !group.as_table().is_some_and(Table::is_empty));
    let groups = root.iter_mut().filter_map(|(_, group)| group.as_table_mut());
    for entry in groups.flatten().filter_map(|(_, entry)| entry.as_table_mut()) {
        entry.retain(|_, value| match value {
            Value::Array(list) => !list.is_empty(),
            Value::Boolean(is_set) => *is_set,
            _ => true,
        });
    }
    toml::to_string(&root).map_err(unwritable)
}
