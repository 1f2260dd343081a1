//! Builds the release binary.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::process::command_without;

/// Builds `sealpost` as a user would, and returns where Cargo put it.
pub async fn build_sealpost() -> Result<PathBuf> {
    // `cargo run` describes this package in variables that dependencies' build scripts watch: they would all rerun.
    let mut cargo = command_without(env!("CARGO"), &["CARGO_PKG_", "CARGO_MANIFEST_"]);
    cargo.args(["build", "--release", "--package", "sealpost", "--message-format", "json-render-diagnostics"]);
    let output = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).spawn()?.wait_with_output().await?;
    ensure!(output.status.success(), "cannot build sealpost");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let executables = messages.filter_map(|message| Some(PathBuf::from(message.ok()?["executable"].as_str()?)));
    executables.last().context("Cargo built no executable")
}
