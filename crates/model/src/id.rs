//! Public ids are UUIDv7s that contain their row's key, so finding a row by id needs no index.

use std::fmt;
use std::str::FromStr;

use uuid::Uuid;

use crate::{ParseError, Timestamp};

/// The width of a UUIDv7's `rand_a`, which RFC 9562 section 6.2 lets serve as a counter.
const COUNTER_BITS: u32 = 12;
const NONCE_MASK: i64 = (1 << 62) - 1;
const LAST_MILLISECOND: i64 = (1 << 48) - 1;

/// A row's key: a millisecond and a counter within it. Numbers ascend in the order of their commits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Seq(pub i64);

impl Seq {
    /// The lowest number that can be given out at `time`.
    pub fn first_at(time: Timestamp) -> Self {
        Self(time.0.clamp(0, LAST_MILLISECOND) << COUNTER_BITS)
    }

    /// The number after this one. It runs ahead of `now` where the clock went back or the counter overflowed.
    pub fn next(self, now: Timestamp) -> Self {
        Self::first_at(now).max(Self(self.0 + 1))
    }

    pub fn time(self) -> Timestamp {
        Timestamp(self.0 >> COUNTER_BITS)
    }
}

fn pack(seq: Seq, nonce: i64) -> Uuid {
    let (seq, nonce) = (seq.0.cast_unsigned(), nonce.cast_unsigned());
    Uuid::from_u64_pair((seq >> COUNTER_BITS) << 16 | 0x7000 | (seq & 0xfff), 1 << 63 | nonce)
}

/// A UUID that Sealpost did not make gets a key that no row has.
fn unpack(uuid: Uuid) -> (Seq, i64) {
    let (high, low) = uuid.as_u64_pair();
    let (seq, nonce) =
        (Seq(((high >> 16) << COUNTER_BITS | (high & 0xfff)).cast_signed()), low.cast_signed() & NONCE_MASK);
    if pack(seq, nonce) == uuid { (seq, nonce) } else { (Seq(0), 0) }
}

macro_rules! id {
    ($(#[$meta:meta])* $name:ident, $optional_prefix:literal) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name {
            pub seq: Seq,
            /// Random bits, which keep ids from being guessed.
            pub nonce: i64,
        }

        impl $name {
            pub fn new(seq: Seq, random: i64) -> Self {
                Self { seq, nonce: random & NONCE_MASK }
            }

            pub fn uuid(self) -> Uuid {
                pack(self.seq, self.nonce)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.uuid().fmt(formatter)
            }
        }

        impl FromStr for $name {
            type Err = ParseError;

            fn from_str(text: &str) -> Result<Self, ParseError> {
                let digits = text.strip_prefix($optional_prefix).unwrap_or(text);
                let (seq, nonce) = unpack(Uuid::try_parse(digits).map_err(|_| ParseError("a UUID".into()))?);
                Ok(Self { seq, nonce })
            }
        }

        spelt_as_string!($name, "uuid");
    };
}

id!(EventId, "evt_");
id!(EndpointId, "");
id!(ReplayId, "");
id!(AuditId, "");
id!(UserId, "");
id!(
    /// Made from the event's id and the endpoint's key, so it is never stored.
    DeliveryId,
    ""
);

impl DeliveryId {
    pub fn of(event: EventId, endpoint: Seq) -> Self {
        Self::new(event.seq, event.nonce ^ endpoint.0)
    }

    /// The endpoint's key, given the event that is stored under this id's `seq`.
    pub fn endpoint(self, event: EventId) -> Seq {
        Seq(self.nonce ^ event.nonce)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Timestamp = Timestamp(1_803_893_400_000);

    #[test]
    fn an_id_is_a_version_7_uuid_of_its_time_and_reads_back_in_both_spellings() {
        let id = EventId::new(Seq(0).next(NOW).next(NOW), -5);
        assert_eq!(id.uuid().get_version_num(), 7);
        assert_eq!(id.uuid().get_timestamp().unwrap().to_unix().0, 1_803_893_400);
        assert_eq!(id.to_string().parse(), Ok(id));
        assert_eq!(format!("evt_{}", id.uuid().simple()).parse(), Ok(id));
    }

    #[test]
    fn a_uuid_of_another_version_names_no_row() {
        let mut text = EventId::new(Seq::first_at(NOW), 1).to_string();
        text.replace_range(14..15, "4");
        assert_eq!(text.parse::<EventId>().unwrap().seq, Seq(0));
    }

    #[test]
    fn numbers_ascend_when_the_clock_goes_back() {
        let first = Seq(0).next(NOW);
        assert_eq!(first.next(Timestamp(0)), Seq(first.0 + 1));
    }

    #[test]
    fn a_delivery_id_gives_back_its_endpoint() {
        let (event, endpoint) = (EventId::new(Seq::first_at(NOW), i64::MAX), Seq::first_at(Timestamp(NOW.0 - 9)));
        let id: DeliveryId = DeliveryId::of(event, endpoint).to_string().parse().unwrap();
        assert_eq!(id.endpoint(event), endpoint);
        assert_ne!(id.uuid(), event.uuid());
    }
}
