//! SQLite's write-ahead log.

use crate::fixture::*;

const MEGABYTE: usize = 1_000_000;

#[test]
fn the_log_stays_bounded_under_writes_that_never_pause_and_nothing_is_lost() {
    let database = Database::sqlite();
    let (mut session, log) = (database.connect(), database.location().directory().unwrap().join("sealpost.db-wal"));
    let mut events = Vec::new();
    for _ in 0..250 {
        events.push(session.change(|tx| {
            let new = new_event(tx, |event| event.data = vec![b'1'; MEGABYTE]);
            accept(tx, &new, &[], NOW)
        }));
        assert!(log.metadata().unwrap().len() < 110 * MEGABYTE as u64);
    }
    drop(session);

    assert!(!log.exists());
    let stored = database.connect().read(|tx| tx.events(&EventFilter::default(), &Keyset::first(EVERYTHING, false)));
    assert!(stored.iter().map(|event| (event.id.seq, event.size_bytes)).eq(events.iter().map(|seq| (*seq, MEGABYTE))));
}
