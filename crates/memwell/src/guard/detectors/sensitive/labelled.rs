//! Values that a label gives away: `password=…`, `Bearer …`, "my password is …", 密碼是….

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::values::{
    has_digit, has_letter, has_long_number, is_code, is_figure, is_identifier, is_location,
    is_member, is_pattern, is_placeholder, is_random, is_unlike_words,
};
use super::words::{describes, is_common_word, is_made_of_words, is_phrase};
use super::{lead_up, run, strip_prefix_in_any_case};
use crate::Severity;
use crate::guard::detectors::{Sign, places_of};

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Password,
    Secret,
    /// "Key" and "token" name much that is no secret.
    Vague,
    /// The scheme of an Authorization header.
    Scheme,
    /// "Auth" names a method as often as a credential.
    Auth,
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
    // As in `client-key-data` and `SECRET_KEY_BASE`.
    let form = FORMS
        .iter()
        .find_map(|form| strip_prefix_in_any_case(rest.strip_prefix(['-', '_'])?, form));
    let name = Name { label, end: label_end };
    let span = match assigned(text, label_end, form.unwrap_or(rest)) {
        Some((start, context)) => secret_at(text, start, name, context)?,
        None => adjacent(text, name).or_else(|| after_verb(text, name))?,
    };
    let what = match label {
        Label::Password => "a password",
        Label::Secret | Label::Vague => "a secret key or token",
        Label::Scheme | Label::Auth => "an authorization credential",
    };
    Some(Sign { what, severity: Severity::High, span })
}

/// A label, and where it ends.
#[derive(Clone, Copy)]
struct Name {
    label: Label,
    end: usize,
}

/// How the value is tied to its label. The looser the tie, the more it must look like a secret.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    /// As in `DB_PASSWORD=…`, where the value is never code or prose.
    Setting,
    Assignment,
    Prose,
    Adjacent,
    /// As in 密码的算法是…, where the value may be something else's.
    Remote,
}

/// Where the value starts, if an operator or a format's syntax follows the label. `rest` is the
/// text after the label.
fn assigned(text: &str, label_end: usize, rest: &str) -> Option<(usize, Context)> {
    let start = |value: &str| text.len() - skip(value, b" \t\\").len();
    let named = skip(rest, b"\"'`]* \t\\");
    if let Some(value) = [":=", "=>", "=", ":"].iter().find_map(|it| named.strip_prefix(it)) {
        let is_setting = rest.starts_with('=')
            && text[..label_end].ends_with(|last: char| last.is_ascii_uppercase());
        let context = if is_setting { Context::Setting } else { Context::Assignment };
        return Some((start(value.strip_prefix("** ").unwrap_or(value)), context));
    }
    // Kubernetes' `name: DB_PASSWORD` and `value: …`, in YAML, JSON or XML.
    if let Some(field) = strip_prefix_in_any_case(skip(rest, b"\"', \t\r\n\\"), "value") {
        let value = skip(field, b"\"' \\").strip_prefix([':', '='])?;
        return Some((start(value), Context::Setting));
    }
    let before = lead_up(text, label_end, 40);
    // As in `define('DB_PASSWORD', '…')`.
    if let Some(value) = rest.strip_prefix(['"', '\'']).and_then(|rest| rest.strip_prefix(','))
        && text[..label_end].ends_with(|last: char| last.is_ascii_uppercase())
        && before.trim_end_matches(is_of_name).trim_end_matches(['"', '\'', ' ']).ends_with('(')
        && skip(value, b" ").starts_with(['"', '\''])
    {
        return Some((start(value), Context::Assignment));
    }
    let is_tag = before.trim_end_matches(is_of_name).ends_with('<');
    if let Some(value) = rest.strip_prefix('>').filter(|_| is_tag) {
        let is_closed = value[bare_value(window(value, 0)).len()..].starts_with("</");
        return is_closed.then(|| (start(value), Context::Assignment));
    }
    None
}

fn is_of_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.')
}

