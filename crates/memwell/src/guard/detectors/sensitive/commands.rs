//! Passwords on command lines. A short option means something else to each program, so only those
//! of the programs listed here are read. Long ones, such as `--password`, are labels.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::values::{is_code, is_literal_password};
use super::words::{is_common_word, is_function_word};
use super::{lowercase_before, run_length};
use crate::guard::detectors::Sign;

/// How a program is given a password.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `-pSECRET`. After a space comes something else.
    Attached,
    /// `-p SECRET`, `-pSECRET` or `-p=SECRET`.
    Value,
    /// As `Value`, but only before the command that the program runs.
    Leading,
    /// As `Value`, but only after the subcommand `login`.
    Login,
    /// `-u user:SECRET`, with this sign between them.
    AfterUser(char),
    /// `user/SECRET@database`, without an option.
    Connection,
    /// The last of the three arguments after the option.
    ThirdArgument,
}

/// The programs, their options, and the form, each list with spaces between its items.
#[rustfmt::skip] // A table.
const CLIENTS: [(&str, &str, Form); 19] = [
    ("mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlpump mysqlbinlog mysqlsh mariadb mariadb-dump mariadb-admin 7z 7za 7zz rar unrar", "-p", Form::Attached),
    ("mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell mycli rabbitmqadmin xfreerdp rdesktop", "-p", Form::Value),
    ("redis-cli valkey-cli keydb-cli redis-benchmark", "-a auth AUTH", Form::Value),
    ("sqlcmd bcp osql tsql zip unzip ipmitool mosquitto_pub mosquitto_sub", "-P", Form::Value),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldappasswd ldapwhoami", "-w", Form::Value),
    ("ssh-keygen", "-N -P", Form::Value),
    ("snmpwalk snmpget snmpset", "-A -X", Form::Value),
    ("openssl", "-k", Form::Value),
    ("sshpass", "-p", Form::Leading),
    ("docker podman buildah skopeo nerdctl crane oras helm az oc cf", "-p", Form::Login),
    ("curl", "-u --user -U --proxy-user", Form::AfterUser(':')),
    ("http https xh httpie", "-a --auth", Form::AfterUser(':')),
    ("etcdctl", "--user", Form::AfterUser(':')),
    ("openssl", "-pass -passin -passout -password", Form::AfterUser(':')),
    ("smbclient rpcclient", "-U --user", Form::AfterUser('%')),
    ("lftp", "-u", Form::AfterUser(',')),
    ("sqlplus expdp impdp", "", Form::Connection),
    ("htpasswd", "-b -bc -cb -bB -Bb -Bbc -cbB -bcB", Form::ThirdArgument),
    ("mysqladmin mariadb-admin", "password", Form::Value),
];

static BY_PROGRAM: LazyLock<HashMap<&str, Vec<(&str, Form)>>> = LazyLock::new(|| {
    let mut by_program = HashMap::<_, Vec<_>>::default();
    for (programs, options, form) in CLIENTS {
        for program in programs.split(' ') {
            by_program.entry(program).or_default().push((options, form));
        }
    }
    by_program
});

/// What reads a password from a pipe.
const PIPED_TO: [&str; 4] = ["--password-stdin", "sudo -S", "chpasswd", "passwd --stdin"];
/// How far a closing quotation mark, or the other end of a pipe, is looked for.
const REACH: usize = 400;
/// After more plain words than this, a program's name was only mentioned in a sentence.
const MOST_PLAIN_WORDS: usize = 1;

pub(super) fn passwords(text: &str) -> Vec<Sign> {
    let mut spans = Vec::new();
    for word in words(text, 0) {
        let program = program_of(&text[word.clone()]);
        for &(options, form) in BY_PROGRAM.get(program).into_iter().flatten() {
            let command = Command { text, program, options, form };
            spans.extend(command.passwords(word.end));
        }
        if matches!(program, "echo" | "printf") {
            spans.extend(piped(text, word.end));
        } else if program.eq_ignore_ascii_case("identified") {
            spans.extend(identified_by(text, word.end));
        }
    }
    spans.into_iter().map(|span| Sign::high("a password in a command", span)).collect()
}

/// A program's name, without its folder or the variable that it is assigned to.
fn program_of(word: &str) -> &str {
    let name = word.rsplit(['/', '\\', '=', ':']).next().unwrap_or(word);
    name.strip_suffix(".exe").unwrap_or(name)
}

/// The words from `at` on. Quotation marks and commas part them too, so that a command is read
/// inside a string or as a list of arguments.
fn words(text: &str, mut at: usize) -> impl Iterator<Item = Range<usize>> {
    let is_of_word = |byte: u8| {
        byte.is_ascii_graphic()
            && !matches!(byte, b'"' | b'\'' | b'`' | b',' | b';' | b'|' | b'&' | b'(' | b'[' | b']')
    };
    std::iter::from_fn(move || {
        let bytes = text.as_bytes();
        let start = at + bytes[at..].iter().position(|&byte| is_of_word(byte))?;
        at = start + run_length(&bytes[start..], is_of_word);
        Some(start..at)
    })
}

