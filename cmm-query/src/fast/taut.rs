//! The shortest path of a disc along a route.
//!
//! A funnel gives that of a point. The corners are then grown to the radius: one that a line meets
//! becomes a bend, and one that the path no longer leans on is let go.

use cmm_map::Location;
use cmm_map::internal::{Axis, HalfId, NONE};
use glam::{DVec2, Vec2};

use super::itinerary::{Itinerary, Stretch};
use crate::atlas::{Atlas, Girth};
use crate::gates::{
    BorderPoint, GateGraph, LEFT, PathTree, Portal, RIGHT, SideCorner, add_corner, add_corners, sign_of,
};
use crate::pulley::{Bend, Pulley, angle_between};

/// A bend, or an end of the path.
#[derive(Clone, Copy)]
struct Stop {
    pulley: Pulley,
    half: HalfId,
    /// As for a [`SideCorner`].
    cells: [u32; 2],
}

#[derive(Default)]
pub struct Tightener {
    tree: PathTree<false>,
    /// On the left and on the right, in the order of the route.
    corners: [Vec<SideCorner>; 2],
    /// The next is last.
    ahead: Vec<Stop>,
    /// Each with the heading on which it is reached, and the length up to there.
    behind: Vec<(Stop, DVec2, f64)>,
    /// The map's. The funnel takes nearer points for one.
    grid_step: f64,
}

impl Tightener {
    /// Appends the bends from one end to the other, and returns their length. There is none if the disc does not fit.
    pub fn pull(
        &mut self,
        (atlas, graph): (&Atlas, &GateGraph),
        route: &Itinerary,
        ends: [&Location; 2],
        girth: Girth,
        bends: &mut Vec<Bend>,
    ) -> Option<f64> {
        let (last_bend, last_cell) = self.funnel(atlas, graph, route, ends, girth)?;
        let [start, goal] = [(ends[0], 0), (ends[1], last_cell)].map(|(end, cell)| Stop {
            pulley: Pulley::point(end.point()),
            half: end.half(),
            cells: [cell; 2],
        });
        self.grid_step = atlas.map.grid().step();
        self.ahead.clear();
        self.ahead.push(goal);
        self.list_bends(last_bend, girth)?;
        self.behind.clear();
        self.behind.push((start, DVec2::ZERO, 0.0));
        self.grow(girth)?;
        bends.extend(self.behind.iter().map(|(stop, ..)| Bend { half: stop.half, pulley: stop.pulley, link: None }));
        self.behind.last().map(|last| last.2)
    }

    /// A measure of the work that the last path took.
    pub fn work(&self) -> usize {
        self.tree.vertices.len() + self.corners[LEFT].len() + self.corners[RIGHT].len()
    }

    /// Lists the corners too. Returns the vertex from which the goal is in sight, and the place of the last cell.
    fn funnel(
        &mut self,
        atlas: &Atlas,
        graph: &GateGraph,
        route: &Itinerary,
        ends: [&Location; 2],
        girth: Girth,
    ) -> Option<(u32, u32)> {
        let (axis, tolerance, [start, goal]) = (atlas.map.axis(), atlas.map.tolerance(), ends.map(Location::point));
        // An end sees all of a free disc that holds it, so the portals of such discs are not in its way.
        let portals = || route.stretches.iter().flat_map(|stretch| stretch.portals(graph));
        let count: usize = route.stretches.iter().map(Stretch::portal_count).sum();
        let in_the_way = |slack: f64| {
            let first = portals().take_while(|portal| portal.disc_holds(axis, start, slack)).count();
            [first, count - portals().rev().take_while(|portal| portal.disc_holds(axis, goal, slack)).count()]
        };
        let ([first, end], [first_for_disc, end_for_disc]) = (in_the_way(tolerance), in_the_way(-girth.bend));

        let mut funnel = self.tree.restart(start, Vec2::ZERO, tolerance);
        self.corners.iter_mut().for_each(Vec::clear);
        let mut way = portals().next().map_or_else(|| way_within_cell(axis, ends), Portal::half);
        if first_for_disc == 0 {
            add_corners(&mut self.corners, axis, way, 0);
        }
        let mut first_cell = 0;
        let (mut passed, mut cell) = (0, 0);
        for stretch in &route.stretches {
            match stretch {
                Stretch::Core(edge, portals)
                    if portals.len() == graph.edge(*edge).portal_count() as usize
                        && passed >= first
                        && passed + portals.len() <= end =>
                {
                    let edge = graph.edge(*edge);
                    (edge.narrowest >= girth.needed).then_some(())?;
                    for &point in edge.whole_border() {
                        self.tree.push(&mut funnel, BorderPoint { cell: point.cell.saturating_add(cell + 1), ..point });
                    }
                    for (list, corners) in self.corners.iter_mut().zip(edge.corners()) {
                        for corner in corners.iter().filter(|corner| f64::from(corner.least_radius) <= girth.needed) {
                            add_corner(list, SideCorner { cells: corner.cells.map(|own| own + cell + 1), ..*corner });
                        }
                    }
                    (passed, cell) = (passed + portals.len(), cell + edge.halves.len() as u32);
                }
                _ => {
                    for portal in stretch.portals(graph) {
                        (portal.node(axis).clearance >= girth.needed).then_some(())?;
                        cell += u32::from(!portal.is_end());
                        if !portal.is_end() && passed + 1 >= first_for_disc && passed < end_for_disc {
                            add_corners(&mut self.corners, axis, portal.half(), cell);
                        }
                        if passed < first {
                            (way, first_cell) = (portal.half(), cell);
                        }
                        if (first..end).contains(&passed) {
                            let approach = (passed == first).then(|| portal.approach_from(axis, start));
                            let departure = (passed + 1 == end).then(|| portal.reversed().approach_from(axis, goal));
                            let in_order =
                                [approach.flatten(), Some(portal), departure.flatten().map(Portal::reversed)];
                            for portal in in_order.into_iter().flatten() {
                                self.tree.push_portal(&mut funnel, axis, portal, cell);
                            }
                        }
                        passed += 1;
                    }
                }
            }
        }
        if first == end {
            // In the one cell where the start's discs end and the goal's begin, its chords may still part the two.
            let chords = [false, true].map(|is_end| Portal::new(way, is_end));
            let is_before = chords.map(|chord| chord.side_of(axis, start) < 0.0);
            let is_beyond = chords.map(|chord| chord.side_of(axis, goal) > 0.0);
            let parts_ends = [0, 1].map(|index| is_before[index] && is_beyond[index]);
            let passes_both = is_before[0]
                && is_beyond[1]
                && chords[0].disc_holds(axis, start, tolerance)
                && chords[1].disc_holds(axis, goal, tolerance);
            for index in (0..2).filter(|&index| passes_both || parts_ends[index]) {
                self.tree.push_portal(&mut funnel, axis, chords[index], first_cell);
            }
        }
        Some((self.tree.last_bend(funnel, goal), cell))
    }

