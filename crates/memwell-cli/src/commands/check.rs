use memwell_api::ops;

use crate::app::App;
use crate::failure::{Failure, Result};
use crate::render::{count, harmless};

pub(super) fn run(app: &App) -> Result {
    let store = app.open()?;
    let checked = store.call(ops::Check {})?;
    if checked.ok && store.call(ops::ListSpaces {})?.spaces.is_empty() {
        app.notices.note("the store is empty; if it shouldn't be, check --db");
    }
    app.output.show(&checked, |checked| match checked.ok {
        true => "No problems found".into(),
        false => checked.problems.iter().map(|p| harmless(p)).collect::<Vec<_>>().join("\n"),
    })?;
    if checked.ok {
        return Ok(());
    }
    let found = count(checked.problems.len() as u64, "problem", "problems");
    let hint = "`memwell reindex` rebuilds vectors and indexes, and `forget` erases a damaged memory; \
         for anything else, restore a backup";
    Err(Failure::new(format!("the store has {found}"), hint))
}
