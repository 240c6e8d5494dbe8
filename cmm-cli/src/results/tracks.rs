//! Each person's track as a line of few points, written as the person leaves.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use cmm_map::Position;
use cmm_study::{PersonRecord, Simulation, TrajectoryRow};
use glam::DVec3;
use serde_json::json;

use super::gis::Features;
use super::tables::to_digits;

/// In metres: how far from its line a person may have been.
const TOLERANCE: f64 = 0.25;
/// A longer track is written in parts, which keeps the memory flat.
const MOST_POINTS: usize = 200;
/// So many samples in a row may be left out.
const MOST_SKIPPED: usize = 24;

#[derive(Default)]
struct Track {
    /// Each with its time.
    kept: Vec<(DVec3, f64)>,
    /// The samples since the last that was kept.
    recent: Vec<(DVec3, f64)>,
    parts_written: u32,
}

pub struct Tracks {
    features: Features,
    tracks: BTreeMap<u64, Track>,
    has_heights: bool,
}

impl Track {
    fn add(&mut self, point: DVec3, time: f64) {
        let Some(&(anchor, _)) = self.kept.last() else { return self.kept.push((point, time)) };
        let last = self.recent.last().map_or(anchor, |last| last.0);
        if last.distance(point) < TOLERANCE {
            return;
        }
        let strays = |&(other, _): &(DVec3, f64)| {
            let along = (other - anchor).dot(point - anchor) / anchor.distance_squared(point).max(f64::MIN_POSITIVE);
            other.distance(anchor.lerp(point, along.clamp(0.0, 1.0))) > TOLERANCE
        };
        if self.recent.len() >= MOST_SKIPPED || self.recent.iter().any(strays) {
            self.kept.extend(self.recent.last());
            self.recent.clear();
        }
        self.recent.push((point, time));
    }
}

impl Tracks {
    pub fn create(path: &Path, simulation: &Simulation) -> io::Result<Self> {
        let scenario = simulation.scenario();
        let has_heights = !scenario.map().layers().is_empty() || scenario.has_flights();
        Ok(Self { features: Features::create(path, scenario.map())?, tracks: BTreeMap::new(), has_heights })
    }

    pub fn sample(&mut self, simulation: &Simulation) -> io::Result<()> {
        let mut are_any_long = false;
        for TrajectoryRow { id, position, height, .. } in simulation.trajectory_rows() {
            let track = self.tracks.entry(id).or_default();
            track.add(position.extend(height), simulation.time());
            are_any_long |= track.kept.len() >= MOST_POINTS;
        }
        if are_any_long { self.write_present(simulation, MOST_POINTS / 2) } else { Ok(()) }
    }

    pub fn add_departures(&mut self, simulation: &Simulation) -> io::Result<()> {
        for person in simulation.departures() {
            if let Some(mut track) = self.tracks.remove(&person.id) {
                track.kept.extend(track.recent.last());
                track.kept.push((person.place.extend(person.place.height().unwrap_or(0.0)), simulation.time()));
                self.write(person.id, &track, Some(person))?;
            }
        }
        Ok(())
    }

    /// Writes the tracks that have at least so many points, and starts their next parts.
    fn write_present(&mut self, simulation: &Simulation, points: usize) -> io::Result<()> {
        let flyers = Vec::from_iter(self.tracks.range(TrajectoryRow::FIRST_FLYER..).map(|entry| (*entry.0, None)));
        for (id, person) in simulation.people().map(|person| (person.id, Some(person))).chain(flyers) {
            let Some(track) = self.tracks.get_mut(&id).filter(|track| track.kept.len() >= points) else { continue };
            track.kept.extend(track.recent.last());
            let next = Track {
                kept: Vec::from_iter(track.kept.last().copied()),
                recent: Vec::new(),
                parts_written: track.parts_written + 1,
            };
            let written = std::mem::replace(track, next);
            self.write(id, &written, person)?;
        }
        Ok(())
    }

    fn write(&mut self, id: u64, track: &Track, person: Option<PersonRecord>) -> io::Result<()> {
        // A line needs two points, even for one who never moved.
        let points = || track.kept.iter().cycle().take(track.kept.len().max(2));
        let time = |time: Option<f64>| time.map(|time| to_digits(time, 4));
        let properties = json!({
            "id": id, "part": track.parts_written, "population": person.map(|person| person.population),
            "start": time(person.and_then(|person| person.start)), "end": time(person.and_then(|person| person.end)),
            "exit": person.and_then(|person| person.exit), "times": Vec::from_iter(points().map(|point| to_digits(point.1, 4))),
        });
        let position =
            |&(point, _): &(DVec3, f64)| Position::new(point.truncate(), self.has_heights.then_some(point.z));
        self.features.add_line(Vec::from_iter(points().map(position)), properties)
    }

    pub fn finish(mut self, simulation: &Simulation) -> io::Result<()> {
        self.sample(simulation)?;
        self.write_present(simulation, 0)?;
        self.features.finish()
    }
}
