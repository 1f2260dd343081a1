//! Who changed what, and when.

use axum::response::Response;
use maud::{Html, html};
use sealpost_service::Result;
use sealpost_service::audit::{AuditEntry, AuditQuery};
use serde_json::Value;

use crate::list::{self, FILTER, List, ROWS, column};
use crate::ui::{self, Icon, text};
use crate::visit::Visit;

pub async fn list(visit: &Visit<'_>) -> Result<Response> {
    let params = &visit.params;
    let query = AuditQuery {
        workspace: visit.workspace_id(),
        actor: params.get("actor"),
        action: params.get("action"),
        subject: params.get("subject"),
        since: params.parse("since")?,
        until: params.parse("until")?,
        sort: params.get("sort"),
        limit: ROWS,
        cursor: params.get("cursor"),
    };
    let page = visit.service().audit(&visit.caller, query).await?;
    let searches = [
        ("actor", "Who", "key:Production"),
        ("action", "Action", "endpoint.updated"),
        ("subject", "Subject", "An id or a name"),
    ];
    let searches =
        searches.map(|(name, label, example)| FILTER.text(name, label).placeholder(example).value(params.get(name)));
    let list = List {
        label: "Audit trail",
        columns: vec![column("When").by("-created_at"), column("Who").minor(), column("What")],
        default_sort: "-created_at",
        filters: searches.into_iter().chain(list::period(params)).collect(),
        empty: ui::empty(Icon::Shield, "Nothing recorded yet", "Every change and sign-in is listed here."),
    };
    let heading = ui::heading("Audit trail", "Who changed what, from where and when.", html! {});
    Ok(visit
        .page("Audit trail", html! { (heading) div.card { (list.show(visit, &page, |entry| cells(visit, entry))) } }))
}

fn cells(visit: &Visit<'_>, entry: &AuditEntry) -> Html {
    let elsewhere = entry.workspace.as_ref().filter(|id| visit.owner().is_none() && **id != entry.subject);
    html! {
        td { (text::time(entry.created_at)) }
        td.minor { span.clipped { (entry.actor) } @if let Some(address) = &entry.address { small { (address) } } }
        td.long {
            code.name { (entry.action) } @if let Some(id) = elsewhere { " " span.chip { (id) } }
            small { (entry.subject) }
            small.phone-only { (entry.actor) }
            (changes(entry))
        }
    }
}

fn changes(entry: &AuditEntry) -> Html {
    let (old, new) = (entry.old.as_ref(), entry.new.as_ref());
    let names = new.or(old).and_then(Value::as_object).filter(|fields| !fields.is_empty()).map(|fields| fields.keys());
    let spell =
        |value: &Value| value.as_str().filter(|text| !text.is_empty()).map_or_else(|| value.to_string(), String::from);
    html! {
        @if let Some(names) = names {
            details open[old.is_some() && new.is_some()] {
                summary.hint { "Values" }
                div.changes {
                    @for name in names {
                        div {
                            span.muted { (name) ": " }
                            @if let Some(value) = old.and_then(|old| old.get(name)) { del { (spell(value)) } " " }
                            @if let Some(value) = new.and_then(|new| new.get(name)) { (spell(value)) }
                        }
                    }
                }
            }
        }
    }
}
