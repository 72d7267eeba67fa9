//! Which certificates of a server are accepted.
//!
//! PostgreSQL's manual makes certificates that the rules of the web refuse: self-signed ones, ones
//! of X.509 version 1, and ones with the host in the common name alone. libpq accepts them from an
//! authority that `sslrootcert` names, and so does this.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, SignatureVerificationAlgorithm, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};
use x509_cert::der::oid::ObjectIdentifier;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::oid::db::rfc5280::{ID_CE_NAME_CONSTRAINTS, ID_CE_SUBJECT_ALT_NAME};
use x509_cert::der::{Decode, Encode};
use x509_cert::{Certificate, Version};

use crate::{Error, Result};

type Verdict<T = ()> = Result<T, rustls::Error>;
type Algorithms = [&'static dyn SignatureVerificationAlgorithm];

/// Who must have signed the server's certificate.
#[derive(Debug)]
pub(super) enum Authorities {
    Any,
    /// They sign for anybody, so the host's name is always checked.
    System(rustls_platform_verifier::Verifier),
    File(RootFile),
}

/// What `sslrootcert` names.
#[derive(Debug)]
pub(super) struct RootFile {
    path: String,
    roots: Vec<CertificateDer<'static>>,
    checks_host: bool,
}

impl Authorities {
    pub(super) fn system() -> Result<Self> {
        let verifier = rustls_platform_verifier::Verifier::new(provider()).map_err(|error| {
            Error::storage(format!("the server's certificate can't be verified: {error}"))
                .with_hint("name its authority's file with sslrootcert=FILE, or PGSSLROOTCERT")
        })?;
        Ok(Self::System(verifier))
    }

    pub(super) fn in_file(path: String, checks_host: bool) -> Result<Self> {
        let unusable = |cause: &dyn std::fmt::Display| {
            Error::storage(format!("can't read the sslrootcert {path}: {cause}"))
                .with_hint("name a PEM file with the certificate of the server's authority")
        };
        let pem = std::fs::read(&path).map_err(|error| unusable(&error))?;
        let roots: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&pem).collect();
        let roots = roots.map_err(|error| unusable(&error))?;
        if roots.is_empty() {
            return Err(unusable(&"it holds no certificate"));
        }
        Ok(Self::File(RootFile { path, roots, checks_host }))
    }
}

impl RootFile {
    fn verify(
        &self,
        server: &CertificateDer,
        intermediates: &[CertificateDer],
        host: &ServerName,
        now: UnixTime,
    ) -> Verdict {
        let algorithms = provider().signature_verification_algorithms.all;
        let certificate = parsed(server)?;
        // Only rustls enforces an authority's limits on names, so under those nothing bypasses it.
        let is_unconstrained = (self.roots.iter().chain(intermediates))
            .filter_map(|authority| parsed(authority).ok())
            .all(|authority| !has_extension(&authority, ID_CE_NAME_CONSTRAINTS));

        if self.roots.iter().any(|root| root[..] == server[..]) {
            check_dates(&certificate, now)?;
        } else if certificate.tbs_certificate.version == Version::V1 && is_unconstrained {
            self.check_signed_by_a_root(&certificate, algorithms)?;
            check_dates(&certificate, now)?;
        } else {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(self.roots.iter().cloned());
            let server = ParsedCertificate::try_from(server)?;
            verify_server_cert_signed_by_trust_anchor(
                &server,
                &roots,
                intermediates,
                now,
                algorithms,
            )?;
        }

        if !self.checks_host {
            Ok(())
        } else if has_extension(&certificate, ID_CE_SUBJECT_ALT_NAME) || !is_unconstrained {
            verify_server_name(&ParsedCertificate::try_from(server)?, host)
        } else {
            check_common_name(&certificate, &host.to_str())
        }
    }

    fn check_signed_by_a_root(&self, server: &Certificate, algorithms: &Algorithms) -> Verdict {
        let signed = server.tbs_certificate.to_der().map_err(|_| CertificateError::BadEncoding)?;
        let has_signed = |root: Certificate| {
            root.tbs_certificate.subject == server.tbs_certificate.issuer
                && is_signed_by(&root, &signed, server.signature.raw_bytes(), algorithms)
        };
        match self.roots.iter().filter_map(|root| parsed(root).ok()).any(has_signed) {
            true => Ok(()),
            false => Err(CertificateError::UnknownIssuer.into()),
        }
    }
}

/// For one attempt to connect. It keeps its reason for a refusal, which the driver doesn't pass on.
#[derive(Debug)]
pub(super) struct Verifier {
    authorities: Authorities,
    refusal: OnceLock<Error>,
}

impl Verifier {
    pub(super) fn new(authorities: Authorities) -> Self {
        Self { authorities, refusal: OnceLock::new() }
    }

