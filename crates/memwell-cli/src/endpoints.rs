//! The `[llm]` and `[embeddings]` settings. Text goes only to a server that the user has named.

use std::path::PathBuf;
use std::time::Duration;

use memwell::policy::{Api, Llm, LlmSettings};
use memwell::{Endpoint, Model};
use serde::Deserialize;

use crate::environment::variable;
use crate::failure::{Failure, Result};

struct Provider {
    name: &'static str,
    origin: &'static str,
    api: Api,
    key_variable: &'static str,
}

const PROVIDERS: [Provider; 2] = [
    Provider {
        name: "openai",
        origin: "https://api.openai.com",
        api: Api::OpenAi,
        key_variable: "OPENAI_API_KEY",
    },
    Provider {
        name: "anthropic",
        origin: "https://api.anthropic.com",
        api: Api::Anthropic,
        key_variable: "ANTHROPIC_API_KEY",
    },
];

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LlmTable {
    url: Option<String>,
    model: Option<String>,
    key: Option<String>,
    api: Option<String>,
    timeout_seconds: Option<u64>,
    daily_tokens: Option<u64>,
    reply_tokens: Option<u32>,
    batch_memories: Option<usize>,
    batch_bytes: Option<usize>,
    input_price: f64,
    output_price: f64,
    pub(crate) prompts: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EmbeddingsTable {
    url: Option<String>,
    key: Option<String>,
    timeout_seconds: Option<u64>,
}

impl LlmTable {
    pub(crate) fn names_a_server(&self) -> Result<bool> {
        Ok(Server::named("MEMWELL_LLM_URL", self.url.clone())?.is_some())
    }

    pub(crate) fn policy(self) -> Result<Llm> {
        Ok(Llm::new(self.settings("the llm policy")?)?)
    }

    /// `user` is what needs them, for the error.
    pub(crate) fn settings(self, user: &str) -> Result<LlmSettings> {
        let server = Server::named("MEMWELL_LLM_URL", self.url)?.ok_or_else(|| {
            Failure::new(
                format!("{user} has no endpoint"),
                "set MEMWELL_LLM_URL, or llm.url in the config file, to openai, anthropic or a URL \
                 such as http://localhost:11434/v1",
            )
        })?;
        let model = variable("MEMWELL_LLM_MODEL")?.or(self.model).ok_or_else(|| {
            Failure::new(
                format!("{user} has no model"),
                "set MEMWELL_LLM_MODEL, or llm.model in the config file, to its name on the server",
            )
        })?;
        let timeout = number("MEMWELL_LLM_TIMEOUT_SECONDS")?.or(self.timeout_seconds);
        let endpoint = server.endpoint("MEMWELL_LLM_KEY", self.key, timeout)?;
        let mut settings = LlmSettings::new(endpoint, model);
        settings.api = match server.setting("MEMWELL_LLM_API", self.api)? {
            Some(name) => name.parse()?,
            None => server.provider().map_or(settings.api, |provider| provider.api),
        };
        let daily_tokens = number("MEMWELL_LLM_DAILY_TOKENS")?.or(self.daily_tokens);
        settings.daily_tokens = daily_tokens.unwrap_or(settings.daily_tokens);
        settings.reply_tokens = self.reply_tokens.unwrap_or(settings.reply_tokens);
        settings.batch_size.memories = self.batch_memories.unwrap_or(settings.batch_size.memories);
        settings.batch_size.bytes = self.batch_bytes.unwrap_or(settings.batch_size.bytes);
        settings.input_price = self.input_price;
        settings.output_price = self.output_price;
        settings.prompts = variable("MEMWELL_LLM_PROMPTS")?.or(self.prompts).map(PathBuf::from);
        Ok(settings)
    }
}

impl EmbeddingsTable {
    pub(crate) fn endpoint(self, model: Option<&Model>) -> Result<Option<Endpoint>> {
        let server = Server::named("MEMWELL_EMBEDDINGS_URL", self.url)?;
        if let (None, Some(model @ Model::Api(_))) = (&server, model) {
            return Err(Failure::new(
                format!("the model {model} has no endpoint"),
                "set MEMWELL_EMBEDDINGS_URL, or embeddings.url in the config file, to openai or a \
                 URL such as http://localhost:11434/v1",
            ));
        }
        let endpoint =
            |s: Server| s.endpoint("MEMWELL_EMBEDDINGS_KEY", self.key, self.timeout_seconds);
        server.map(endpoint).transpose()
    }
}

struct Server {
    url: String,
    url_variable: &'static str,
    /// The config file describes another server, so its key is not for this one.
    replaces_the_files: bool,
}

impl Server {
    fn named(url_variable: &'static str, in_file: Option<String>) -> Result<Option<Self>> {
        let expand = |url: String| {
            let provider =
                PROVIDERS.iter().find(|provider| url.eq_ignore_ascii_case(provider.name));
            provider.map_or(url, |provider| provider.origin.into())
        };
        let in_file = in_file.map(expand);
        Ok(variable(url_variable)?.map(expand).or(in_file.clone()).map(|url| {
            let replaces_the_files = in_file.is_some_and(|other| other != url);
            Self { url, url_variable, replaces_the_files }
        }))
    }

    fn provider(&self) -> Option<&'static Provider> {
        PROVIDERS.iter().find(|provider| {
            let path = self.url.strip_prefix(provider.origin);
            path.is_some_and(|path| path.is_empty() || path.starts_with('/'))
        })
    }

    fn setting(&self, name: &str, in_file: Option<String>) -> Result<Option<String>> {
        Ok(variable(name)?.or(in_file.filter(|_| !self.replaces_the_files)))
    }

    fn endpoint(
        &self,
        key_variable: &str,
        key_in_file: Option<String>,
        timeout_seconds: Option<u64>,
    ) -> Result<Endpoint> {
        let mut endpoint = Endpoint::new(&self.url).map_err(|error| {
            Failure::from(error).within(format!("{}, or url in the config file", self.url_variable))
        })?;
        endpoint.key = match (self.setting(key_variable, key_in_file)?, self.provider()) {
            (None, Some(Provider { name, key_variable: theirs, .. })) => {
                let hint = format!("set {theirs} or {key_variable}");
                Some(variable(theirs)?.ok_or(Failure::new(format!("{name} needs a key"), hint))?)
            }
            (key, _) => key,
        };
        endpoint.timeout = timeout_seconds.map_or(endpoint.timeout, Duration::from_secs);
        Ok(endpoint)
    }
}

fn number(name: &str) -> Result<Option<u64>> {
    let failure = |_| Failure::new(format!("{name} is not a whole number"), "correct or unset it");
    variable(name)?.map(|value| value.parse().map_err(failure)).transpose()
}
