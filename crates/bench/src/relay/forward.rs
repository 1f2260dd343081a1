//! The relay's delivery: a lane for each endpoint, which signs and sends.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use bytes::Bytes;
use parking_lot::{Mutex, RwLock};
use sealpost_egress::{Config, Destination, Egress, Policy, Reach};
use sealpost_signature::{Format, Message, SigningKey, Wire, generate_secret};
use tokio::sync::Semaphore;
use uuid::Uuid;

/// Sealpost's default for one endpoint.
const MAX_IN_FLIGHT_PER_ENDPOINT: usize = 32;
/// With no store to queue in, publishers wait once this many events are unfinished. It is Sealpost's default for the
/// attempts in flight on a node, so slow endpoints hold both to the same rate.
const MAX_HELD_EVENTS: usize = 2048;
const MAX_CONNECTIONS: usize = 2 * MAX_HELD_EVENTS;
const TIMEOUT: Duration = Duration::from_secs(10);

pub struct Forwarder {
    wire: Wire,
    egress: Egress,
    lanes_by_workspace: RwLock<foldhash::HashMap<String, Vec<Arc<Lane>>>>,
    room: Semaphore,
}

/// Holds one reserved place until its last delivery has finished.
pub struct Event {
    forwarder: &'static Forwarder,
    id: Uuid,
    workspace: String,
    event_type: String,
    accepted_at_unix_seconds: i64,
    data: Bytes,
}

struct Lane {
    destination: Destination,
    key: SigningKey,
    queue: Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    in_flight: usize,
    waiting: VecDeque<Arc<Event>>,
}

impl Forwarder {
    pub fn new(ca_file: Option<PathBuf>) -> Result<Self> {
        let policy = Policy { allowed_networks: vec!["127.0.0.1/32".parse()?], ..Policy::default() };
        let config = Config { policy, dns_servers: Vec::new(), ca_file, proxy: None, max_connections: MAX_CONNECTIONS };
        Ok(Self {
            wire: Wire::new(&"Sealpost".parse()?, "1.0")?,
            egress: Egress::new(config)?,
            lanes_by_workspace: RwLock::default(),
            room: Semaphore::new(MAX_HELD_EVENTS),
        })
    }

    pub fn add_endpoint(&self, workspace: String, url: &str) -> Result<()> {
        let key = SigningKey::new(Format::Standard, &generate_secret())?;
        let lane = Lane { destination: Destination::parse(url)?, key, queue: Mutex::default() };
        self.lanes_by_workspace.write().entry(workspace).or_default().push(Arc::new(lane));
        Ok(())
    }

    /// Waits for a place for each of so many events, which the caller must then make.
    pub async fn reserve(&self, events: usize) -> Result<()> {
        ensure!(events <= MAX_HELD_EVENTS, "a batch holds at most {MAX_HELD_EVENTS} events");
        self.room.acquire_many(events as u32).await?.forget();
        Ok(())
    }

    /// Hands the event to its workspace's lanes, and counts them.
    pub fn forward(&'static self, event: Event) -> usize {
        let event = Arc::new(event);
        let lanes_by_workspace = self.lanes_by_workspace.read();
        let lanes = lanes_by_workspace.get(&event.workspace).map_or(&[][..], Vec::as_slice);
        for lane in lanes {
            let mut queue = lane.queue.lock();
            if queue.in_flight < MAX_IN_FLIGHT_PER_ENDPOINT {
                queue.in_flight += 1;
                drop(queue);
                tokio::spawn(self.drain(lane.clone(), event.clone()));
            } else {
                queue.waiting.push_back(event.clone());
            }
        }
        lanes.len()
    }

    /// Sends `event`, then whatever waits in the lane.
    async fn drain(&self, lane: Arc<Lane>, mut event: Arc<Event>) {
        loop {
            let (headers, body) = self.wire.request(&lane.key, &event.message(), unix_seconds());
            let exchange = self.egress.post(&lane.destination, Reach::Workspace, headers, body.into(), TIMEOUT).await;
            if let Err(failure) = exchange.result {
                eprintln!("A delivery is lost: {}", failure.detail);
            }
            drop(event);
            let mut queue = lane.queue.lock();
            let Some(next) = queue.waiting.pop_front() else {
                queue.in_flight -= 1;
                return;
            };
            event = next;
        }
    }
}

impl Event {
    pub fn new(forwarder: &'static Forwarder, id: Uuid, workspace: String, event_type: String, data: Bytes) -> Self {
        Self { forwarder, id, workspace, event_type, accepted_at_unix_seconds: unix_seconds(), data }
    }

    fn message(&self) -> Message<'_> {
        Message {
            event_id: self.id,
            // The standard format does not show it.
            delivery_id: Uuid::nil(),
            event_type: &self.event_type,
            workspace: Some(&self.workspace),
            accepted_at_unix_seconds: self.accepted_at_unix_seconds,
            attempt: 1,
            test: false,
            data: &self.data,
        }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        self.forwarder.room.add_permits(1);
    }
}

fn unix_seconds() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs() as i64)
}