    pub(super) fn client_config(self: &Arc<Self>) -> Result<ClientConfig> {
        let builder = ClientConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .map_err(Error::storage)?;
        Ok(builder.dangerous().with_custom_certificate_verifier(self.clone()).with_no_client_auth())
    }

    pub(super) fn refusal(&self) -> Option<Error> {
        self.refusal.get().cloned()
    }

    fn explain(&self, server: &CertificateDer, host: &ServerName, cause: &rustls::Error) -> Error {
        use CertificateError::*;
        let certificate = match parsed(server).map(|parsed| parsed.tbs_certificate) {
            Ok(signed) => format!("certificate ({}, issued by {})", signed.subject, signed.issuer),
            Err(_) => "certificate".into(),
        };
        let authorities = match &self.authorities {
            Authorities::File(file) => format!("the sslrootcert {}", file.path),
            _ => "the system's authorities, and no sslrootcert names another".into(),
        };
        let (fault, hint) = match cause {
            rustls::Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }) => (
                format!("is not for the host {}", host.to_str()),
                "connect by the name that it has, or give sslmode=verify-ca with sslrootcert=FILE",
            ),
            rustls::Error::InvalidCertificate(
                Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. },
            ) => (
                "has expired, or isn't valid yet".into(),
                "renew it, or correct this machine's clock",
            ),
            _ => (
                format!("isn't vouched for by {authorities} ({cause})"),
                "name its authority's file with sslrootcert=FILE in the URL, or PGSSLROOTCERT",
            ),
        };
        Error::storage(format!("the server's {certificate} {fault}")).with_hint(hint)
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        server: &CertificateDer,
        intermediates: &[CertificateDer],
        host: &ServerName,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        let verdict = match &self.authorities {
            Authorities::Any => Ok(()),
            Authorities::System(system) => {
                system.verify_server_cert(server, intermediates, host, ocsp_response, now).map(drop)
            }
            Authorities::File(file) => file.verify(server, intermediates, host, now),
        };
        if let Err(cause) = &verdict {
            self.refusal.get_or_init(|| self.explain(server, host, cause));
        }
        verdict.map(|()| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        server: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        let supported = provider().signature_verification_algorithms;
        let certificate = parsed(server)?;
        if certificate.tbs_certificate.version != Version::V1 {
            return rustls::crypto::verify_tls12_signature(message, server, signed, &supported);
        }
        let is_valid = supported.mapping.iter().any(|(scheme, algorithms)| {
            *scheme == signed.scheme
                && is_signed_by(&certificate, message, signed.signature(), algorithms)
        });
        match is_valid {
            true => Ok(HandshakeSignatureValid::assertion()),
            false => Err(CertificateError::BadSignature.into()),
        }
    }

    /// By the bare key, which a certificate of any version has.
    fn verify_tls13_signature(
        &self,
        message: &[u8],
        server: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        let supported = provider().signature_verification_algorithms;
        let key = parsed(server)?.tbs_certificate.subject_public_key_info.to_der();
        let key = key.map_err(|_| CertificateError::BadEncoding)?.into();
        rustls::crypto::verify_tls13_signature_with_raw_key(message, &key, signed, &supported)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        provider().signature_verification_algorithms.supported_schemes()
    }
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds much faster")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn parsed(der: &CertificateDer) -> Verdict<Certificate> {
    Certificate::from_der(der).map_err(|_| CertificateError::BadEncoding.into())
}

fn has_extension(certificate: &Certificate, id: ObjectIdentifier) -> bool {
    certificate.tbs_certificate.extensions.iter().flatten().any(|found| found.extn_id == id)
}

fn is_signed_by(
    signer: &Certificate,
    message: &[u8],
    signature: &[u8],
    algorithms: &Algorithms,
) -> bool {
    let key = signer.tbs_certificate.subject_public_key_info.subject_public_key.raw_bytes();
    algorithms.iter().any(|algorithm| algorithm.verify_signature(key, message, signature).is_ok())
}

fn check_dates(certificate: &Certificate, now: UnixTime) -> Verdict {
    let validity = certificate.tbs_certificate.validity;
    if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
        Err(CertificateError::NotValidYet.into())
    } else if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
        Err(CertificateError::Expired.into())
    } else {
        Ok(())
    }
}

/// A leading `*` stands for one label.
fn check_common_name(certificate: &Certificate, host: &str) -> Verdict {
    let mut attributes = certificate.tbs_certificate.subject.0.iter().flat_map(|set| set.0.iter());
    let name = attributes.find(|attribute| attribute.oid == COMMON_NAME);
    let name = name.map(|attribute| attribute.value.value()).unwrap_or_default();
    let wildcard = host.split_once('.').map(|(_, domain)| format!("*.{domain}"));
    let is_named = |host: &str| name.eq_ignore_ascii_case(host.as_bytes());
    match is_named(host) || wildcard.as_deref().is_some_and(is_named) {
        true => Ok(()),
        false => Err(CertificateError::NotValidForName.into()),
    }
}
