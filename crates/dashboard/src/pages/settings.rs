//! One workspace's name, portal and deletion.

use axum::response::Response;
use maud::{Html, html};
use sealpost_model::Right;
use sealpost_service::access::NewPortalLink;
use sealpost_service::workspaces::{Workspace, WorkspaceChanges};
use sealpost_service::{Code, Error, Result};

use crate::ui::text::{self, capitalised};
use crate::ui::{self, Dialog, Fields, Icon, choice};
use crate::visit::{Visit, name_of};

pub async fn page(visit: &Visit<'_>) -> Result<Response> {
    let allowed = visit.workspace.as_ref().filter(|_| visit.can(Right::MakePortalLinks));
    let workspace = allowed.ok_or_else(|| Error::new(Code::Forbidden, "This page is for owners and admins."))?;
    let renames = visit.caller.can(Right::Provision, None);
    let facts = html! {
        dl.facts {
            (ui::fact("Name", name_of(workspace)))
            (ui::fact("Id", ui::copyable("id", &workspace.id)))
            (ui::fact("Created", text::time(workspace.created_at)))
        }
    };
    let target = visit.link("/settings");
    let content = html! {
        (ui::heading("Settings", format!("About this {}, and who outside can reach it.", visit.noun()), html! {}))
        (ui::card("Details", html! { @if renames { (ui::opener("rename", false, Icon::Pencil, "Rename")) } }, facts))
        @if renames {
            (Dialog {
                id: "rename",
                title: "Rename",
                target: &target,
                submit: "Save",
                done: "Name saved",
                destructive: false,
            }
            .around(html! { (Fields("rename").text("name", "Name").value(Some(&workspace.name))) }))
        }
        (portal(visit))
        @if visit.caller.can(Right::Manage, None) { (deletion(visit, workspace)) }
    };
    Ok(visit.page("Settings", content))
}

fn portal(visit: &Visit<'_>) -> Html {
    let (fields, title, target) = (Fields("portal"), "Create portal link", visit.link("/portal-links"));
    let roles = html! {
        (choice("radio", ("role", "viewer"), true, "Viewer", "Sees how deliveries went."))
        (choice("radio", ("role", "admin"), false, "Admin", "Manages webhooks and their secrets too."))
    };
    html! {
        (ui::card("Portal", html! {}, html! {
            div.padded {
                p.muted { "A portal link lets a customer into these webhook pages for an hour, without an account." }
                div.actions {
                    (ui::opener("portal", true, Icon::Link, title))
                    (ui::action(&visit.link("/portal-sessions/end"), "Portal sessions ended", html! {
                        "End all portal sessions"
                    }))
                }
            }
        }))
        (Dialog { id: "portal", title, target: &target, submit: "Create link", ..Dialog::default() }.around(html! {
            (fields.text("actor", "Who it is for").placeholder("dana@example.com")
                .hint("What they do is audited under this name."))
            (fields.group("role", "Role", roles))
        }))
    }
}

fn deletion(visit: &Visit<'_>, workspace: &Workspace) -> Html {
    let (label, target) = (format!("Delete {}", visit.noun()), visit.link("/settings/delete"));
    let (title, done) = (format!("Delete {}?", name_of(workspace)), format!("{} deleted", capitalised(visit.noun())));
    let consequence =
        "Its webhooks, events, keys and members are erased for good, once what is on its way has been sent.";
    html! {
        (ui::card("Deletion", html! {}, html! {
            div.padded { p.muted { (consequence) } div.actions { (ui::opener("delete", false, Icon::Trash, &label)) } }
        }))
        (Dialog { id: "delete", title: &title, target: &target, submit: &label, done: &done, destructive: true }
        .around(html! {
            p { (consequence) }
            (choice("checkbox", ("purge", "true"), false, "Erase it at once", "Nothing more is sent."))
        }))
    }
}

fn id(visit: &Visit<'_>) -> String {
    visit.workspace_id().unwrap_or_default()
}

pub async fn rename(visit: &Visit<'_>) -> Result<Response> {
    let changes = WorkspaceChanges { name: Some(visit.params.text("name")) };
    visit.service().save_workspace(&visit.caller, id(visit), changes).await?;
    Ok(visit.go_on("/settings"))
}

pub async fn delete(visit: &Visit<'_>) -> Result<Response> {
    visit.service().delete_workspace(&visit.caller, id(visit), visit.params.has("purge")).await?;
    Ok(visit.redirect("/instance/workspaces"))
}

pub async fn create_portal_link(visit: &Visit<'_>) -> Result<Response> {
    let new = NewPortalLink { role: visit.params.parse("role")?, actor: visit.params.get("actor") };
    let link = visit.service().create_portal_link(&visit.caller, id(visit), new).await?;
    let advice = html! { "It works once, until " (text::time(link.expires_at)) "." };
    Ok(visit.reveal("Portal link created", advice, ("link", &link.url), "/settings"))
}

pub async fn end_portal_sessions(visit: &Visit<'_>) -> Result<Response> {
    visit.service().end_portal_sessions(&visit.caller, id(visit)).await?;
    Ok(visit.go_on("/settings"))
}
