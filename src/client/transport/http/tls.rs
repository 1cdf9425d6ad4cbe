//! Whom we trust, and who we say that we are.

use std::sync::Arc;

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::{CryptoProvider, WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use rustls_platform_verifier::Verifier;

/// A client's certificate chain and its key.
#[derive(Clone)]
pub struct Identity {
    chain: Vec<CertificateDer<'static>>,
    key: Arc<PrivateKeyDer<'static>>,
}

impl Identity {
    pub fn from_pem(text: &str) -> Result<Self, &'static str> {
        let key = PrivateKeyDer::from_pem_slice(text.as_bytes()).map_err(|_| "it holds no private key")?;
        Ok(Self { chain: certificates(text)?, key: key.into() })
    }
}

pub fn certificates(pem: &str) -> Result<Vec<CertificateDer<'static>>, &'static str> {
    match CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>() {
        Ok(found) if !found.is_empty() => Ok(found),
        _ => Err("it holds no PEM certificate"),
    }
}

/// Whether the server presented a CA's certificate as its own. rustls names this reason only in its debug form.
pub fn is_ca_as_server(error: &CertificateError) -> bool {
    format!("{error:?}").contains("CaUsedAsEndEntity")
}

pub(super) fn configure(options: &super::HttpOptions, provider: Arc<CryptoProvider>) -> Result<ClientConfig, Error> {
    let given = options.extra_roots.clone();
    let system =
        if options.insecure { None } else { Some(Verifier::new_with_extra_roots(given.clone(), provider.clone())?) };
    let trust = Trust { system, given, algorithms: provider.signature_verification_algorithms };
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(trust));
    let mut config = match &options.identity {
        Some(Identity { chain, key }) => builder.with_client_auth_cert(chain.clone(), key.clone_key())?,
        None => builder.with_no_client_auth(),
    };
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(config)
}

/// The system's verdict, except that a server may present the very certificate that `--cacert` gave.
///
/// `openssl req -x509` marks what it makes as a CA, which webpki refuses for a server.
#[derive(Debug)]
struct Trust {
    /// `None` under `--insecure`.
    system: Option<Verifier>,
    given: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(system) = &self.system else { return Ok(ServerCertVerified::assertion()) };
        match system.verify_server_cert(leaf, chain, name, ocsp, now) {
            // The dates are checked before this mark is, and the name after it.
            Err(Error::InvalidCertificate(error)) if is_ca_as_server(&error) && self.given.contains(leaf) => {
                verify_server_name(&ParsedCertificate::try_from(leaf)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.unless_insecure(verify_tls12_signature(message, leaf, signature, &self.algorithms))
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.unless_insecure(verify_tls13_signature(message, leaf, signature, &self.algorithms))
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

impl Trust {
    /// A certificate that cannot even be parsed, such as one of version 1, must not stop `--insecure`.
    fn unless_insecure(
        &self,
        verdict: Result<HandshakeSignatureValid, Error>,
    ) -> Result<HandshakeSignatureValid, Error> {
        if self.system.is_some() { verdict } else { Ok(HandshakeSignatureValid::assertion()) }
    }
}
