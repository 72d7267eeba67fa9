//! A graph as Graphviz's DOT or as a Mermaid flowchart. Names stay text in both.

use memwell::{Entity, Fact, FactStatus, Graph};

/// For `dot -Tsvg`.
pub fn dot(graph: &Graph) -> String {
    let quoted = |text: &str| {
        let escaped =
            printable(text).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
        format!("\"{escaped}\"")
    };
    let (nodes, edges) = parts(graph);
    let mut lines = vec!["digraph memwell {".to_owned(), "  rankdir=LR;".into()];
    for (number, Node { label, is_sentence }) in nodes.iter().enumerate() {
        let shape = if *is_sentence { "note" } else { "box" };
        lines.push(format!("  n{number} [label={}, shape={shape}];", quoted(label)));
    }
    for Edge { from, to, label, holds } in edges {
        let style = if holds { "" } else { ", style=dashed" };
        lines.push(format!("  n{from} -> n{to} [label={}{style}];", quoted(&label)));
    }
    lines.join("\n") + "\n}"
}

/// For a `mermaid` code block.
pub fn mermaid(graph: &Graph) -> String {
    let quoted = |text: &str| {
        let is_markup = |c: char| c.is_ascii_punctuation() && !"().,-_".contains(c);
        let code = |c: char| if is_markup(c) { format!("#{};", c as u32) } else { c.into() };
        format!("\"{}\"", printable(text).chars().map(code).collect::<String>())
    };
    let (nodes, edges) = parts(graph);
    let mut lines = vec!["flowchart LR".to_owned()];
    for (number, Node { label, is_sentence }) in nodes.iter().enumerate() {
        let opener = if *is_sentence { '>' } else { '[' };
        lines.push(format!("  n{number}{opener}{}]", quoted(label)));
    }
    for Edge { from, to, label, holds } in edges {
        let arrow = if holds { "-->" } else { "-.->" };
        lines.push(format!("  n{from} {arrow}|{}| n{to}", quoted(&label)));
    }
    lines.join("\n")
}

struct Node {
    label: String,
    /// It stands for a fact without an object.
    is_sentence: bool,
}

struct Edge {
    from: usize,
    to: usize,
    label: String,
    holds: bool,
}

fn parts(graph: &Graph) -> (Vec<Node>, Vec<Edge>) {
    let node = |entity: &Entity| {
        let entity_type = entity.entity_type.as_ref().map(|name| format!(" ({name})"));
        Node { label: entity.name.clone() + &entity_type.unwrap_or_default(), is_sentence: false }
    };
    let mut nodes: Vec<_> = graph.entities.iter().map(node).collect();
    let place_of = |name: &String| graph.entities.iter().position(|entity| entity.name == *name);
    let edge = |fact: &Fact| {
        let to = fact.object.as_ref().and_then(place_of).unwrap_or_else(|| {
            nodes.push(Node { label: fact.text.clone(), is_sentence: true });
            nodes.len() - 1
        });
        let relation = fact.relation.as_deref().unwrap_or("fact");
        let holds = fact.status == FactStatus::Current;
        let label = if holds { relation.into() } else { format!("{relation} ({})", fact.status) };
        Some(Edge { from: place_of(&fact.subject)?, to, label, holds })
    };
    let edges = graph.facts.iter().filter_map(edge).collect();
    (nodes, edges)
}

/// On one line, and without what would steer a terminal.
fn printable(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    text.replace(steers, " ")
}
