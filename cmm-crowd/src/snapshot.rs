//! A crowd's whole state as bytes. docs/format.md describes the envelope.

use std::collections::{BTreeSet, VecDeque};

use cmm_map::CorridorMap;
use cmm_map::internal::HalfId;
use cmm_query::Query;
use cmm_query::internal::Run;
use rand_pcg::Pcg64Mcg;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::columns::Row;
use crate::crowd::Crowd;
use crate::error::CrowdError;
use crate::flight::Flights;
use crate::groups::Groups;
use crate::options::CrowdOptions;
use crate::planning::Congestion;
use crate::roster::{Slot, VACANT};

const MAGIC: &[u8; 8] = b"\x89CMC\r\n\x1a\n";
const VERSION: u32 = 1;

/// The magic, the version, the value, and a checksum of all three.
pub fn seal(magic: &[u8; 8], version: u32, value: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_extend(value, [&magic[..], &version.to_le_bytes()].concat())
        .expect("the state has no map of unknown length");
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The value that [`seal`] was given.
pub fn unseal<T: DeserializeOwned>(magic: &[u8; 8], version: u32, bytes: &[u8]) -> Result<T, CrowdError> {
    let fail = |cause: &str| CrowdError::BadSnapshot(cause.into());
    let rest = bytes.strip_prefix(magic).ok_or_else(|| fail("it is not a snapshot of this kind"))?;
    let parts =
        rest.split_first_chunk().and_then(|(found, rest)| Some((u32::from_le_bytes(*found), rest.split_last_chunk()?)));
    let is_whole =
        |parts: &(u32, (&[u8], &[u8; 4]))| crc32fast::hash(&bytes[..bytes.len() - 4]).to_le_bytes() == *parts.1.1;
    match parts.filter(is_whole).ok_or_else(|| fail("it is damaged or cut short"))? {
        (found, _) if found != version => {
            Err(fail(&format!("it has format version {found}, and this release reads {version}")))
        }
        (_, (payload, _)) => postcard::from_bytes(payload).map_err(|error| fail(&format!("it is malformed: {error}"))),
    }
}

#[derive(Serialize, Deserialize)]
struct State<Slots, Groups, Flights> {
    /// The checksum of the map's file.
    map: u32,
    options: CrowdOptions,
    profile_count: usize,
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

fn fingerprint(map: &CorridorMap) -> u32 {
    // A checksum of bytes that end in their own checksums would not depend on them.
    let bytes = map.to_bytes();
    crc32fast::hash(&bytes.iter().rev().copied().collect::<Vec<u8>>())
}

impl Crowd {
    /// Everything that the crowd's future depends on, except its map and its profiles.
    pub fn snapshot(&self) -> Vec<u8> {
        let state = State {
            map: fingerprint(&self.map),
            options: self.options.clone(),
            profile_count: self.planning.profiles.len(),
            clock: self.clock,
            random: self.random.clone(),
            doors: self.doors.is_open.clone(),
            rows: (0..self.len()).map(|index| self.columns.row(index)).collect(),
            slots: &self.roster.slots,
            vacant: self.roster.vacant.clone(),
            queue: self.planning.queue.clone(),
            watched: self.watched.clone(),
            congestion: self.planning.congestion.clone(),
            groups: &self.groups,
            flights: &self.flights,
        };
        seal(MAGIC, VERSION, &state)
    }

    /// Replaces the crowd's state with a snapshot's, from which it goes on to the same bytes. The
    /// crowd must be on the same map, with the same profiles added. It keeps its threads and kernel.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), CrowdError> {
        let state: State<Vec<Slot>, Groups, Flights> = unseal(MAGIC, VERSION, snapshot)?;
        state.check(&self.map, &self.planning.profiles).map_err(|cause| CrowdError::BadSnapshot(cause.into()))?;
        self.options = CrowdOptions { threads: self.options.threads, kernel: self.options.kernel, ..state.options };
        (self.clock, self.random, self.watched) = (state.clock, state.random, state.watched);
        (self.planning.queue, self.planning.congestion) = (state.queue, state.congestion);
        (self.groups, self.flights) = (state.groups, state.flights);
        self.doors.reset(&self.map, state.doors);
        (self.roster.indices, self.roster.slots, self.roster.vacant) =
            (vec![VACANT; state.slots.len()], state.slots, state.vacant);
        self.columns = Default::default();
        for (index, row) in state.rows.into_iter().enumerate() {
            self.roster.set_index(row.bodies.slot, index);
            self.columns.push(row);
        }
        self.events.clear();
        Ok(())
    }
}

impl State<Vec<Slot>, Groups, Flights> {
    fn check(&self, map: &CorridorMap, profiles: &[Query]) -> Result<(), &'static str> {
        if self.map != fingerprint(map) {
            return Err("it was taken on another map");
        } else if self.profile_count != profiles.len() {
            return Err("it was taken with another number of profiles");
        }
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
        let mut used: Vec<u32> =
            self.rows.iter().map(|row| row.bodies.slot).chain(self.vacant.iter().copied()).collect();
        used.sort_unstable();
        let is_sound = self.options.check().is_ok()
            && used.into_iter().eq(0..self.slots.len() as u32)
            && self.queue.iter().chain(&self.watched).all(|&slot| (slot as usize) < self.slots.len())
            && self.doors.len() == map.doors().len()
            && [0, map.skeleton().core.len() + 1].contains(&self.congestion.delays.len())
            && self.slots.iter().all(is_slot)
            && self.groups.fit(map, &self.rows)
            && self.flights.are_sound()
            && self.rows.iter().all(is_row);
        if is_sound { Ok(()) } else { Err("its contents do not fit together") }
    }
}
