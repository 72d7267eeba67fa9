//! Which parameters a server takes. It is learnt from rejections, since no list of models lasts.

use super::failure::Rejection;

#[derive(Debug, Clone, Copy)]
pub(super) struct Dialect {
    pub(super) structure: Structure,
    pub(super) takes_temperature: bool,
    /// `max_tokens` comes first, since a server that doesn't know the newer name ignores it.
    pub(super) wants_max_completion_tokens: bool,
}

/// How the form of a reply is enforced, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Structure {
    Schema,
    /// OpenAI's JSON mode, or a forced call of a tool at Anthropic.
    Json,
    /// Only the prompt asks for it.
    None,
}

const ABOUT_STRUCTURE: &[&str] =
    &["response_format", "json_schema", "json_object", "output_config", "tool_choice", "grammar"];

impl Dialect {
    pub(super) const FULL: Self = Self {
        structure: Structure::Schema,
        takes_temperature: true,
        wants_max_completion_tokens: false,
    };

    /// What to try next, if anything. No step is ever undone, so there are at most four.
    pub(super) fn after(self, rejection: &Rejection) -> Option<Self> {
        let is_invalid = matches!(rejection.status, 400 | 422);
        let names_structure = rejection.mentions(ABOUT_STRUCTURE);
        if rejection.is_about_length() || rejection.is_about_credit() {
            None
        } else if is_invalid
            && !self.wants_max_completion_tokens
            && rejection.mentions(&["max_completion_tokens"])
        {
            Some(Self { wants_max_completion_tokens: true, ..self })
        } else if is_invalid && self.takes_temperature && rejection.mentions(&["temperature"]) {
            Some(Self { takes_temperature: false, ..self })
        } else if is_invalid || names_structure && matches!(rejection.status, 404 | 405 | 500 | 501)
        {
            // Some servers don't say what they object to, and this is the likeliest.
            let structure = match self.structure {
                Structure::Schema => Structure::Json,
                Structure::Json => Structure::None,
                Structure::None => return None,
            };
            Some(Self { structure, ..self })
        } else {
            None
        }
    }
}
