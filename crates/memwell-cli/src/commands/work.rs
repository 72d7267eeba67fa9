use memwell::{Model, Space, Worked};

use crate::app::App;
use crate::failure::{Failure, Result};
use crate::render::memories;

pub(super) fn run(app: &App) -> Result {
    if app.settings.options.model == Some(Model::None) {
        app.notices.note("the model is `none` for this run, so nothing is embedded");
    }
    let worked = in_each_space(app, Space::work)?;
    app.output.show(&worked, |worked| format!("Embedded {}", memories(worked.embedded)))
}

/// One space's failure doesn't keep the others from their turn.
pub(super) fn in_each_space(
    app: &App,
    work: impl Fn(&Space) -> memwell::Result<Worked>,
) -> Result<Worked> {
    let (mut worked, mut failure) = (Worked::default(), None::<Failure>);
    for space in app.spaces(&app.open()?)? {
        match work(&space) {
            Ok(more) => worked += more,
            Err(error) => {
                let latest = Failure::from(error).within(format!("space `{}`", space.name()));
                failure.replace(latest).iter().for_each(|earlier| app.notices.warn(earlier));
            }
        }
    }
    failure.map_or(Ok(worked), Err)
}