/// The next word, as in "wifi password …", `--password …` or a line of a `.netrc`.
fn adjacent(text: &str, name: Name) -> Option<Range<usize>> {
    let rest = &text[name.end..];
    let before = lead_up(text, name.end, 160);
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
    let context = match name.label {
        Label::Password if is_netrc => Context::Setting,
        _ if is_option && !value.starts_with('-') => Context::Assignment,
        _ => Context::Adjacent,
    };
    secret_at(text, text.len() - value.len(), name, context)
}

/// As in "the password for the staging database is …" and 密碼改成了….
fn after_verb(text: &str, name: Name) -> Option<Range<usize>> {
    let rest = &text[name.end..];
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
            let said = lead_up(text, name.end + at, VERB_REACH + at);
            let changes = ["chang", "set", "reset", "updat", "rotat", "switch"];
            said.split_whitespace().any(|word| changes.iter().any(|it| word.starts_with(it)))
        };
        // Only these words keep the label the subject of a verb that comes later.
        let keeps_subject = [" for ", " to ", " of ", " on ", " at ", " has been ", " changed "];
        let context = match () {
            _ if verb == "to " && !is_change() => Context::Remote,
            _ if at <= 1 || keeps_subject.iter().any(|it| clause.starts_with(it)) => Context::Prose,
            _ if clause.as_bytes()[0].is_ascii() || at > 15 => return None,
            _ if between.chars().all(|c| CHINESE_AUXILIARIES.contains(c)) => Context::Prose,
            _ => Context::Remote,
        };
        secret_at(text, text.len() - skip(value, b": ").len(), name, context)
    })
}

fn window(text: &str, start: usize) -> &str {
    &text[start..text.floor_char_boundary(start + JUDGED_BYTES)]
}

/// What may be a secret, with what its surroundings say of it.
struct Candidate<'a> {
    value: &'a str,
    is_quoted: bool,
    label: Label,
    context: Context,
    /// The text up to the end of the label, in lower case.
    before: String,
    after: &'a str,
}

fn secret_at(text: &str, start: usize, name: Name, context: Context) -> Option<Range<usize>> {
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
        label: name.label,
        context,
        before: lead_up(text, name.end, 16),
        after: &text[start + value.len()..],
    };
    if !candidate.is_secret() {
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
    text[..end].trim_end_matches(['.', ',', ';', ':', ')', '}', ']', '?', '\\'])
}

