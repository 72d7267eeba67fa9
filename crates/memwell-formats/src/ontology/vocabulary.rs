//! The well-known namespaces, by whose prefixes the graph names their terms.

const NAMESPACES: &[(&str, &str)] = &[
    ("rdf:", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("rdfs:", "http://www.w3.org/2000/01/rdf-schema#"),
    ("owl:", "http://www.w3.org/2002/07/owl#"),
    ("xsd:", "http://www.w3.org/2001/XMLSchema#"),
    ("skos:", "http://www.w3.org/2004/02/skos/core#"),
    ("schema:", "http://schema.org/"),
    ("schema:", "https://schema.org/"),
];

/// Such as `owl:Class`. Any other IRI stays as it is.
pub(super) fn shortened(iri: String) -> String {
    let short = |(prefix, namespace): &(&str, &str)| {
        Some(format!("{prefix}{}", iri.strip_prefix(namespace)?))
    };
    NAMESPACES.iter().find_map(short).unwrap_or(iri)
}

/// Whether it is a part of the language, such as `owl:Thing`, and not of what is described.
pub(super) fn is_built_in(node: &str) -> bool {
    ["rdf:", "rdfs:", "owl:", "xsd:"].iter().any(|prefix| node.starts_with(prefix))
}

/// Whether it is one of schema.org's kinds of plain value, which files use without declaring.
pub(super) fn is_schema_datatype(node: &str) -> bool {
    const DATATYPES: &[&str] = &[
        "DataType", "Text", "URL", "Number", "Integer", "Float", "Boolean", "Date", "DateTime",
        "Time",
    ];
    node.strip_prefix("schema:").is_some_and(|name| DATATYPES.contains(&name))
}
