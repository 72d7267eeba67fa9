//! The sentences of a text that are its writer's own: no code, quotation or pasted text.

use super::framing::{self, Frame};

/// A longer one is no plain statement. The limit also keeps the readers' work linear.
const LONGEST_SENTENCE: usize = 700;

const ABBREVIATIONS: [&str; 12] =
    ["mr", "mrs", "ms", "dr", "prof", "st", "mt", "ft", "vs", "e.g", "i.e", "u.s"];

pub(super) fn own_sentences(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut is_in_code = false;
    let mut quotation = Quotation::default();
    for line in text.lines() {
        let trimmed = line.trim();
        let fences = trimmed.matches("```").count() + usize::from(trimmed.starts_with("~~~"));
        is_in_code ^= fences % 2 == 1;
        let is_set_off = line.starts_with("    ") || line.starts_with('\t');
        if is_in_code
            || fences > 0
            || is_set_off
            || trimmed.starts_with(['>', '|', '#', '/', '{', '<'])
        {
            continue;
        }
        let mut rest = without_bullet(trimmed);
        while !rest.is_empty() {
            let starts_quoted = quotation.is_open();
            let (sentence, after) = rest.split_at(sentence_length(rest, &mut quotation));
            rest = after.trim_start();
            if starts_quoted || sentence.len() > LONGEST_SENTENCE {
                continue;
            }
            match framing::frame_of(sentence, sentences.is_empty()) {
                Frame::None => sentences.push(sentence),
                Frame::RestOfLine(own) => {
                    sentences.push(&sentence[..own]);
                    while !rest.is_empty() {
                        rest = &rest[sentence_length(rest, &mut quotation)..];
                    }
                }
                Frame::Rest(own) => {
                    sentences.push(&sentence[..own]);
                    return sentences;
                }
                Frame::Whole => return Vec::new(),
            }
        }
        quotation.end_line();
    }
    sentences
}

fn without_bullet(line: &str) -> &str {
    let unnumbered = line.trim_start_matches(|it: char| it.is_ascii_digit());
    let markers: &[&str] =
        if unnumbered == line { &["- ", "* ", "• "] } else { &[". ", ") ", "、"] };
    markers.iter().find_map(|marker| unnumbered.strip_prefix(marker)).unwrap_or(line).trim_start()
}

/// Follows quotation marks through a text.
#[derive(Default)]
pub(super) struct Quotation {
    closer: Option<char>,
    previous: Option<char>,
}

impl Quotation {
    pub(super) fn is_open(&self) -> bool {
        self.closer.is_some()
    }

    /// Takes the next character, and tells whether it is part of a quotation.
    pub(super) fn covers(&mut self, character: char, next: Option<char>) -> bool {
        let previous = self.previous.replace(character);
        let follows_word = previous.is_some_and(|it| it.is_ascii_alphanumeric());
        if let Some(closer) = self.closer {
            let is_apostrophe = matches!(character, '\'' | '’')
                && follows_word
                && next.is_some_and(|it| it.is_ascii_alphabetic());
            let closes = character == closer || (closer, character) == ('”', '"');
            if closes && !is_apostrophe {
                self.closer = None;
            }
            return true;
        }
        let starts_word = !follows_word && next.is_some_and(char::is_alphabetic);
        self.closer = match character {
            // After a digit, it means inches.
            '"' if !previous.is_some_and(|it| it.is_ascii_digit()) => Some('"'),
            '\'' if starts_word && !previous.is_some_and(|it| it.is_lowercase()) => Some('\''),
            '‘' if starts_word => Some('’'),
            '`' if !follows_word => Some('`'),
            '“' => Some('”'),
            '「' => Some('」'),
            '『' => Some('』'),
            '《' => Some('》'),
            '«' => Some('»'),
            _ => None,
        };
        self.is_open()
    }

    /// Only double quotation marks run over several lines.
    fn end_line(&mut self) {
        self.previous = None;
        self.closer.take_if(|closer| matches!(closer, '\'' | '’' | '`' | '》'));
    }
}

/// The bytes of the first sentence, with its closing marks.
fn sentence_length(text: &str, quotation: &mut Quotation) -> usize {
    let is_stop = |it: char| matches!(it, '.' | '!' | '?' | '。' | '！' | '？' | '…');
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let next = characters.peek().map(|&(_, next)| next);
        if quotation.covers(character, next) || !is_stop(character) || next.is_some_and(is_stop) {
            continue;
        }
        let is_inside_word = character.is_ascii() && next.is_some_and(|it| it.is_ascii_graphic());
        if !is_inside_word && (character != '.' || !ends_in_abbreviation(&text[..at])) {
            return at + character.len_utf8();
        }
    }
    text.len()
}

fn ends_in_abbreviation(text: &str) -> bool {
    let word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
    let is_initial = word.len() == 1 && word != "I" && word.starts_with(char::is_uppercase);
    is_initial || ABBREVIATIONS.iter().any(|it| it.eq_ignore_ascii_case(word))
}