struct Command<'a> {
    text: &'a str,
    program: &'a str,
    options: &'static str,
    form: Form,
}

impl Command<'_> {
    /// Reads from the end of the program's name to the end of the command. Where the program is
    /// named again, that takes over, so no word is read twice for one program.
    fn passwords(&self, start: usize) -> Vec<Range<usize>> {
        let text = self.text;
        let mut spans = Vec::new();
        let mut read = start;
        let mut quoted_until = start;
        let mut plain_words = 0;
        let mut follows_option = false;
        let mut has_options = false;
        let mut is_armed = self.form != Form::Login;
        for span in words(text, start) {
            let word = &text[span.clone()];
            if program_of(word) == self.program {
                break;
            }
            if span.start < read {
                continue;
            }
            if span.start >= quoted_until {
                if ends_command(text, read.max(quoted_until)..span.start) {
                    break;
                }
                quoted_until = end_of_quotation(text, span.start).unwrap_or(quoted_until);
            }
            read = span.end;
            let is_option = word.starts_with('-');
            let is_in_sentence = plain_words > MOST_PLAIN_WORDS;
            if !is_armed && word == "login" {
                is_armed = true;
                plain_words = 0;
            } else if is_armed
                && (!is_in_sentence || self.form == Form::Attached)
                && let Some(password) = self.password_at(&span, has_options)
            {
                read = read.max(password.end);
                spans.push(password);
                if self.form == Form::Leading {
                    break;
                }
            } else if !is_option && self.form == Form::Leading {
                break;
            } else if !follows_option
                && span.start >= quoted_until
                && word.bytes().all(|b| b.is_ascii_lowercase())
            {
                plain_words += 1;
            }
            has_options |= is_option;
            follows_option = is_option;
        }
        spans
    }

    /// The password that this word brings, if it is one of the options.
    fn password_at(&self, word: &Range<usize>, has_options: bool) -> Option<Range<usize>> {
        let text = self.text;
        if self.form == Form::Connection {
            let (user, rest) = text[word.clone()].split_once('/')?;
            let (password, _) = rest.rsplit_once('@')?;
            let start = word.start + user.len() + 1;
            return is_literal_password(password).then_some(start..start + password.len());
        }
        let spelling = &text[word.clone()];
        let option = self.options.split(' ').find(|&option| {
            let is_short = option.len() == 2 && self.form != Form::ThirdArgument;
            spelling
                .strip_prefix(option)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['=', '\\']) || is_short)
        });
        // curl's `-su` is `-s -u`.
        let is_cluster = self.program == "curl"
            && spelling
                .strip_prefix('-')
                .and_then(|flags| flags.strip_suffix('u'))
                .is_some_and(|flags| flags.chars().all(|flag| "sSkLvifI".contains(flag)));
        let end = word.start + option.or(is_cluster.then_some(spelling))?.len();
        let next = next_argument(text, end);
        let is_attached = next.is_none();
        let attached = end + usize::from(text[end..].starts_with('='));
        let mut argument = Argument::at(text, next.unwrap_or(attached))?;
        match self.form {
            Form::Attached if !is_attached => return None,
            Form::AfterUser(sign) => return argument.after_user(text, sign),
            Form::ThirdArgument => {
                for _ in 0..2 {
                    argument = Argument::at(text, next_argument(text, argument.end)?)?;
                }
            }
            _ => {}
        }
        let value = &text[argument.value.clone()];
        let is_password = match () {
            _ if argument.is_quoted => true,
            _ if value.starts_with('-') || is_function_word(value) => false,
            // `-print` and `-path` are other programs' options.
            _ if is_attached => !is_common_word(&spelling[1..]),
            // In "the redis-cli -a option", nothing else says that this is a command.
            _ if is_common_word(value) => {
                let is_followed = words(text, argument.end)
                    .take(2)
                    .any(|word| text[word.clone()].starts_with('-') || text[word].contains('@'));
                option.is_some_and(|it| it.starts_with('-')) && (has_options || is_followed)
            }
            _ => true,
        };
        (is_password && !is_port_mapping(value) && argument.is_literal(text))
            .then_some(argument.value)
    }
}

/// Whether the gap between two words parts two commands or sentences.
fn ends_command(text: &str, gap: Range<usize>) -> bool {
    let is_continued =
        |at: usize| text[..at].trim_end_matches('\r').ends_with(['\\', '^', '`', ',']);
    text[gap.clone()].char_indices().any(|(offset, character)| match character {
        '\n' => !is_continued(gap.start + offset),
        '&' => text[gap.start + offset..].starts_with("&&"),
        ';' | '|' | '。' | '，' | '；' => true,
        _ => false,
    })
}

/// Where the quotation ends that opens just before `at`.
fn end_of_quotation(text: &str, at: usize) -> Option<usize> {
    let [.., b' ' | b'=' | b'\\', mark @ (b'"' | b'\'')] = text.as_bytes()[..at] else {
        return None;
    };
    let length = text.as_bytes()[at..].iter().take(REACH).position(|&byte| byte == mark)?;
    Some(at + length)
}

