//! What is around every page: its document, its assets and its headers.

use axum::http::HeaderValue;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS,
};
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Html, html};

use crate::Look;
use crate::assets::{self, Asset};
use crate::ui::Icon;

const STYLES: [&str; 4] = [
    include_str!("../assets/base.css"),
    include_str!("../assets/layout.css"),
    include_str!("../assets/controls.css"),
    include_str!("../assets/data.css"),
];
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      form-action 'self'; base-uri 'none'; frame-ancestors";

/// Whom a page is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Area {
    /// The host's staff. It is never framed.
    Dashboard,
    /// The host's customers. Its assets are under `/portal`, and the portal's origins may frame it.
    Portal,
}

pub struct Shell {
    pub look: Look,
    base_path: String,
    style: Asset,
    script: Asset,
    /// The operator's logo, or else a mark of our own.
    logo: Asset,
    /// `None` where nobody may frame the portal.
    portal_policy: Option<HeaderValue>,
    unframed_policy: HeaderValue,
}

impl Shell {
    pub fn new(look: Look, base_path: &str) -> Self {
        let policy = |ancestors: &str| HeaderValue::try_from(format!("{POLICY} {ancestors}")).ok();
        let origins = Some(look.portal_origins.join(" ")).filter(|origins| !origins.is_empty());
        Self {
            base_path: base_path.into(),
            style: Asset::new("app.css", STYLES.concat() + &look.colour.map(|it| it.css()).unwrap_or_default()),
            script: Asset::new("app.js", include_str!("../assets/app.js")),
            logo: match &look.logo {
                Some(logo) => Asset::new(logo.file_name, logo.bytes.clone()),
                None => Asset::new("mark.svg", include_str!("../assets/mark.svg")),
            },
            portal_policy: origins.as_deref().and_then(policy),
            unframed_policy: policy("'none'").expect("the policy is plain text"),
            look,
        }
    }

    /// One of this server's paths, as the browser must ask for it.
    pub fn link(&self, path: &str) -> String {
        format!("{}{path}", self.base_path)
    }

    /// The answer to `/assets/{name}` and `/portal/assets/{name}`.
    pub fn asset(&self, name: &str) -> Response {
        assets::serve([&self.style, &self.script, &self.logo], name)
    }

    fn asset_link(&self, area: Area, asset: &Asset) -> String {
        format!("{}{}/assets/{}", self.base_path, if area == Area::Portal { "/portal" } else { "" }, asset.name)
    }

    /// `body` holds a `main#main`. `head` is for a page's own styles and scripts.
    pub fn document(&self, area: Area, title: &str, head: Html, body: Html) -> Html {
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="color-scheme" content="light dark";
                    title { (title) " · " (self.look.title) }
                    link rel="icon" href=(self.asset_link(area, &self.logo));
                    link rel="stylesheet" href=(self.asset_link(area, &self.style));
                    script type="module" src=(self.asset_link(area, &self.script)) {}
                    (head)
                }
                body {
                    div #page { a.skip href="#main" { "Skip to the content" } (body) }
                    div #toasts role="status" {}
                }
            }
        }
    }

    /// The logo and the name.
    pub fn brand(&self, area: Area) -> Html {
        html! {
            span.brand {
                @if self.look.logo.is_some() {
                    img src=(self.asset_link(area, &self.logo)) alt="";
                } @else {
                    span.mark { (Icon::Seal) }
                }
                span { (self.look.title) }
            }
        }
    }

    /// It goes first in `main`.
    pub fn warning(&self) -> Html {
        html! {
            @if self.look.development_targets {
                p.development {
                    (Icon::Alert)
                    span {
                        strong { "Development targets are allowed." }
                        " Webhooks can reach private addresses and plain HTTP."
                    }
                }
            }
        }
    }

    /// Adds the headers that every page and redirect carries.
    pub fn respond(&self, area: Area, response: impl IntoResponse) -> Response {
        let mut response = response.into_response();
        let headers = response.headers_mut();
        let framed = self.portal_policy.as_ref().filter(|_| area == Area::Portal);
        headers.insert(CONTENT_SECURITY_POLICY, framed.unwrap_or(&self.unframed_policy).clone());
        if framed.is_none() {
            headers.insert(X_FRAME_OPTIONS, HeaderValue::from_static("DENY"));
        }
        headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        // With `no-referrer`, browsers would leave the origin off our own forms.
        headers.insert(REFERRER_POLICY, HeaderValue::from_static("same-origin"));
        response
    }
}
