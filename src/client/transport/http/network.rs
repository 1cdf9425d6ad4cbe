//! Explains a request that got no HTTP response.

use std::{error::Error, io};

use rustls::{AlertDescription as Alert, CertificateError as Certificate};
use url::Url;

use super::{Proxy, setup::CONNECT_TIMEOUT};
use crate::support::{
    problem::{Code, Problem},
    secret::mask_url,
    text::duration,
};

/// An error and its causes. `source` skips what an I/O error wraps, so that is asked for by name.
fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(wrapped) => Some(wrapped as _),
        None => error.source(),
    })
}

pub(super) fn explain(error: &reqwest::Error, url: &Url, proxy: Option<&Proxy>) -> Problem {
    let host = url.host_str().unwrap_or_default();
    let place = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    let root = causes(error).last().map(<_>::to_string).unwrap_or_default();
    let says = |words: &str| causes(error).skip(1).any(|cause| cause.to_string().contains(words));
    let is_kind =
        |kind| causes(error).filter_map(|cause| cause.downcast_ref::<io::Error>()).any(|cause| cause.kind() == kind);
    let is_dial = says("dns error") || says("tcp connect error");

    let problem = match (causes(error).find_map(|cause| cause.downcast_ref::<rustls::Error>()), proxy) {
        (Some(tls), _) => explain_tls(tls, url, &place),
        (_, Some(_)) if error.is_connect() && is_dial => Problem::new(Code::Proxy, "the proxy cannot be reached"),
        (_, Some(_)) if error.is_connect() && (says("tunnel") || says("SOCKS") || says("socks")) => {
            Problem::new(Code::Proxy, format!("the proxy did not open a tunnel to {place}"))
        }
        _ if says("dns error") => Problem::new(Code::Dns, format!("the name {host} does not resolve")),
        _ if is_kind(io::ErrorKind::ConnectionRefused) => Problem::new(
            Code::ConnectionRefused,
            format!("nothing is listening on {place}: the connection was refused"),
        ),
        _ if error.is_timeout() => Problem::new(
            Code::Timeout,
            format!("{place} did not accept a connection within {}", duration(CONNECT_TIMEOUT)),
        )
        .hint("check the host and port; a firewall probably drops the packets"),
        _ if error.is_connect() && !is_dial && url.scheme() == "https" => {
            Problem::new(Code::Tls, format!("{place} closed the connection during the TLS handshake"))
        }
        _ if error.is_connect() => Problem::new(Code::Network, format!("cannot connect to {place}")),
        _ if says("invalid HTTP") => Problem::new(Code::Network, format!("{place} did not answer in HTTP"))
            .hint("if the port speaks TLS, use https://; otherwise check the port"),
        _ => Problem::new(Code::ConnectionLost, format!("{place} closed the connection without a response")),
    };
    problem.with_evidence("detail", root).with_evidence("proxy", proxy.map(<_>::to_string).unwrap_or_default())
}

fn explain_tls(error: &rustls::Error, url: &Url, place: &str) -> Problem {
    match error {
        rustls::Error::InvalidCertificate(Certificate::UnknownIssuer | Certificate::BadSignature) => {
            Problem::new(Code::TlsUntrusted, format!("the certificate of {place} is self-signed or from a CA that is not trusted"))
        }
        rustls::Error::InvalidCertificate(other) if super::tls::is_ca_as_server(other) => {
            Problem::new(Code::TlsUntrusted, format!("the certificate of {place} is self-signed and marked as a CA"))
                .hint("give that very certificate with --cacert FILE; --insecure skips the check, for tests only")
        }
        rustls::Error::InvalidCertificate(_) => Problem::new(Code::TlsCertificate, format!("the certificate of {place} is not valid")),
        rustls::Error::AlertReceived(Alert::CertificateRequired) => {
            Problem::new(Code::TlsClientCertificate, format!("{place} requires a client certificate"))
        }
        rustls::Error::AlertReceived(Alert::BadCertificate | Alert::UnknownCA | Alert::CertificateExpired | Alert::CertificateUnknown) => {
            Problem::new(Code::TlsClientCertificate, format!("{place} refused the client certificate"))
        }
        rustls::Error::InvalidMessage(_) => {
            let mut plain = url.clone();
            let _ = (plain.set_scheme("http"), plain.set_port(url.port_or_known_default()));
            Problem::new(Code::Tls, format!("{place} did not answer in TLS, so it probably speaks plain HTTP"))
                .hint(format!("try {}", mask_url(&plain)))
        }
        _ => Problem::new(Code::Tls, format!("the TLS handshake with {place} failed"))
            .hint("the server must offer TLS 1.2 or 1.3 for this host name; if it wants a client certificate, give --cert and --key"),
    }
}
