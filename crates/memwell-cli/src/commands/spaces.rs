use console::style;
use memwell::{SpaceSummary, Spaces, Zone};
use memwell_api::ops;

use crate::app::App;
use crate::failure::Result;
use crate::flags::parsed;
use crate::render::{harmless, table};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Set the space's time zone, such as Asia/Taipei or +08:00
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, value_parser = parsed::<Zone>)]
    set_zone: Option<Zone>,
    /// Let what is written below owner be seen only by its writer, until it is released
    #[arg(long, conflicts_with = "unshare")]
    share: bool,
    /// Let everybody see new writes at once again
    #[arg(long)]
    unshare: bool,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    let store = app.open()?;
    let shared = (args.share || args.unshare).then_some(args.share);
    if args.set_zone.is_some() || shared.is_some() {
        app.space(&store).call(ops::Configure { zone: args.set_zone, shared })?;
    }
    app.output.show(&store.call(ops::ListSpaces {})?, |Spaces { spaces, .. }| {
        if spaces.is_empty() {
            return "No spaces yet. A space exists from its first write.".into();
        }
        let head = ["space", "memories", "zone", "model"].map(|name| style(name).dim().to_string());
        let row = |space: &SpaceSummary| {
            let name = harmless(space.name.as_str()) + if space.shared { " (shared)" } else { "" };
            let memories = format!("{:>8}", space.memories);
            vec![name, memories, space.zone.to_string(), harmless(&space.model)]
        };
        table(&[head.into()].into_iter().chain(spaces.iter().map(row)).collect::<Vec<_>>())
    })
}
