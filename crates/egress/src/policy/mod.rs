//! Which destinations may be reached. Pure: it resolves nothing and connects to nothing.

mod ranges;
mod refusal;
#[cfg(test)]
mod tests;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::Deref;
use std::sync::Arc;

use ipnet::IpNet;

pub(crate) use ranges::why_not_public;
pub use refusal::Refusal;

use crate::Destination;

const LOOPBACKS: [IpAddr; 2] = [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)];

/// By default: HTTPS to public addresses, and nothing else.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// Lifts the HTTPS and public-address rules.
    pub allow_development_targets: bool,
    /// Open to every request but [`Reach::Public`], over plain HTTP too.
    pub allowed_networks: Vec<IpNet>,
    /// The same, for [`Reach::Instance`] alone.
    pub instance_networks: Vec<IpNet>,
}

/// Whose request it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Someone who has not signed in. The allowed networks are closed to them.
    Public,
    Workspace,
    Instance,
}

/// Addresses that passed the policy. Never empty.
pub(crate) enum Addresses {
    One(IpAddr),
    Several(Arc<[IpAddr]>),
}

impl Deref for Addresses {
    type Target = [IpAddr];

    fn deref(&self) -> &[IpAddr] {
        match self {
            Self::One(address) => std::slice::from_ref(address),
            Self::Several(addresses) => addresses,
        }
    }
}

impl Policy {
    /// Decides what the URL alone can. `None` means that its name must be resolved, for [`Self::judge_addresses`].
    pub(crate) fn judge_url(&self, to: &Destination, reach: Reach) -> Result<Option<Addresses>, Refusal> {
        if let Some(address) = to.literal() {
            self.judge_addresses(to, &[address], reach)?;
            return Ok(Some(Addresses::One(address)));
        }
        if is_localhost(to.host()) {
            // These addresses are our own choice and not the name's owner's, so one refused does not refuse the other.
            return match LOOPBACKS.map(|address| self.exempts(address, reach)) {
                [true, true] => Ok(Some(Addresses::Several(LOOPBACKS.into()))),
                [true, false] => Ok(Some(Addresses::One(LOOPBACKS[0]))),
                [false, true] => Ok(Some(Addresses::One(LOOPBACKS[1]))),
                [false, false] => Err(Refusal::Loopback),
            };
        }
        let may_be_exempt = self.allow_development_targets || self.networks(reach).next().is_some();
        if to.is_https() || may_be_exempt { Ok(None) } else { Err(Refusal::Scheme) }
    }

    /// If one of a name's addresses is refused, the name is.
    pub(crate) fn judge_addresses(&self, to: &Destination, addresses: &[IpAddr], reach: Reach) -> Result<(), Refusal> {
        for &address in addresses.iter().filter(|address| !self.exempts(**address, reach)) {
            if let Some(refusal) = why_not_public(address) {
                return Err(refusal);
            }
            if !to.is_https() {
                return Err(Refusal::Scheme);
            }
        }
        Ok(())
    }

    fn exempts(&self, address: IpAddr, reach: Reach) -> bool {
        self.allow_development_targets || self.networks(reach).any(|network| network.contains(&address.to_canonical()))
    }

    fn networks(&self, reach: Reach) -> impl Iterator<Item = &IpNet> {
        let allowed_networks = if reach == Reach::Public { &[] } else { &self.allowed_networks[..] };
        let instance_networks = if reach == Reach::Instance { &self.instance_networks[..] } else { &[] };
        allowed_networks.iter().chain(instance_networks)
    }
}

/// RFC 6761 reserves `localhost` and every name under it for loopback. `host` is in lower case.
fn is_localhost(host: &str) -> bool {
    let host = host.trim_end_matches('.');
    host == "localhost" || host.ends_with(".localhost")
}
