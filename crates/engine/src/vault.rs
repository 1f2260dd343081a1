//! The master key, and the encryption of stored secrets under it.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use sealpost_model::Seq;
use sealpost_store::{Location, Store};

use crate::{Clock, OpenError};

const KEY_FILE: &str = "master.key";
/// The owner of the sealed text by which a wrong key is told. No row has this number.
const CHECK: Seq = Seq(0);

#[derive(Clone)]
pub struct MasterKey([u8; 32]);

#[derive(Debug, thiserror::Error)]
#[error("expected 32 bytes in base64, such as `openssl rand -base64 32` prints")]
pub struct InvalidMasterKey;

impl FromStr for MasterKey {
    type Err = InvalidMasterKey;

    fn from_str(text: &str) -> Result<Self, InvalidMasterKey> {
        let bytes = BASE64_STANDARD.decode(text.trim()).map_err(|_| InvalidMasterKey)?;
        bytes.try_into().map(Self).map_err(|_| InvalidMasterKey)
    }
}

#[derive(Clone)]
pub struct Vault(Arc<LessSafeKey>);

impl Vault {
    /// Opens the store with the key given, or else with the one in its directory, which a new store generates.
    pub fn open(location: &Location, given: Option<MasterKey>) -> Result<(Store, Self), OpenError> {
        if given.is_none() && location.directory().is_none() {
            return Err(OpenError::MissingMasterKey);
        }
        let store = Store::open(location)?;
        let file = location.directory().unwrap_or(Path::new("")).join(KEY_FILE);
        let unusable = |cause: String| OpenError::KeyFile { path: file.clone(), cause };
        let vault = store.connect()?.change(
            || Clock::system().now(),
            |tx| {
                let check = tx.master_key_check()?;
                let vault = Self::new(&match given {
                    Some(key) => key,
                    None if file.exists() => read_key(&file).map_err(unusable)?,
                    None if check.is_none() => generate_key(&file).map_err(|error| unusable(error.to_string()))?,
                    None => return Err(OpenError::MissingMasterKey),
                });
                match check {
                    Some(sealed) => vault.unseal(CHECK, &sealed).map(drop).ok_or(OpenError::WrongMasterKey)?,
                    None => tx.set_master_key_check(&vault.seal(CHECK, ""))?,
                }
                Ok(vault)
            },
        )?;
        Ok((store, vault))
    }

    fn new(key: &MasterKey) -> Self {
        Self(Arc::new(LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &key.0).expect("the key has 32 bytes"))))
    }

    /// The result opens for `owner` alone, so a secret cannot be moved to another row.
    pub fn seal(&self, owner: Seq, secret: &str) -> Vec<u8> {
        let (nonce, mut sealed) = (rand::random::<[u8; NONCE_LEN]>(), secret.as_bytes().to_vec());
        self.0
            .seal_in_place_append_tag(
                Nonce::assume_unique_for_key(nonce),
                Aad::from(owner.0.to_be_bytes()),
                &mut sealed,
            )
            .expect("a secret is far shorter than AES-GCM's limit");
        [&nonce[..], &sealed].concat()
    }

    pub fn unseal(&self, owner: Seq, sealed: &[u8]) -> Option<String> {
        let (nonce, text) = sealed.split_first_chunk()?;
        let (nonce, mut text) = (Nonce::assume_unique_for_key(*nonce), text.to_vec());
        let secret = self.0.open_in_place(nonce, Aad::from(owner.0.to_be_bytes()), &mut text).ok()?;
        str::from_utf8(secret).ok().map(String::from)
    }
}

fn read_key(file: &Path) -> Result<MasterKey, String> {
    let text = std::fs::read_to_string(file).map_err(|error| error.to_string())?;
    text.parse().map_err(|error: InvalidMasterKey| error.to_string())
}

/// The key is whole and on disk before anything is sealed under it.
fn generate_key(file: &Path) -> std::io::Result<MasterKey> {
    let (key, draft) = (MasterKey(rand::random()), file.with_extension("new"));
    let mut output = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
    writeln!(output, "{}", BASE64_STANDARD.encode(key.0))?;
    output.sync_all()?;
    std::fs::rename(&draft, file)?;
    File::open(file.with_file_name("."))?.sync_all()?;
    Ok(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_opens_only_under_its_key_and_for_its_owner() {
        let (vault, other) = (Vault::new(&MasterKey([1; 32])), Vault::new(&MasterKey([2; 32])));
        let sealed = vault.seal(Seq(7), "whsec_x");
        assert_eq!(vault.unseal(Seq(7), &sealed).as_deref(), Some("whsec_x"));
        assert_eq!(vault.unseal(Seq(8), &sealed), None);
        assert_eq!(other.unseal(Seq(7), &sealed), None);
    }
}
