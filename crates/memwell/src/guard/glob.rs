//! Key patterns, as Python's `fnmatchcase` reads them: `*` crosses dots and slashes, nothing is
//! escaped, and no pattern is malformed.

#[derive(Debug, Clone)]
pub(super) struct Glob(Vec<Part>);

#[derive(Debug, Clone)]
enum Part {
    Anything,
    /// One character within the ranges, or outside them.
    One {
        ranges: Vec<(char, char)>,
        is_negated: bool,
    },
}

impl Glob {
    pub(super) fn new(pattern: &str) -> Self {
        let mut parts = Vec::new();
        let characters = Vec::from_iter(pattern.chars());
        let mut rest = &characters[..];
        while let Some(&first) = rest.split_off_first() {
            parts.push(match first {
                '*' => Part::Anything,
                '?' => Part::One { ranges: Vec::new(), is_negated: true },
                '[' if let Some(class) = class(&mut rest) => class,
                _ => Part::One { ranges: vec![(first, first)], is_negated: false },
            });
        }
        Self(parts)
    }

    pub(super) fn any_matches(globs: &[Self], keys: &[String]) -> bool {
        globs.iter().any(|glob| keys.iter().any(|key| glob.matches(key)))
    }

    fn matches(&self, key: &str) -> bool {
        // After each character, which parts could come next.
        let mut reached = vec![false; self.0.len() + 1];
        reached[0] = true;
        let skip_stars = |reached: &mut [bool]| {
            for (place, part) in self.0.iter().enumerate() {
                reached[place + 1] |= reached[place] && matches!(part, Part::Anything);
            }
        };
        skip_stars(&mut reached);
        for character in key.chars() {
            let mut next = vec![false; reached.len()];
            for (place, part) in self.0.iter().enumerate().filter(|(place, _)| reached[*place]) {
                match part {
                    Part::Anything => next[place] = true,
                    Part::One { ranges, is_negated } => {
                        let holds =
                            |(low, high): &(char, char)| (*low..=*high).contains(&character);
                        next[place + 1] |= ranges.iter().any(holds) != *is_negated;
                    }
                }
            }
            skip_stars(&mut next);
            reached = next;
        }
        reached[self.0.len()]
    }
}

/// Takes what follows a `[` up to its `]`, if it has one.
fn class(rest: &mut &[char]) -> Option<Part> {
    let start = usize::from(rest.first() == Some(&'!'));
    let end = start + 1 + rest.get(start + 1..)?.iter().position(|&c| c == ']')?;
    let mut members = &rest[start..end];
    let mut ranges = Vec::new();
    while let [low, others @ ..] = members {
        let (high, others) =
            if let ['-', high, others @ ..] = others { (high, others) } else { (low, others) };
        ranges.push((*low, *high));
        members = others;
    }
    *rest = &rest[end + 1..];
    Some(Part::One { ranges, is_negated: start == 1 })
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
            ("{a,b}", "a", false),
            ("Role", "role", false),
        ] {
            assert_eq!(Glob::new(pattern).matches(key), matches, "{pattern} {key}");
        }
    }
}
