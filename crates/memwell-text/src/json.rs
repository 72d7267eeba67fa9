//! What JSON will take in memory, worked out without parsing it.

/// An object's first node has room for eleven entries, so even `{"a":0}` takes 600 bytes.
const VALUES_IN_AN_OBJECT: usize = 10;
/// A parsed value, with the spare room in the list or the object that holds it.
const VALUE_BYTES: usize = 64;

/// The measures of a JSON text. They are meaningless for a broken one, which the parser refuses.
pub struct JsonSize {
    /// How deep its arrays and objects nest.
    pub depth: usize,
    /// How many keys and values it has. An object counts as ten.
    pub values: usize,
    text_bytes: usize,
}

impl JsonSize {
    pub fn of(json: &[u8]) -> Self {
        let mut size = Self { depth: 0, values: 1, text_bytes: json.len() };
        let mut depth = 0_usize;
        let mut rest = json;
        while let Some(byte) = rest.split_off_first() {
            match byte {
                b'"' => rest = after_string(rest),
                b',' | b':' => size.values += 1,
                b'[' | b'{' => {
                    size.values += if *byte == b'{' { VALUES_IN_AN_OBJECT } else { 2 };
                    depth += 1;
                    size.depth = size.depth.max(depth);
                }
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        size
    }

    /// Measures a value's JSON form.
    pub fn of_value(value: &impl serde::Serialize) -> Self {
        Self::of(&serde_json::to_vec(value).unwrap_or_default())
    }

    /// About how many bytes it takes once it is parsed.
    pub fn parsed_bytes(&self) -> usize {
        self.text_bytes + self.values * VALUE_BYTES
    }
}

/// What follows the closing quote of a string whose opening one has been read.
fn after_string(mut rest: &[u8]) -> &[u8] {
    while let Some(at) = memchr::memchr2(b'"', b'\\', rest) {
        if rest[at] == b'"' {
            return &rest[at + 1..];
        }
        rest = rest.get(at + 2..).unwrap_or_default();
    }
    &[]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_and_commas_in_strings_do_not_count() {
        for (json, depth, values) in
            [(r#""[[,\"{\\""#, 0, 1), (r#"[1,"a,b",[]]"#, 2, 7), (r#"{"a\\":{"b":1}}"#, 2, 23)]
        {
            let size = JsonSize::of(json.as_bytes());
            assert_eq!((size.depth, size.values), (depth, values), "{json}");
        }
    }
}
