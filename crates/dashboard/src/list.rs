//! Tables that are filtered, sorted and paged through their page's query.

use maud::{Html, html};
use sealpost_service::Page;

use crate::params::Params;
use crate::request::Request;
use crate::ui::text::number;
use crate::ui::{self, Field, Fields, Icon};

pub const ROWS: Option<usize> = Some(25);
/// Makes the fields of a list's filters.
pub const FILTER: Fields<'static> = Fields("filter");
/// Cursors only lead forwards, so the address keeps this many of those before.
const TRAIL: usize = 20;

#[derive(Clone, Copy)]
pub struct Column<'a> {
    label: &'a str,
    sort: Option<&'a str>,
    minor: bool,
}

/// The column at the end of a row, for its buttons.
pub const ACTIONS: Column<'static> = column("");

pub const fn column(label: &str) -> Column<'_> {
    Column { label, sort: None, minor: false }
}

impl<'a> Column<'a> {
    /// The order that a first click gives; `-` before it is descending.
    pub fn by(self, sort: &'a str) -> Self {
        Self { sort: Some(sort), ..self }
    }

    /// Phones leave it out. Its cells are `td.minor`.
    pub fn minor(self) -> Self {
        Self { minor: true, ..self }
    }
}

pub struct List<'a> {
    pub label: &'a str,
    pub columns: Vec<Column<'a>>,
    pub default_sort: &'a str,
    pub filters: Vec<Field<'a>>,
    /// For when there is nothing, and no filter is the cause.
    pub empty: Html,
}

impl List<'_> {
    pub fn show<T>(&self, request: &Request, page: &Page<T>, cells: impl Fn(&T) -> Html) -> Html {
        let filtered = self.filters.iter().any(|field| request.params.has(field.name()));
        let (here, is_bare) = (request.shell.link(request.path()), page.items.is_empty() && !filtered);
        html! {
            @if !self.filters.is_empty() && !is_bare { (self.form(&request.params, &here)) }
            div #results data-live {
                @if is_bare {
                    (self.empty)
                } @else if page.items.is_empty() {
                    (ui::empty(Icon::Search, "Nothing matches", "Check the spelling, or widen the search."))
                } @else {
                    @let headers = html! { @for column in &self.columns { (self.header(request, column)) } };
                    (frame(self.label, headers, html! { @for item in &page.items { tr { (cells(item)) } } }))
                }
                (pager(request, page, filtered.then_some(&here)))
            }
        }
    }

    fn form(&self, params: &Params, target: &str) -> Html {
        let (period, others): (Vec<_>, Vec<_>) = self.filters.iter().partition(|field| field.is_time());
        html! {
            form.filters action=(target) data-search="results" role="search" aria-label=(self.label) {
                @for field in others { (field) }
                @if !period.is_empty() {
                    details open[period.iter().any(|field| params.has(field.name()))] {
                        summary.button { (Icon::Clock) "Period" }
                        div.side-by-side { @for field in &period { (field) } }
                    }
                }
                input type="hidden" name="sort" value=[params.get("sort")];
                button.button { (Icon::Search) "Search" }
            }
        }
    }

    fn header(&self, request: &Request, column: &Column<'_>) -> Html {
        let Some(first) = column.sort else { return plain_header(column) };
        let current = request.params.get("sort").unwrap_or_else(|| self.default_sort.into());
        let name = first.trim_start_matches('-');
        let (order, next) = match current.strip_suffix(name) {
            Some("") => (Some("ascending"), format!("-{name}")),
            Some("-") => (Some("descending"), name.into()),
            _ => (None, first.into()),
        };
        let target = link(request, request.params.clone().with("sort", &next), &[]);
        html! { th.minor[column.minor] scope="col" aria-sort=[order] { a href=(target) { (column.label) } } }
    }
}

/// A table that is shown whole.
pub fn table(label: &str, columns: &[Column<'_>], rows: Html) -> Html {
    frame(label, html! { @for column in columns { (plain_header(column)) } }, rows)
}

/// The filters for a period.
pub fn period(params: &Params) -> [Field<'static>; 2] {
    [("since", "From"), ("until", "Until")].map(|(name, label)| FILTER.time(name, label).value(params.get(name)))
}

fn frame(label: &str, headers: Html, rows: Html) -> Html {
    html! { div.scroll { table aria-label=(label) { thead { tr { (headers) } } tbody { (rows) } } } }
}

fn plain_header(column: &Column<'_>) -> Html {
    html! {
        th.minor[column.minor] scope="col" {
            @if column.label.is_empty() { span.unseen { "Actions" } } @else { (column.label) }
        }
    }
}

/// To the page that starts at the last of `cursors`.
fn link(request: &Request, params: Params, cursors: &[&str]) -> String {
    let (cursor, trail) = cursors.split_last().unwrap_or((&"", &[]));
    let trail = trail[trail.len().saturating_sub(TRAIL)..].join(".");
    params.with("cursor", cursor).with("trail", &trail).after(&request.shell.link(request.path()))
}

fn pager<T>(request: &Request, page: &Page<T>, unfiltered: Option<&String>) -> Html {
    let (trail, cursor) = (request.params.text("trail"), request.params.text("cursor"));
    let cursors: Vec<_> = trail.split('.').chain([cursor.as_str()]).filter(|it| !it.is_empty()).collect();
    let to = |cursors: &[&str]| link(request, request.params.clone(), cursors);
    html! {
        @if unfiltered.is_some() || !cursors.is_empty() || page.next_cursor.is_some() {
            div.pager {
                p {
                    @if let Some(count) = page.covers_newest {
                        "This order covers the newest " (number(count)) " matches. "
                    }
                    @if let Some(target) = unfiltered { a href=(target) { "Clear the filters" } }
                }
                @if !cursors.is_empty() { a.button href=(to(&[])) { "First" } }
                @if cursors.len() > 1 { a.button rel="prev" href=(to(&cursors[..cursors.len() - 1])) { "Previous" } }
                @if let Some(next) = &page.next_cursor {
                    a.button rel="next" href=(to(&[&cursors[..], &[next.as_str()]].concat())) { "Next" }
                }
            }
        }
    }
}
