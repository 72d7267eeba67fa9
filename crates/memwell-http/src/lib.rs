//! The settings that Memwell's HTTP clients share.
//!
//! This crate is a part of Memwell and changes with it. Programs should use the `memwell` crate.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// For any download: TLS with the system's certificates, and a time-out on connecting.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds much faster")]
pub fn config() -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .build();
    Agent::config_builder()
        .tls_config(tls)
        .user_agent(concat!("memwell/", env!("CARGO_PKG_VERSION")))
        .timeout_resolve(Some(CONNECT_TIMEOUT))
        .timeout_connect(Some(CONNECT_TIMEOUT))
}

/// For the API at `url`, which is sent keys and users' text. The caller reads each reply's status.
pub fn api_config(url: &Uri) -> ConfigBuilder<AgentScope> {
    // A redirect would take the key and the text to a server that the user hasn't named.
    let config = config().http_status_as_error(false).max_redirects(0);
    // What is meant for this machine must not leave it through a proxy.
    if is_loopback(url) { config.proxy(None) } else { config }
}

fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
