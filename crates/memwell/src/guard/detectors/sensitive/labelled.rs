//! Values that a label gives away: `password=…`, `Bearer …`, "my password is …", 密碼是….

use std::ops::Range;

use super::values::{has_digit, is_code, is_location, is_placeholder, is_random, is_unlike_words};
use super::{Sign, lead_up, places_of, run, strip_prefix_in_any_case};
use crate::Severity;

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Password,
    Secret,
    /// "Key" and "token" name much that is no secret.
    Vague,
    /// The scheme of an Authorization header.
    Scheme,
}

/// What makes a key or a token a credential.
const QUALIFIERS: [&str; 17] = [
    "api",
    "access",
    "secret",
    "private",
    "auth",
    "account",
    "refresh",
    "session",
    "bot",
    "client",
    "signing",
    "encryption",
    "master",
    "app",
    "admin",
    "bearer",
    "deploy",
];
const CHINESE_LABELS: [(&str, Label); 11] = [
    ("密码", Label::Password),
    ("密碼", Label::Password),
    ("口令", Label::Password),
    ("密钥", Label::Secret),
    ("密鑰", Label::Secret),
    ("秘钥", Label::Secret),
    ("金鑰", Label::Secret),
    ("私钥", Label::Secret),
    ("私鑰", Label::Secret),
    ("令牌", Label::Secret),
    ("權杖", Label::Secret),
];
const VERBS: [&str; 13] = [
    "is now ",
    "is still ",
    "is set to ",
    "is ",
    "is:",
    "was ",
    "to ",
    "是",
    "为",
    "為",
    "成了",
    "成",
    "叫",
];
/// How far a verb may be from its label: "password for the staging database is".
const VERB_REACH: usize = 48;
/// What isn't taken for a secret within this many bytes isn't one.
const JUDGED_BYTES: usize = 160;

/// Turns most words away by their last two letters.
#[inline]
pub(super) fn after_label(text: &str, word: &Range<usize>) -> Option<Sign> {
    let [_, .., a, b] = text.as_bytes()[word.clone()] else { return None };
    let ending = [a, b].map(|letter| letter.to_ascii_lowercase());
    let may_be_label = matches!(
        &ending,
        b"rd" | b"wd" | b"se" | b"ss" | b"et" | b"ey" | b"en" | b"on" | b"er" | b"ic"
    );
    if may_be_label { value_after(text, word.end, label(text, word)?) } else { None }
}

fn label(text: &str, word: &Range<usize>) -> Option<Label> {
    let spelling = &text.as_bytes()[word.clone()];
    let ends = |ending: &str| {
        let start = spelling.len().checked_sub(ending.len());
        start.is_some_and(|start| spelling[start..].eq_ignore_ascii_case(ending.as_bytes()))
    };
    let qualified = |length: usize| {
        let before = lead_up(text, word.end - length, 12);
        let before = before.trim_end_matches(['_', '-', ' ', '.']);
        if QUALIFIERS.iter().any(|it| before.ends_with(it)) {
            Some(Label::Secret)
        } else {
            let is_open = ["public", "pub", "cache", "page", "idempotency", "primary", "foreign"];
            (!is_open.iter().any(|it| before.ends_with(it))).then_some(Label::Vague)
        }
    };
    let is_assigned = || {
        text[word.end..].starts_with(['=', ':', '"', '\'']) || text[word.end..].starts_with(" =")
    };
    let label = match spelling[spelling.len() - 1].to_ascii_lowercase() {
        b'd' if ends("password") || ends("passwd") || ends("pwd") => Label::Password,
        b'e' if ends("passphrase") => Label::Password,
        b's' if spelling.len() == 4
            && ends("pass")
            && is_assigned()
            && !text[..word.start].ends_with(' ') =>
        {
            Label::Password
        }
        b't' if ends("secret") => Label::Secret,
        b'y' if ends("key") => qualified(3)?,
        b'n' if ends("token") => qualified(5)?,
        b'n' if ends("authorization") => Label::Vague,
        b'r' if ends("bearer") => Label::Scheme,
        b'c' if ends("basic") && lead_up(text, word.start, 20).contains("authorization") => {
            Label::Scheme
        }
        _ => return None,
    };
    let is_header = ends("token") && lead_up(text, word.start, 20).contains("authorization");
    Some(if is_header { Label::Scheme } else { label })
}

