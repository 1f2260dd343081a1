//! The requests to stop: SIGTERM, and the SIGINT of Ctrl-C.

use std::io;

use tokio::signal::unix::{SignalKind, signal};

/// Takes over both signals at once, so that one that comes before the future is awaited is not lost.
pub fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    // A write past the file-size limit then fails like one to a full disk, instead of ending the process.
    drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
