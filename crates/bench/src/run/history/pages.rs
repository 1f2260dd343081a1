//! Every page of the dashboard, and the time that each takes.

use anyhow::Result;
use http::{Method, StatusCode, Uri};

use super::Landmarks;
use super::timing::Timing;
use crate::sender::Connection;

const INSTANCE: &str = "/instance";
const BUSY: &str = "/w/busy-0";
const QUIET: &str = "/w/quiet";

/// Pages, under each of their prefixes.
const PAGES: &[(&[&str], &[&str])] = &[
    (
        &[INSTANCE, BUSY, QUIET],
        &[
            "/overview",
            "/webhooks",
            "/webhooks?sort=-state",
            "/deliveries",
            "/deliveries?status=failed",
            "/deliveries?sort=-attempt_count",
            "/events",
            "/events?tag=user:7",
            "/events?key={key}",
            "/catalogue",
            "/catalogue/history.rare",
            "/audit",
        ],
    ),
    (&[INSTANCE], &["/events/{event}", "/deliveries/{delivery}", "/workspaces", "/users", "/keys"]),
    (&[BUSY], &["/webhooks/{busy}", "/webhooks/{choosy}", "/members", "/settings"]),
    (&[QUIET], &["/webhooks/{quiet}"]),
    (&[""], &["/switch", "/account", "/guide"]),
];

pub async fn time_all(connection: &mut Connection, landmarks: &Landmarks) -> Result<Vec<Timing>> {
    let mut timings = Vec::new();
    for (prefixes, pages) in PAGES {
        for name in prefixes.iter().flat_map(|prefix| pages.iter().map(move |page| format!("{prefix}{page}"))) {
            let uri = Uri::try_from(landmarks.fill_in(&name))?;
            let open = async || connection.call(Method::GET, uri.clone(), "".into(), &[StatusCode::OK]).await;
            timings.push(Timing::of(name, open).await?.0);
        }
    }
    Ok(timings)
}
