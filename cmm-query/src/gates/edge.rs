//! A chain of the core's cells from one junction to the next, and what a funnel needs of its border.

use std::ops::Range;

use cmm_map::CorridorMap;
use cmm_map::internal::{Axis, HalfId, NONE};
use glam::{DVec2, Vec2, Vec4};

use super::funnel::{BorderPoint, Funnel, LEFT, PathTree, RIGHT};
use super::portal::Portal;

/// A corner beside a route.
#[derive(Clone, Copy)]
pub struct SideCorner {
    pub point: DVec2,
    pub half: HalfId,
    /// The first and last place along the route of the cells that have it as a site.
    pub cells: [u32; 2],
    /// No path of a smaller radius touches it.
    pub least_radius: f32,
}

/// Appends the corners of a cell to those on the left and on the right of a route.
#[inline]
pub fn add_corners(corners: &mut [Vec<SideCorner>; 2], axis: &Axis, way: HalfId, cell: u32) {
    for (list, half) in corners.iter_mut().zip([way.twin(), way]) {
        if axis.half(half).site.is_corner() {
            add_corner(list, SideCorner { point: axis.half(half).foot, half, cells: [cell; 2], least_radius: 0.0 });
        }
    }
}

#[inline]
pub fn add_corner(list: &mut Vec<SideCorner>, corner: SideCorner) {
    match list.last_mut() {
        Some(last) if last.point == corner.point && last.cells[1] + 1 >= corner.cells[0] => {
            last.cells[1] = corner.cells[1]
        }
        _ => list.push(corner),
    }
}

/// A chord with four points on it, at which distances are kept.
#[derive(Clone, Copy, Default)]
pub struct Gate {
    /// In the same order from both sides.
    pub ends: [DVec2; 2],
}

impl Gate {
    const SHARES: [f64; 4] = [0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0];
    /// How far each point moves for each unit of radius. The ends keep the radius from the walls, and the others stay evenly spaced.
    pub const DRIFTS: Vec4 = Vec4::new(1.0, 1.0 / 3.0, 1.0 / 3.0, 1.0);

    pub fn width(&self) -> f64 {
        self.ends[0].distance(self.ends[1])
    }

    /// Each with its drift.
    #[inline]
    pub fn points(&self) -> [(DVec2, Vec2); 4] {
        let along = (self.ends[1] - self.ends[0]).as_vec2().normalize_or_zero();
        Self::SHARES.map(|share| (self.ends[0].lerp(self.ends[1], share), along * (1.0 - 2.0 * share as f32)))
    }

    /// The lengths of a funnel's paths to its points, and how fast they grow with the radius.
    #[inline]
    pub fn measure(&self, tree: &PathTree<true>, funnel: Funnel) -> [Vec4; 2] {
        let measures = self.points().map(|(point, drift)| tree.measure(funnel, point, drift));
        [measures.map(|measure| measure.length).into(), measures.map(|measure| measure.growth).into()]
    }

    /// Whether a line meets the disc of which it is a diameter.
    pub fn disc_meets(&self, line: [DVec2; 2]) -> bool {
        distance_to_segment(line, self.ends[0].midpoint(self.ends[1])) <= self.width() / 2.0
    }

    pub fn distance_to(&self, point: DVec2) -> f64 {
        distance_to_segment(self.ends, point)
    }
}

fn distance_to_segment([a, b]: [DVec2; 2], point: DVec2) -> f64 {
    let share = (point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE);
    a.lerp(b, share.clamp(0.0, 1.0)).distance(point)
}

/// One direction of a chain. Edges `2n` and `2n + 1` are each other's reverse. Cell `k` of an edge
/// has its portals `2k` and `2k + 1`.
#[derive(Clone, Default)]
pub struct Edge {
    /// Empty if the number is not in use, or stands for an off-map link.
    pub halves: Box<[HalfId]>,
    /// The points at which a path through all of it can bend, and the ends of its first and last portal and of its gate.
    border: Box<[BorderPoint]>,
    /// How many of those lead up to the gate.
    before_gate: u32,
    /// Those on the left, and then those on the right, that a path through all of it can touch.
    corners: Box<[SideCorner]>,
    left_corners: u32,
    /// Its narrowest portal.
    pub gate_portal: u32,
    pub gate: Gate,
    pub narrowest: f64,
    /// Whether the gate parts two rooms. If not, it lies inside one.
    pub is_gate: bool,
    /// The room in which it starts.
    pub room: u32,
    /// The next edge round the junction at which it starts.
    pub sibling: u32,
    /// The doors that bar it when they are closed, each with the portal before it.
    pub doors: Vec<(u32, u32)>,
    /// How much longer it is to one who is slowed by its layers' pace.
    pub slowness: f32,
}

