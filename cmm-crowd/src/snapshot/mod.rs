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

use cmm_query::Planner;

use crate::api::error::CrowdError;
use crate::flight::Flights;
use crate::groups::Groups;
use crate::routing::{Repairs, StoredRepairs};
use crate::world::World;
use envelope::{decode, refusal, seal, unseal};
use stored::{v1, v2, v3};

const MAGIC: &[u8; 8] = b"\x89CMC\r\n\x1a\n";
const VERSION: u32 = 3;

/// A planner, and how it came to be as it is.
pub struct Tables(pub(crate) (Planner, Repairs));

/// What the caller knows of a snapshot's map, beyond what the snapshot says.
#[derive(Clone, Copy, Default)]
pub struct Provenance<'a> {
    /// The crowd's map is a bake of the snapshot's level, however much their walls differ.
    pub is_same_level: bool,
    /// The agents' heights, by their indices.
    pub heights: &'a [Option<f64>],
    /// The crowd's tables, if the snapshot has left their making to the caller.
    pub tables: Option<&'a Tables>,
}

/// All that a snapshot replaces.
pub struct Restored {
    pub world: World,
    pub groups: Groups,
    pub flights: Flights,
}

pub fn take(world: &World, groups: &Groups, flights: &Flights, repairs: Option<StoredRepairs>) -> Vec<u8> {
    let (record, working) = (record::record(world, groups, flights), working::save(world, groups, flights, repairs));
    let base = v2::Snapshot { walls: map_identity::walls_of(&world.map), record, working };
    seal(MAGIC, VERSION, &v3::Snapshot { base, additions: record::additions(world) })
}

/// On the map and with the profiles of `world`.
pub fn open(world: &World, snapshot: &[u8], provenance: Provenance) -> Result<Restored, CrowdError> {
    let another_map = || refusal("it was taken on another map");
    let mut additions = v3::Additions::default();
    let (record, working) = match unseal(MAGIC, VERSION, snapshot)? {
        (1, payload) => {
            let old: v1::Snapshot = decode(payload)?;
            let heights =
                map_identity::heights_in(&old, world.map.in_order(), provenance.heights).ok_or_else(another_map)?;
            (old.migrate(&heights).ok_or_else(rebuild::unsound)?, None)
        }
        (version, payload) => {
            let stored = match version {
                2 => v3::Snapshot { base: decode(payload)?, additions },
                _ => decode(payload)?,
            };
            let v2::Snapshot { walls, record, working } = stored.base;
            additions = stored.additions;
            let is_same_bake = working.map_checksum == map_identity::checksum(&world.map);
            if !(is_same_bake || provenance.is_same_level || map_identity::has_walls(&world.map, &walls)) {
                return Err(another_map());
            }
            (record, (is_same_bake && working.revision == working::REVISION).then_some(working))
        }
    };
    if record.doors.len() != world.map.doors().len() {
        return Err(another_map());
    } else if record.profile_count != world.planning.profiles.len() as u64 {
        return Err(refusal("it was taken with another number of profiles"));
    }
    let restored = match working {
        Some(working) => working::load(world, &working.state, provenance.tables.map(|tables| &tables.0))?,
        None => rebuild::rebuild(world, &record, &additions)?,
    };
    if working::is_sound(&restored) { Ok(restored) } else { Err(rebuild::unsound()) }
}

#[cfg(test)]
mod tests;
