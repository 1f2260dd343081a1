//! `sealpost demo` as it stays up after its tour.

use rustix::process::Signal;

use crate::harness::*;

/// The demo, and a browser that has followed its link.
async fn signed_in_demo(sandbox: &Sandbox) -> (Process, Client) {
    let mut process = sandbox.spawn(&["demo"]);
    let browser = Client::anonymous(process.listening_address().await);
    let link = process.find_in_output("a link", |line| line.contains("/enter?").then(|| line.to_owned())).await;
    (process, browser.entering(&link).await)
}

async fn await_more_deliveries(browser: &Client, query: &str) {
    let so_far = browser.deliveries(query).await.len();
    eventually(async || browser.deliveries(query).await.len(), |count| *count > so_far + 1).await;
}

#[tokio::test]
async fn the_link_signs_in_to_a_dashboard_in_the_given_brand() {
    let mut sandbox = Sandbox::with(&[("BRAND_TITLE", "Parcel Hooks"), ("BRAND_COLOUR", "#0a66c2")]).await;
    let logo = "<svg xmlns='http://www.w3.org/2000/svg'/>";
    sandbox.set(&[("BRAND_LOGO", &sandbox.write_file("logo.svg", logo))]);
    let (_process, browser) = signed_in_demo(&sandbox).await;

    assert!(browser.page("/w/acme/webhooks").await.contains("Legacy ERP"));
    assert_eq!(browser.items("/users").await[0]["role"], "owner");
    let page = browser.fetch("/guide").await.text;
    assert!(page.contains("Parcel Hooks") && page.contains("order.shipped"), "{page}");
    let asset = |name| page.split('"').find(|path| path.ends_with(name)).unwrap();
    assert_eq!(browser.fetch(asset("logo.svg")).await.text, logo);
    assert!(browser.fetch(asset("app.css")).await.text.contains("#0a66c2"));
}

#[tokio::test]
async fn deliveries_keep_coming_quietly_whatever_is_deleted() {
    let sandbox = Sandbox::with(&[]).await;
    let (mut process, browser) = signed_in_demo(&sandbox).await;
    let endpoints = browser.items("/endpoints?workspace=acme").await;
    let named = |name: &str| to(endpoints.iter().find(|it| it["name"] == name).unwrap());
    for (name, attempts) in [("Fulfilment", 1), ("Data warehouse", 1), ("Legacy ERP", 2)] {
        let query = format!("status=succeeded&{}", named(name));
        eventually(
            async || browser.deliveries(&query).await,
            |all| all.iter().any(|it| it["attempt_count"] == attempts),
        )
        .await;
    }

    browser.delete("/workspaces/initech?purge=true").await.no_content();
    await_more_deliveries(&browser, "workspace=globex&status=succeeded").await;

    process.signal(Signal::INT);
    let rest = process.finish().await.succeeded();
    assert!(!rest.stdout.contains("POST /") && rest.stderr.is_empty(), "{rest:#?}");
    assert!(!sandbox.has_store());
}
