//! Reading and cancelling queues.

use crate::fixture::*;

fn a_page_runs_from_its_place_to_its_limit_or_horizon_and_says_where_the_rest_begins(database: &Database) {
    let mut session = database.connect();
    let [busy, neighbour, idle] = session.add_endpoints();
    let times = [after_ms(20), after_ms(10), after_ms(10), Due::TEST, after_ms(90)];
    let keys = session.enqueue(busy, &times);
    let other = Due { at: NOW, event: session.enqueue(neighbour, &[NOW])[0].event };
    let due = [3, 1, 2, 0, 4].map(|index| Due { at: times[index], event: keys[index].event });
    let read = |endpoint, from, horizon_ms, limit| QueueRead { endpoint, from, horizon: after_ms(horizon_ms), limit };

    let cases = [
        (read(busy, due[0], 90, 5), &due[..], None),
        (read(idle, due[0], 90, 5), &[], None),
        (read(busy, due[0], 90, 2), &due[..2], Some(due[2])),
        (read(neighbour, due[0], 90, 1), &[other], None),
        (read(busy, due[2], 20, 5), &due[2..4], Some(Due::first_at(after_ms(90)))),
        (read(busy, due[1], 9, 5), &[], Some(Due::first_at(after_ms(10)))),
    ];
    let pages = session.read(|tx| tx.queue_pages(&cases.map(|(read, ..)| read)));
    assert_eq!(pages.len(), cases.len());
    for (page, (read, expected, rest)) in pages.iter().zip(cases) {
        let found = Vec::from_iter(page.deliveries.iter().map(|queued| queued.due));
        assert_eq!((&found[..], page.rest), (expected, rest), "{read:?}");
    }
    assert!(session.read(|tx| tx.queue_pages(&[])).is_empty());
}

fn a_bulk_insert_of_any_size_is_stored_whole(database: &Database) {
    let mut session = database.connect();
    for count in [0, 1, 2, 9, 41, 6000] {
        let [endpoint] = session.add_endpoints();
        let (events, queue) = session.change(|tx| {
            let events = Vec::from_iter((0..count).map(|n| new_event(tx, |event| event.data = n.to_string().into())));
            let queue = Vec::from_iter(events.iter().zip(0u32..).map(|(new, bytes)| Queued {
                due: Due { at: NOW, event: new.event.id.seq },
                once: bytes % 2 == 1,
                bytes,
                ..<_>::default()
            }));
            tx.insert_events(&events)?;
            let deliveries = events.iter().zip(&queue);
            tx.insert_deliveries(deliveries.map(|(new, &queued)| NewDelivery {
                endpoint,
                queued,
                event_type: &new.event.event_type,
                created_at: NOW,
            }))?;
            Ok((events, queue))
        });
        assert!(session.queue(endpoint) == queue, "{count} deliveries");
        let seqs = Vec::from_iter(queue.iter().map(|queued| queued.due.event).chain([Seq(1)]));
        let mut stored = session.read(|tx| tx.events_to_send(&seqs));
        stored.sort_by_key(|event| event.id.seq);
        assert!(stored.iter().eq(events.iter().map(|new| &*new.event)), "{count} events");
    }
}

fn queues_are_those_with_unfinished_deliveries(database: &Database) {
    let mut session = database.connect();
    let [first, finished, _idle, last] = session.add_endpoints();
    assert_eq!(session.read(|tx| tx.queues()), []);
    let early = session.enqueue(first, &[after_ms(5), after_ms(30)])[0];
    let done = session.enqueue(finished, &[NOW])[0];
    session.enqueue(last, &[after_ms(9), after_ms(7)]);
    session.write(|tx| tx.store_outcomes(&[outcome(done, 1, Status::Succeeded)]));

    let (mut all, mut newer) = session.read(|tx| Ok((tx.queues()?, tx.queues_after(early.event)?)));
    all.sort();
    newer.sort();
    assert_eq!(all, [(first, after_ms(5)), (last, after_ms(7))]);
    assert_eq!(newer, [(first, after_ms(30)), (last, after_ms(7))]);
}

fn cancelling_goes_in_slices_and_spares_what_is_finished_or_anothers(database: &Database) {
    let mut session = database.connect();
    let [endpoint, neighbour] = session.add_endpoints();
    let keys = session.enqueue(endpoint, &[NOW; 6]);
    session.enqueue(neighbour, &[NOW]);
    session.write(|tx| {
        tx.store_outcomes(&[outcome(keys[0], 1, Status::Succeeded), outcome(keys[1], 1, Status::Retrying)])
    });
    let before = session.read(|tx| tx.head()).last_change;

    assert_eq!([(); 3].map(|()| session.change(|tx| tx.cancel_queue(endpoint, 3))), [3, 2, 0]);
    assert_eq!(session.row(keys[0]).status, Status::Succeeded);
    for row in keys[1..].iter().map(|key| session.row(*key)) {
        assert_eq!((row.status, row.due_at), (Status::Cancelled, None));
    }
    assert_eq!((session.queue(endpoint).len(), session.queue(neighbour).len()), (0, 1));
    let changes = session.read(|tx| tx.head().and_then(|head| tx.changes(before, head.last_change)));
    assert_eq!(changes.unwrap(), vec![Change::Queue(endpoint); 2]);
}

on_both_databases!(
    a_page_runs_from_its_place_to_its_limit_or_horizon_and_says_where_the_rest_begins,
    a_bulk_insert_of_any_size_is_stored_whole,
    queues_are_those_with_unfinished_deliveries,
    cancelling_goes_in_slices_and_spares_what_is_finished_or_anothers
);
