//! API keys.

use sealpost_engine::Clock;
use sealpost_model::{Permission, Right, Scopes, Timestamp, limits};
use sealpost_store::{self as store, Store, WriteTx};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ListQuery, tokens};
use crate::audit::Record;
use crate::caller::unknown_workspace;
use crate::{Caller, Code, Error, Page, Result, Service, fields};

/// Keys are hashed without stretching, so one that is given must be too long to guess.
const GIVEN_KEY_CHARS: std::ops::RangeInclusive<usize> = 24..=256;

#[derive(Debug, Serialize, ToSchema)]
pub struct ApiKey {
    pub name: String,
    pub scopes: Vec<Permission>,
    #[schema(required)]
    pub workspace: Option<String>,
    pub created_at: Timestamp,
    #[schema(required)]
    pub expires_at: Option<Timestamp>,
    /// To within `WEBHOOK_SWEEP_SECONDS`.
    #[schema(required)]
    pub last_used_at: Option<Timestamp>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewApiKey {
    #[schema(min_length = 1, max_length = 120)]
    pub name: String,
    /// The default is `publish` alone.
    pub scopes: Option<Vec<Permission>>,
    /// Binds it to one workspace.
    pub workspace: Option<String>,
    pub expires_at: Option<Timestamp>,
}

#[derive(Serialize, ToSchema)]
pub struct CreatedApiKey {
    #[serde(flatten)]
    pub api_key: ApiKey,
    /// Shown this once.
    pub key: String,
}

/// As the command line asks for one.
pub struct NewKey {
    pub name: String,
    pub scopes: Scopes,
    pub workspace: Option<String>,
    pub expires_at: Option<Timestamp>,
    /// Generated unless given.
    pub key: Option<String>,
    pub if_absent: bool,
}

impl From<store::ApiKey> for ApiKey {
    fn from(
        store::ApiKey { name, scopes, workspace, created_at, expires_at, last_used_at, .. }: store::ApiKey,
    ) -> Self {
        Self { name, scopes: scopes.named().collect(), workspace, created_at, expires_at, last_used_at }
    }
}

/// On the store directly. Returns the key, or `None` where `if_absent` found the name taken.
pub fn create(store: &Store, new: NewKey) -> Result<Option<String>> {
    store.connect()?.change(
        || Clock::system().now(),
        |tx| {
            fields::filled_line("name", &new.name, limits::NAME_CHARS)?;
            if new.if_absent && tx.api_key(&new.name)?.is_some() {
                return Ok(None);
            }
            insert(tx, Record::by_command("", new.workspace.as_deref(), ""), new).map(|created| Some(created.key))
        },
    )
}

/// On the store directly.
pub fn revoke(store: &Store, name: &str) -> Result<()> {
    store
        .connect()?
        .change(|| Clock::system().now(), |tx| delete(tx, name, |workspace| Record::by_command("", workspace, "")))
}

fn insert(tx: &mut WriteTx<'_, '_>, creator: Record, new: NewKey) -> Result<CreatedApiKey> {
    let NewKey { name, scopes, workspace, expires_at, key, .. } = new;
    let key = key.unwrap_or_else(|| format!("sp_{}", tokens::generate()));
    if !GIVEN_KEY_CHARS.contains(&key.len()) || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        let (least, most) = GIVEN_KEY_CHARS.into_inner();
        return Err(Error::invalid("key", format!("use {least} to {most} ASCII characters, without spaces.")));
    }
    if tx.api_key(&name)?.is_some() {
        return Err(Error::in_field(Code::Conflict, "name", "a key has this name. Revoke it, or choose another."));
    }
    let hash = tokens::hash(&key);
    if tx.api_key_exists(&hash)? {
        return Err(Error::in_field(Code::Conflict, "key", "this key exists under another name."));
    }
    if expires_at.is_some_and(|expiry| expiry <= tx.now) {
        return Err(Error::invalid("expires_at", "give a time that is still to come."));
    }
    if let Some(id) = &workspace {
        fields::name("workspace", id)?;
        tx.workspace(id)?.filter(|found| found.deleted_at.is_none()).ok_or_else(unknown_workspace)?;
    }
    let stored = store::ApiKey { name, hash, scopes, workspace, created_at: tx.now, expires_at, last_used_at: None };
    tx.insert_api_key(&stored)?;
    let api_key = ApiKey::from(stored);
    creator.about("api_key.created", &api_key.name).with(&api_key).save(tx)?;
    Ok(CreatedApiKey { api_key, key })
}

fn delete(tx: &mut WriteTx<'_, '_>, name: &str, revoker: impl FnOnce(Option<&str>) -> Record) -> Result<()> {
    fields::filled_line("name", name, limits::NAME_CHARS)?;
    let key =
        tx.api_key(name)?.ok_or_else(|| Error::new(Code::NotFound, format!("There is no API key named {name:?}.")))?;
    tx.delete_api_key(name)?;
    revoker(key.workspace.as_deref()).about("api_key.revoked", name).changing(Some(ApiKey::from(key)), None).save(tx)
}

impl Service {
    pub async fn api_keys(&self, caller: &Caller, query: ListQuery) -> Result<Page<ApiKey>> {
        caller.require_in(Right::ManageUsers, None)?;
        let keys = self.engine.read(|tx| tx.api_keys()).await?;
        Ok(query.page_of("name", keys, |key| &key.name)?.map(ApiKey::from))
    }

    pub async fn create_api_key(&self, caller: &Caller, new: NewApiKey) -> Result<CreatedApiKey> {
        caller.require_in(Right::ManageUsers, None)?;
        let NewApiKey { name, scopes, workspace, expires_at } = new;
        fields::filled_line("name", &name, limits::NAME_CHARS)?;
        if scopes.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::invalid("scopes", "give at least one."));
        }
        let (scopes, creator) =
            (scopes.map(Scopes::from_iter).unwrap_or_default(), caller.did("", workspace.as_deref(), ""));
        let new = NewKey { name, scopes, workspace, expires_at, key: None, if_absent: false };
        self.engine.change(move |work| insert(work.tx, creator, new)).await
    }

    /// The portal sessions that it made end with it.
    pub async fn revoke_api_key(&self, caller: &Caller, name: String) -> Result<()> {
        caller.require_in(Right::ManageUsers, None)?;
        let caller = caller.clone();
        self.engine.change(move |work| delete(work.tx, &name, |workspace| caller.did("", workspace, ""))).await
    }
}
