//! Who is reading the guide, and by which way they came.

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use sealpost_api::App;
use sealpost_service::{Caller, Code, Result};

use crate::session;
use crate::shell::Area;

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
        let caller = match session::caller(app, parts, Area::Dashboard).await {
            // A session that has ended must not shut anyone out of a public guide.
            Err(error) if error.0.code == Code::Unauthorized => None,
            caller => Some(caller?),
        };
        Ok(Self { home: caller.is_some().then(|| "/".into()), caller, path: "/guide".into() })
    }

    async fn in_portal(app: &App, parts: &Parts, workspace: String) -> Result<Self> {
        let caller = session::caller(app, parts, Area::Portal).await?;
        let home = format!("/portal/w/{}", app.service.workspace(&caller, workspace).await?.id);
        Ok(Self { caller: Some(caller), path: format!("{home}/guide"), home: Some(home) })
    }
}
