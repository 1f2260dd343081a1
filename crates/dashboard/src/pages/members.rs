//! The users who have a role in a workspace.

use axum::response::Response;
use maud::html;
use sealpost_service::Result;
use sealpost_service::access::{Membership, NewMember};

use super::people::{self, People};
use crate::list::{ACTIONS, List, column};
use crate::ui::text::capitalised;
use crate::ui::{self, Icon};
use crate::visit::Visit;

const MEMBERS: People<'static> = People {
    page: "/members",
    roles: &[
        ("owner", "Does all that an admin does, and makes and removes owners."),
        ("admin", "Manages webhooks and members."),
        ("editor", "Sees how deliveries went, and cannot change webhooks."),
        ("viewer", "Only looks, and sees no URL's path and no data."),
    ],
    removal: "They lose their access here at once. Their account stays.",
};

fn workspace(visit: &Visit<'_>) -> String {
    visit.workspace_id().unwrap_or_default()
}

pub async fn list(visit: &Visit<'_>) -> Result<Response> {
    let page = visit.service().members(&visit.caller, workspace(visit), people::query(visit)).await?;
    let columns = vec![column("Email").by("email"), column("Role"), ACTIONS];
    let empty = ui::empty(
        Icon::People,
        "No members yet",
        "The instance's owners and admins have access without being members.",
    );
    let list = List { label: "Members", columns, default_sort: "email", filters: Vec::new(), empty };
    let table = list.show(visit, &page, |member| {
        html! {
            td { span.name { (member.email) } }
            td { (capitalised(member.role)) }
            (MEMBERS.actions(visit, member.user_id, &member.email, member.role.as_str()))
        }
    });
    let summary = format!("The users who have a role in this {}.", visit.noun());
    let content = html! {
        (ui::heading("Members", summary, ui::opener("person", true, Icon::Plus, "Add member")))
        div.card { (table) }
        (MEMBERS.dialog(visit, "Add member", "Member added"))
    };
    Ok(visit.page("Members", content))
}

pub async fn add(visit: &Visit<'_>) -> Result<Response> {
    let new = NewMember { email: visit.params.text("email"), role: visit.params.require("role")? };
    let invited = visit.service().invite_member(&visit.caller, workspace(visit), new).await?;
    Ok(MEMBERS.invited(visit, &invited.member.email, invited.invitation_url.as_deref()))
}

pub async fn update(visit: &Visit<'_>) -> Result<Response> {
    let membership = Membership { role: visit.params.require("role")? };
    visit.service().save_member(&visit.caller, workspace(visit), visit.id()?, membership).await?;
    Ok(MEMBERS.changed(visit))
}

pub async fn remove(visit: &Visit<'_>) -> Result<Response> {
    visit.service().remove_member(&visit.caller, workspace(visit), visit.id()?).await?;
    Ok(MEMBERS.changed(visit))
}
