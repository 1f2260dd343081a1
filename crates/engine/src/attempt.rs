//! One attempt: building and sending its request, and what is stored of it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use sealpost_egress::{Egress, FailureKind};
use sealpost_model::{
    Circumstances, DeliveryId, DeliveryKey, DeliveryPolicy, Due, ErrorCode, RESERVED_PREFIX, Reply, Status, TEST_TYPE,
    Timestamp, Verdict,
};
use sealpost_signature::{Format, Message, Wire};
use sealpost_store::{Attempt, Event, Outcome, Pool, Result, Tx};

use crate::Target;
use crate::node::Node;
use crate::schedule::Flight;

/// What attempts have to tell the store.
#[derive(Default)]
pub(crate) struct Reports {
    /// Attempts that have been open for a while, with the version that each started from.
    pub open: Vec<(DeliveryKey, u32)>,
    pub outcomes: Vec<Outcome>,
    /// Attempts that ended without an outcome, with when their deliveries are due.
    pub abandoned: Vec<(DeliveryKey, Timestamp)>,
}

impl Reports {
    pub fn len(&self) -> usize {
        self.open.len() + self.outcomes.len() + self.abandoned.len()
    }

    pub fn append(&mut self, later: &mut Self) {
        self.open.append(&mut later.open);
        self.outcomes.append(&mut later.outcomes);
        self.abandoned.append(&mut later.abandoned);
    }

    pub fn store(&self, tx: &mut Tx<'_>) -> Result<()> {
        // Were this commit repeated, the mark would be made again and the outcome that clears it would not.
        let mut open: BTreeMap<_, _> = self.open.iter().copied().collect();
        for outcome in &self.outcomes {
            open.remove(&outcome.delivery);
        }
        tx.mark_processing(&Vec::from_iter(open))?;
        tx.store_outcomes(&self.outcomes)?;
        tx.unmark_processing(&self.abandoned.iter().map(|(delivery, _)| *delivery).collect::<Vec<_>>())
    }

    /// The deliveries that memory can let go of once this is stored, with when each is next due.
    pub fn released(&self) -> impl Iterator<Item = (DeliveryKey, Option<Timestamp>)> {
        let abandoned = self.abandoned.iter().map(|(delivery, due_at)| (*delivery, Some(*due_at)));
        self.outcomes.iter().map(|outcome| (outcome.delivery, outcome.due_at)).chain(abandoned)
    }
}

pub(crate) struct Sender {
    pub node: Arc<Node>,
    pub queue: Pool,
    pub egress: Egress,
    pub wire: Wire,
    pub policy: DeliveryPolicy,
}

impl Sender {
    /// `None` where the endpoint was withdrawn meanwhile, or the trouble is Sealpost's own: no attempt is spent.
    pub async fn send(&self, flight: Flight, event: Option<Arc<Event>>) -> Option<(Reply, Outcome)> {
        let event = match event {
            Some(event) => event,
            None => Arc::new(self.queue.read(move |tx| tx.events_to_send(&[flight.delivery.event])).await.ok()?.pop()?),
        };
        // Read only now, so that a change whose call has returned is in force.
        let target = self.node.snapshot().target(flight.delivery.endpoint)?.clone();
        let (destination, key) = target.means.as_ref().filter(|_| target.enabled || event.test)?;

        let (started_at, stopwatch) = (self.node.clock.now(), Instant::now());
        let message = Message {
            event_id: event.id.uuid(),
            delivery_id: DeliveryId::of(event.id, target.id.seq).uuid(),
            event_type: &event.event_type,
            workspace: event.workspace.as_deref(),
            accepted_at_unix_seconds: event.created_at.unix_seconds(),
            attempt: flight.queued.attempt_count + 1,
            test: event.test && &*event.event_type != TEST_TYPE,
            data: &event.data,
        };
        let (headers, body) =
            self.wire.request_with_previous(key, target.previous_key(started_at), &message, started_at.unix_seconds());
        let built_in = event.test || event.event_type.starts_with(RESERVED_PREFIX);
        drop(event);
        let exchange = self.egress.post(destination, target.reach(), headers, body.into(), self.policy.timeout).await;

        let (now, duration_ms) = (self.node.clock.now(), stopwatch.elapsed().as_millis() as u32);
        let mut attempt = Attempt { started_at, duration_ms, address: exchange.address, ..Attempt::default() };
        let reply = match exchange.result {
            Ok(answer) => {
                attempt.internal = answer.from_allowed_network;
                attempt.error_detail = advice(answer.status).map(|advice| format!("HTTP {}: {advice}", answer.status));
                attempt.response_excerpt = Some(answer.excerpt).filter(|excerpt| !excerpt.is_empty());
                Reply::answered(answer.status, answer.retry_after.as_deref(), now)
            }
            Err(failure) => {
                let Some(code) = error_code(failure.kind) else {
                    tracing::warn!(cause = failure.detail, "an attempt could not be made, and will be made again");
                    return None;
                };
                attempt.error_detail = Some(failure.detail);
                Reply::NoAnswer(code)
            }
        };
        let outcome = conclude(&self.policy, &target, flight, reply, attempt, now, rand::random());
        let has_moved = || self.node.snapshot().target(target.id.seq).is_some_and(|current| current.url != target.url);
        if outcome.attempt.error_code.is_some() && has_moved() {
            return Some((reply, at_former_url(outcome, flight, now)));
        }
        Some((reply, Outcome { excused: built_in, ..outcome }))
    }
}

