//! A node that was given up for dead must not write over its successor's work.

use std::time::Duration;

use sealpost_model::{NodeId, Status, Timestamp};
use sealpost_store::{DeliveryFilter, Error, Keyset, Lease, Tx};
use tokio::sync::mpsc::unbounded_channel;

use super::solo::{OK, Solo};
use crate::CarePolicy;
use crate::attempt::Reports;
use crate::node::Node;

#[test]
fn outcomes_are_stored_only_while_their_nodes_row_exists() {
    for (removed, expected) in [(false, (Status::Succeeded, 1, 1)), (true, (Status::Pending, 0, 0))] {
        let mut solo = Solo::start();
        solo.publish();
        solo.run_for(Duration::from_millis(1), OK);
        let (flight, now, id) = (solo.open[0].flight, solo.world.now(), NodeId(7));
        let reports = Reports { outcomes: vec![solo.outcome(flight, OK, now)], ..Reports::default() };
        let (clock, vault) = (solo.world.clock(), solo.world.vault.clone());
        let node = Node::new(Some(id), CarePolicy::default(), clock, vault, unbounded_channel().0);

        let report = |tx: &mut Tx<'_>| {
            let expires_at = if removed { now } else { Timestamp(i64::MAX) };
            tx.save_lease(Lease { node: id, key_id: 0, fresh_until: now, expires_at })?;
            tx.remove_expired_nodes(now)?;
            node.store_reports(tx, &reports)?;
            let status = tx.deliveries(&DeliveryFilter::default(), &Keyset::first(1, false))?[0].status;
            let counted = tx.totals_of_day(&[solo.endpoint], now)?[0].attempts;
            Ok::<_, Error>((status, tx.attempts(flight.delivery)?.len(), counted))
        };
        assert_eq!(solo.world.connection.write(report).unwrap(), expected);
    }
}
