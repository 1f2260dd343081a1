//! What a seed makes hosts, operators and bad luck do, and the loop that runs it.

use std::collections::BTreeMap;
use std::time::Duration;

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use sealpost_model::{EndpointId, Scope, Timestamp};
use sealpost_signature::Format;
use sealpost_store::{Endpoint, Error, EventType, Result, Workspace, WriteTx};

use super::receiver::Receiver;
use super::server::Server;
use super::world::{START, Step, World};
use crate::{Draft, Submission, Work};

const WORKSPACES: usize = 3;
const ENDPOINTS: usize = 7;
/// Each endpoint has a type of its own, and every one takes this.
const COMMON_TYPE: &str = "common";
pub const SECRET: &str = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
/// Actions begin within this time. The run then goes on until every delivery has finished.
const BUSY_MS: u64 = 40_000;
const LONGEST_RUN: Duration = Duration::from_secs(900);
const AUDIT_INTERVAL: Duration = Duration::from_millis(500);
const BACKLOG_EVENTS: usize = 40;
/// The larger makes a backlog overflow its lane's window.
const EVENT_BYTES: [usize; 2] = [16, 24 << 10];

#[derive(Debug, Clone, Copy)]
pub enum Action {
    /// Endpoints are given by their index.
    Publish {
        endpoint: usize,
        events: usize,
    },
    Disable(usize),
    Enable(usize),
    Delete(usize),
    Join,
    Stop,
    Crash,
    Freeze,
    Outage,
}

pub struct Scenario {
    world: World,
    endpoints: Vec<Endpoint>,
    servers: BTreeMap<usize, Server>,
    joined: usize,
    sweeps: bool,
}

impl Scenario {
    pub fn new(seed: u64, verbose: bool) -> Self {
        let faultless = seed.is_multiple_of(3);
        let mut world = World::new(seed, faultless, verbose);
        let endpoints = create_endpoints(&mut world);
        let rng = &mut world.rng;
        let mut endpoint = || rng.random_range(0..ENDPOINTS);
        let mut actions = vec![Action::Disable(endpoint()), Action::Delete(endpoint()), Action::Stop];
        actions.extend((0..40).map(|_| Action::Publish { endpoint: endpoint(), events: 1 }));
        actions.extend((0..2).map(|_| Action::Publish { endpoint: endpoint(), events: BACKLOG_EVENTS }));
        if !faultless {
            // A few kinds in each run, so that one fault's excuse does not always cover for another.
            let faults = [Action::Crash, Action::Crash, Action::Freeze, Action::Outage];
            actions.extend(faults.into_iter().filter(|_| rng.random()));
            world.loss = *[0.0, 0.1, 0.3].choose(rng).unwrap();
        }
        for action in actions {
            let at = world.within(BUSY_MS);
            world.plan(at, Step::Action(action));
        }
        for _ in 0..world.rng.random_range(2..=3) {
            world.plan(START, Step::Action(Action::Join));
        }
        world.plan(START, Step::Audit);
        let (policy, loss, sweeps) = (world.policy.clone(), world.loss, seed % 5 == 4);
        world.note(format_args!("{policy:?}, faultless: {faultless}, loss: {loss}, sweeps: {sweeps}"));
        Self { world, endpoints, servers: BTreeMap::new(), joined: 0, sweeps }
    }

    /// Panics at the first broken promise, and otherwise returns the trace.
    pub fn run(mut self) -> Vec<String> {
        loop {
            let (step, now) = (self.world.advance(), self.world.now());
            let world = &mut self.world;
            match step {
                Step::Task(number, task) => match self.servers.get_mut(&number).filter(|server| !server.exited) {
                    Some(server) if now < server.frozen_until => {
                        world.plan(server.frozen_until, Step::Task(number, task));
                    }
                    Some(server) => server.perform(task, world),
                    None => {}
                },
                Step::Action(action) => {
                    if self.act(action).is_none() {
                        self.follow_with(action, 1_000);
                    }
                }
                Step::Audit => {
                    let unfinished = world.connection.read(|tx| world.ledger.audit(tx, now)).unwrap();
                    if !unfinished && !world.has_actions_planned() {
                        world.connection.read(|tx| world.ledger.close(tx)).unwrap();
                        return self.world.trace;
                    }
                    assert!(now < START + LONGEST_RUN, "the deliveries never finish");
                    world.plan(now + AUDIT_INTERVAL, Step::Audit);
                }
            }
        }
    }

