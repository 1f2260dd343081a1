//! Happy eyeballs (RFC 8305): a dead address costs a quarter of a second, and not the attempt.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep};

use super::Stream;
use crate::attempt::{Progress, Stage};
use crate::pool::Slot;
use crate::{Egress, Failure, FailureKind, Proxy};

/// How long one address has before the next is tried beside it.
const HEAD_START: Duration = Duration::from_millis(250);
/// Each takes a socket for as long as it stays silent.
const MAX_ADDRESSES_TRIED: usize = 6;

pub(super) async fn first_to_answer(
    egress: &Egress,
    addresses: &[IpAddr],
    port: u16,
    progress: &mut Progress<'_>,
) -> Result<(Box<dyn Stream>, IpAddr, Slot), Failure> {
    let mut untried = alternate_families(addresses).into_iter().peekable();
    let mut racing = FuturesUnordered::new();
    let mut failure: Option<Failure> = None;
    while !racing.is_empty() || untried.peek().is_some() {
        let is_racing = !racing.is_empty();
        let next_turn = async {
            if is_racing {
                sleep(HEAD_START).await;
            }
            // While another address is being tried, the time is the receiver's.
            prepare(egress, (!is_racing).then_some(&mut *progress)).await
        };
        tokio::select! {
            biased;
            Some((address, slot, result)) = racing.next() => {
                progress.address = Some(address);
                match result {
                    Ok(stream) => return Ok((stream, address, slot)),
                    // Our own trouble outranks the rest: the address that it kept us from might have worked.
                    Err(_) if failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::Local) => {}
                    Err(latest) => failure = Some(latest),
                }
            }
            (slot, proxy) = next_turn, if untried.peek().is_some() => {
                let address = untried.next().expect("just peeked");
                (progress.stage, progress.address) = (Stage::Connecting, Some(address));
                racing.push(async move { (address, slot, connect(SocketAddr::new(address, port), proxy).await) });
            }
        }
    }
    Err(failure.expect("there is at least one address"))
}

/// The proxy, and how connecting to it went.
type Reached<'a> = (&'a Proxy, Result<Box<dyn Stream>, Failure>);

/// Our own part of connecting: a free socket, and a connection to the proxy if there is one.
async fn prepare<'a>(egress: &'a Egress, mut progress: Option<&mut Progress<'_>>) -> (Slot, Option<Reached<'a>>) {
    let since = Instant::now();
    if let Some(progress) = &mut progress {
        progress.stage = Stage::WaitingForSlot;
    }
    let slot = egress.pool.slot().await;
    if let Some(progress) = progress {
        progress.deadline.postpone(since.elapsed());
        progress.stage = Stage::ReachingProxy;
    }
    match &egress.proxy {
        Some(proxy) => (slot, Some((proxy, proxy.reach(egress).await))),
        None => (slot, None),
    }
}

async fn connect(address: SocketAddr, proxy: Option<Reached<'_>>) -> Result<Box<dyn Stream>, Failure> {
    if let Some((proxy, stream)) = proxy {
        return proxy.tunnel(stream?, address).await;
    }
    let stream = TcpStream::connect(address).await.map_err(|error| Failure::connecting(address, &error))?;
    stream.set_nodelay(true).map_err(|error| Failure::from(&error))?;
    Ok(Box::new(stream))
}

/// Starts with the first address, and keeps the order within each family.
fn alternate_families(addresses: &[IpAddr]) -> Vec<IpAddr> {
    let (leading, other): (Vec<IpAddr>, Vec<IpAddr>) =
        addresses.iter().partition(|address| address.is_ipv6() == addresses[0].is_ipv6());
    let pairs = (0..MAX_ADDRESSES_TRIED).flat_map(|index| [leading.get(index), other.get(index)]);
    pairs.flatten().copied().take(MAX_ADDRESSES_TRIED).collect()
}
