//! A server as a child process, and what a process has used.

use std::ffi::OsStr;
use std::net::SocketAddr;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use http::{Method, StatusCode, Uri};
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio_util::task::AbortOnDropHandle;

use super::Connection;

const MAX_START_TIME: Duration = Duration::from_secs(60);
const MAX_STOP_TIME: Duration = Duration::from_secs(60);
const READY_POLL_INTERVAL: Duration = Duration::from_millis(5);
/// The unit of times in `/proc`, whatever the kernel's own tick.
const TICKS_PER_SECOND: f64 = 100.0;

pub struct Node {
    pub address: SocketAddr,
    child: Child,
    /// A full pipe would block the server.
    _discarding_stdout: AbortOnDropHandle<std::io::Result<u64>>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Usage {
    pub cpu_seconds: f64,
    /// Resident, in millions of bytes.
    pub memory_mb: f64,
    pub peak_memory_mb: f64,
}

#[derive(Debug, PartialEq)]
struct Stat {
    parent: u32,
    cpu_seconds: f64,
    ended_children_cpu_seconds: f64,
}

/// A command with its stdout piped, which dies with its handle and inherits no variable with one of the prefixes.
pub fn command_without(program: impl AsRef<OsStr>, prefixes: &[&str]) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command.stdin(Stdio::null()).stdout(Stdio::piped()).kill_on_drop(true);
    command
}

impl Node {
    /// Returns once the server has printed its address and `/readyz` answers 200.
    pub async fn start(mut command: Command) -> Result<Self> {
        let starting = async {
            let mut child = command.spawn().context("cannot start the server")?;
            let mut lines = BufReader::new(child.stdout.take().context("no stdout")?).lines();
            let address = loop {
                let line = lines.next_line().await?.context("the server ended before it listened")?;
                if let Some((_, address)) = line.split_once(" is listening on http://") {
                    break address.trim().parse()?;
                }
            };
            let discard = async move { tokio::io::copy(&mut lines.into_inner(), &mut tokio::io::sink()).await };
            let _discarding_stdout = AbortOnDropHandle::new(tokio::spawn(discard));
            while !is_ready(address).await? {
                tokio::time::sleep(READY_POLL_INTERVAL).await;
            }
            Ok(Self { address, child, _discarding_stdout })
        };
        tokio::time::timeout(MAX_START_TIME, starting).await.context("the server did not get ready")?
    }

    pub fn usage(&self) -> Result<Usage> {
        read_usage(&self.child.id().context("the server has ended")?.to_string())
    }

    /// Lets the server finish its work and give up its lease.
    pub async fn stop(mut self) -> Result<()> {
        let pid = self.child.id().and_then(|id| Pid::from_raw(id.cast_signed())).context("the server has ended")?;
        kill_process(pid, Signal::TERM)?;
        let status =
            tokio::time::timeout(MAX_STOP_TIME, self.child.wait()).await.context("the server did not stop")??;
        ensure!(status.success(), "the server stopped with {status}");
        Ok(())
    }

    pub async fn kill(mut self) -> Result<()> {
        Ok(self.child.kill().await?)
    }
}

async fn is_ready(address: SocketAddr) -> Result<bool> {
    let mut connection = Connection::open(address, "").await?;
    Ok(connection.call(Method::GET, Uri::from_static("/readyz"), "".into(), &[StatusCode::OK]).await.is_ok())
}

pub fn own_usage() -> Result<Usage> {
    read_usage("self")
}

pub fn parent_of(process: u32) -> Option<u32> {
    Some(read_stat(&process.to_string())?.parent)
}

/// The CPU time of a process and its children, living and ended.
pub fn family_cpu_seconds(parent: u32) -> Result<f64> {
    let own = read_stat(&parent.to_string()).context("the database server has ended")?;
    let all = std::fs::read_dir("/proc")?.filter_map(|entry| read_stat(entry.ok()?.file_name().to_str()?));
    let living: f64 = all.filter(|stat| stat.parent == parent).map(|stat| stat.cpu_seconds).sum();
    Ok(own.cpu_seconds + own.ended_children_cpu_seconds + living)
}

fn read_stat(process: &str) -> Option<Stat> {
    parse_stat(&std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?)
}

fn parse_stat(stat: &str) -> Option<Stat> {
    // The program's name may hold spaces, so fields are counted from its end. Times come as user, then system.
    let fields: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    let ticks = |index: usize| fields.get(index)?.parse::<f64>().ok();
    let seconds = |index| Some((ticks(index)? + ticks(index + 1)?) / TICKS_PER_SECOND);
    Some(Stat {
        parent: fields.get(1)?.parse().ok()?,
        cpu_seconds: seconds(11)?,
        ended_children_cpu_seconds: seconds(13)?,
    })
}

fn read_usage(process: &str) -> Result<Usage> {
    let read = |file| std::fs::read_to_string(format!("/proc/{process}/{file}")).context("cannot read /proc");
    parse_usage(&read("stat")?, &read("status")?).context("the server has ended")
}

fn parse_usage(stat: &str, status: &str) -> Option<Usage> {
    let megabytes = |name| {
        let kibibytes: f64 = status.split_once(name)?.1.split_whitespace().next()?.parse().ok()?;
        Some(kibibytes * 1024.0 / 1e6)
    };
    Some(Usage {
        cpu_seconds: parse_stat(stat)?.cpu_seconds,
        memory_mb: megabytes("VmRSS:")?,
        peak_memory_mb: megabytes("VmHWM:")?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usage_is_read_in_seconds_and_megabytes() {
        let stat = "42 (a) b) S 1 42 42 0 -1 4194304 900 0 3 0 150 25 7 9 20 0 3 0";
        let status = "VmPeak:\t 999999 kB\nVmHWM:\t  250000 kB\nVmRSS:\t  125000 kB\n";
        let expected = Usage { cpu_seconds: 1.75, memory_mb: 128.0, peak_memory_mb: 256.0 };
        assert_eq!(parse_usage(stat, status), Some(expected));
        assert_eq!(parse_stat(stat), Some(Stat { parent: 1, cpu_seconds: 1.75, ended_children_cpu_seconds: 0.16 }));
        assert_eq!(parse_usage(stat, "State:\tZ (zombie)\n"), None);
    }
}
