//! The list of rules.

use axum::response::Response;
use maud::{Html, html};
use sealpost_service::Result;
use sealpost_service::rules::{Owner, Rule, RuleQuery};

use super::detail::DRAFT;
use super::{link, owner, power_button, words};
use crate::list::{ACTIONS, List, ROWS, column};
use crate::ui::{self, Icon};
use crate::visit::Visit;

pub async fn list(visit: &Visit<'_>) -> Result<Response> {
    let (Owner { workspace, scope }, params) = (owner(visit)?, &visit.params);
    let query = RuleQuery { workspace, scope, sort: params.get("sort"), limit: ROWS, cursor: params.get("cursor") };
    let page = visit.service().rules(&visit.caller, query).await?;

    let columns = vec![column("Rule").by("id"), column("What it does").minor(), column("State"), ACTIONS];
    let advice = "A rule sends an event of its own when others reach a milestone, spike or meet a condition.";
    let empty = ui::empty(Icon::Branch, "No rules yet", advice);
    let list = List { label: "Rules", columns, default_sort: "id", filters: Vec::new(), empty };
    let summary = match visit.owner() {
        Some(_) => format!("They make new events from this {}’s. Any rules of the instance run too.", visit.noun()),
        None => format!("They make new events from published ones, in every {}.", visit.noun()),
    };
    let create = html! { a.button.primary href=(visit.link(DRAFT)) { (Icon::Plus) "Create rule" } };
    let content = html! {
        (ui::heading("Rules", summary, create))
        div.card { (list.show(visit, &page, |rule| cells(visit, rule))) }
    };
    Ok(visit.page("Rules", content))
}

fn cells(visit: &Visit<'_>, rule: &Rule) -> Html {
    let (page, title, sentence) = (link(visit, rule, ""), words::title(rule), words::sentence(&rule.definition));
    let menu = html! {
        a href=(page) { (Icon::Pencil) "Edit" }
        (power_button(visit, rule))
        hr;
        a.bad href=(page) data-open="delete" { (Icon::Trash) "Delete" }
    };
    html! {
        td {
            a.name href=(page) { (title) }
            @if title != rule.id { small.clipped.minor { (rule.id) } }
            p.hint.phone-only { (sentence) }
        }
        td.minor.long.sentence { (sentence) }
        td.whole { (words::state(rule)) }
        td.end { (ui::menu(&format!("menu-{}", rule.id), &format!("Actions for {title}"), menu)) }
    }
}
