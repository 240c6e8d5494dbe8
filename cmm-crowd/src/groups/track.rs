//! The middle line of a group's corridor, sampled where the group is.

use std::collections::VecDeque;

use cmm_map::internal::HalfId;
use cmm_map::{CorridorMap, Location, Position};
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::routing::boxes::passes;

/// In metres, between samples.
pub const SPACING: f32 = 0.5;
/// The direction at a sample is that of the chord from this many metres before it to as many after, or from half the
/// width of a formation, which cannot turn on the spot.
const SMOOTHING: f64 = 1.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Sample {
    pub point: DVec2,
    height: Option<f32>,
    pub way: Vec2,
    pub clearance: f32,
    /// Of the corridor from its start to here, cut to the group's width.
    pub area: f32,
}

impl Sample {
    #[inline]
    pub fn place(&self) -> Position {
        Position::new(self.point, self.height.map(f64::from))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Track {
    pub points: Vec<DVec2>,
    /// The distance along it of each point.
    marks: Vec<f64>,
    pub half_width: f32,
    /// It is a formation's.
    is_stiff: bool,
    /// The number of the first sample that is kept. There is always one.
    first: u32,
    samples: VecDeque<Sample>,
    hint: HalfId,
}

impl Track {
    /// A bend is looked for over so many samples.
    pub const BEND_SAMPLES: u32 = 7;

    /// `way` is its direction if it has no length.
    pub fn new(
        map: &CorridorMap,
        start: &Location,
        points: Vec<DVec2>,
        (half_width, is_stiff): (f32, bool),
        way: Vec2,
    ) -> Self {
        let steps = points.windows(2).map(|pair| pair[0].distance(pair[1]));
        let marks =
            [0.0].into_iter().chain(steps).scan(0.0, |sum, step| Some(*sum + step).inspect(|&next| *sum = next));
        let mut track = Self {
            marks: marks.collect(),
            points,
            half_width,
            is_stiff,
            first: 0,
            samples: VecDeque::new(),
            hint: start.half(),
        };
        track.push_sample(map, way);
        track
    }

    pub fn length(&self) -> f32 {
        self.marks[self.marks.len() - 1] as f32
    }

    pub fn end(&self) -> DVec2 {
        self.points[self.points.len() - 1]
    }

    /// The direction in which it ends.
    pub fn last_way(&self) -> Vec2 {
        let before = self.point_at(f64::from(self.length()) - 2.0 * SMOOTHING.max(self.half_width.into()));
        (self.end() - before).as_vec2().normalize_or(self.sample(self.last()).way)
    }

    fn point_at(&self, along: f64) -> DVec2 {
        let index = self.marks.partition_point(|&mark| mark <= along).max(1) - 1;
        let next = self.points.get(index + 1).unwrap_or(&self.points[index]);
        self.points[index].move_towards(*next, (along - self.marks[index]).max(0.0))
    }

    fn push_sample(&mut self, map: &CorridorMap, way: Vec2) {
        let along = f64::from(self.first + self.samples.len() as u32) * f64::from(SPACING);
        let point = self.point_at(along);
        let span = if self.is_stiff { SMOOTHING.max(self.half_width.into()) } else { SMOOTHING };
        let way = (self.point_at(along + span) - self.point_at(along - span)).as_vec2().normalize_or(way);
        let location = map.locate_near(self.hint, point);
        let clearance = location.map_or(0.0, |here| here.clearance() as f32);
        self.hint = location.map_or(self.hint, |here| here.half());
        let area = self.samples.back().map_or(0.0, |last| last.area + 2.0 * self.room(last) * SPACING);
        let height = map.position_at(self.hint, point).height().map(|height| height as f32);
        self.samples.push_back(Sample { point, height, way, clearance, area });
    }

    /// Keeps the samples from one distance along it to another.
    pub fn cover(&mut self, map: &CorridorMap, [from, to]: [f32; 2]) {
        while self.last() as f32 * SPACING < to.min(self.length()) {
            self.push_sample(map, self.sample(self.last()).way);
        }
        while self.samples.len() > 1 && (self.first + 1) as f32 * SPACING < from {
            self.samples.pop_front();
            self.first += 1;
        }
    }

    pub fn last(&self) -> u32 {
        self.first + self.samples.len() as u32 - 1
    }

    /// The nearest number that is kept.
    #[inline]
    pub fn kept(&self, number: u32) -> u32 {
        number.clamp(self.first, self.last())
    }

    #[inline]
    pub fn sample(&self, number: u32) -> &Sample {
        &self.samples[(self.kept(number) - self.first) as usize]
    }

    #[inline]
    pub fn number_at(&self, along: f32) -> u32 {
        self.kept((along * (1.0 / SPACING) + 0.5) as u32)
    }

    /// The distance along it of a sample that is kept.
    #[inline]
    pub fn along(&self, number: u32) -> f32 {
        (number as f32 * SPACING).min(self.length())
    }

    /// The sine of the turn to the left that follows a sample, and ±1 beyond a right angle.
    #[inline]
    pub fn bend_after(&self, number: u32) -> f32 {
        let (before, after) = (self.sample(number.saturating_sub(1)).way, self.sample(number + Self::BEND_SAMPLES).way);
        if before.dot(after) > 0.0 { before.perp_dot(after) } else { before.perp_dot(after).signum() }
    }

    /// How far to either side the group may go.
    #[inline]
    pub fn room(&self, sample: &Sample) -> f32 {
        sample.clearance.min(self.half_width)
    }

    pub fn least_room(&self, [from, to]: [f32; 2]) -> f32 {
        (self.number_at(from)..=self.number_at(to))
            .map(|number| self.room(self.sample(number)))
            .fold(self.half_width, f32::min)
    }

    #[inline]
    pub fn area_at(&self, along: f32) -> f32 {
        let number = self.number_at(along);
        let sample = self.sample(number);
        sample.area + 2.0 * self.room(sample) * (along - self.along(number))
    }

    /// The point so far along it and to its left, moved to where a body of `radius` fits.
    #[inline]
    pub fn place(&self, along: f32, aside: f32, radius: f32) -> DVec2 {
        let number = self.number_at(along);
        let sample = self.sample(number);
        let offset = sample.way * (along - self.along(number)) + sample.way.perp() * aside;
        sample.point + offset.clamp_length_max((sample.clearance - radius).max(0.0)).as_dvec2()
    }

    /// Forgets the cell that it was in, and says whether a change comes near what is left of it.
    pub fn move_to(&mut self, changes: Option<&[[DVec2; 2]]>) -> bool {
        self.hint = HalfId::default();
        changes.is_none_or(|changes| self.passes(changes))
    }

    /// Whether what is left of it comes near one of some boxes.
    pub fn passes(&self, boxes: &[[DVec2; 2]]) -> bool {
        let first = self.marks.partition_point(|&mark| mark <= f64::from(self.first as f32 * SPACING)).max(1) - 1;
        let (rest, margin) = (&self.points[first..], f64::from(self.half_width + SPACING));
        let lines = || rest.iter().zip(rest.iter().skip(1).chain(rest.last())).map(|(&from, &to)| [from, to]);
        boxes.iter().any(|&bounds| lines().any(|line| passes(line, bounds, margin)))
    }

    /// Its points beyond a distance along it.
    pub fn points_after(&self, along: f32) -> &[DVec2] {
        &self.points[self.marks.partition_point(|&mark| mark <= along.into()).min(self.points.len() - 1)..]
    }

    pub fn is_sound(&self, map: &CorridorMap) -> bool {
        !self.samples.is_empty()
            && !self.points.is_empty()
            && self.points.len() == self.marks.len()
            && self.first < 1 << 30
            && self.length() < 1e8
            && (self.hint.0 as usize) < map.axis().halves.len()
    }
}
