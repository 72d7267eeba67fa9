//! The six commands of Anthropic's memory tool. A folder exists while a file is in it.

use std::collections::BTreeMap;

use super::file_tree::{check_vacant, sizes};
use super::versions::{self, PageState};
use super::{editing, no_page, writing};
use crate::guard::Screen;
use crate::store::{SpaceRow, Tx};
use crate::text::quote;
use crate::types::Clearance;
use crate::types::error::quoted;
use crate::types::page_names::{self, ROOT, within};
use crate::unit_of_work::{UnitOfWork, screening};
use crate::{
    Cause, Error, ErrorKind, FileCommand, FileReply, FileRequest, Hold, Page, PageAction, PageEdit,
    PageKind, PageRequest, Result, Space, Trust, explanation,
};

const FILE: PageKind = PageKind::File;
const LISTED_LEVELS: usize = 2;
/// On each side of an edited line.
const SNIPPET_LINES: usize = 2;
const EDITED: &str =
    "The memory file has been edited. Here is the snippet showing the change (with line numbers):";

impl Space {
    /// Runs a command of Anthropic's memory tool on the files under `/memories`.
    pub fn run_file_command(&self, request: FileRequest) -> Result<FileReply> {
        let engine = &self.engine.with_cause(Cause::Page);
        let FileRequest { command, if_version, trust } = request;
        let trust = Some(engine.trust(trust, Trust::User));
        let request = |path: &str, edit| PageRequest {
            if_version,
            trust,
            ..PageRequest::new(FILE, path, edit)
        };
        let write = |request| super::write(engine, &self.name, request);
        let existing =
            |path: &str| engine.find_space(&self.name)?.ok_or_else(|| no_page(FILE, path));
        match command {
            FileCommand::View { path, view_range } => view(self, &path, view_range),
            FileCommand::Create { path, file_text } => {
                let create = request(&path, PageEdit::Set(file_text));
                let page = write(PageRequest { if_version: if_version.or(Some(0)), ..create });
                let page = page.map_err(|error| match (error.kind(), if_version) {
                    (ErrorKind::Conflict, None) => error
                        .with_hint("edit what is there, delete it first, or choose another path"),
                    _ => error,
                })?;
                Ok(reply(format!("File created successfully at: {path}"), page))
            }
            FileCommand::StrReplace { path, old_str, new_str } => {
                let path = page_names::path(&path)?;
                let edit =
                    PageEdit::Replace { old: old_str.clone(), new: new_str.unwrap_or_default() };
                engine.write(existing(&path)?.id, |work| {
                    let before = PageState::as_seen(work.tx, work.space.id, FILE, &path)?.latest;
                    let text = before.map(|row| row.page.text).unwrap_or_default();
                    let page = writing::write(work, request(&path, edit), None)?;
                    let line = editing::line_of(&text, text.find(&old_str).unwrap_or(0));
                    let snippet =
                        numbered(&page, line.saturating_sub(SNIPPET_LINES), line + SNIPPET_LINES);
                    Ok(reply(format!("{EDITED}\n{snippet}"), page))
                })
            }
            FileCommand::Insert { path, insert_line: after_line, insert_text: text } => {
                let page = write(request(&path, PageEdit::Insert { after_line, text }))?;
                Ok(reply(format!("The file {path} has been edited."), page))
            }
            FileCommand::Delete { path } => {
                let path = page_names::path(&path)?;
                engine.write(existing(&path)?.id, |work| {
                    let mut outcome =
                        FileReply::plain(format!("Successfully deleted {path}"), None);
                    for file in files_at(work.tx, work.space, &path)? {
                        let page = writing::write(work, request(&file, PageEdit::Delete), None)?;
                        if page.held.is_some() && outcome.held.is_none() {
                            outcome = FileReply { version: None, ..reply(outcome.text, page) };
                        }
                    }
                    Ok(outcome)
                })
            }
            FileCommand::Rename { old_path, new_path } => {
                let old = page_names::path(&old_path)?;
                let new = page_names::path(&new_path)?;
                let version = engine.write(existing(&old)?.id, |work| {
                    rename(work, &request(&old, PageEdit::Keep), &new)
                })?;
                Ok(FileReply::plain(format!("Successfully renamed {old} to {new}"), version))
            }
        }
    }
}

/// The model is told what the guard did, in the text that it reads.
fn reply(done: String, page: Page) -> FileReply {
    let held = page.held.map(|(hold, _)| hold);
    let text = match (held, explanation(held, &page.findings)) {
        (Some(Hold::Quarantined), Some(why)) => format!("{} is unchanged. {why}", page.name),
        (_, Some(note)) => format!("{done}\n{note}"),
        (_, None) => done,
    };
    FileReply { text, version: Some(page.version), held, findings: page.findings }
}

/// The file at a path, or those in the folder there.
fn files_at(tx: &mut Tx, space: &SpaceRow, path: &str) -> Result<Vec<String>> {
    if path == ROOT {
        return Err(Error::invalid("/memories itself can't be deleted or renamed")
            .with_hint("name a file or folder in it"));
    }
    let mut files: Vec<_> = sizes(tx, space.id)?.into_iter().map(|(file, _)| file).collect();
    files.retain(|file| file == path || within(path, file).is_some());
    if files.is_empty() { Err(no_page(FILE, path)) } else { Ok(files) }
}

