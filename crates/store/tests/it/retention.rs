//! Removing and erasing, in slices.

use crate::fixture::*;

fn a_slice_holds_fewer_events_where_they_are_large_or_have_many_deliveries(database: &Database) {
    let mut session = database.connect();
    let mut after = Seq(0);
    for (bytes, deliveries, expected) in [(1_000, 1, 10), (32_768, 0, 2), (2, 4, 3), (1_000_000, 200, 1)] {
        let last = session.change(|tx| {
            let sized = |_| NewEvent { deliveries, ..new_event(tx, |event| event.data = vec![b'1'; bytes]) };
            let events: Vec<_> = (0..12).map(sized).collect();
            tx.insert_events(&events).map(|()| events[11].event.id.seq)
        });
        assert_eq!(session.read(|tx| tx.prunable(after, after_ms(1_000), 10)).events, expected, "{bytes} bytes");
        after = last;
    }
}

fn response_text_is_not_kept_for_a_workspace_that_was_erased_during_the_attempt(database: &Database) {
    let mut session = database.connect();
    let [endpoint] = session.add_endpoints();
    let key = session.enqueue(endpoint, &[NOW])[0];
    while !session.change(|tx| tx.erase_workspace("acme", 10)) {}

    let mut late = outcome(key, 1, Status::Retrying);
    late.attempt.response_excerpt = Some(b"private".into());
    session.write(|tx| tx.store_outcomes(&[late]));

    assert_eq!(session.read(|tx| tx.attempts(key))[0].response_excerpt, None);
}

fn a_reopened_delivery_no_longer_shows_as_expired(database: &Database) {
    let mut session = database.connect();
    let [endpoint] = session.add_endpoints();
    let keys = session.enqueue(endpoint, &[NOW; 2]);
    session.change(|tx| tx.expire(&keys));

    session.change(|tx| tx.reopen(&[(keys[0], NOW)]).and_then(|()| tx.request_attempt(keys[1])));

    assert_eq!([keys[0], keys[1]].map(|key| session.row(key).error_code), [None; 2]);
}

fn the_latest_time_is_after_what_a_node_with_a_faster_clock_stored(database: &Database) {
    let mut session = database.connect();
    session.change_at(after_ms(5_000), |tx| Ok(tx.next_seq()));

    assert_eq!(session.change(|tx| Ok(tx.latest_time())), after_ms(5_000));
}

on_both_databases!(
    a_slice_holds_fewer_events_where_they_are_large_or_have_many_deliveries,
    response_text_is_not_kept_for_a_workspace_that_was_erased_during_the_attempt,
    a_reopened_delivery_no_longer_shows_as_expired,
    the_latest_time_is_after_what_a_node_with_a_faster_clock_stored
);
