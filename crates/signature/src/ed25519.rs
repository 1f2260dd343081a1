//! How Ed25519 keys are written down: `whsk_` for the private key and `whpk_` for the public one, each before base64.

use base64::{Engine, prelude::BASE64_STANDARD};
use ring::signature::{ED25519_PUBLIC_KEY_LEN, Ed25519KeyPair, KeyPair};

use crate::{UnusableSecret, key::FORGIVING_BASE64};

pub(crate) const PRIVATE_PREFIX: &str = "whsk_";
pub(crate) const PUBLIC_PREFIX: &str = "whpk_";
const SEED_BYTES: usize = 32;

pub(crate) type PublicKey = [u8; ED25519_PUBLIC_KEY_LEN];

/// A new private key for the `standard` format: the seed and then the public key, as libsodium lays them out.
pub fn generate_ed25519_secret() -> String {
    let seed: [u8; SEED_BYTES] = rand::random();
    let pair = Ed25519KeyPair::from_seed_unchecked(&seed).expect("any 32 bytes are a seed");
    format!("{PRIVATE_PREFIX}{}", BASE64_STANDARD.encode([seed, public_half(&pair)].concat()))
}

/// Standard Webhooks leaves the layout open, so this takes the seed alone too.
pub(crate) fn decode_private(encoded: &str) -> Result<Ed25519KeyPair, UnusableSecret> {
    let bytes = FORGIVING_BASE64.decode(encoded).map_err(|_| UnusableSecret::NotPrivateKey)?;
    let pair = match bytes.split_at_checked(SEED_BYTES) {
        Some((seed, [])) => Ed25519KeyPair::from_seed_unchecked(seed).ok(),
        Some((seed, public)) => Ed25519KeyPair::from_seed_and_public_key(seed, public).ok(),
        None => None,
    };
    pair.ok_or(UnusableSecret::NotPrivateKey)
}

pub(crate) fn decode_public(encoded: &str) -> Result<PublicKey, UnusableSecret> {
    let bytes = FORGIVING_BASE64.decode(encoded).ok();
    bytes.and_then(|bytes| bytes.try_into().ok()).ok_or(UnusableSecret::NotPublicKey)
}

pub(crate) fn encode_public(key: PublicKey) -> String {
    format!("{PUBLIC_PREFIX}{}", BASE64_STANDARD.encode(key))
}

pub(crate) fn public_half(pair: &Ed25519KeyPair) -> PublicKey {
    pair.public_key().as_ref().try_into().expect("a public key has 32 bytes")
}
