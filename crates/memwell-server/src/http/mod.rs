//! The HTTP server: every route of the API, MCP, Mem0's API, the inspector, health and metrics. It holds no state that matters.

mod access;
mod admission;
mod answering;
mod arenas;
mod body;
mod hints;
mod inspector;
mod listening;
mod mem0;
mod streaming;
mod tags;
pub mod telemetry;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{RawPathParams, Request, State};
use axum::http::{StatusCode, header};
use axum::routing::{MethodFilter, any, get, on};
use memwell::{Authenticated, ContextRequest, Error, ErrorKind, Limits, Memwell, SpaceName};
use memwell_api::{Problem, openapi, ops};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use self::admission::Admission;
use self::telemetry::Metrics;

/// The `[server]` table of the config file.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The address and port.
    pub listen: String,
    /// How many threads work off jobs and dream.
    pub workers: usize,
    /// How many requests run at once.
    pub concurrency: usize,
    /// How many more may wait. Beyond that they are shed.
    pub queue: usize,
    /// How many connections may be open.
    pub connections: usize,
    /// The rate limit of each key that has none of its own. 0 is no limit.
    pub requests_per_second: u32,
    /// The time limit for each of a request's headers, body and work.
    pub timeout_seconds: u32,
}

impl Default for Settings {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            listen: "127.0.0.1:7470".into(),
            workers: 1,
            concurrency: 4 * cores,
            queue: 256,
            connections: 900,
            requests_per_second: 1000,
            timeout_seconds: 30,
        }
    }
}

/// What is served.
pub struct Service {
    /// The open store.
    pub store: Memwell,
    /// The writer's name on a store without keys, unless a request gives one.
    pub writer: memwell::Writer,
    /// The space of an MCP client that names none.
    pub space: SpaceName,
    /// What an MCP client's contexts start from.
    pub context: ContextRequest,
    /// A private server serves only whoever has its token, as the store's owner, and stops when its input ends.
    pub is_private: bool,
}

/// What every request shares.
struct Shared {
    service: Service,
    limits: Limits,
    is_loopback: bool,
    /// What a private server demands of each request.
    token: Option<String>,
    timeout: Duration,
    admission: Admission,
    metrics: Metrics,
    stopping: CancellationToken,
}

/// A server that has its port.
pub struct Server {
    listener: TcpListener,
    settings: Settings,
    shared: Arc<Shared>,
}

impl Server {
    /// Refuses any address but a loopback one unless the store has keys.
    pub fn bind(service: Service, settings: Settings) -> memwell::Result<Self> {
        let listen = &settings.listen;
        let failure = |cause: io::Error| {
            Error::new(ErrorKind::Invalid, format!("can't listen on {listen}: {cause}"))
                .with_hint("give a free address and port with --listen, such as 127.0.0.1:7470")
        };
        let addresses =
            Vec::from_iter(std::net::ToSocketAddrs::to_socket_addrs(listen).map_err(failure)?);
        let is_loopback = addresses.iter().all(|address| address.ip().to_canonical().is_loopback());
        if !is_loopback && service.store.authenticate(None)? == Authenticated::Keyless {
            let message =
                format!("the store has no keys, so anyone who reaches {listen} would own it");
            return Err(Error::new(ErrorKind::Refused, message)
                .with_hint("make one with `memwell key create`, or listen on 127.0.0.1"));
        }
        let listener = TcpListener::bind(&addresses[..]).map_err(failure)?;
        let limits = service.store.options().limits;
        let shared = Shared {
            limits,
            is_loopback,
            token: service.is_private.then(new_token).transpose().map_err(failure)?,
            timeout: Duration::from_secs(settings.timeout_seconds.max(1).into()),
            admission: Admission::new(&settings, &limits),
            metrics: Metrics::new(),
            stopping: CancellationToken::new(),
            service,
        };
        Ok(Self { listener, settings, shared: Arc::new(shared) })
    }

    /// The address that it listens on, with the port that the system gave it.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// What a private server demands.
    pub fn token(&self) -> Option<&str> {
        self.shared.token.as_deref()
    }

    /// Calls `on_ready`, serves until SIGINT or SIGTERM, and then finishes the requests that it has.
    pub fn run(self, on_ready: impl FnOnce()) -> io::Result<()> {
        arenas::fit_into_the_address_limit();
        let Self { listener, settings, shared } = self;
        let store = &shared.service.store;
        let workers: Vec<_> = (0..settings.workers).map(|_| store.start_worker()).collect();
        if shared.service.is_private {
            let stopping = shared.stopping.clone();
            // However the parent ends, its end of the pipe is closed.
            std::thread::spawn(move || {
                (io::copy(&mut io::stdin(), &mut io::sink()), stopping.cancel())
            });
        }
        // Requests only pass through these threads. Their work is done on blocking ones.
        let threads = settings.concurrency.div_ceil(32).max(1);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(threads)
            .enable_all()
            .build()?;
        let served = runtime.block_on(listening::listen(listener, &shared, &settings, on_ready));
        runtime.shutdown_timeout(Duration::from_secs(1));
        listening::stop_workers(workers);
        store.flush();
        tracing::info!("stopped");
        served
    }
}

fn new_token() -> io::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(hex::encode(bytes))
}

fn router(shared: &Arc<Shared>) -> Router {
    let mut router = inspector::router();
    for route in ops::ROUTES.iter().map(|route| route()) {
        let method =
            MethodFilter::try_from(route.method.clone()).expect("the routes are constants");
        let answer =
            async move |State(shared), path: Result<RawPathParams, _>, request: Request| {
                answering::answer(shared, route, path, request).await.map_err(hints::with_route)
            };
        router = router.route(&route.path(), on(method, answer));
    }
    let openapi = openapi().to_string();
    let missing = |status, code, detail| {
        Problem::new(status, code, detail).hint("/openapi.json lists the routes")
    };
    router
        .route("/mcp", any(answering::mcp))
        .merge(mem0::router())
        .route("/healthz", get(telemetry::health))
        .route("/metrics", get(telemetry::metrics))
        .route("/openapi.json", get(([(header::CONTENT_TYPE, "application/json")], openapi)))
        .fallback(async move || {
            missing(StatusCode::NOT_FOUND, "not_found", "there is no such route")
        })
        .method_not_allowed_fallback(async move || {
            missing(StatusCode::METHOD_NOT_ALLOWED, "invalid", "the route doesn't take this method")
        })
        .layer(axum::middleware::from_fn_with_state(Arc::clone(shared), access::demand_token))
        .layer(axum::middleware::from_fn_with_state(Arc::clone(shared), telemetry::observe))
        .with_state(Arc::clone(shared))
}
