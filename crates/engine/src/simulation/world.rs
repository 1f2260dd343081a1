//! What the servers share: time, chance, the store and the receivers.

use std::collections::BTreeMap;
use std::fmt::Arguments;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use sealpost_model::{DeliveryPolicy, Seq, Timestamp};
use sealpost_store::{Connection, Error, Location, Result};
use tempfile::TempDir;

use super::ledger::Ledger;
use super::receiver::Receiver;
use super::scenario::Action;
use super::server::Task;
use crate::{Clock, Vault};

pub const START: Timestamp = Timestamp(1_800_000_000_000);

pub enum Step {
    Action(Action),
    /// For the server with this number.
    Task(usize, Task),
    Audit,
}

pub struct World {
    pub rng: SmallRng,
    pub policy: DeliveryPolicy,
    pub vault: Vault,
    /// Straight to the store, past every fault.
    pub connection: Connection,
    pub away_until: Timestamp,
    /// How likely the answer to a commit is to be lost.
    pub loss: f64,
    pub receivers: BTreeMap<Seq, Receiver>,
    pub ledger: Ledger,
    pub trace: Vec<String>,
    verbose: bool,
    now_ms: Arc<AtomicI64>,
    started: Instant,
    /// By time, and then by lot.
    agenda: BTreeMap<(Timestamp, u64), Step>,
    _directory: TempDir,
}

impl World {
    pub fn new(seed: u64, faultless: bool, verbose: bool) -> Self {
        let memory = Path::new("/dev/shm");
        let directory = if memory.is_dir() { TempDir::new_in(memory) } else { TempDir::new() }.unwrap();
        let (store, vault) = Vault::open(&Location::Sqlite(directory.path().into()), None).unwrap();
        let mut rng = SmallRng::seed_from_u64(seed);
        let mut one_of = |choices: &[u32]| *choices.choose(&mut rng).unwrap();
        // Limits this low are reached all the time.
        let policy = DeliveryPolicy {
            timeout: Duration::from_secs(1),
            concurrency: one_of(&[1, 2, 4, 16]),
            per_endpoint_concurrency: one_of(&[1, 2, 4]),
            max_attempts: one_of(&[2, 3, 4]),
            retry_base: Duration::from_secs(1),
            retry_max: Duration::from_secs(5),
            breaker_failures: one_of(&[0, 3]),
        };
        Self {
            rng,
            ledger: Ledger::new(policy.clone(), faultless),
            policy,
            vault,
            connection: store.connect().unwrap(),
            away_until: START,
            loss: 0.0,
            receivers: BTreeMap::new(),
            trace: Vec::new(),
            verbose,
            now_ms: Arc::new(AtomicI64::new(START.0)),
            started: Instant::now(),
            agenda: BTreeMap::new(),
            _directory: directory,
        }
    }

    pub fn now(&self) -> Timestamp {
        Timestamp(self.now_ms.load(Ordering::Relaxed))
    }

    pub fn instant(&self) -> Instant {
        self.started + self.now().since(START)
    }

    pub fn clock(&self) -> Clock {
        let now_ms = self.now_ms.clone();
        Clock::new(move || Timestamp(now_ms.load(Ordering::Relaxed)))
    }

    /// Some time within the next `most_ms`.
    pub fn within(&mut self, most_ms: u64) -> Timestamp {
        self.now() + Duration::from_millis(self.rng.random_range(0..=most_ms))
    }

    /// When a message arrives or a thread gets to run: mostly soon, and now and then after much else.
    pub fn soon(&mut self) -> Timestamp {
        let most_ms = if self.rng.random_bool(0.15) { 400 } else { 4 };
        self.within(most_ms)
    }

    pub fn plan(&mut self, at: Timestamp, step: Step) {
        self.agenda.insert((at.max(self.now()), self.rng.random()), step);
    }

    /// Moves the clock on to the next step.
    pub fn advance(&mut self) -> Step {
        let ((at, _), step) = self.agenda.pop_first().expect("an audit is always planned");
        self.set_time(at);
        step
    }

    pub fn set_time(&mut self, at: Timestamp) {
        self.now_ms.store(at.0, Ordering::Relaxed);
    }

    pub fn has_actions_planned(&self) -> bool {
        self.agenda.values().any(|step| matches!(step, Step::Action(_)))
    }

    pub fn store_is_away(&self) -> bool {
        self.now() < self.away_until
    }

    /// A server's call to the store. `None` is a failure, after which it may or may not have been committed.
    pub fn call<T>(&mut self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Option<T> {
        if self.store_is_away() {
            return None;
        }
        let lost = self.rng.random_bool(self.loss);
        self.connection.lose_answers(lost);
        let result = work(&mut self.connection);
        self.connection.lose_answers(false);
        match result {
            Err(Error::Database(_)) if lost => None,
            result => Some(result.expect("the store fails only when it is made to")),
        }
    }

    pub fn note(&mut self, what: Arguments<'_>) {
        let line = format!("{:8.3} {what}", self.now().since(START).as_secs_f64());
        if self.verbose {
            println!("{line}");
        }
        self.trace.push(line);
    }
}
