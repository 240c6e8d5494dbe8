//! The live structs as they are, for going on to the same bytes.

use std::collections::{BTreeSet, VecDeque};

use cmm_map::internal::HalfId;
use cmm_query::internal::Run;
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
use crate::routing::Congestion;
use crate::store::columns::Row;
use crate::store::roster::{Slot, VACANT};
use crate::world::World;

/// Raise this when a live struct changes its layout or its meaning. Snapshots of another revision
/// are rebuilt from their records.
pub const REVISION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct State<Slots, Groups, Flights> {
    options: CrowdOptions,
    clock: f64,
    random: Pcg64Mcg,
    doors: Vec<bool>,
    rows: Vec<Row>,
    slots: Slots,
    vacant: Vec<u32>,
    queue: VecDeque<u32>,
    watched: BTreeSet<u32>,
    congestion: Congestion,
    groups: Groups,
    flights: Flights,
}

pub fn save(world: &World, groups: &Groups, flights: &Flights) -> v2::Working {
    let state = State {
        options: world.options.clone(),
        clock: world.clock,
        random: world.random.clone(),
        doors: world.doors.is_open.clone(),
        rows: (0..world.columns.len()).map(|index| world.columns.row(index)).collect(),
        slots: &world.roster.slots,
        vacant: world.roster.vacant.clone(),
        queue: world.planning.queue.clone(),
        watched: world.watched.clone(),
        congestion: world.planning.congestion.clone(),
        groups,
        flights,
    };
    v2::Working { revision: REVISION, map_checksum: checksum(&world.map), state: encode(&state, Vec::new()) }
}

/// Fills an empty crowd.
pub fn load(Restored { world, groups, flights }: &mut Restored, state: &[u8]) -> Result<(), CrowdError> {
    let state: State<Vec<Slot>, Groups, Flights> = decode(state)?;
    let mut used = Vec::from_iter(state.rows.iter().map(|row| row.bodies.slot).chain(state.vacant.iter().copied()));
    used.sort_unstable();
    if !used.into_iter().eq(0..state.slots.len() as u32) || state.doors.len() != world.map.doors().len() {
        return Err(unsound());
    }
    world.options = CrowdOptions { threads: world.options.threads, kernel: world.options.kernel, ..state.options };
    (world.clock, world.random, world.watched) = (state.clock, state.random, state.watched);
    (world.planning.queue, world.planning.congestion) = (state.queue, state.congestion);
    (*groups, *flights) = (state.groups, state.flights);
    world.doors.reset(&world.map, state.doors);
    world.roster.indices = vec![VACANT; state.slots.len()];
    (world.roster.slots, world.roster.vacant) = (state.slots, state.vacant);
    for (index, row) in state.rows.into_iter().enumerate() {
        world.roster.set_index(row.bodies.slot, index);
        world.columns.push(row);
    }
    Ok(())
}

/// Whether every index in a restored crowd is in range, and every body is on the map.
pub fn is_sound(Restored { world, groups, flights }: &Restored) -> bool {
    let (map, slots) = (&world.map, &world.roster.slots);
    let is_run = |first: HalfId, last: HalfId| {
        (first.0.max(last.0) as usize) < map.axis().halves.len() && first.is_along() == last.is_along()
    };
    let is_way = |runs: &[Run], link: Option<(u32, _)>| {
        runs.iter().all(|run| is_run(run.first, run.last))
            && link.is_none_or(|link| (link.0 as usize) < map.links().len())
    };
    let is_slot = |slot: &Slot| {
        let cursor = slot.guide().cursor;
        is_way(&slot.runs, slot.link())
            && is_run(cursor.half, cursor.run_end)
            && slot.later_legs().iter().all(|leg| !leg.route.runs.is_empty() && is_way(&leg.route.runs, leg.link))
    };
    let is_row = |row: &Row| {
        map.locate(row.positions).is_some()
            && row.velocities.is_finite()
            && (0.009..=1000.0).contains(&row.bodies.radius)
            && is_run(row.walls.half, row.walls.half)
    };
    let rows = Vec::from_iter((0..world.columns.len()).map(|index| world.columns.row(index)));
    world.options.check().is_ok()
        && world.planning.queue.iter().chain(&world.watched).all(|&slot| (slot as usize) < slots.len())
        && [0, map.skeleton().core.len() + 1].contains(&world.planning.congestion.delays.len())
        && slots.iter().all(is_slot)
        && groups.fit(map, &rows)
        && flights.are_sound()
        && rows.iter().all(is_row)
}
