use std::net::IpAddr;

use sealpost_model::{DeliveryKey, ErrorCode, Timestamp};

use crate::{Outcome, Result, Tx};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Attempt {
    pub number: u32,
    pub started_at: Timestamp,
    pub duration_ms: u32,
    pub address: Option<IpAddr>,
    pub response_status: Option<u16>,
    pub error_code: Option<ErrorCode>,
    pub error_detail: Option<String>,
    pub response_excerpt: Option<Vec<u8>>,
    /// The answer came from an allowed network.
    pub internal: bool,
}

impl Attempt {
    pub fn ended_at(&self) -> Timestamp {
        Timestamp(self.started_at.0 + i64::from(self.duration_ms))
    }
}

fn octets(address: IpAddr) -> Vec<u8> {
    match address {
        IpAddr::V4(address) => address.octets().into(),
        IpAddr::V6(address) => address.octets().into(),
    }
}

fn address(octets: Vec<u8>) -> Option<IpAddr> {
    <[u8; 4]>::try_from(&*octets).map(IpAddr::from).or_else(|_| <[u8; 16]>::try_from(&*octets).map(IpAddr::from)).ok()
}

impl Tx<'_> {
    pub fn attempts(&mut self, delivery: DeliveryKey) -> Result<Vec<Attempt>> {
        self.all(
            "SELECT number, started_at, duration_ms, address, response_status, error_code, error_detail,
                 response_excerpt, internal
             FROM attempts WHERE event = ?1 AND endpoint = ?2 ORDER BY number",
            &values![delivery.event, delivery.endpoint],
            |row| {
                Ok(Attempt {
                    number: row.take()?,
                    started_at: row.take()?,
                    duration_ms: row.take()?,
                    address: row.take::<Option<_>>()?.and_then(address),
                    response_status: row.take()?,
                    error_code: row.take()?,
                    error_detail: row.take()?,
                    response_excerpt: row.take()?,
                    internal: row.take()?,
                })
            },
        )
    }

    pub(crate) fn insert_attempts(&mut self, outcomes: &[Outcome]) -> Result<()> {
        let addresses: Vec<_> = outcomes.iter().map(|outcome| outcome.attempt.address.map(octets)).collect();
        self.execute_each(
            "INSERT INTO attempts (event, endpoint, number, started_at, duration_ms, address, response_status,
                 error_code, error_detail, response_excerpt, internal)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT DO NOTHING",
            outcomes.iter().zip(&addresses).map(|(Outcome { delivery, attempt, .. }, address)| {
                values![
                    delivery.event,
                    delivery.endpoint,
                    attempt.number,
                    attempt.started_at,
                    attempt.duration_ms,
                    address.as_deref(),
                    attempt.response_status,
                    attempt.error_code,
                    attempt.error_detail.as_ref(),
                    attempt.response_excerpt.as_deref(),
                    attempt.internal,
                ]
            }),
        )?;
        // The event or the whole workspace may have been erased while the attempt was open.
        let with_text = outcomes.iter().filter(|outcome| outcome.attempt.response_excerpt.is_some());
        self.execute_each(
            "UPDATE attempts SET response_excerpt = NULL WHERE event = ?1 AND endpoint = ?2 AND number = ?3
                 AND NOT EXISTS (SELECT 1 FROM events e, deliveries d
                                 WHERE e.seq = ?1 AND length(e.data) > 0 AND d.event = ?1 AND d.endpoint = ?2)",
            with_text
                .map(|Outcome { delivery, attempt, .. }| values![delivery.event, delivery.endpoint, attempt.number]),
        )
    }
}
