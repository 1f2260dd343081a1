use sealpost_egress::{Destination, Reach};
use sealpost_model::{EndpointId, Pattern, Scope, Timestamp};
use sealpost_signature::{Format, SigningKey};
use sealpost_store::Endpoint;

use crate::Vault;

/// An endpoint, prepared for routing and sending.
pub struct Target {
    pub id: EndpointId,
    pub workspace: Option<String>,
    pub enabled: bool,
    pub event_types: Vec<String>,
    pub(crate) url: String,
    pub(crate) format: Format,
    pub(crate) retries_client_errors: bool,
    /// `None` where the stored URL or secret cannot be read. Its deliveries then wait, and others' go on.
    pub(crate) means: Option<(Destination, SigningKey)>,
    /// The key before the last rotation, and until when it signs too.
    previous: Option<Box<(SigningKey, Timestamp)>>,
    pub(crate) grace_until: Timestamp,
}

impl Target {
    pub(crate) fn new(endpoint: Endpoint, vault: &Vault) -> Self {
        let key = |sealed: &Vec<u8>| SigningKey::new(endpoint.format, &vault.unseal(endpoint.id.seq, sealed)?).ok();
        let means = Destination::parse(&endpoint.url).ok().zip(key(&endpoint.sealed_secret));
        let previous =
            endpoint.sealed_previous.as_ref().and_then(key).map(|key| Box::new((key, endpoint.overlap_until)));
        if means.is_none() {
            tracing::error!(endpoint = %endpoint.id, "its stored URL or secret cannot be read; its deliveries wait");
        }
        Self {
            id: endpoint.id,
            workspace: endpoint.workspace,
            enabled: endpoint.enabled,
            event_types: endpoint.event_types,
            url: endpoint.url,
            format: endpoint.format,
            retries_client_errors: endpoint.retry_client_errors.unwrap_or(endpoint.format != Format::Compact),
            means,
            previous,
            grace_until: endpoint.grace_until,
        }
    }

    pub(crate) fn previous_key(&self, now: Timestamp) -> Option<&SigningKey> {
        self.previous.as_deref().filter(|(_, until)| now < *until).map(|(key, _)| key)
    }

    pub fn subscribes_to(&self, event_type: &str) -> bool {
        self.event_types.iter().any(|pattern| Pattern::new(pattern).matches(event_type))
    }

    pub fn scope(&self) -> Scope {
        Scope::of_owner(self.workspace.as_deref())
    }

    pub(crate) fn reach(&self) -> Reach {
        if self.workspace.is_some() { Reach::Workspace } else { Reach::Instance }
    }
}
