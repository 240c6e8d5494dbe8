//! How many people pass along each street. A street is a short stretch of the medial axis between two walls.

use cmm_crowd::internal::are_level;
use cmm_crowd::{AgentId, Crowd, Position};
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
    grid: BoxGrid,
    /// By index in the crowd: who it was, where, and the last section that it crossed, with the direction.
    last_seen: Vec<Option<Sighting>>,
}

#[derive(Clone, Copy)]
struct Sighting {
    id: AgentId,
    position: DVec2,
    last_crossed: Option<(u32, usize)>,
}

/// Splits a line of the axis into equal stretches, with points at most a few metres apart.
fn stretches(line: &[AxisPoint]) -> Vec<Vec<AxisPoint>> {
    /// In metres.
    const LONGEST: f64 = 30.0;
    let length: f64 = line.windows(2).map(|pair| pair[0].point.distance(pair[1].point)).sum();
    let each = length / (length / LONGEST).ceil().max(1.0);
    let (mut stretches, mut walked) = (vec![vec![line[0]]], 0.0);
    for pair in line.windows(2) {
        let parts = (8.0 * pair[0].point.distance(pair[1].point) / each).ceil().max(1.0);
        for part in 1..=parts as u32 {
            let (mut at, share) = (pair[1], f64::from(part) / parts);
            [at.point, at.left, at.right] =
                [(pair[0].point, at.point), (pair[0].left, at.left), (pair[0].right, at.right)]
                    .map(|(from, to)| from.lerp(to, share));
            at.clearance = at.point.distance(at.left);
            walked += pair[0].point.distance(pair[1].point) / parts;
            let count = stretches.len();
            stretches[count - 1].push(at);
            stretches.extend((walked >= each * count as f64).then(|| vec![at]));
        }
    }
    stretches
}

fn street(map: &CorridorMap, line: &[AxisPoint]) -> Option<Street> {
    // The axis also runs into every corner, where the walls are not across from each other.
    let is_between_walls =
        |at: &&AxisPoint| (at.left - at.point).dot(at.right - at.point) < -0.5 * at.clearance * at.clearance;
    let inner = line.get(1..line.len() - 1)?.iter().filter(is_between_walls);
    let narrowest = inner.min_by(|a, b| a.clearance.total_cmp(&b.clearance))?;
    let section = [narrowest.left, narrowest.point, narrowest.right];
    // A point of the axis has no height, but its clearance tells its floor.
    let misfit = |place: &cmm_map::Location| (place.clearance() - narrowest.clearance).abs();
    let floors = Vec::from_iter(map.locate_on_each_floor(narrowest.point));
    let least_misfit = floors.iter().map(misfit).reduce(f64::min)?;
    let alike = Vec::from_iter(floors.iter().filter(|place| misfit(place) <= least_misfit + 1e-6));
    // Where floors are alike, so that it cannot be told, the street counts for all of them.
    let height = map.position_of(alike[0]).height().filter(|_| alike.len() == 1);
    let (line, width) = (line.iter().map(|at| at.point).collect(), 2.0 * narrowest.clearance);
    Some(Street { line, height, width, counts: [0; 2], busiest_minute: 0, section, this_minute: (0, 0) })
}

impl StreetFlows {
    /// With no counts yet.
    pub fn new(map: &CorridorMap) -> Self {
        let stretches = map.axis_lines().into_iter().flat_map(|line| stretches(&line));
        let streets = Vec::from_iter(stretches.filter_map(|line| street(map, &line)));
        let grid = BoxGrid::new(streets.iter().map(|street| bounds_of(&street.section)), LONGEST_MOVE);
        Self { streets, grid, last_seen: Vec::new() }
    }

    /// Counts the moves since the last call, which should be about a second ago. `time` is in seconds.
    pub fn add(&mut self, crowd: &Crowd, time: f64) {
        let minute = (time / 60.0) as u64;
        for agent in crowd.glances() {
            let (id, position, near) = (agent.id(), agent.position(), self.grid.near(agent.position()));
            self.last_seen.resize(self.last_seen.len().max(id.index() + 1), None);
            let before = self.last_seen[id.index()].filter(|seen| seen.id == id);
            let before = before.unwrap_or(Sighting { id, position, last_crossed: None });
            let (step, mut last_crossed) = ([before.position, position], before.last_crossed);
            for &index in near.iter().filter(|_| step[0].distance_squared(step[1]) < LONGEST_MOVE * LONGEST_MOVE) {
                let street = &mut self.streets[index as usize];
                let mut halves = street.section.windows(2).map(|half| [half[0], half[1]]);
                let Some([from, to]) = halves.find(|&half| crosses(step, half).is_some()) else { continue };
                if !are_level(agent.place(), Position::new(position, street.height)) {
                    continue;
                }
                let direction = usize::from((to - from).perp_dot(step[1] - step[0]) < 0.0);
                if last_crossed == Some((index, 1 - direction)) && agent.velocity().length() < 0.5 {
                    // It was only jostled back over the section.
                    street.counts[1 - direction] -= 1;
                    street.this_minute.1 = street.this_minute.1.saturating_sub(1);
                    last_crossed = None;
                    continue;
                }
                last_crossed = Some((index, direction));
                street.counts[direction] += 1;
                street.this_minute =
                    (minute, if street.this_minute.0 == minute { street.this_minute.1 + 1 } else { 1 });
                street.busiest_minute = street.busiest_minute.max(street.this_minute.1);
            }
            self.last_seen[id.index()] = Some(Sighting { id, position, last_crossed });
        }
    }

    /// Those that anyone has passed along.
    pub fn streets(&self) -> impl Iterator<Item = &Street> {
        self.streets.iter().filter(|street| street.counts != [0; 2])
    }
}
