//! Servers and directories that end with the test, even when it is killed and no destructor runs.
//!
//! Each has a shell that waits on a pipe from the test. However the test ends, the system closes the pipe.

use std::fs::{self, File};
use std::io::{PipeWriter, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::programs::{hand_over, unprivileged};
use crate::DEADLINE;

const REMOVE_AT_END_OF_INPUT: &str = r#"read -r _; rm -rf "$1""#;
/// Becomes the server, beside a watcher that sends it the signal that it reads, or else the one in `$0`.
const SERVE_UNTIL_END_OF_INPUT: &str =
    r#"exec 3<&0; { read -r signal <&3; kill -"${signal:-$0}" $$; } & exec "$@" </dev/null 3<&-"#;
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// A directory that is removed once this is dropped and every server started in it has ended.
pub struct Scratch {
    path: PathBuf,
    in_use: Option<PipeWriter>,
    remover: Child,
}

impl Scratch {
    pub fn new() -> Self {
        let path = tempfile::Builder::new().prefix("sealpost-test-").tempdir().expect("a scratch directory").keep();
        hand_over(&path);
        let (input, in_use) = std::io::pipe().expect("a pipe");
        let mut command = Command::new("sh");
        command.args(["-c", REMOVE_AT_END_OF_INPUT, "sh"]).arg(&path);
        // In a group of its own, it outlives a signal to the test's group.
        command.stdin(input).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        Self { path, in_use: Some(in_use), remover: command.spawn().expect("a shell") }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes a file that only the servers' user can read.
    pub fn write(&self, name: &str, content: &str) {
        fs::write(self.path.join(name), content).expect("a scratch file");
        hand_over(&self.path.join(name));
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.in_use = None;
        let _ = self.remover.wait();
    }
}

/// Dropping it ends the server, and shows its log if the test is failing.
pub struct Daemon {
    child: Child,
    log_path: PathBuf,
}

impl Daemon {
    /// Returns once the server's log has `ready_text`. `last_signal` names the signal that ends it soonest.
    pub fn start(home: &Scratch, program: &Path, arguments: &[&str], last_signal: &str, ready_text: &str) -> Self {
        let log_path = home.path.join("server.log");
        let mut command = unprivileged(Path::new("/bin/sh"), &home.path);
        command.args(["-c", SERVE_UNTIL_END_OF_INPUT, last_signal]).arg(program).args(arguments);
        command.stdin(Stdio::piped()).stderr(File::create(&log_path).expect("a log file")).process_group(0);
        command.stdout(home.in_use.as_ref().expect("an open pipe").try_clone().expect("a copy of the pipe"));
        let mut daemon = Self { child: command.spawn().expect("a shell"), log_path };

        let deadline = Instant::now() + DEADLINE;
        while !daemon.log().contains(ready_text) {
            assert!(!daemon.has_ended() && Instant::now() < deadline, "{} did not start", program.display());
            std::thread::sleep(POLL_INTERVAL);
        }
        daemon
    }

    /// Sends the signal of this name, and waits for the server to end.
    pub fn stop(mut self, signal: &str) {
        self.tell_watcher(signal);
    }

    fn tell_watcher(&mut self, signal: &str) {
        if let Some(mut watcher) = self.child.stdin.take() {
            let _ = writeln!(watcher, "{signal}");
        }
    }

    fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log_path).unwrap_or_default()).into()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- {} ---\n{}", self.log_path.display(), self.log());
        }
        // The id of a process that has ended may be another's by now, and signal 0 does nothing.
        let signal = if self.has_ended() { "0" } else { "" };
        self.tell_watcher(signal);
        let _ = self.child.wait();
    }
}
