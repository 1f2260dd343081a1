//! Finds the setting that a mistaken name was meant to be.

use strsim::osa_distance;

use super::declaration::VARIABLE_PREFIX;

const MAX_TYPOS: usize = 2;
/// Short names allow fewer typos, or `BRANCH` would pass for `BRAND`.
const CHARACTERS_PER_TYPO: usize = 4;
/// Words that people add to a name, or leave out, from memory.
const FILLER_WORDS: [&str; 9] = ["sealpost", "webhook", "webhooks", "seconds", "secs", "ms", "file", "addr", "address"];

/// The environment is shared with other programs, so a name must at least start much as ours do.
pub fn of_variable<'a>(name: &str, keys: &'a [String]) -> Option<&'a str> {
    let name = name.to_lowercase();
    let prefix = VARIABLE_PREFIX.to_lowercase();
    let splits = (prefix.len() - 1..=prefix.len() + 1).filter_map(|length| name.split_at_checked(length));
    let (typos, rest) = splits.map(|(start, rest)| (osa_distance(start, &prefix), rest)).min()?;
    if typos <= 1 { of_key(rest, keys) } else { None }
}

pub fn of_key<'a>(name: &str, keys: &'a [String]) -> Option<&'a str> {
    keys.iter().map(String::as_str).filter(|key| resembles(name, key)).min_by_key(|key| osa_distance(name, key))
}

fn resembles(name: &str, key: &str) -> bool {
    let is_part = name.contains('_') && name.split('_').all(|word| key.split('_').any(|other| other == word));
    is_part || is_typo(name, key) || is_typo(&without_filler(name), &without_filler(key))
}

fn is_typo(name: &str, key: &str) -> bool {
    osa_distance(name, key) <= MAX_TYPOS.min(key.len() / CHARACTERS_PER_TYPO)
}

fn without_filler(name: &str) -> String {
    name.split('_').filter(|word| !FILLER_WORDS.contains(word)).collect()
}

/// Refuses a key of a file that is no setting's. `origin` says where it stands.
pub fn require_key(key: &str, keys: &[String], origin: &str) -> anyhow::Result<()> {
    match of_key(key, keys) {
        _ if keys.iter().any(|known| known == key) => Ok(()),
        Some(meant) => anyhow::bail!("{origin} is not a setting; did you mean {meant}?"),
        None => anyhow::bail!("{origin} is not a setting; `sealpost --help` lists them"),
    }
}
