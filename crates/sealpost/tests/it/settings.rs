//! Where settings come from, and what a bad one does.

use crate::harness::*;

#[tokio::test]
async fn a_bad_value_stops_start_up_and_is_named() {
    for (name, value) in [
        ("LISTEN", "nowhere"),
        ("BRAND", "Two Words"),
        ("DEFAULT_FORMAT", "xml"),
        ("MASTER_KEY", "c2hvcnQ="),
        ("DATABASE_URL", "not a URL"),
        ("LEASE_SECONDS", "0.5"),
        ("MAX_EVENT_BYTES", "big"),
        ("WEBHOOK_ALLOW_DEVELOPMENT_TARGETS", "maybe"),
        ("WEBHOOK_ALLOWED_NETWORKS", "127.0.0.1/99"),
        ("WEBHOOK_DELIVERY_CONCURRENCY", "0"),
        ("WEBHOOK_DELIVERY_TIMEOUT", "-1"),
        ("WEBHOOK_DELIVERY_TIMEOUT", "0"),
        ("WEBHOOK_DNS_SERVERS", "not an address"),
        ("WEBHOOK_MAX_ATTEMPTS", "0"),
        ("WEBHOOK_RETRY_BASE_SECONDS", "NaN"),
        ("WEBHOOK_RETRY_MAX_SECONDS", "1e300"),
    ] {
        Sandbox::with(&[(name, value)]).await.run(&["serve"]).await.failed_naming(name);
    }
    Sandbox::with(&[("WEBHOOK_CA_FILE", "missing.pem")]).await.run(&["serve"]).await.failed_naming("missing.pem");
}

#[tokio::test]
async fn a_near_miss_of_a_name_stops_start_up_and_shows_the_right_one() {
    let sandbox = Sandbox::with(&[("WEBHOOK_MAX_ATEMPTS", "3")]).await;
    sandbox.run(&["serve"]).await.failed_naming("SEALPOST_WEBHOOK_MAX_ATEMPTS").failed_naming("WEBHOOK_MAX_ATTEMPTS");
}

#[tokio::test]
async fn a_bad_settings_file_stops_start_up() {
    let sandbox = Sandbox::with(&[]).await;
    for (content, named) in [("colour = 'red'", "colour"), ("brand = 'Two Words'", "brand"), ("brand = ", "bad.toml")] {
        let file = sandbox.write_file("bad.toml", content);
        sandbox.run(&["serve", "--config", &file]).await.failed_naming(named);
    }
    sandbox.run(&["serve", "--config", "missing.toml"]).await.failed_naming("missing.toml");
}

#[tokio::test]
async fn a_flag_beats_the_environment_which_beats_the_file() {
    let sandbox = Sandbox::with(&[("BRAND", "Environment"), ("API_VERSION", "environment")]).await;
    let file = sandbox.write_file("settings.toml", "brand = 'File'\napi_version = 'file'\ndefault_format = 'compact'");
    let server = TestServer::start_in(sandbox, &["--config", &file, "--brand", "Flag"]).await;

    assert_eq!(server.add_endpoint(json!({})).await["format"], "compact");
    server.publish().await;
    assert_eq!(server.receiver.next().await.header("user-agent"), "Flag-Webhook/environment");
}

#[tokio::test]
async fn a_port_in_use_stops_start_up_and_is_named() {
    let occupant = Receiver::start().await;
    let address = occupant.address().to_string();
    Sandbox::with(&[("LISTEN", &address)]).await.run(&["serve"]).await.failed_naming(&address);
}