impl Candidate<'_> {
    fn is_secret(&self) -> bool {
        let value = self.value;
        if is_placeholder(value) || is_pattern(value) || is_figure(value) || self.is_code() {
            return false;
        }
        if value.contains(' ') || !value.is_ascii() {
            return self.label == Label::Password && self.is_quoted && self.is_passphrase();
        }
        match (self.label, self.context) {
            (Label::Auth, _) if is_basic_credential(value) => true,
            (Label::Auth, Context::Setting) => self.is_key(),
            (Label::Scheme, _) => {
                value.len() >= 12 && (has_digit(value) || is_random(value)) && !is_phrase(value)
            }
            (Label::Password | Label::Secret, Context::Remote) => is_scrambled(value),
            (Label::Password, _) => self.is_password(),
            (Label::Secret, Context::Setting | Context::Assignment | Context::Prose) => {
                self.is_key()
            }
            (Label::Secret, Context::Adjacent)
            | (
                Label::Vague | Label::Auth,
                Context::Setting | Context::Assignment | Context::Prose,
            ) => {
                value.len() >= 20 && is_random(value) && !is_uuid(value) && !is_made_of_words(value)
            }
            (Label::Vague | Label::Auth, Context::Adjacent | Context::Remote) => false,
        }
    }

    /// The syntax says that this is the very value, and neither code nor words about it.
    fn is_literal(&self) -> bool {
        self.context == Context::Setting || self.is_quoted && self.context == Context::Assignment
    }

    fn is_code(&self) -> bool {
        let value = self.value;
        if self.is_quoted {
            return is_location(value) || value.starts_with("--");
        }
        // A name alone may be a password, unless it names one or stands in a statement.
        let is_variable = || {
            let lower = value.to_ascii_lowercase();
            let names_label = ["password", "passwd", "pwd", "secret", "token", "key"]
                .iter()
                .any(|noun| self.before.ends_with(noun) && lower.contains(noun));
            let ends_expression = self.after.starts_with([';', ')', '}'])
                || self.after.starts_with(",\n")
                || self.after.starts_with(" }");
            (names_label || ends_expression) && is_identifier(value)
        };
        is_code(value)
            || is_member(value) && !has_digit(value)
            || self.context == Context::Assignment && (is_member(value) || is_variable())
    }

    /// Several words in quotation marks.
    fn is_passphrase(&self) -> bool {
        let value = self.value;
        let words = value.split(' ').count();
        if self.context == Context::Remote || names_a_secret(value) {
            return false;
        }
        if self.before.ends_with("passphrase") && words >= 4 {
            return true;
        }
        // A form's labels and messages are sentences too, and start with a capital.
        let is_sentence = self.context != Context::Prose && value.starts_with(char::is_uppercase);
        let is_list = words >= 3 && value.is_ascii() && !is_sentence && !describes(value);
        self.context != Context::Adjacent && is_list
            || value.split(|c: char| !c.is_ascii_graphic()).any(is_scrambled)
    }

    fn is_password(&self) -> bool {
        let value = self.value;
        if is_technical(value) {
            return false;
        }
        let is_strong = is_unlike_words(value) || is_random(value) && !is_made_of_words(value);
        let is_plain = !is_strong && !names_a_secret(value);
        let is_long_phrase = is_plain && value.split('-').count() >= 4;
        match self.context {
            Context::Setting => is_strong || is_plain && !describes(value),
            Context::Assignment if self.is_quoted => {
                is_strong || is_plain && !describes(value) && !is_common_word(value)
            }
            _ if is_phrase(value) && describes(value) => false,
            Context::Prose if self.is_quoted => is_strong || is_plain && !is_common_word(value),
            Context::Assignment | Context::Prose => is_strong || is_long_phrase,
            Context::Adjacent | Context::Remote => {
                has_letter(value)
                    && has_digit(value)
                    && !value.contains(['=', '/'])
                    && !is_identifier(value)
            }
        }
    }

    /// Programs make keys, so words with a number pass for one only where the syntax says so.
    fn is_key(&self) -> bool {
        let value = self.value;
        let is_strong = has_letter(value) && is_unlike_words(value)
            || value.len() >= 16 && is_random(value) && !is_made_of_words(value);
        if value.len() < 8 || !is_strong {
            return false;
        }
        // "The secret is" also opens every piece of advice.
        let is_advice = self.context == Context::Prose && self.before.ends_with("the secret");
        match () {
            _ if self.is_literal() && (value.len() >= 16 || has_long_number(value)) => true,
            _ if is_advice => is_scrambled(value),
            _ => !is_phrase(value) && !is_technical(value),
        }
    }
}

fn names_a_secret(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    ["pass", "secret", "pwd"].iter().any(|it| lower.contains(it))
}

/// Looks like a secret with hardly any help from a label.
fn is_scrambled(value: &str) -> bool {
    let is_address = value.rsplit_once('@').is_some_and(|(_, host)| host.contains('.'));
    let has_sign = value.contains(['!', '@', '#', '$', '%', '^', '&', '*']);
    value.len() >= 8
        && has_letter(value)
        && has_digit(value)
        && (has_sign || is_random(value) && !is_made_of_words(value))
        && !is_address
        && !is_phrase(value)
        && !is_technical(value)
}

/// `user:password` in Base64, as Docker and npm keep it.
fn is_basic_credential(value: &str) -> bool {
    let decoded = BASE64_STANDARD.decode(value).unwrap_or_default();
    decoded.contains(&b':') && decoded.iter().all(u8::is_ascii_graphic)
}

/// What is said of a password without being one: "argon2id", "SHA-256".
fn is_technical(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let terms = [
        "sha-", "sha1", "sha2", "sha5", "argon2", "pbkdf2", "base64", "aes-", "aes2", "oauth2",
        "utf-8",
    ];
    terms.iter().any(|term| lower.starts_with(term))
}

fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// Without a few of these bytes at its start.
fn skip<'a>(text: &'a str, bytes: &[u8]) -> &'a str {
    &text[text.bytes().take(32).take_while(|byte| bytes.contains(byte)).count()..]
}
