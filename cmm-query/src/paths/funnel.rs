//! The funnel algorithm, for a character with a radius: which corners a taut path bends round.

use cmm_map::internal::Site;
use glam::DVec2;

use super::gates::{Gate, Gates, LEFT, Post, RIGHT, TURN};

/// Something that a path is taut round.
#[derive(Clone, Copy)]
pub struct Pulley {
    pub centre: DVec2,
    /// Positive if the path keeps it on the left, negative on the right, and 0 for a point.
    pub radius: f64,
}

impl Pulley {
    pub fn point(centre: DVec2) -> Self {
        Self { centre, radius: 0.0 }
    }

    /// Where a path with this heading touches it.
    pub fn touch(self, heading: DVec2) -> DVec2 {
        self.centre - heading.perp() * self.radius
    }

    /// The heading and length of the taut line to `other`; none if they are within `tolerance`.
    #[inline]
    pub fn tangent_to(self, other: Self, tolerance: f64) -> Option<(DVec2, f64)> {
        let (apart, aside) = (other.centre - self.centre, other.radius - self.radius);
        let length = (apart.length_squared() - aside * aside).max(0.0).sqrt();
        (apart.length_squared() > tolerance * tolerance)
            .then(|| ((apart * length - apart.perp() * aside).normalize(), length))
    }
}

/// A corner that stops a line from the apex from swinging further to its side.
#[derive(Clone, Copy)]
struct Blocker {
    pulley: Pulley,
    site: Site,
    gate: usize,
}

/// How a post, or the arc that leads to it, looks from the apex.
#[derive(Clone, Copy)]
struct Sighting {
    heading: DVec2,
    distance: f64,
    corner: Option<Blocker>,
}

/// One side of the funnel. A wall can narrow it, but a path never bends at one: a corner always
/// comes and narrows it further before the other side can cross.
#[derive(Clone, Copy, Default)]
struct Edge {
    /// Zero while the side is wide open.
    heading: DVec2,
    distance: f64,
    blocker: Option<Blocker>,
}

impl Edge {
    /// The sine of the angle by which `heading` is outside this edge, which is on `side`.
    fn overshoot(&self, heading: DVec2, side: usize) -> f64 {
        self.heading.perp_dot(heading) * TURN[side]
    }

    /// The corner that hides whatever lies this way.
    fn hides(&self, heading: DVec2, side: usize) -> Option<Blocker> {
        self.blocker.filter(|_| self.overshoot(heading, side) > 0.0)
    }

    fn narrow(&mut self, sighting: Sighting, side: usize, tolerance: f64) {
        // Where a wall meets a corner, both are sighted in line, and the corner must win.
        let overshoot = self.overshoot(sighting.heading, side);
        let narrows = match (sighting.corner, self.blocker) {
            (Some(_), None) => overshoot * sighting.distance.min(self.distance) <= tolerance,
            (None, Some(_)) => overshoot * sighting.distance < -tolerance,
            _ => overshoot <= 0.0,
        };
        if narrows {
            *self = Self { heading: sighting.heading, distance: sighting.distance, blocker: sighting.corner };
        }
    }
}

struct Funnel<'a> {
    gates: &'a Gates,
    apex: Pulley,
    apex_corner: Option<Site>,
    edges: [Edge; 2],
    /// On each side, the first gate that may still hold a pulley. It only rises, so the loop ends.
    fresh: [usize; 2],
}

/// The pulleys of the shortest path, from `start` to `goal`.
pub fn pulleys(gates: &Gates, start: DVec2, goal: DVec2) -> Vec<Pulley> {
    let mut funnel =
        Funnel { gates, apex: Pulley::point(start), apex_corner: None, edges: Default::default(), fresh: [0; 2] };
    let mut pulleys = vec![funnel.apex];
    let mut first = 0;
    loop {
        let mut ahead = gates.between.iter().enumerate().skip(first);
        let closed = ahead.find_map(|(index, gate)| funnel.pass(gate, index, None)).or_else(|| {
            let behind_arc = gates.beyond_goal.and_then(|gate| funnel.pass(&gate, gates.between.len(), Some(goal)));
            behind_arc.or_else(|| funnel.aim_at(goal))
        });
        let Some((side, blocker)) = closed else { break };
        pulleys.push(blocker.pulley);
        (funnel.apex, funnel.apex_corner, funnel.edges) = (blocker.pulley, Some(blocker.site), Default::default());
        funnel.fresh[side] = blocker.gate + 1;
        first = blocker.gate;
    }
    pulleys.push(Pulley::point(goal));
    pulleys
}

impl Funnel<'_> {
    /// Narrows the funnel by a gate and the arcs that lead to it; with a `goal`, only by arcs that
    /// come before the goal. If that closes it, returns the next apex and its side.
    fn pass(&mut self, gate: &Gate, index: usize, goal: Option<DVec2>) -> Option<(usize, Blocker)> {
        let sightings = [LEFT, RIGHT].map(|side| self.sight(&gate.posts[side], side, index, goal));
        let right_is_nearer =
            sightings[LEFT].zip(sightings[RIGHT]).is_some_and(|(left, right)| right.distance < left.distance);
        let order = if right_is_nearer { [RIGHT, LEFT] } else { [LEFT, RIGHT] };
        order.into_iter().find_map(|side| {
            let sighting = sightings[side]?;
            self.edges[side].narrow(sighting, side, self.gates.tolerance);
            Some((1 - side, self.edges[1 - side].hides(sighting.heading, 1 - side)?))
        })
    }

    fn sight(&self, post: &Post, side: usize, gate: usize, goal: Option<DVec2>) -> Option<Sighting> {
        /// In radians. The line along a wall touches the next corner exactly where its arc starts.
        const ARC_MARGIN: f64 = 1e-3;

        // The apex's own arc is never in the way: the path can follow it further.
        if self.apex_corner == Some(post.site) || gate < self.fresh[side] {
            return None;
        }
        let tangent_to = |pulley| self.apex.tangent_to(pulley, self.gates.tolerance);
        let corner =
            post.site.is_corner().then(|| Pulley { centre: post.foot, radius: self.gates.radius * TURN[side] });
        let touches_arc = |&(heading, _): &(DVec2, f64)| {
            let ([from, to], spoke) = (post.spokes, heading.perp() * -TURN[side]);
            (from.perp_dot(spoke) * TURN[side]).min(spoke.perp_dot(to) * TURN[side]) >= -ARC_MARGIN
                && spoke.dot(from + to) > 0.0
        };
        let on_arc = corner.and_then(tangent_to).filter(touches_arc);
        let (heading, distance) = match goal {
            Some(goal) => on_arc.filter(|&(heading, distance)| (goal - self.apex.centre).dot(heading) > distance)?,
            None => on_arc.or_else(|| tangent_to(Pulley::point(post.point)))?,
        };
        Some(Sighting { heading, distance, corner: corner.map(|pulley| Blocker { pulley, site: post.site, gate }) })
    }

    /// The next apex, if the goal is outside the funnel.
    fn aim_at(&self, goal: DVec2) -> Option<(usize, Blocker)> {
        let (heading, _) = self.apex.tangent_to(Pulley::point(goal), self.gates.tolerance)?;
        [LEFT, RIGHT].into_iter().find_map(|side| Some((side, self.edges[side].hides(heading, side)?)))
    }
}
