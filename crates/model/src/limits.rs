//! The fixed limits on what callers send. `docs/api.md` lists them.

pub const DATA_DEPTH: usize = 128;
pub const TAGS: usize = 10;
pub const TAG_CHARS: usize = 128;
pub const IDEMPOTENCY_KEY_CHARS: usize = 255;
/// A year, and a leap day.
pub const DELIVER_AT_DAYS: u64 = 366;
pub const BATCH_EVENTS: usize = 1_000;
pub const BATCH_BYTES: usize = 16_000_000;
pub const BATCH_DELIVERIES: usize = 50_000;
pub const BODY_BYTES_HELD: usize = 256_000_000;
/// In a workspace, and in the instance.
pub const RULES: usize = 200;
pub const DERIVED_BYTES: usize = 1_000_000;
/// What a workspace's rule copies into one event. With this, a customer's rules cannot get a single event refused.
pub const COPIED_BYTES: usize = 16_000;

/// A workspace's id or an event type's name.
pub const ID_CHARS: usize = 128;
pub const URL_CHARS: usize = 4_096;
pub const NAME_CHARS: usize = 120;
pub const DESCRIPTION_CHARS: usize = 500;
pub const PATTERNS: usize = 1_000;
pub const CONTACT_EMAILS: usize = 10;
pub const EMAIL_CHARS: usize = 254;
pub const PAGE_DEFAULT: usize = 50;
pub const PAGE_ITEMS: usize = 250;
/// How many of the newest matches history covers when it is sorted by anything but time.
pub const SORTED_HISTORY: usize = 10_000;