pub(super) fn after_chinese_labels(text: &str) -> Vec<Sign> {
    let mut signs: Vec<Sign> = Vec::new();
    if text.is_ascii() {
        return signs;
    }
    for (name, label) in CHINESE_LABELS {
        let values = places_of(name, text).filter_map(|at| {
            let sign = value_after(text, at + name.len(), label)?;
            // Chinese has one word for a password and for the code of a door or a locker.
            let before = lead_up(text, at, 12);
            let is_lock = ["门", "門", "锁", "鎖", "柜", "櫃", "箱子", "行李", "取件"]
                .iter()
                .any(|it| before.contains(it));
            (!is_lock).then_some(sign)
        });
        signs.extend(values);
    }
    signs
}

fn value_after(text: &str, label_end: usize, label: Label) -> Option<Sign> {
    let rest = &text[label_end..];
    let offset = |rest: &str| text.len() - rest.len();
    let named = skip(rest, b"\"'`]* \t");
    let operator = [":=", "=>", "=", ":"].iter().find_map(|it| named.strip_prefix(it));
    let span = if let Some(after) = operator {
        let after = after.strip_prefix("** ").unwrap_or(after);
        // In a settings file, even a plain word is the password.
        let is_setting = rest.starts_with('=')
            && text[..label_end].ends_with(|last: char| last.is_ascii_uppercase());
        secret_at(text, offset(skip(after, b" \t")), label, Context::Assignment { is_setting })?
    } else {
        let reach = &rest[..rest.floor_char_boundary(VERB_REACH)];
        let clause = reach.split(['.', ',', '\n', '。', '，', '?', '!']).next()?;
        let after_verb = |(at, _): (usize, char)| {
            let is_word_start = clause[..at].ends_with(' ') || !clause.as_bytes()[at].is_ascii();
            let verb = |verb: &&str| strip_prefix_in_any_case(&rest[at..], verb);
            let after = is_word_start.then(|| VERBS.iter().find_map(verb))??;
            // Only these words keep the label the subject of a verb that comes later.
            let keeps_subject =
                [" for ", " to ", " of ", " on ", " at ", " has been ", " changed "];
            let is_subject = at <= 1
                || !rest.starts_with(' ') && !clause.as_bytes()[0].is_ascii() && at <= 15
                || keeps_subject.iter().any(|it| clause.starts_with(it));
            is_subject
                .then(|| secret_at(text, offset(skip(after, b": ")), label, Context::Prose))?
        };
        let touches =
            rest.starts_with(' ') || !text[..label_end].ends_with(|last: char| last.is_ascii());
        let adjacent = || secret_at(text, offset(skip(rest, b" ")), label, Context::Adjacent);
        touches.then(adjacent).flatten().or_else(|| clause.char_indices().find_map(after_verb))?
    };
    let what = match label {
        Label::Password => "a password",
        Label::Secret | Label::Vague => "a secret key or token",
        Label::Scheme => "an authorization credential",
    };
    Some(Sign { what, severity: Severity::High, span })
}

/// How the value is tied to its label. The looser the tie, the more it must look like a secret.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Assignment { is_setting: bool },
    Prose,
    Adjacent,
}

