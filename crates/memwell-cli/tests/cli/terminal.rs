//! Commands with what they print, as a person would see them.

use memwell_testkit::Database;

use crate::support::*;

pub(crate) struct Terminal {
    pub(crate) database: Database,
    /// The server that commands go through, if any.
    pub(crate) url: Option<String>,
    transcript: String,
}

impl Terminal {
    pub(crate) fn new() -> Self {
        Self { database: Database::sqlite(), url: None, transcript: String::new() }
    }

    pub(crate) fn enter(&mut self, args: &[&str], input: impl AsRef<[u8]>) -> String {
        let place =
            self.url.as_deref().map_or(("MEMWELL_DB", "store.db"), |url| ("MEMWELL_URL", url));
        let ran = run(
            memwell(&self.database, args).env_remove("MEMWELL_DB").env(place.0, place.1),
            input,
        );
        let status =
            ran.status.filter(|&status| status != 0).map(|status| format!("[exit {status}]\n"));
        let typed =
            format!("$ memwell {}\n", args.join(" ").replace(EXAMPLE, "conversation.jsonl"));
        self.transcript +=
            &[typed, ran.out.clone(), ran.err, status.unwrap_or_default(), "\n".into()].concat();
        ran.out
    }

    /// The arguments are parted by bars.
    pub(crate) fn type_in(&mut self, line: &str) -> String {
        self.enter(&line.split('|').collect::<Vec<_>>(), "")
    }

    /// Without ids, which are random, scores, which move with every fit, and the clock.
    pub(crate) fn steady(&self) -> String {
        let word = |word: &str| match word.trim_end_matches(['`', ',', ';', ':', '\n', ' ']) {
            id if id.parse::<memwell::MemoryId>().is_ok() => {
                word.replace(id, "xxxxxxxx-xxxxxxxxxxxx")
            }
            score if score.len() == 4 && score.parse::<f32>().is_ok_and(|s| s <= 1.0) => {
                word.replace(score, "#.##")
            }
            _ => word.into(),
        };
        let text: String = self.transcript.split_inclusive([' ', '\n']).map(word).collect();
        let folder = self.database.folder().canonicalize().unwrap().display().to_string();
        let line = |line: &str| match line.find(" UTC") {
            Some(end) => format!("{}####-##-## ##:##{}", &line[..end - 16], &line[end..]),
            None => line.into(),
        };
        text.replace(&folder, "").split_inclusive('\n').map(line).collect()
    }
}
