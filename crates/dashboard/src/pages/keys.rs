//! API keys.

use axum::response::Response;
use maud::{Html, html};
use sealpost_model::Permission;
use sealpost_service::Result;
use sealpost_service::access::{ApiKey, NewApiKey};

use super::people;
use crate::list::{ACTIONS, List, column};
use crate::ui::text::{self, capitalised};
use crate::ui::{self, Dialog, Fields, Icon, choice};
use crate::visit::Visit;

pub async fn list(visit: &Visit<'_>) -> Result<Response> {
    let page = visit.service().api_keys(&visit.caller, people::query(visit)).await?;
    let label = capitalised(&visit.shell.look.workspace_label);
    let mut columns = vec![column("Name").by("name"), column("Scopes")];
    columns.extend([column(&label).minor(), column("Last used").minor(), column("Expires").minor(), ACTIONS]);
    let empty = ui::empty(Icon::Key, "No API keys yet", "Your product needs one to publish events.");
    let list = List { label: "API keys", columns, default_sort: "name", filters: Vec::new(), empty };
    let create = ui::opener("key", true, Icon::Plus, "Create API key");
    let content = html! {
        (ui::heading("API keys", "What programs call the API with.", create))
        div.card { (list.show(visit, &page, |key| cells(visit, key))) }
        (dialog(visit, &label))
    };
    Ok(visit.page("API keys", content))
}

fn cells(visit: &Visit<'_>, key: &ApiKey) -> Html {
    // A name may hold any character, and an element's id may not.
    let (id, target) = (format!("revoke-{}", hex::encode(&key.name)), visit.link("/keys/revoke"));
    let title = format!("Revoke {}?", key.name);
    html! {
        td { span.name { (key.name) } }
        td { span.chips { @for scope in &key.scopes { span.chip { (scope) } } } }
        td.minor { @if let Some(id) = &key.workspace { span.clipped { (id) } } @else { span.muted { "All" } } }
        td.minor { (text::time_or(key.last_used_at, "Never")) }
        td.minor { (text::time_or(key.expires_at, "Never")) }
        td.end {
            button.button type="button" data-open=(id) aria-label={ "Revoke " (key.name) } { "Revoke" }
            (Dialog {
                id: &id,
                title: &title,
                target: &target,
                submit: "Revoke key",
                done: "Key revoked",
                destructive: true,
            }
            .around(html! {
                p { "Requests with it are refused at once, and the portal sessions that it made end." }
                input type="hidden" name="name" value=(key.name);
            }))
        }
    }
}

fn describe(scope: Permission) -> &'static str {
    match scope {
        Permission::Publish => "Publishes events.",
        Permission::Read => "Reads events and how their deliveries went.",
        Permission::Provision => "Sets up customers, and makes their portal links.",
        Permission::Metrics => "Reads the metrics.",
        Permission::Manage => "Everything but publishing, users, members and keys.",
    }
}

fn dialog(visit: &Visit<'_>, workspace_label: &str) -> Html {
    let (fields, title, target) = (Fields("key"), "Create API key", visit.link("/keys"));
    let scopes = html! {
        @for &scope in Permission::ALL {
            (choice("checkbox", ("scopes", scope.as_str()), scope == Permission::Publish, capitalised(scope),
                describe(scope)))
        }
    };
    Dialog { id: "key", title, target: &target, submit: title, ..Dialog::default() }.around(html! {
        (fields.text("name", "Name").placeholder("Production").required())
        (fields.group("scopes", "Scopes", scopes))
        div.side-by-side {
            (fields.text("workspace", &format!("{workspace_label} id")).hint("Empty means all of them."))
            (fields.time("expires_at", "Expires").hint("Empty means never."))
        }
    })
}

pub async fn create(visit: &Visit<'_>) -> Result<Response> {
    let params = &visit.params;
    let new = NewApiKey {
        name: params.text("name"),
        scopes: Some(params.parse_all("scopes")?),
        workspace: params.get("workspace"),
        expires_at: params.parse("expires_at")?,
    };
    let created = visit.service().create_api_key(&visit.caller, new).await?;
    let advice =
        html! { "Send it as " code { "Authorization: Bearer" } ". " strong { "Save it now: it is shown only once." } };
    Ok(visit.reveal("API key created", advice, ("key", &created.key), "/keys"))
}

pub async fn revoke(visit: &Visit<'_>) -> Result<Response> {
    visit.service().revoke_api_key(&visit.caller, visit.params.verbatim("name")).await?;
    Ok(visit.go_on("/keys"))
}
