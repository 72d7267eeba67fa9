//! Blocks and skills from another system.

use memwell::{
    DocumentFormat, ErrorKind, Imported, NewDocument, Page, PageEdit, PageKind, PageRequest,
    Result, Section, Trust,
};
use memwell_api::{
    Space,
    ops::{self, PageName},
};

use super::Loader;
use crate::commands::import::inputs::Origin;
use crate::failure::{self, Failure};
use crate::notices::Notices;

impl Loader<'_> {
    /// A skill whose name is another file's comes as a document. As a new version it would replace
    /// that skill, and the next sync would write it over that file.
    pub(super) fn document_if_name_is_taken(
        &self,
        origin: &Origin,
        space: &Space,
        page: &PageRequest,
    ) -> failure::Result<Option<NewDocument>> {
        let (PageKind::Skill, PageEdit::Set(text)) = (page.kind, &page.edit) else {
            return Ok(None);
        };
        let mut skills = self.skills.borrow_mut();
        let other = match skills.get(&page.name) {
            Some((place, first)) => (first != text).then(|| place.clone()),
            None => self
                .app
                .mirrors()
                .rival_of_skill(space, &page.name, origin.path(), text)?
                .map(|path| path.display().to_string()),
        };
        let Some(other) = other else {
            skills.entry(page.name.clone()).or_insert_with(|| (origin.place.clone(), text.clone()));
            return Ok(None);
        };
        let cause =
            format!("{other} is the skill `{}`, so this is stored as a document", page.name);
        let failure = Failure::new(cause, "give one of them another `name:`, and import again");
        self.app.notices.warn(&failure.within(&origin.place));
        let file = origin.location.as_ref().unwrap_or(&origin.name);
        let location = format!("{file}#{}", page.name);
        let mut document =
            NewDocument::new(location, DocumentFormat::Markdown, vec![Section::new(text)]);
        document.source = Some(origin.name.clone());
        Ok(Some(document))
    }
}

/// A text that the page has ever had is nothing new, so an import undoes no later edit.
pub(super) fn import(
    notices: &Notices,
    space: &Space,
    mut request: PageRequest,
    trust: Trust,
    is_dry_run: bool,
) -> Result<Imported> {
    let history = match space.call(ops::PageHistory(PageName::new(request.kind, &request.name))) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        history => history?.pages,
    };
    let mut counts = Imported::default();
    if history.iter().any(|page| matches!(&request.edit, PageEdit::Set(text) if *text == page.text))
    {
        counts.duplicate = 1;
        return Ok(counts);
    }
    if is_dry_run {
        counts.stored = 1;
        return Ok(counts);
    }
    // Settings are the owner's to make. The text has only the import's trust.
    let mut settings = request.clone();
    request.description = None;
    request.limit = None;
    request.read_only = None;
    request.agents = None;
    request.trust = Some(trust);
    let is_new_block =
        history.is_empty() && request.kind == PageKind::Block && trust >= Trust::User;
    if is_new_block
        && matches!(&request.edit, PageEdit::Set(text) if text.chars().count() > Page::DEFAULT_LIMIT)
    {
        let mut room = PageRequest::new(request.kind, &request.name, PageEdit::Set(String::new()));
        room.limit = settings.limit;
        space.call(ops::WritePage(room))?;
    }
    request.relayed = true;
    let page = match space.call(ops::WritePage(request)) {
        Err(error) if error.kind() == ErrorKind::Forgotten => {
            counts.blocked = 1;
            counts.forgotten = 1;
            return Ok(counts);
        }
        page => page?,
    };
    let name = format!("the {} `{}`", page.kind, page.name);
    if page.held.is_some() || page.version == 0 {
        counts.quarantined = 1;
        let list = if page.held.is_some() { "quarantine list" } else { "proposals" };
        notices.guarded(&format!("{name} waits for the owner; `memwell {list}` shows it"));
        return Ok(counts);
    }
    if is_new_block {
        settings.edit = PageEdit::Keep;
        space.call(ops::WritePage(settings))?;
    }
    let previous = history.last().map(|page| page.version);
    if let Some(version) = previous.filter(|&version| version < page.version) {
        notices.note(&format!(
            "{name} has a new version; `memwell {} revert` brings back version {version}",
            page.kind
        ));
    }
    if previous == Some(page.version) {
        counts.duplicate = 1;
    } else if page.findings.is_empty() {
        counts.stored = 1;
    } else {
        counts.redacted = 1;
    }
    Ok(counts)
}
