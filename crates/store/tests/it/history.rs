//! Every combination of filters, against the same filter applied in memory.

use SortValue::Int;
use sealpost_model::DeliveryId;

use crate::fixture::*;

const TYPES: [&str; 2] = ["order.paid", "order.sent"];
/// The clock goes back in the middle, so that some numbers are ahead of their times.
const TIMES_MS: [i64; 6] = [0, 10, 20, 5, 15, 30];
const PERIODS_MS: [(Option<i64>, Option<i64>); 4] =
    [(None, None), (Some(10), None), (None, Some(15)), (Some(5), Some(20))];

fn periods() -> [Period; 4] {
    PERIODS_MS.map(|(since, until)| Period { since: since.map(after_ms), until: until.map(after_ms) })
}

fn covers(period: Period, time: Timestamp) -> bool {
    period.since.is_none_or(|since| since <= time) && period.until.is_none_or(|until| time < until)
}

fn passes<T: PartialEq>(wanted: &Option<T>, value: &T) -> bool {
    wanted.as_ref().is_none_or(|wanted| wanted == value)
}

/// Each filter so far, with each of these values.
fn vary<F: Clone, V: Clone>(filters: Vec<F>, values: &[V], field: fn(&mut F) -> &mut V) -> Vec<F> {
    let with = |mut filter: F, value: &V| {
        *field(&mut filter) = value.clone();
        filter
    };
    filters.iter().flat_map(|filter| values.iter().map(|value| with(filter.clone(), value))).collect()
}

fn add_events(session: &mut Session, endpoints: &[Seq]) -> Vec<NewEvent> {
    let add = |index: usize| {
        session.change_at(after_ms(TIMES_MS[index / 4]), |tx| {
            let mut new = new_event(tx, |event| {
                event.workspace = [Some("acme"), Some("other"), None][index % 3].map(Into::into);
                event.event_type = TYPES[index % 2].into();
            });
            new.instance_scope = index % 5 == 2;
            new.key = Some((format!("key {}", index / 3), [0; 32]));
            new.tags = ["red", "blue", "green"][..index % 4].iter().map(ToString::to_string).collect();
            accept(tx, &new, endpoints, NOW).map(|_| new)
        })
    };
    (0..4 * TIMES_MS.len()).map(add).collect()
}

fn events_are_filtered(database: &Database) {
    let mut session = database.connect();
    let events = add_events(&mut session, &[]);
    let filters = vary(vec![EventFilter::default()], &periods(), |filter| &mut filter.period);
    let filters = vary(filters, &[None, Some("acme".into())], |filter| &mut filter.workspace);
    let filters = vary(filters, &[None, Some(TYPES[0].into())], |filter| &mut filter.event_type);
    let filters = vary(filters, &[None, Some("blue".into())], |filter| &mut filter.tag);
    let filters = vary(filters, &[None, Some("key 2".into())], |filter| &mut filter.idempotency_key);

    for filter in vary(filters, &[false, true], |filter| &mut filter.workspace_view) {
        let matching = events.iter().filter(|NewEvent { event, instance_scope, key, tags, .. }| {
            passes(&filter.workspace.as_deref(), &event.workspace.as_deref().unwrap_or_default())
                && passes(&filter.event_type.as_deref(), &&*event.event_type)
                && passes(&filter.idempotency_key, &key.as_ref().unwrap().0)
                && filter.tag.as_ref().is_none_or(|tag| tags.contains(tag))
                && !(filter.workspace_view && *instance_scope)
                && covers(filter.period, event.created_at)
        });
        assert_pages(&format!("{filter:?}"), matching.map(|new| vec![Int(new.event.id.seq.0)]).collect(), |page| {
            session.read(|tx| tx.events(&filter, page)).iter().map(|event| vec![Int(event.id.seq.0)]).collect()
        });
    }
}

fn put_in(session: &mut Session, key: DeliveryKey, status: Status) {
    match status {
        Status::Pending => {}
        Status::Processing => session.write(|tx| tx.mark_processing(&[(key, 0)])),
        _ => session.write(|tx| tx.store_outcomes(&[outcome(key, 1, status)])),
    }
}

