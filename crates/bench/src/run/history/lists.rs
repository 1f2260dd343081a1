//! Every list and filter, and the time that each takes.

use anyhow::{Result, ensure};

use super::Landmarks;
use super::timing::Timing;
use crate::sender::{Connection, text};

const DEEP_PAGE: usize = 100;
/// The filled store has none of these, which is the worst case for a list that scans.
const UNMATCHED: [&str; 5] = ["status=retrying", "status=pending", "status=cancelled", "scope=instance", "q=nowhere"];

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
        let request = self.landmarks.fill_in(&name);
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
        let count = async || Ok(self.connection.get(request).await?["items"].as_array().map_or(1, Vec::len));
        let (timing, items) = Timing::of(name, count).await?;
        self.timings.push(timing);
        Ok(items)
    }
}
