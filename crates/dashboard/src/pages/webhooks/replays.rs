//! Replaying a period to a webhook, and watching it go.

use std::time::Duration;

use axum::response::Response;
use maud::{Html, html};
use sealpost_model::{ReplayStatus, Timestamp, Which};
use sealpost_service::Result;
use sealpost_service::endpoints::Endpoint;
use sealpost_service::replays::{NewReplay, Replay, ReplayQuery};

use super::parts;
use crate::list::{self, ACTIONS, column};
use crate::ui::text::{self, counted, number};
use crate::ui::{self, Dialog, Fields, Tone, choice};
use crate::visit::Visit;

/// As many as may run at once.
const LOOKED_AT: usize = 10;
const DAY: Duration = Duration::from_secs(86_400);

fn describe(which: Which) -> (&'static str, &'static str) {
    match which {
        Which::Undelivered => ("Undelivered", "Failed and missed events, and retries that are waiting."),
        Which::Failed => ("Failed", "Deliveries that ran out of attempts."),
        Which::Missed => ("Missed", "Events that it would get now, but was never sent."),
        Which::All => ("Everything", "Those that succeeded too, so the receiver gets duplicates."),
    }
}

fn day_ago() -> Timestamp {
    Timestamp(jiff::Timestamp::now().as_millisecond()) - DAY
}

pub fn dialog(visit: &Visit<'_>, endpoint: &Endpoint) -> Html {
    let (fields, target) = (Fields("replay"), parts::link(visit, endpoint, "/replay"));
    let choices = html! {
        @for which in [Which::Undelivered, Which::Failed, Which::Missed, Which::All] {
            @let (label, hint) = describe(which);
            (choice("radio", ("which", which.as_str()), which == Which::Undelivered, label, hint))
        }
    };
    let (title, submit, done) = ("Replay events", "Start replay", "Replay started");
    Dialog { id: "replay", title, target: &target, submit, done, ..Dialog::default() }.around(html! {
        div.side-by-side {
            (fields.time("since", "From").value(Some(day_ago())).required())
            (fields.time("until", "Until").hint("Empty means now."))
        }
        (fields.group("which", "Which events", choices))
        div.actions { button.button name="dry_run" value="true" { "Count them first" } output {} }
    })
}

/// Those that are running, or ended in the last day.
pub async fn recent(visit: &Visit<'_>, endpoint: &Endpoint) -> Result<Html> {
    let query = ReplayQuery { endpoint: endpoint.id, sort: None, limit: Some(LOOKED_AT), cursor: None };
    let mut replays = visit.service().replays(&visit.caller, query).await?.items;
    replays.retain(|replay| replay.finished_at.is_none_or(|at| at > day_ago()));
    let columns = [column("Events"), column("Period").minor(), column("Queued"), column("Progress"), ACTIONS];
    let table = list::table("Replays", &columns, html! { @for replay in &replays { tr { (cells(visit, replay)) } } });
    Ok(html! { div #replays .stack data-live { @if !replays.is_empty() { (ui::card("Replays", html! {}, table)) } } })
}

fn cells(visit: &Visit<'_>, replay: &Replay) -> Html {
    html! {
        td { (describe(replay.which).0) }
        td.minor { (text::time(replay.since)) " – " (text::time(replay.until)) }
        td { (number(replay.deliveries)) }
        td {
            @match replay.status {
                ReplayStatus::Running => {
                    progress value=(replay.progress) aria-label="Progress" data-waiting {}
                    (text::percent(replay.progress))
                }
                ReplayStatus::Finished => (ui::badge(Tone::Good, "Finished")),
                ReplayStatus::Cancelled => (ui::badge(Tone::Plain, "Cancelled")),
            }
        }
        td.end {
            @if let (ReplayStatus::Running, Some(id)) = (replay.status, replay.id) {
                (ui::action(&visit.link(&format!("/replays/{id}/cancel")), "Replay cancelled", html! { "Cancel" }))
            }
        }
    }
}

pub async fn replay(visit: &Visit<'_>) -> Result<Response> {
    let (params, id) = (&visit.params, visit.id()?);
    let new = NewReplay {
        since: params.require("since")?,
        until: params.parse("until")?,
        types: None,
        which: params.parse("which")?,
        dry_run: Some(params.has("dry_run")),
    };
    let replay = visit.service().replay_to(&visit.caller, id, new).await?;
    if replay.id.is_some() {
        return Ok(visit.go_on(&format!("/webhooks/{id}")));
    }
    let bound = if replay.status == ReplayStatus::Finished { "" } else { "at least " };
    let count =
        html! { span data-answer { "It would send " (bound) strong { (counted(replay.deliveries, "event")) } "." } };
    Ok(visit.page("Replay", count))
}

pub async fn cancel_replay(visit: &Visit<'_>) -> Result<Response> {
    let replay = visit.service().cancel_replay(&visit.caller, visit.id()?).await?;
    Ok(visit.go_on(&format!("/webhooks/{}", replay.endpoint_id)))
}
