//! The layout of a backup: a SQLite database, the generated master key or nothing, and a trailer.
//!
//! | part of the trailer | bytes |
//! | --- | --- |
//! | the key's length | 1 |
//! | SHA-256 of all that comes before it | 32 |
//! | [`MARK`] | 16 |
//! | [`LAYOUT`] | 1 |

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    os::unix::fs::FileExt,
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use ring::digest::{self, Digest, SHA256, SHA256_OUTPUT_LEN};

const SQLITE_MARK: &[u8; 16] = b"SQLite format 3\0";
const MARK: &[u8; 16] = b"Sealpost backup\0";
const LAYOUT: u8 = 1;
const TRAILER_BYTES: usize = 1 + SHA256_OUTPUT_LEN + MARK.len() + 1;
const READ_BYTES: usize = 1 << 20;

/// Makes a backup of a file that holds a database.
pub fn seal(mut file: &File, master_key: &[u8]) -> Result<()> {
    let key_bytes = u8::try_from(master_key.len()).context("the master key's file is too long")?;
    file.seek(SeekFrom::End(0))?;
    file.write_all(&[master_key, &[key_bytes]].concat())?;
    let checksum = checksum(file, u64::MAX)?;
    Ok(file.write_all(&[checksum.as_ref(), MARK, &[LAYOUT]].concat())?)
}

/// A file that is whole, and as it was written.
pub struct Backup {
    file: File,
    database_bytes: u64,
    /// Empty where the key was a setting.
    pub master_key: Vec<u8>,
}

impl Backup {
    pub fn open(path: &Path) -> Result<Self> {
        ensure!(path.metadata()?.is_file(), "it is not a regular file");
        let file = File::open(path)?;
        let mut start = Vec::new();
        (&file).take(SQLITE_MARK.len() as u64).read_to_end(&mut start)?;
        ensure!(!start.is_empty(), "it is empty");
        ensure!(
            SQLITE_MARK.starts_with(&start),
            "it is not a Sealpost backup; if it is compressed or encrypted, unpack it first"
        );

        let mut trailer = [0; TRAILER_BYTES];
        let trailer_at = file.metadata()?.len().saturating_sub(TRAILER_BYTES as u64);
        if trailer_at > 0 {
            file.read_exact_at(&mut trailer, trailer_at)?;
        }
        let [key_bytes, rest @ .., layout] = trailer;
        let Some(expected) = rest.strip_suffix(MARK) else {
            bail!("it is truncated, or is a database that `sealpost backup` did not write");
        };
        ensure!(layout == LAYOUT, "it is damaged, or was written by a newer Sealpost");
        ensure!(checksum(&file, trailer_at + 1)?.as_ref() == expected, "it is damaged: its checksum does not match");

        let database_bytes = trailer_at.saturating_sub(key_bytes.into());
        let mut master_key = vec![0; key_bytes.into()];
        file.read_exact_at(&mut master_key, database_bytes)?;
        Ok(Self { file, database_bytes, master_key })
    }

    pub fn database(&self) -> io::Result<impl Read> {
        first_bytes(&self.file, self.database_bytes)
    }
}

fn first_bytes(mut file: &File, count: u64) -> io::Result<impl BufRead> {
    file.rewind()?;
    Ok(BufReader::with_capacity(READ_BYTES, file.take(count)))
}

fn checksum(file: &File, bytes: u64) -> io::Result<Digest> {
    let (mut input, mut context) = (first_bytes(file, bytes)?, digest::Context::new(&SHA256));
    while let chunk @ [_, ..] = input.fill_buf()? {
        let count = chunk.len();
        context.update(chunk);
        input.consume(count);
    }
    Ok(context.finish())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::NamedTempFile;

    use super::*;

    const DATABASE: &[u8] = b"SQLite format 3\0 and its pages";

    fn sealed(master_key: &[u8]) -> NamedTempFile {
        let file = NamedTempFile::new().unwrap();
        fs::write(&file, DATABASE).unwrap();
        seal(file.as_file(), master_key).unwrap();
        file
    }

    #[test]
    fn the_database_and_the_key_come_back() {
        for key in [&b""[..], b"a key\n"] {
            let backup = Backup::open(sealed(key).path()).unwrap();
            assert_eq!(io::read_to_string(backup.database().unwrap()).unwrap().as_bytes(), DATABASE);
            assert_eq!(backup.master_key, key);
        }
    }

    #[test]
    fn a_cut_or_a_changed_byte_anywhere_is_noticed() {
        let file = sealed(b"a key\n");
        let whole = fs::read(&file).unwrap();
        let refusal = |bytes: &[u8]| {
            fs::write(&file, bytes).unwrap();
            Backup::open(file.path()).err().expect("a refusal").to_string()
        };
        for index in 1..whole.len() {
            assert!(refusal(&whole[..index]).contains("truncated"), "{index}");
            let mut changed = whole.clone();
            changed[index] ^= 1;
            assert!(refusal(&changed).starts_with("it is "), "{index}");
        }
    }
}
