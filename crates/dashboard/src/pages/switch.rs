//! Finding one's way to the instance or a workspace.

use axum::response::Response;
use maud::{Html, html};
use sealpost_model::Right;
use sealpost_service::workspaces::{Workspace, WorkspaceQuery};
use sealpost_service::{Caller, Result};

use crate::frame;
use crate::request::Request;
use crate::shell::Area;
use crate::ui::text::plural;
use crate::ui::{self, Icon};
use crate::visit::{Visit, name_of};

const OFFERED: usize = 8;
/// A switch stays on these pages, which the instance and every workspace have.
const SHARED: [&str; 4] = ["/webhooks", "/deliveries", "/events", "/catalogue"];

pub async fn home(request: &Request) -> Result<Response> {
    Ok(request.redirect(&match request.authenticate().await?.workspaces().as_deref() {
        None => "/instance/overview".into(),
        Some([only]) => format!("/w/{only}"),
        Some(_) => "/switch".into(),
    }))
}

/// Customers come for their webhooks, and staff for the overview.
pub async fn first_page(visit: &Visit<'_>) -> Result<Response> {
    let groups = frame::entries(visit).into_iter().skip(usize::from(visit.area == Area::Portal));
    let page = groups.flat_map(|(_, entries)| entries).next().map_or("/events", |entry| entry.page);
    Ok(visit.redirect(&visit.path_in(visit.owner(), page)))
}

/// In the sidebar it starts without `results`, so that pages cost no search.
pub fn finder(request: &Request, page: Option<&str>, results: Html) -> Html {
    let label = format!("Search {}", plural(&request.noun()));
    html! {
        form.field.finder action=(request.shell.link("/switch")) data-search="places" role="search" aria-label=(label) {
            input type="search" name="q" aria-label=(label) placeholder=(label) autocomplete="off" autofocus;
            input type="hidden" name="page" value=[page];
        }
        div #places .places { (results) }
    }
}

pub async fn page(request: &Request) -> Result<Response> {
    let caller = request.authenticate().await?;
    if caller.require(Right::ReadEvents).is_err() {
        let sign_out = ui::action(&request.shell.link("/sign-out"), "", html! { "Sign out" });
        let advice = format!("Ask an owner or admin to add you to one of the {}.", plural(&request.noun()));
        return Ok(request.entrance("Nothing here yet", advice, sign_out));
    }
    let (found, more) = search(request, &caller).await?;
    let page = SHARED.into_iter().find(|page| *page == request.params.text("page"));
    let link = |workspace: Option<&str>, base: &str| {
        let page = page.filter(|_| caller.can(Right::ReadWebhooks, workspace)).unwrap_or_default();
        request.shell.link(&format!("{base}{page}"))
    };
    let results = html! {
        @if caller.can(Right::ReadEvents, None) && !request.params.has("q") {
            a href=(link(None, "/instance")) { (Icon::Globe) "Instance" }
        }
        @for workspace in &found {
            a href=(link(Some(&workspace.id), &format!("/w/{}", workspace.id))) {
                (Icon::Building)
                span.clipped { (name_of(workspace)) }
                @if !workspace.name.is_empty() { " " small.clipped { (workspace.id) } }
            }
        }
        @if more { p.hint { "There are more. Type a name or an id." } }
        @if found.is_empty() { p.hint { "No " (request.noun()) " found." } }
    };
    let title = format!("Your {}", plural(&request.noun()));
    Ok(request.entrance(&title, "Choose where to go.", html! { div { (finder(request, page, results)) } }))
}

/// Says whether there are more. The one whose id was typed comes first, however many others contain it.
async fn search(request: &Request, caller: &Caller) -> Result<(Vec<Workspace>, bool)> {
    let query = WorkspaceQuery { q: request.params.get("q"), limit: Some(OFFERED), ..WorkspaceQuery::default() };
    let page = request.service().workspaces(caller, query).await?;
    let typed = request.params.text("q");
    let exact = request.service().workspace(caller, typed.clone()).await.ok();
    let others = page.items.into_iter().filter(|workspace| workspace.id != typed);
    Ok((exact.into_iter().chain(others).collect(), page.next_cursor.is_some()))
}
