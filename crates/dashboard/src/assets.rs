//! Files that are built into the program. Each is served under a name that holds its hash, so it is cached for good.

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use ring::digest::{SHA256, digest};

const HASH_BYTES: usize = 6;

pub struct Asset {
    /// Such as `0a1b2c3d4e5f-app.css`.
    pub name: String,
    bytes: Bytes,
}

impl Asset {
    pub fn new(file_name: &str, bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        Self { name: format!("{}-{file_name}", hex::encode(&digest(&SHA256, &bytes).as_ref()[..HASH_BYTES])), bytes }
    }

    fn media_type(&self) -> &'static str {
        match self.name.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("png") => "image/png",
            Some("jpg") => "image/jpeg",
            Some("webp") => "image/webp",
            _ => "text/plain; charset=utf-8",
        }
    }
}

/// Answers with the asset of that name.
pub fn serve<'a>(assets: impl IntoIterator<Item = &'a Asset>, name: &str) -> Response {
    let Some(asset) = assets.into_iter().find(|asset| asset.name == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let headers = [
        (CONTENT_TYPE, asset.media_type()),
        (CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // An SVG logo that is opened by itself is a document, and must run nothing.
        (CONTENT_SECURITY_POLICY, "script-src 'none'; frame-ancestors 'none'; sandbox"),
    ];
    (headers, asset.bytes.clone()).into_response()
}
