//! Reads the small texts that people hand to the program: settings, secrets and keys.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

const MAX_TEXT_BYTES: usize = 1 << 20;

pub fn read_file(path: &Path) -> io::Result<String> {
    read(File::open(path)?)
}

/// Takes UTF-8, or the UTF-16 with a byte-order mark that Windows tools write.
pub fn read(source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if source.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_TEXT_BYTES {
        return Err(io::Error::other(format!("it is longer than {MAX_TEXT_BYTES} bytes")));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
