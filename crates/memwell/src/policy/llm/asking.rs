//! Every call goes through here: the budget, the meter, and the one attempt at repair.

use serde::Serialize;

use super::Llm;
use super::prompts::Prompt;
use crate::llm::{Answer, Ending, Question, Schema};
use crate::policy::Meter;
use crate::{Error, ErrorDetail, Result, Usage};

impl Llm {
    /// `data` is sent as JSON, so that no text in it can pose as an instruction or as another entry.
    /// `read` returns `None` for a reply that it can't make sense of.
    pub(super) fn ask<T>(
        &self,
        prompt: Prompt,
        data: &impl Serialize,
        schema: &Schema,
        meter: &mut Meter,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<T> {
        let data = &serde_json::to_string(data).map_err(Error::policy)?;
        let instructions = self.prompts.get(prompt);
        let reply_tokens = self.settings.reply_tokens;
        // A reply that is cut off or unreadable is asked for once more.
        let may_repair = !matches!(prompt, Prompt::Reconcile | Prompt::Consolidate);
        let mut attempt = |instructions: &str, reply_tokens| {
            let question = Question { instructions, data, schema, reply_tokens };
            let Answer { text, ending } = self.call(question, meter)?;
            let value = (ending == Ending::Finished).then(|| read(&text)).flatten();
            Ok::<_, Error>(value.ok_or(ending))
        };
        let ending = match attempt(instructions, reply_tokens)? {
            Ok(value) => return Ok(value),
            Err(ending) if ending == Ending::Refused || !may_repair => {
                return Err(unusable(ending));
            }
            Err(ending) => ending,
        };
        let room = reply_tokens.saturating_mul(if ending == Ending::Truncated { 2 } else { 1 });
        attempt(&format!("{instructions}\n\n{}", self.prompts.get(Prompt::Repair)), room)?
            .map_err(|ending| unusable(ending).with_context("after two attempts"))
    }

    fn call(&self, question: Question, meter: &mut Meter) -> Result<Answer> {
        let Usage { input_tokens, output_tokens, .. } = meter.usage;
        let used = meter.tokens_before.saturating_add(input_tokens).saturating_add(output_tokens);
        let needed = question.estimated_tokens();
        let budget = self.settings.daily_tokens;
        if used.saturating_add(needed) > budget {
            return Err(Error::policy(format!(
                "the daily budget of {budget} tokens is spent: {used} are used, and the next call \
                 needs about {needed}"
            ))
            .with_hint("raise llm.daily_tokens, or finish the jobs tomorrow")
            .with_detail(ErrorDetail::JobPostponed));
        }
        let mut usage = Usage::default();
        let answer = self.chat.ask(question, &mut usage);
        usage.cost = (usage.input_tokens as f64 * self.settings.input_price
            + usage.output_tokens as f64 * self.settings.output_price)
            / 1e6;
        meter.usage += usage;
        answer
    }
}

fn unusable(ending: Ending) -> Error {
    let (message, hint) = match ending {
        Ending::Refused => ("the LLM refused to answer", "try another model with llm.model"),
        Ending::Truncated => (
            "the LLM's reply was cut off",
            "raise llm.reply_tokens or the model's context, or lower llm.batch_memories",
        ),
        Ending::Finished => (
            "the LLM's reply was not the JSON that was asked for",
            "use a larger model, or a server with structured output",
        ),
    };
    Error::policy(message).with_hint(hint)
}
