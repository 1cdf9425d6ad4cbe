//! A private certificate authority, made afresh for each test.

use std::sync::Arc;

use rcgen::{BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{RootCertStore, ServerConfig, pki_types::PrivateKeyDer, server::WebPkiClientVerifier};

pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    /// The certificate that a server will be issued. It starts out valid for 127.0.0.1.
    pub server: CertificateParams,
    /// Whether that server requires a client certificate from this authority.
    pub requires_client: bool,
    /// Whether that server presents the authority's own certificate, as one made by `openssl req -x509` does.
    pub is_the_server: bool,
}

impl Authority {
    pub fn new(name: &str) -> Self {
        Self::of(name, CertificateParams::new(["127.0.0.1".to_owned()]).unwrap())
    }

    pub fn of(name: &str, mut params: CertificateParams) -> Self {
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, name);
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        Self {
            issuer,
            server: CertificateParams::new(["127.0.0.1".to_owned()]).unwrap(),
            requires_client: false,
            is_the_server: false,
        }
    }

    pub fn pem(&self) -> String {
        self.issuer.pem()
    }

    /// A client's certificate and its key, in PEM.
    pub fn client(&self) -> (String, String) {
        let (certificate, key) = self.issue(&CertificateParams::new(["client".to_owned()]).unwrap());
        (certificate.pem(), key.serialize_pem())
    }

    fn issue(&self, params: &CertificateParams) -> (Certificate, KeyPair) {
        let key = KeyPair::generate().unwrap();
        (params.signed_by(&key, &self.issuer).unwrap(), key)
    }

    pub(super) fn server_config(&self) -> Arc<ServerConfig> {
        #[expect(deprecated, reason = "ring is the only provider that the binary is built with")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut roots = RootCertStore::empty();
        roots.add(self.issuer.der().clone()).unwrap();
        let clients = if self.requires_client {
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build().unwrap()
        } else {
            WebPkiClientVerifier::no_client_auth()
        };
        let (certificate, key) = self.issue(&self.server);
        let (certificate, key) =
            if self.is_the_server { (self.issuer.der(), self.issuer.key()) } else { (certificate.der(), &key) };
        let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let config = config.with_client_cert_verifier(clients);
        Arc::new(config.with_single_cert(vec![certificate.clone()], key).unwrap())
    }
}
