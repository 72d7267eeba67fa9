use memwell::{ErrorKind, Page};
use memwell_api::ops::{self, PageName};

use crate::app::App;
use crate::failure::Result;
use crate::render::pages;

pub(super) fn run(app: &App) -> Result {
    let space = app.space(&app.open()?);
    let proposals = space.call(ops::ListProposals {})?;
    let shown = |proposal: &Page| match space
        .call(ops::GetPage(PageName::new(proposal.kind, &proposal.name)))
    {
        Ok(present) => Ok(pages::proposal(&present.text, proposal)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(pages::proposal("", proposal)),
        Err(error) => Err(error),
    };
    let texts = proposals.pages.iter().map(shown).collect::<Result<Vec<_>, _>>()?;
    if texts.is_empty() && !app.output.is_json() {
        app.notices.note(&format!("nothing is proposed in space `{}`", space.name()));
    }
    app.output.show(&proposals, |_| texts.join("\n\n"))
}
