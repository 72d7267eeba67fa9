//! The guard's part in an edit: first its own words, then the page that it makes.

use super::{editing, versions};
use crate::guard::Screen;
use crate::types::check_size;
use crate::unit_of_work::{UnitOfWork, screening};
use crate::{Options, Page, PageKind, PageRequest, Result, Trust};

/// Redacts the request, so that it can wait as it is. Also returns the trust of its words.
pub(super) fn before<'a, 'work: 'a>(
    UnitOfWork { engine, tx, space, .. }: &mut UnitOfWork<'work, '_>,
    request: &mut PageRequest,
    live: Option<&'a Page>,
    is_released: bool,
) -> Result<(Screen<'a>, Trust)> {
    let Options { guard: policy, limits, .. } = &engine.options;
    let writer = versions::writer_of(request.kind, request.trust);
    let words = editing::new_words(&mut request.edit);
    let mut traced = writer;
    if let Some(words) = &words {
        check_size("the text", words.len(), limits.text_bytes, "text_bytes")?;
        let old: foldhash::HashSet<_> = live.iter().flat_map(|page| page.text.lines()).collect();
        let added: Vec<_> = words.lines().filter(|line| !old.contains(line)).collect();
        traced = screening::traced(tx, space, writer, &added.join("\n"))?;
    }
    let is_resident = request.kind != PageKind::File;
    let trust = if is_resident { writer } else { traced };
    // A page that an earlier policy or version let in is looked at again.
    let passed = live.filter(|&page| policy.passes_page(&mut page.clone()));
    let mut guard = Screen::new(policy, trust, vec![request.name.clone()])
        .released(is_released)
        .inheriting(passed.map(|page| &*page.text));
    let labels = [&request.name].into_iter().filter(|_| live.is_none()).chain(&request.description);
    let labels = labels.map(String::as_str).collect::<Vec<_>>().join("\n\n");
    if is_resident && traced < writer || screening::traced(tx, space, writer, &labels)? < writer {
        guard.external_text();
    }
    if live.is_none() {
        guard.name(&request.name);
    }
    guard.protection(live.is_some());
    screening::rate(tx, space, policy, &mut guard)?;
    words.into_iter().chain(&mut request.description).for_each(|text| guard.text(text));
    Ok((guard, trust))
}

/// Edits that each pass may make a text that doesn't.
pub(super) fn after(
    UnitOfWork { tx, space, .. }: &mut UnitOfWork,
    guard: &mut Screen,
    live: Option<&Page>,
    page: &mut Page,
) -> Result<()> {
    let writer = guard.trust();
    let mut is_copy =
        |page: &Page| screening::traced(tx, space, writer, &page.text).map(|t| t < writer);
    if let Some(live) = live.filter(|_| page.kind != PageKind::File)
        && is_copy(page)?
        && !is_copy(live)?
    {
        guard.external_text();
    }
    if live.is_none_or(|live| page.text.len() > live.text.len()) {
        guard.size(page.text.len(), live.map(|live| live.text.len()));
    }
    guard.text(&mut page.text);
    page.clearance = guard.clearance();
    page.findings = guard.findings().to_vec();
    screening::unless_blocked(guard)
}
