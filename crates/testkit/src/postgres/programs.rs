//! Finding PostgreSQL's programs, and running them as a user that they accept.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const OLDEST_VERSION: u32 = 15;
const NEWEST_VERSION: u32 = 30;
const HOMEBREW_PREFIXES: [&str; 3] = ["/opt/homebrew", "/usr/local", "/home/linuxbrew/.linuxbrew"];

/// The user and group to run as. Both servers refuse to run as root.
static STAND_IN: LazyLock<Option<(u32, u32)>> = LazyLock::new(|| {
    let id = |flag| output_of(Command::new("id").args([flag, "nobody"])).parse().expect("the id of `nobody`");
    rustix::process::geteuid().is_root().then(|| (id("-u"), id("-g")))
});

/// Looks in `preferred`, and then on the PATH.
fn find(name: &str, preferred: impl Iterator<Item = String>, package: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut files = preferred.map(PathBuf::from).chain(std::env::split_paths(&path)).map(|place| place.join(name));
    let Some(file) = files.find(|file| file.is_file()) else {
        panic!("this test needs `{name}`: run scripts/test, `apt-get install {package}` or `brew install {package}`")
    };
    file.canonicalize().expect("a program's real path")
}

/// A program of the newest PostgreSQL that is installed.
pub fn postgres_program(name: &str) -> PathBuf {
    let places = (OLDEST_VERSION..=NEWEST_VERSION).rev().flat_map(|version| {
        let homebrew = HOMEBREW_PREFIXES.map(|prefix| format!("{prefix}/opt/postgresql@{version}/bin"));
        [format!("/usr/lib/postgresql/{version}/bin")].into_iter().chain(homebrew)
    });
    find("initdb", places, "postgresql").with_file_name(name)
}

pub fn pgbouncer_program() -> PathBuf {
    let homebrew = HOMEBREW_PREFIXES.map(|prefix| format!("{prefix}/bin"));
    find("pgbouncer", ["/usr/sbin".into()].into_iter().chain(homebrew), "pgbouncer")
}

/// A command that neither the developer's `PG…` variables nor their language can change.
pub fn unprivileged(program: &Path, directory: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(directory).env_clear().env("LC_ALL", "C").env("PGCLIENTENCODING", "UTF8");
    if let Some((user, group)) = *STAND_IN {
        command.uid(user).gid(group);
    }
    command
}

/// Gives a file or directory to the user of [`unprivileged`] alone.
pub fn hand_over(path: &Path) {
    let mode = if path.is_dir() { 0o700 } else { 0o600 };
    fs::set_permissions(path, Permissions::from_mode(mode)).expect("a scratch file's permissions");
    if let Some((user, group)) = *STAND_IN {
        chown(path, Some(user), Some(group)).expect("a scratch file's owner");
    }
}

/// Runs a command that must succeed.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("text").trim_end().into()
}
