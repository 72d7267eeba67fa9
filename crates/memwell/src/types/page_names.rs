//! What may name a page.

use super::error::quoted;
use crate::{Error, PageKind, Result};

pub(crate) const ROOT: &str = "/memories";
const MAX_NAME_CHARS: usize = 64;
const MAX_PATH_BYTES: usize = 1024;

/// The name as it is stored.
pub(crate) fn checked(kind: PageKind, name: &str) -> Result<String> {
    let fits = (1..=MAX_NAME_CHARS).contains(&name.chars().count());
    let (is_valid, hint) = match kind {
        PageKind::File => return path(name),
        PageKind::Block => (
            name.chars().all(|c| c.is_alphanumeric() || "_-./:".contains(c)),
            "use 1 to 64 letters, digits or _ - . / :",
        ),
        // Some hosts also write dots and underscores.
        PageKind::Skill => (
            name.split(['-', '.', '_']).all(|part| {
                !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase())
            }),
            "use 1 to 64 lower-case letters or digits, with single hyphens between words",
        ),
    };
    match fits && is_valid {
        true => Ok(name.into()),
        false => {
            Err(Error::invalid(format!("{} can't name a {kind}", quoted(name))).with_hint(hint))
        }
    }
}

/// Without empty and `.` parts. Paths may end up on a disk, so whatever a disk or a URL could read
/// as a way out is refused.
pub(crate) fn path(path: &str) -> Result<String> {
    let refused = |cause: &str| {
        Err(Error::invalid(format!("the path {} {cause}", quoted(path)))
            .with_hint("use a plain path such as /memories/notes.md"))
    };
    let Some(inner) = path.strip_prefix(ROOT).filter(|s| s.is_empty() || s.starts_with('/')) else {
        return refused("is not under /memories");
    };
    let parts: Vec<_> = inner.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let encodes = |code| inner.to_ascii_lowercase().contains(code);
    if parts.iter().any(|part| part.trim_matches(['.', ' ']).is_empty()) {
        refused("has a part such as `..`, which could leave /memories")
    } else if inner.contains('\\') || ["%2e", "%2f", "%5c", "%25"].into_iter().any(encodes) {
        refused("has a backslash or an encoded dot or slash, which could leave /memories")
    } else if inner.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
        refused("has a control character")
    } else if path.len() > MAX_PATH_BYTES {
        refused(&format!("is over the limit of {MAX_PATH_BYTES} bytes"))
    } else {
        Ok([&[ROOT], &parts[..]].concat().join("/"))
    }
}

/// What follows the folder and its slash, if the path lies in it.
pub(crate) fn within<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(folder)?.strip_prefix('/')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_leaves_the_root() {
        for outside in [
            "",
            "notes.md",
            "/etc/passwd",
            "/memories-old/a",
            "/memories/../a",
            "/memories/a/../../b",
            "/memories/.. /a",
            "/memories/..\\a",
            "/memories/%2E%2E/a",
            "/memories/%252e%252e/a",
            "/memories/a\0",
            "/memories/a\nb",
        ] {
            assert!(path(outside).is_err(), "{outside:?}");
        }
        assert_eq!(path("/memories//筆記/./a..b 50%.md/").unwrap(), "/memories/筆記/a..b 50%.md");
        assert_eq!(path("/memories/").unwrap(), ROOT);
    }

    #[test]
    fn a_skills_name_follows_the_specification() {
        for name in ["", "Deploy", "-a", "a-", "a--b", "a b", "a/b", &"a".repeat(65)] {
            assert!(checked(PageKind::Skill, name).is_err(), "{name}");
        }
        assert!(checked(PageKind::Skill, "pdf-2-text").is_ok());
    }
}
