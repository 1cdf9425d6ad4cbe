//! JSON Web Tokens: signing a client assertion (RFC 7523), and reading an access token's audience.

use std::path::Path;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use ring::{
    rand::SystemRandom,
    signature::{self, EcdsaKeyPair, Ed25519KeyPair, RsaKeyPair},
};
use rustls::pki_types::{PrivateKeyDer, pem::PemObject};
use serde_json::json;

use crate::support::{
    files,
    json::JsonBuf,
    problem::{Problem, Result},
    secret::Secret,
};

const LIFETIME_SECONDS: i64 = 300;

type Signer = Box<dyn Fn(&[u8]) -> Option<Vec<u8>>>;

/// The algorithm that goes with a key, and a function that signs with it.
fn signer(der: &[u8]) -> Option<(&'static str, Signer)> {
    let curves = [
        ("ES256", &signature::ECDSA_P256_SHA256_FIXED_SIGNING),
        ("ES384", &signature::ECDSA_P384_SHA384_FIXED_SIGNING),
    ];
    if let Some((name, key)) = curves
        .into_iter()
        .find_map(|(name, curve)| Some((name, EcdsaKeyPair::from_pkcs8(curve, der, &SystemRandom::new()).ok()?)))
    {
        return Some((name, Box::new(move |text| Some(key.sign(&SystemRandom::new(), text).ok()?.as_ref().to_vec()))));
    }
    if let Ok(key) = Ed25519KeyPair::from_pkcs8_maybe_unchecked(der) {
        return Some(("EdDSA", Box::new(move |text| Some(key.sign(text).as_ref().to_vec()))));
    }
    let key = RsaKeyPair::from_pkcs8(der).or_else(|_| RsaKeyPair::from_der(der)).ok()?;
    let sign = move |text: &[u8]| {
        let mut signature = vec![0; key.public().modulus_len()];
        key.sign(&signature::RSA_PKCS1_SHA256, &SystemRandom::new(), text, &mut signature).ok().map(|()| signature)
    };
    Some(("RS256", Box::new(sign)))
}

/// The audience is the issuer, so that no other authorization server can accept the assertion.
pub(super) fn sign(key_file: &Path, client_id: &str, issuer: &str) -> Result<Secret> {
    let unusable = || {
        Problem::file("use", key_file, "it holds no unencrypted RSA, P-256, P-384 or Ed25519 key in PKCS#8")
            .hint("convert it: openssl pkcs8 -topk8 -nocrypt")
    };
    let key = PrivateKeyDer::from_pem_slice(files::read_text(key_file)?.as_bytes()).map_err(|_| unusable())?;
    let (algorithm, sign) = signer(key.secret_der()).ok_or_else(unusable)?;
    let (now, unique) = (jiff::Timestamp::now().as_second(), oauth2::CsrfToken::new_random());
    let claims = json!({"iss": client_id, "sub": client_id, "aud": issuer, "jti": unique.secret(), "iat": now, "exp": now + LIFETIME_SECONDS});
    let text = [json!({"alg": algorithm, "typ": "JWT"}), claims].map(|part| BASE64.encode(part.to_string())).join(".");
    Ok(format!("{text}.{}", BASE64.encode(sign(text.as_bytes()).ok_or_else(unusable)?)).into())
}

pub(super) fn audience_of(token: &Secret) -> Option<String> {
    let claims =
        JsonBuf::parse(String::from_utf8(BASE64.decode(token.expose().split('.').nth(1)?).ok()?).ok()?).ok()?;
    Some(
        claims
            .get("aud")
            .map_or("(none)".to_owned(), |audience| crate::support::text::preview(&*audience.plain(), 300)),
    )
}
