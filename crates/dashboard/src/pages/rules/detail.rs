//! The pages of a new rule and of a saved one.

use axum::response::Response;
use maud::{Html, html};
use sealpost_service::rules::{Definition, Rule};
use sealpost_service::{Error, Result};

use super::{counts, form, link, named, owner, power_button, words};
use crate::params::with_query;
use crate::ui::{self, Dialog, Icon};
use crate::visit::Visit;

/// No id can hold a `~`.
pub const DRAFT: &str = "/rules/~new";

pub async fn draft(visit: &Visit<'_>) -> Result<Response> {
    let choices = visit.service().rule_choices(&visit.caller, owner(visit)?).await?;
    let like = visit.params.text("like");
    let start = match choices.templates.iter().find(|template| template.id == like) {
        Some(template) => Definition { name: None, template: None, ..template.definition.clone() },
        None if like.is_empty() => Definition::default(),
        None => return Err(Error::not_found("template")),
    };
    let content = html! {
        (visit.back("/rules", "Rules"))
        (ui::heading("Create rule", "Say which events it watches, and what it sends.", html! {}))
        @if !choices.templates.is_empty() { (starts(visit, &choices.templates, &like)) }
        (form::form(visit, None, &start, &choices))
    };
    Ok(visit.page("Create rule", content))
}

fn starts(visit: &Visit<'_>, templates: &[Rule], chosen: &str) -> Html {
    let templates = templates.iter().map(|template| (template.id.as_str(), words::title(template)));
    html! {
        nav.actions.starts aria-labelledby="starts" {
            span.muted #starts { "Start from" }
            @for (id, title) in [("", "Blank")].into_iter().chain(templates) {
                a.button href=(with_query(&visit.link(DRAFT), "like", id))
                    aria-current=[(id == chosen).then_some("true")] { span.clipped { (title) } }
            }
        }
    }
}

pub async fn page(visit: &Visit<'_>) -> Result<Response> {
    let rule = named(visit).await?;
    let (choices, name) = (visit.service().rule_choices(&visit.caller, owner(visit)?).await?, words::title(&rule));
    let buttons = html! { (power_button(visit, &rule)) (ui::opener("delete", false, Icon::Trash, "Delete")) };
    let (title, submit, done) = ("Delete this rule?", "Delete rule", "Rule deleted");
    let content = html! {
        (visit.back("/rules", "Rules"))
        (ui::heading(html! { (name) " " (words::state(&rule)) }, words::sentence(&rule.definition), buttons))
        (form::form(visit, Some(&rule), &rule.definition, &choices))
        (counts::card(visit, &rule))
        (Dialog { id: "delete", title, target: &link(visit, &rule, "/delete"), submit, done, destructive: true }
        .around(html! {
            p { strong { (name) } " makes no more events, and what it has counted is lost. Its past events stay." }
        }))
    };
    Ok(visit.page(name, content))
}
