use std::{env, fs, time::Duration};

use anyhow::Result;
use clap::{Args, Command, FromArgMatches};
use tempfile::NamedTempFile;

use super::{Flags, Settings, Sources, declaration::Fallback, declarations};

const MASTER_KEY: &str = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=";

fn file_with(content: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    file
}

fn load(flags: &[&str], variables: &[(&str, &str)], config: impl AsRef<[u8]>) -> Result<Settings> {
    let config = file_with(config);
    let arguments = [&["sealpost", "--config", config.path().to_str().unwrap()], flags].concat();
    let flags =
        Flags::from_arg_matches(&Flags::augment_args(Command::new("sealpost")).try_get_matches_from(arguments)?)?;
    Settings::read(&Sources::gather(flags, variables.iter().map(|(name, value)| (name.into(), value.into())))?)
}

#[track_caller]
fn refusal(variables: &[(&str, &str)], config: impl AsRef<[u8]>) -> String {
    format!("{:#}", load(&[], variables, config).err().expect("a refusal"))
}

#[test]
fn flag_beats_environment_beats_file_beats_default() {
    let brand = |flags, variables, config| load(flags, variables, config).unwrap().brand.to_string();
    assert_eq!(brand(&["--brand", "Flag"], &[("SEALPOST_BRAND", "Variable")], "brand = 'File'"), "Flag");
    assert_eq!(brand(&[], &[("SEALPOST_BRAND", "Variable")], "brand = 'File'"), "Variable");
    assert_eq!(brand(&[], &[], "brand = 'File'"), "File");
    assert_eq!(brand(&[], &[], ""), "Sealpost");
}

#[test]
fn the_file_takes_numbers_lists_and_tables() {
    let config = "api_version = 1.10\nMAX_EVENT_BYTES = 2_000_000\n\
                  [webhook]\nretry-base-seconds = 0.25\nallowed_networks = ['10.0.0.0/8', '::1']";
    let settings = load(&[], &[], config).unwrap();
    assert_eq!(settings.api_version, "1.10");
    assert_eq!(settings.max_event_bytes, 2_000_000);
    assert_eq!(settings.webhook_retry_base_seconds, Duration::from_millis(250));
    assert_eq!(settings.webhook_allowed_networks, ["10.0.0.0/8", "::1/128"].map(|network| network.parse().unwrap()));
}

#[test]
fn the_file_may_come_from_windows() {
    let text = "\u{feff}data_dir = 'données'\r\n";
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()] {
        assert_eq!(load(&[], &[], bytes).unwrap().data_dir.to_str(), Some("données"));
    }
    assert!(refusal(&[], b"data_dir = 'donn\xe9es'").contains("save the file as UTF-8"));
}

#[test]
fn a_switch_needs_no_value_and_an_empty_list_clears_a_weaker_one() {
    let variables = [("SEALPOST_WEBHOOK_ALLOWED_NETWORKS", "")];
    let config = "webhook_allowed_networks = '10.0.0.0/8'";
    let settings = load(&["--webhook-allow-development-targets"], &variables, config).unwrap();
    assert!(settings.webhook_allow_development_targets);
    assert_eq!(settings.webhook_allowed_networks, []);
}

#[test]
fn a_bad_value_is_named() {
    for (name, value) in [
        ("SEALPOST_LISTEN", "8380"),
        ("SEALPOST_DATA_DIR", ""),
        ("SEALPOST_MASTER_KEY", ""),
        ("SEALPOST_LOG_FORMAT", "xml"),
        ("SEALPOST_API_VERSION", "1 0"),
        ("SEALPOST_MAX_EVENT_BYTES", "15000001"),
        ("SEALPOST_WEBHOOK_MAX_ATTEMPTS", "0"),
        ("SEALPOST_WEBHOOK_DELIVERY_TIMEOUT", "NaN"),
        ("SEALPOST_WEBHOOK_DELIVERY_TIMEOUT", "-1"),
        ("SEALPOST_WEBHOOK_ALLOWED_NETWORKS", "10.0.0.0/8,10.0.0.0/33"),
        ("SEALPOST_WEBHOOK_ALLOW_DEVELOPMENT_TARGETS", "maybe"),
    ] {
        assert!(refusal(&[(name, value)], "").starts_with(&format!("{name} is ")), "{name}={value}");
    }
}

#[test]
fn a_fault_in_the_file_is_placed() {
    assert!(refusal(&[], "\nlisten = 8380").starts_with("listen on line 2 of "));
    assert!(refusal(&[], "\n\nbrand = Acme").starts_with("line 3 of "));
    assert!(refusal(&[], "max_attempts = 3").ends_with("did you mean webhook_max_attempts?"));
    assert!(refusal(&[], "colour = 'red'").contains("is not a setting"));
    assert!(refusal(&[], "brand = 'A'\nBRAND = 'B'").contains("is the same setting as"));
}

