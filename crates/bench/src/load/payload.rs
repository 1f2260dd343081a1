//! An event's `data`: a stamp that the receiver finds without parsing JSON, then random text.

use std::fmt;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use bytes::BytesMut;
use rand::RngExt;
use rand::distr::Alphanumeric;

/// Events take their text from different places of a pool that is larger than a compressor's window.
const FILLER_BYTES: usize = 4 << 20;
/// A large prime, so that successive events' text lies far apart.
const FILLER_STRIDE: usize = 1_000_003;
const STAMP_OPENING: &[u8] = br#""bench":""#;
const STAMP_CLOSING: &[u8] = br#"","text":""#;
const DATA_CLOSING: &[u8] = br#""}"#;

static FILLER: LazyLock<Vec<u8>> = LazyLock::new(|| rand::rng().sample_iter(Alphanumeric).take(FILLER_BYTES).collect());
static STAMP_FINDER: LazyLock<memchr::memmem::Finder> = LazyLock::new(|| memchr::memmem::Finder::new(STAMP_OPENING));

/// Tells one run's workspaces and events from another's, on a sender that outlives runs.
#[derive(Clone, Copy)]
pub struct Tag {
    id: u32,
    epoch: Instant,
}

#[derive(Debug, PartialEq)]
pub struct Stamp {
    /// Events are numbered from 0.
    pub sequence: u64,
    pub published: Instant,
}

impl Tag {
    pub fn random() -> Self {
        LazyLock::force(&FILLER);
        Self { id: rand::random(), epoch: Instant::now() }
    }

    /// Appends a JSON object of exactly `bytes`, or of the stamp alone if that is longer.
    pub fn write_data(self, stamp: &Stamp, bytes: usize, out: &mut BytesMut) {
        let end = out.len() + bytes;
        out.extend_from_slice(b"{");
        out.extend_from_slice(STAMP_OPENING);
        for number in [self.id.into(), stamp.sequence, (stamp.published - self.epoch).as_nanos() as u64] {
            out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
            out.extend_from_slice(b".");
        }
        out.extend_from_slice(STAMP_CLOSING);
        let text_bytes = end.saturating_sub(out.len() + DATA_CLOSING.len());
        let offset = stamp.sequence as usize * FILLER_STRIDE % (FILLER_BYTES - text_bytes);
        out.extend_from_slice(&FILLER[offset..][..text_bytes]);
        out.extend_from_slice(DATA_CLOSING);
    }

    /// The stamp in the start of a delivery's body, if it is this run's.
    pub fn read_stamp(self, body: &[u8]) -> Option<Stamp> {
        let fields = &body[STAMP_FINDER.find(body)? + STAMP_OPENING.len()..];
        let fields = str::from_utf8(&fields[..memchr::memchr(b'"', fields)?]).ok()?;
        let mut numbers = fields.split('.').map(|number| number.parse::<u64>().ok());
        let (id, sequence, nanos) = (numbers.next()??, numbers.next()??, numbers.next()??);
        (id == u64::from(self.id)).then(|| Stamp { sequence, published: self.epoch + Duration::from_nanos(nanos) })
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:08x}", self.id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_is_json_of_the_asked_size_that_only_its_own_run_recognises() {
        let tag = Tag::random();
        let stamp = Stamp { sequence: 123_456, published: tag.epoch + Duration::from_nanos(1_000_000_007) };
        let mut data = BytesMut::new();
        tag.write_data(&stamp, 1_000, &mut data);

        assert_eq!(data.len(), 1_000);
        assert!(serde_json::from_slice::<serde_json::Value>(&data).unwrap().is_object());
        assert_eq!(tag.read_stamp(&data), Some(stamp));
        assert_eq!(Tag { id: !tag.id, ..tag }.read_stamp(&data), None);
        assert_eq!(tag.read_stamp(&data[..30]), None, "a stamp that is cut short");
    }
}
