//! What happened: lists and details of events, deliveries and attempts.

mod attempts;
mod deliveries;
mod density;
mod events;

pub use attempts::Attempt;
pub use deliveries::{Delivery, DeliveryFilter, DeliveryRow};
pub use events::{EventFilter, EventSummary};
use sealpost_model::{Seq, Timestamp};

use crate::sql::Conditions;
use crate::{Result, Tx};

/// Times of acceptance from `since`, and before `until`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Period {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Tx<'_> {
    /// An event's number is never behind its time, so a period is a range of keys and needs no index of its own.
    pub(crate) fn narrow_to(
        &mut self,
        period: Period,
        seq: &str,
        created_at: &str,
        conditions: &mut Conditions<'_>,
    ) -> Result<()> {
        if let Some(since) = period.since {
            conditions.and(&format!("{seq} >= ? AND {created_at} >= ?"), values![Seq::first_at(since), since]);
        }
        if let Some(until) = period.until {
            let beyond = Seq::first_at(Timestamp(until.0 + self.head()?.clock_lead_ms));
            conditions.and(&format!("{seq} < ? AND {created_at} < ?"), values![beyond, until]);
        }
        Ok(())
    }
}
