//! Endpoints fall into 256 shards, and each shard is sent for by one node at a time.

use std::ops::{BitAnd, BitOr, Sub};

use crate::Seq;

/// One run of one server. A node that restarts has a new id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId(pub i64);

/// A set of shards.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Shards([u128; 2]);

/// SplitMix64's finaliser. Nodes of every release must agree on it.
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl Shards {
    pub const NONE: Self = Self([0; 2]);
    pub const ALL: Self = Self([u128::MAX; 2]);

    /// The shards that fall to `node` among `nodes`. By rendezvous hashing, a node that comes or goes moves only its own.
    pub fn share_of(node: NodeId, nodes: &[NodeId]) -> Self {
        let winner = |shard: u8| nodes.iter().max_by_key(|node| mix(mix(node.0.cast_unsigned()) ^ u64::from(shard)));
        (0..=u8::MAX).filter(|shard| winner(*shard) == Some(&node)).collect()
    }

    pub fn of_endpoint(endpoint: Seq) -> u8 {
        mix(endpoint.0.cast_unsigned()) as u8
    }

    pub fn covers(self, endpoint: Seq) -> bool {
        self.has(Self::of_endpoint(endpoint))
    }

    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..=u8::MAX).filter(move |shard| self.has(*shard))
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    fn has(self, shard: u8) -> bool {
        self.0[usize::from(shard / 128)] >> (shard % 128) & 1 == 1
    }

    fn combine(self, other: Self, bits: fn(u128, u128) -> u128) -> Self {
        Self([bits(self.0[0], other.0[0]), bits(self.0[1], other.0[1])])
    }
}

impl FromIterator<u8> for Shards {
    fn from_iter<I: IntoIterator<Item = u8>>(shards: I) -> Self {
        let mut set = Self::NONE;
        shards.into_iter().for_each(|shard| set.0[usize::from(shard / 128)] |= 1 << (shard % 128));
        set
    }
}

impl BitAnd for Shards {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }
}

impl BitOr for Shards {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl Sub for Shards {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_part_all_shards_about_evenly_and_a_newcomer_only_takes() {
        let nodes = [NodeId(1), NodeId(2), NodeId(3)];
        let shares = nodes.map(|node| Shards::share_of(node, &nodes));
        assert_eq!(shares[0] | shares[1] | shares[2], Shards::ALL);
        assert_eq!(shares.iter().map(|share| share.iter().count()).sum::<usize>(), 256);
        assert!(shares.iter().all(|share| share.iter().count() > 60));
        assert!((shares[0] - Shards::share_of(nodes[0], &nodes[..2])).is_empty());
    }
}
