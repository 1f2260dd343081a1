//! Who gets the next free slot: the workspace with the fewest in flight, then its endpoint with the fewest. Ties go
//! to whoever has waited longest.

use std::collections::BTreeSet;

use foldhash::HashMap;
use sealpost_model::Seq;

/// A workspace, or the instance.
pub type Owner = u64;

/// A lane's place in line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    pub owner: Owner,
    pub in_flight: u32,
    pub turn: u64,
    pub endpoint: Seq,
    /// It may use the slots that are kept back.
    pub reserve: bool,
}

#[derive(Default)]
struct Line {
    /// By attempts in flight, then turn.
    owners: BTreeSet<(u32, u64, Owner)>,
    claims: BTreeSet<Claim>,
}

impl Line {
    fn first_of(&self, owner: Owner) -> Option<Claim> {
        self.claims.range(Claim { owner, ..Claim::default() }..).next().copied().filter(|claim| claim.owner == owner)
    }

    fn first(&self) -> Option<Claim> {
        self.first_of(self.owners.first()?.2)
    }
}

#[derive(Default)]
pub struct Share {
    everyone: Line,
    reserve: Line,
    /// The attempts in flight and the turn of each owner that is sending or waiting.
    owners: HashMap<Owner, (u32, u64)>,
    turns: u64,
}

impl Share {
    pub fn next_turn(&mut self) -> u64 {
        self.turns += 1;
        self.turns
    }

    pub fn first(&self) -> Option<Claim> {
        self.everyone.first()
    }

    pub fn first_for_reserve(&self) -> Option<Claim> {
        self.reserve.first()
    }

    pub fn in_flight(&self, owner: Owner) -> u32 {
        self.owners.get(&owner).map_or(0, |(in_flight, _)| *in_flight)
    }

    /// Replaces a lane's claim, and counts the attempts that it has `started` (or, if negative, ended) since.
    pub fn update(&mut self, owner: Owner, old: Option<Claim>, new: Option<Claim>, started: i32) {
        let now = self.next_turn();
        let (was_in_flight, old_turn) = self.owners.get(&owner).copied().unwrap_or_default();
        let keeps_turn = started <= 0 && self.everyone.first_of(owner).is_some();
        let (in_flight, turn) = (was_in_flight.saturating_add_signed(started), if keeps_turn { old_turn } else { now });
        let mut waiting = false;
        for (line, for_reserve) in [(&mut self.everyone, false), (&mut self.reserve, true)] {
            line.owners.remove(&(was_in_flight, old_turn, owner));
            if let Some(old) = old {
                line.claims.remove(&old);
            }
            line.claims.extend(new.filter(|claim| claim.reserve || !for_reserve));
            if line.first_of(owner).is_some() {
                line.owners.insert((in_flight, turn, owner));
                waiting = true;
            }
        }
        if waiting || in_flight > 0 {
            self.owners.insert(owner, (in_flight, turn));
        } else {
            self.owners.remove(&owner);
        }
    }
}