/// A failure at a URL that was replaced meanwhile is recorded, and the new one is tried at once.
fn at_former_url(outcome: Outcome, Flight { queued, .. }: Flight, now: Timestamp) -> Outcome {
    let due_at = Some(if queued.due.is_urgent() { queued.due.at } else { now });
    let (status, spent) = (Status::Retrying, queued.spent);
    Outcome { status, due_at, spent, requested: false, gone: false, excused: true, ..outcome }
}

/// The state that `reply` leaves a delivery in. `attempt` gets its number and result here.
pub(crate) fn conclude(
    policy: &DeliveryPolicy,
    target: &Target,
    Flight { delivery, queued, probe, .. }: Flight,
    reply: Reply,
    attempt: Attempt,
    now: Timestamp,
    jitter: f64,
) -> Outcome {
    let given = Circumstances {
        spent: queued.spent,
        made: queued.attempt_count,
        rotating: attempt.started_at < target.grace_until,
        once: queued.once,
        probe,
        retries_client_errors: target.retries_client_errors,
        heeds_gone: target.format == Format::Standard,
    };
    let verdict = policy.judge(reply, given, now, jitter);
    let (status, due_at, spent) = match verdict {
        _ if queued.requested > 1 => (Status::Retrying, Some(Due::MANUAL_RETRY), queued.spent),
        Verdict::Succeeded => (Status::Succeeded, None, queued.spent),
        Verdict::Retry { at, spent } => (Status::Retrying, Some(at), spent),
        Verdict::Failed | Verdict::Gone => (Status::Failed, None, queued.spent + 1),
    };
    let number = queued.attempt_count + 1;
    let attempt = Attempt { number, response_status: reply.status(), error_code: reply.error_code(), ..attempt };
    let delay = (number == 1 && !queued.due.is_urgent()).then(|| attempt.started_at.since(queued.due.at));
    let (requested, gone) = (queued.requested > 0, verdict == Verdict::Gone);
    Outcome {
        delivery,
        version: queued.version,
        status,
        due_at,
        spent,
        attempt,
        requested,
        gone,
        excused: false,
        delay,
    }
}

fn error_code(kind: FailureKind) -> Option<ErrorCode> {
    Some(match kind {
        FailureKind::Timeout => ErrorCode::Timeout,
        FailureKind::Dns => ErrorCode::Dns,
        FailureKind::Connect => ErrorCode::Connect,
        FailureKind::Reset => ErrorCode::Reset,
        FailureKind::Tls => ErrorCode::Tls,
        FailureKind::Protocol => ErrorCode::Protocol,
        FailureKind::DestinationRefused => ErrorCode::DestinationRefused,
        FailureKind::Local => return None,
    })
}

fn advice(status: u16) -> Option<&'static str> {
    Some(match status {
        200..300 => return None,
        300..400 => "redirects are never followed. Set the endpoint's URL to the final one.",
        401 | 403 => "the receiver refused the request. Check its secret, and any firewall or sign-in in front of it.",
        404 | 405 => "nothing takes a POST there. Check the URL's path.",
        410 => "the receiver says that this URL is gone for good.",
        413 => "the body is too large for the receiver. Raise its limit to 1 MiB.",
        429 => "the receiver is limiting requests. Raise its limit, or have it answer first and work afterwards.",
        400..500 => "the receiver rejected the request. Check its log, and that it verifies the raw body.",
        502..=504 => "the receiver is down or overloaded. Check that it is running behind its proxy.",
        _ => "the receiver failed to handle the request. Check its log.",
    })
}
