//! The accept loop that every TCP peer shares, and a port that refuses.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::net::{TcpSocket, TcpStream};
use tokio::sync::{oneshot, watch};
use tokio::task::{JoinHandle, JoinSet};

use crate::within_deadline;

pub(crate) const ANY_LOOPBACK_PORT: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
const BACKLOG: u32 = 4096;

fn bind(address: SocketAddr) -> TcpSocket {
    assert!(address.ip().is_loopback(), "test peers listen on loopback only, not on {address}");
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }.expect("a socket");
    socket.set_reuseaddr(true).expect("SO_REUSEADDR");
    socket.bind(address).unwrap_or_else(|error| panic!("cannot bind {address}: {error}"));
    socket
}

/// A port that refuses connections. It stays bound, so no other test can be given it.
pub struct RefusedPort(TcpSocket);

impl RefusedPort {
    pub fn reserve() -> Self {
        Self(bind(ANY_LOOPBACK_PORT))
    }

    pub fn address(&self) -> SocketAddr {
        self.0.local_addr().expect("a bound socket")
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address())
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub total: usize,
    pub open: usize,
    pub peak_open: usize,
}

/// Counts things that open and close: connections, or requests.
#[derive(Clone, Default)]
pub(crate) struct Gauge(watch::Sender<Counts>);

pub(crate) struct Open(Gauge);

impl Gauge {
    pub fn open(&self) -> Open {
        self.0.send_modify(|counts| {
            counts.total += 1;
            counts.open += 1;
            counts.peak_open = counts.peak_open.max(counts.open);
        });
        Open(self.clone())
    }

    pub fn counts(&self) -> Counts {
        *self.0.borrow()
    }

    pub async fn wait_for_open(&self, count: usize, noun: &str) {
        let mut counts = self.0.subscribe();
        let reached = counts.wait_for(|counts| counts.open == count);
        within_deadline(&format!("exactly {count} open {noun}"), reached).await.expect("the gauge is alive");
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.0.0.send_modify(|counts| counts.open -= 1);
    }
}

enum State {
    Listening { stop: oneshot::Sender<()>, task: JoinHandle<()> },
    Stopped(TcpSocket),
}

pub(crate) struct Listener {
    pub address: SocketAddr,
    pub connections: Gauge,
    serve: Arc<dyn Fn(TcpStream) -> BoxFuture<'static, ()> + Send + Sync>,
    state: Mutex<Option<State>>,
}

impl Listener {
    pub fn start<F>(address: SocketAddr, serve: impl Fn(TcpStream) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let socket = bind(address);
        let listener = Self {
            address: socket.local_addr().expect("a bound socket"),
            connections: Gauge::default(),
            serve: Arc::new(move |stream| Box::pin(serve(stream))),
            state: Mutex::new(Some(State::Stopped(socket))),
        };
        listener.listen();
        listener
    }

    pub fn listen(&self) {
        let mut state = self.state.lock();
        let Some(State::Stopped(socket)) = state.take() else { panic!("the server is already listening") };
        let listener = socket.listen(BACKLOG).expect("a listening socket");
        let (stop, mut stopped) = oneshot::channel();
        let (serve, connections) = (self.serve.clone(), self.connections.clone());
        let task = tokio::spawn(async move {
            let mut served = JoinSet::new();
            loop {
                tokio::select! {
                    _ = &mut stopped => break,
                    Some(_) = served.join_next() => {}
                    accepted = listener.accept() => {
                        let (stream, _) = accepted.expect("an accepted connection");
                        // This fails only when the peer has already gone.
                        let _ = stream.set_nodelay(true);
                        let (open, serving) = (connections.open(), serve(stream));
                        served.spawn(async move {
                            serving.await;
                            drop(open);
                        });
                    }
                }
            }
            drop(listener);
            served.shutdown().await;
        });
        *state = Some(State::Listening { stop, task });
    }

    pub async fn stop(&self) {
        let Some(State::Listening { stop, task }) = self.state.lock().take() else { panic!("the server is stopped") };
        drop(stop);
        task.await.expect("the accept loop");
        *self.state.lock() = Some(State::Stopped(bind(self.address)));
    }
}
