//! The handles that a crowd gives out.

use serde::{Deserialize, Serialize};

/// A handle to an agent of one crowd. It stays valid until the agent is removed; using it after
/// that is an error, even if a new agent has taken its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AgentId {
    pub(crate) slot: u32,
    pub(crate) generation: u32,
}

impl AgentId {
    /// A small number that no other agent now in the crowd has, for indexing your own arrays.
    /// Agents are numbered from 0 as they are added, and the numbers of removed ones are reused.
    pub fn index(self) -> usize {
        self.slot as usize
    }

    /// The handle as one number, for another language or a saved game.
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.slot)
    }

    /// The handle that [`to_bits`](Self::to_bits) was called on. A crowd refuses any other.
    pub fn from_bits(bits: u64) -> Self {
        Self { slot: bits as u32, generation: (bits >> 32) as u32 }
    }
}

/// A handle to a group of one crowd. It is valid until the group is disbanded or has no member left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GroupId(pub(crate) u32);

impl GroupId {
    /// Groups are numbered from 0 as they are added, and no number is used twice.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The handle that has an [`index`](Self::index). A crowd refuses one that it has no group for.
    pub fn from_index(index: usize) -> Self {
        Self(index.try_into().unwrap_or(u32::MAX))
    }
}

/// A handle to a flight of one crowd.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FlightId(pub(crate) u32);
