use http::HeaderMap;
use sealpost_signature::{Format, SigningKey, VerifyError, generate_secret, verify};

use crate::{MESSAGE, NOW, brand, key, request};

const PUBLISHED_SIGNATURE: &str = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";

/// Checks the test vector that Standard Webhooks publishes, with these signatures.
fn verify_published_vector(signatures: &str) -> Result<(), VerifyError> {
    let mut headers = HeaderMap::new();
    headers.insert("webhook-id", "msg_p5jXN8AQM9LWM0D4loKWxJek".parse().unwrap());
    headers.insert("webhook-timestamp", "1614265330".parse().unwrap());
    headers.insert("webhook-signature", signatures.parse().unwrap());
    verify(&key(Format::Standard), &brand(), &headers, br#"{"test": 2432232314}"#, 1_614_265_330)
}

#[test]
fn the_published_vector_verifies_alone_or_among_other_signatures() {
    assert_eq!(verify_published_vector(PUBLISHED_SIGNATURE), Ok(()));
    assert_eq!(verify_published_vector(&format!("v1a,AAAA v1,AAAA {PUBLISHED_SIGNATURE}")), Ok(()));
}

#[test]
fn a_partial_or_mislabelled_signature_is_refused() {
    for signatures in ["", "v1,", &PUBLISHED_SIGNATURE[..20], &PUBLISHED_SIGNATURE.replace("v1,", "v2,")] {
        assert_eq!(verify_published_vector(signatures), Err(VerifyError::Mismatch), "{signatures}");
    }
}

#[test]
fn a_request_verifies_for_five_minutes_either_way() {
    for format in Format::ALL {
        let (headers, body) = request(format, &MESSAGE);
        let at = |now| verify(&key(format), &brand(), &headers, &body, now);
        assert_eq!([NOW - 300, NOW, NOW + 300].map(at), [const { Ok(()) }; 3]);
        assert_eq!([NOW - 301, NOW + 301, i64::MIN].map(at), [const { Err(VerifyError::OutsideTolerance) }; 3]);
    }
}

#[test]
fn an_altered_request_or_another_secret_is_refused() {
    for format in Format::ALL {
        let (headers, body) = request(format, &MESSAGE);
        let check = |key: &SigningKey, headers: &HeaderMap, body: &[u8]| verify(key, &brand(), headers, body, NOW);

        let other_key = SigningKey::new(format, &generate_secret()).unwrap();
        assert_eq!(check(&other_key, &headers, &body), Err(VerifyError::Mismatch));
        assert_eq!(check(&key(format), &headers, &[&body[..], b" "].concat()), Err(VerifyError::Mismatch));
        assert!(matches!(check(&key(format), &HeaderMap::new(), &body), Err(VerifyError::MissingHeader(_))));

        let retimed = |timestamp: &str| {
            let mut headers = headers.clone();
            for value in headers.values_mut() {
                *value = value.to_str().unwrap().replace(&NOW.to_string(), timestamp).parse().unwrap();
            }
            check(&key(format), &headers, &body)
        };
        assert_eq!(retimed(&(NOW + 1).to_string()), Err(VerifyError::Mismatch));
        assert_eq!(retimed("soon"), Err(VerifyError::MalformedTimestamp));
    }
}