    fn stop_at(corner: &SideCorner, side: usize, girth: Girth) -> Stop {
        Stop {
            pulley: Pulley { centre: corner.point, radius: girth.bend * sign_of(side) },
            half: corner.half,
            cells: corner.cells,
        }
    }

    /// Puts the corners of the point's path ahead.
    fn list_bends(&mut self, last: u32, girth: Girth) -> Option<()> {
        let mut left = [LEFT, RIGHT].map(|side| &self.corners[side][..]);
        for vertex in self
            .tree
            .path_to(last)
            .filter(|&vertex| vertex != 0)
            .map(|vertex| &self.tree.vertices[vertex as usize])
            .filter(|it| it.cell != NONE)
        {
            let side = usize::from(vertex.side & 1);
            let index = left[side].iter().rposition(|corner| corner.cells[0] <= vertex.cell)?;
            self.ahead.push(Self::stop_at(&left[side][index], side, girth));
            left[side] = &left[side][..=index];
        }
        Some(())
    }

    /// Moves the stops that are ahead behind. It gives up if they do not settle.
    fn grow(&mut self, girth: Girth) -> Option<()> {
        let mut moves_left = 8 * (self.corners[LEFT].len() + self.corners[RIGHT].len() + 2);
        let mut cursors = [0; 2];
        while let Some(&next) = self.ahead.last() {
            moves_left = moves_left.checked_sub(1)?;
            let &(last, arrival, so_far) = self.behind.last()?;
            let Some((heading, length)) = last.pulley.tangent_to(next.pulley) else {
                // The ends of a trip that goes nowhere, or a corner that two edges have listed.
                self.behind
                    .extend(self.ahead.pop().filter(|_| self.ahead.is_empty()).map(|goal| (goal, arrival, so_far)));
                continue;
            };
            let turn = arrival.perp_dot(heading) * last.pulley.radius;
            if turn < 0.0 && arrival.dot(heading) > 0.0 {
                self.behind.pop();
            } else if let Some(corner) = self.deepest_between([last, next], (heading, length), girth, &mut cursors) {
                self.ahead.push(corner);
            } else {
                let arc = if last.pulley.radius == 0.0 { 0.0 } else { girth.bend * angle_between(arrival, heading) };
                self.behind.push((next, heading, so_far + arc + length));
                self.ahead.pop();
            }
        }
        Some(())
    }

    /// Of the corners that the line between two stops comes too near, the one that most stands in its way.
    #[inline]
    fn deepest_between(
        &self,
        [from, to]: [Stop; 2],
        (heading, length): (DVec2, f64),
        girth: Girth,
        cursors: &mut [usize; 2],
    ) -> Option<Stop> {
        let (origin, mut least, mut deepest) = (from.pulley.touch(heading), girth.solid, None);
        // A corner that the point's path only grazed may now be across the line, by as much as that has moved there.
        let [first_shift, last_shift] = [from, to].map(|stop| stop.pulley.radius.abs() + self.grid_step);
        let slope = (last_shift - first_shift) / length;
        // A path can touch a corner from the cell next to those of the route that have it.
        let (first, last) = (from.cells[0].min(to.cells[0]).saturating_sub(1), from.cells[1].max(to.cells[1]) + 1);
        for side in [LEFT, RIGHT] {
            let (corners, cursor) = (&self.corners[side], &mut cursors[side]);
            while *cursor > 0 && corners[*cursor - 1].cells[1] >= first {
                *cursor -= 1;
            }
            while corners.get(*cursor).is_some_and(|corner| corner.cells[1] < first) {
                *cursor += 1;
            }
            for corner in corners[*cursor..].iter().take_while(|corner| corner.cells[0] <= last) {
                let offset = corner.point - origin;
                let (along, aside) = (heading.dot(offset), heading.perp_dot(offset) * sign_of(side));
                if (aside < least) & (aside > -first_shift - slope * along) & (along > 0.0) & (along < length) {
                    (least, deepest) = (aside, Some(Self::stop_at(corner, side, girth)));
                }
            }
        }
        deepest
    }
}

/// The half of their cell that leads from one point to another.
fn way_within_cell(axis: &Axis, [start, goal]: [&Location; 2]) -> HalfId {
    let [from, to] = [start, goal].map(|end| {
        let share = axis.cell(end.half()).retract(end.point());
        if end.half() == start.half() { share } else { 1.0 - share }
    });
    if from <= to { start.half() } else { start.half().twin() }
}
