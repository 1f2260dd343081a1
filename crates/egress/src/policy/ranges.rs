//! The addresses that are not globally routable unicast. The first range that matches gives the reason.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{Ipv4Net, Ipv6Net};

use super::Refusal::{self, *};

const fn v4([a, b, c, d]: [u8; 4], prefix_bits: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, d), prefix_bits)
}

const fn v6([a, b, c]: [u16; 3], prefix_bits: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(a, b, c, 0, 0, 0, 0, 0), prefix_bits)
}

const REFUSED_V4: &[(Ipv4Net, Refusal)] = &[
    (v4([0, 0, 0, 0], 8), Unspecified),         // RFC 1122
    (v4([10, 0, 0, 0], 8), Private),            // RFC 1918
    (v4([100, 64, 0, 0], 10), Shared),          // RFC 6598
    (v4([127, 0, 0, 0], 8), Loopback),          // RFC 1122
    (v4([169, 254, 0, 0], 16), LinkLocal),      // RFC 3927
    (v4([172, 16, 0, 0], 12), Private),         // RFC 1918
    (v4([192, 0, 0, 0], 24), Reserved),         // RFC 6890, protocol assignments
    (v4([192, 0, 2, 0], 24), Documentation),    // RFC 5737
    (v4([192, 88, 99, 0], 24), Reserved),       // RFC 7526, former 6to4 relays
    (v4([192, 168, 0, 0], 16), Private),        // RFC 1918
    (v4([198, 18, 0, 0], 15), Reserved),        // RFC 2544, benchmarking
    (v4([198, 51, 100, 0], 24), Documentation), // RFC 5737
    (v4([203, 0, 113, 0], 24), Documentation),  // RFC 5737
    (v4([224, 0, 0, 0], 4), Multicast),         // RFC 5771
    (v4([240, 0, 0, 0], 4), Reserved),          // RFC 1112, and broadcast, RFC 919
];

const REFUSED_V6: &[(Ipv6Net, Refusal)] = &[
    (v6([0, 0, 0], 128), Unspecified),                         // RFC 4291
    (Ipv6Net::new_assert(Ipv6Addr::LOCALHOST, 128), Loopback), // RFC 4291
    (v6([0, 0, 0], 96), Wrapped),                              // RFC 4291, IPv4-compatible
    (v6([0x64, 0xff9b, 1], 48), Wrapped),                      // RFC 8215, local NAT64
    (v6([0x2001, 0, 0], 32), Wrapped),                         // RFC 4380, Teredo
    (v6([0x2001, 0, 0], 23), Reserved),                        // RFC 2928, protocol assignments
    (v6([0x2001, 0xdb8, 0], 32), Documentation),               // RFC 3849
    (v6([0x2002, 0, 0], 16), Wrapped),                         // RFC 3056, 6to4
    (v6([0x3fff, 0, 0], 20), Documentation),                   // RFC 9637
    (v6([0xfc00, 0, 0], 7), Private),                          // RFC 4193
    (v6([0xfe80, 0, 0], 10), LinkLocal),                       // RFC 4291
    (v6([0xff00, 0, 0], 8), Multicast),                        // RFC 4291
];

/// RFC 3587. Whatever lies outside it is reserved.
const GLOBAL_UNICAST: Ipv6Net = v6([0x2000, 0, 0], 3);

/// RFC 6052. An IPv6-only machine reaches IPv4 through it, so it is judged by the address in its last 32 bits.
const NAT64: Ipv6Net = v6([0x64, 0xff9b, 0], 96);

/// Why `address` is not public, or `None` if it is.
pub(crate) fn why_not_public(address: IpAddr) -> Option<Refusal> {
    match address.to_canonical() {
        IpAddr::V4(address) => REFUSED_V4.iter().find(|(range, _)| range.contains(&address)).map(|(_, why)| *why),
        IpAddr::V6(address) if NAT64.contains(&address) => {
            why_not_public(Ipv4Addr::from_bits(address.to_bits() as u32).into()).map(|_| Wrapped)
        }
        IpAddr::V6(address) => match REFUSED_V6.iter().find(|(range, _)| range.contains(&address)) {
            Some((_, why)) => Some(*why),
            None => (!GLOBAL_UNICAST.contains(&address)).then_some(Reserved),
        },
    }
}
