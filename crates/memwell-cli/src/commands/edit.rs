use clap::ArgGroup;
use memwell::{EditRequest, MemoryId, Metadata};
use memwell_api::ops;

use crate::app::App;
use crate::failure::Result;
use crate::flags::{self, parsed};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("change").required(true).multiple(true))]
pub(crate) struct Args {
    /// The memory's id
    #[arg(value_parser = parsed::<MemoryId>)]
    id: MemoryId,
    /// Its new text, or - to read standard input
    #[arg(group = "change", allow_negative_numbers = true)]
    text: Option<String>,
    /// Its new tags, in place of the old ones (repeatable)
    #[arg(long = "tag", value_name = "TAG", group = "change")]
    tags: Vec<String>,
    /// Remove its tags
    #[arg(long, group = "change", conflicts_with = "tags")]
    no_tags: bool,
    /// Its new metadata, in place of the old
    #[arg(long, value_name = "JSON", group = "change", value_parser = flags::metadata)]
    metadata: Option<Metadata>,
    /// Refuse with a conflict unless this is its present version
    #[arg(long, value_name = "N")]
    if_version: Option<u32>,
    /// Return once it is stored, and leave embedding and extraction to `memwell work`
    #[arg(long)]
    no_wait: bool,
}

pub(super) fn run(app: &mut App, args: Args) -> Result {
    let mut request = EditRequest::new(args.id);
    request.text = args.text.map(|text| flags::text_or_input(text, &app.limits())).transpose()?;
    request.tags = Some(args.tags).filter(|tags| args.no_tags || !tags.is_empty());
    request.metadata = args.metadata;
    request.if_version = args.if_version;
    app.settings.options.wait_for_jobs = !args.no_wait;
    let memory = app.space_of(args.id)?.call(ops::Edit(request))?;
    app.output.show(&memory, |memory| {
        crate::render::with_guard_note(
            format!("{} is at version {}", memory.id, memory.version),
            memory.held,
            &memory.findings,
        )
    })
}
