use super::Folded;

/// The source's own words for a quotation, where it holds them. Case, width, spacing and
/// punctuation may differ, since models tidy those.
pub fn quotation<'a>(source: &'a str, quote: &str) -> Option<&'a str> {
    let quote = Some(quote.trim()).filter(|quote| quote.contains(char::is_alphanumeric))?;
    if let Some(start) = source.find(quote) {
        return Some(&source[start..start + quote.len()]);
    }
    let wanted = letters(quote);
    let folded = Folded::new(source);
    let mut said = String::new();
    let mut origins = Vec::new();
    for (start, letter) in folded.as_str().match_indices(char::is_alphanumeric) {
        said.push_str(letter);
        origins.extend(start..start + letter.len());
    }
    let first = said.find(&wanted)?;
    let last = (first + wanted.len()).checked_sub(1)?;
    Some(&source[folded.origin(&(origins[first]..origins[last] + 1))])
}

/// A text's letters and digits, folded: what a quotation is compared by.
pub fn letters(text: &str) -> String {
    Folded::new(text).as_str().matches(char::is_alphanumeric).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quotation_is_found_however_it_was_tidied() {
        for (source, quote, found) in [
            ("Well, I’m  vegan now.", "\"i'm vegan now.\"", Some("I’m  vegan now")),
            ("對了，我住在臺北。", "我住在台北", Some("我住在臺北")),
            ("I'm not vegan.", "I'm vegan", None),
            ("Hi.", ".", None),
            ("Hi.", "", None),
        ] {
            assert_eq!(quotation(source, quote), found, "{quote}");
        }
    }
}