#[test]
fn a_near_miss_names_the_setting_meant() {
    for (name, meant) in [
        ("SEALPOST_LSITEN", "LISTEN"),
        ("SEALPOST_LISTEN_ADDR", "LISTEN"),
        ("SEALPOS_LISTEN", "LISTEN"),
        ("sealpost_listen", "LISTEN"),
        ("SEALPOST_DATADIR", "DATA_DIR"),
        ("SEALPOST_API_VERSION_FILE", "API_VERSION"),
        ("SEALPOST_MASTERKEY_FILE", "MASTER_KEY_FILE"),
        ("SEALPOST_MAX_ATTEMPTS", "WEBHOOK_MAX_ATTEMPTS"),
        ("SEALPOST_WEBHOOK_MAX_ATEMPTS", "WEBHOOK_MAX_ATTEMPTS"),
        ("SEALPOST_WEBHOOK_TIMEOUT", "WEBHOOK_DELIVERY_TIMEOUT"),
        ("SEALPOST_WEBHOOK_DELIVERY_TIMEOUT_SECONDS", "WEBHOOK_DELIVERY_TIMEOUT"),
    ] {
        assert_eq!(refusal(&[(name, "1")], ""), format!("{name} is not a setting; did you mean SEALPOST_{meant}?"));
    }
}

#[test]
fn other_programs_variables_are_let_be() {
    let ours = "URL API_KEY PORT SERVICE_HOST PORT_8380_TCP_ADDR WEBHOOK_SERVICE_PORT VERSION BRANCH CI BIN KEY";
    let names =
        ours.split(' ').map(|name| format!("SEALPOST_{name}")).chain(["LISTEN".into(), "MAILPOST_BRAND".into()]);
    for name in names {
        assert!(load(&[], &[(&name, "x")], "").is_ok(), "{name}");
    }
}

#[test]
fn a_secret_can_come_from_a_file() {
    let file = file_with(format!("{MASTER_KEY}\n"));
    let from_file = ("SEALPOST_MASTER_KEY_FILE", file.path().to_str().unwrap());
    assert!(load(&[], &[], "").unwrap().master_key.is_none());
    assert!(load(&[], &[from_file], "master_key = 'overridden'").unwrap().master_key.is_some());
    assert!(refusal(&[from_file, ("SEALPOST_MASTER_KEY", MASTER_KEY)], "").contains("both set"));
}

#[test]
fn a_secret_is_never_quoted() {
    for message in [
        refusal(&[("SEALPOST_MASTER_KEY", "MARKER")], ""),
        refusal(&[("SEALPOST_MASTER_KEY_FILE", "MARKER")], ""),
        refusal(&[("SEALPOST_MASTERKEY", "MARKER")], ""),
        refusal(&[], "master_key = 'MARKER'"),
        refusal(&[], "master_key = MARKER"),
    ] {
        assert!(!message.contains("MARKER"), "{message}");
    }
}

#[test]
fn a_refused_url_says_why_without_its_password() {
    for (name, url, reason) in [
        ("SEALPOST_DATABASE_URL", "postgres://user:MARKER@host/db?sslmode=on", "`sslmode` is"),
        ("SEALPOST_DATABASE_URL", "postgres://user:MARKER@host:port/db", "`port`"),
        ("SEALPOST_WEBHOOK_PROXY", "socks5://user:MARKER@host", "SOCKS"),
        ("SEALPOST_WEBHOOK_PROXY", "http://user:MARKER#@host", "percent-encoded"),
    ] {
        let message = refusal(&[(name, url)], "");
        assert!(message.starts_with(name) && message.contains(reason) && !message.contains("MARKER"), "{message}");
    }
}

#[test]
fn the_manual_lists_every_setting() {
    let mut table = String::from("| `SEALPOST_…` | default | meaning | takes |\n| --- | --- | --- | --- |\n");
    for setting in declarations() {
        let mut name = format!("`{}`", setting.key.to_uppercase());
        name.extend(setting.file_key().map(|key| format!(", `{}`", key.to_uppercase())));
        let default = match setting.fallback {
            Fallback::Value(text) => format!("`{text}`"),
            Fallback::Unset(text) => text.to_owned(),
        };
        table += &format!("| {name} | {default} | {} | {} |\n", setting.meaning, setting.shape.expected);
    }

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/settings.md");
    let page = fs::read_to_string(path).unwrap();
    let start = page.find("| `SEALPOST_…` |").expect("the table's heading");
    let end = start + page[start..].find("\n\n").expect("a blank line after the table") + 1;
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, [&page[..start], &table, &page[end..]].concat()).unwrap();
    }
    assert_eq!(&page[start..end], table, "the table was out of date; UPDATE_DOCS=1 makes this test rewrite it");
}
