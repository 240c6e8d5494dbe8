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

    /// The heading and length of the taut line to `other`; none if they are at one place.
    #[inline]
    pub fn tangent_to(self, other: Self) -> Option<(DVec2, f64)> {
        let (apart, aside) = (other.centre - self.centre, other.radius - self.radius);
        let length = (apart.length_squared() - aside * aside).max(0.0).sqrt();
        Some(((apart * length - apart.perp() * aside).try_normalize()?, length))
    }
}

/// The furthest that a line from the apex can swing to one side.
#[derive(Clone, Copy)]
struct Limit {
    heading: DVec2,
    distance: f64,
    /// What is in the way. None while that is the apex itself, which the path can follow further.
    blocker: Option<Blocker>,
}

#[derive(Clone, Copy)]
struct Blocker {
    pulley: Pulley,
    site: Site,
    gate: usize,
}

struct Funnel {
    radius: f64,
    apex: Pulley,
    apex_corner: Option<Site>,
    limits: [Option<Limit>; 2],
    /// On each side, the first gate that may still hold a pulley. It only rises, so the loop ends.
    fresh: [usize; 2],
}

/// The pulleys of the shortest path, from `start` to `goal`.
pub fn pulleys(gates: &Gates, start: DVec2, goal: DVec2) -> Vec<Pulley> {
    let mut funnel = Funnel {
        radius: gates.radius,
        apex: Pulley::point(start),
        apex_corner: None,
        limits: [None; 2],
        fresh: [0; 2],
    };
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
        funnel.apex = blocker.pulley;
        funnel.apex_corner = Some(blocker.site).filter(|site| site.is_corner());
        funnel.limits = [None; 2];
        funnel.fresh[side] = blocker.gate + 1;
        first = blocker.gate;
    }
    pulleys.push(Pulley::point(goal));
    pulleys
}

impl Funnel {
    /// Narrows the funnel by a gate and the arcs that lead to it; with a `goal`, only by arcs that
    /// come before the goal. If that closes it, returns the next apex and its side.
    fn pass(&mut self, gate: &Gate, index: usize, goal: Option<DVec2>) -> Option<(usize, Blocker)> {
        let limits = [LEFT, RIGHT].map(|side| self.limit_of(&gate.posts[side], side, index, goal));
        let right_is_nearer =
            limits[LEFT].zip(limits[RIGHT]).is_some_and(|(left, right)| right.distance < left.distance);
        let order = if right_is_nearer { [RIGHT, LEFT] } else { [LEFT, RIGHT] };
        order.into_iter().find_map(|side| self.narrow(side, limits[side]?))
    }

    fn limit_of(&self, post: &Post, side: usize, gate: usize, goal: Option<DVec2>) -> Option<Limit> {
        /// In radians. The line along a wall touches the next corner exactly where its arc starts.
        const ARC_MARGIN: f64 = 1e-3;

        let [from, to] = post.spokes;
        if self.apex_corner == Some(post.site) {
            return goal.is_none().then(|| Limit { heading: to.perp() * TURN[side], distance: 0.0, blocker: None });
        }
        if gate < self.fresh[side] {
            return None;
        }
        let corner = post.site.is_corner().then(|| Pulley { centre: post.foot, radius: self.radius * TURN[side] });
        let touches_arc = |&(heading, _): &(DVec2, f64)| {
            let spoke = heading.perp() * -TURN[side];
            (from.perp_dot(spoke) * TURN[side]).min(spoke.perp_dot(to) * TURN[side]) >= -ARC_MARGIN
                && spoke.dot(from + to) > 0.0
        };
        let on_arc = corner.and_then(|corner| self.apex.tangent_to(corner)).filter(touches_arc);
        let (heading, distance) = match goal {
            Some(goal) => on_arc.filter(|&(heading, distance)| (goal - self.apex.centre).dot(heading) > distance)?,
            None => on_arc.or_else(|| self.apex.tangent_to(Pulley::point(post.point)))?,
        };
        let pulley = corner.unwrap_or(Pulley::point(post.point));
        Some(Limit { heading, distance, blocker: Some(Blocker { pulley, site: post.site, gate }) })
    }

    fn narrow(&mut self, side: usize, new: Limit) -> Option<(usize, Blocker)> {
        let swings_past = |limit: &Limit| limit.heading.perp_dot(new.heading) * TURN[side] <= 0.0;
        if new.blocker.is_some() && self.limits[side].is_some_and(|old| !swings_past(&old)) {
            return None;
        }
        let crossed = self.limits[1 - side].filter(|other| new.blocker.is_some() && swings_past(other));
        self.limits[side] = Some(new);
        Some((1 - side, crossed?.blocker?))
    }

    /// The next apex, if the goal is outside the funnel.
    fn aim_at(&self, goal: DVec2) -> Option<(usize, Blocker)> {
        let (heading, _) = self.apex.tangent_to(Pulley::point(goal))?;
        let is_beyond =
            |side: usize| self.limits[side].is_some_and(|limit| limit.heading.perp_dot(heading) * TURN[side] > 0.0);
        let side = [LEFT, RIGHT].into_iter().find(|&side| is_beyond(side) && !is_beyond(1 - side))?;
        Some((side, self.limits[side]?.blocker?))
    }
}
