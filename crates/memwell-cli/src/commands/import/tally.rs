//! What became of an import's records and files, and how that is told.

use std::collections::BTreeSet;

use memwell::Imported;

use crate::app::App;
use crate::failure::{Failure, Result, Status};
use crate::render::{count, memories};

/// Past these, a file is likely of another format, and more lines would only bury the cause.
const MOST_REPORTED: u64 = 20;

pub(super) struct Tally<'a> {
    app: &'a App,
    pub(super) counts: Imported,
    skipped: u64,
    skipped_files: u64,
    status: Status,
    unknown_keys: BTreeSet<String>,
    /// How many files of a folder weren't read, and the first.
    passed_over: Option<(u64, String)>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(app: &'a App) -> Self {
        Self {
            app,
            counts: Imported::default(),
            skipped: 0,
            skipped_files: 0,
            status: Status::Failed,
            unknown_keys: BTreeSet::new(),
            passed_over: None,
        }
    }

    pub(super) fn skip(&mut self, failure: Failure) {
        self.skipped += 1;
        self.status = self.status.max(failure.status);
        if self.skipped <= MOST_REPORTED {
            self.app.notices.warn(&failure);
        }
    }

    pub(super) fn skip_file(&mut self, failure: Failure) {
        self.skipped_files += 1;
        self.skip(failure);
    }

    pub(super) fn pass_over(&mut self, place: &str) {
        self.passed_over.get_or_insert_with(|| (0, place.into())).0 += 1;
    }

    pub(super) fn unknown_key(&mut self, key: String) {
        self.unknown_keys.extend((self.unknown_keys.len() < MOST_REPORTED as usize).then_some(key));
    }

    pub(super) fn add_forgotten(&mut self, forgotten: u64) {
        self.counts.blocked += forgotten;
        self.counts.forgotten += forgotten;
    }

    /// A server names only the first that it skips, so those are counted here.
    pub(super) fn add_stream(&mut self, counts: Imported, named: u64) {
        self.skipped += counts.skipped.saturating_sub(named);
        self.counts += counts;
    }

    pub(super) fn finish(mut self, is_dry_run: bool) -> Result {
        let notices = &self.app.notices;
        self.counts.skipped = self.skipped;
        let unknown: Vec<_> = self.unknown_keys.iter().map(|key| format!("`{key:.40}`")).collect();
        if !unknown.is_empty() {
            let message =
                format!("these keys are unknown, and were not stored: {}", unknown.join(", "));
            notices.warn(&Failure::new(
                message,
                "a time goes in `at`, and values of your own in `metadata`",
            ));
        }
        if let Some((files, first)) = self.passed_over {
            let files = count(files, "other file", "other files");
            notices.note(&format!("passed over {files}, such as {first}; name one to import it"));
        }
        notices.end_progress();
        self.app.output.show(&self.counts, |counts| summary(counts, is_dry_run))?;
        let what = match (self.skipped, self.skipped_files) {
            (0, _) => return Ok(()),
            (skipped, 0) => count(skipped, "record was", "records were"),
            (skipped, files) if files == skipped => count(skipped, "file was", "files were"),
            (skipped, _) => format!("{skipped} records and files were"),
        };
        let shown =
            if self.skipped > MOST_REPORTED { " (the first ones are named above)" } else { "" };
        let hint = match is_dry_run {
            _ if self.counts.stored + self.counts.redacted + self.counts.duplicate == 0 => {
                "correct what is named above, and import again"
            }
            true => "an import would store the others",
            false => "the others are stored; correct these and import again, which repeats nothing",
        };
        Err(Failure::new(format!("{what} skipped{shown}"), hint).with_status(self.status))
    }
}

fn summary(counts: &Imported, is_dry_run: bool) -> String {
    let others = [
        (counts.redacted, "had parts redacted"),
        (counts.pending, "seen only by you until the owner approves"),
        (counts.quarantined, "quarantined, as `memwell quarantine list` shows"),
        (counts.blocked - counts.forgotten, "blocked by the guard"),
        (counts.duplicate, "already there"),
        (counts.forgotten, "left out because they were forgotten"),
        (counts.removed, "outdated"),
        (counts.skipped, "skipped"),
    ];
    let others = others.iter().filter(|(number, _)| *number > 0);
    let verb = if is_dry_run { "Would store" } else { "Stored" };
    let mut stored = format!("{verb} {}", memories(counts.stored + counts.redacted));
    if counts.facts > 0 {
        stored += &format!(" and {}", count(counts.facts, "fact", "facts"));
    }
    if counts.facts_ended > 0 {
        let ended = count(counts.facts_ended, "earlier fact", "earlier facts");
        stored += &format!("; ended {ended}, as `memwell fact list --all` shows");
    }
    others.fold(stored, |text, (number, what)| format!("{text}; {number} {what}"))
}