#[derive(Clone, Copy)]
struct Mark {
    cell: u32,
    is_kept: bool,
    is_forced: bool,
}

/// The memory that making edges needs.
#[derive(Default)]
pub struct EdgeScratch {
    tree: PathTree<false>,
    points: Vec<BorderPoint>,
    /// For each of `points`.
    marks: Vec<Mark>,
    /// For each vertex of the tree, its index in `points`.
    sources: Vec<usize>,
    /// The shortest path along each side, with the cell of each vertex that is on that side.
    hulls: [Vec<(DVec2, Option<u32>)>; 2],
    border: Vec<BorderPoint>,
    corners: [Vec<SideCorner>; 2],
}

impl Edge {
    /// Both directions of a chain.
    pub fn pair(map: &CorridorMap, halves: &[HalfId], scratch: &mut EdgeScratch) -> [Self; 2] {
        let (axis, last) = (map.axis(), 2 * halves.len() as u32 - 1);
        let mut forward = Self { halves: halves.into(), room: NONE, ..Self::default() };
        let width = |index: u32| {
            let portal = forward.portal(index);
            let [left, right] = portal.feet(axis);
            (portal.node(axis).clearance, left.distance_squared(right))
        };
        let narrower =
            |a: &((f64, f64), u32), b: &((f64, f64), u32)| a.0.0.total_cmp(&b.0.0).then(a.0.1.total_cmp(&b.0.1));
        let ((narrowest, _), index) =
            (0..=last).map(|index| (width(index), index)).min_by(narrower).unwrap_or_default();
        (forward.narrowest, forward.gate_portal) = (narrowest, index);
        forward.gate = Gate { ends: forward.portal(index).feet(axis) };
        let backward = Self {
            halves: halves.iter().rev().map(|half| half.twin()).collect(),
            gate_portal: last - index,
            gate: forward.gate,
            narrowest,
            room: NONE,
            ..Self::default()
        };
        [forward, backward].map(|mut edge| {
            edge.trace_border(map, scratch);
            edge.slowness = edge.measure_slowness(map);
            edge
        })
    }

    #[inline]
    pub fn portal_count(&self) -> u32 {
        2 * self.halves.len() as u32
    }

    #[inline]
    pub fn portal(&self, index: u32) -> Portal {
        Portal::new(self.halves[index as usize / 2], index & 1 == 1)
    }

    /// Its border up to the gate, and after it.
    #[inline]
    pub fn border(&self) -> (&[BorderPoint], &[BorderPoint]) {
        self.border.split_at(self.before_gate as usize)
    }

    #[inline]
    pub fn whole_border(&self) -> &[BorderPoint] {
        &self.border
    }

    #[inline]
    pub fn corners(&self) -> [&[SideCorner]; 2] {
        self.corners.split_at(self.left_corners as usize).into()
    }

