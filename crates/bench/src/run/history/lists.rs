//! Every list and filter, and the time that each takes.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Landmarks;
use crate::report::percentile;
use crate::sender::{Connection, text};

const CALLS_PER_LIST: usize = 5;
/// A list that has taken this long is not called again: it has missed its target by far.
const MAX_TIME_PER_LIST: Duration = Duration::from_secs(2);
const DEEP_PAGE: usize = 100;
/// The filled store has none of these, which is the worst case for a list that scans.
const UNMATCHED: [&str; 5] = ["status=retrying", "status=pending", "status=cancelled", "scope=instance", "q=nowhere"];

pub struct Timing {
    /// The request, with placeholders for ids and times.
    pub name: String,
    pub median_ms: f64,
    pub items: usize,
}

struct List {
    path: &'static str,
    /// For each filter, its values: common ones, then rare ones.
    filters: &'static [(&'static str, &'static [&'static str])],
    sorts: &'static [&'static str],
}

const WORKSPACE: (&str, &[&str]) = ("workspace", &["busy-0", "quiet"]);
const TYPE: (&str, &[&str]) = ("type", &["history.common0", "history.rare"]);
const SINCE: (&str, &[&str]) = ("since", &["{middle}"]);
const UNTIL: (&str, &[&str]) = ("until", &["{middle}"]);

const LISTS: &[List] = &[
    List {
        path: "events",
        filters: &[WORKSPACE, TYPE, ("tag", &["plan:0", "user:7"]), ("idempotency_key", &["{key}"]), SINCE, UNTIL],
        sorts: &["created_at"],
    },
    List {
        path: "deliveries",
        filters: &[
            WORKSPACE,
            ("endpoint", &["{busy}", "{choosy}", "{quiet}"]),
            ("status", &["succeeded", "failed", "retrying", "pending", "cancelled"]),
            TYPE,
            ("event", &["{event}"]),
            SINCE,
            UNTIL,
        ],
        sorts: &["created_at", "type", "status", "attempt_count", "response_status"],
    },
    List {
        path: "endpoints",
        filters: &[
            WORKSPACE,
            ("scope", &["workspace", "instance"]),
            ("external_id", &["choosy"]),
            ("q", &["busy", "nowhere"]),
        ],
        sorts: &["created_at", "name", "url", "enabled"],
    },
    List {
        path: "audit",
        filters: &[
            WORKSPACE,
            ("actor", &["key:bench", "command"]),
            ("action", &["endpoint.created"]),
            ("subject", &["{quiet}"]),
            ("since", &["2020-01-01T00:00:00Z"]),
            UNTIL,
        ],
        sorts: &["created_at"],
    },
];

const ITEMS: [&str; 4] = ["events/{event}", "deliveries/{delivery}", "endpoints/{busy}", "endpoints/{quiet}"];

struct Timer<'a> {
    connection: &'a mut Connection,
    landmarks: &'a Landmarks,
    timings: Vec<Timing>,
}

/// The slowest comes last.
pub async fn time_all(connection: &mut Connection, landmarks: &Landmarks) -> Result<Vec<Timing>> {
    let mut timer = Timer { connection, landmarks, timings: Vec::new() };
    for list in LISTS {
        timer.filters(list).await?;
        timer.sorts(list).await?;
    }
    for path in ["events", "deliveries"] {
        // Paging to the middle would take hours, and a cursor holds a place whatever filter led to it.
        let page = timer.connection.get(&format!("{path}?until={}", landmarks.middle)).await?;
        let request = format!("{path}?cursor={}", text(&page, "next_cursor")?);
        timer.time(format!("{path}, by a cursor halfway through"), &request).await?;
    }
    for item in ITEMS {
        timer.first_page(item.to_owned()).await?;
    }
    timer.timings.sort_by(|one, other| one.median_ms.total_cmp(&other.median_ms));
    Ok(timer.timings)
}

impl Timer<'_> {
    async fn filters(&mut self, List { path, filters, .. }: &List) -> Result<()> {
        let spell = |(name, values): &'static (&str, &[&str])| values.iter().map(move |it| format!("{name}={it}"));
        for (index, filter) in filters.iter().enumerate() {
            for one in spell(filter) {
                let items = self.first_page(format!("{path}?{one}")).await?;
                ensure!(items > 0 || UNMATCHED.contains(&one.as_str()), "`{path}?{one}` found nothing");
                for other in filters[index + 1..].iter().flat_map(spell) {
                    self.first_page(format!("{path}?{one}&{other}")).await?;
                }
            }
        }
        Ok(())
    }

    async fn sorts(&mut self, List { path, sorts, .. }: &List) -> Result<()> {
        self.first_page((*path).to_owned()).await?;
        for sort in *sorts {
            self.first_page(format!("{path}?sort={sort}")).await?;
            self.first_page(format!("{path}?sort=-{sort}")).await?;
            self.first_page(format!("{path}?sort=-{sort}&workspace=busy-0")).await?;
            self.deep_page(&format!("{path}?sort=-{sort}")).await?;
        }
        Ok(())
    }

    /// Returns how many items it has.
    async fn first_page(&mut self, name: String) -> Result<usize> {
        let Landmarks { busy_endpoint, choosy_endpoint, quiet_endpoint, event, middle, idempotency_key, delivery } =
            self.landmarks;
        let values = [
            ("{busy}", busy_endpoint),
            ("{choosy}", choosy_endpoint),
            ("{quiet}", quiet_endpoint),
            ("{event}", event),
            ("{middle}", middle),
            ("{key}", idempotency_key),
            ("{delivery}", delivery),
        ];
        let request = values.iter().fold(name.clone(), |path, (placeholder, value)| path.replace(placeholder, value));
        self.time(name, &request).await
    }

    /// Follows the cursors as far as they go, up to the deep page.
    async fn deep_page(&mut self, first: &str) -> Result<()> {
        let (mut request, mut page) = (first.to_owned(), 1);
        while page < DEEP_PAGE {
            let Ok(cursor) = text(&self.connection.get(&request).await?, "next_cursor") else { break };
            (request, page) = (format!("{first}&cursor={cursor}"), page + 1);
        }
        self.time(format!("{first}, page {page}"), &request).await.map(drop)
    }

    async fn time(&mut self, name: String, request: &str) -> Result<usize> {
        let (mut times_ms, mut items, started) = (Vec::new(), 0, Instant::now());
        while times_ms.len() < CALLS_PER_LIST && started.elapsed() < MAX_TIME_PER_LIST {
            let called = Instant::now();
            let answer: Value = self.connection.get(request).await.with_context(|| format!("`{name}` failed"))?;
            times_ms.push(called.elapsed().as_secs_f64() * 1e3);
            items = answer["items"].as_array().map_or(1, Vec::len);
        }
        self.timings.push(Timing { name, median_ms: percentile(&times_ms, 0.5), items });
        Ok(items)
    }
}
