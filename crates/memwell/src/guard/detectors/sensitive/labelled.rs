//! Finds the values that a label announces: `password=…`, `Bearer …`, "my password is …", 密碼是….

use std::ops::Range;

use super::candidate::{Binding, Candidate, Label};
use super::words::{has_digit, is_common_word};
use super::{lowercase_before, run_length, strip_prefix_in_any_case};
use crate::guard::detectors::{Sign, places_of};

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
/// What may stand between a Chinese label and its verb, as in 已经改成 and 應該還是.
const CHINESE_AUXILIARIES: &str = "改换換设設置重更新修定已经經就也还還都现現在应應该該被我你他她给給了过過好像仍然暂暫时時统統一默认認预預";
/// What may follow a label in a setting's name, and leaves it a label.
const FORMS: [&str; 5] = ["data", "base64", "b64", "base", "value"];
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
        b"rd" | b"wd" | b"se" | b"ss" | b"et" | b"ey" | b"en" | b"on" | b"er" | b"ic" | b"th"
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
        let before = lowercase_before(text, word.end - length, 12);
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
    // A bus pass and a compass are none, but `db_pass=`, `--pass` and `SSHPASS=` are.
    let is_pass = || match (spelling.len(), &text[..word.start]) {
        (4, before) => before.ends_with("--") || is_assigned() && !before.ends_with(' '),
        _ => {
            text[word.end..].starts_with('=')
                && spelling.iter().all(u8::is_ascii_uppercase)
                && !is_common_word(&text[word.clone()])
        }
    };
    let label = match spelling[spelling.len() - 1].to_ascii_lowercase() {
        b'd' if ends("password") || ends("passwd") || ends("pwd") => Label::Password,
        b'e' if ends("passphrase") => Label::Password,
        // Redis's and keytool's settings.
        b's' if ends("requirepass") || ends("storepass") || ends("keypass") => Label::Password,
        b's' if ends("pass") && is_pass() => Label::Password,
        b'h' if ends("masterauth") => Label::Password,
        b'h' if spelling.len() == 4 && ends("auth") => Label::Auth,
        b't' if ends("secret") => Label::Secret,
        b'y' if ends("key") => qualified(3)?,
        b'n' if ends("token") => qualified(5)?,
        b'n' if ends("authorization") => Label::Vague,
        b'r' if ends("bearer") => Label::Scheme,
        b'c' if ends("basic")
            && lowercase_before(text, word.start, 20).contains("authorization") =>
        {
            Label::Scheme
        }
        _ => return None,
    };
    let is_header =
        ends("token") && lowercase_before(text, word.start, 20).contains("authorization");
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
            let before = lowercase_before(text, at, 12);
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
    // As in `client-key-data` and `SECRET_KEY_BASE`.
    let form = FORMS
        .iter()
        .find_map(|form| strip_prefix_in_any_case(rest.strip_prefix(['-', '_'])?, form));
    let place = LabelPlace { label, end: label_end };
    let span = match assigned(text, label_end, form.unwrap_or(rest)) {
        Some((start, binding)) => secret_at(text, start, place, binding)?,
        None => adjacent(text, place).or_else(|| after_verb(text, place))?,
    };
    let what = match label {
        Label::Password => "a password",
        Label::Secret | Label::Vague => "a secret key or token",
        Label::Scheme | Label::Auth => "an authorization credential",
    };
    Some(Sign::high(what, span))
}

/// A label, and where it ends.
#[derive(Clone, Copy)]
struct LabelPlace {
    label: Label,
    end: usize,
}

/// Where the value starts, if an operator or a format's syntax follows the label. `rest` is the
/// text after the label.
fn assigned(text: &str, label_end: usize, rest: &str) -> Option<(usize, Binding)> {
    let start = |value: &str| text.len() - skip(value, b" \t\\").len();
    let named = skip(rest, b"\"'`]* \t\\");
    if let Some(value) = [":=", "=>", "=", ":"].iter().find_map(|it| named.strip_prefix(it)) {
        let is_setting = rest.starts_with('=')
            && text[..label_end].ends_with(|last: char| last.is_ascii_uppercase());
        let binding = if is_setting { Binding::Setting } else { Binding::Assignment };
        return Some((start(value.strip_prefix("** ").unwrap_or(value)), binding));
    }
    // Kubernetes' `name: DB_PASSWORD` and `value: …`, in YAML, JSON or XML.
    if let Some(field) = strip_prefix_in_any_case(skip(rest, b"\"', \t\r\n\\"), "value") {
        let value = skip(field, b"\"' \\").strip_prefix([':', '='])?;
        return Some((start(value), Binding::Setting));
    }
    let before = lowercase_before(text, label_end, 40);
    // As in `define('DB_PASSWORD', '…')`.
    if let Some(value) = rest.strip_prefix(['"', '\'']).and_then(|rest| rest.strip_prefix(','))
        && text[..label_end].ends_with(|last: char| last.is_ascii_uppercase())
        && before.trim_end_matches(is_of_name).trim_end_matches(['"', '\'', ' ']).ends_with('(')
        && skip(value, b" ").starts_with(['"', '\''])
    {
        return Some((start(value), Binding::Assignment));
    }
    let is_tag = before.trim_end_matches(is_of_name).ends_with('<');
    if let Some(value) = rest.strip_prefix('>').filter(|_| is_tag) {
        let is_closed = value[bare_value(window(value, 0)).len()..].starts_with("</");
        return is_closed.then(|| (start(value), Binding::Assignment));
    }
    None
}

