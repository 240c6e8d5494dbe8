//! Which corners can be seen from a point.
//!
//! A *portal* is the chord between the two nearest wall points where a cell starts. Portals never
//! cross, and cut the map into convex rooms, so a cone of sight only narrows from one to the next.

use cmm_map::CorridorMap;
use cmm_map::internal::{HalfId, NodeRole};
use glam::DVec2;

use super::{Corners, NONE};

#[derive(Clone, Copy)]
struct Portal {
    /// Left, then right.
    feet: [DVec2; 2],
    /// The corner that each foot is, if it is one and the portal before did not have it.
    corners: [u32; 2],
    half: HalfId,
    /// The twig tree that it leads down into, if it does.
    tree: u32,
    /// The range of the portals that follow it.
    next: [u32; 2],
}

pub struct Portals {
    list: Vec<Portal>,
    /// For each half, the range of the portals that follow it.
    after: Vec<[u32; 2]>,
}

/// The twig trees to look into. A path enters only those that it starts or ends in.
#[derive(Clone, Copy)]
pub enum Twigs {
    All,
    Only([u32; 2]),
}

impl Twigs {
    #[inline]
    pub fn admit(self, tree: u32) -> bool {
        match self {
            Self::All => true,
            Self::Only([one, other]) => tree == NONE || tree == one || tree == other,
        }
    }
}

/// The memory of a look round, and its result.
#[derive(Default)]
pub struct Look {
    /// Every corner in sight, and perhaps a few more.
    pub corners: Vec<u32>,
    /// Portals to look through, each with the left and right edge of the cone. Zero is wide open.
    pending: Vec<([u32; 2], [DVec2; 2])>,
    is_seen: Vec<bool>,
}

impl Portals {
    pub fn new(map: &CorridorMap, corners: &Corners, trees: &[u32]) -> Self {
        let axis = map.axis();
        let corners_of = |id: HalfId| {
            [id.twin(), id]
                .map(|id| axis.half(id).site)
                .map(|site| if site.is_corner() { corners.index_of[site.index()] } else { NONE })
        };
        let mut leads_to_corner = vec![false; trees.len()];
        for cell in (map.skeleton().core.len()..trees.len()).rev() {
            let id = HalfId::along(cell as u32);
            leads_to_corner[cell] |= corners_of(id) != [NONE; 2];
            if let NodeRole::Twig { cell: base } = map.skeleton().roles[axis.half(id.twin()).origin as usize] {
                leads_to_corner[base as usize] |= leads_to_corner[cell];
            }
        }
        let tree_of = |id: HalfId| if id.is_along() { NONE } else { trees[id.cell() as usize] };
        let branches = |id: HalfId| {
            let round = std::iter::successors(Some(axis.half(id).next), |&way| Some(axis.half(way.twin()).next));
            round
                .take_while(move |&way| way != id.twin())
                .filter(|&way| tree_of(way) == NONE || leads_to_corner[way.cell() as usize])
        };

        let (mut list, mut after) = (Vec::new(), Vec::with_capacity(axis.halves.len()));
        for id in (0..axis.halves.len() as u32).map(HalfId) {
            let first = list.len() as u32;
            let known = corners_of(id);
            let fresh = |way| corners_of(way).map(|corner| if known.contains(&corner) { NONE } else { corner });
            for mut way in branches(id) {
                /// A ring of cells with no fork and no corner must not be skipped for ever.
                const MOST_SKIPPED: usize = 16;
                // A portal with no fork behind it and no new corner shows nothing.
                for _ in 0..MOST_SKIPPED {
                    let mut ahead = branches(way);
                    let (Some(only), None, [NONE, NONE]) = (ahead.next(), ahead.next(), fresh(way)) else { break };
                    way = only;
                }
                let feet = [axis.half(way.twin()).last_foot(), axis.half(way).foot];
                list.push(Portal { feet, corners: fresh(way), half: way, tree: tree_of(way), next: [0; 2] });
            }
            after.push([first, list.len() as u32]);
        }
        list.iter_mut().for_each(|portal| portal.next = after[portal.half.0 as usize]);
        Self { list, after }
    }

    /// Fills `look` for an eye in the half `home`.
    pub fn look(&self, map: &CorridorMap, corners: &Corners, eye: DVec2, home: HalfId, twigs: Twigs, look: &mut Look) {
        look.is_seen.resize(corners.list.len(), false);
        look.corners.drain(..).for_each(|corner| look.is_seen[corner as usize] = false);
        let (axis, tolerance) = (map.axis(), map.tolerance());
        let Look { corners: seen, pending, is_seen } = look;
        let mut see = |corner: u32| {
            if !std::mem::replace(&mut is_seen[corner as usize], true) {
                seen.push(corner);
            }
        };
        for way in [home, home.twin()] {
            let site = axis.half(way).site;
            Some(corners.index_of[site.index()]).filter(|&corner| site.is_corner() && corner != NONE).map(&mut see);
            pending.push((self.after[way.0 as usize], [DVec2::ZERO; 2]));
        }

        while let Some((mut range, mut cone)) = pending.pop() {
            // The last open portal of each room is followed at once, which spares the stack.
            loop {
                let mut onward = None;
                for portal in
                    self.list[range[0] as usize..range[1] as usize].iter().filter(|portal| twigs.admit(portal.tree))
                {
                    let feet = portal.feet.map(|foot| foot - eye);
                    for (corner, foot) in portal.corners.into_iter().zip(feet).filter(|entry| entry.0 != NONE) {
                        let slack = tolerance * (foot.abs() + cone[0].abs() + cone[1].abs()).element_sum();
                        if cone[0].perp_dot(foot) <= slack && cone[1].perp_dot(foot) >= -slack {
                            see(corner);
                        }
                    }
                    let narrowed = if feet[1].perp_dot(feet[0]) > tolerance * (feet[0] - feet[1]).abs().element_sum() {
                        narrow(cone, feet)
                    } else {
                        // The eye can be on or past a portal only while it is in that portal's disc.
                        let node = axis.origin(portal.half);
                        (cone[0] == DVec2::ZERO && node.point.distance(eye) <= node.clearance + 50.0 * tolerance)
                            .then_some(cone)
                    };
                    if let Some(narrowed) = narrowed {
                        pending.extend(onward.replace((portal.next, narrowed)));
                    }
                }
                let Some(next) = onward else { break };
                (range, cone) = next;
            }
        }
    }
}

/// What two cones, each less than half a turn, have in common.
#[inline]
fn narrow(cone: [DVec2; 2], feet: [DVec2; 2]) -> Option<[DVec2; 2]> {
    let left = if cone[0].perp_dot(feet[0]) <= 0.0 { feet[0] } else { cone[0] };
    let right = if cone[1].perp_dot(feet[1]) >= 0.0 { feet[1] } else { cone[1] };
    (right.perp_dot(left) > 0.0).then_some([left, right])
}
