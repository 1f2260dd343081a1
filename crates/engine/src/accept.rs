//! The one way in for events: check, route and store them.

use std::net::IpAddr;
use std::sync::Arc;

use foldhash::HashMap;
use sealpost_model::{Due, EventId, Scope, Seq, Timestamp, limits};
use sealpost_store::{Deed, Error, Event, KeyedEvent, NewDelivery, NewEvent, Queued, Result, Workspace, WriteTx};

use crate::schedule::Job;
use crate::{Credential, SYSTEM_ACTOR, Snapshot, Work};

/// An event as it was asked for.
#[derive(Default)]
pub struct Draft {
    pub workspace: Option<String>,
    pub event_type: String,
    pub data: Vec<u8>,
    /// The idempotency key, and the digest of the type and data.
    pub key: Option<(String, [u8; 32])>,
    pub tags: Vec<String>,
    pub create_workspace: bool,
    /// A time that has passed means now.
    pub deliver_at: Option<Timestamp>,
    pub route: Route,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Route {
    #[default]
    Subscribers,
    /// To this endpoint alone.
    Test(Seq),
    /// To the subscribers, but for the endpoint that it is about.
    Notice(Seq),
}

/// The events of one request.
#[derive(Default)]
pub struct Submission {
    pub drafts: Vec<Draft>,
    /// One rejection refuses them all.
    pub atomic: bool,
    /// Checked again under the head's lock, so that a revoked key stores nothing.
    pub credential: Option<Arc<Credential>>,
    /// Where the request came from, for the audit trail.
    pub address: Option<IpAddr>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Receipt {
    pub id: EventId,
    pub deliveries: usize,
}

/// Why one event was not stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rejection {
    MissingWorkspace,
    UnknownWorkspace,
    DeletedWorkspace,
    UnknownType(String),
    /// A key that is bound to a workspace gave an instance-scope type.
    InstanceType,
    /// The key was used for other content: by this event, if it is stored and the caller may know of it.
    KeyConflict(Option<EventId>),
    TooManyDeliveries,
}

/// Why nothing of a submission was stored.
#[derive(Debug, Clone)]
pub enum Refusal {
    Revoked,
    Rejected { index: usize, why: Rejection },
    Unavailable(Error),
}

pub type Answer = Result<Vec<Result<Receipt, Rejection>>, Refusal>;

/// What a group of submissions will write, gathered first so that a refused one can be taken back.
#[derive(Default)]
struct Group {
    events: Vec<NewEvent>,
    jobs: Vec<(Seq, Job)>,
    /// With who created each, and from where.
    workspaces: Vec<(Arc<str>, String, Option<IpAddr>)>,
    keys: HashMap<(Option<String>, String), KeyedEvent>,
}

impl Work<'_, '_, '_> {
    /// Gives one answer for each submission. A refused one does not affect the others.
    pub fn accept(&mut self, submissions: Vec<Submission>) -> Result<Vec<Answer>> {
        let drafts = submissions.iter().flat_map(|submission| &submission.drafts);
        let keys: Vec<_> =
            drafts.filter_map(|draft| Some((draft.workspace.as_deref(), draft.key.as_ref()?.0.as_str()))).collect();
        let owned = |(workspace, key): (Option<&str>, &str)| (workspace.map(String::from), key.to_owned());
        let known = self.tx.keyed_events(&keys)?.into_iter().map(|(index, event)| (owned(keys[index]), event));
        let mut group = Group { keys: known.collect(), ..Group::default() };

        let snapshot = self.snapshot();
        let answers = submissions.into_iter().map(|submission| group.submit(submission, &snapshot, self.tx)).collect();
        drop(snapshot);

        for (id, actor, address) in &group.workspaces {
            self.tx.save_workspace(&Workspace {
                id: id.to_string(),
                created_at: self.tx.now,
                ..Workspace::default()
            })?;
            let (workspace, subject) = (Some(id.to_string()), id.to_string());
            self.tx.audit(&Deed {
                actor: actor.clone(),
                address: address.map(|address| address.to_string()),
                action: "workspace.created".into(),
                workspace,
                subject,
                ..Deed::default()
            })?;
        }
        self.tx.insert_events(&group.events)?;
        self.tx.insert_deliveries(group.jobs.iter().filter_map(|(endpoint, job)| {
            let Event { event_type, created_at, .. } = job.event.as_deref()?;
            Some(NewDelivery { endpoint: *endpoint, queued: job.queued, event_type, created_at: *created_at })
        }))?;
        self.events += group.events.len();
        self.jobs.append(&mut group.jobs);
        Ok(answers)
    }
}

