//! Progress and warnings, on standard error.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use console::style;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use memwell::Event;

use crate::failure::{Failure, Status};
use crate::render::count;

/// Quicker work shows no progress at all.
const BAR_AFTER: Duration = Duration::from_millis(300);
/// Where there is no terminal, progress is a line now and then.
const LINE_EVERY: Duration = Duration::from_secs(10);
/// How many notes are shown on dropped claims, and how many on the guard's actions.
const MOST_NOTES: u32 = 10;

#[derive(Default)]
pub(crate) struct Notices {
    task: Mutex<Option<Task>>,
    said: Mutex<HashSet<&'static str>>,
    dropped: AtomicU32,
    guarded: AtomicU32,
}

struct Task {
    label: String,
    shown_at: Instant,
    bar: Option<ProgressBar>,
}

#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Bytes,
    Items,
}

impl Notices {
    pub(crate) fn observe(&self, event: &Event) {
        let warn = |what: &str, error: &memwell::Error| {
            self.warn(&Failure::from(error.clone()).within(what));
        };
        match event {
            Event::Downloading { model, done, total, .. } => {
                if !std::io::stderr().is_terminal() && self.is_first("download") {
                    self.note(&format!("downloading {model} ({} MB), once", total / 1_000_000));
                }
                self.progress(&format!("Downloading {model}"), *done, Some(*total), Unit::Bytes);
            }
            Event::Embedding { done, total, .. } => {
                let label = "Embedding (keyword search already works, and it is safe to stop)";
                self.progress(label, *done, Some(*total), Unit::Items);
            }
            Event::Extracting { done, total, .. } => {
                let label = "Drawing facts (search already works, and it is safe to stop)";
                self.progress(label, *done, Some(*total), Unit::Items);
            }
            Event::ClaimDropped { source, reason, .. } => {
                match self.dropped.fetch_add(1, Relaxed) {
                    ..MOST_NOTES => self.note(&format!(
                        "a claim drawn from {source} was dropped, because {reason}"
                    )),
                    MOST_NOTES => {
                        self.note("more claims were dropped; `memwell stats` counts them")
                    }
                    _ => {}
                }
            }
            Event::Dreamt { space, dream, .. } => {
                let number = dream.number.unwrap_or(0);
                let changes = count(dream.items.len() as u64, "change", "changes");
                let failed = dream.failures.first().map(|first| format!(", and failed at {first}"));
                self.note(&format!(
                    "space `{space}`: dream {number} made {changes}{}",
                    failed.unwrap_or_default()
                ));
            }
            Event::WorkerFailed { space, error, .. } => {
                warn(
                    &space.as_ref().map_or("the store".into(), |name| format!("space `{name}`")),
                    error,
                );
            }
            Event::UseNotRecorded(error) if self.is_first("use") => {
                warn("this recall isn't counted as use", error)
            }
            Event::KeywordOnly(error) if self.is_first("keyword") => {
                warn("recalling by keyword only", error);
            }
            Event::EffortUnmet(error) if self.is_first("effort") => {
                warn("--effort hasn't had its full effect", error);
            }
            Event::ComputingLexicon => {
                self.note("preparing --effort fast for this model, once; it takes some seconds")
            }
            Event::AwaitingVectors(waiting) if self.is_first("keyword") => self.note(&format!(
                "{} found by keyword only, until `memwell work` has embedded the rest",
                count(*waiting, "memory is", "memories are"),
            )),
            Event::WorkPostponed(error) if self.is_first("postponed") => {
                warn("stored and findable by keyword, but the rest of the work must wait", error);
            }
            Event::SummaryPicked(error) => {
                warn("picking sentences, since the policy failed", error)
            }
            Event::Guarded { id, findings, .. } => {
                let steps: Vec<_> = findings
                    .iter()
                    .map(|found| format!("{}, for {}", found.action, found.what))
                    .collect();
                let place = id.map_or("the guard".into(), |id| id.to_string());
                self.guarded(&format!("{place}: {}", steps.join("; ")));
            }
            Event::WithheldOnRead if self.is_first("withheld") => self.note(
                "the guard has left out something that was stored under another policy; \
                 `memwell guard scan` puts it up for review",
            ),
            Event::Damaged(error) => self.warn(&error.clone().into()),
            Event::MovedToMultilingual { space, .. } => self.note(&format!(
                "a tenth of what is said in the space `{space}` isn't English, so it now has the \
                 multilingual model; `memwell reindex --model english` goes back, for good"
            )),
            Event::UnreadableScript if self.is_first("script") => self.note(
                "this model reads only English, so text in other scripts is found by keyword; \
                 to search it by meaning too, run `memwell reindex --model multilingual`",
            ),
            _ => {}
        }
    }

    pub(crate) fn guarded(&self, message: &str) {
        match self.guarded.fetch_add(1, Relaxed) {
            ..MOST_NOTES => self.note(message),
            MOST_NOTES => self.note("the guard has acted on more; `memwell log` shows it"),
            _ => {}
        }
    }

    pub(crate) fn note(&self, message: &str) {
        self.end_progress();
        let note = Failure { status: Status::Failed, message: message.into(), hint: None };
        note.print(style("note").cyan());
    }

    pub(crate) fn warn(&self, failure: &Failure) {
        self.end_progress();
        failure.print(style("warning").yellow());
    }

    pub(crate) fn progress(&self, label: &str, done: u64, total: Option<u64>, unit: Unit) {
        if total == Some(done) {
            return self.end_progress();
        }
        let mut current = lock(&self.task);
        current.take_if(|task| task.label != label);
        let task = current.get_or_insert_with(|| Task {
            label: label.into(),
            shown_at: Instant::now(),
            bar: None,
        });
        if let Some(bar) = &task.bar {
            bar.set_position(done);
        } else if task.shown_at.elapsed() > BAR_AFTER && std::io::stderr().is_terminal() {
            task.bar = Some(bar(label, done, total, unit));
        } else if task.shown_at.elapsed() > LINE_EVERY {
            drop(current);
            let share = total.map(|total| format!("{}%", 100 * done / total.max(1)));
            self.note(&format!("{label}: {}", share.unwrap_or(done.to_string())));
        }
    }

    pub(crate) fn end_progress(&self) {
        *lock(&self.task) = None;
    }

    fn is_first(&self, topic: &'static str) -> bool {
        lock(&self.said).insert(topic)
    }
}

fn bar(label: &str, done: u64, total: Option<u64>, unit: Unit) -> ProgressBar {
    let template = match (unit, total) {
        (Unit::Bytes, Some(_)) => {
            "{msg}\n{wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left"
        }
        (Unit::Items, Some(_)) => "{msg}\n{wide_bar} {human_pos}/{human_len}, {eta} left",
        (Unit::Bytes, None) => "{msg}: {decimal_bytes}",
        (Unit::Items, None) => "{msg}: {human_pos}",
    };
    let bar = (total.map_or_else(ProgressBar::no_length, ProgressBar::new))
        .with_style(ProgressStyle::with_template(template).expect("the templates are constants"))
        .with_message(crate::render::harmless(label))
        .with_position(done)
        .with_finish(ProgressFinish::AndClear);
    bar.reset_eta();
    bar
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
