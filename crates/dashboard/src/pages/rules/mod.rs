//! Rules, which derive events from published ones.

mod counts;
mod detail;
mod form;
mod input;
mod table;
mod words;

use axum::response::Response;
pub use counts::count;
pub use detail::{draft, page};
use maud::{Html, html};
use sealpost_service::rules::{Definition, NewTrial, Owner, Rule};
use sealpost_service::{Code, Error, Result};
pub use table::list;

use crate::request::no_page;
use crate::ui::{self, Icon};
use crate::visit::Visit;

/// Whose rules these pages are about. Every handler asks, as none of them exists without a derived type.
fn owner(visit: &Visit<'_>) -> Result<Owner> {
    visit.service().offers_rules().then(|| Owner::of(visit.workspace_id())).ok_or_else(no_page)
}

/// The rule that the address names.
async fn named(visit: &Visit<'_>) -> Result<Rule> {
    visit.service().rule(&visit.caller, owner(visit)?, visit.id()?).await
}

fn link(visit: &Visit<'_>, rule: &Rule, tail: &str) -> String {
    visit.link(&format!("/rules/{}{tail}", rule.id))
}

/// A template never runs, so it has none.
fn power_button(visit: &Visit<'_>, rule: &Rule) -> Html {
    let (tail, done, label) = match rule.definition.enabled {
        Some(true) => ("/disable", "Rule disabled", "Disable"),
        _ => ("/enable", "Rule enabled", "Enable"),
    };
    let target = visit.returning(&link(visit, rule, tail));
    html! { @if rule.definition.template != Some(true) { (ui::action(&target, done, html! { (Icon::Power) (label) })) } }
}

pub async fn create(visit: &Visit<'_>) -> Result<Response> {
    let (owner, id) = (owner(visit)?, visit.params.get("id"));
    if visit.params.has(form::TRY) {
        return try_out(visit, id.unwrap_or_else(|| "example".into())).await;
    }
    let id = id.unwrap_or_default();
    if matches!(&*id, "." | "..") {
        return Err(Error::invalid("id", "a browser could not open this rule’s page. Choose another."));
    }
    match visit.service().rule(&visit.caller, owner, id.clone()).await {
        Ok(_) => Err(Error::in_field(Code::Conflict, "id", "a rule has this id already.")),
        Err(error) if error.0.code == Code::NotFound => save(visit, id, input::definition(&visit.params)?).await,
        Err(error) => Err(error),
    }
}

pub async fn update(visit: &Visit<'_>) -> Result<Response> {
    let id = named(visit).await?.id;
    if visit.params.has(form::TRY) {
        return try_out(visit, id).await;
    }
    save(visit, id, input::definition(&visit.params)?).await
}

pub async fn enable(visit: &Visit<'_>) -> Result<Response> {
    set_enabled(visit, true).await
}

pub async fn disable(visit: &Visit<'_>) -> Result<Response> {
    set_enabled(visit, false).await
}

pub async fn delete(visit: &Visit<'_>) -> Result<Response> {
    visit.service().delete_rule(&visit.caller, owner(visit)?, visit.id()?).await?;
    Ok(visit.go_on("/rules"))
}

async fn set_enabled(visit: &Visit<'_>, enabled: bool) -> Result<Response> {
    save(visit, named(visit).await?.id, Definition { enabled: Some(enabled), ..Definition::default() }).await
}

async fn save(visit: &Visit<'_>, id: String, definition: Definition) -> Result<Response> {
    visit.service().save_rule(&visit.caller, owner(visit)?, id, definition).await?;
    Ok(visit.go_on("/rules"))
}

async fn try_out(visit: &Visit<'_>, id: String) -> Result<Response> {
    let new = NewTrial { rule: input::definition(&visit.params)?, sample: visit.params.json("sample")? };
    let kind = new.rule.kind;
    let trial = visit.service().try_rule(&visit.caller, owner(visit)?, id, new).await?;
    Ok(visit.page("Trial", form::outcome(&trial, kind)))
}