    /// Whether a door that `is_closed` picks lies between two of some portals.
    #[inline]
    pub fn is_shut(&self, portals: Range<u32>, is_closed: impl Fn(u32) -> bool) -> bool {
        self.doors.iter().any(|&(door, portal)| portals.contains(&portal) && is_closed(door))
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.halves)
            + size_of_val(&*self.border)
            + size_of_val(&*self.corners)
            + size_of_val(&*self.doors)
    }

    fn measure_slowness(&self, map: &CorridorMap) -> f32 {
        let Some(floors) = map.floors() else { return 0.0 };
        let slowness_of = |&half: &HalfId| {
            let cell = map.axis().cell(half);
            let (middle, step) = (cell.point(0.5), cell.to.point - cell.from.point);
            let layer = map.layer_at(half, middle);
            step.length() * (1.0 / floors.pace(layer, floors.ground(layer, middle).1, step) - 1.0).max(0.0)
        };
        self.halves.iter().map(slowness_of).sum::<f64>() as f32
    }

    fn trace_border(&mut self, map: &CorridorMap, scratch: &mut EdgeScratch) {
        scratch.border.clear();
        scratch.corners.iter_mut().for_each(Vec::clear);
        for (&half, cell) in self.halves.iter().zip(0..) {
            add_corners(&mut scratch.corners, map.axis(), half, cell);
        }
        scratch.corners.iter_mut().flatten().for_each(|corner| corner.least_radius = f32::INFINITY);
        self.add_hourglass(map, [0, self.gate_portal], scratch);
        self.before_gate = scratch.border.len() as u32;
        self.add_hourglass(map, [self.gate_portal, self.portal_count() - 1], scratch);
        self.border = scratch.border[..].into();
        for list in &mut scratch.corners {
            list.retain(|corner| f64::from(corner.least_radius) <= self.narrowest);
        }
        (self.left_corners, self.corners) = (scratch.corners[LEFT].len() as u32, scratch.corners.concat().into());
    }

    /// Every shortest path between two portals lies between the one that joins their left ends and
    /// the one that joins their right ends. So only the vertices of those two matter to a funnel.
    fn add_hourglass(&self, map: &CorridorMap, [first, last]: [u32; 2], scratch: &mut EdgeScratch) {
        let EdgeScratch { tree, points, marks, sources, hulls, border, corners } = scratch;
        points.clear();
        marks.clear();
        for index in first..=last {
            points.extend(BorderPoint::of_portal(map.axis(), self.portal(index), index / 2));
            marks.extend([Mark { cell: index / 2, is_kept: false, is_forced: false }; 2]);
        }
        let feet = [points[LEFT], points[RIGHT]];
        for side in [LEFT, RIGHT] {
            let mut funnel = tree.restart_on(feet, feet[side].point, Vec2::ZERO, map.tolerance());
            sources.clear();
            sources.extend([side, 1 - side].into_iter().take(tree.vertices.len()));
            for (index, &point) in points.iter().enumerate().skip(2) {
                tree.push(&mut funnel, point);
                sources.resize(tree.vertices.len(), index);
            }
            hulls[side].clear();
            for vertex in tree.path_to(funnel.tips[side]) {
                let (point, mark) = (&mut points[sources[vertex as usize]], &mut marks[sources[vertex as usize]]);
                let is_own = usize::from(point.side) == side;
                let found = &tree.vertices[vertex as usize];
                (point.point, point.cell) = (found.point, point.cell.min(found.cell));
                mark.is_kept = true;
                mark.is_forced |= !is_own;
                hulls[side].push((point.point, is_own.then_some(mark.cell)));
            }
            hulls[side].reverse();
        }
        if marks[LEFT].is_forced {
            // The path from the right foot comes to the left one, and a funnel must have them in that order.
            points.swap(LEFT, RIGHT);
            marks.swap(LEFT, RIGHT);
        }
        append_kept(points, marks, border);
        for side in [LEFT, RIGHT] {
            let is_beside = |corner: &&mut SideCorner| corner.cells[1] >= first / 2 && corner.cells[0] <= last / 2;
            set_least_radii(corners[side].iter_mut().filter(is_beside), &hulls[side], map.grid().step());
        }
    }
}

/// A funnel must never open wider than a half turn. So a point that lies behind its last two comes after the
/// latest foot on the other side, or, if that is not enough, after all the feet since the last point that was kept.
fn append_kept(points: &[BorderPoint], marks: &[Mark], border: &mut Vec<BorderPoint>) {
    let (mut tips, mut skipped, mut since) = ([points[0].point; 2], [None::<BorderPoint>; 2], 0);
    for (index, (&next, mark)) in points.iter().zip(marks).enumerate() {
        let side = usize::from(next.side);
        skipped[side] = (!mark.is_kept).then_some(next);
        if !mark.is_kept {
            continue;
        }
        let is_behind = |tips: [DVec2; 2], point: DVec2| (tips[RIGHT] - tips[LEFT]).perp_dot(point - tips[LEFT]) <= 0.0;
        let foot = skipped[1 - side].take_if(|_| is_behind(tips, next.point));
        let is_foot_behind = foot.is_some_and(|foot| foot.point != tips[1 - side] && is_behind(tips, foot.point));
        tips[1 - side] = foot.map_or(tips[1 - side], |foot| foot.point);
        if (is_foot_behind || is_behind(tips, next.point)) && since < index {
            border.extend(&points[since..index]);
        } else {
            border.extend(foot);
        }
        border.push(BorderPoint { is_forced: mark.is_forced, ..next });
        (tips[side], since) = (next.point, index + 1);
    }
}

/// A path strays from that of a point by at most its radius, so it touches only the corners within
/// twice that of the hourglass. A corner is nearest to the stretch of its side's path that spans it.
/// A vertex of that path may be up to `slack` from the corner that it stands for.
fn set_least_radii<'a>(corners: impl Iterator<Item = &'a mut SideCorner>, hull: &[(DVec2, Option<u32>)], slack: f64) {
    let mut from = 0;
    for corner in corners {
        let is_past = |vertex: &(DVec2, Option<u32>)| vertex.1.is_some_and(|cell| cell > corner.cells[1]);
        let to = hull[from..].iter().position(is_past).map_or(hull.len() - 1, |offset| from + offset);
        let lines = hull[from..=to].windows(2).map(|pair| distance_to_segment([pair[0].0, pair[1].0], corner.point));
        let distance = lines.fold(hull[from].0.distance(corner.point), f64::min);
        corner.least_radius = corner.least_radius.min((((distance - slack) / 2.0) as f32).next_down());
        from += hull[from..to].iter().rposition(|vertex| vertex.1.is_some()).unwrap_or(0);
    }
}
