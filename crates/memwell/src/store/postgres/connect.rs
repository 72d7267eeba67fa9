//! Connecting, with libpq's `sslmode` and `sslrootcert`.

use std::sync::Arc;

use postgres::config::{Host, SslMode};
use postgres::error::SqlState;
use postgres::{Client, Config, NoTls};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::certificates::{Authorities, Verifier};
use super::error;
use crate::types::error::quoted;
use crate::{ConnectionString, Error, Result};

/// As `sslrootcert`, it stands for the operating system's authorities.
const SYSTEM: &str = "system";

/// Errors never repeat the location, which may hold a password.
pub(super) fn connect(location: &str) -> Result<Client> {
    try_to_connect(location).map_err(|error| {
        let error = error.with_context("can't connect to PostgreSQL");
        match error.hint() {
            Some(_) => error,
            None => error.with_hint(
                "check that it is running, and the URL: postgres://USER:PASSWORD@HOST:PORT/DATABASE",
            ),
        }
    })
}

fn try_to_connect(location: &str) -> Result<Client> {
    let mut settings: ConnectionString = location.parse()?;
    let root_file = settings.remove("sslrootcert");
    let usual_mode = if root_file.as_deref() == Some(SYSTEM) { "verify-full" } else { "prefer" };
    let mode = settings.remove("sslmode").unwrap_or_else(|| usual_mode.into());
    let mut config = config_of(settings)?;
    // PostgreSQL has no TLS on a Unix socket, which never leaves the machine.
    let is_on_network = config.get_hosts().iter().any(|host| matches!(host, Host::Tcp(_)));
    let authorities = match (mode.as_str(), root_file.filter(|path| path != SYSTEM)) {
        (mode, _) if mode == "disable" || !is_on_network => {
            return config.ssl_mode(SslMode::Disable).connect(NoTls).map_err(error);
        }
        // Whoever could forge a certificate could as well say that the server has no TLS.
        ("allow" | "prefer", _) => Authorities::Any,
        ("require" | "verify-ca" | "verify-full", None) => Authorities::system()?,
        ("require" | "verify-ca", Some(path)) => Authorities::in_file(path, false)?,
        ("verify-full", Some(path)) => Authorities::in_file(path, true)?,
        (other, _) => {
            return Err(Error::invalid(format!("{} is no sslmode", quoted(other)))
                .with_hint("use disable, prefer, require, verify-ca or verify-full"));
        }
    };
    let is_optional = matches!(authorities, Authorities::Any);
    config.ssl_mode(if is_optional { SslMode::Prefer } else { SslMode::Require });
    let verifier = Arc::new(Verifier::new(authorities));
    let failure = match config.connect(MakeRustlsConnect::new(verifier.client_config()?)) {
        Ok(client) => return Ok(client),
        Err(failure) => failure,
    };
    if let Some(refusal) = verifier.refusal() {
        return Err(refusal);
    }
    // Only the server's own word leads to plain text: its pg_hba.conf may admit nothing else.
    if is_optional && failure.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION) {
        return config.connect(NoTls).map_err(|_| explained(failure));
    }
    Err(explained(failure))
}

fn config_of(mut settings: ConnectionString) -> Result<Config> {
    settings.set_default("connect_timeout", "10");
    // Without these, a database that has vanished from the network is waited on for hours.
    settings.set_default("keepalives_idle", "15");
    settings.set_default("tcp_user_timeout", "30000");
    // The handshake needs a name for the server.
    if let Some(address) = settings.get("hostaddr").map(String::from) {
        settings.set_default("host", &address);
    }
    settings.to_keywords().parse().map_err(error)
}

/// A server that has answered is running, so the hint says something else.
fn explained(failure: postgres::Error) -> Error {
    let has_answered = failure.as_db_error().is_some();
    let failure = error(failure);
    // The driver tells these two apart by their words alone.
    let message = failure.to_string();
    if message.contains("TLS handshake") {
        failure.with_hint("set up TLS 1.2 or later on the server, or give sslmode=disable")
    } else if has_answered || message.contains("password missing") {
        failure.with_hint("check the user, the database, and the password in the URL or PGPASSWORD")
    } else {
        failure
    }
}
