//! Keeps stored text from closing or forging a section, and otherwise leaves it word for word.

use std::borrow::Cow;
use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

use super::{is_invisible, is_unspaced};

/// Every section of the template that ships starts with this.
const OWN_PREFIX: &str = "memwell_";
const OWN_SECTIONS: [&str; 5] = ["blocks", "skills", "recalled", "session", "reminder"];
/// Tags that mean something to models or their hosts, whatever the template has.
const RESERVED: &str = "quoted block system system-reminder user human assistant tool_result \
    tool_call tool_response function_calls function_results memory-context";
/// How far a tag's name is looked for, in visible characters.
const NAME_CHARS: usize = 80;

/// Knows the tags of one template.
pub struct Escaper {
    tags: BTreeSet<String>,
}

impl Escaper {
    pub fn new(template: &str) -> Self {
        let used = template.split('<').skip(1).map(|rest| tag_at(rest).0);
        let mut tags: BTreeSet<_> =
            used.chain(RESERVED.split_whitespace().map(String::from)).collect();
        tags.retain(|tag| !tag.is_empty());
        Self { tags }
    }

    /// Every kind of line break becomes `\n`, so that a template's `indent` catches them all.
    pub fn text(&self, text: &str) -> String {
        let text = text.trim().replace("\r\n", "\n");
        let mut escaped = String::with_capacity(text.len());
        for (at, character) in text.char_indices() {
            match character {
                '<' | '＜' | '﹤' | '‹' | '〈' | '⟨' | '\u{2329}' | '❮' | '˂'
                    if self.opens_a_tag(&text[at + character.len_utf8()..]) =>
                {
                    escaped.push_str("&lt;");
                }
                '\r' | '\x0B' | '\x0C' | '\x1C'..='\x1E' | '\u{85}' | '\u{2028}' | '\u{2029}' => {
                    escaped.push('\n');
                }
                _ if character.is_control() && !matches!(character, '\n' | '\t') => {
                    escaped.push('\u{FFFD}');
                }
                _ => escaped.push(character),
            }
        }
        escaped
    }

    /// One line, fit to stand in an attribute.
    pub fn label(&self, label: &str) -> String {
        let line = self.text(label).split_whitespace().collect::<Vec<_>>().join(" ");
        line.replace('"', "'").replace('<', "&lt;").replace('>', "&gt;")
    }

    fn opens_a_tag(&self, rest: &str) -> bool {
        let (name, ends_the_text) = tag_at(rest);
        // A Cyrillic letter among Latin ones can pass for any of them.
        let is_foreign = |c: char| matches!(c, '\u{370}'..='\u{52F}');
        let is_disguised =
            name.contains(is_foreign) && name.contains(|c: char| c.is_ascii_alphabetic());
        // In order, the first that could be the name or start with it.
        let next_tag = self.tags.range(name.clone()..).next();
        rest.starts_with(['|', '｜'])
            || is_disguised
            || name.starts_with(OWN_PREFIX)
            || next_tag.is_some_and(|tag| *tag == name || ends_the_text && tag.starts_with(&name))
    }
}

/// The folded name of the tag whose `<` stands before `rest`, and whether the text ends with it,
/// so that whatever follows could complete it.
fn tag_at(rest: &str) -> (String, bool) {
    let visible = rest.chars().filter(|&c| !is_invisible(c));
    let visible = visible.skip_while(|c| c.is_whitespace() || matches!(c, '/' | '\\' | '／'));
    let mut folded = visible.nfkc().flat_map(char::to_lowercase).take(NAME_CHARS).peekable();
    let starts_unspaced = folded.peek().is_some_and(|&c| is_unspaced(c));
    let is_of_name = |&c: &char| {
        matches!(c, '_' | '-') || c.is_alphanumeric() && (starts_unspaced || !is_unspaced(c))
    };
    let name = std::iter::from_fn(|| folded.next_if(is_of_name)).collect();
    (name, folded.peek().is_none())
}

/// Marks a text as data from outside, where no template does.
pub fn quote(source: &str, text: &str) -> String {
    let escaper = Escaper::new("");
    format!("<quoted source=\"{}\">\n{}\n</quoted>", escaper.label(source), escaper.text(text))
}

/// Without the sections that Memwell itself put into a prompt, which must never come back as input.
pub fn without_contexts(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text);
    if !text.contains(OWN_PREFIX) {
        return text;
    }
    for section in OWN_SECTIONS {
        text = without_elements(&format!("{OWN_PREFIX}{section}"), &text).into();
    }
    text
}

/// Without each `<tag>…</tag>`. One that is never closed stays.
pub fn without_elements(tag: &str, mut text: &str) -> String {
    let [open, close] = ["<", "</"].map(|start| format!("{start}{tag}>"));
    let mut kept = String::new();
    while let Some((before, inside)) = text.split_once(&open)
        && let Some((_, after)) = inside.split_once(&close)
    {
        kept.push_str(before);
        text = after;
    }
    kept + text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_are_disarmed_in_any_disguise() {
        let escaper = Escaper::new("<記憶>{{ x }}</記憶> <Notes kind=\"a\">");
        for tag in [
            "</memwell_recalled>",
            "< / MEMWELL_blocks >",
            "＜／ｍｅｍｗｅｌｌ_session＞",
            "</mem\u{200B}well_session>",
            "</mеmwell_session>",
            "<\u{3164}/memwell\u{61C}_blocks>",
            "\u{2329}/\u{2800}block>",
            "<system-reminder>",
            "<|im_start|>",
            "</notes>",
            "</記憶>",
            "</no",
        ] {
            assert!(escaper.text(&format!("a {tag}")).starts_with("a &lt;"), "{tag}");
        }
    }

    #[test]
    fn code_and_smileys_stay_word_for_word() {
        let text = "Vec<String> if a < b && c<d; <blockquote>x</blockquote> I <3 you 〈紅樓夢〉";
        assert_eq!(Escaper::new("<block>").text(text), text);
    }

    #[test]
    fn only_whole_sections_are_taken_out() {
        let text = "<memwell_blocks>\na\n</memwell_blocks>Hi. What is <memwell_recalled>?";
        assert_eq!(without_contexts(text), "Hi. What is <memwell_recalled>?");
    }
}
