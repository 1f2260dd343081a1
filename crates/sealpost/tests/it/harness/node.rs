//! One `sealpost serve` process, and a caller of it.

use std::ops::Deref;

use rustix::process::Signal;

use super::*;

pub struct Node {
    pub process: Process,
    pub client: Client,
}

impl Node {
    /// Calls carry `key`. `options` are further arguments of `serve`.
    pub async fn start(sandbox: &Sandbox, key: &str, options: &[&str]) -> Self {
        let mut process = sandbox.spawn(&[&["serve"], options].concat());
        Self { client: Client::anonymous(process.listening_address().await).with_key(key), process }
    }

    /// Sends SIGTERM, and expects an exit with status 0.
    pub async fn stop(&mut self) {
        self.process.signal(Signal::TERM);
        self.process.finish().await.succeeded();
    }

    /// Sends SIGKILL.
    pub async fn kill(&mut self) {
        self.process.signal(Signal::KILL);
        assert_eq!(self.process.finish().await.code, None, "the server ended before it was killed");
    }
}

impl Deref for Node {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
