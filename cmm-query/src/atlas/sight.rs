//! Which corners can be seen from a point.

use std::hint::select_unpredictable;

use cmm_map::internal::HalfId;
use glam::DVec2;

use super::portals::Fork;
use super::{Atlas, NONE};

/// The twig trees to look into. A path enters only those that it starts or ends in.
#[derive(Clone, Copy, Default)]
pub enum Twigs {
    #[default]
    All,
    Only([u32; 2]),
}

impl Twigs {
    #[inline]
    pub fn admit(self, tree: u32) -> bool {
        match self {
            Self::All => true,
            Self::Only([one, other]) => (tree == NONE) | (tree == one) | (tree == other),
        }
    }
}

/// The memory of a look round, and its result.
#[derive(Default)]
pub struct Look {
    /// Every corner in sight, and perhaps a few more.
    pub corners: Vec<u32>,
    queue: Vec<(u32, Cone)>,
    /// Corners, some more than once.
    sightings: Vec<u32>,
    is_seen: Vec<bool>,
    portal_count: usize,
}

impl Look {
    /// A measure of the work that it took.
    pub fn work(&self) -> u64 {
        self.portal_count as u64 / 2
    }
}

impl Atlas {
    /// Fills `look` for an eye in the half `home`. It does not look through the portals whose feet `is_wanted` refuses.
    #[inline]
    pub fn look(
        &self,
        eye: DVec2,
        home: HalfId,
        twigs: Twigs,
        look: &mut Look,
        is_wanted: impl Fn([DVec2; 2]) -> bool,
    ) {
        let (axis, tolerance, corners) = (self.map.axis(), self.map.tolerance(), &self.corners);
        let Look { corners: seen, queue, sightings, is_seen, portal_count } = look;
        let (mut queued, mut sighted) = (0, 0);
        sightings.resize(sightings.len().max(2), NONE);
        for way in [home, home.twin()] {
            sightings[sighted] = corners.of_half(axis, way);
            sighted += usize::from(sightings[sighted] != NONE);
            enqueue(queue, &mut queued, self.portals.after[way.0 as usize], twigs, Cone::default(), true);
        }

        // Whether a portal is in sight cannot be predicted. So this goes breadth first, and writes
        // every result and then keeps it or not, where a branch would stall.
        let mut next = 0;
        while next < queued {
            let (portal, cone) = (&self.portals.list[queue[next].0 as usize], queue[next].1);
            next += 1;
            if sightings.len() < sighted + 2 {
                sightings.resize(2 * sighted + 2, NONE);
            }
            let feet = portal.feet.map(|foot| foot - eye);
            for (corner, foot) in portal.corners.into_iter().zip(feet) {
                sightings[sighted] = corner;
                sighted += usize::from((corner != NONE) & cone.holds(foot, tolerance));
            }
            let is_near = || {
                let node = axis.origin(portal.half);
                node.point.distance(eye) <= node.clearance + 50.0 * tolerance
            };
            let (narrowed, is_open) = cone.pass(feet, tolerance, is_near, || is_wanted(portal.feet));
            enqueue(queue, &mut queued, portal.next, twigs, narrowed, is_open);
        }

        *portal_count = queued;
        is_seen.resize(corners.list.len(), false);
        seen.resize(sighted, NONE);
        let mut count = 0;
        for &corner in &sightings[..sighted] {
            seen[count] = corner;
            count += usize::from(!std::mem::replace(&mut is_seen[corner as usize], true));
        }
        seen.truncate(count);
        seen.iter().for_each(|&corner| is_seen[corner as usize] = false);
    }
}

#[inline(always)]
fn enqueue(queue: &mut Vec<(u32, Cone)>, length: &mut usize, fork: Fork, twigs: Twigs, cone: Cone, is_open: bool) {
    let count = fork.counts[usize::from(twigs.admit(fork.tree))] as usize * usize::from(is_open);
    if queue.len() < *length + count + 2 {
        queue.resize(2 * (*length + count + 2), Default::default());
    }
    queue[*length..*length + 2].copy_from_slice(&[(fork.first, cone), (fork.first + 1, cone)]);
    (2..count).for_each(|branch| queue[*length + branch] = (fork.first + branch as u32, cone));
    *length += count;
}

/// What is in sight, from the eye at the origin. It is all zero until it has passed a portal.
#[derive(Clone, Copy, Default)]
pub struct Cone {
    left: DVec2,
    right: DVec2,
    /// The points of the last portal's line have a dot product of `area` with `front`.
    front: DVec2,
    area: f64,
}

impl Cone {
    #[inline]
    fn holds(&self, point: DVec2, tolerance: f64) -> bool {
        let slack = tolerance * (point.abs() + self.left.abs() + self.right.abs()).element_sum();
        (self.left.perp_dot(point) <= slack) & (self.right.perp_dot(point) >= -slack)
    }

    /// The part that passes a chord, and whether there is any. The eye can be on or past a chord
    /// only while it is in that chord's disc, which `is_near` tells. `is_wanted` is asked of one that lies ahead.
    #[inline]
    pub fn pass(
        &self,
        feet: [DVec2; 2],
        tolerance: f64,
        is_near: impl FnOnce() -> bool,
        is_wanted: impl FnOnce() -> bool,
    ) -> (Self, bool) {
        let faces_eye = feet[1].perp_dot(feet[0]) > tolerance * (feet[0] - feet[1]).abs().element_sum();
        let (narrowed, is_open) = self.through(feet);
        if (self.area == 0.0) & !faces_eye {
            (*self, is_near())
        } else {
            (narrowed, is_open & faces_eye && is_wanted())
        }
    }

    /// The part that passes a portal which faces the eye, and whether there is any.
    #[inline]
    fn through(&self, [left, right]: [DVec2; 2]) -> (Self, bool) {
        let (front, area) = ((right - left).perp(), right.perp_dot(left));
        let left = select_unpredictable(self.left.perp_dot(left) <= 0.0, left, self.left);
        let right = select_unpredictable(self.right.perp_dot(right) >= 0.0, right, self.right);
        // Where portals were skipped, the next may be nearer than the last or behind the eye, and lead round in a ring.
        let (by_left, by_right, before) = (front.dot(left), front.dot(right), self.front.dot(left + right));
        let is_ahead = (by_left > 0.0) & (by_right > 0.0);
        let is_beyond = is_ahead & ((by_left + by_right) * self.area <= before * area * (1.0 + 1e-6));
        (Self { left, right, front, area }, (right.perp_dot(left) > 0.0) & is_beyond)
    }
}
