//! Explains a request that got no HTTP response.

use std::{error::Error, io};

use rustls::{AlertDescription as Alert, CertificateError};
use url::Url;

use super::{Proxy, setup::CONNECT_TIMEOUT, tls::is_ca_as_server};
use crate::{
    client::transport::Target,
    support::{
        problem::{Cause, Code, EvidenceKind, Problem},
        secret::mask_url,
        text::duration,
    },
};

/// An error and its causes. `source` skips what an I/O error wraps, so that is asked for by name.
fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(wrapped) => Some(wrapped as _),
        None => error.source(),
    })
}

/// Whether a cause has these words. hyper-util keeps its error types private, so only their text tells them apart.
fn cause_says(error: &reqwest::Error, words: &str) -> bool {
    // The error itself is skipped, since it quotes the URL.
    causes(error).skip(1).any(|cause| cause.to_string().contains(words))
}

fn is_connection_refused(error: &reqwest::Error) -> bool {
    let mut io_errors = causes(error).filter_map(|cause| cause.downcast_ref::<io::Error>());
    io_errors.any(|cause| cause.kind() == io::ErrorKind::ConnectionRefused)
}

pub(super) fn explain(error: &reqwest::Error, url: &Url, proxy: Option<&Proxy>) -> Problem {
    let root_cause = causes(error).last().map(ToString::to_string).unwrap_or_default();
    diagnose(error, url, proxy).with_evidence("detail", root_cause).with_typed_evidence(
        EvidenceKind::Proxy,
        "proxy",
        proxy.map(ToString::to_string).unwrap_or_default(),
    )
}

/// The problem with a port that has never responded.
///
/// Docker accepts connections on a published port itself, and closes them if it cannot reach the server inside.
pub(super) fn as_first_contact(problem: Problem) -> Problem {
    if problem.cause != Some(Cause::HungUp) {
        return problem;
    }
    problem
        .hint(
            "if the server is in a container, have it bind 0.0.0.0 rather than 127.0.0.1, on the port that is published; \
             otherwise look at its log",
        )
        .doctor_hint("`doctor` tries the other scheme")
}

fn diagnose(error: &reqwest::Error, url: &Url, proxy: Option<&Proxy>) -> Problem {
    let host = url.host_str().unwrap_or_default();
    let address = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    if let Some(tls_error) = causes(error).find_map(|cause| cause.downcast_ref::<rustls::Error>()) {
        return explain_tls(tls_error, url, &address);
    }
    let is_dns = cause_says(error, "dns error");
    let is_dial = is_dns || cause_says(error, "tcp connect error");
    if proxy.is_some() && error.is_connect() {
        if is_dial {
            return Problem::new(Code::Proxy, "the proxy cannot be reached");
        }
        if ["tunnel", "SOCKS", "socks"].iter().any(|word| cause_says(error, word)) {
            return Problem::new(Code::Proxy, format!("the proxy did not open a tunnel to {address}"));
        }
    }
    if is_dns {
        Problem::new(Code::Dns, format!("the name {host} does not resolve"))
    } else if is_connection_refused(error) {
        Problem::new(Code::ConnectionRefused, format!("nothing is listening on {address}"))
            .because("the connection was refused")
    } else if error.is_timeout() {
        let message = format!("{address} did not accept a connection within {}", duration(CONNECT_TIMEOUT));
        Problem::new(Code::Timeout, message).hint("check the host and port; a firewall probably drops the packets")
    } else if error.is_connect() && !is_dial && url.scheme() == "https" {
        Problem::new(Code::Tls, format!("{address} closed the connection during the TLS handshake"))
            .with_cause(Cause::HungUp)
    } else if error.is_connect() {
        Problem::new(Code::Network, format!("cannot connect to {address}"))
    } else if cause_says(error, "invalid HTTP") {
        Problem::new(Code::Network, format!("{address} did not answer in HTTP"))
            .hint("if the port speaks TLS, use https://; otherwise check the port")
    } else {
        Problem::new(Code::ConnectionLost, format!("{address} closed the connection without a response"))
            .with_cause(Cause::HungUp)
    }
}

fn explain_tls(error: &rustls::Error, url: &Url, address: &str) -> Problem {
    match error {
        rustls::Error::InvalidCertificate(error) => explain_certificate(error, address),
        rustls::Error::AlertReceived(Alert::CertificateRequired) => {
            Problem::new(Code::TlsClientCertificate, format!("{address} requires a client certificate"))
        }
        rustls::Error::AlertReceived(
            Alert::BadCertificate | Alert::UnknownCA | Alert::CertificateExpired | Alert::CertificateUnknown,
        ) => Problem::new(Code::TlsClientCertificate, format!("{address} refused the client certificate")),
        rustls::Error::InvalidMessage(_) => {
            let problem =
                Problem::new(Code::Tls, format!("{address} did not answer in TLS")).so("it probably speaks plain HTTP");
            match Target::url_with_scheme(url, "http") {
                Some(plain) => problem.hint(format!("try {}", mask_url(&plain))),
                None => problem,
            }
        }
        _ => Problem::new(Code::Tls, format!("the TLS handshake with {address} failed")).hint(
            "the server must offer TLS 1.2 or 1.3 for this host name; if it wants a client certificate, give --cert \
             and --key",
        ),
    }
}

fn explain_certificate(error: &CertificateError, address: &str) -> Problem {
    let certificate = format!("the certificate of {address}");
    if matches!(error, CertificateError::UnknownIssuer | CertificateError::BadSignature) {
        Problem::new(Code::TlsUntrusted, format!("{certificate} is self-signed or from a CA that is not trusted"))
    } else if is_ca_as_server(error) {
        Problem::new(Code::TlsUntrusted, format!("{certificate} is self-signed and marked as a CA"))
            .hint("give that very certificate with --cacert FILE; --insecure skips the check, for tests only")
    } else {
        Problem::new(Code::TlsCertificate, format!("{certificate} is not valid"))
    }
}
