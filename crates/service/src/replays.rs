//! Sending an endpoint a period's events again, or for the first time.

use std::time::Duration;

use sealpost_engine::count_replay;
use sealpost_model::{EndpointId, ReplayId, ReplayStatus, Right, Seq, Timestamp, Which};
use sealpost_store::{self as store, Keyset, SortValue, Tx};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::endpoints::{self, Patterns};
use crate::paging::Paging;
use crate::{Caller, Code, Error, Page, Result, Service};

const RUNNING_PER_ENDPOINT: usize = 10;
/// A dry run counts for this long, and then says how far it came.
const DRY_RUN_TIME: Duration = Duration::from_secs(10);

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReplay {
    /// Events accepted at or after this time.
    pub since: Timestamp,
    /// And before this one. The default is now.
    pub until: Option<Timestamp>,
    /// Names or patterns. The default is every type.
    #[schema(value_type = Option<Vec<String>>)]
    pub types: Option<Patterns>,
    /// The default is `undelivered`.
    pub which: Option<Which>,
    /// Only counts, and stores and sends nothing.
    pub dry_run: Option<bool>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Replay {
    /// `null` for a dry run.
    #[schema(required)]
    pub id: Option<ReplayId>,
    pub endpoint_id: EndpointId,
    pub which: Which,
    pub since: Timestamp,
    pub until: Timestamp,
    pub types: Vec<String>,
    pub status: ReplayStatus,
    /// How many it has queued so far, or in a dry run would queue.
    pub deliveries: usize,
    /// It has dealt with the events accepted up to this time.
    pub reached: Timestamp,
    /// From 0 to 1: how far `reached` is from `since` to `until`.
    pub progress: f64,
    pub created_at: Timestamp,
    #[schema(required)]
    pub finished_at: Option<Timestamp>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ReplayQuery {
    pub endpoint: EndpointId,
    /// `-created_at` (the default) or `created_at`.
    pub sort: Option<String>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

fn show(stored: store::Replay, endpoint_id: EndpointId) -> Replay {
    let store::Replay { id, which, since, until, types, status, cursor, deliveries, created_at, finished_at, .. } =
        stored;
    let reached = if status == ReplayStatus::Finished { until } else { cursor.time().clamp(since, until) };
    let progress = if reached == until { 1.0 } else { reached.since(since).div_duration_f64(until.since(since)) };
    Replay {
        id: Some(id),
        endpoint_id,
        which,
        since,
        until,
        types,
        status,
        deliveries,
        reached,
        progress,
        created_at,
        finished_at,
    }
}

fn find(tx: &mut Tx<'_>, caller: &Caller, id: ReplayId) -> Result<(store::Replay, store::Endpoint)> {
    caller.require(Right::ManageWebhooks)?;
    let replay = tx.replay(id.seq)?.filter(|found| found.id == id);
    let endpoint = replay.as_ref().map(|replay| tx.endpoint(replay.endpoint)).transpose()?.flatten();
    let found = replay
        .zip(endpoint.filter(|it| caller.sees(it.workspace.as_deref())))
        .ok_or_else(|| Error::not_found("replay"))?;
    caller.require_in(Right::ManageWebhooks, found.1.workspace.as_deref()).map(|()| found)
}

impl Service {
    pub async fn replay_to(&self, caller: &Caller, endpoint_id: EndpointId, new: NewReplay) -> Result<Replay> {
        let (caller, dry_run) = (caller.clone(), new.dry_run.unwrap_or(false));
        let replay = self.engine.change(move |work| {
            let (endpoint, now) = (endpoints::find(work.tx, &caller, endpoint_id)?, work.tx.now);
            if new.until.is_some_and(|until| until <= new.since) {
                return Err(Error::invalid("until", "give a time after `since`."));
            }
            let types = new.types.map(|it| endpoints::subscription(&work.snapshot(), "types", it.0, endpoint.scope()));
            let latest = work.tx.latest_time() + Duration::from_millis(1);
            let replay = store::Replay {
                id: ReplayId::new(work.tx.next_seq(), rand::random()),
                endpoint: endpoint_id.seq,
                which: new.which.unwrap_or(Which::Undelivered),
                since: new.since,
                until: new.until.map_or(latest, |until| until.min(latest)).max(new.since),
                types: types.transpose()?.unwrap_or_default(),
                status: ReplayStatus::Running,
                cursor: Seq(0),
                deliveries: 0,
                created_at: now,
                finished_at: None,
            };
            if !dry_run {
                if work.tx.running_replays()?.iter().filter(|it| it.endpoint == replay.endpoint).count()
                    >= RUNNING_PER_ENDPOINT
                {
                    let detail = format!(
                        "The limit is {RUNNING_PER_ENDPOINT} running replays for an endpoint. Wait, or cancel one."
                    );
                    return Err(Error::new(Code::TooManyRequests, detail));
                }
                work.tx.save_replay(&replay)?;
                let record = caller.did("replay.created", endpoint.workspace.as_deref(), replay.id);
                record.with(show(replay.clone(), endpoint_id)).save(work.tx)?;
            }
            Ok(replay)
        });
        let replay = replay.await?;
        if dry_run {
            return Ok(Replay { id: None, ..show(self.count(replay).await?, endpoint_id) });
        }
        self.engine.nudge();
        Ok(show(replay, endpoint_id))
    }

    async fn count(&self, mut replay: store::Replay) -> Result<store::Replay> {
        while replay.finished_at.is_none() {
            let engine = self.engine.clone();
            let more;
            (more, replay) =
                self.engine.read(move |tx| count_replay(&engine, tx, &mut replay).map(|more| (more, replay))).await?;
            let now = self.engine.now();
            if !more || now.since(replay.created_at) >= DRY_RUN_TIME {
                (replay.status, replay.finished_at) =
                    (if more { ReplayStatus::Cancelled } else { ReplayStatus::Finished }, Some(now));
            }
        }
        Ok(replay)
    }

    pub async fn replay(&self, caller: &Caller, id: ReplayId) -> Result<Replay> {
        let caller = caller.clone();
        self.engine.read(move |tx| find(tx, &caller, id).map(|(replay, endpoint)| show(replay, endpoint.id))).await
    }

    pub async fn replays(&self, caller: &Caller, query: ReplayQuery) -> Result<Page<Replay>> {
        let sort = query.sort.as_deref().unwrap_or("-created_at");
        let paging = Paging::new(&[("created_at", (), "i")], sort, query.limit, query.cursor.as_deref())?;
        let (caller, keyset, endpoint): (_, Keyset, _) = (caller.clone(), paging.keyset.clone(), query.endpoint);
        let found = self.engine.read(move |tx| {
            endpoints::find(tx, &caller, endpoint)?;
            Ok::<_, Error>(tx.replays_of(endpoint.seq, &keyset)?)
        });
        Ok(paging
            .page(found.await?, |replay| vec![SortValue::Int(replay.id.seq.0)])
            .map(|replay| show(replay, endpoint)))
    }

    /// It queues no more. The few deliveries that it has queued are still sent.
    pub async fn cancel_replay(&self, caller: &Caller, id: ReplayId) -> Result<Replay> {
        let caller = caller.clone();
        self.engine
            .change(move |work| {
                let (mut replay, endpoint) = find(work.tx, &caller, id)?;
                if replay.finished_at.is_none() {
                    (replay.status, replay.finished_at) = (ReplayStatus::Cancelled, Some(work.tx.now));
                    work.tx.save_replay(&replay)?;
                    caller.did("replay.cancelled", endpoint.workspace.as_deref(), id).save(work.tx)?;
                }
                Ok(show(replay, endpoint.id))
            })
            .await
    }
}
