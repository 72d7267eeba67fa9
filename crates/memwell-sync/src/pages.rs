//! Skills and blocks, a file each.

use std::collections::BTreeMap;

use memwell::{ErrorKind, Page, PageEdit, PageKind, PageRequest, Result, Status};
use memwell_api::ops::{self, PageName};
use memwell_formats::folders::is_skill;

use crate::SyncPass;
use crate::disk::{FileListing, TextFile};
use crate::files::failure;
use crate::page_paths::{label_at, page_kind_at, path_of};
use crate::state::PageLink;

/// The page's text as its file has it.
fn text_of(page: &Page) -> String {
    format!("{}\n", page.text.replace("\r\n", "\n").replace('\r', "\n").trim_end())
}

type StoredPages = BTreeMap<(PageKind, String), Page>;

/// Of several files with one skill's name, the one with the best claim is that skill.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    WasIt,
    HasItsText,
    None,
}

impl SyncPass<'_> {
    fn stored_pages(&self) -> Result<StoredPages> {
        let mut pages = self.space.call(ops::ListPages { kind: PageKind::Skill })?.pages;
        pages.extend(self.space.call(ops::ListPages { kind: PageKind::Block })?.pages);
        Ok(pages.into_iter().map(|page| ((page.kind, page.name.clone()), page)).collect())
    }

    pub(crate) fn sync_pages(&mut self, listing: &FileListing) -> Result<()> {
        let mut stored = self.stored_pages()?;
        let mut named = BTreeMap::new();
        let linked: Vec<_> = self.state.pages.keys().cloned().collect();
        let mut found: Vec<_> = listing
            .iter()
            .map(|(path, ..)| path.clone())
            .filter(|path| page_kind_at(path).is_some())
            .collect();
        // Files that are there go first, so that one that has moved keeps its page.
        let missing = linked.iter().filter(|path| !found.contains(path)).cloned();
        let missing = Vec::from_iter(missing);
        found.sort_by_cached_key(|path| self.claim_of(path, &stored));
        for path in found.iter().chain(&missing) {
            let synced = self.sync_page(path, &mut stored, &mut named);
            if let Some(link) = self.state.pages.get(path).filter(|_| synced.is_err()) {
                stored.remove(&(link.kind, link.name.clone()));
            }
            synced.unwrap_or_else(|error| self.fail(error));
        }
        for page in stored.values().filter(|page| !page.text.trim().is_empty()) {
            let path = path_of(page);
            let file = TextFile::read(self.folder.join(&path), &self.mirrors.limits);
            match file {
                Ok(file) if file.text.trim().is_empty() => {
                    self.write_page(&path, &file, Some(page))
                }
                // Its file holds something else, which has been reported.
                file => file.map(drop),
            }
            .unwrap_or_else(|error| self.fail(error));
        }
        Ok(())
    }

    fn claim_of(&self, path: &str, stored: &StoredPages) -> Claim {
        let link = self.state.pages.get(path);
        if !is_skill(path) {
            return if link.is_some() { Claim::WasIt } else { Claim::None };
        }
        let file = TextFile::read(self.folder.join(path), &self.mirrors.limits);
        let text = file.map(|file| file.text).unwrap_or_default();
        // A file that is empty or broken for the moment keeps its skill.
        let name = PageRequest::skill(&text).map(|request| request.name).ok();
        if link.is_some_and(|link| name.as_ref().is_none_or(|name| *name == link.name)) {
            return Claim::WasIt;
        }
        let page = name.and_then(|name| stored.get(&(PageKind::Skill, name)));
        let has_its_text = page.is_some_and(|page| text_of(page).trim_end() == text.trim_end());
        if has_its_text { Claim::HasItsText } else { Claim::None }
    }

    /// The file stays as it is, and out of the sync.
    fn leave_namesake(&mut self, path: &str, other: &str, request: &PageRequest) {
        self.state.pages.remove(path);
        let cause =
            format!("{other} is the {} `{}`, so this isn't synced", request.kind, request.name);
        let error = failure(cause, "give one of them another name");
        self.mirrors.warn(error.with_context(self.folder.join(path).display()));
    }

    fn sync_page(
        &mut self,
        path: &str,
        stored: &mut StoredPages,
        named: &mut BTreeMap<(PageKind, String), String>,
    ) -> Result<()> {
        let file = TextFile::read(self.folder.join(path), &self.mirrors.limits)?;
        let link = self.state.pages.get(path).cloned();
        if file.text.trim().is_empty() {
            let page = link.and_then(|link| stored.remove(&(link.kind, link.name)));
            self.state.pages.remove(path);
            let page = page.filter(|page| !page.text.trim().is_empty());
            return page.map_or(Ok(()), |page| self.write_page(path, &file, Some(&page)));
        }
        let request = match label_at(path) {
            Some(label) => {
                PageRequest::new(PageKind::Block, label, PageEdit::Set(file.text.trim_end().into()))
            }
            None => PageRequest::skill(&file.text).map_err(|error| error.with_context(path))?,
        };
        let key = (request.kind, request.name.clone());
        if let Some(first) = named.get(&key) {
            self.leave_namesake(path, first, &request);
            return Ok(());
        }
        named.insert(key.clone(), path.into());
        let page = stored.remove(&key);
        let link = link.filter(|link| link.name == request.name);
        if link.is_none() && request.kind == PageKind::Skill {
            let own = self.folder.join(path);
            let rival = self.mirrors.rival_of_skill(self.space, &key.1, Some(&own), &file.text)?;
            let is_elsewhere = |rival: &std::path::PathBuf| !rival.starts_with(self.folder);
            if let Some(rival) = rival.filter(is_elsewhere) {
                self.leave_namesake(path, &rival.display().to_string(), &request);
                return Ok(());
            }
        }
        let in_file = self.state.digest(file.text.trim_end());
        let in_store = self.digest_of(page.as_ref());
        let is_edited = link.as_ref().is_none_or(|link| link.file != in_file);
        let has_changed = link.as_ref().and_then(|link| link.stored.as_ref()) != in_store.as_ref();
        let (kind, name) = key;
        let is_ours = link.as_ref().is_some_and(|link| link.is_ours) && !is_edited;
        let mut new =
            PageLink { kind, name, file: in_file, stored: in_store, is_taken: true, is_ours };
        if page.is_none() && is_edited && self.state.forgotten.contains(&new.file) {
            self.note(
                path,
                &format!(
                    "this was forgotten, so it is taken out; to have it back, use `memwell {}`",
                    new.kind
                ),
            );
            self.write_page(path, &file, None)?;
        } else if new.stored.as_ref() == Some(&new.file) {
            self.state.pages.insert(path.into(), new);
        } else if is_edited && !(link.is_none() && self.was_once(page.as_ref(), &file.text)?) {
            let is_conflict = has_changed && page.is_some();
            let taken = self.take_page(path, request, page.as_ref(), is_conflict)?;
            new.is_taken = taken.is_some();
            new.stored = self.digest_of(taken.as_ref().or(page.as_ref()));
            self.state.pages.insert(path.into(), new);
        } else if link.is_none() && kind == PageKind::Skill {
            // The later versions may have come from another file of this name.
            self.note(path, "the store has a later text under this name, and the file stays as it is; edit it to make a new version, or delete it to get the store's");
            self.state.pages.insert(path.into(), PageLink { is_taken: false, ..new });
        } else if has_changed && link.is_none_or(|link| link.is_taken) {
            self.write_page(path, &file, page.as_ref())?;
        }
        Ok(())
    }

    /// Returns the page, unless the edit was refused or has to wait.
    fn take_page(
        &mut self,
        path: &str,
        mut request: PageRequest,
        old: Option<&Page>,
        is_conflict: bool,
    ) -> Result<Option<Page>> {
        request.trust = Some(self.trust);
        request.if_version = Some(old.map_or(0, |old| old.version));
        request.relayed = true;
        let written = self.space.call(ops::WritePage(request));
        if written.as_ref().is_err_and(|error| error.kind() == ErrorKind::Forgotten) {
            self.note(path, "this has words that were forgotten, so it isn't stored");
            return Ok(None);
        }
        let Some(page) = self.tolerate(path, written)? else {
            return Ok(None);
        };
        if page.held.is_some() {
            self.count_new(path, Status::Quarantined, true);
            return Ok(None);
        }
        if page.version == 0 {
            self.report.held += 1;
            self.note(
                path,
                "the skill is the owner's, so the edit is a proposal; `memwell proposals` shows it",
            );
            return Ok(None);
        }
        *if old.is_some() { &mut self.report.edited } else { &mut self.report.stored } += 1;
        if let Some(Page { kind, name, version, .. }) = old.filter(|_| is_conflict) {
            self.report.conflicts += 1;
            self.note(path, &format!("it has changed in the store too; that text is version {version}, as `memwell {kind} history {name}` shows"));
        }
        Ok(Some(page))
    }

    /// Whether the file is only an old copy.
    fn was_once(&self, page: Option<&Page>, text: &str) -> Result<bool> {
        let history = page
            .map(|page| self.space.call(ops::PageHistory(PageName::new(page.kind, &page.name))))
            .transpose()?;
        Ok(history
            .iter()
            .flat_map(|history| &history.pages)
            .any(|old| text_of(old).trim_end() == text.trim_end()))
    }

    fn digest_of(&self, page: Option<&Page>) -> Option<String> {
        page.map(|page| self.state.digest(text_of(page).trim_end()))
    }

    /// Without a page, removes the file.
    fn write_page(&mut self, path: &str, file: &TextFile, page: Option<&Page>) -> Result<()> {
        page.map_or_else(|| file.remove(), |page| file.write(&text_of(page), false))?;
        self.report.written += 1;
        // A page that was only deleted has its history.
        if let (None, Some(link)) = (page, self.state.pages.get(path))
            && let Err(error) =
                self.space.call(ops::PageHistory(PageName::new(link.kind, &link.name)))
        {
            if error.kind() != ErrorKind::NotFound {
                return Err(error);
            }
            self.state.forgotten.insert(link.file.clone());
        }
        match page.zip(self.digest_of(page)) {
            Some((page, digest)) => {
                let kind = page.kind;
                let name = page.name.clone();
                let stored = Some(digest.clone());
                let link = self.state.pages.get(path);
                let is_ours = link.map_or(file.text.trim().is_empty(), |link| link.is_ours);
                self.state.pages.insert(
                    path.into(),
                    PageLink { kind, name, file: digest, stored, is_taken: true, is_ours },
                )
            }
            None => self.state.pages.remove(path),
        };
        Ok(())
    }

    /// Brings the store's changes into the files that nobody has edited.
    pub(crate) fn scrub_pages(&mut self) -> Result<()> {
        let stored = self.stored_pages()?;
        for (path, link) in self.state.pages.clone() {
            let page = stored.get(&(link.kind, link.name));
            if self.digest_of(page) != link.stored {
                let file = TextFile::read(self.folder.join(&path), &self.mirrors.limits)?;
                if link.is_taken && self.state.digest(file.text.trim_end()) == link.file {
                    self.write_page(&path, &file, page)?;
                } else if !file.text.is_empty() {
                    self.note(
                        &path,
                        "it has edits that the store doesn't have, so it stays as it is",
                    );
                }
            }
        }
        Ok(())
    }
}
