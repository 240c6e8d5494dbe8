//! The line on the ground that a queue stands on.

use cmm_crowd::Position;
use cmm_map::CorridorMap;
use glam::DVec2;

use super::facilities::Gate;
use super::meters::Threshold;

/// From the head of a queue to its tail.
pub struct QueueLine {
    points: Vec<DVec2>,
    height: Option<f64>,
    pub length: f64,
}

/// The most open point of a gate's line. Of several alike, it is the nearest to the middle.
pub fn middle_of(gate: &Gate, map: &CorridorMap) -> Option<Position> {
    const SAMPLES: i32 = 50;
    let shares = (0..SAMPLES).flat_map(|step| [step, -step]).map(|step| 0.5 + f64::from(step) / f64::from(2 * SAMPLES));
    let places =
        shares.filter_map(|share| map.locate(Position::new(gate.line[0].lerp(gate.line[1], share), gate.height)));
    let best = places.reduce(|best, place| if place.clearance() > best.clearance() + 1e-3 { place } else { best })?;
    Some(map.position_of(&best))
}

pub fn threshold_of(gate: &Gate, map: &CorridorMap) -> Threshold {
    Threshold { ends: gate.line, height: middle_of(gate, map).and_then(Position::height).or(gate.height) }
}

/// How far a body can go straight from a place, before a wall or one of some lines.
fn free_run(map: &CorridorMap, from: Position, way: DVec2, thresholds: &[Threshold]) -> f64 {
    /// In metres. No thin wall lies between two points that are this far apart and this clear.
    const STEP: f64 = 0.15;
    const STEPS: u32 = 140;
    let at = |step: u32| Position::new(*from + way * STEP * f64::from(step), from.height());
    let is_free = |&step: &u32| {
        map.locate(at(step)).is_some_and(|place| place.clearance() >= STEP)
            && (step == 1 || thresholds.iter().all(|line| line.along(&[at(step - 1), at(step)]).is_none()))
    };
    STEP * (1..=STEPS).take_while(is_free).count() as f64
}

impl QueueLine {
    /// By way of `given`. Without those it runs straight, over most of the free ground in the direction `back`.
    pub fn new(map: &CorridorMap, head: Position, back: DVec2, given: &[DVec2], thresholds: &[Threshold]) -> Self {
        /// The rest is left for people to walk past the tail.
        const SHARE: f64 = 0.7;
        let mut points = vec![*head];
        if given.is_empty() {
            points.push(*head + back * SHARE * free_run(map, head, back, thresholds));
        }
        points.extend(given);
        let length = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        Self { points, height: head.height(), length }
    }

    /// The direction of the longest free run from a place. Of several alike, it is the nearest to straight off the wall.
    pub fn way_back(map: &CorridorMap, head: Position, thresholds: &[Threshold]) -> DVec2 {
        const ENOUGH: f64 = 4.0;
        let off_the_wall = map.locate(head).map_or(DVec2::X, |place| place.wall_normal());
        let ways = [off_the_wall, off_the_wall.perp(), -off_the_wall.perp(), -off_the_wall];
        let run = |way: DVec2| free_run(map, head, way, thresholds).min(ENOUGH);
        ways.into_iter().fold(off_the_wall, |best, way| if run(way) > run(best) { way } else { best })
    }

    pub fn is_straight(&self) -> bool {
        self.points.len() <= 2
    }

    pub fn head(&self) -> Position {
        self.at(0.0)
    }

    /// So far from the head, or at the tail.
    pub fn at(&self, along: f64) -> Position {
        let (mut point, mut rest) = (self.points[0], along);
        for &next in &self.points[1..] {
            let length = point.distance(next);
            point = point.move_towards(next, rest);
            rest = (rest - length).max(0.0);
        }
        Position::new(point, self.height)
    }
}
