//! The last day at a glance.

use sealpost_model::{DisabledReason, Right, Timestamp};
use sealpost_store::Totals;

use crate::endpoints::{Endpoint, with_health};
use crate::{Caller, Result, Service};

const ATTENTION_ENDPOINTS: usize = 20;

#[derive(Debug, Default)]
pub struct OverviewQuery {
    /// `None` takes in every endpoint.
    pub workspace: Option<String>,
}

pub struct Overview {
    /// This hour and the 23 before, the oldest first.
    pub hours: Vec<Hour>,
    /// Endpoints whose last attempt failed, the longest failing first.
    pub attention: Vec<Endpoint>,
}

#[derive(Debug, Clone, Copy)]
pub struct Hour {
    pub start: Timestamp,
    pub attempts: i64,
    pub failures: i64,
    /// The mean time from when a delivery was due to its first attempt.
    pub delay_ms: Option<f64>,
}

impl Service {
    pub async fn overview(&self, caller: &Caller, query: OverviewQuery) -> Result<Overview> {
        let workspace = caller.narrow(Right::ReadOutcomes, query.workspace)?;
        let (caller, now) = (caller.clone(), self.engine.now());
        self.engine
            .read(move |tx| {
                let own = workspace.as_deref().map(|id| tx.endpoints_of(id)).transpose()?;
                let hour = |(start, sum): (Timestamp, Totals)| Hour {
                    start,
                    attempts: sum.attempts,
                    failures: sum.attempts - sum.successes,
                    delay_ms: (sum.first_attempts > 0).then(|| sum.delay_ms as f64 / sum.first_attempts as f64),
                };
                let hours = tx.totals_by_hour(own.as_deref(), now)?.into_iter().map(hour).collect();

                let mut troubled = if let Some(own) = own { tx.health_of(own)? } else { tx.all_health()? };
                troubled.retain(|(_, health)| {
                    health.since.is_some() && caller.can(Right::ReadWebhooks, workspace.as_deref())
                });
                troubled.sort_unstable_by_key(|(seq, health)| (health.since, *seq));
                let mut endpoints = Vec::new();
                for (seq, _) in troubled {
                    // Whoever disabled one by hand knows of it.
                    let known = |it: &sealpost_store::Endpoint| {
                        !it.enabled && matches!(it.disabled, Some((DisabledReason::Manual, _)))
                    };
                    endpoints.extend(tx.endpoint(seq)?.filter(|it| it.deleted_at.is_none() && !known(it)));
                    if endpoints.len() == ATTENTION_ENDPOINTS {
                        break;
                    }
                }
                Ok(Overview { hours, attention: with_health(tx, &caller, endpoints, true, now)? })
            })
            .await
    }
}
