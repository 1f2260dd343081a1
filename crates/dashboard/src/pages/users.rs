//! Everyone who has an account.

use axum::response::Response;
use maud::html;
use sealpost_service::Result;
use sealpost_service::access::{NewUser, UserChanges};

use super::people::{self, People};
use crate::list::{ACTIONS, List, column};
use crate::ui::text::{self, capitalised};
use crate::ui::{self, Icon, Tone};
use crate::visit::Visit;

const USERS: People<'static> = People {
    page: "/users",
    roles: &[
        ("owner", "Does everything, and makes and removes owners."),
        ("admin", "Does everything but make or remove an owner."),
        ("user", "Sees only where they are a member."),
    ],
    removal: "Their sessions end at once, and they lose every membership.",
};

pub async fn list(visit: &Visit<'_>) -> Result<Response> {
    let page = visit.service().users(&visit.caller, people::query(visit)).await?;
    let columns = vec![column("Email").by("email"), column("Role"), column("Added").minor(), ACTIONS];
    let empty = ui::empty(Icon::People, "No more users", "Invite someone by their email.");
    let table = List { label: "Users", columns, default_sort: "email", filters: Vec::new(), empty }.show(
        visit,
        &page,
        |user| {
            html! {
                td { span.name { (user.email) } @if user.invited { " " (ui::badge(Tone::Busy, "Invited")) } }
                td { (capitalised(user.role)) }
                td.minor { (text::time(user.created_at)) }
                (USERS.actions(visit, user.id, &user.email, user.role.as_str()))
            }
        },
    );
    let content = html! {
        (ui::heading("Users", "Everyone who can sign in to this dashboard.",
            ui::opener("person", true, Icon::Plus, "Invite user")))
        div.card { (table) }
        (USERS.dialog(visit, "Invite user", ""))
    };
    Ok(visit.page("Users", content))
}

pub async fn invite(visit: &Visit<'_>) -> Result<Response> {
    let new = NewUser { email: visit.params.text("email"), password: None, role: visit.params.require("role")? };
    let created = visit.service().create_user(&visit.caller, new).await?;
    Ok(USERS.invited(visit, &created.user.email, created.invitation_url.as_deref()))
}

pub async fn update(visit: &Visit<'_>) -> Result<Response> {
    visit
        .service()
        .update_user(&visit.caller, visit.id()?, UserChanges { role: visit.params.require("role")? })
        .await?;
    Ok(USERS.changed(visit))
}

pub async fn remove(visit: &Visit<'_>) -> Result<Response> {
    visit.service().delete_user(&visit.caller, visit.id()?).await?;
    Ok(USERS.changed(visit))
}
