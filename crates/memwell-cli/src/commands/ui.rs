use std::net::TcpListener;
use std::sync::Arc;

use memwell_server::http::{Server, Settings};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::serve;
use crate::app::App;
use crate::failure::Result;
use crate::notices::Notices;

/// A fixed port, so that bookmarks work. `memwell serve` has another.
const USUAL_ADDRESS: &str = "127.0.0.1:7471";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The address and port; any but loopback needs a key [default: 127.0.0.1:7471, or a free port]
    #[arg(long, value_name = "ADDRESS:PORT")]
    listen: Option<String>,
    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
}

pub(super) fn run(app: &mut App, args: Args) -> Result {
    if let Some(url) = &app.settings.url {
        // Opening checks the URL's form, before a browser is given it.
        app.open()?;
        let page = page_at(app, url);
        app.output.show(&json!({"url": page}), |_| format!("The inspector is at {page}"))?;
        if !args.no_open {
            browse(&app.notices, &page);
        }
        return Ok(());
    }
    let free = || TcpListener::bind(USUAL_ADDRESS).map_or("127.0.0.1:0", |_| USUAL_ADDRESS).into();
    // Without workers, looking at a store starts no job and no dream.
    let listen = args.listen.unwrap_or_else(free);
    let settings = Settings { listen, workers: 0, ..app.settings.server.clone() };
    let (service, has_keys) = serve::service(app, false)?;
    let server = Server::bind(service, settings)?;
    let page = page_at(app, &format!("http://{}", server.address().map_err(serve::failure)?));
    let announce = || {
        let ready = json!({"url": page, "keys": has_keys});
        // Whoever started it needn't be reading.
        _ = app.output.show(&ready, |_| format!("The inspector is at {page}\nCtrl-C stops it."));
        if has_keys {
            let make = "memwell key create me --access admin --all-spaces";
            app.notices.note(&format!("the page will ask for a key; `{make}` makes one"));
        }
        if !args.no_open {
            let notices = Arc::clone(&app.notices);
            let page = page.clone();
            // Some openers return only when the browser ends.
            std::thread::spawn(move || browse(&notices, &page));
        }
    };
    server.run(announce).map_err(serve::failure)
}

/// The page's address. It never has the key, which would then be in the browser's history and the list of processes.
fn page_at(app: &App, server: &str) -> String {
    let space = app.settings.space.as_ref().map_or(String::new(), |space| {
        format!("#/memories?space={}", utf8_percent_encode(space.as_str(), NON_ALPHANUMERIC))
    });
    format!("{}/{space}", server.trim_end_matches('/'))
}

fn browse(notices: &Notices, page: &str) {
    if open::that(page).is_err() {
        notices.note("no browser could be started; open that address in yours");
    }
}
