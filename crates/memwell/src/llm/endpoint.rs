use std::fmt;
use std::time::Duration;

use ureq::http::Uri;

use crate::{Error, Result};

/// A server that text may be sent to. Its `Debug` form shows only the host.
#[derive(Clone)]
#[non_exhaustive]
pub struct Endpoint {
    pub(super) url: Uri,
    /// The API key, if the server wants one.
    pub key: Option<String>,
    /// How long one request may take; by default two minutes.
    pub timeout: Duration,
}

impl Endpoint {
    /// The server at a base URL, such as `http://localhost:11434/v1`.
    pub fn new(url: &str) -> Result<Self> {
        let is_http = |url: &Uri| matches!(url.scheme_str(), Some("http" | "https"));
        let has_host = |url: &Uri| url.host().is_some_and(|host| !host.is_empty());
        // Not quoted, since it may hold a password or be a key in the wrong place.
        let url = (url.trim().parse().ok().filter(is_http).filter(has_host)).ok_or_else(|| {
            Error::invalid("the endpoint is not an http:// or https:// URL")
                .with_hint("give the API's base, such as http://localhost:11434/v1")
        })?;
        Ok(Self { url, key: None, timeout: Duration::from_secs(120) })
    }

    /// A bare host has its API under `/v1`. A URL that already ends in the route stays as it is.
    pub(super) fn url_of(&self, route: &str) -> String {
        let path = self.url.path().trim_end_matches('/');
        let last_part = route.strip_prefix("v1/").unwrap_or(route);
        let path = match path {
            _ if path.ends_with(&format!("/{last_part}")) => path.into(),
            "" => format!("/v1/{last_part}"),
            _ if path.ends_with("/v1") => format!("{path}/{last_part}"),
            _ => format!("{path}/{route}"),
        };
        let scheme = self.url.scheme_str().unwrap_or_default();
        let authority = self.url.authority().map_or("", |authority| authority.as_str());
        let query = self.url.query().map(|query| format!("?{query}")).unwrap_or_default();
        format!("{scheme}://{authority}{path}{query}")
    }

    /// With its port. The rest of a URL may hold a secret.
    pub(super) fn host(&self) -> String {
        let port = self.url.port_u16().map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}{port}", self.url.host().unwrap_or_default())
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint").field("host", &self.host()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_is_added_to_any_usual_form_of_a_base() {
        for (base, route, expected) in [
            ("", "chat/completions", "/v1/chat/completions"),
            ("/v1/", "chat/completions", "/v1/chat/completions"),
            ("/v1/chat/completions", "chat/completions", "/v1/chat/completions"),
            ("/api/v4?version=2", "embeddings", "/api/v4/embeddings?version=2"),
            ("/", "v1/messages", "/v1/messages"),
            ("/v1", "v1/messages", "/v1/messages"),
            ("/anthropic", "v1/messages", "/anthropic/v1/messages"),
        ] {
            let endpoint = Endpoint::new(&format!("https://llm.test:8{base}")).unwrap();
            assert_eq!(endpoint.url_of(route), format!("https://llm.test:8{expected}"));
        }
    }

    #[test]
    fn secrets_are_not_shown() {
        let mut endpoint = Endpoint::new("https://me:secret@llm.test/secret?key=secret").unwrap();
        endpoint.key = Some("secret".into());
        assert_eq!(format!("{endpoint:?}"), r#"Endpoint { host: "llm.test", .. }"#);
        for url in ["", "sk-secret", "secret:8080", "ftp://secret", "http://secret word"] {
            assert!(!format!("{:?}", Endpoint::new(url).unwrap_err()).contains("secret"));
        }
    }
}
