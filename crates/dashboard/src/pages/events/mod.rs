//! Finding an event, to answer "we never got it".

mod detail;

use axum::response::Response;
pub use detail::{data, erase, page};
use maud::{Html, html};
use sealpost_model::EventId;
use sealpost_service::Result;
use sealpost_service::events::{Event, EventQuery};

use super::catalogue::type_filter;
use crate::list::{self, FILTER, List, ROWS, column};
use crate::params::with_query;
use crate::ui::text::{self, NONE, capitalised};
use crate::ui::{self, Icon};
use crate::visit::Visit;

pub async fn list(visit: &Visit<'_>) -> Result<Response> {
    let params = &visit.params;
    if let Some(id) = params.parse::<EventId>("id")? {
        return Ok(visit.go_on(&format!("/events/{id}")));
    }
    let query = EventQuery {
        workspace: visit.workspace_id(),
        event_type: params.get("type"),
        tag: params.get("tag"),
        idempotency_key: params.get("key"),
        since: params.parse("since")?,
        until: params.parse("until")?,
        sort: params.get("sort"),
        limit: ROWS,
        cursor: params.get("cursor"),
    };
    let page = visit.service().events(&visit.caller, query).await?;
    let (label, everywhere) = (capitalised(&visit.shell.look.workspace_label), visit.owner().is_none());
    let mut columns = vec![column("Accepted").by("-created_at"), column("Type")];
    columns.extend(everywhere.then_some(column(&label).minor()));
    columns.extend([column("Tags").minor(), column("Idempotency key").minor()]);
    let searches = [("id", "Event id"), ("tag", "Tag"), ("key", "Idempotency key")];
    let mut filters = Vec::from(searches.map(|(name, label)| FILTER.text(name, label).value(params.get(name))));
    filters.push(type_filter(params, &visit.service().catalogue(&visit.caller, visit.owner().map(|_| visit.scope()))?));
    filters.extend(list::period(params));
    let empty = ui::empty(
        Icon::Event,
        "No events yet",
        "Each event is listed here once it is published, whether or not a webhook gets it.",
    );
    let table =
        List { label: "Events", columns, default_sort: "-created_at", filters, empty }.show(visit, &page, |event| {
            let link = visit.link(&format!("/events/{}", event.id));
            html! {
                td { a href=(link) { (text::time(event.created_at)) } }
                td { a href=(link) { code { (event.event_type) } } @if event.test { " " span.chip { "Test" } } }
                @if everywhere { td.minor { span.clipped { (event.workspace.as_deref().unwrap_or(NONE)) } } }
                td.minor { (tags(visit, event)) }
                td.minor { span.clipped.muted { (event.idempotency_key.as_deref().unwrap_or(NONE)) } }
            }
        });
    let heading = ui::heading("Events", "Find one by its id, tag or key, and see which webhooks got it.", html! {});
    Ok(visit.page("Events", html! { (heading) div.card { (table) } }))
}

fn tags(visit: &Visit<'_>, event: &Event) -> Html {
    html! {
        span.chips {
            @for tag in &event.tags { a.chip href=(with_query(&visit.link("/events"), "tag", tag)) { (tag) } }
            @if event.tags.is_empty() { span.muted { (NONE) } }
        }
    }
}
