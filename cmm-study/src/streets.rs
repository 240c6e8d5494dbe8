//! How many people pass along each street. A street is a short stretch of the medial axis between two walls.

use cmm_crowd::internal::{Glance, are_level};
use cmm_crowd::{AgentId, Crowd, Position};
use cmm_map::internal::HalfId;
use cmm_map::{AxisPoint, CorridorMap};
use cmm_query::internal::crosses;
use glam::DVec2;

use crate::shape::bounds_of;
use crate::squares::BoxGrid;

/// In metres. A longer move between two looks is a ride, and not a walk.
const LONGEST_MOVE: f64 = 4.0;

/// A street, and who has crossed a section at its narrowest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Street {
    /// Along its middle.
    pub line: Vec<DVec2>,
    /// Of each of those points, on a map with floors. Otherwise it is empty.
    pub heights: Vec<f64>,
    /// Of the section, on a map with floors.
    pub height: Option<f64>,
    /// At its narrowest, in metres.
    pub width: f64,
    /// Crossings along the line, and against it.
    pub counts: [u64; 2],
    /// The most crossings in one whole minute of the run.
    pub busiest_minute: u64,
    /// From the wall on the left, by way of the axis, to the wall on the right.
    section: [DVec2; 3],
    this_minute: (u64, u64),
}

/// Counts a crowd's agents on every street of a map.
pub struct StreetFlows {
    streets: Vec<Street>,
    /// Finds the sections that a move may have crossed, from its midpoint.
    grid: BoxGrid,
    /// By index in the crowd: who it was, where, and the last section that it crossed, with the direction.
    last_seen: Vec<Option<Sighting>>,
}

#[derive(Clone, Copy)]
struct Sighting {
    id: AgentId,
    position: DVec2,
    last_crossed: Option<Crossing>,
}

#[derive(Clone, Copy, PartialEq)]
struct Crossing {
    street: u32,
    /// An index into the street's counts.
    direction: u8,
}

/// A point of the axis, and a half that it is in, which tells its floor.
type Vertex = (AxisPoint, HalfId);

/// Splits a line of the axis into equal stretches, with points at most a few metres apart.
fn stretches(line: &[Vertex]) -> Vec<Vec<Vertex>> {
    /// In metres.
    const LONGEST: f64 = 30.0;
    let length: f64 = line.windows(2).map(|pair| pair[0].0.point.distance(pair[1].0.point)).sum();
    let each = length / (length / LONGEST).ceil().max(1.0);
    let (mut stretches, mut walked) = (vec![vec![line[0]]], 0.0);
    for pair in line.windows(2) {
        let [(start, _), (end, half)] = [pair[0], pair[1]];
        let parts = (8.0 * start.point.distance(end.point) / each).ceil().max(1.0);
        for part in 1..=parts as u32 {
            let (mut at, share) = (end, f64::from(part) / parts);
            [at.point, at.left, at.right] =
                [(start.point, end.point), (start.left, end.left), (start.right, end.right)]
                    .map(|(from, to)| from.lerp(to, share));
            at.clearance = at.point.distance(at.left);
            walked += start.point.distance(end.point) / parts;
            let count = stretches.len();
            stretches[count - 1].push((at, half));
            stretches.extend((walked >= each * count as f64).then(|| vec![(at, half)]));
        }
    }
    stretches
}

fn street(map: &CorridorMap, line: &[Vertex]) -> Option<Street> {
    // The axis also runs into every corner, where the walls are not across from each other.
    let is_between_walls =
        |(at, _): &&Vertex| (at.left - at.point).dot(at.right - at.point) < -0.5 * at.clearance * at.clearance;
    let inner = line.get(1..line.len() - 1)?.iter().filter(is_between_walls);
    let narrowest = inner.min_by(|a, b| a.0.clearance.total_cmp(&b.0.clearance))?;
    let height_of = |(at, half): &Vertex| map.position_at(*half, at.point).height();
    Some(Street {
        line: line.iter().map(|(at, _)| at.point).collect(),
        heights: line.iter().filter_map(height_of).collect(),
        height: height_of(narrowest),
        width: 2.0 * narrowest.0.clearance,
        counts: [0; 2],
        busiest_minute: 0,
        section: [narrowest.0.left, narrowest.0.point, narrowest.0.right],
        this_minute: (0, 0),
    })
}

impl StreetFlows {
    /// With no counts yet.
    pub fn new(map: &CorridorMap) -> Self {
        let map = &map.in_order();
        let stretches = map.axis_lines_with(|half, point| (point, half)).into_iter().flat_map(|line| stretches(&line));
        let streets = Vec::from_iter(stretches.filter_map(|line| street(map, &line)));
        let grid = BoxGrid::new(streets.iter().map(|street| bounds_of(&street.section)), LONGEST_MOVE / 2.0);
        Self { streets, grid, last_seen: Vec::new() }
    }

    /// Counts the moves since the last call, which should be about a second ago. `time` is in seconds.
    pub fn add(&mut self, crowd: &Crowd, time: f64) {
        let mut last_seen = std::mem::take(&mut self.last_seen);
        last_seen.resize(crowd.index_limit().max(last_seen.len()), None);
        let read = |agent: Glance| (agent.id(), agent.position());
        let crossings = crowd.update_by_index(&mut last_seen, read, |agent, (id, position), seen, crossings| {
            let before = seen.filter(|seen| seen.id == id).unwrap_or(Sighting { id, position, last_crossed: None });
            *seen = Some(Sighting { position, ..before });
            crossings.extend(self.crossings(agent, [before.position, position]).map(|crossing| (agent, crossing)));
        });
        self.last_seen = last_seen;
        for (agent, crossing) in crossings {
            self.count(agent, crossing, (time / 60.0) as u64);
        }
    }

    fn crossings(&self, agent: Glance, step: [DVec2; 2]) -> impl Iterator<Item = Crossing> {
        let is_a_walk = step[0].distance_squared(step[1]) < LONGEST_MOVE * LONGEST_MOVE;
        let near = if is_a_walk { self.grid.near(step[0].midpoint(step[1])) } else { &[] };
        near.iter().filter_map(move |&index| {
            let Street { section: [left, middle, right], height, .. } = self.streets[index as usize];
            let [from, to] =
                [[left, middle], [middle, right]].into_iter().find(|&half| crosses(step, half).is_some())?;
            let direction = u8::from((to - from).perp_dot(step[1] - step[0]) < 0.0);
            are_level(agent.place(), Position::new(step[1], height)).then_some(Crossing { street: index, direction })
        })
    }

    fn count(&mut self, agent: Glance, crossing: Crossing, minute: u64) {
        let Some(seen) = &mut self.last_seen[agent.index()] else { return };
        let street = &mut self.streets[crossing.street as usize];
        let opposite = Crossing { direction: 1 - crossing.direction, ..crossing };
        if seen.last_crossed == Some(opposite) && agent.velocity().length() < 0.5 {
            // It was only jostled back over the section.
            street.counts[usize::from(opposite.direction)] -= 1;
            street.this_minute.1 = street.this_minute.1.saturating_sub(1);
            seen.last_crossed = None;
            return;
        }
        seen.last_crossed = Some(crossing);
        street.counts[usize::from(crossing.direction)] += 1;
        street.this_minute = (minute, if street.this_minute.0 == minute { street.this_minute.1 + 1 } else { 1 });
        street.busiest_minute = street.busiest_minute.max(street.this_minute.1);
    }

    /// Those that anyone has passed along.
    pub fn streets(&self) -> impl Iterator<Item = &Street> {
        self.streets.iter().filter(|street| street.counts != [0; 2])
    }
}
