//! A corridor as a series of gates that the centre of the character must pass.
//!
//! A gate is the chord between the two nearest wall points of a node, each moved in by the radius.
//! Gates never cross. Between two of them the border is straight, or an arc round one corner.

use cmm_map::internal::{HalfCell, Site};
use glam::DVec2;

use crate::corridor::Corridor;

/// Indices into `Gate::posts`.
pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;
/// Which way a path turns round a corner on each side; counter-clockwise is positive.
pub const TURN: [f64; 2] = [1.0, -1.0];

/// One end of a gate.
#[derive(Clone, Copy)]
pub struct Post {
    pub point: DVec2,
    pub site: Site,
    pub foot: DVec2,
    /// The directions from the site to the previous gate, and to this one.
    pub spokes: [DVec2; 2],
}

#[derive(Clone, Copy)]
pub struct Gate {
    pub posts: [Post; 2],
}

impl Gate {
    /// Positive past the gate, negative before it, and about 0 within `margin` of it.
    fn side_of(&self, point: DVec2, margin: f64) -> f64 {
        let across = self.posts[RIGHT].point - self.posts[LEFT].point;
        let ahead = across.perp_dot(point - self.posts[LEFT].point);
        if ahead * ahead < margin * margin * across.length_squared() { 0.0 } else { ahead }
    }
}

pub struct Gates {
    /// Those between the start and the goal.
    pub between: Vec<Gate>,
    /// The next one. The goal may lie behind one of the arcs that lead up to it.
    pub beyond_goal: Option<Gate>,
    /// A hair under the character's, so that a gate of exactly its width is still open.
    pub radius: f64,
    /// Points this close are at one place.
    pub tolerance: f64,
}

impl Gates {
    pub fn of(corridor: &Corridor) -> Self {
        let tolerance = corridor.map.tolerance();
        let radius = (corridor.radius - 2.0 * tolerance).max(0.0);
        let post = |half: &HalfCell, foot: DVec2, spokes: [DVec2; 2]| Post {
            point: foot + spokes[1] * radius,
            site: half.site,
            foot,
            spokes,
        };

        let legs = corridor.legs();
        let mut gates = Vec::with_capacity(2 * legs.len());
        for (index, leg) in legs.iter().enumerate() {
            let (left, right) = (leg.cell.left, leg.cell.right);
            let end_at = |t: f64| match t {
                0.0 => [(left.last_foot(), left.last_spoke()), (right.foot, right.spoke)],
                1.0 => [(left.foot, left.spoke), (right.last_foot(), right.last_spoke())],
                _ => {
                    let sample = leg.cell.sample(t);
                    [(sample.left, left), (sample.right, right)]
                        .map(|(foot, half)| (foot, half.distance_and_normal(sample.point).1))
                }
            };
            let entry = end_at(leg.from);
            let gate_at = |end: [(DVec2, DVec2); 2]| Gate {
                posts: [(left, LEFT), (right, RIGHT)]
                    .map(|(half, side)| post(half, end[side].0, [entry[side].1, end[side].1])),
            };
            let at_fork = right.previous.twin() != left.next;
            if index == 0 || at_fork {
                gates.push(gate_at(entry));
            }
            gates.push(gate_at(end_at(leg.to)));
        }

        // A gate that the start is already past, or the goal not yet past, is not in the way.
        let (start, goal) = (corridor.start.point(), corridor.goal.point());
        let passed = gates.iter().take_while(|gate| gate.side_of(start, tolerance) >= 0.0).count();
        let reached = gates.len() - gates.iter().rev().take_while(|gate| gate.side_of(goal, tolerance) <= 0.0).count();
        let beyond_goal = gates.get(reached).copied().filter(|_| passed <= reached);
        gates.truncate(reached);
        gates.drain(..passed.min(reached));
        Self { between: gates, beyond_goal, radius, tolerance }
    }
}