impl Group {
    fn submit(&mut self, mut submission: Submission, snapshot: &Snapshot, tx: &mut WriteTx<'_, '_>) -> Answer {
        if let Some(given) = &submission.credential {
            let current = snapshot.credential(&given.key.hash).ok_or(Refusal::Revoked)?;
            if (current.key.scopes, &current.key.workspace) != (given.key.scopes, &given.key.workspace) {
                return Err(Refusal::Revoked);
            }
        }
        let (events, jobs, workspaces) = (self.events.len(), self.jobs.len(), self.workspaces.len());
        let seq_before = tx.held_head().last_seq;
        let mut results = Vec::with_capacity(submission.drafts.len());
        for (index, draft) in std::mem::take(&mut submission.drafts).into_iter().enumerate() {
            let room = limits::BATCH_DELIVERIES.saturating_sub(self.jobs.len() - jobs);
            match self.add(draft, &submission, room, snapshot, tx) {
                Err(mut why) if submission.atomic => {
                    self.events.truncate(events);
                    self.jobs.truncate(jobs);
                    self.workspaces.truncate(workspaces);
                    self.keys.retain(|_, event| event.id.seq <= seq_before);
                    if let Rejection::KeyConflict(first) = &mut why {
                        first.take_if(|id| id.seq > seq_before);
                    }
                    return Err(Refusal::Rejected { index, why });
                }
                result => results.push(result),
            }
        }
        Ok(results)
    }

    fn add(
        &mut self,
        draft: Draft,
        Submission { credential, address, .. }: &Submission,
        room: usize,
        snapshot: &Snapshot,
        tx: &mut WriteTx<'_, '_>,
    ) -> Result<Receipt, Rejection> {
        let key = draft.key.as_ref().map(|(key, digest)| ((draft.workspace.clone(), key.clone()), *digest));
        let publisher = credential.as_deref();
        let bound = publisher.is_some_and(|credential| credential.key.workspace.is_some());
        let found = snapshot.event_type(&draft.event_type);
        if bound && found.is_some_and(|(_, found)| found.scope == Scope::Instance) {
            return Err(Rejection::InstanceType);
        }
        if let Some((key, digest)) = &key
            && let Some(first) = self.keys.get(key)
        {
            let same = Receipt { id: first.id, deliveries: first.deliveries };
            let visible = Some(first.id).filter(|_| !(bound && first.instance_scope));
            return if first.digest == *digest { Ok(same) } else { Err(Rejection::KeyConflict(visible)) };
        }
        let Some((type_name, event_type)) = found else { return Err(Rejection::UnknownType(draft.event_type)) };
        let (workspace, is_new) = match draft.workspace.as_deref() {
            None if event_type.scope == Scope::Workspace && draft.route == Route::Subscribers => {
                return Err(Rejection::MissingWorkspace);
            }
            None => (None, false),
            Some(id) if event_type.scope == Scope::Workspace && snapshot.is_closing(id) => {
                return Err(Rejection::DeletedWorkspace);
            }
            Some(id) => match snapshot
                .workspace(id)
                .or_else(|| self.workspaces.iter().map(|it| &it.0).find(|new| &***new == id))
            {
                Some(known) => (Some(known.clone()), false),
                None if draft.create_workspace => (Some(Arc::from(id)), true),
                None => return Err(Rejection::UnknownWorkspace),
            },
        };
        let concerns = if let Route::Notice(endpoint) = draft.route { Some(endpoint) } else { None };
        let endpoints: Vec<Seq> = match draft.route {
            Route::Test(endpoint) => vec![endpoint],
            _ if event_type.hidden => Vec::new(),
            _ => (snapshot.audience(workspace.as_deref(), event_type.scope))
                .filter(|target| target.enabled && target.subscribes_to(type_name) && Some(target.id.seq) != concerns)
                .map(|target| target.id.seq)
                .collect(),
        };
        if endpoints.len() > room {
            return Err(Rejection::TooManyDeliveries);
        }

        if let Some(id) = workspace.as_ref().filter(|_| is_new) {
            self.workspaces.push((
                id.clone(),
                publisher.map_or_else(|| SYSTEM_ACTOR.into(), Credential::actor),
                *address,
            ));
        }
        let (id, test) = (EventId::new(tx.next_seq(), rand::random()), matches!(draft.route, Route::Test(_)));
        let deliver_at = draft.deliver_at.filter(|at| *at > tx.now);
        let queued = first_in_queue(id.seq, draft.data.len(), test, deliver_at.unwrap_or(tx.now));
        let event = Arc::new(Event {
            id,
            workspace,
            event_type: type_name.clone(),
            created_at: tx.now,
            test,
            data: draft.data,
        });
        let deliveries = endpoints.len();
        self.jobs.extend(endpoints.into_iter().map(|endpoint| (endpoint, Job { queued, event: Some(event.clone()) })));
        let instance_scope = event_type.scope == Scope::Instance;
        self.keys.extend(key.map(|(key, digest)| (key, KeyedEvent { id, instance_scope, deliveries, digest })));
        self.events.push(NewEvent {
            event,
            instance_scope,
            concerns,
            deliver_at,
            deliveries,
            key: draft.key,
            tags: draft.tags,
        });
        Ok(Receipt { id, deliveries })
    }
}

fn first_in_queue(event: Seq, bytes: usize, test: bool, due_at: Timestamp) -> Queued {
    let due = Due { at: if test { Due::TEST } else { due_at }, event };
    Queued { due, once: test, bytes: bytes.try_into().unwrap_or(u32::MAX), ..Queued::default() }
}
