//! A crowd's whole state as bytes. docs/format.md describes them.
//!
//! Every version is migrated to a *record*, from which any later release can rebuild the crowd.
//! Beside the record lies the *working state*, with which the same release goes on to the same bytes.

mod convert;
pub mod envelope;
mod map_identity;
mod rebuild;
mod record;
mod stored;
mod working;

use crate::api::error::CrowdError;
use crate::crowd::Crowd;
use envelope::{decode, refusal, seal, unseal};
use stored::{v1, v2};

const MAGIC: &[u8; 8] = b"\x89CMC\r\n\x1a\n";
const VERSION: u32 = 2;

/// What the caller knows of a snapshot's map, beyond what the snapshot says.
#[derive(Clone, Copy, Default)]
pub struct Provenance<'a> {
    /// The crowd's map is a bake of the snapshot's level, however much their walls differ.
    pub is_same_level: bool,
    /// The agents' heights, by their indices.
    pub heights: &'a [Option<f64>],
}

impl Crowd {
    /// Everything that the crowd's future depends on, except its map and its profiles.
    pub fn snapshot(&self) -> Vec<u8> {
        let walls = map_identity::walls_of(&self.map);
        seal(MAGIC, VERSION, &v2::Snapshot { walls, record: record::record(self), working: working::save(self) })
    }

    /// Replaces the crowd's state with a snapshot's. The crowd must be on a map of the same level,
    /// with the same profiles added. It keeps its threads and kernel.
    ///
    /// With the release and the bake that the snapshot was taken on, it goes on to the same bytes.
    /// With a later one, every agent, goal, group and door is kept, and the routes are planned again.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), CrowdError> {
        self.restore_with(snapshot, Provenance::default())
    }

    #[doc(hidden)]
    pub fn restore_with(&mut self, snapshot: &[u8], provenance: Provenance) -> Result<(), CrowdError> {
        let another_map = || refusal("it was taken on another map");
        let (record, working) = match unseal(MAGIC, VERSION, snapshot)? {
            (1, payload) => {
                let old: v1::Snapshot = decode(payload)?;
                let heights = map_identity::heights_in(&old, &self.map, provenance.heights).ok_or_else(another_map)?;
                (old.migrate(&heights).ok_or_else(rebuild::unsound)?, None)
            }
            (_, payload) => {
                let v2::Snapshot { walls, record, working } = decode(payload)?;
                let is_same_bake = working.map_checksum == map_identity::checksum(&self.map);
                if !(is_same_bake || provenance.is_same_level || map_identity::has_walls(&self.map, &walls)) {
                    return Err(another_map());
                }
                (record, (is_same_bake && working.revision == working::REVISION).then_some(working))
            }
        };
        if record.doors.len() != self.map.doors().len() {
            return Err(another_map());
        } else if record.profile_count != self.planning.profiles.len() as u64 {
            return Err(refusal("it was taken with another number of profiles"));
        }
        let mut restored = self.emptied();
        match working {
            Some(working) => working::load(&mut restored, &working.state)?,
            None => rebuild::rebuild(&mut restored, &record)?,
        }
        if !working::is_sound(&restored) {
            return Err(rebuild::unsound());
        }
        *self = restored;
        Ok(())
    }
}

#[cfg(test)]
mod tests;