fn is_of_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.')
}

/// The next word, as in "wifi password …", `--password …` or a line of a `.netrc`.
fn adjacent(text: &str, place: LabelPlace) -> Option<Range<usize>> {
    let rest = &text[place.end..];
    let before = lowercase_before(text, place.end, 160);
    let is_option = before.rsplit(|c| !is_of_name(c)).next()?.starts_with("--");
    // In a list of arguments, `"--password", "…"`.
    let listed = rest.strip_prefix(['"', '\'']).and_then(|rest| rest.strip_prefix(','));
    let value = match listed.filter(|_| is_option) {
        Some(value) => skip(value, b" \n"),
        None if rest.starts_with(' ') || !before.ends_with(|last: char| last.is_ascii()) => {
            skip(rest, b" \\")
        }
        None => return None,
    };
    let words: Vec<_> = before.split_whitespace().rev().take(5).collect();
    let is_netrc =
        matches!(words[..], ["password", _, "login", _, first] if first.ends_with("machine"));
    let binding = match place.label {
        Label::Password if is_netrc => Binding::Setting,
        _ if is_option && !value.starts_with('-') => Binding::Assignment,
        _ => Binding::Adjacent,
    };
    secret_at(text, text.len() - value.len(), place, binding)
}

/// The secret after a verb, as in "the password for the staging database is …" and 密碼改成了….
fn after_verb(text: &str, place: LabelPlace) -> Option<Range<usize>> {
    let rest = &text[place.end..];
    let reach = &rest[..rest.floor_char_boundary(VERB_REACH)];
    let clause = reach.split(['.', ',', '\n', '。', '，', '?', '!']).next()?;
    clause.char_indices().find_map(|(at, first)| {
        let between = &clause[..at];
        if first.is_ascii() && !between.ends_with(' ') {
            return None;
        }
        let (verb, value) = VERBS
            .iter()
            .find_map(|&verb| Some((verb, strip_prefix_in_any_case(&rest[at..], verb)?)))?;
        // "Changed the password to" gives a value, and "sent the password to" an address.
        let is_change = || {
            let said = lowercase_before(text, place.end + at, VERB_REACH + at);
            let changes = ["chang", "set", "reset", "updat", "rotat", "switch"];
            said.split_whitespace().any(|word| changes.iter().any(|it| word.starts_with(it)))
        };
        // Only these words keep the label the subject of a verb that comes later.
        let keeps_subject = [" for ", " to ", " of ", " on ", " at ", " has been ", " changed "];
        let binding = match () {
            _ if verb == "to " && !is_change() => Binding::Remote,
            _ if at <= 1 || keeps_subject.iter().any(|it| clause.starts_with(it)) => Binding::Prose,
            _ if clause.as_bytes()[0].is_ascii() || at > 15 => return None,
            _ if between.chars().all(|c| CHINESE_AUXILIARIES.contains(c)) => Binding::Prose,
            _ => Binding::Remote,
        };
        secret_at(text, text.len() - skip(value, b": ").len(), place, binding)
    })
}

fn window(text: &str, start: usize) -> &str {
    &text[start..text.floor_char_boundary(start + JUDGED_BYTES)]
}

fn secret_at(
    text: &str,
    start: usize,
    place: LabelPlace,
    binding: Binding,
) -> Option<Range<usize>> {
    let quotes = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('「', '」'), ('『', '』')];
    let quoted = quotes.iter().find_map(|&(open, close)| {
        let inside = window(text, start).strip_prefix(open)?;
        // JSON inside JSON leaves backslashes before the closing mark.
        let value = inside.split_once(close).map(|(value, _)| value.trim_end_matches('\\'));
        Some((start + open.len_utf8(), value))
    });
    let (start, quoted) = quoted.unwrap_or((start, None));
    let value = quoted.unwrap_or_else(|| bare_value(window(text, start)));
    if value.len() < 6 || value.contains('\n') || !value.is_ascii() && !has_digit(value) {
        return None;
    }
    let candidate = Candidate {
        value,
        is_quoted: quoted.is_some(),
        label: place.label,
        binding,
        before: lowercase_before(text, place.end, 16),
        after: &text[start + value.len()..],
    };
    if !candidate.is_secret() {
        return None;
    }
    let length = if quoted.is_some() { value.len() } else { bare_value(&text[start..]).len() };
    Some(start..start + length.max(value.len()))
}

/// An unquoted value: up to white space, a quote or the next field, less closing punctuation.
fn bare_value(text: &str) -> &str {
    let bytes = text.as_bytes();
    let starts_field = |at: usize| {
        let name = run_length(&bytes[at + 1..], |byte| byte.is_ascii_alphabetic() || byte == b'_');
        name > 0 && bytes.get(at + 1 + name) == Some(&b'=')
    };
    let is_end = |at: &usize| match bytes[*at] {
        b'"' | b'\'' | b'`' => true,
        b'&' | b';' | b',' => starts_field(*at),
        b'<' => bytes.get(at + 1) == Some(&b'/'),
        byte => !byte.is_ascii_graphic(),
    };
    let end = (0..bytes.len()).find(is_end).unwrap_or(bytes.len());
    text[..end].trim_end_matches(['.', ',', ';', ':', ')', '}', ']', '?', '\\'])
}

/// The text without up to 32 of these bytes at its start.
fn skip<'a>(text: &'a str, bytes: &[u8]) -> &'a str {
    &text[text.bytes().take(32).take_while(|byte| bytes.contains(byte)).count()..]
}
