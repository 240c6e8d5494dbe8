//! The shortest path through a corridor, as a polyline.

use glam::DVec2;

use super::Path;
use super::funnel::{Pulley, pulleys};
use super::gates::Gates;
use crate::corridor::Corridor;

pub fn shortest(corridor: &Corridor) -> Path {
    let (start, goal) = (corridor.start.point(), corridor.goal.point());
    let gates = Gates::of(corridor);
    let cutter = ArcCutter::new(gates.radius, corridor.sag());
    let mut path = Path::starting_at(start);
    let mut arrival = None;
    for pair in pulleys(&gates, start, goal).windows(2) {
        let Some((heading, _)) = pair[0].tangent_to(pair[1], gates.tolerance) else { continue };
        if let Some(arrival) = arrival {
            cutter.append(pair[0], arrival, heading, &mut path);
        }
        arrival = Some(heading);
    }
    path.ending_at(goal)
}

/// Cuts arcs of one radius into chords.
struct ArcCutter {
    /// The cosine and sine of the greatest turn for one chord.
    step: DVec2,
}

impl ArcCutter {
    fn new(radius: f64, sag: f64) -> Self {
        /// As shares of the radius. The upper bound keeps a small arc round, and the lower one
        /// keeps the number of chords finite for an absurd radius.
        const SAG_SHARE: [f64; 2] = [1e-9, 5e-3];
        let half_cos = 1.0 - (sag / radius).clamp(SAG_SHARE[0], SAG_SHARE[1]);
        let half_step = DVec2::new(half_cos, (1.0 - half_cos * half_cos).sqrt());
        Self { step: half_step.rotate(half_step) }
    }

    fn append(&self, pulley: Pulley, mut heading: DVec2, departure: DVec2, path: &mut Path) {
        path.push(pulley.touch(heading));
        let turn = pulley.radius.signum();
        // Where the path only grazes the pulley, rounding can make it turn a hair the wrong way.
        let grazes = heading.dot(departure) > 0.0 && heading.perp_dot(departure) * turn <= 1e-9;
        if pulley.radius == 0.0 || grazes {
            return;
        }
        while heading.dot(departure) < self.step.x {
            heading = (self.step * DVec2::new(1.0, turn)).rotate(heading);
            path.push(pulley.touch(heading));
        }
        path.push(pulley.touch(departure));
    }
}
