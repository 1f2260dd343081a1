use sealpost_signature::{
    Format, SigningKey, UnusableSecret, VerifyError, VerifyingKey, Wire, generate_ed25519_secret, verify,
};

use crate::{MESSAGE, NOW, brand, key};

// The public key and the signature were made by Python's `cryptography`, from the seed 0, 1, … 31.
const SEED: &str = "whsk_AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=";
const PAIR: &str = "whsk_AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8DoQe/884Qvh1w3RjnS8CZZ+TWMJulDV8d3IZkElUxuA==";
const PUBLIC: &str = "whpk_A6EHv/POEL4dcN0Y50vAmWfk1jCbpQ1fHdyGZBJVMbg=";
const SIGNATURE: &str = "v1a,vmYCckmYAiB34WHuflGWH8XLm6557wQdrxamIj2b3/WnYNW8Binzdc7Nd7BanU6gre+7XBWJ/TZONw4ujImEBw==";

#[test]
fn both_layouts_of_a_key_sign_as_another_library_does() {
    for secret in [SEED, PAIR] {
        let key = SigningKey::new(Format::Standard, secret).unwrap();
        let (headers, _) = Wire::new(&brand(), "1.0").unwrap().request(&key, &MESSAGE, NOW);
        assert_eq!(headers["webhook-signature"], SIGNATURE);
        assert_eq!(key.public_key().as_deref(), Some(PUBLIC));
    }
    assert_eq!(key(Format::Standard).public_key(), None);
}

#[test]
fn the_public_key_verifies_its_own_requests_only() {
    let key = SigningKey::new(Format::Standard, &generate_ed25519_secret()).unwrap();
    let (headers, body) = Wire::new(&brand(), "1.0").unwrap().request(&key, &MESSAGE, NOW);
    let check = |public: &str, body: &[u8], now| {
        verify(VerifyingKey::new(Format::Standard, public).unwrap(), &brand(), &headers, body, now)
    };
    let public = key.public_key().unwrap();
    assert_eq!(check(&public, &body, NOW), Ok(()));
    assert_eq!(check(&public, &body[1..], NOW), Err(VerifyError::Mismatch));
    assert_eq!(check(&public, &body, NOW + 301), Err(VerifyError::OutsideTolerance));
    assert_eq!(check(PUBLIC, &body, NOW), Err(VerifyError::Mismatch));
}

#[test]
fn a_malformed_or_misplaced_key_is_refused() {
    let refusal = |format, secret: &str| SigningKey::new(format, secret).unwrap_err();
    assert_eq!(refusal(Format::Compact, PAIR), UnusableSecret::Ed25519NeedsStandard);
    assert_eq!(refusal(Format::Versioned, PUBLIC), UnusableSecret::Ed25519NeedsStandard);
    assert_eq!(refusal(Format::Standard, PUBLIC), UnusableSecret::PublicKeyCannotSign);
    for secret in ["whsk_", "whsk_!", &PAIR[..65], &PAIR.replacen("AAEC", "AAED", 1)] {
        assert_eq!(refusal(Format::Standard, secret), UnusableSecret::NotPrivateKey, "{secret}");
    }
    assert_eq!(VerifyingKey::new(Format::Standard, &PUBLIC[..25]).unwrap_err(), UnusableSecret::NotPublicKey);
}