fn secret_at(text: &str, start: usize, label: Label, context: Context) -> Option<Range<usize>> {
    let window = &text[start..text.floor_char_boundary(start + JUDGED_BYTES)];
    let quotes = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('「', '」'), ('『', '』')];
    let quoted = quotes.iter().find_map(|&(open, close)| {
        let inside = window.strip_prefix(open)?;
        Some((start + open.len_utf8(), inside.split_once(close).map(|(value, _)| value)))
    });
    let (start, quoted) = quoted.unwrap_or((start, None));
    let value = quoted.unwrap_or_else(|| {
        bare_value(&text[start..text.floor_char_boundary(start + JUDGED_BYTES)])
    });
    if value.len() < 6
        || value.contains('\n')
        || !is_secret(value, quoted.is_some(), label, context)
    {
        return None;
    }
    let length = if quoted.is_some() { value.len() } else { bare_value(&text[start..]).len() };
    Some(start..start + length.max(value.len()))
}

/// Up to white space, a quotation mark or the next field, without the punctuation after it.
fn bare_value(text: &str) -> &str {
    let bytes = text.as_bytes();
    let starts_field = |at: usize| {
        let name = run(&bytes[at + 1..], |byte| byte.is_ascii_alphabetic() || byte == b'_');
        name > 0 && bytes.get(at + 1 + name) == Some(&b'=')
    };
    let is_end = |at: &usize| match bytes[*at] {
        b'"' | b'\'' | b'`' => true,
        b'&' | b';' | b',' => starts_field(*at),
        b'<' => bytes.get(at + 1) == Some(&b'/'),
        byte => !byte.is_ascii_graphic(),
    };
    let end = (0..bytes.len()).find(is_end).unwrap_or(bytes.len());
    text[..end].trim_end_matches(['.', ',', ';', ':', ')', '}', ']', '?'])
}

fn is_secret(value: &str, is_quoted: bool, label: Label, context: Context) -> bool {
    let has_letter = value.bytes().any(|byte| byte.is_ascii_alphabetic());
    let is_one_word = !value.contains(' ') && value.is_ascii();
    let looks_secret = match (label, context) {
        (Label::Password, Context::Adjacent) => {
            is_one_word
                && has_letter
                && has_digit(value)
                && !is_technical(value)
                && !value.contains(['=', '/'])
        }
        (Label::Password, _) => {
            let lower = value.to_ascii_lowercase();
            let names_itself = ["pass", "secret", "pwd"].iter().any(|it| lower.contains(it));
            let is_literal = is_quoted || context == Context::Assignment { is_setting: true };
            let is_passphrase =
                value.split('-').count() >= 4 || is_quoted && context == Context::Prose;
            !is_technical(value)
                && (is_one_word && (is_unlike_words(value) || is_random(value))
                    || !names_itself && (is_literal && is_one_word || is_passphrase))
        }
        (Label::Scheme, _) => {
            is_one_word && value.len() >= 12 && (has_digit(value) || is_random(value))
        }
        (Label::Secret, Context::Assignment { .. } | Context::Prose) => {
            is_one_word
                && value.len() >= 8
                && (has_letter && is_unlike_words(value) || value.len() >= 16 && is_random(value))
        }
        (Label::Secret, Context::Adjacent)
        | (Label::Vague, Context::Assignment { .. } | Context::Prose) => {
            is_one_word && value.len() >= 20 && is_random(value) && !is_uuid(value)
        }
        (Label::Vague, Context::Adjacent) => false,
    };
    looks_secret
        && !is_placeholder(value)
        && !if is_quoted { is_location(value) } else { is_code(value) }
}

/// What is said of a password without being one: "bcrypt2", "SHA-256", "12-character".
fn is_technical(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let terms = [
        "sha-", "sha1", "sha2", "sha5", "argon2", "pbkdf2", "base64", "aes-", "aes2", "oauth2",
        "utf-8",
    ];
    terms.iter().any(|term| lower.starts_with(term))
        || ["-char", "-digit", "-bit", "-byte", "-day"].iter().any(|unit| lower.contains(unit))
}

fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// Without a few of these bytes at its start.
fn skip<'a>(text: &'a str, bytes: &[u8]) -> &'a str {
    &text[text.bytes().take(32).take_while(|byte| bytes.contains(byte)).count()..]
}
