//! An event's data: the one way to read it back, and erasing it.

use sealpost_engine::Work;
use sealpost_model::{EventId, Right, Seq, limits};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::caller::unknown_workspace;
use crate::{Caller, Code, Error, Result, Service, events, fields};

/// Events erased in one transaction.
const SLICE_EVENTS: usize = 500;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewErasure {
    pub workspace: String,
    pub tag: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Erasure {
    /// How many events have the tag. None of them has data any more.
    pub events: usize,
}

pub(crate) fn erased() -> Error {
    Error::new(Code::Erased, "This event's data has been erased. Publish a new event to send it again.")
}

impl Service {
    /// Byte for byte as it was published.
    pub async fn event_data(&self, caller: &Caller, id: EventId) -> Result<Vec<u8>> {
        if !self.config.show_payloads {
            return Err(Error::new(
                Code::Forbidden,
                "This server shows no stored data: SEALPOST_SHOW_PAYLOADS is off.",
            ));
        }
        caller.require(Right::Manage)?;
        let caller = caller.clone();
        self.engine
            .change(move |work| {
                let event = events::find(work.tx, &caller, id)?;
                caller.require_in(Right::Manage, events::owner(&event))?;
                let data = work.tx.events_to_send(&[id.seq])?.pop().ok_or_else(erased)?.data;
                caller.did("event.data_viewed", events::owner(&event), id).save(work.tx).map(|()| data)
            })
            .await
    }

    pub async fn erase_event(&self, caller: &Caller, id: EventId) -> Result<()> {
        caller.require(Right::Manage)?;
        let caller = caller.clone();
        self.engine
            .change(move |work| {
                let event = events::find(work.tx, &caller, id)?;
                caller.require_in(Right::Manage, events::owner(&event))?;
                work.tx.erase_events(&[id.seq])?;
                caller.did("event.erased", events::owner(&event), id).save(work.tx)
            })
            .await
    }

    /// Returns once all are erased. If it is cut short, making it again finishes it.
    pub async fn erase_tag(&self, caller: &Caller, NewErasure { workspace, tag }: NewErasure) -> Result<Erasure> {
        caller.narrow(Right::Manage, Some(workspace.clone()))?;
        fields::filled_line("tag", &tag, limits::TAG_CHARS)?;
        let (mut after, mut events) = (Seq(0), 0);
        loop {
            // Other workspaces may have the tag on any number of events, which publishing must not wait for.
            let (owner, wanted) = (workspace.clone(), tag.clone());
            let found = self.engine.read(move |tx| tx.tagged_events(&owner, &wanted, after, SLICE_EVENTS)).await?;
            let visible = found.iter().filter(|(_, instance_scope)| !instance_scope || caller.sees(None));
            let visible: Vec<_> = visible.map(|(seq, _)| *seq).collect();
            events += visible.len();
            if after == Seq(0) || !visible.is_empty() {
                let (caller, workspace) = (caller.clone(), workspace.clone());
                let details = json!({"tag": tag, "events": visible.len()});
                let erase = move |work: &mut Work<'_, '_, '_>| {
                    work.snapshot().workspace(&workspace).ok_or_else(unknown_workspace)?;
                    work.tx.erase_events(&visible)?;
                    caller.did("tag.erased", Some(&workspace), &workspace).with(details).save(work.tx)
                };
                self.engine.slice(erase).await?;
            }
            let Some(&(last, _)) = found.last() else { return Ok(Erasure { events }) };
            after = last;
        }
    }
}
