//! A space as it stands, for people to read.

use std::collections::HashSet;
use std::io::Write;

use memwell::{Copied, Kind, ListRequest, Memory, PageKind};
use memwell_api::{Space, ops};
use memwell_formats::listings::{
    csv_header, csv_row, markdown_heading, markdown_item, markdown_page,
};

use crate::failure::{Failure, Result};

const PAGE: usize = 20_000;

pub(super) fn csv(space: &Space, out: &mut dyn Write) -> Result<Copied> {
    let memories = oldest_first(space)?;
    write([csv_header()].into_iter().chain(memories.iter().map(csv_row)), out, memories.len())
}

pub(super) fn markdown(space: &Space, out: &mut dyn Write) -> Result<Copied> {
    let mut memories = oldest_first(space)?;
    let count = memories.len();
    let mut parts = vec![markdown_heading(1, space.name().as_str()).trim_start().to_owned()];
    for (kind, title) in
        [(PageKind::Block, "Blocks"), (PageKind::Skill, "Skills"), (PageKind::File, "Files")]
    {
        let pages = space.call(ops::ListPages { kind })?.pages;
        parts.extend((!pages.is_empty()).then(|| markdown_heading(2, title)));
        parts.extend(pages.iter().map(markdown_page));
        // The passage that a page is recalled by has its text again.
        let names: HashSet<_> = pages.iter().map(|page| format!("{kind}:{}", page.name)).collect();
        memories.retain(|memory| {
            memory.place.as_ref().is_none_or(|place| !names.contains(&place.document))
        });
    }
    let (facts, others): (Vec<_>, Vec<_>) =
        memories.iter().partition(|memory| memory.kind == Kind::Fact);
    parts.extend((!facts.is_empty()).then(|| markdown_heading(2, "Facts")));
    parts.extend(facts.iter().map(|fact| markdown_item(fact, false)));
    let day_of = |memory: &Memory| memory.at.to_string()[..10].to_owned();
    let days = others.chunk_by(|a, b| day_of(a) == day_of(b)).flat_map(|day| {
        [markdown_heading(2, &day_of(day[0]))]
            .into_iter()
            .chain(day.iter().map(|memory| markdown_item(memory, true)))
    });
    write(parts.into_iter().chain(days), out, count)
}

fn oldest_first(space: &Space) -> Result<Vec<Memory>> {
    let mut request = ListRequest::default();
    request.limit = PAGE;
    Ok(space
        .list_all(request)?
        .into_iter()
        .rev()
        .filter(|memory| !memory.text.is_empty())
        .collect())
}

fn write(
    mut parts: impl Iterator<Item = String>,
    out: &mut dyn Write,
    memories: usize,
) -> Result<Copied> {
    (parts.try_for_each(|part| out.write_all(part.as_bytes())).and_then(|()| out.flush()))
        .map_err(|error| {
            Failure::new(format!("can't write the export: {error}"), "check that the disk has room")
        })?;
    let mut copied = Copied::default();
    copied.spaces = 1;
    copied.memories = memories as u64;
    Ok(copied)
}
