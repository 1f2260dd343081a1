//! Keeps outbound connections under the process's limit on open files.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Linux's default ceiling, and that of macOS, which refuses more even when its hard limit is infinite.
const LIMITS_TO_TRY: [u64; 2] = [1 << 20, 10_240];
/// For the store, name lookups, the runtime and the standard streams.
const RESERVED_FILES: u64 = 64;
/// Connections kept alive for reuse, beyond those that attempts are using.
const MAX_IDLE_CONNECTIONS: u32 = 2048;

/// Raises the soft limit as far as the system allows, and returns the limit then in force.
pub fn raise_limit() -> u64 {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = current.unwrap_or(u64::MAX);
    let mut higher = LIMITS_TO_TRY.into_iter().map(|limit| limit.min(maximum.unwrap_or(u64::MAX)));
    let is_granted = |limit| setrlimit(Resource::Nofile, Rlimit { current: Some(limit), maximum }).is_ok();
    higher.find(|&limit| limit > current && is_granted(limit)).unwrap_or(current)
}

#[derive(Debug, PartialEq, Eq)]
pub struct Outbound {
    pub connections: u32,
    pub concurrency: u32,
}

impl Outbound {
    /// Takes at most two thirds of the spare files, and leaves the rest for the API's clients.
    pub fn within(file_limit: u64, wanted_concurrency: u32) -> Self {
        let share = u32::try_from(file_limit.saturating_sub(RESERVED_FILES) / 3 * 2).unwrap_or(u32::MAX).max(1);
        Self {
            connections: share.min(wanted_concurrency.saturating_add(MAX_IDLE_CONNECTIONS)),
            concurrency: share.min(wanted_concurrency),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Outbound;

    #[test]
    fn only_a_low_limit_lowers_concurrency() {
        assert_eq!(Outbound::within(u64::MAX, 2048), Outbound { connections: 4096, concurrency: 2048 });
        assert_eq!(Outbound::within(4096, 2048), Outbound { connections: 2688, concurrency: 2048 });
        assert_eq!(Outbound::within(1024, 2048), Outbound { connections: 640, concurrency: 640 });
        assert_eq!(Outbound::within(32, 2048), Outbound { connections: 1, concurrency: 1 });
    }
}
