//! Happy eyeballs (RFC 8305): a dead address costs a quarter of a second, and not the attempt.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::net::TcpStream;
use tokio::time::sleep;

use crate::attempt::{Progress, Stage};
use crate::pool::{Pool, Slot};
use crate::{Failure, FailureKind};

/// How long one address has before the next is tried beside it.
const HEAD_START: Duration = Duration::from_millis(250);
/// Each takes a socket for as long as it stays silent.
const MAX_ADDRESSES_TRIED: usize = 6;

pub(super) async fn first_to_answer(
    pool: &Pool,
    addresses: &[IpAddr],
    port: u16,
    progress: &mut Progress,
) -> Result<(TcpStream, IpAddr, Slot), Failure> {
    let mut untried = alternate_families(addresses).into_iter().peekable();
    let mut racing = FuturesUnordered::new();
    let mut failure: Option<Failure> = None;
    while !racing.is_empty() || untried.peek().is_some() {
        let is_racing = !racing.is_empty();
        if !is_racing {
            progress.stage = Stage::WaitingForSlot;
        }
        let next_turn = async {
            if is_racing {
                sleep(HEAD_START).await;
            }
            pool.slot().await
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
            slot = next_turn, if untried.peek().is_some() => {
                let address = untried.next().expect("just peeked");
                *progress = Progress { stage: Stage::Connecting, address: Some(address) };
                racing.push(async move { (address, slot, connect(SocketAddr::new(address, port)).await) });
            }
        }
    }
    Err(failure.expect("there is at least one address"))
}

async fn connect(address: SocketAddr) -> Result<TcpStream, Failure> {
    let stream = TcpStream::connect(address).await.map_err(|error| Failure::connecting(address, &error))?;
    stream.set_nodelay(true).map_err(|error| Failure::from(&error))?;
    Ok(stream)
}

/// Starts with the first address, and keeps the order within each family.
fn alternate_families(addresses: &[IpAddr]) -> Vec<IpAddr> {
    let (leading, other): (Vec<IpAddr>, Vec<IpAddr>) =
        addresses.iter().partition(|address| address.is_ipv6() == addresses[0].is_ipv6());
    let pairs = (0..MAX_ADDRESSES_TRIED).flat_map(|index| [leading.get(index), other.get(index)]);
    pairs.flatten().copied().take(MAX_ADDRESSES_TRIED).collect()
}
