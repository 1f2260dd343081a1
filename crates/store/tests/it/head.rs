//! Numbers, the log of changes, and transactions.

use std::thread;

use crate::fixture::*;

fn concurrent_writers_get_numbers_that_commit_in_order(database: &Database) {
    const WRITERS: usize = 4;
    const COMMITS: usize = 25;
    let write = |mut session: Session| {
        for _ in 0..COMMITS {
            session.change(|tx| add_endpoint(tx, |_| ()));
        }
    };
    let mut reader = database.connect();
    let mut last_change_seen = || {
        let page = Keyset::first(EVERYTHING, false);
        let (head, endpoints) =
            reader.read(|tx| Ok((tx.head()?, tx.endpoints(&<_>::default(), EndpointSort::CreatedAt, &page)?)));
        // The clock stands still, so a number that is missing or was given twice shows.
        let numbers = (Seq::first_at(NOW).0..=head.last_seq.0).map(Seq);
        assert!(endpoints.iter().map(|endpoint| endpoint.id.seq).eq(numbers), "{head:?}");
        assert_eq!(head.last_change as usize, endpoints.len());
        endpoints.len()
    };
    let writers = [(); WRITERS].map(|()| database.connect()).map(|session| thread::spawn(move || write(session)));
    while !writers.iter().all(thread::JoinHandle::is_finished) {
        last_change_seen();
    }
    assert_eq!(last_change_seen(), WRITERS * COMMITS);
}

fn numbers_ascend_when_the_clock_goes_back(database: &Database) {
    let first = database.connect().change(|tx| Ok(tx.next_seq()));
    assert_eq!(database.connect().change_at(after_ms(-5000), |tx| Ok(tx.next_seq())), Seq(first.0 + 1));
}

fn the_log_names_each_change_until_it_is_forgotten(database: &Database) {
    let mut session = database.connect();
    session.change(|tx| tx.save_workspace(&workspace("acme")));
    let endpoint = session.change_at(after_ms(10), |tx| {
        tx.delete_api_key("old")?;
        tx.delete_event_type("old.type")?;
        add_endpoint(tx, |_| ())
    });
    let log = [
        Change::Workspace("acme".into()),
        Change::ApiKey("old".into()),
        Change::Catalogue,
        Change::Endpoint(endpoint.id.seq),
    ];
    assert_eq!(session.read(|tx| tx.head()).last_change, 4);
    for (after, upto) in [(0, 4), (1, 3), (4, 4)] {
        assert_eq!(session.read(|tx| tx.changes(after as i64, upto as i64)).unwrap(), log[after..upto]);
    }

    session.write(|tx| tx.forget_changes(after_ms(10)));
    assert_eq!(session.read(|tx| tx.changes(0, 4)), None);
    assert_eq!(session.read(|tx| tx.changes(1, 4)).unwrap(), log[1..]);
}

fn an_error_rolls_back_rows_numbers_and_the_log(database: &Database) {
    let mut session = database.connect();
    let before = session.read(|tx| tx.head());
    let refused: Result<()> = session.0.change(
        || NOW,
        |tx| {
            tx.save_workspace(&workspace("acme"))?;
            tx.next_seq();
            assert!(tx.workspace("acme")?.is_some(), "a transaction sees its own writes");
            Err(Error::InUse)
        },
    );
    assert!(matches!(refused, Err(Error::InUse)));
    assert_eq!(session.read(|tx| Ok((tx.head()?, tx.workspace("acme")?, tx.changes(0, 1)?))), (before, None, None));
    database.connect().change(|tx| tx.save_workspace(&workspace("other")));
}

fn a_statement_that_fails_rolls_back_shows_no_value_and_leaves_the_connection_usable(database: &Database) {
    let mut session = database.connect();
    let add = |tx: &mut WriteTx<'_, '_>| add_endpoint(tx, |endpoint| endpoint.external_id = Some("MARKER".into()));
    let error = session.0.change(|| NOW, |tx| add(tx).and_then(|_| add(tx))).err().unwrap();
    assert!(!format!("{error} {error:?}").contains("MARKER"), "{error:?}");

    let only = session.change(add);
    assert_eq!(session.read(|tx| tx.endpoints_of("acme")), [only.id.seq]);
}

fn a_read_sees_one_snapshot_and_holds_up_no_writer(database: &Database) {
    let (mut reader, mut writer) = (database.connect(), database.connect());
    reader.read(|tx| {
        let before = tx.head()?;
        writer.change(|tx| tx.save_workspace(&workspace("acme")));
        assert_eq!((tx.head()?, tx.workspace("acme")?), (before, None));
        Ok(())
    });
    assert_eq!(reader.read(|tx| tx.all_workspaces()), [workspace("acme")]);
}

on_both_databases!(
    concurrent_writers_get_numbers_that_commit_in_order,
    numbers_ascend_when_the_clock_goes_back,
    the_log_names_each_change_until_it_is_forgotten,
    an_error_rolls_back_rows_numbers_and_the_log,
    a_statement_that_fails_rolls_back_shows_no_value_and_leaves_the_connection_usable,
    a_read_sees_one_snapshot_and_holds_up_no_writer
);
