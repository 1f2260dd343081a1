//! Who is looking. The dashboard and the portal each take their own cookie, and neither takes an API key.

use axum::http::HeaderValue;
use axum::http::request::Parts;
use sealpost_api::{App, SESSION_COOKIE, Site, cookie};
use sealpost_service::{Caller, Code, Error, Result};

use crate::shell::Area;

const PORTAL_COOKIE: &str = "sealpost_portal";

pub async fn caller(app: &App, parts: &Parts, area: Area) -> Result<Caller> {
    let token = |name| cookie(&parts.headers, name).ok_or_else(|| Error::new(Code::Unauthorized, "Sign in first."));
    let mut caller = match area {
        Area::Dashboard => app.service.authenticate_user(token(SESSION_COOKIE)?).await?,
        Area::Portal => app.service.authenticate_portal(token(PORTAL_COOKIE)?).await?,
    };
    caller.address = app.client(parts);
    Ok(caller)
}

/// Its path lets one browser hold a session in each of several workspaces. Browsers that block third-party cookies
/// still keep a partitioned one in a frame.
pub fn portal_cookie(site: &Site, workspace: &str, token: &str) -> HeaderValue {
    let reach = if site.is_secure_context() { "Secure; SameSite=None; Partitioned" } else { "SameSite=Lax" };
    let cookie = format!("{PORTAL_COOKIE}={token}; Path={}/portal/w/{workspace}; HttpOnly; {reach}", site.base_path());
    HeaderValue::try_from(cookie).expect("tokens, workspaces' ids and parsed paths are ASCII")
}
