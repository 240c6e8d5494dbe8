//! Each person's track as a line of few points, written as the person leaves.

use std::io;
use std::path::Path;

use cmm_crowd::internal::Glance;
use cmm_map::Position;
use cmm_study::{PersonRecord, Simulation, TrajectoryRow};
use glam::DVec3;
use serde::Serialize;

use super::gis::Features;
use super::simplification::{Segment, TOLERANCE};
use super::tables::to_digits;

/// A longer track is written in parts, which keeps the memory flat.
const MOST_POINTS: usize = 200;
/// In seconds. A stop of this length has a point for its beginning and one for its end.
const LEAST_STOP: f64 = 4.0;

#[derive(Clone, Copy)]
struct Fix {
    point: DVec3,
    time: f64,
}

struct Track {
    kept: Vec<Fix>,
    last: Fix,
    /// Until this time it was still near `last`.
    stayed_until: f64,
    /// From the last that was kept to `last`, if those differ.
    segment: Option<Segment>,
    parts_written: u32,
}

#[derive(Serialize)]
struct Properties<'a> {
    id: u64,
    part: u32,
    population: Option<&'a str>,
    start: Option<f64>,
    end: Option<f64>,
    exit: Option<&'a str>,
    times: Vec<f64>,
}

pub struct Tracks {
    features: Features,
    /// By index in the crowd.
    walkers: Vec<Option<Track>>,
    flyers: Vec<Track>,
    has_heights: bool,
}

impl Fix {
    fn new(place: Position, time: f64) -> Self {
        Self { point: place.extend(place.height().unwrap_or(0.0)), time }
    }
}

impl Track {
    fn new(first: Fix) -> Self {
        Self { kept: vec![first], last: first, stayed_until: first.time, segment: None, parts_written: 0 }
    }

    fn add(&mut self, fix: Fix) {
        if self.last.point.distance_squared(fix.point) < TOLERANCE * TOLERANCE {
            self.stayed_until = fix.time;
            return;
        }
        self.end_stop();
        if !self.segment.as_mut().is_some_and(|segment| segment.extend_to(fix.point)) {
            self.end_segment();
            self.segment = Some(Segment::new(self.last.point, fix.point));
        }
        (self.last, self.stayed_until) = (fix, fix.time);
    }

    fn end_stop(&mut self) {
        if self.stayed_until - self.last.time >= LEAST_STOP {
            self.end_segment();
            self.last.time = self.stayed_until;
            self.kept.push(self.last);
        }
    }

    fn end_segment(&mut self) {
        if self.segment.take().is_some() {
            self.kept.push(self.last);
        }
    }

    /// If it has at least so many points, returns it and starts its next part.
    fn split(&mut self, points: usize) -> Option<Self> {
        (self.kept.len() >= points).then(|| {
            self.end_stop();
            self.end_segment();
            std::mem::replace(self, Self { parts_written: self.parts_written + 1, ..Self::new(self.last) })
        })
    }
}

impl Tracks {
    pub fn create(path: &Path, simulation: &Simulation) -> io::Result<Self> {
        let scenario = simulation.scenario();
        let has_heights = !scenario.map().layers().is_empty() || scenario.has_flights();
        Ok(Self {
            features: Features::create(path, scenario.map())?,
            walkers: Vec::new(),
            flyers: Vec::new(),
            has_heights,
        })
    }

    pub fn sample(&mut self, simulation: &Simulation) -> io::Result<()> {
        let (crowd, time) = (simulation.crowd(), simulation.time());
        self.walkers.resize_with(crowd.index_limit().max(self.walkers.len()), || None);
        let long_tracks = crowd.update_by_index(&mut self.walkers, Glance::place, |_, place, track, long_tracks| {
            let fix = Fix::new(place, time);
            let track = track.get_or_insert_with(|| Track::new(fix));
            track.add(fix);
            long_tracks.extend((track.kept.len() >= MOST_POINTS).then_some(()));
        });
        let mut are_any_long = !long_tracks.is_empty();
        for (index, flyer) in crowd.flights().flat_map(|flight| flight.1).enumerate() {
            let fix = Fix { point: flyer.position, time };
            self.flyers.extend((index == self.flyers.len()).then(|| Track::new(fix)));
            self.flyers[index].add(fix);
            are_any_long |= self.flyers[index].kept.len() >= MOST_POINTS;
        }
        if are_any_long { self.write_present(simulation, MOST_POINTS / 2) } else { Ok(()) }
    }

    /// Call it after each step, before `sample`: another may have taken the index of one who has left.
    pub fn add_departures(&mut self, simulation: &Simulation) -> io::Result<()> {
        for person in simulation.departures() {
            let end = Fix::new(person.place, simulation.time());
            // One who came and went between two samples has no track yet.
            let mut track =
                self.walkers.get_mut(person.index).and_then(Option::take).unwrap_or_else(|| Track::new(end));
            track.end_stop();
            track.end_segment();
            track.kept.push(end);
            self.write(person.id, &track, Some(person))?;
        }
        Ok(())
    }

    /// Writes the tracks that have at least so many points, and starts their next parts.
    fn write_present(&mut self, simulation: &Simulation, points: usize) -> io::Result<()> {
        for person in simulation.people() {
            if let Some(part) = self.walkers[person.index].as_mut().and_then(|track| track.split(points)) {
                self.write(person.id, &part, Some(person))?;
            }
        }
        for (index, id) in (0..self.flyers.len()).zip(TrajectoryRow::FIRST_FLYER..) {
            if let Some(part) = self.flyers[index].split(points) {
                self.write(id, &part, None)?;
            }
        }
        Ok(())
    }

    fn write(&mut self, id: u64, track: &Track, person: Option<PersonRecord>) -> io::Result<()> {
        // A line needs two points, even for one who never moved.
        let fixes = || track.kept.iter().cycle().take(track.kept.len().max(2));
        let rounded = |time: f64| to_digits(time, 4);
        let properties = Properties {
            id,
            part: track.parts_written,
            population: person.map(|person| person.population),
            start: person.and_then(|person| person.start).map(rounded),
            end: person.and_then(|person| person.end).map(rounded),
            exit: person.and_then(|person| person.exit),
            times: fixes().map(|fix| rounded(fix.time)).collect(),
        };
        let has_heights = self.has_heights;
        let positions = fixes().map(|fix| Position::new(fix.point.truncate(), has_heights.then_some(fix.point.z)));
        self.features.add_line(positions, properties)
    }

    pub fn finish(mut self, simulation: &Simulation) -> io::Result<()> {
        self.sample(simulation)?;
        self.write_present(simulation, 0)?;
        self.features.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_keeps_its_beginning_and_its_end() {
        let fix = |time: f64| Fix::new([time.clamp(10.0, 20.0) + time.clamp(50.0, 60.0), 0.0].into(), time);
        let mut track = Track::new(fix(0.0));
        (1..=90).for_each(|time| track.add(fix(time.into())));
        let times = Vec::from_iter(track.split(0).unwrap().kept.iter().map(|fix| fix.time));
        assert_eq!(times, [0.0, 10.0, 20.0, 50.0, 60.0, 90.0]);
    }
}