fn deliveries_are_filtered(database: &Database) {
    let mut session = database.connect();
    let endpoints = session.add_endpoints::<3>();
    let events = add_events(&mut session, &endpoints);
    let mut deliveries = Vec::new();
    for (index, new) in events.iter().enumerate() {
        for (offset, endpoint) in endpoints.into_iter().enumerate() {
            let (key, status) =
                (DeliveryKey { event: new.event.id.seq, endpoint }, Status::ALL[(index + offset / 2) % 6]);
            put_in(&mut session, key, status);
            deliveries.push((key, status, &new.event));
        }
    }
    let statuses = Vec::from_iter(Status::ALL.iter().copied().map(Some).chain([None]));
    let choices = [None, Some(vec![]), Some(vec![endpoints[1]]), Some(vec![endpoints[2], endpoints[0]])];
    let filters = vary(vec![DeliveryFilter::default()], &periods(), |filter| &mut filter.period);
    let filters = vary(filters, &choices, |filter| &mut filter.endpoints);
    let filters = vary(filters, &[None, Some(events[12].event.id.seq)], |filter| &mut filter.event);
    let filters = vary(filters, &[None, Some(TYPES[0].into())], |filter| &mut filter.event_type);

    let place = |key: DeliveryKey| vec![Int(key.event.0), Int(key.endpoint.0)];
    for filter in vary(filters, &statuses, |filter| &mut filter.status) {
        let matching = deliveries.iter().filter(|(key, status, event)| {
            passes(&filter.event, &key.event)
                && passes(&filter.status, status)
                && passes(&filter.event_type.as_deref(), &&*event.event_type)
                && filter.endpoints.as_ref().is_none_or(|endpoints| endpoints.contains(&key.endpoint))
                && covers(filter.period, event.created_at)
        });
        assert_pages(&format!("{filter:?}"), matching.map(|(key, ..)| place(*key)).collect(), |page| {
            session.read(|tx| tx.deliveries(&filter, page)).iter().map(|row| place(row.key)).collect()
        });
    }
}

fn a_delivery_is_found_by_its_id_and_belongs_to_its_endpoints_owner(database: &Database) {
    let mut session = database.connect();
    let endpoint = session.change(|tx| add_endpoint(tx, |endpoint| endpoint.workspace = None)).id;
    let keys = session.enqueue(endpoint.seq, &[NOW; 3]);
    let rows = Vec::from_iter(keys.iter().rev().map(|key| session.row(*key)));
    let expected = Vec::from_iter(rows.iter().cloned().map(|row| Delivery {
        event_id: EventId::new(row.key.event, -1),
        endpoint_id: endpoint,
        workspace: None,
        row,
    }));

    assert_eq!(session.read(|tx| tx.with_ids(rows)), expected);
    let mut find = |endpoint| session.read(|tx| tx.delivery(DeliveryId::of(expected[0].event_id, endpoint)));
    assert_eq!((find(endpoint.seq).as_ref(), find(Seq(1))), (Some(&expected[0]), None));
}

/// Enough rows that the indexes differ in density, so that each in turn leads.
fn whichever_filter_is_rarest_the_list_is_the_same(database: &Database) {
    let mut session = database.connect();
    let endpoints = session.add_endpoints::<2>();
    let of = |index: usize| {
        [(index % 7, "rare"), (index % 5, "acme"), (index % 3, "red")].map(
            |(rest, name)| {
                if rest == 0 { name } else { "common" }
            },
        )
    };
    let events = session.change(|tx| {
        let add = |index| {
            let [event_type, workspace, tag] = of(index);
            let new = new_event(tx, |event| {
                (event.event_type, event.workspace) = (event_type.into(), Some(workspace.into()))
            });
            let receivers = if workspace == "acme" { &endpoints[..] } else { &[] };
            Ok((accept(tx, &NewEvent { tags: vec![tag.into()], ..new }, receivers, NOW)?, of(index)))
        };
        (0..1_500).map(add).collect::<Result<Vec<_>>>()
    });
    let all = Keyset::first(EVERYTHING, false);

    for wanted in [0, 1, 3, 5].map(of) {
        let [event_type, workspace, tag] = wanted.map(|name| Some(name.to_owned()));
        let filter = EventFilter { event_type, workspace, tag, ..<_>::default() };
        let found = session.read(|tx| tx.events(&filter, &all)).into_iter().map(|event| event.id.seq);
        assert!(found.eq(events.iter().filter(|(_, has)| *has == wanted).map(|(seq, _)| *seq)), "{wanted:?}");
    }
    for event_type in [None, Some("rare".to_owned()), Some("common".to_owned())] {
        let (workspace, receivers) = (Some("acme".into()), Some(endpoints.into()));
        let filter = DeliveryFilter { workspace, endpoints: receivers, event_type, ..<_>::default() };
        let sent = events.iter().filter(|(_, has)| has[1] == "acme" && passes(&filter.event_type.as_deref(), &has[0]));
        let expected = sent.flat_map(|(event, _)| endpoints.map(|endpoint| DeliveryKey { event: *event, endpoint }));
        assert!(session.read(|tx| tx.deliveries(&filter, &all)).iter().map(|row| row.key).eq(expected), "{filter:?}");
    }
}

on_both_databases!(
    whichever_filter_is_rarest_the_list_is_the_same,
    events_are_filtered,
    deliveries_are_filtered,
    a_delivery_is_found_by_its_id_and_belongs_to_its_endpoints_owner
);
