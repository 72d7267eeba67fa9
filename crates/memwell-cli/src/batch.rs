//! `--batch`: a line of JSON for each line of standard input.

use memwell_formats::{Fields, JsonLines};
use serde::Serialize;
use serde_json::Value;

use crate::app::App;
use crate::failure::{Failure, Result};
use crate::output::print_json;
use crate::render;

/// A line that fails gets the `empty` reply with an error, so that replies and queries stay in step.
pub(crate) fn answer_each<T: Serialize>(
    app: &App,
    mut empty: Value,
    answer: impl Fn(&mut Fields) -> Result<T>,
) -> Result {
    let mut failed = 0;
    for (line, fields) in JsonLines::new(std::io::stdin().lock(), app.limits()) {
        match fields.map_err(Failure::from).and_then(|mut fields| answer(&mut fields)) {
            Ok(reply) => print_json(&reply)?,
            Err(failure) => {
                empty["error"] = failure.message.as_str().into();
                print_json(&empty)?;
                app.notices.warn(&failure.within(format!("standard input, line {line}")));
                failed += 1;
            }
        }
    }
    if failed > 0 {
        let message = format!("{} failed", render::count(failed, "query", "queries"));
        return Err(Failure::new(message, "their replies have an `error`"));
    }
    Ok(())
}
