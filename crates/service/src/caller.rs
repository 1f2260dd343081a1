//! Who is calling, and what they may do.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use sealpost_engine::Credential;
use sealpost_model::Permission;

use crate::{Code, Error, Result, Service, fields, keys};

#[derive(Clone)]
pub struct Caller {
    pub(crate) credential: Arc<Credential>,
    /// For the audit trail.
    pub address: Option<IpAddr>,
}

impl Service {
    /// Sees every change committed before the call, so that a key revoked anywhere is refused here.
    pub async fn authenticate(&self, key: Option<&str>) -> Result<Caller> {
        let key =
            key.ok_or_else(|| Error::new(Code::Unauthorized, "Send an API key as `Authorization: Bearer KEY`."))?;
        self.engine.refresh().await?;
        self.recognise(key).ok_or_else(bad_key)
    }

    /// Reads nothing where the key is known to allow publishing: the transaction that stores events checks it again.
    pub async fn authenticate_publisher(&self, key: Option<&str>) -> Result<Caller> {
        let known = key.and_then(|key| self.recognise(key)).filter(|caller| caller.may(Permission::Publish));
        let caller = match known {
            Some(caller) => caller,
            None => Box::pin(self.authenticate(key)).await?,
        };
        caller.require(Permission::Publish)?;
        Ok(caller)
    }

    /// Metrics matter most while the store is away, so the keys that this node knows then still serve.
    pub async fn metrics(&self, key: Option<&str>) -> Result<String> {
        let _ = self.engine.refresh().await;
        let caller = key.and_then(|key| self.recognise(key)).ok_or_else(bad_key)?;
        caller.require(Permission::Metrics).and_then(|()| caller.require_instance())?;
        Ok(self.engine.metrics().await)
    }

    fn recognise(&self, key: &str) -> Option<Caller> {
        let credential = self.engine.snapshot().credential(&keys::hash(key))?.clone();
        if credential.key.expires_at.is_some_and(|expiry| expiry <= self.engine.now()) {
            return None;
        }
        credential.used.store(true, Ordering::Relaxed);
        Some(Caller { credential, address: None })
    }
}

pub(crate) fn bad_key() -> Error {
    Error::new(Code::Unauthorized, "The API key is unknown, expired or revoked. Make one with `sealpost key create`.")
}

impl Caller {
    /// The one workspace that the caller is bound to, if any.
    pub(crate) fn workspace(&self) -> Option<&str> {
        self.credential.key.workspace.as_deref()
    }

    pub(crate) fn may(&self, permission: Permission) -> bool {
        self.credential.key.scopes.allow(permission)
    }

    pub(crate) fn require(&self, permission: Permission) -> Result<()> {
        if self.may(permission) {
            return Ok(());
        }
        Err(Error::new(Code::Forbidden, format!("This needs an API key with the scope `{permission}`.")))
    }

    pub(crate) fn require_instance(&self) -> Result<()> {
        self.workspace().map_or(Ok(()), |_| Err(instance_only()))
    }

    /// Whether the caller may know of what belongs to this workspace, or with `None` to the instance.
    pub(crate) fn sees(&self, owner: Option<&str>) -> bool {
        self.workspace().is_none_or(|own| owner == Some(own))
    }

    /// The workspace that a request is about: the one it names, or else the caller's own.
    pub(crate) fn narrow(&self, named: Option<String>) -> Result<Option<String>> {
        let Some(named) = named else { return Ok(self.workspace().map(String::from)) };
        fields::name("workspace", &named)?;
        if self.sees(Some(&named)) { Ok(Some(named)) } else { Err(unknown_workspace()) }
    }
}

pub(crate) fn instance_only() -> Error {
    Error::new(Code::Forbidden, "This concerns the whole instance. Use a key that is not bound to a workspace.")
}

pub(crate) fn unknown_workspace() -> Error {
    Error::in_field(
        Code::NotFound,
        "workspace",
        "there is no such workspace. Create it with PUT /api/v1/workspaces/{id}.",
    )
}
