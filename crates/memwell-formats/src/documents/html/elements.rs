//! What each element means for the text.

use std::borrow::Cow;

use html5gum::{StartTag, State};

pub(super) const HEADINGS: &[&str] = &["h1", "h2", "h3", "h4", "h5", "h6"];
pub(super) const LISTS: &[&str] = &["ul", "ol", "menu"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ElementRole {
    Inline,
    /// Stands on lines of its own.
    Line,
    /// Has an empty line before and after it.
    Block,
    Preformatted,
    Heading(usize),
    List,
    Item,
    Row,
    Cell,
}

pub(super) fn role(name: &str) -> ElementRole {
    if let Some(index) = HEADINGS.iter().position(|heading| *heading == name) {
        return ElementRole::Heading(index + 1);
    }
    match name {
        "title" => ElementRole::Heading(1),
        "pre" | "listing" | "xmp" | "plaintext" | "textarea" => ElementRole::Preformatted,
        "li" => ElementRole::Item,
        "tr" => ElementRole::Row,
        "td" | "th" => ElementRole::Cell,
        "div" | "dt" | "dd" | "caption" | "figcaption" | "summary" | "legend" | "thead"
        | "tbody" | "tfoot" | "template" => ElementRole::Line,
        "p" | "blockquote" | "table" | "dl" | "hr" | "article" | "section" | "main" | "aside"
        | "header" | "footer" | "nav" | "address" | "figure" | "details" | "dialog" | "form"
        | "fieldset" | "center" | "hgroup" => ElementRole::Block,
        _ if LISTS.contains(&name) => ElementRole::List,
        _ => ElementRole::Inline,
    }
}

/// Whether an element never has content or an end tag.
pub(super) fn is_void(name: &str) -> bool {
    const VOID: &[&str] = &[
        "area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta",
        "param", "source", "track", "wbr",
    ];
    VOID.contains(&name)
}

/// The elements whose end tag a start tag implies, and those that keep outer ones open.
pub(super) fn implied_ends(name: &str) -> (&'static [&'static str], &'static [&'static str]) {
    match name {
        "li" => (&["li"], LISTS),
        "dt" | "dd" => (&["dt", "dd"], &["dl"]),
        "td" | "th" => (&["td", "th"], &["table"]),
        "tr" => (&["tr"], &["table"]),
        "thead" | "tbody" | "tfoot" => (&["thead", "tbody", "tfoot", "caption"], &["table"]),
        "rt" | "rp" => (&["rt", "rp"], &["ruby"]),
        _ if HEADINGS.contains(&name) => (HEADINGS, &["template"]),
        _ => (&[], &[]),
    }
}

/// How to read an element whose content isn't markup.
pub(super) fn text_state(name: &str) -> Option<State> {
    match name {
        "title" | "textarea" => Some(State::RcData),
        "script" => Some(State::ScriptData),
        "style" | "iframe" | "xmp" | "noembed" | "noframes" => Some(State::RawText),
        "plaintext" => Some(State::PlainText),
        _ => None,
    }
}

pub(super) fn is_left_out(name: &str, tag: &StartTag<()>) -> bool {
    const NEVER_READ: &[&str] = &[
        "script", "style", "template", "nav", "svg", "iframe", "noembed", "noframes", "select",
        "datalist", "audio", "video", "canvas", "rp", "rt",
    ];
    let has = |key, wanted| attribute(tag, key).is_some_and(|it| it.eq_ignore_ascii_case(wanted));
    NEVER_READ.contains(&name)
        || (name == "dialog" && attribute(tag, "open").is_none())
        || (attribute(tag, "hidden").is_some() && !has("hidden", "until-found"))
        || has("aria-hidden", "true")
        || has("role", "navigation")
        || attribute(tag, "style").is_some_and(|style| hides(&style))
}

fn hides(style: &str) -> bool {
    let style = style.to_ascii_lowercase().replace(char::is_whitespace, "");
    let mut rules = style.split(';').map(|rule| rule.trim_end_matches("!important"));
    rules.any(|rule| matches!(rule, "display:none" | "visibility:hidden"))
}

pub(super) fn attribute<'a>(tag: &'a StartTag<()>, key: &str) -> Option<Cow<'a, str>> {
    tag.attributes.get(key.as_bytes()).map(|value| String::from_utf8_lossy(value))
}