/// Where the next argument starts, if one ends at `at`.
fn next_argument(text: &str, at: usize) -> Option<usize> {
    let rest = &text[at..];
    // In a list, `"-p", "…"`.
    let listed = rest
        .trim_start_matches('\\')
        .strip_prefix(['"', '\''])
        .and_then(|rest| rest.strip_prefix(','));
    let next = match listed {
        Some(rest) => rest.trim_start(),
        None => {
            let rest = rest.strip_prefix([' ', '\t'])?.trim_start_matches([' ', '\t']);
            let continued = rest.trim_start_matches('\\').strip_prefix('\n');
            continued.filter(|_| rest.starts_with('\\')).map_or(rest, str::trim_start)
        }
    };
    Some(text.len() - next.len())
}

/// One argument, as the shell reads it.
struct Argument {
    /// Without its quotation marks.
    value: Range<usize>,
    end: usize,
    is_quoted: bool,
}

impl Argument {
    fn at(text: &str, at: usize) -> Option<Self> {
        let rest = &text[at..text.floor_char_boundary(at + REACH)];
        // JSON inside JSON leaves backslashes before each mark.
        let unescaped = rest.trim_start_matches('\\');
        if let Some(mark) = unescaped.chars().next().filter(|mark| matches!(mark, '"' | '\'')) {
            let (inside, _) =
                unescaped[1..].split_once(mark).filter(|(it, _)| !it.contains('\n'))?;
            let start = at + rest.len() - unescaped.len() + 1;
            let value = start..start + inside.trim_end_matches('\\').len();
            // In `{"command": "mysql -p", "cwd": …`, the mark closes the command.
            let is_closing = inside.starts_with([',', '}', ']', ' ', ')']);
            let end = start + inside.len() + 1;
            return (!is_closing).then_some(Self { value, end, is_quoted: true });
        }
        let length = run_length(rest.as_bytes(), |byte| {
            byte.is_ascii_graphic() && !b"\"'`;|".contains(&byte)
        });
        let value = rest[..length].trim_end_matches(['\\', ')', ',', '.']);
        Some(Self { value: at..at + value.len(), end: at + length, is_quoted: false })
    }

    /// Whether the argument is a password itself, and no variable, expression or placeholder.
    fn is_literal(&self, text: &str) -> bool {
        let value = &text[self.value.clone()];
        let is_expanded = value.starts_with('$') && !text[..self.value.start].ends_with('\'');
        let is_expression = !self.is_quoted && is_code(value) && value.contains(['(', '[']);
        is_literal_password(value) && !is_expanded && !is_expression
    }

    /// The password in `user:password`.
    fn after_user(&self, text: &str, sign: char) -> Option<Range<usize>> {
        let (user, password) = text[self.value.clone()].split_once(sign)?;
        let start = self.value.start + user.len() + 1;
        let argument = match password.is_empty() && !self.is_quoted {
            true => Self::at(text, start).filter(|it| it.is_quoted)?,
            false => Self { value: start..self.value.end, ..*self },
        };
        // OpenSSL's `env:NAME` and `file:PATH` say where the password is. One that repeats the
        // user's name would stay readable anyway.
        let is_other =
            matches!(user, "env" | "file" | "fd") || user == password || password.starts_with("//");
        (!is_other && argument.is_literal(text)).then_some(argument.value)
    }
}

/// As in `docker run --name mongo -p 27017:27017`.
fn is_port_mapping(value: &str) -> bool {
    let ports = value.split('/').next().unwrap_or(value);
    ports.contains(':') && ports.bytes().all(|byte| byte.is_ascii_digit() || b".:-".contains(&byte))
}

/// What `echo`, which ends at `at`, hands to a program that reads a password.
fn piped(text: &str, at: usize) -> Option<Range<usize>> {
    let mut argument = Argument::at(text, next_argument(text, at)?)?;
    if matches!(&text[argument.value.clone()], "-n" | "%s" | "%s\n") {
        argument = Argument::at(text, next_argument(text, argument.end)?)?;
    }
    let rest = &text[argument.end..text.floor_char_boundary(argument.end + REACH)];
    let receiver = rest.trim_start().strip_prefix('|')?.split(['|', ';', '\n']).next()?;
    match *PIPED_TO.iter().find(|reader| receiver.contains(**reader))? {
        "chpasswd" => argument.after_user(text, ':'),
        _ => argument.is_literal(text).then_some(argument.value),
    }
}

/// The string in SQL's `IDENTIFIED BY '…'` and `IDENTIFIED WITH plugin BY '…'`, after `at`.
fn identified_by(text: &str, at: usize) -> Option<Range<usize>> {
    let by = words(text, at).take(3).find(|word| text[word.clone()].eq_ignore_ascii_case("by"))?;
    let argument = Argument::at(text, next_argument(text, by.end)?)?;
    // Anything may be "identified by" a name in a sentence.
    let statement = lowercase_before(text, at, 160);
    let is_sql = ["create user", "alter user", "grant "].iter().any(|it| statement.contains(it));
    (is_sql && argument.is_quoted && argument.is_literal(text)).then_some(argument.value)
}
