//! The list of workspaces.

use axum::response::Response;
use maud::html;
use sealpost_service::workspaces::{WorkspaceChanges, WorkspaceQuery};
use sealpost_service::{Code, Error, Result};

use crate::list::{ACTIONS, FILTER, List, ROWS, column};
use crate::ui::text::{self, capitalised, plural};
use crate::ui::{self, Dialog, Fields, Icon, Tone};
use crate::visit::{Visit, name_of};

pub async fn list(visit: &Visit<'_>) -> Result<Response> {
    let (params, noun) = (&visit.params, visit.noun());
    let query =
        WorkspaceQuery { q: params.get("q"), sort: params.get("sort"), limit: ROWS, cursor: params.get("cursor") };
    let page = visit.service().workspaces(&visit.caller, query).await?;
    let title = plural(&visit.shell.look.workspace_label);
    let list = List {
        label: &title,
        columns: vec![
            column("Name").by("name"),
            column("Id").by("id"),
            column("Created").by("-created_at").minor(),
            ACTIONS,
        ],
        default_sort: "id",
        filters: vec![FILTER.input("search", "q", "Name or id").value(params.get("q"))],
        empty: ui::empty(
            Icon::Building,
            &format!("No {} yet", plural(&noun)),
            "Create one for each customer, here or through the API.",
        ),
    };
    let table = list.show(visit, &page, |workspace| {
        let link = |page| visit.link_in(Some(&workspace.id), page);
        let menu = html! {
            a href=(link("/webhooks")) { (Icon::Webhook) "Webhooks" }
            a href=(link("/members")) { (Icon::People) "Members" }
            a href=(link("/settings")) data-open="portal" { (Icon::Link) "Create portal link" }
            hr;
            a.bad href=(link("/settings")) data-open="delete" { (Icon::Trash) "Delete" }
        };
        html! {
            td {
                a.name href=(link("")) { (name_of(workspace)) }
                @if workspace.deleted_at.is_some() { " " (ui::badge(Tone::Warn, "Being deleted")) }
            }
            td { code.clipped { (workspace.id) } }
            td.minor { (text::time(workspace.created_at)) }
            td.end {
                (ui::menu(&format!("menu-{}", workspace.id), &format!("Actions for {}", name_of(workspace)), menu))
            }
        }
    });
    let (create, done) = (format!("Create {noun}"), format!("{} created", capitalised(&noun)));
    let (fields, target) = (Fields("workspace"), visit.link("/workspaces"));
    let content = html! {
        (ui::heading(&title, "One for each customer, with its own webhooks and events.",
            ui::opener("workspace", true, Icon::Plus, &create)))
        div.card { (table) }
        (Dialog { id: "workspace", title: &create, target: &target, submit: &create, done: &done, destructive: false }
        .around(html! {
            (fields.text("id", "Id").placeholder("acme")
                .hint("What your product calls it when it publishes. It never changes.").required())
            (fields.text("name", "Name").placeholder("Acme Inc."))
        }))
    };
    Ok(visit.page(&title, content))
}

pub async fn create(visit: &Visit<'_>) -> Result<Response> {
    let (id, name) = (visit.params.text("id"), visit.params.get("name"));
    if visit.service().workspace(&visit.caller, id.clone()).await.is_ok() {
        return Err(Error::in_field(Code::Conflict, "id", "this id is taken."));
    }
    visit.service().save_workspace(&visit.caller, id.clone(), WorkspaceChanges { name }).await?;
    Ok(visit.redirect(&visit.path_in(Some(&id), "/webhooks")))
}
