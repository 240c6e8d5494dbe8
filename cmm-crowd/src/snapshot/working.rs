//! The live structs as they are, for going on to the same bytes.

use std::collections::{BTreeMap, BTreeSet};

use cmm_query::Planner;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use super::Restored;
use super::envelope::{decode, encode};
use super::map_identity::checksum;
use super::rebuild::unsound;
use super::stored::v2;
use crate::api::error::CrowdError;
use crate::api::options::CrowdOptions;
use crate::flight::Flights;
use crate::groups::Groups;
use crate::routing::blockade::{Blockade, Post};
use crate::routing::{Congestion, Repairs, Requests, StoredRepairs};
use crate::store::columns::Row;
use crate::store::control::{Controls, Spot};
use crate::store::focus::Focus;
use crate::store::neighbours::NeighbourGrid;
use crate::store::roster::{Slot, VACANT};
use crate::world::World;

/// Raise this when a live struct changes its layout or its meaning. Snapshots of another revision
/// are rebuilt from their records.
pub const REVISION: u32 = 4;

#[derive(Serialize, Deserialize)]
struct State<Slots, Groups, Flights> {
    repairs: Option<StoredRepairs>,
    options: CrowdOptions,
    clock: f64,
    random: Pcg64Mcg,
    doors: Vec<bool>,
    rows: Vec<Row>,
    slots: Slots,
    vacant: Vec<u32>,
    grid: NeighbourGrid,
    focus: Focus,
    requests: Requests,
    watched: BTreeSet<u32>,
    congestion: Congestion,
    controls: Controls,
    /// The held agents as planning knows them, and whether they have changed since.
    posts: (Vec<Post>, bool),
    spots: BTreeMap<[u32; 2], Spot>,
    link_capacities: BTreeMap<String, u32>,
    groups: Groups,
    flights: Flights,
}

/// Without the `repairs`, the tables must be made again in some other way.
pub fn save(world: &World, groups: &Groups, flights: &Flights, repairs: Option<StoredRepairs>) -> v2::Working {
    let state = State {
        repairs,
        controls: world.controls.clone(),
        posts: (world.planning.blockade.posts.clone(), world.is_blockade_stale),
        spots: world.spots.clone(),
        link_capacities: world.link_capacities.clone(),
        options: world.options.clone(),
        clock: world.clock,
        random: world.random.clone(),
        doors: world.doors.is_open.clone(),
        rows: (0..world.columns.len()).map(|index| world.columns.row(index)).collect(),
        slots: &world.roster.slots,
        vacant: world.roster.vacant.clone(),
        grid: world.grid.clone(),
        focus: world.focus.clone(),
        requests: world.planning.requests.clone(),
        watched: world.watched.clone(),
        congestion: world.planning.congestion.clone(),
        groups,
        flights,
    };
    v2::Working { revision: REVISION, map_checksum: checksum(&world.map), state: encode(&state, Vec::new()) }
}

/// On the map and with the profiles of `old`.
pub fn load(old: &World, state: &[u8], tables: Option<&(Planner, Repairs)>) -> Result<Restored, CrowdError> {
    let state: State<Vec<Slot>, Groups, Flights> = decode(state)?;
    let mut world = match tables {
        Some(tables) => old.emptied_with(tables.clone()),
        None => old.emptied(state.repairs.as_ref()).ok_or_else(unsound)?,
    };
    let mut used = Vec::from_iter(state.rows.iter().map(|row| row.bodies.slot).chain(state.vacant.iter().copied()));
    used.sort_unstable();
    if !used.into_iter().eq(0..state.slots.len() as u32) || state.doors.len() != world.map.doors().len() {
        return Err(unsound());
    }
    world.options = CrowdOptions { threads: world.options.threads, kernel: world.options.kernel, ..state.options };
    (world.clock, world.random, world.watched) = (state.clock, state.random, state.watched);
    (world.grid, world.focus) = (state.grid, state.focus);
    (world.planning.requests, world.planning.congestion) = (state.requests, state.congestion);
    (world.controls, world.spots, world.link_capacities) = (state.controls, state.spots, state.link_capacities);
    (world.planning.blockade, world.is_blockade_stale) = (Blockade::of(state.posts.0), state.posts.1);
    world.reset_doors(state.doors);
    world.roster.indices = vec![VACANT; state.slots.len()];
    (world.roster.slots, world.roster.vacant) = (state.slots, state.vacant);
    for (index, row) in state.rows.into_iter().enumerate() {
        world.roster.set_index(row.bodies.slot, index);
        world.columns.push(row);
    }
    Ok(Restored { world, groups: state.groups, flights: state.flights })
}

/// Whether every index in a restored crowd is in range, and every body is on the map.
pub fn is_sound(Restored { world, groups, flights }: &Restored) -> bool {
    let (map, slots) = (&world.map, &world.roster.slots);
    let is_slot = |slot: &Slot| slot.crossing.as_ref().is_none_or(|own| (own.link as usize) < map.links().len());
    let is_row = |row: &Row| {
        map.locate(row.positions).is_some()
            && row.velocities.is_finite()
            && (0.009..=1000.0).contains(&row.bodies.radius)
            && (0.0..=1.0).contains(&row.bodies.urgency)
            && map.axis().is_live(row.walls.half.cell())
    };
    let rows = Vec::from_iter((0..world.columns.len()).map(|index| world.columns.row(index)));
    world.options.check().is_ok()
        && world
            .planning
            .requests
            .slots()
            .chain(world.watched.iter().copied())
            .all(|slot| (slot as usize) < slots.len())
        && world.controls.iter().all(|(&slot, control)| world.roster.index(slot).is_some() && control.knock.is_finite())
        && world.grid.fits(rows.len())
        && slots.iter().all(is_slot)
        && groups.fit(map, &rows)
        && flights.are_sound()
        && rows.iter().all(is_row)
}