    /// `None` where it cannot be done yet.
    fn act(&mut self, action: Action) -> Option<()> {
        let (now, world) = (self.world.now(), &mut self.world);
        if world.store_is_away() && !matches!(action, Action::Stop | Action::Crash | Action::Freeze) {
            return None;
        }
        if let Action::Join = action {
            self.joined += 1;
            world.note(format_args!("server {} joins", self.joined));
            self.servers.insert(self.joined, Server::start(self.joined, self.sweeps, world));
            return Some(());
        }
        let serving = self.servers.values_mut().filter(|it| !it.exited && !it.stopping && it.frozen_until <= now);
        let server = serving.choose(&mut world.rng)?;
        world.note(format_args!("server {}: {action:?}", server.number));
        server.wake(world);
        match action {
            Action::Publish { endpoint, events } => publish(server, endpoint, events, world),
            Action::Disable(index) => {
                world.ledger.disabled.insert(self.endpoints[index].id.seq);
                self.endpoints[index].enabled = false;
                save(server, &self.endpoints[index], world);
                self.follow_with(Action::Enable(index), 15_000);
            }
            Action::Enable(index) => {
                world.ledger.disabled.remove(&self.endpoints[index].id.seq);
                world.ledger.excuse(self.endpoints[index].id.seq, now);
                self.endpoints[index].enabled = true;
                save(server, &self.endpoints[index], world);
            }
            Action::Delete(index) => {
                world.ledger.deleted.insert(self.endpoints[index].id.seq);
                self.endpoints[index].deleted_at = Some(now);
                save(server, &self.endpoints[index], world);
            }
            Action::Stop => {
                server.stopping = true;
                self.follow_with(Action::Join, 3_000);
            }
            Action::Crash => {
                server.exited = true;
                world.ledger.lose_server(server.number, now);
                self.follow_with(Action::Join, 5_000);
            }
            Action::Freeze => {
                server.frozen_until = world.within(30_000) + Duration::from_secs(10);
                world.ledger.lose_server(server.number, now);
            }
            Action::Outage => {
                world.away_until = world.within(30_000);
                world.ledger.disturb(world.away_until);
            }
            Action::Join => unreachable!("it needs no server"),
        }
        Some(())
    }

    fn follow_with(&mut self, action: Action, within_ms: u64) {
        let at = self.world.within(within_ms);
        self.world.plan(at, Step::Action(action));
    }
}

fn workspace_of(endpoint: usize) -> String {
    format!("workspace{}", endpoint % WORKSPACES)
}

fn type_of(endpoint: usize) -> String {
    format!("type{endpoint}")
}

fn create_endpoints(world: &mut World) -> Vec<Endpoint> {
    // Their numbers, and so their shards, come from the time.
    let now = Timestamp(START.0 - world.rng.random_range(0..1_000_000));
    let create = |tx: &mut WriteTx<'_, '_>, index| -> Result<Endpoint> {
        let (id, event_types) = (EndpointId::new(tx.next_seq(), 0), vec![type_of(index), COMMON_TYPE.into()]);
        tx.save_workspace(&Workspace { id: workspace_of(index), created_at: now, ..Workspace::default() })?;
        for name in &event_types {
            tx.save_event_type(&EventType::new(name.clone(), Scope::Workspace, now))?;
        }
        let blank =
            Endpoint::new(id, Some(workspace_of(index)), Format::Standard, world.vault.seal(tx, id.seq, SECRET)?, now);
        let endpoint = Endpoint { url: "https://receiver.invalid/".into(), event_types, ..blank };
        tx.save_endpoint(&endpoint).map(|()| endpoint)
    };
    let endpoints: Vec<_> = world
        .connection
        .change(|| now, |tx| (0..ENDPOINTS).map(|index| create(tx, index)).collect::<Result<_>>())
        .unwrap();
    for seq in endpoints.iter().map(|endpoint| endpoint.id.seq) {
        let receiver = *Receiver::ALL.choose(&mut world.rng).unwrap();
        world.note(format_args!("endpoint {seq:?} is {receiver:?}"));
        world.receivers.insert(seq, receiver);
    }
    endpoints
}

fn publish(server: &Server, endpoint: usize, events: usize, world: &mut World) {
    let event_type = if events == 1 && world.rng.random() { COMMON_TYPE.into() } else { type_of(endpoint) };
    let bytes = *EVENT_BYTES.choose(&mut world.rng).unwrap();
    let draft = |_| Draft {
        workspace: Some(workspace_of(endpoint)),
        event_type: event_type.clone(),
        data: vec![b'1'; bytes],
        ..Draft::default()
    };
    let submission = Submission { drafts: (0..events).map(draft).collect(), atomic: true, ..Submission::default() };
    let answers = world.call(|store| server.node.transact(store, |work| work.accept(vec![submission])));
    for answer in answers.into_iter().flatten() {
        world.ledger.receipts.extend(answer.unwrap().into_iter().map(Result::unwrap));
    }
}

/// The store is there, so the change is made whether or not the server hears that it was.
fn save(server: &Server, endpoint: &Endpoint, world: &mut World) {
    let change = |work: &mut Work<'_, '_, '_>| {
        work.tx.save_endpoint(endpoint)?;
        if endpoint.deleted_at.is_some() {
            work.tx.cancel_queue(endpoint.id.seq, usize::MAX)?;
        }
        Ok::<_, Error>(())
    };
    world.call(|store| server.node.transact(store, change));
}
