use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use nythros_tests::*;

use crate::accounts::attempt;

struct Key(&'static str, rcgen::KeyPair);

impl Key {
    fn new(id: &'static str) -> Self {
        Self(id, rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap())
    }

    fn published(&self) -> Value {
        let [x, y] =
            [1..33, 33..65].map(|part| BASE64_URL_SAFE_NO_PAD.encode(&self.1.public_key_raw()[part]));
        json!({"kty": "EC", "crv": "P-256", "kid": self.0, "use": "sig", "x": x, "y": y})
    }

    fn sign(&self, claims: &Value) -> String {
        let header = Header { kid: Some(self.0.into()), ..Header::new(Algorithm::ES256) };
        jsonwebtoken::encode(&header, claims, &EncodingKey::from_ec_der(&self.1.serialize_der())).unwrap()
    }
}

/// Serves the keys in the cell, and fails while that is null. Gives its URL.
fn key_server(keys: Arc<Mutex<Value>>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/jwks.json", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let keys = keys.lock().unwrap().clone();
            let (status, body) = (if keys.is_null() { 500 } else { 200 }, json!({"keys": keys}).to_string());
            let _ = write!(
                stream,
                "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            );
        }
    });
    url
}

#[tokio::test]
async fn a_jwt_is_checked_for_signature_issuer_audience_and_expiry_across_a_rotation() {
    let (old, new, keys) = (Key::new("old"), Key::new("new"), Arc::new(Mutex::new(Value::Null)));
    let setup =
        Setup::default().split().with("SERVICE_COPIES", "1").with("JWT_KEYS_URL", &key_server(keys.clone()));
    let realm = setup
        .with("JWT_ISSUER", "https://id.test")
        .with("JWT_AUDIENCE", "web,game")
        .with("JWT_KEYS_SECONDS", "1")
        .start();
    let now = nythros_types::now_ms() / 1_000;
    let good = json!({"iss": "https://id.test", "aud": ["other", "game"], "sub": "1001", "exp": now + 600});
    let with = |claim: &str, value: Value| {
        let mut claims = good.clone();
        claims[claim] = value;
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        old.sign(&claims)
    };
    let log_in = async |edge, token: String| attempt(&realm, edge, json!({"jwt": token})).await.1;

    log_in(0, old.sign(&good)).await.is("auth_failed 503 unavailable");
    let secret = json!({"kty": "oct", "kid": "shared", "k": BASE64_URL_SAFE_NO_PAD.encode("known to all")});
    *keys.lock().unwrap() = json!([{"kty": "of the future"}, secret, old.published()]);
    let uid = log_in(0, old.sign(&good)).await.is("auth_ok")["uid"].take();
    assert!(text(&uid).starts_with("u-"), "a subject is no uid");
    assert_ne!(log_in(1, with("sub", "other".into())).await.is("auth_ok")["uid"], uid);

    let by_secret = |id: &str, secret: &[u8]| {
        jsonwebtoken::encode(
            &Header { kid: Some(id.into()), ..Header::default() },
            &good,
            &EncodingKey::from_secret(secret),
        )
        .unwrap()
    };
    let unsigned = [r#"{"alg":"none","kid":"old"}"#.to_owned(), good.to_string(), String::new()];
    for (token, cause) in [
        (with("exp", (now - 60).into()), "has expired"),
        (with("nbf", (now + 300).into()), "is not valid yet"),
        (with("nbf", "later".into()), "lacks"),
        (with("exp", Value::Null), "lacks"),
        (with("aud", Value::Null), "lacks"),
        (with("sub", "".into()), "lacks"),
        (with("iss", "https://id.test.evil".into()), "is from another issuer"),
        (with("aud", "other".into()), "is for another audience"),
        (Key::new("old").sign(&good), "is not signed"),
        (new.sign(&good), "is not signed"),
        (by_secret("shared", b"known to all"), "is not signed"),
        (by_secret("old", old.1.public_key_raw()), "is not signed"),
        (unsigned.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).join("."), "is malformed"),
    ] {
        log_in(1, token).await.is(&format!("auth_failed 401 the JWT {cause}"));
    }

    *keys.lock().unwrap() = json!([new.published()]);
    assert_eq!(log_in(1, new.sign(&good)).await.is("auth_ok")["uid"], uid);
    log_in(0, old.sign(&good)).await.is("auth_failed 401");
    *keys.lock().unwrap() = Value::Null;
    tokio::time::sleep(std::time::Duration::from_millis(1_100)).await;
    log_in(0, new.sign(&good)).await.is("auth_ok");
}
