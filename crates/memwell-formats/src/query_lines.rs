//! The input of `recall --batch` and `context --batch`: one query a line.

use memwell::{ContextRequest, RecallRequest};

use crate::{Error, Fields};

/// The request `template`, with a line's `query` and `now`.
pub fn query_of(fields: &mut Fields, template: &RecallRequest) -> Result<RecallRequest, Error> {
    let mut request = template.clone();
    request.query = text_of(fields)?;
    request.now = fields.parsed("now")?.or(template.now);
    Ok(request)
}

/// The request `template`, with a line's `query`, `now` and `session`.
pub fn context_query_of(
    fields: &mut Fields,
    template: &ContextRequest,
) -> Result<ContextRequest, Error> {
    let mut request = template.clone();
    request.query = Some(text_of(fields)?);
    request.now = fields.parsed("now")?.or(template.now);
    request.session = fields.label("session")?.or(request.session);
    Ok(request)
}

fn text_of(fields: &mut Fields) -> Result<String, Error> {
    let missing = || Error::new("there is no `query`", r#"write lines such as {"query":"Where?"}"#);
    fields.text("query")?.ok_or_else(missing)
}
