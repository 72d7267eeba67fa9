//! Every version of every page, what generated ones rest on, and the outcomes of skills.

use super::driver::{Row, ToParam, params};
use super::{SpaceRow, Tx};
use crate::types::{Clearance, Slot, SpaceId};
use crate::{Error, Outcome, Page, PageKind, PageName, Result, Writer};

const SELECT: &str = "SELECT page, base, slot, kind, name, text, version, settings, action, trust,
    is_generated, updated_at, writer, cleared_by, is_released FROM memwell_pages WHERE space = $1";

const OUTCOMES: &str = "SELECT created_in, success, note, version, at, writer
    FROM memwell_outcomes WHERE space = $1 AND page = $2";

/// A page keeps it through renames. A proposal has one of its own.
pub(crate) type PageId = i64;

#[derive(Clone)]
pub(crate) struct PageRow {
    pub(crate) id: PageId,
    /// For a proposal, the version that it was made from.
    pub(crate) base: u32,
    /// The memory by which the page is recalled.
    pub(crate) slot: Option<Slot>,
    pub(crate) page: Page,
}

impl Tx<'_> {
    /// The latest version of each page that has or last had this name, and its proposal.
    pub(crate) fn pages_named(
        &mut self,
        space: SpaceId,
        kind: PageKind,
        name: &str,
    ) -> Result<Vec<PageRow>> {
        let sql = format!("{SELECT} AND is_latest = 1 AND kind = $2 AND name = $3");
        self.all(&sql, &params![space, kind.as_str(), name], read)
    }

    /// Those that aren't deleted, by name.
    pub(crate) fn pages(&mut self, space: SpaceId, kind: PageKind) -> Result<Vec<PageRow>> {
        let sql = format!(
            "{SELECT} AND is_latest = 1 AND kind = $2 AND version > 0 AND action <> 'deleted'"
        );
        self.all(&sql, &params![space, kind.as_str()], read).map(by_name)
    }

    /// Of every kind, deleted ones and proposals too.
    pub(crate) fn latest_pages(&mut self, space: SpaceId) -> Result<Vec<PageRow>> {
        self.all(&format!("{SELECT} AND is_latest = 1 ORDER BY version"), &params![space], read)
            .map(by_name)
    }

    pub(crate) fn page_of_change(
        &mut self,
        space: SpaceId,
        change: i64,
    ) -> Result<Option<PageName>> {
        const SQL: &str =
            "SELECT kind, name FROM memwell_pages WHERE space = $1 AND created_in = $2";
        self.first(SQL, &params![space, change], |row| {
            Ok(PageName { kind: row.parse()?, name: row.take()? })
        })
    }

    /// Each file's path and size in bytes, by path.
    pub(crate) fn file_sizes(&mut self, space: SpaceId) -> Result<Vec<(String, u64)>> {
        const SQL: &str = "SELECT name, octet_length(text) + CAST(0 AS BIGINT) FROM memwell_pages
            WHERE space = $1 AND is_latest = 1 AND kind = 'file' AND action <> 'deleted'";
        let mut sizes = self.all(SQL, &params![space], Row::pair)?;
        sizes.sort_unstable();
        Ok(sizes)
    }

    pub(crate) fn count_pages(&mut self, space: SpaceId) -> Result<Vec<(PageKind, u64)>> {
        const SQL: &str = "SELECT kind, COUNT(*) FROM memwell_pages
            WHERE space = $1 AND is_latest = 1 AND version > 0 AND action <> 'deleted' GROUP BY kind";
        self.all(SQL, &params![space], |row| Ok((row.parse()?, row.take()?)))
    }

    pub(crate) fn proposals(&mut self, space: SpaceId) -> Result<Vec<PageRow>> {
        let sql = format!("{SELECT} AND is_latest = 1 AND version = 0");
        self.all(&sql, &params![space], read).map(by_name)
    }

    /// Oldest first.
    pub(crate) fn page_versions(&mut self, space: SpaceId, page: PageId) -> Result<Vec<PageRow>> {
        self.all(&format!("{SELECT} AND page = $2 ORDER BY version"), &params![space, page], read)
    }

    pub(crate) fn page_version(
        &mut self,
        space: SpaceId,
        page: PageId,
        version: u32,
    ) -> Result<Option<PageRow>> {
        let sql = format!("{SELECT} AND page = $2 AND version = $3");
        self.first(&sql, &params![space, page, version], read)
    }

    /// Adds the version, as its page's latest and a part of the space's next change.
    pub(crate) fn insert_page(
        &mut self,
        space: &SpaceRow,
        row: &PageRow,
        sources: &[Slot],
    ) -> Result<()> {
        const RETIRE: &str = "UPDATE memwell_pages SET is_latest = 0, slot = NULL
            WHERE space = $1 AND page = $2 AND version = $3 - CAST(1 AS BIGINT)";
        const INSERT: &str = "INSERT INTO memwell_pages (space, page, version, is_latest, base,
                slot, kind, name, action, trust, writer, is_generated, updated_at, settings, text,
                cleared_by, is_released, created_in)
            VALUES ($1, $2, $3, 1, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)";
        const SOURCES: &str =
            "INSERT INTO memwell_page_sources (space, page, version, source_slot) VALUES (…)";
        let PageRow { id, base, slot, page } = row;
        let change = space.next_change();
        let space = space.id;
        let Page { name, text, version, trust, generated, writer, updated_at, .. } = page;
        let Clearance { policy, is_released: released } = page.clearance;
        let settings = settings(page)?;
        let kind = page.kind.as_str();
        let action = page.action.as_str();
        self.execute(RETIRE, &params![space, id, version])?;
        let values = params![
            space, id, version, base, slot, kind, name, action, trust, writer, generated,
            updated_at, settings, text, policy, released, change
        ];
        self.execute(INSERT, &values)?;
        let rows: Vec<_> = sources.iter().map(|slot| params![space, id, version, slot]).collect();
        self.insert(SOURCES, &rows)
    }

    /// Notes that the page's latest version waited as the note at `slot`.
    pub(crate) fn mark_held_as(&mut self, space: SpaceId, page: PageId, slot: Slot) -> Result<()> {
        const SQL: &str = "UPDATE memwell_pages SET held_as = $3 WHERE space = $1 AND page = $2 AND is_latest = 1";
        self.execute(SQL, &params![space, page, slot]).map(drop)
    }

    /// For each later version, its writer, and the slot of the note that it waited as.
    pub(crate) fn writers_after(
        &mut self,
        space: SpaceId,
        page: PageId,
        version: u32,
    ) -> Result<Vec<(Writer, Option<Slot>)>> {
        const SQL: &str = "SELECT writer, held_as FROM memwell_pages
            WHERE space = $1 AND page = $2 AND version > $3";
        self.all(SQL, &params![space, page, version], Row::pair)
    }

    /// Changes history, which only erasure and redaction may.
    pub(crate) fn rewrite_page(&mut self, space: SpaceId, row: &PageRow) -> Result<()> {
        const SQL: &str = "UPDATE memwell_pages SET settings = $4, text = $5, cleared_by = $6
            WHERE space = $1 AND page = $2 AND version = $3";
        let PageRow { id, page, .. } = row;
        let settings = settings(&row.page)?;
        self.has_erased = true;
        let values = params![space, id, page.version, settings, page.text, page.clearance.policy];
        self.execute(SQL, &values).map(drop)
    }

    pub(crate) fn erase_pages(&mut self, space: SpaceId, pages: &[PageId]) -> Result<()> {
        const STATEMENTS: [&str; 3] = [
            "DELETE FROM memwell_outcomes WHERE space = $1 AND page IN (…)",
            "DELETE FROM memwell_page_sources WHERE space = $1 AND page IN (…)",
            "DELETE FROM memwell_pages WHERE space = $1 AND page IN (…)",
        ];
        self.has_erased |= !pages.is_empty();
        STATEMENTS.iter().try_for_each(|sql| self.execute_for_keys(sql, space, pages))
    }

    /// What a version rests on, or with `None` what any does. Ascending.
    pub(crate) fn page_sources(
        &mut self,
        space: SpaceId,
        page: PageId,
        version: Option<u32>,
    ) -> Result<Vec<Slot>> {
        const SQL: &str = "SELECT DISTINCT source_slot FROM memwell_page_sources
            WHERE space = $1 AND page = $2 AND version BETWEEN $3 AND $4 ORDER BY source_slot";
        let first = version.unwrap_or(0);
        let last = version.unwrap_or(u32::MAX);
        self.all(SQL, &params![space, page, first, last], Row::take)
    }

    /// What the page's last generated version rests on.
    pub(crate) fn last_page_sources(&mut self, space: SpaceId, page: PageId) -> Result<Vec<Slot>> {
        const SQL: &str = "SELECT source_slot FROM memwell_page_sources
            WHERE space = $1 AND page = $2 AND version =
                (SELECT MAX(version) FROM memwell_page_sources WHERE space = $1 AND page = $2)";
        self.all(SQL, &params![space, page], Row::take)
    }

    /// The versions that rest on these memories, ascending.
    pub(crate) fn page_versions_citing(
        &mut self,
        space: SpaceId,
        slots: &[Slot],
    ) -> Result<Vec<(PageId, u32)>> {
        const SQL: &str = "SELECT page, version FROM memwell_page_sources WHERE space = $1 AND source_slot IN (…)";
        let mut versions = self.for_keys(SQL, &params![space], slots, Row::pair)?;
        versions.sort_unstable();
        versions.dedup();
        Ok(versions)
    }

    /// Drops every source of the versions that rest on these memories, and returns those, ascending.
    pub(crate) fn take_page_sources(
        &mut self,
        space: SpaceId,
        slots: &[Slot],
    ) -> Result<Vec<(PageId, u32)>> {
        const SQL: &str =
            "DELETE FROM memwell_page_sources WHERE space = $1 AND page = $2 AND version = $3";
        let versions = self.page_versions_citing(space, slots)?;
        for (page, version) in &versions {
            self.execute(SQL, &params![space, page, version])?;
        }
        Ok(versions)
    }

    /// How many pages have a gap in their versions or no single latest one, and how many sources
    /// of pages are gone.
    pub(crate) fn count_page_faults(&mut self, space: SpaceId) -> Result<(u64, u64)> {
        const GAPS: &str = "SELECT COUNT(*) FROM (SELECT page FROM memwell_pages
            WHERE space = $1 GROUP BY page HAVING SUM(is_latest) <> 1
                OR MAX(version * is_latest) <> MAX(version)
                OR (MAX(version) > 0 AND MAX(version) <> COUNT(*))) AS faulty";
        const LOST: &str = "SELECT COUNT(*) FROM memwell_page_sources AS s WHERE space = $1
            AND NOT EXISTS (SELECT 1 FROM memwell_memories WHERE space = $1 AND slot = s.source_slot)";
        Ok((self.value(GAPS, &params![space])?, self.value(LOST, &params![space])?))
    }

    pub(crate) fn insert_outcome(
        &mut self,
        space: SpaceId,
        page: PageId,
        change: i64,
        outcome: &Outcome,
    ) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_outcomes
            (space, page, created_in, version, at, writer, success, note) VALUES (…)";
        let Outcome { version, at, writer, success, note } = outcome;
        self.insert(SQL, &[params![space, page, change, version, at, writer, success, note]])
    }

    /// Each with the change that recorded it.
    pub(crate) fn numbered_outcomes(
        &mut self,
        space: SpaceId,
        page: PageId,
    ) -> Result<Vec<(i64, Outcome)>> {
        self.all(OUTCOMES, &params![space, page], read_outcome)
    }

    pub(crate) fn erase_outcome(
        &mut self,
        space: SpaceId,
        page: PageId,
        change: i64,
    ) -> Result<()> {
        const SQL: &str =
            "DELETE FROM memwell_outcomes WHERE space = $1 AND page = $2 AND created_in = $3";
        self.has_erased = true;
        self.execute(SQL, &params![space, page, change]).map(drop)
    }

    pub(crate) fn rewrite_outcome(
        &mut self,
        space: SpaceId,
        page: PageId,
        change: i64,
        note: Option<&str>,
    ) -> Result<()> {
        const SQL: &str = "UPDATE memwell_outcomes SET note = $4 WHERE space = $1 AND page = $2 AND created_in = $3";
        self.has_erased = true;
        self.execute(SQL, &params![space, page, change, note]).map(drop)
    }

    /// The latest first.
    pub(crate) fn outcomes(&mut self, space: SpaceId, page: PageId) -> Result<Vec<Outcome>> {
        let sql = format!("{OUTCOMES} ORDER BY created_in DESC");
        self.all(&sql, &params![space, page], |row| Ok(read_outcome(row)?.1))
    }
}