/// Returns the new version of a single file.
fn rename(work: &mut UnitOfWork, from: &PageRequest, to: &str) -> Result<Option<u32>> {
    let writer = versions::writer_of(FILE, from.trust);
    screening::unless_shared(work.space, writer, "rename a file")?;
    let files = files_at(work.tx, work.space, &from.name)?;
    let mut version = None;
    if within(&from.name, to).is_some() {
        return Err(Error::invalid(format!("{} can't move into itself", quoted(&from.name)))
            .with_hint("choose a path outside it"));
    }
    check_vacant(&work.tx.file_sizes(work.space.id)?, to)?;
    for file in &files {
        let Some(row) = PageState::named(work.tx, work.space.id, FILE, file)?.latest else {
            continue;
        };
        versions::check_writer(FILE, writer, Some(&row.page))?;
        versions::check_version(FILE, file, row.page.version, from.if_version)?;
        let name = page_names::path(&format!("{to}{}", &file[from.name.len()..]))?;
        for (key, exists) in [(file, true), (&name, false)] {
            let mut guard = Screen::new(&work.engine.options.guard, writer, vec![key.clone()]);
            guard.protection(exists);
            if !exists {
                guard.name(key);
            }
            if guard.holds() {
                return Err(guard.refusal());
            }
        }
        let trust = row.page.trust.min(writer);
        let blank = versions::blank(FILE, &name, Some(&row), trust, work.engine.writer());
        // A rule may apply to the new name that didn't to the old.
        let blank = Page { clearance: Clearance { policy: 0, ..row.page.clearance }, ..blank };
        let page = Page { text: row.page.text.clone(), action: PageAction::Renamed, ..blank };
        version = Some(versions::commit(work, Some(&row), page, &[])?.version);
    }
    Ok(version.filter(|_| files == [from.name.as_str()]))
}

fn view(Space { engine, name }: &Space, path: &str, range: Option<[i64; 2]>) -> Result<FileReply> {
    let path = &*page_names::path(path)?;
    let (page, files) = engine.store.read(|tx| {
        let Some(space) = tx.space_named(name)? else { return Ok((None, Vec::new())) };
        Ok(match PageState::as_seen(tx, space.id, FILE, path)?.live() {
            Some(row) => (Some(super::shown(engine, row.page.clone())?), Vec::new()),
            None => (None, sizes(tx, space.id)?),
        })
    })?;
    let Some(page) = page else {
        let text = listing(&files, path).ok_or_else(|| no_page(FILE, path))?;
        return Ok(FileReply::plain(text, None));
    };
    let [first, last] = range.unwrap_or([1, -1]);
    let lines =
        numbered(&page, first.try_into().unwrap_or(0), last.try_into().unwrap_or(usize::MAX));
    let text = format!("Here's the content of {path} with line numbers:\n{lines}");
    Ok(FileReply::plain(text, Some(page.version)))
}

fn numbered(page: &Page, first: usize, last: usize) -> String {
    let lines = (1..).zip(page.text.split('\n')).take(last).skip(first.saturating_sub(1));
    let lines: Vec<_> = lines.map(|(n, line): (usize, _)| format!("{n:>6}\t{line}")).collect();
    match page.trust {
        Trust::External => quote(&page.name, &lines.join("\n")),
        _ => lines.join("\n"),
    }
}

/// `None` where there is no such folder.
fn listing(files: &[(String, u64)], folder: &str) -> Option<String> {
    let mut entries = BTreeMap::<Vec<&str>, (bool, u64)>::new();
    let mut total = None;
    for (file, bytes) in files {
        let Some(inner) = within(folder, file) else { continue };
        *total.get_or_insert(0) += bytes;
        let parts: Vec<_> = inner.split('/').collect();
        let shown = parts.iter().take(LISTED_LEVELS).take_while(|part| !part.starts_with('.'));
        for depth in 1..=shown.count() {
            entries.entry(parts[..depth].into()).or_insert((depth < parts.len(), 0)).1 += bytes;
        }
    }
    let total = total.or((folder == ROOT).then_some(0))?;
    let mut text = format!(
        "Here're the files and directories up to {LISTED_LEVELS} levels deep in {folder}, \
         excluding hidden items:\n{}\t{folder}",
        size(total)
    );
    for (parts, (is_folder, bytes)) in entries {
        let end = if is_folder { "/" } else { "" };
        text += &format!("\n{}\t{folder}/{}{end}", size(bytes), parts.join("/"));
    }
    Some(text)
}

fn size(bytes: u64) -> String {
    let power = (bytes.max(1).ilog2() / 10).min(3);
    let unit = 1 << (10 * power);
    let letter = ["B", "K", "M", "G"][power as usize];
    let decimals = usize::from(!bytes.is_multiple_of(unit));
    format!("{:.decimals$}{letter}", bytes as f64 / unit as f64)
}
