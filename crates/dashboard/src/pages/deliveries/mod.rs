//! The history of deliveries.

mod detail;
pub mod words;

use axum::response::Response;
pub use detail::{cancel, page, retry};
use maud::{Html, html};
use sealpost_model::{EndpointId, Right, Status};
use sealpost_service::Result;
use sealpost_service::deliveries::{Delivery, DeliveryQuery};
use sealpost_service::event_types::EventType;

use super::catalogue::type_filter;
use crate::list::{self, ACTIONS, FILTER, List, ROWS, column};
use crate::ui::text::{self, capitalised, plural};
use crate::ui::{self, Icon};
use crate::visit::Visit;

pub async fn list(visit: &Visit<'_>) -> Result<Response> {
    let history = history(visit, None, &visit.service().catalogue(&visit.caller, Some(visit.scope()))?).await?;
    let summary = match visit.owner() {
        Some(_) => "Each event that was sent to a webhook, and how it went.".into(),
        None => format!("What was sent to the webhooks of the instance and of all {}.", plural(&visit.noun())),
    };
    Ok(visit.page("Deliveries", html! { (ui::heading("Deliveries", summary, html! {})) div.card { (history) } }))
}

/// The table for one webhook, or else for all that are here.
pub async fn history(visit: &Visit<'_>, endpoint: Option<EndpointId>, catalogue: &[EventType]) -> Result<Html> {
    let (params, service, manages) = (&visit.params, visit.service(), visit.can(Right::ManageWebhooks));
    let query = DeliveryQuery {
        endpoint,
        workspace: visit.workspace_id().filter(|_| endpoint.is_none()),
        status: params.parse("status")?,
        event_type: params.get("type"),
        since: params.parse("since")?,
        until: params.parse("until")?,
        sort: params.get("sort"),
        limit: ROWS,
        cursor: params.get("cursor"),
        ..DeliveryQuery::default()
    };
    let page = service.deliveries(&visit.caller, query).await?;
    let labels = match endpoint {
        Some(_) => None,
        None => {
            Some(service.endpoint_labels(&visit.caller, page.items.iter().map(|it| it.endpoint_id).collect()).await?)
        }
    };
    let mut columns = vec![column("Created").by("-created_at"), column("Type").by("type")];
    columns.extend(labels.as_ref().map(|_| column("Webhook").minor()));
    columns.extend([
        column("Status").by("status"),
        column("Attempts").by("-attempt_count").minor(),
        column("Response").by("-response_status").minor(),
    ]);
    columns.extend(manages.then_some(ACTIONS.minor()));
    let statuses = Status::ALL.iter().map(|status| (status.as_str(), capitalised(status)));
    let status = FILTER.select("status", "Status", [("", "Any".into())].into_iter().chain(statuses));
    let mut filters = vec![status.value(params.get("status")), type_filter(params, catalogue)];
    filters.extend(list::period(params));
    let empty = ui::empty(
        Icon::Send,
        "No deliveries yet",
        "They appear with the first test, or the first event that is subscribed to.",
    );
    let list = List { label: "Deliveries", columns, default_sort: "-created_at", filters, empty };
    Ok(list.show(visit, &page, |delivery| {
        html! {
            td { a href=(link(visit, delivery, "")) { (text::time(delivery.created_at)) } }
            td { a href=(link(visit, delivery, "")) { code { (delivery.event_type) } } }
            @if let Some(labels) = &labels {
                td.minor {
                    span.clipped {
                        (labels.get(&delivery.endpoint_id).map_or("", String::as_str))
                        @if visit.owner().is_none() {
                            span.muted { " · " (delivery.workspace.as_deref().unwrap_or("Instance")) }
                        }
                    }
                }
            }
            td { (words::status(delivery.status)) }
            td.minor { (delivery.attempt_count) }
            td.minor { (words::response(delivery)) }
            @if manages {
                td.end.minor {
                    @if matches!(delivery.status, Status::Failed | Status::Retrying) { (retry_button(visit, delivery)) }
                }
            }
        }
    }))
}

/// To its page, or with a `tail` to one of its forms.
pub fn link(visit: &Visit<'_>, delivery: &Delivery, tail: &str) -> String {
    visit.link(&format!("/deliveries/{}{tail}", delivery.id))
}

fn retry_button(visit: &Visit<'_>, delivery: &Delivery) -> Html {
    ui::action(&visit.returning(&link(visit, delivery, "/retry")), "Retry queued", html! { (Icon::Repeat) "Retry" })
}
