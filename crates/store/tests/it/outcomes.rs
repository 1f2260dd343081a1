//! Storing what attempts came to.

use Status::*;
use sealpost_model::Shards;

use crate::fixture::*;

fn with_deliveries<const N: usize>(database: &Database) -> (Session, [DeliveryKey; N]) {
    let mut session = database.connect();
    let [endpoint] = session.add_endpoints();
    let keys = session.enqueue(endpoint, &[NOW; N]).try_into().unwrap();
    (session, keys)
}

impl Session {
    fn store(&mut self, outcomes: &[Outcome]) {
        self.write(|tx| tx.store_outcomes(outcomes));
    }

    /// The status, the count of attempts, and the number of each attempt that is recorded.
    fn state(&mut self, key: DeliveryKey) -> (Status, u32, Vec<u32>) {
        let (row, attempts) = (self.row(key), self.read(|tx| tx.attempts(key)));
        (row.status, row.attempt_count, attempts.iter().map(|attempt| attempt.number).collect())
    }
}

fn an_outcome_moves_its_delivery_in_the_queue_or_out_of_it(database: &Database) {
    let (mut session, [retried, failed, succeeded]) = with_deliveries(database);
    let unspent = Outcome { spent: 0, ..outcome(retried, 1, Retrying) };
    session.store(&[unspent, outcome(failed, 1, Failed), outcome(succeeded, 1, Succeeded)]);

    let due = Due { at: after_ms(1000), event: retried.event };
    assert_eq!(session.queue(retried.endpoint), [Queued { due, attempt_count: 1, bytes: 2, ..<_>::default() }]);
    for (key, status, response_status) in [(retried, Retrying, 500), (failed, Failed, 500), (succeeded, Succeeded, 204)]
    {
        assert_eq!(session.state(key), (status, 1, vec![1]));
        assert_eq!(session.row(key).response_status, Some(response_status));
    }
}

fn an_outcome_that_is_stored_again_changes_nothing(database: &Database) {
    let (mut session, [key]) = with_deliveries(database);
    let (first, second) = ([outcome(key, 1, Retrying)], [outcome(key, 2, Succeeded)]);
    session.store(&first);
    session.store(&first);
    assert_eq!(session.state(key), (Retrying, 1, vec![1]));
    session.store(&second);
    session.store(&first);
    assert_eq!(session.state(key), (Succeeded, 2, vec![1, 2]));
    assert_eq!(session.queue(key.endpoint), []);
}

fn an_outcome_of_an_older_version_is_recorded_but_does_not_undo_a_cancel(database: &Database) {
    let (mut session, [key]) = with_deliveries(database);
    session.change(|tx| tx.cancel_queue(key.endpoint, 1));
    session.write(|tx| tx.mark_processing(&[(key, 0)]));
    session.store(&[outcome(key, 1, Retrying)]);
    assert_eq!(session.state(key), (Cancelled, 1, vec![1]));
    assert_eq!(session.queue(key.endpoint), []);
}

fn processing_is_marked_on_open_attempts_alone_and_taken_back(database: &Database) {
    let (mut session, keys @ [fresh, retried, finished, stale]) = with_deliveries(database);
    session.store(&[outcome(retried, 1, Retrying), outcome(finished, 1, Succeeded)]);
    session.write(|tx| tx.mark_processing(&[(fresh, 0), (retried, 0), (finished, 0), (stale, 1)]));
    assert_eq!(keys.map(|key| session.row(key).status), [Processing, Processing, Succeeded, Pending]);

    session.write(|tx| tx.unmark_processing(&keys));
    assert_eq!(keys.map(|key| session.row(key).status), [Pending, Retrying, Succeeded, Pending]);
}

fn attempts_that_were_cut_off_are_taken_back_in_the_given_shards_alone(database: &Database) {
    let (mut session, [key]) = with_deliveries(database);
    session.write(|tx| tx.mark_processing(&[(key, 0)]));
    for (own_shard, status) in [(false, Processing), (true, Pending)] {
        let shards = (0..=u8::MAX).filter(|shard| Shards::from_iter([*shard]).covers(key.endpoint) == own_shard);
        session.write(|tx| tx.unmark_cut_off(shards.collect()));
        assert_eq!(session.row(key).status, status);
    }
}

on_both_databases!(
    attempts_that_were_cut_off_are_taken_back_in_the_given_shards_alone,
    an_outcome_moves_its_delivery_in_the_queue_or_out_of_it,
    an_outcome_that_is_stored_again_changes_nothing,
    an_outcome_of_an_older_version_is_recorded_but_does_not_undo_a_cancel,
    processing_is_marked_on_open_attempts_alone_and_taken_back
);
