use console::style;
use memwell::{Access, Key, Keys, NewKey, SpaceName, Trust, Writer};
use memwell_api::ops;

use crate::app::App;
use crate::failure::{Failure, Result, Status};
use crate::flags::parsed;
use crate::render::{harmless, table};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Make a key, and print its secret once; from then on the server asks for one
    Create {
        /// The person or program that has it; its writes are logged under this name
        #[arg(value_parser = parsed::<Writer>)]
        name: Writer,
        /// read, write or admin
        #[arg(long, value_name = "ACCESS", default_value = "write", value_parser = parsed::<Access>)]
        access: Access,
        /// A space that it reaches (repeatable) [default: the one that --space names]
        #[arg(long = "for", value_name = "SPACE", value_parser = parsed::<SpaceName>)]
        spaces: Vec<SpaceName>,
        /// It reaches the spaces whose names start with this, such as acme/ (repeatable)
        #[arg(long = "prefix", value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
        prefixes: Vec<String>,
        /// It reaches every space
        #[arg(long, conflicts_with_all = ["spaces", "prefixes"])]
        all_spaces: bool,
        /// The most that its writes are trusted [default: user; owner for an admin]
        #[arg(long, value_name = "LEVEL", value_parser = parsed::<Trust>)]
        trust: Option<Trust>,
        /// The most requests a second on each server [default: the server's limit]
        #[arg(long, value_name = "N")]
        rate: Option<u32>,
    },
    /// List the keys, without their secrets
    List,
    /// End a key, at once and on every server
    Revoke {
        /// Its id, as `key list` shows it
        id: String,
    },
}

pub(super) fn run(app: &App, command: Command) -> Result {
    match command {
        Command::Create { name, access, spaces, prefixes, all_spaces, trust, rate } => {
            let mut key = NewKey::new(name, access);
            key.spaces = spaces;
            key.prefixes = prefixes;
            key.trust = trust;
            key.rate = rate;
            key.prefixes.extend(all_spaces.then(String::new));
            if key.spaces.is_empty() && key.prefixes.is_empty() {
                key.spaces.push(app.settings.space.clone().ok_or_else(|| {
                    Failure::new(
                        "the key would reach no space",
                        "give --for SPACE, --prefix TEXT or --all-spaces",
                    )
                    .with_status(Status::Usage)
                })?);
            }
            let created = app.open()?.call(ops::CreateKey(key))?;
            app.output.show(&created, |created| created.secret.clone())?;
            let Key { id, access, .. } = &created.key;
            let reach = reach(&created.key);
            app.notices.note(&format!(
                "the key {id} has the access {access} to {reach}; its secret can't be shown again"
            ));
            Ok(())
        }
        Command::List => app.output.show(&app.open()?.call(ops::ListKeys {})?, listing),
        Command::Revoke { id } => {
            app.output.show(&app.open()?.call(ops::RevokeKey { id })?, |key| {
                format!("Revoked the key {} of {}", key.id, harmless(key.name.as_str()))
            })
        }
    }
}

fn reach(key: &Key) -> String {
    let prefixes = key
        .prefixes
        .iter()
        .map(|p| if p.is_empty() { "all spaces".into() } else { format!("{p}*") });
    key.spaces.iter().map(ToString::to_string).chain(prefixes).collect::<Vec<_>>().join(", ")
}

fn listing(Keys { keys, .. }: &Keys) -> String {
    if keys.is_empty() {
        return "No keys yet, so a server answers this machine only. `memwell key create` makes one.".into();
    }
    let head =
        ["id", "name", "access", "trust", "spaces"].map(|name| style(name).dim().to_string());
    let row = |key: &Key| {
        let access = key.revoked_at.map_or(key.access.as_str(), |_| "revoked");
        [&key.id, key.name.as_str(), access, key.trust.as_str(), &reach(key)].map(harmless).into()
    };
    table(&[head.into()].into_iter().chain(keys.iter().map(row)).collect::<Vec<_>>())
}
