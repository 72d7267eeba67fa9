use std::sync::Arc;

use memwell::Authenticated;
use memwell_server::http::{Server, Service, telemetry};
use serde_json::json;

use crate::app::App;
use crate::environment::variable;
use crate::failure::{Failure, Result};
use crate::output::print_json;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The address and port; any but loopback needs a key [variable: MEMWELL_LISTEN] [default: 127.0.0.1:7470]
    #[arg(long, value_name = "ADDRESS:PORT")]
    listen: Option<String>,
    /// How many threads work off jobs and dream; 0 leaves that to other processes [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8))]
    workers: Option<u8>,
    /// Log no line for a request, unless the server fails at it
    #[arg(long)]
    quiet: bool,
    /// Serve only the program that started it: print a token, demand it, and stop when the input ends
    #[arg(long, conflicts_with = "listen")]
    private: bool,
    /// Print the OpenAPI file, and exit
    #[arg(long)]
    openapi: bool,
}

pub(super) fn run(app: &mut App, args: Args) -> Result {
    if args.openapi {
        return print_json(&memwell_api::openapi());
    }
    let mut settings = app.settings.server.clone();
    settings.listen = args.listen.or(variable("MEMWELL_LISTEN")?).unwrap_or(settings.listen);
    if args.private {
        settings.listen = "127.0.0.1:0".into();
    }
    settings.workers = args.workers.map_or(settings.workers, usize::from);
    app.settings.options.observer = Arc::new(telemetry::log_event);

    let (service, has_keys) = service(app, args.private)?;
    let mut ready = json!({"keys": has_keys, "space": service.space});
    let server = Server::bind(service, settings)?;
    let url = format!("http://{}", server.address().map_err(failure)?);
    telemetry::start_logging(!args.quiet);
    ready["url"] = url.clone().into();
    let audience = match server.token() {
        Some(token) => {
            ready["token"] = token.into();
            format!("for the token {token}")
        }
        None if has_keys => "for those with a key".into(),
        None => "for this machine, without keys".into(),
    };
    // Whoever started it needn't be reading.
    let announce = || _ = app.output.show(&ready, |_| format!("Serving {url} {audience}"));
    server.run(announce).map_err(failure)
}

/// What to serve, and whether its store has keys.
pub(super) fn service(app: &mut App, is_private: bool) -> Result<(Service, bool)> {
    app.settings.options.responsive = true;
    let store = app.open_here("serve")?;
    let has_keys = store.authenticate(None)? != Authenticated::Keyless;
    let service = Service {
        store,
        writer: app.settings.writer.clone(),
        space: app.settings.space.clone().unwrap_or_default(),
        context: app.context_request(None)?,
        is_private,
    };
    Ok((service, has_keys))
}

pub(super) fn failure(error: std::io::Error) -> Failure {
    Failure::new(format!("can't serve: {error}"), "check the limits on files and threads")
}
