//! `sealpost serve`.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::json;
use tokio::task::block_in_place;

use crate::{
    first_steps::{self, Caller},
    server::Server,
    settings::Settings,
    signals,
};

pub async fn run(mut settings: Settings, dev: bool) -> Result<()> {
    if dev {
        first_steps::keep_to_this_machine(&mut settings)?;
    }
    if settings.webhook_allow_development_targets {
        tracing::warn!(
            "SEALPOST_WEBHOOK_ALLOW_DEVELOPMENT_TARGETS is on: endpoints may use plain HTTP and reach private \
             addresses. Never use it in production"
        );
    }
    let stop_requested = signals::stop_requested()?;
    let server = Server::start(&settings).await?;
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "Started on {}", server.store.location());

    match server.app.service.setup_link().await {
        Ok(Some(link)) => tracing::info!("Nobody has an account yet. Make the first within 30 minutes at {link}"),
        Ok(None) => {}
        Err(error) => tracing::warn!(%error, "no set-up link could be made"),
    }
    let announced = announce(&server, dev);
    if announced.is_ok() {
        stop_requested.await;
        tracing::info!("Stopping once the requests and attempts in flight have finished");
    }
    server.stop().await?;
    announced
}

/// Scripts wait for the first line, so it is printed only when everything that follows it works.
fn announce(server: &Server, dev: bool) -> Result<()> {
    let mut text = format!("Sealpost is listening on http://{}\n", server.address);
    if dev {
        text += &dev_instructions(&block_in_place(|| Caller::with_fresh_key(server))?);
    }
    Ok(io::stdout().write_all(text.as_bytes())?)
}

fn dev_instructions(caller: &Caller) -> String {
    let event = json!({"workspace": "acme", "create_workspace": true, "type": "invoice.paid", "data": {"total": 4200}});
    let endpoint = json!({"workspace": "acme", "url": "http://127.0.0.1:3000/webhooks", "event_types": ["*"]});
    format!(
        "
API key, valid until the next `serve --dev`: {key}

Declare an event type, and publish an event:

{declare}

{publish}

Have later events sent to a receiver of yours. The answer holds the signing secret:

{subscribe}

The API is described at http://{address}/api/docs/v1
",
        key = caller.key,
        address = caller.address,
        declare = caller.curl("PUT", "/event-types/invoice.paid", Some(json!({}))),
        publish = caller.curl("POST", "/events", Some(event)),
        subscribe = caller.curl("POST", "/endpoints", Some(endpoint)),
    )
}
