//! Argon2id, off the async threads and a few at a time, because each hash takes 19 MiB.

use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;

use crate::{Error, Result};

const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 8..=1_024;

static HASHING: Semaphore = Semaphore::const_new(2);

pub fn hash_now(field: &str, password: &str) -> Result<String> {
    if !PASSWORD_CHARS.contains(&password.chars().count()) {
        return Err(Error::invalid(
            field,
            format!("use {} to {} characters.", PASSWORD_CHARS.start(), PASSWORD_CHARS.end()),
        ));
    }
    let hash = Argon2::default().hash_password(password.as_bytes());
    Ok(hash.expect("the default parameters are valid, and the system has randomness").to_string())
}

pub async fn hash(field: &'static str, password: String) -> Result<String> {
    off_thread(move || hash_now(field, &password)).await?
}

/// It takes as long without a hash, so that the time tells nothing of who has an account.
pub async fn verify(password: String, hash: Option<String>) -> Result<bool> {
    off_thread(move || match hash.as_deref().map(PasswordHash::new) {
        Some(Ok(hash)) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
        _ => std::hint::black_box(hash_now("", "no such user")).is_err(),
    })
    .await
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let permit = HASHING.acquire().await;
    tokio::task::spawn_blocking(move || (work(), permit).0).await.map_err(|_| Error::unavailable())
}
