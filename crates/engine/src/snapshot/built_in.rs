//! The event types that are Sealpost's own.

use sealpost_model::{Scope, TEST_TYPE, Timestamp};
use sealpost_store::EventType;
use serde_json::{Value, json};

use crate::health::{DISABLED_NOTICE, FAILED_NOTICE, FAILING_NOTICE, RECOVERED_NOTICE};

const SAMPLE_ENDPOINT: &str = "01a4e1c2-7b30-7000-9c41-5e2f0d8b6a17";

pub fn built_in_types(notices: bool) -> impl Iterator<Item = EventType> {
    let notice = |more: Option<(&str, Value)>| {
        let mut sample = json!({
            "endpoint_id": SAMPLE_ENDPOINT,
            "endpoint_name": "Billing",
            "reason": "HTTP 503",
            "since": "2027-03-01T09:30:00.000Z",
            "backlog": 42,
        });
        more.into_iter().for_each(|(name, value)| sample[name] = value);
        sample
    };
    let types = [
        (TEST_TYPE, "A test that someone sent to one endpoint.", json!({"endpoint_id": SAMPLE_ENDPOINT})),
        (FAILING_NOTICE, "An endpoint's attempts have failed for 15 minutes.", notice(None)),
        (RECOVERED_NOTICE, "An endpoint that was failing has answered again.", notice(None)),
        (
            DISABLED_NOTICE,
            "An endpoint was disabled for its failures.",
            notice(Some(("disabled_reason", "failing".into()))),
        ),
        (FAILED_NOTICE, "Deliveries to an endpoint have failed for good.", notice(Some(("count", 3.into())))),
    ];
    types.into_iter().filter(move |(name, ..)| notices || *name == TEST_TYPE).map(|(name, description, sample)| {
        EventType {
            description: description.into(),
            sample: Some(sample.to_string().into()),
            ..EventType::new(name.into(), Scope::Workspace, Timestamp(0))
        }
    })
}
