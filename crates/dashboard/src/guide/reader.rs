//! Who is reading the guide, and by which way they came.

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use sealpost_api::{App, cookie};
use sealpost_service::{Caller, Code, Error, Result};

const PORTAL_COOKIE: &str = "sealpost_portal";

pub struct Reader {
    /// `None` for someone who has not signed in.
    pub caller: Option<Caller>,
    /// The guide's own.
    pub path: String,
    /// Leads back to the pages that the reader came from.
    pub home: Option<String>,
}

impl Reader {
    pub async fn of(app: &App, parts: &mut Parts) -> Result<Self> {
        match Path::<String>::from_request_parts(parts, &()).await {
            Ok(Path(workspace)) => Self::in_portal(app, parts, workspace).await,
            Err(_) => Self::outside_portal(app, parts).await,
        }
    }

    async fn outside_portal(app: &App, parts: &Parts) -> Result<Self> {
        let caller = match app.caller(parts).await {
            // A session that has ended must not shut anyone out of a public guide.
            Err(error) if error.0.code == Code::Unauthorized => None,
            caller => caller?,
        };
        Ok(Self { home: caller.is_some().then(|| "/".into()), caller, path: "/guide".into() })
    }

    async fn in_portal(app: &App, parts: &Parts, workspace: String) -> Result<Self> {
        let caller = app.service.authenticate_portal(cookie(&parts.headers, PORTAL_COOKIE).unwrap_or_default()).await?;
        if !caller.workspaces().is_some_and(|own| own.contains(&workspace)) {
            return Err(Error::not_found("workspace"));
        }
        let home = format!("/portal/w/{workspace}");
        Ok(Self { caller: Some(caller), path: format!("{home}/guide"), home: Some(home) })
    }
}
