//! JSON Web Tokens: signing a client assertion (RFC 7523), and reading an access token's audience.

use std::path::Path;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use ring::{
    rand::SystemRandom,
    signature::{self, EcdsaKeyPair, Ed25519KeyPair, RsaKeyPair},
};
use rustls::pki_types::{PrivateKeyDer, pem::PemObject};
use serde_json::json;

use super::store::OauthClient;
use crate::support::{
    files,
    json::JsonBuf,
    problem::{Problem, Result},
    secret::Secret,
    text::preview,
};

const LIFETIME_SECONDS: i64 = 300;

/// A private key, by the name of the JWS algorithm that goes with it.
enum SigningKey {
    Es256(EcdsaKeyPair),
    Es384(EcdsaKeyPair),
    EdDsa(Ed25519KeyPair),
    Rs256(RsaKeyPair),
}

impl SigningKey {
    fn from_pem(pem: &str) -> Option<Self> {
        let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).ok()?;
        let der = key.secret_der();
        let random = SystemRandom::new();
        if let Ok(key) = EcdsaKeyPair::from_pkcs8(&signature::ECDSA_P256_SHA256_FIXED_SIGNING, der, &random) {
            return Some(Self::Es256(key));
        }
        if let Ok(key) = EcdsaKeyPair::from_pkcs8(&signature::ECDSA_P384_SHA384_FIXED_SIGNING, der, &random) {
            return Some(Self::Es384(key));
        }
        if let Ok(key) = Ed25519KeyPair::from_pkcs8_maybe_unchecked(der) {
            return Some(Self::EdDsa(key));
        }
        RsaKeyPair::from_pkcs8(der).or_else(|_| RsaKeyPair::from_der(der)).ok().map(Self::Rs256)
    }

    fn algorithm(&self) -> &'static str {
        match self {
            Self::Es256(_) => "ES256",
            Self::Es384(_) => "ES384",
            Self::EdDsa(_) => "EdDSA",
            Self::Rs256(_) => "RS256",
        }
    }

    fn sign(&self, text: &[u8]) -> Option<Vec<u8>> {
        let random = SystemRandom::new();
        match self {
            Self::Es256(key) | Self::Es384(key) => Some(key.sign(&random, text).ok()?.as_ref().to_vec()),
            Self::EdDsa(key) => Some(key.sign(text).as_ref().to_vec()),
            Self::Rs256(key) => {
                let mut signature = vec![0; key.public().modulus_len()];
                key.sign(&signature::RSA_PKCS1_SHA256, &random, text, &mut signature).ok()?;
                Some(signature)
            }
        }
    }
}

/// The audience is the issuer, so that no other authorization server can accept the assertion.
pub(super) fn client_assertion(key_file: &Path, client: &OauthClient, issuer: &str) -> Result<Secret> {
    let unusable = || {
        Problem::file("use", key_file, "it holds no unencrypted RSA, P-256, P-384 or Ed25519 key in PKCS#8")
            .hint("convert it: openssl pkcs8 -topk8 -nocrypt")
    };
    let key = SigningKey::from_pem(&files::read_text(key_file)?).ok_or_else(unusable)?;
    let now = jiff::Timestamp::now().as_second();
    let mut header = json!({"alg": key.algorithm(), "typ": "JWT"});
    if let Some(key_id) = &client.key_id {
        header["kid"] = key_id.as_str().into();
    }
    let claims = json!({
        "iss": client.id,
        "sub": client.id,
        "aud": issuer,
        "jti": oauth2::CsrfToken::new_random().secret(),
        "iat": now,
        "exp": now + LIFETIME_SECONDS,
    });
    let signed = format!("{}.{}", BASE64.encode(header.to_string()), BASE64.encode(claims.to_string()));
    let signature = key.sign(signed.as_bytes()).ok_or_else(unusable)?;
    Ok(format!("{signed}.{}", BASE64.encode(signature)).into())
}

/// The `aud` claim for people to read. `None` if the token is not a JWT.
pub(super) fn audience_of(token: &Secret) -> Option<String> {
    let payload = BASE64.decode(token.expose().split('.').nth(1)?).ok()?;
    let claims = JsonBuf::parse(String::from_utf8(payload).ok()?).ok()?;
    Some(match claims.get("aud") {
        Some(audience) => preview(&*audience.plain(), 300),
        None => "(none)".to_owned(),
    })
}
