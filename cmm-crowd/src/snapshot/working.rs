//! The live structs as they are, for going on to the same bytes.

use std::collections::{BTreeSet, VecDeque};

use cmm_map::internal::HalfId;
use cmm_query::internal::Run;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use super::envelope::{decode, encode};
use super::map_identity::checksum;
use super::rebuild::unsound;
use super::stored::v2;
use crate::api::error::CrowdError;
use crate::api::options::CrowdOptions;
use crate::crowd::Crowd;
use crate::flight::Flights;
use crate::groups::Groups;
use crate::routing::Congestion;
use crate::store::columns::Row;
use crate::store::roster::{Slot, VACANT};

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

pub fn save(crowd: &Crowd) -> v2::Working {
    let state = State {
        options: crowd.options.clone(),
        clock: crowd.clock,
        random: crowd.random.clone(),
        doors: crowd.doors.is_open.clone(),
        rows: (0..crowd.len()).map(|index| crowd.columns.row(index)).collect(),
        slots: &crowd.roster.slots,
        vacant: crowd.roster.vacant.clone(),
        queue: crowd.planning.queue.clone(),
        watched: crowd.watched.clone(),
        congestion: crowd.planning.congestion.clone(),
        groups: &crowd.groups,
        flights: &crowd.flights,
    };
    v2::Working { revision: REVISION, map_checksum: checksum(&crowd.map), state: encode(&state, Vec::new()) }
}

/// Fills an empty crowd.
pub fn load(crowd: &mut Crowd, state: &[u8]) -> Result<(), CrowdError> {
    let state: State<Vec<Slot>, Groups, Flights> = decode(state)?;
    let mut used = Vec::from_iter(state.rows.iter().map(|row| row.bodies.slot).chain(state.vacant.iter().copied()));
    used.sort_unstable();
    if !used.into_iter().eq(0..state.slots.len() as u32) || state.doors.len() != crowd.map.doors().len() {
        return Err(unsound());
    }
    crowd.options = CrowdOptions { threads: crowd.options.threads, kernel: crowd.options.kernel, ..state.options };
    (crowd.clock, crowd.random, crowd.watched) = (state.clock, state.random, state.watched);
    (crowd.planning.queue, crowd.planning.congestion) = (state.queue, state.congestion);
    (crowd.groups, crowd.flights) = (state.groups, state.flights);
    crowd.doors.reset(&crowd.map, state.doors);
    crowd.roster.indices = vec![VACANT; state.slots.len()];
    (crowd.roster.slots, crowd.roster.vacant) = (state.slots, state.vacant);
    for (index, row) in state.rows.into_iter().enumerate() {
        crowd.roster.set_index(row.bodies.slot, index);
        crowd.columns.push(row);
    }
    Ok(())
}

/// Whether every index in a restored crowd is in range, and every body is on the map.
pub fn is_sound(crowd: &Crowd) -> bool {
    let (map, slots) = (&crowd.map, &crowd.roster.slots);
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
    let rows = Vec::from_iter((0..crowd.len()).map(|index| crowd.columns.row(index)));
    crowd.options.check().is_ok()
        && crowd.planning.queue.iter().chain(&crowd.watched).all(|&slot| (slot as usize) < slots.len())
        && [0, map.skeleton().core.len() + 1].contains(&crowd.planning.congestion.delays.len())
        && slots.iter().all(is_slot)
        && crowd.groups.fit(map, &rows)
        && crowd.flights.are_sound()
        && rows.iter().all(is_row)
}
