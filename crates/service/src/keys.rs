//! API keys. These work on the store directly, whether or not a server runs.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ring::digest::{SHA256, digest};
use sealpost_engine::Clock;
use sealpost_model::{Scopes, Timestamp, limits};
use sealpost_store::{ApiKey, Store};
use serde_json::json;

use crate::audit::Record;
use crate::caller::unknown_workspace;
use crate::{Code, Error, Result, fields};

/// Keys are hashed without stretching, so one that is given must be too long to guess.
const GIVEN_KEY_CHARS: std::ops::RangeInclusive<usize> = 24..=256;

pub struct NewKey {
    pub name: String,
    pub scopes: Scopes,
    pub workspace: Option<String>,
    pub expires_at: Option<Timestamp>,
    /// Generated unless given.
    pub key: Option<String>,
    pub if_absent: bool,
}

pub(crate) fn hash(key: &str) -> [u8; 32] {
    digest(&SHA256, key.as_bytes()).as_ref().try_into().expect("SHA-256 gives 32 bytes")
}

/// Returns the key, or `None` where `if_absent` found the name taken.
pub fn create(store: &Store, new: NewKey) -> Result<Option<String>> {
    let NewKey { name, scopes, workspace, expires_at, key, if_absent } = new;
    fields::filled_line("name", &name, limits::NAME_CHARS)?;
    let key = key.unwrap_or_else(|| format!("sp_{}", BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>())));
    if !GIVEN_KEY_CHARS.contains(&key.len()) || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        let (least, most) = GIVEN_KEY_CHARS.into_inner();
        return Err(Error::invalid("key", format!("use {least} to {most} ASCII characters, without spaces.")));
    }
    store.connect()?.change(
        || Clock::system().now(),
        |tx| {
            if tx.api_key(&name)?.is_some() {
                let taken =
                    Error::in_field(Code::Conflict, "name", "a key has this name. Revoke it, or choose another.");
                return if if_absent { Ok(None) } else { Err(taken) };
            }
            if tx.api_key_exists(&hash(&key))? {
                return Err(Error::in_field(Code::Conflict, "key", "this key exists under another name."));
            }
            if expires_at.is_some_and(|expiry| expiry <= tx.now) {
                return Err(Error::invalid("expires_at", "give a time that is still to come."));
            }
            if let Some(id) = &workspace {
                tx.workspace(id)?.filter(|found| found.deleted_at.is_none()).ok_or_else(unknown_workspace)?;
            }
            let details = json!({"scopes": scopes.to_string(), "expires_at": expires_at});
            Record::by_command("api_key.created", workspace.as_deref(), &name).with(details).save(tx)?;
            let created_at = tx.now;
            tx.insert_api_key(&ApiKey {
                name,
                hash: hash(&key),
                scopes,
                workspace,
                created_at,
                expires_at,
                last_used_at: None,
            })?;
            Ok(Some(key))
        },
    )
}

pub fn revoke(store: &Store, name: &str) -> Result<()> {
    store.connect()?.change(
        || Clock::system().now(),
        |tx| {
            let key = tx
                .api_key(name)?
                .ok_or_else(|| Error::new(Code::NotFound, format!("There is no API key named {name:?}.")))?;
            Record::by_command("api_key.revoked", key.workspace.as_deref(), name).save(tx)?;
            Ok(tx.delete_api_key(name)?)
        },
    )
}
