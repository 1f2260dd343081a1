//! A DNS server whose records a test changes as it goes.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use hickory_proto::op::{Message, OpCode, ResponseCode};
use hickory_proto::rr::{RData, Record};
use parking_lot::Mutex;
use tokio::net::UdpSocket;
use tokio::task::JoinHandle;

use crate::listener::ANY_LOOPBACK_PORT;

const MAX_QUERY_BYTES: usize = 4096;

#[derive(Default)]
struct Zone {
    /// Addresses and their TTL in seconds, by name.
    records: HashMap<String, (Vec<IpAddr>, u32)>,
    query_count: usize,
    silent: bool,
}

/// Answers A and AAAA queries over UDP. A name that was not set does not exist.
pub struct DnsServer {
    address: SocketAddr,
    zone: Arc<Mutex<Zone>>,
    task: JoinHandle<()>,
}

impl DnsServer {
    pub async fn start() -> Self {
        let socket = UdpSocket::bind(ANY_LOOPBACK_PORT).await.expect("a UDP socket");
        let address = socket.local_addr().expect("a bound socket");
        let zone = Arc::<Mutex<Zone>>::default();
        Self { address, zone: zone.clone(), task: tokio::spawn(serve(socket, zone)) }
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Replaces the addresses of `name`. With a TTL of 0, a resolver sees each change at once.
    pub fn set(&self, name: &str, addresses: &[&str], ttl_seconds: u32) {
        let addresses = addresses.iter().map(|address| address.parse().expect("an IP address")).collect();
        self.zone.lock().records.insert(normalise(name), (addresses, ttl_seconds));
    }

    pub fn remove(&self, name: &str) {
        self.zone.lock().records.remove(&normalise(name));
    }

    /// While silent, the server counts queries and answers none.
    pub fn set_silent(&self, silent: bool) {
        self.zone.lock().silent = silent;
    }

    /// Queries so far. One lookup usually makes two: A and AAAA.
    pub fn query_count(&self) -> usize {
        self.zone.lock().query_count
    }
}

impl Drop for DnsServer {
    fn drop(&mut self) {
        self.task.abort();
    }
}

fn normalise(name: &str) -> String {
    name.trim_end_matches('.').to_ascii_lowercase()
}

async fn serve(socket: UdpSocket, zone: Arc<Mutex<Zone>>) {
    let mut buffer = [0; MAX_QUERY_BYTES];
    while let Ok((length, peer)) = socket.recv_from(&mut buffer).await {
        let response = zone.lock().answer(&buffer[..length]);
        if let Some(response) = response {
            socket.send_to(&response, peer).await.expect("a DNS answer is sent");
        }
    }
}

impl Zone {
    fn answer(&mut self, request: &[u8]) -> Option<Vec<u8>> {
        let request = Message::from_vec(request).ok()?;
        let query = request.queries.first()?;
        self.query_count += 1;
        if self.silent {
            return None;
        }
        let mut response = Message::response(request.metadata.id, OpCode::Query);
        response.metadata.recursion_available = true;
        response.add_query(query.clone());
        if let Some((addresses, ttl_seconds)) = self.records.get(&normalise(&query.name.to_ascii())) {
            let data = addresses.iter().copied().map(RData::from).filter(|data| data.record_type() == query.query_type);
            response.add_answers(data.map(|data| Record::from_rdata(query.name.clone(), *ttl_seconds, data)));
        } else {
            response.metadata.response_code = ResponseCode::NXDomain;
        }
        response.to_vec().ok()
    }
}