fn read_outcome(row: &mut Row) -> Result<(i64, Outcome)> {
    let change = row.take()?;
    let (success, note) = row.pair()?;
    let version = row.take()?;
    Ok((change, Outcome { success, note, version, at: row.time()?, writer: row.take()? }))
}

fn read(row: &mut Row) -> Result<PageRow> {
    let id = row.take()?;
    let base = row.take()?;
    let slot = row.take()?;
    let page = Page {
        kind: row.parse()?,
        name: row.take()?,
        text: row.take()?,
        version: row.take()?,
        settings: row.json(),
        action: row.parse()?,
        trust: row.parse()?,
        generated: row.take()?,
        updated_at: row.time()?,
        writer: row.take()?,
        held: None,
        findings: Vec::new(),
        clearance: Clearance { policy: row.take()?, is_released: row.take()? },
    };
    Ok(PageRow { id, base, slot, page })
}

fn settings(page: &Page) -> Result<String> {
    serde_json::to_string(&page.settings).map_err(Error::invalid)
}

/// Sorted here, since the databases collate differently.
fn by_name(mut rows: Vec<PageRow>) -> Vec<PageRow> {
    rows.sort_by(|a, b| (a.page.kind, &a.page.name).cmp(&(b.page.kind, &b.page.name)));
    rows
}
