//! The products in `examples/`, started by their one command and used as their introductions say.

use std::{fs, net::SocketAddr, path::Path};

use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process};
use tempfile::TempDir;
use tokio::process::Command;

use crate::harness::*;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
const DESTINATION: &str = "https://example.com/launch";

/// Dropping it kills an example's processes, which a failing test would leave behind.
struct ProcessGroup(Option<Pid>);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.0.map(|group| kill_process_group(group, Signal::KILL));
    }
}

struct Example {
    group: ProcessGroup,
    launcher: Process,
    host: Client,
    receiver: Client,
    /// Sealpost's API, signed in.
    owner: Client,
    sealpost_pid: Pid,
    receiver_pid: Pid,
    /// Its `TMPDIR`.
    scratch: TempDir,
    _logs: TempDir,
}

async fn said_after(launcher: &mut Process, start: &str) -> String {
    launcher.find_in_output(start, |line| Some(line.strip_prefix(start)?.trim().to_owned())).await
}

async fn client_of(launcher: &mut Process, label: &str) -> Client {
    let address: SocketAddr = said_after(launcher, label).await.trim_start_matches("http://").parse().unwrap();
    assert!(address.ip().is_loopback());
    Client::anonymous(address)
}

async fn pid_after(launcher: &mut Process, start: &str) -> Pid {
    Pid::from_raw(said_after(launcher, start).await.parse().unwrap()).unwrap()
}

async fn next_receiver(launcher: &mut Process) -> Pid {
    pid_after(launcher, "The receiver has started. To restart it: kill").await
}

impl Example {
    async fn start(script: &str) -> Self {
        let (scratch, logs) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let mut command = Command::new(PYTHON);
        command.arg(Path::new(EXAMPLES).join(script)).args(["--sealpost", env!("CARGO_BIN_EXE_sealpost")]);
        // Were the brand passed on, the receiver would find no signature.
        command.env("TMPDIR", scratch.path()).env("SEALPOST_BRAND", "Other").process_group(0);
        let mut launcher = Process::spawn(command, logs.path());
        let group = ProcessGroup(Some(launcher.pid()));

        let host = client_of(&mut launcher, "Host:").await;
        let receiver = client_of(&mut launcher, "Receiver:").await;
        let dashboard = client_of(&mut launcher, "Dashboard:").await;
        let (email, password) =
            (said_after(&mut launcher, "Email:").await, said_after(&mut launcher, "Password:").await);
        let owner = dashboard.keeping(&dashboard.sign_in(&email, &password).await);
        let sealpost_pid = pid_after(&mut launcher, "kill -STOP").await;
        let receiver_pid = next_receiver(&mut launcher).await;
        Self { group, launcher, host, receiver, owner, sealpost_pid, receiver_pid, scratch, _logs: logs }
    }

    async fn call(&self, method: &str, path: &str, body: Value) -> Answer {
        self.host.try_send(method, path, body.to_string()).await.unwrap()
    }

    async fn expect(&self, status: u16, method: &str, path: &str, body: Value) {
        let answer = self.call(method, path, body).await;
        assert_eq!(answer.status, status, "{answer:?}");
    }

    async fn shorten(&self) -> Value {
        self.call("POST", "/links", json!({"slug": "launch", "url": DESTINATION})).await.json(201)
    }

    async fn click(&self) {
        let answer = self.host.fetch("/launch").await;
        assert_eq!((answer.status, answer.headers["location"].to_str().unwrap()), (302, DESTINATION));
    }

    /// What the receiver says of the next webhook that verifies.
    async fn news(&mut self) -> String {
        let is_news = |line: &&str| line.starts_with("Stored") || line.starts_with("Ignored");
        self.launcher.find_in_output("a webhook", |line| Some(line).filter(is_news).map(String::from)).await
    }

    /// The next events that the receiver stores, sorted by type.
    async fn stored(&mut self, count: usize) -> Vec<(String, Value)> {
        let mut events = Vec::new();
        while events.len() < count {
            let news = self.news().await;
            let (name, data) = news.strip_prefix("Stored ").expect(&news).split_once(' ').unwrap();
            events.push((name.to_owned(), serde_json::from_str::<Value>(data).unwrap()));
        }
        events.sort_by(|a, b| a.0.cmp(&b.0));
        events
    }

    /// Once the receiver has stored everything so far, and before it has heard of anything else.
    async fn check_receiver(&mut self, spell_id: fn(&str) -> String) {
        self.owner.await_empty_queues().await;
        let (now, signature) = (jiff::Timestamp::now().as_second(), format!("v1={}", "ab".repeat(32)));
        let forger = self.receiver.with_header("x-sealpost-timestamp", &now.to_string());
        for forger in [
            self.receiver.clone(),
            forger.with_header("x-sealpost-signature", &signature),
            forger.with_header("x-sealpost-signature", &format!("t={now},{signature}")),
        ] {
            let body = json!({"id": "forged", "type": "forged", "event": "forged", "data": {}});
            forger.try_send("POST", "/", body.to_string()).await.unwrap().json(401);
        }

        let delivery = self.owner.deliveries("").await.remove(0);
        let retry = format!("/deliveries/{}/retry", delivery.text("id"));
        self.owner.post(&retry, json!({})).await.json(202);
        let duplicate = format!("Ignored a duplicate of {}", spell_id(delivery.text("event_id")));
        assert_eq!(self.news().await, duplicate);
        self.owner.await_empty_queues().await;

        kill_process(self.receiver_pid, Signal::KILL).unwrap();
        self.receiver_pid = next_receiver(&mut self.launcher).await;
        self.owner.post(&retry, json!({})).await.json(202);
        assert_eq!(self.news().await, duplicate);
        self.owner.await_empty_queues().await;
    }

