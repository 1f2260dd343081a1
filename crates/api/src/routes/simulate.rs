use axum::Json;
use axum::extract::{Request, State};
use sealpost_service::json;
use sealpost_service::simulate::{Simulated, Simulation};

use crate::respond::Reply;
use crate::{App, Sender};

/// Send a sample to any URL
///
/// Sends a type's sample once, now, and stores nothing. The receiver's body is never returned. Needs a signed-in user
/// or `manage`; under `PUBLIC_GUIDE` it is open to everyone, but the allowed networks are not.
#[utoipa::path(post, path = "/api/v1/simulate", tag = "Simulator", operation_id = "simulate", request_body = Simulation,
    responses((status = 200, description = "What was sent, and what became of it.", body = Simulated)))]
pub async fn simulate(State(app): State<App>, request: Request) -> Reply<Json<Simulated>> {
    let (parts, body) = request.into_parts();
    let caller = app.caller(&parts).await?;
    // Nothing is read for someone who would be turned away.
    app.service.admit_to_simulator(caller.as_ref()).await?;
    if caller.is_none() {
        // Or any site could have its visitors send, each within a limit of their own.
        app.check_same_origin(&parts)?;
    }
    let address = app.client(&parts);
    let simulation = json::parse(&json::decode(&app.read_body(body, Sender::Anyone).await?)?)?;
    Ok(Json(app.service.simulate(caller.as_ref(), address, simulation).await?))
}
