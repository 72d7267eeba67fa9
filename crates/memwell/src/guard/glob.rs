//! Key patterns, as Python's `fnmatchcase` reads them: `*` crosses dots and slashes, nothing is
//! escaped, and no pattern is malformed.

// globset won't do: it matches bytes, so `?` and `[貓狗]` miss Chinese characters.
use glob::Pattern;

#[derive(Debug, Clone)]
pub(super) struct Glob(Pattern);

impl Glob {
    pub(super) fn new(pattern: &str) -> Self {
        // To the crate, `**` stands for folders.
        let mut characters = Vec::from_iter(pattern.chars());
        characters.dedup_by(|a, b| *a == '*' && *b == '*');
        loop {
            match Pattern::new(&String::from_iter(&characters)) {
                Ok(pattern) => return Self(pattern),
                // The only error left is a `[` that isn't closed, which stands for itself.
                Err(error) => drop(characters.splice(error.pos..=error.pos, ['[', '[', ']'])),
            }
        }
    }

    pub(super) fn any_matches(globs: &[Self], keys: &[String]) -> bool {
        globs.iter().any(|glob| keys.iter().any(|key| glob.0.matches(key)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_python() {
        for (pattern, key, matches) in [
            ("system.*", "system.a/b.c", true),
            ("system.*", "systems", false),
            ("*", "", true),
            ("a*b*c", "abxbc", true),
            ("a?", "a貓", true),
            ("v[0-9][!a-]", "v1b", true),
            ("v[0-9][!a-]", "v1-", false),
            ("[]]", "]", true),
            ("a[", "a[", true),
            ("*[!]x[", "a[!]x[", true),
            ("a**b", "a/x.b", true),
            ("[貓狗]", "狗", true),
            ("{a,b}", "a", false),
            ("Role", "role", false),
        ] {
            assert_eq!(Glob::new(pattern).0.matches(key), matches, "{pattern} {key}");
        }
    }
}
