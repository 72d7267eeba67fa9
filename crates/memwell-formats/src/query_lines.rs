//! The input of `recall --batch`: one query a line.

use memwell::RecallRequest;

use crate::{Error, Fields};

/// The request `template`, with a line's `query` and `now`.
pub fn query_of(fields: &mut Fields, template: &RecallRequest) -> Result<RecallRequest, Error> {
    let missing = || Error::new("there is no `query`", r#"write lines such as {"query":"Where?"}"#);
    let mut request = template.clone();
    request.query = fields.text("query")?.ok_or_else(missing)?;
    request.now = fields.parsed("now")?.or(template.now);
    Ok(request)
}
