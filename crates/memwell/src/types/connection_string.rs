//! How a PostgreSQL database is named: by a URL, or by libpq's `keyword=value` pairs.

use std::collections::BTreeMap;
use std::str::FromStr;

use percent_encoding::percent_decode_str;

use crate::{Error, Result};

const SCHEMES: [&str; 2] = ["postgres://", "postgresql://"];

/// The settings of a connection, by libpq's keywords. It has no `Debug`, since one is a password.
#[doc(hidden)]
#[derive(Default)]
pub struct ConnectionString {
    settings: BTreeMap<String, String>,
}

impl ConnectionString {
    /// Whether a store's location names a PostgreSQL database, and not a file.
    pub fn is_one(location: &str) -> bool {
        let is_setting = |(keyword, _): (&str, &str)| {
            let keyword = keyword.split_whitespace().last().unwrap_or_default();
            ["host", "hostaddr", "dbname", "password"].contains(&keyword)
        };
        SCHEMES.iter().any(|scheme| location.starts_with(scheme))
            || location.match_indices('=').map(|(at, _)| location.split_at(at)).any(is_setting)
    }

    /// Gives the keyword this value, unless it has one.
    pub fn set_default(&mut self, keyword: &str, value: &str) {
        let present = self.settings.entry(keyword.into()).or_default();
        if present.is_empty() {
            *present = value.into();
        }
    }

    /// As `keyword='value'` pairs, the password included.
    pub fn to_keywords(&self) -> String {
        let pair = |(keyword, value): (&String, &String)| {
            format!("{keyword}='{}'", value.replace('\\', "\\\\").replace('\'', "\\'"))
        };
        Vec::from_iter(self.settings.iter().map(pair)).join(" ")
    }

    pub(crate) fn get(&self, keyword: &str) -> Option<&str> {
        self.settings.get(keyword).map(String::as_str)
    }

    pub(crate) fn remove(&mut self, keyword: &str) -> Option<String> {
        self.settings.remove(keyword)
    }

    /// An empty value counts as none.
    fn set(&mut self, keyword: &str, value: String) -> Option<()> {
        if keyword.is_empty() || !keyword.bytes().all(|b| b.is_ascii_lowercase() || b == b'_') {
            return None;
        }
        if !value.is_empty() {
            self.settings.insert(keyword.into(), value);
        }
        Some(())
    }

    /// Reads `USER:PASSWORD@HOST:PORT,HOST:PORT/DATABASE?KEYWORD=VALUE&…`, in which any part may lack.
    fn read_url(&mut self, url: &str) -> Option<()> {
        let (login, rest) = url.split_once('@').unwrap_or(("", url));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (servers, database) = rest.split_once('/').unwrap_or((rest, ""));
        let mut hosts = Vec::new();
        let mut ports = Vec::new();
        for server in servers.split(',') {
            // The colons of an IPv6 address stand in brackets.
            let (host, port) =
                server.rsplit_once(':').filter(|_| !server.ends_with(']')).unwrap_or((server, ""));
            hosts.push(host.trim_matches(['[', ']']));
            ports.push(port);
        }
        let decoded = |text: &str| percent_decode_str(text).decode_utf8().ok().map(String::from);
        self.set("user", decoded(user)?)?;
        self.set("password", decoded(password)?)?;
        self.set("host", decoded(&hosts.join(","))?)?;
        self.set("port", ports.join(","))?;
        self.set("dbname", decoded(database)?)?;
        for pair in query.split_terminator('&') {
            let (keyword, value) = pair.split_once('=')?;
            self.set(keyword, decoded(value)?)?;
        }
        Some(())
    }

    /// A value may stand in single quotes, and a backslash escapes the next character.
    fn read_keywords(&mut self, mut text: &str) -> Option<()> {
        while !text.trim().is_empty() {
            let (keyword, rest) = text.split_once('=')?;
            let rest = rest.trim_start();
            let is_quoted = rest.starts_with('\'');
            let mut characters = rest[usize::from(is_quoted)..].chars();
            let mut value = String::new();
            loop {
                match characters.next() {
                    None if is_quoted => return None,
                    None => break,
                    Some('\'') if is_quoted => break,
                    Some(space) if space.is_whitespace() && !is_quoted => break,
                    Some('\\') => value.extend(characters.next()),
                    Some(other) => value.push(other),
                }
            }
            self.set(keyword.trim(), value)?;
            text = characters.as_str();
        }
        Some(())
    }
}

impl FromStr for ConnectionString {
    type Err = Error;

    /// The error never repeats the text, which may hold a password.
    fn from_str(text: &str) -> Result<Self> {
        let mut parsed = Self::default();
        let outcome = match SCHEMES.iter().find_map(|scheme| text.strip_prefix(scheme)) {
            Some(url) => parsed.read_url(url),
            None => parsed.read_keywords(text),
        };
        outcome.map(|()| parsed).ok_or_else(|| {
            Error::invalid("PostgreSQL's connection string is malformed")
                .with_hint("write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE?KEYWORD=VALUE")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keywords(text: &str) -> Option<String> {
        text.parse().ok().as_ref().map(ConnectionString::to_keywords)
    }

    #[test]
    fn a_url_and_keywords_say_the_same() {
        let expected = r"dbname='my db' host='::1,db' password='a@\'\\' port='7,' user='mei'";
        for text in [
            "postgres://mei:a%40'%5C@[::1]:7,db/my%20db",
            "postgresql://[::1]:7,db/other?user=mei&password=a%40'%5C&dbname=my%20db",
            r" host = ::1,db port=7, user=mei password=a@\'\\ dbname='my db' sslmode=''",
            expected,
        ] {
            assert!(ConnectionString::is_one(text));
            assert_eq!(keywords(text).as_deref(), Some(expected), "{text}");
        }
        for broken in ["host='db", "host=db two words=1", "postgres://db?sslmode"] {
            assert_eq!(keywords(broken), None, "{broken}");
        }
        assert!(!ConnectionString::is_one("/data/host=a/store.db"));
    }
}
