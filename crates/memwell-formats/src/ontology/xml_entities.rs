//! Checks a DOCTYPE's entities, which the parser expands without any bound.

use std::collections::HashMap;

use super::{SAVE_AS_RDF, line_at};
use crate::Error;

const MAX_EXPANDED_BYTES: usize = 256 << 20;

pub(super) fn check(text: &str) -> Result<(), Error> {
    let mut sizes = HashMap::new();
    let mut total = 0_usize;
    for (offset, opening) in text.match_indices("<!ENTITY") {
        let declaration = text[offset + opening.len()..].split('<').next().unwrap_or_default();
        let declaration = declaration.strip_prefix('%').unwrap_or(declaration).trim_start();
        let declaration = declaration.strip_prefix('%').unwrap_or(declaration).trim_start();
        let Some((name, value)) = declaration.split_once(|c: char| c.is_ascii_whitespace()) else {
            continue;
        };
        if ["SYSTEM", "PUBLIC"].iter().any(|word| value.trim_start().starts_with(word)) {
            let cause = format!("the entity `{name}` is external, and those are never fetched");
            let error = Error::new(cause, "write its value into the file, or remove it");
            return Err(error.within(format!("line {}", line_at(text, offset))));
        }
        let size = expanded_size(value.split('"').nth(1).unwrap_or_default(), &sizes);
        total = total.saturating_add(size);
        // A name can be declared again.
        sizes.insert(name, size.max(sizes.get(name).copied().unwrap_or(0)));
    }
    if total.saturating_add(expanded_size(text, &sizes) - text.len()) > MAX_EXPANDED_BYTES {
        let cause = format!("the file's entities expand to over {MAX_EXPANDED_BYTES} bytes");
        return Err(Error::new(cause, format!("remove them, or {SAVE_AS_RDF}")));
    }
    Ok(())
}

fn expanded_size(text: &str, sizes: &HashMap<&str, usize>) -> usize {
    let references = text.split('&').skip(1).filter_map(|rest| sizes.get(rest.split_once(';')?.0));
    references.fold(text.len(), |sum, size| sum.saturating_add(*size))
}
