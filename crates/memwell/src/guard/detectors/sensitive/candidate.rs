//! Judges whether the value after a label is a secret, or only code, prose or a placeholder.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::values::{
    has_long_number, is_code, is_figure, is_identifier, is_location, is_member, is_pattern,
    is_placeholder, is_random, is_unlike_words,
};
use super::words::{describes, has_digit, has_letter, is_common_word, is_made_of_words, is_phrase};

/// The kind of word that announces a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    Password,
    Secret,
    /// "Key" and "token" name much that is no secret.
    Vague,
    /// The scheme of an Authorization header.
    Scheme,
    /// "Auth" names a method as often as a credential.
    Auth,
}

/// How the value is tied to its label. The looser the tie, the more it must look like a secret.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Binding {
    /// As in `DB_PASSWORD=…`, where the value is never code or prose.
    Setting,
    Assignment,
    Prose,
    Adjacent,
    /// As in 密码的算法是…, where the value may be something else's.
    Remote,
}

/// What may be a secret, with what its surroundings say of it.
pub(super) struct Candidate<'a> {
    pub(super) value: &'a str,
    pub(super) is_quoted: bool,
    pub(super) label: Label,
    pub(super) binding: Binding,
    /// The text up to the end of the label, in lower case.
    pub(super) before: String,
    pub(super) after: &'a str,
}

impl Candidate<'_> {
    pub(super) fn is_secret(&self) -> bool {
        let value = self.value;
        if is_placeholder(value) || is_pattern(value) || is_figure(value) || self.is_code() {
            return false;
        }
        if value.contains(' ') || !value.is_ascii() {
            return self.label == Label::Password && self.is_quoted && self.is_passphrase();
        }
        match (self.label, self.binding) {
            (Label::Auth, _) if is_basic_credential(value) => true,
            (Label::Auth, Binding::Setting) => self.is_key(),
            (Label::Scheme, _) => {
                value.len() >= 12 && (has_digit(value) || is_random(value)) && !is_phrase(value)
            }
            (Label::Password | Label::Secret, Binding::Remote) => is_scrambled(value),
            (Label::Password, _) => self.is_password(),
            (Label::Secret, Binding::Setting | Binding::Assignment | Binding::Prose) => {
                self.is_key()
            }
            (Label::Secret, Binding::Adjacent)
            | (
                Label::Vague | Label::Auth,
                Binding::Setting | Binding::Assignment | Binding::Prose,
            ) => {
                value.len() >= 20 && is_random(value) && !is_uuid(value) && !is_made_of_words(value)
            }
            (Label::Vague | Label::Auth, Binding::Adjacent | Binding::Remote) => false,
        }
    }

    /// The syntax says that this is the very value, and neither code nor words about it.
    fn is_literal(&self) -> bool {
        self.binding == Binding::Setting || self.is_quoted && self.binding == Binding::Assignment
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
            || self.binding == Binding::Assignment && (is_member(value) || is_variable())
    }

    /// Several words in quotation marks.
    fn is_passphrase(&self) -> bool {
        let value = self.value;
        let words = value.split(' ').count();
        if self.binding == Binding::Remote || names_a_secret(value) {
            return false;
        }
        if self.before.ends_with("passphrase") && words >= 4 {
            return true;
        }
        // A form's labels and messages are sentences too, and start with a capital.
        let is_sentence = self.binding != Binding::Prose && value.starts_with(char::is_uppercase);
        let is_list = words >= 3 && value.is_ascii() && !is_sentence && !describes(value);
        self.binding != Binding::Adjacent && is_list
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
        match self.binding {
            Binding::Setting => is_strong || is_plain && !describes(value),
            Binding::Assignment if self.is_quoted => {
                is_strong || is_plain && !describes(value) && !is_common_word(value)
            }
            _ if is_phrase(value) && describes(value) => false,
            Binding::Prose if self.is_quoted => is_strong || is_plain && !is_common_word(value),
            Binding::Assignment | Binding::Prose => is_strong || is_long_phrase,
            Binding::Adjacent | Binding::Remote => {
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
        let is_advice = self.binding == Binding::Prose && self.before.ends_with("the secret");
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
