//! Accepting connections, and stopping in good order.

use std::io;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use memwell::Worker;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use super::{Settings, Shared};

/// Within the 30 seconds that Kubernetes gives by default.
const FOR_REQUESTS: Duration = Duration::from_secs(20);
const FOR_WORKERS: Duration = Duration::from_secs(3);

pub(super) async fn listen(
    listener: std::net::TcpListener,
    shared: &Arc<Shared>,
    settings: &Settings,
    on_ready: impl FnOnce(),
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let mut signals = Signals::new()?;
    let service = TowerToHyperService::new(super::router(shared));
    let open = GracefulShutdown::new();
    let places = Arc::new(Semaphore::new(settings.connections.clamp(1, 1 << 20)));
    on_ready();
    loop {
        let next = async { (Arc::clone(&places).acquire_owned().await, listener.accept().await) };
        let (place, accepted) = tokio::select! {
            next = next => next,
            () = signals.next() => break,
            () = shared.stopping.cancelled() => break,
        };
        let stream =
            match accepted.and_then(|(stream, _)| stream.set_nodelay(true).map(|()| stream)) {
                Ok(stream) => stream,
                Err(error) => {
                    tracing::warn!(%error, "can't accept a connection");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                    continue;
                }
            };
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(shared.timeout);
        let connection =
            open.watch(builder.serve_connection(TokioIo::new(stream), service.clone()));
        tokio::spawn(async move {
            // A client that hangs up, or says nothing, isn't worth logging.
            _ = connection.await;
            drop(place);
        });
    }
    drop(listener);
    tracing::info!("stopping");
    shared.stopping.cancel();
    tokio::select! {
        () = open.shutdown() => {}
        () = signals.next() => tracing::warn!("cut off the open requests, at a second signal"),
        () = tokio::time::sleep(FOR_REQUESTS) => tracing::warn!("cut off the requests that were still open"),
    }
    Ok(())
}

/// A worker may be waiting for a download or an LLM. Its job survives, and is free again when its lease ends.
pub(super) fn stop_workers(workers: Vec<Worker>) {
    let (stopping, stopped) = mpsc::channel::<()>();
    std::thread::spawn(move || drop((workers, stopping)));
    if stopped.recv_timeout(FOR_WORKERS) == Err(mpsc::RecvTimeoutError::Timeout) {
        tracing::warn!("left a job unfinished, for the next worker");
    }
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
