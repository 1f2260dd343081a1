//! What is stored reads back unchanged.

use crate::fixture::*;

/// Whatever SQL, an array's or a bulk format's syntax, or Unicode normalisation could change.
const ODD_TEXTS: [&str; 7] =
    ["NULL", "\\N", "'\"; --", "{a,\"b\\\"}\\", "?1 $1 %_", " \r\t", "e\u{301} é 😀 \u{feff}\u{ffff}"];

fn every_byte() -> Vec<u8> {
    (0..=u8::MAX).collect()
}

fn events_keep_their_bytes_keys_and_tags(database: &Database) {
    let mut session = database.connect();
    let payloads = [vec![0], b"\"\\u0000\"".into(), every_byte(), every_byte().repeat(4000)];
    let events = session.change(|tx| {
        let events = Vec::from_iter(ODD_TEXTS.iter().zip(payloads.iter().cycle()).map(|(text, data)| {
            let new = new_event(tx, |event| (event.data, event.workspace, event.test) = (data.clone(), None, true));
            let (key, tags) = (Some((text.to_string(), [0xff; 32])), vec![text.to_string(), "second".into()]);
            NewEvent { key, tags, instance_scope: true, deliveries: 50_000, ..new }
        }));
        tx.insert_events(&events).map(|()| events)
    });

    for (NewEvent { event, tags, .. }, text) in events.iter().zip(ODD_TEXTS) {
        assert!(session.read(|tx| tx.events_to_send(&[event.id.seq]))[0] == **event, "{text:?}");
        let summary = session.read(|tx| tx.event(event.id.seq)).unwrap();
        assert_eq!(summary.idempotency_key.as_deref(), Some(text));
        assert_eq!((&summary.tags, summary.size_bytes), (tags, event.data.len()));
        let filter = EventFilter { tag: Some(text.into()), ..<_>::default() };
        assert_eq!(session.read(|tx| tx.events(&filter, &Keyset::first(9, false))), [summary]);
        let keyed = KeyedEvent { id: event.id, instance_scope: true, deliveries: 50_000, digest: [0xff; 32] };
        assert_eq!(session.read(|tx| tx.keyed_events(&[(Some("acme"), text), (None, text)])), [(1, keyed)]);
    }
}

fn attempts_keep_every_field(database: &Database) {
    let mut session = database.connect();
    let [endpoint] = session.add_endpoints();
    let key = session.enqueue(endpoint, &[NOW])[0];
    let mut attempts = vec![Attempt { number: 1, ..<_>::default() }];
    attempts.extend(ODD_TEXTS.iter().zip(2..).map(|(text, number)| Attempt {
        number,
        started_at: NOW,
        duration_ms: u32::MAX,
        address: ["127.0.0.1", "::1"][number as usize % 2].parse().ok(),
        response_status: Some(999),
        error_code: Some(ErrorCode::HttpStatus),
        error_detail: Some(text.to_string()),
        response_excerpt: Some(every_byte().repeat(number as usize % 2)),
        internal: true,
    }));
    let with =
        |attempt: &Attempt| Outcome { attempt: attempt.clone(), ..outcome(key, attempt.number, Status::Retrying) };
    session.write(|tx| tx.store_outcomes(&Vec::from_iter(attempts.iter().map(with))));
    assert_eq!(session.read(|tx| tx.attempts(key)), attempts);
}

fn configuration_keeps_every_field_and_saving_again_replaces_it(database: &Database) {
    let mut session = database.connect();
    let mut endpoint = session.change(|tx| add_endpoint(tx, |_| ()));
    for (text, flag) in ODD_TEXTS.map(String::from).into_iter().zip([true, false].into_iter().cycle()) {
        (endpoint.name, endpoint.url, endpoint.description) = (text.clone(), text.clone(), text.clone());
        (endpoint.event_types, endpoint.contact_emails) = (vec!["a.*".into(), "b".into()], vec![text.clone()]);
        (endpoint.sealed_secret, endpoint.external_id) = (every_byte(), flag.then(|| text.clone()));
        (endpoint.enabled, endpoint.retry_client_errors) = (flag, Some(!flag));
        let workspace = Workspace { name: text.clone(), ..workspace("acme") };
        let mut event_type = EventType::new("a.b".into(), Scope::Instance, NOW);
        (event_type.description, event_type.sample, event_type.hidden) = (text, flag.then(every_byte), flag);
        session.change(|tx| {
            tx.save_endpoint(&endpoint)?;
            tx.save_workspace(&workspace)?;
            tx.save_event_type(&event_type)
        });

        assert!(session.read(|tx| tx.endpoint(endpoint.id.seq)).unwrap() == endpoint, "{workspace:?}");
        assert_eq!(session.read(|tx| tx.workspace("acme")), Some(workspace));
        assert_eq!(session.read(|tx| tx.event_types()), [event_type]);
    }
}

fn keys_are_kept_until_they_are_deleted(database: &Database) {
    let mut session = database.connect();
    let key = ApiKey {
        name: ODD_TEXTS[2].into(),
        hash: [0; 32],
        scopes: "read,manage".parse().unwrap(),
        workspace: Some("acme".into()),
        created_at: NOW,
        expires_at: Some(Timestamp(i64::MAX)),
        last_used_at: Some(after_ms(1)),
    };
    session.change(|tx| {
        tx.insert_api_key(&key)?;
        tx.note_api_key_use(&key.hash, after_ms(1))?;
        tx.set_master_key_checks(&[every_byte()])
    });
    assert_eq!(session.read(|tx| tx.api_key(&key.name)).as_ref(), Some(&key));
    assert_eq!(session.read(|tx| tx.master_key_checks()), [every_byte()]);
    assert!(session.read(|tx| tx.api_key_exists(&key.hash)));

    session.change(|tx| tx.delete_api_key(&key.name));
    assert_eq!(session.read(|tx| tx.api_keys()), []);
}

on_both_databases!(
    events_keep_their_bytes_keys_and_tags,
    attempts_keep_every_field,
    configuration_keeps_every_field_and_saving_again_replaces_it,
    keys_are_kept_until_they_are_deleted
);
