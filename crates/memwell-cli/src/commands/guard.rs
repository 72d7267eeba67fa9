use memwell::{GuardTest, ScanRequest, Trust};
use memwell_api::ops;

use crate::app::App;
use crate::failure::Result;
use crate::flags::{parsed, text_or_input};
use crate::output::print;
use crate::render::{review, verbatim};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Explain what the guard would do with a text; nothing is stored
    Test {
        /// The text, or - to read standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Who would write it: owner, user, agent or external
        #[arg(long, value_name = "LEVEL", default_value = "user", value_parser = parsed::<Trust>)]
        trust: Trust,
        /// Its key in the policy's sense, such as a block's label or user.lives_in
        #[arg(long, value_name = "KEY")]
        under: Option<String>,
    },
    /// Apply the policy to what the space holds: redact it for good, or quarantine it
    Scan {
        /// Only show what would happen
        #[arg(long)]
        dry_run: bool,
    },
    /// Print the policy in force, as a file to start from
    Show,
}

pub(super) fn run(app: &App, command: Command) -> Result {
    match command {
        Command::Test { text, trust, under } => {
            let mut test = GuardTest::new(text_or_input(text, &app.limits())?);
            test.trust = trust;
            test.key = under;
            let screening = match app.settings.url {
                Some(_) => app.open()?.call(ops::TestGuard(test.clone()))?,
                None => app.settings.options.guard.test(&test),
            };
            app.output.show(&screening, |screening| review::screening(screening, &test.text))
        }
        Command::Scan { dry_run } => {
            let store = app.open()?;
            let mut request = ScanRequest::default();
            request.dry_run = dry_run;
            let scanned = app.space(&store).call(ops::Scan(request))?;
            if scanned.scanned == 0 {
                app.explain_empty(&store, None)?;
            }
            app.output.show(&scanned, |scanned| review::scanned(scanned, dry_run))
        }
        Command::Show if app.settings.url.is_some() => app.expect_no_server("guard show"),
        Command::Show if app.output.is_json() => {
            crate::output::print_json(&serde_json::json!({"yaml": app.settings.guard_yaml}))
        }
        Command::Show => print(&verbatim(&app.settings.guard_yaml)),
    }
}
