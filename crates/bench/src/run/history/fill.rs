//! Fills a store through the API, with common things and rare ones to look for.

use std::ops::Range;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use http::Method;
use serde_json::{Value, json};

use crate::Options;
use crate::load::{REFUSE_MARK, SINK_PATH};
use crate::report::number;
use crate::run::rig::Rig;
use crate::sender::{Connection, text};

const WORKSPACES: u64 = 20;
const ENDPOINTS_PER_WORKSPACE: u64 = 10;
/// Primes, so that they go with every workspace.
const TYPES: u64 = 7;
const PLAN_TAGS: u64 = 3;
const USER_TAGS: u64 = 100_003;
const RARE_TYPE_EVERY: u64 = 10_007;
const REFUSED_EVERY: u64 = 5_003;
/// The quiet workspace has the oldest events and no others, so a list that scans from the newest finds them last.
const QUIET_EVENTS: u64 = 5;
const EVENTS_PER_REQUEST: u64 = 500;
/// Publishing waits for the receiver, so that the history is not that of one great backlog.
const MAX_DELIVERIES_AHEAD: u64 = 50_000;

/// Things in the filled store that lists can ask for.
pub struct Landmarks {
    pub busy_endpoint: String,
    /// It is in a busy workspace, and takes the rare type alone.
    pub choosy_endpoint: String,
    pub quiet_endpoint: String,
    /// An event halfway through the history, with its time, its key and a delivery.
    pub event: String,
    pub middle: String,
    pub idempotency_key: String,
    pub delivery: String,
}

impl Landmarks {
    /// Replaces the placeholders in a request.
    pub fn fill_in(&self, request: &str) -> String {
        let values = [
            ("{busy}", &self.busy_endpoint),
            ("{choosy}", &self.choosy_endpoint),
            ("{quiet}", &self.quiet_endpoint),
            ("{event}", &self.event),
            ("{middle}", &self.middle),
            ("{key}", &self.idempotency_key),
            ("{delivery}", &self.delivery),
        ];
        values.iter().fold(request.into(), |path, (placeholder, value)| path.replace(placeholder, value))
    }
}

pub fn note(options: &Options) -> String {
    format!(
        "{} deliveries, stored once for all runs by publishing small events in batches of {EVENTS_PER_REQUEST} and \
         delivering them: {WORKSPACES} workspaces of {ENDPOINTS_PER_WORKSPACE} endpoints, {TYPES} types, a key and two \
         tags on each event. One event in {} has a rare type, the deliveries of one in {} fail, and a quiet workspace \
         has only the oldest {QUIET_EVENTS}. The audit trail holds that set-up alone. Each run adds its `single`, then \
         times each list with each filter, each pair of filters, each sort and deep pages, and \
         each page of the dashboard.",
        number(options.history as f64),
        number(RARE_TYPE_EVERY as f64),
        number(REFUSED_EVERY as f64),
    )
}

impl Rig<'_> {
    pub(super) async fn fill_history(&self) -> Result<Landmarks> {
        let (mut connection, started) = (self.sender.api().connect().await?, Instant::now());
        let url = format!("{}{SINK_PATH}", self.receiver.base_url());
        let [busy_endpoint, choosy_endpoint, quiet_endpoint] = set_up(&mut connection, &url).await?;

        let (mut events, mut deliveries) = (0, 0);
        while deliveries < self.options.history {
            deliveries += publish(&mut connection, events..events + EVENTS_PER_REQUEST).await?;
            events += EVENTS_PER_REQUEST;
            self.receiver.await_sunk(deliveries.saturating_sub(MAX_DELIVERIES_AHEAD)).await?;
        }
        self.receiver.await_sunk(deliveries).await?;
        self.await_empty_queues().await?;
        eprintln!("Stored {events} events with {deliveries} deliveries in {:.0?}.", started.elapsed());

        let (mut connection, idempotency_key) = (self.sender.api().connect().await?, key(events / 2));
        let by_key = format!("events?workspace={}&idempotency_key={idempotency_key}", workspace(events / 2));
        let event = connection.first(&by_key, "id").await?;
        let middle = connection.first(&by_key, "created_at").await?;
        let delivery = connection.first(&format!("deliveries?event={event}"), "id").await?;
        Ok(Landmarks { busy_endpoint, choosy_endpoint, quiet_endpoint, event, middle, idempotency_key, delivery })
    }
}

/// Returns the ids of a busy endpoint, the choosy one and the quiet one.
async fn set_up(connection: &mut Connection, url: &str) -> Result<[String; 3]> {
    for name in (0..TYPES).map(|number| format!("common{number}")).chain(["rare".into()]) {
        connection.send(Method::PUT, &format!("event-types/history.{name}"), json!({})).await?;
    }
    let busy: Vec<_> = (0..WORKSPACES).map(|number| format!("busy-{number}")).collect();
    for id in busy.iter().map(String::as_str).chain(["quiet"]) {
        connection.send(Method::PUT, &format!("workspaces/{id}"), json!({})).await?;
    }
    let mut create = async |workspace: &str, name: &str, pattern: &str| {
        let endpoint = json!({
            "workspace": workspace, "url": url, "name": name, "external_id": name,
            "event_types": [pattern], "retry_client_errors": false,
        });
        text(&connection.send(Method::POST, "endpoints", endpoint).await?, "id")
    };
    let quiet = create("quiet", "quiet", "history.*").await?;
    let choosy = create(&busy[0], "choosy", "history.rare").await?;
    let mut ids = Vec::new();
    for workspace in &busy {
        for number in 0..ENDPOINTS_PER_WORKSPACE {
            ids.push(create(workspace, &format!("busy-{number}"), "history.*").await?);
        }
    }
    Ok([ids.swap_remove(0), choosy, quiet])
}

/// Returns how many deliveries the events have.
async fn publish(connection: &mut Connection, numbers: Range<u64>) -> Result<u64> {
    let batch = json!({"events": numbers.map(event).collect::<Value>()});
    let answer = connection.send(Method::POST, "events/batch", batch).await?;
    let items = answer["items"].as_array().context("a batch's answer has no items")?;
    let deliveries = items.iter().filter_map(|item| item["deliveries"].as_u64()).sum();
    ensure!(deliveries > 0, "a batch went to no endpoint");
    Ok(deliveries)
}

fn event(number: u64) -> Value {
    // The first event of the busy workspaces is both rare and refused, so a history of any size has such.
    let is_one_in = |every: u64| number % every == QUIET_EVENTS;
    let name = if is_one_in(RARE_TYPE_EVERY) { "rare".to_owned() } else { format!("common{}", number % TYPES) };
    json!({
        "workspace": workspace(number),
        "type": format!("history.{name}"),
        "idempotency_key": key(number),
        "tags": [format!("plan:{}", number % PLAN_TAGS), format!("user:{}", number % USER_TAGS)],
        "data": {"number": number, "wish": if is_one_in(REFUSED_EVERY) { REFUSE_MARK } else { "accept" }},
    })
}

fn workspace(number: u64) -> String {
    number.checked_sub(QUIET_EVENTS).map_or("quiet".to_owned(), |number| format!("busy-{}", number % WORKSPACES))
}

/// Distinct, and in no order, as hosts' keys are.
fn key(number: u64) -> String {
    format!("{:016x}", number.reverse_bits())
}
