use sealpost_signature::{Format, SigningKey, UnusableSecret, generate_secret};

use crate::key;

#[test]
fn generated_secrets_differ_and_suit_every_format() {
    let secret = generate_secret();
    assert_ne!(secret, generate_secret());
    assert_eq!(secret.strip_prefix("whsec_").map(str::len), Some(44));
    for format in Format::ALL {
        assert!(SigningKey::new(format, &secret).is_ok());
    }
}

#[test]
fn secrets_from_other_senders_are_accepted() {
    for secret in ["MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "whsec_MDEyMzQ1Njc4OWFiY2RlZg", "whsec_MDEyMzQ1Njc4OWFiY2RlZh=="]
    {
        assert!(SigningKey::new(Format::Standard, secret).is_ok(), "{secret}");
    }
    assert!(SigningKey::new(Format::Compact, "an old pass-phrase, née 2019").is_ok());
}

#[test]
fn unusable_secrets_are_refused_with_the_cause() {
    let refusal = |format, secret: &str| SigningKey::new(format, secret).unwrap_err();
    assert_eq!(refusal(Format::Standard, "whsec_not base64, not at all!"), UnusableSecret::NotBase64);
    assert_eq!(refusal(Format::Compact, "pasted-with-its-line-end\n"), UnusableSecret::ControlCharacter);
    assert!(matches!(refusal(Format::Versioned, ""), UnusableSecret::Length { bytes: 0, .. }));
    assert!(matches!(refusal(Format::Compact, &"x".repeat(1025)), UnusableSecret::Length { bytes: 1025, .. }));
    assert_eq!(
        refusal(Format::Standard, "whsec_c2hvcnQ=").to_string(),
        "the secret makes a key of 5 bytes; give one that makes 16 to 512"
    );
}

#[test]
fn debug_output_shows_nothing_of_a_key() {
    assert_eq!(format!("{:?}", key(Format::Compact)), "SigningKey { .. }");
}
