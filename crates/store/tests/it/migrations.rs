//! Opening a store.

use std::{sync::Barrier, thread};

use crate::fixture::*;

fn many_may_open_a_new_store_at_once(database: &Database) {
    const OPENERS: usize = 8;
    let (location, start) = (database.location(), Barrier::new(OPENERS));
    thread::scope(|scope| {
        for _ in 0..OPENERS {
            scope.spawn(|| {
                start.wait();
                Session(Store::open(&location).unwrap().connect().unwrap()).add_endpoints::<1>();
            });
        }
    });
    let mut session = database.connect();
    assert_eq!(session.read(|tx| tx.endpoints_of("acme")).len(), OPENERS);
    assert_eq!(session.read(|tx| tx.head()).last_change as usize, OPENERS);
}

fn a_newer_store_is_refused_once_it_needs_a_newer_release(database: &Database) {
    database.connect();
    database.execute("INSERT INTO store_format (version, needs) VALUES (1000, 1)");
    database.connect().add_endpoints::<1>();

    database.execute("INSERT INTO store_format (version, needs) VALUES (1001, 1000)");
    let error = Store::open(&database.location()).err().unwrap();
    assert!(matches!(error, Error::TooNew { found: 1001, .. }), "{error:?}");
}

on_both_databases!(many_may_open_a_new_store_at_once, a_newer_store_is_refused_once_it_needs_a_newer_release);
