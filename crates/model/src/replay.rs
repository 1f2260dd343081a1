use crate::Status;

words! {
    /// Which of a period's events a replay sends.
    Which {
        /// Those whose delivery failed.
        Failed = "failed",
        /// Those that would be routed to the endpoint now, and have no delivery.
        Missed = "missed",
        /// Both of those, and waiting retries at once.
        Undelivered = "undelivered",
        /// All of those, and the ones that succeeded or were cancelled.
        All = "all",
    }
}

words! {
    ReplayStatus {
        Running = "running",
        /// It has queued all that it will. Those deliveries may still be on their way.
        Finished = "finished",
        Cancelled = "cancelled",
    }
}

impl Which {
    /// Whether it takes an event whose delivery has this status, or with `None` no delivery.
    pub fn takes(self, status: Option<Status>) -> bool {
        match status {
            None => self != Self::Failed,
            Some(Status::Failed) => self != Self::Missed,
            Some(Status::Retrying) => matches!(self, Self::Undelivered | Self::All),
            Some(Status::Succeeded | Status::Cancelled) => self == Self::All,
            Some(Status::Pending | Status::Processing) => false,
        }
    }
}