    fn press_ctrl_c(&self) {
        kill_process_group(self.launcher.pid(), Signal::INT).unwrap();
    }

    async fn leaves_nothing(mut self) {
        let finished = self.launcher.finish().await.succeeded();
        assert!(!finished.stderr.contains("Traceback"), "{finished:#?}");
        assert!(test_kill_process(self.sealpost_pid).is_err() && test_kill_process(self.receiver_pid).is_err());
        assert_eq!(fs::read_dir(self.scratch.path()).unwrap().count(), 0);
        self.group.0 = None;
    }
}

#[tokio::test]
async fn the_shorteners_clicks_reach_its_receiver_once_with_a_milestone_and_a_spike() {
    let mut example = Example::start("link_shortener.py").await;
    let link = example.shorten().await;
    assert_eq!(example.stored(1).await[0].0, "link.created");
    for (status, slug, url) in
        [(409, "launch", DESTINATION), (422, "a/b", DESTINATION), (422, "b", "https://a\r\nb: c")]
    {
        example.expect(status, "POST", "/links", json!({"slug": slug, "url": url})).await;
    }
    example.expect(404, "GET", "/unknown", json!({})).await;

    for _ in 0..100 {
        example.click().await;
    }
    let events = example.stored(102).await;
    let [(first, milestone), clicks @ .., (last, spike)] = &events[..] else { unreachable!() };
    assert_eq!([first, last], ["click.milestone", "click.spike"]);
    milestone.assert_has(json!({"link": link, "milestone": 100, "totalClicks": 100}));
    spike.assert_has(json!({"link": link, "clicksInWindow": 100, "baselinePerWindow": 1}));
    assert!(clicks.iter().all(|(name, click)| name == "click.received" && click["link"] == link));

    example.check_receiver(evt_spelling).await;
    example.press_ctrl_c();
    example.leaves_nothing().await;
}

#[tokio::test]
async fn a_redirect_neither_waits_for_sealpost_nor_fails_with_it() {
    let mut example = Example::start("link_shortener.py").await;
    example.shorten().await;
    example.stored(1).await;

    kill_process(example.sealpost_pid, Signal::STOP).unwrap();
    // Were each to wait for the client's timeout, they would pass the deadline together.
    let clicking = async {
        for _ in 0..20 {
            example.click().await;
        }
    };
    within_deadline("the redirects", clicking).await;
    kill_process(example.sealpost_pid, Signal::CONT).unwrap();
    assert!(example.stored(20).await.iter().all(|(name, _)| name == "click.received"));

    kill_process(example.sealpost_pid, Signal::KILL).unwrap();
    example.click().await;
    eventually(async || example.launcher.log(), |log| log.matches("not published").count() > 1).await;
    example.click().await;

    example.launcher.signal(Signal::TERM);
    example.leaves_nothing().await;
}

#[tokio::test]
async fn the_analytics_hosts_goals_convert_for_as_long_as_it_has_them() {
    let mut example = Example::start("site_analytics.py").await;
    for site in ["shop", "blog"] {
        example.expect(201, "PUT", &format!("/sites/{site}"), json!({"domain": "example.com"})).await;
    }
    example.expect(201, "PUT", "/sites/shop/goals/sale", json!({"name": "Sale", "path": "/thanks"})).await;
    example.expect(201, "PUT", "/sites/shop/goals/news", json!({"name": "News", "event": "signup"})).await;
    example.expect(422, "PUT", "/sites/shop/goals/a&b", json!({"name": "Bad id", "path": "/"})).await;
    let names = |events: &[(String, Value)]| json!(Vec::from_iter(events.iter().map(|(name, _)| name)));
    assert_eq!(
        names(&example.stored(4).await),
        json!(["goal.created", "goal.created", "site.created", "site.created"])
    );

    example.expect(202, "POST", "/sites/blog/views", json!({"path": "/thanks"})).await;
    example.expect(202, "POST", "/sites/shop/views", json!({"path": "/pricing"})).await;
    example.expect(202, "POST", "/sites/shop/views", json!({"path": "/thanks"})).await;
    let sale = json!({"site_id": "shop", "goal_id": "sale", "goal_name": "Sale", "goal_type": "path"});
    example.stored(1).await[0].1.assert_has(sale.clone());
    example.expect(202, "POST", "/sites/shop/events", json!({"name": "signup"})).await;
    example.stored(1).await[0].1.assert_has(json!({"goal_id": "news", "goal_name": "News", "goal_type": "event"}));
    assert_eq!(example.host.fetch("/sites/shop").await.json(200)["views"], json!({"/pricing": 1, "/thanks": 1}));

    example.expect(200, "PUT", "/sites/shop/goals/sale", json!({"name": "Paid", "event": "paid"})).await;
    example.expect(204, "DELETE", "/sites/shop/goals/news", json!({})).await;
    assert_eq!(names(&example.stored(2).await), json!(["goal.deleted", "goal.updated"]));
    example.expect(202, "POST", "/sites/shop/views", json!({"path": "/thanks"})).await;
    example.expect(202, "POST", "/sites/shop/events", json!({"name": "signup"})).await;
    example.expect(202, "POST", "/sites/shop/events", json!({"name": "paid"})).await;
    example.stored(1).await[0].1.assert_has(sale.with(json!({"goal_name": "Paid", "goal_type": "event"})));
    assert_eq!(example.owner.items("/events?type=goal.converted").await.len(), 3);

    example.check_receiver(str::to_owned).await;
    example.press_ctrl_c();
    example.leaves_nothing().await;
}
