//! The funnel algorithm, for a point. Its vertices form a tree of shortest paths, so a funnel is a
//! few indices, and a copy of it can go on down another branch.

use cmm_map::internal::{Axis, NONE};
use glam::{DVec2, Vec2};

use super::portal::Portal;

pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;

/// 1 for the left and −1 for the right.
#[inline]
pub fn sign_of(side: usize) -> f64 {
    1.0 - 2.0 * side as f64
}

/// A point of a corridor's border.
#[derive(Clone, Copy)]
pub struct BorderPoint {
    pub point: DVec2,
    /// If it is a corner: the place along the route of a cell that has it as a site.
    pub cell: u32,
    pub side: u8,
    /// Every path through the corridor bends here.
    pub is_forced: bool,
}

impl BorderPoint {
    #[inline]
    pub fn of_portal(axis: &Axis, portal: Portal, cell: u32) -> [Self; 2] {
        let (feet, sides) = (portal.feet(axis), portal.sides());
        [LEFT, RIGHT].map(|side| Self {
            point: feet[side],
            cell: if axis.half(sides[side]).site.is_corner() { cell } else { NONE },
            side: side as u8,
            is_forced: false,
        })
    }
}

/// The length of a shortest path, and how fast that grows with the radius.
#[derive(Clone, Copy, Default)]
pub struct Measure {
    pub length: f32,
    pub growth: f32,
    heading: Vec2,
}

#[derive(Clone, Copy)]
pub struct Vertex {
    pub point: DVec2,
    /// From its parent.
    step: DVec2,
    pub parent: u32,
    pub cell: u32,
    pub side: u8,
    measure: Measure,
}

#[derive(Clone, Copy, Default)]
pub struct Funnel {
    apex: u32,
    /// The last vertex of each side's chain, which is the apex if the chain is empty.
    pub tips: [u32; 2],
    /// The first vertex of each chain that is not empty.
    firsts: [u32; 2],
}

/// Shortest paths from one source, which is vertex 0. They have lengths only if `MEASURED`.
#[derive(Default)]
pub struct PathTree<const MEASURED: bool> {
    pub vertices: Vec<Vertex>,
    /// How the source moves as the radius grows.
    drift: Vec2,
    /// Points closer than these are one: to the source, and to any other. Both are squared.
    merge: [f64; 2],
}

impl<const MEASURED: bool> PathTree<MEASURED> {
    /// `tolerance` is the map's.
    pub fn restart(&mut self, source: DVec2, drift: Vec2, tolerance: f64) -> Funnel {
        self.vertices.clear();
        let measure = Measure::default();
        self.vertices.push(Vertex { point: source, step: DVec2::ZERO, parent: NONE, cell: NONE, side: 0, measure });
        // Two corners are a step of the grid apart, which is 100 tolerances.
        (self.drift, self.merge) = (drift, [tolerance, 50.0 * tolerance].map(|distance| distance * distance));
        Funnel::default()
    }

    /// Starts from a point on the chord between two feet, where the funnel is a half plane.
    pub fn restart_on(&mut self, feet: [BorderPoint; 2], source: DVec2, drift: Vec2, tolerance: f64) -> Funnel {
        let mut funnel = self.restart(source, drift, tolerance);
        for side in [LEFT, RIGHT] {
            if !self.is_at(0, feet[side].point) {
                let vertex = self.add(0, feet[side]);
                (funnel.tips[side], funnel.firsts[side]) = (vertex, vertex);
            }
        }
        funnel
    }

    #[inline]
    fn is_at(&self, vertex: u32, point: DVec2) -> bool {
        self.vertices[vertex as usize].point.distance_squared(point) <= self.merge[usize::from(vertex != 0)]
    }

    #[inline]
    fn extended(&self, parent: u32, point: DVec2) -> Measure {
        let from = &self.vertices[parent as usize];
        let step = (point - from.point).as_vec2();
        let length = step.length();
        let heading = step * (1.0 / length.max(f32::MIN_POSITIVE));
        // A path gains the angle of each bend. The chord of that angle is cheaper, and never too much.
        let growth = if parent == 0 { -heading.dot(self.drift) } else { heading.distance(from.measure.heading) };
        Measure { length: from.measure.length + length, growth: from.measure.growth + growth, heading }
    }

    #[inline]
    fn add(&mut self, parent: u32, BorderPoint { point, cell, side, .. }: BorderPoint) -> u32 {
        let measure = if MEASURED { self.extended(parent, point) } else { Measure::default() };
        let step = point - self.vertices[parent as usize].point;
        self.vertices.push(Vertex { point, step, parent, cell, side, measure });
        self.vertices.len() as u32 - 1
    }

    /// Positive if a path through a vertex turns left to get to a point.
    #[inline]
    fn turn(&self, vertex: u32, point: DVec2) -> f64 {
        let vertex = &self.vertices[vertex as usize];
        vertex.step.perp_dot(point - vertex.point)
    }

    /// Whether a path through a vertex turns right round to get to a point, as it does at the end of a thin wall.
    #[inline]
    fn doubles_back(&self, vertex: u32, point: DVec2) -> bool {
        let Vertex { step, point: origin, .. } = self.vertices[vertex as usize];
        let (offset, turn) = (point - origin, self.turn(vertex, point));
        step.dot(offset) < 0.0 && turn * turn <= self.merge[0] * (step.length_squared() + offset.length_squared())
    }

    /// The last vertex of the shortest path to the next point on one side. The apex moves up to it if it must.
    #[inline]
    fn attach(&self, funnel: &mut Funnel, side: usize, point: DVec2) -> u32 {
        let (sign, other, mut vertex) = (sign_of(side), 1 - side, funnel.tips[side]);
        while vertex != funnel.apex {
            if self.turn(vertex, point) * sign > 0.0 || self.doubles_back(vertex, point) {
                return vertex;
            }
            vertex = self.vertices[vertex as usize].parent;
        }
        let first = funnel.firsts[other];
        if funnel.tips[other] != funnel.apex && self.turn(first, point) * sign < 0.0 {
            vertex = funnel.tips[other];
            while vertex != first && self.turn(vertex, point) * sign >= 0.0 {
                funnel.firsts[other] = vertex;
                vertex = self.vertices[vertex as usize].parent;
            }
            funnel.apex = vertex;
        }
        vertex
    }

    #[inline]
    pub fn push(&mut self, funnel: &mut Funnel, next: BorderPoint) {
        let side = usize::from(next.side & 1);
        let tip = funnel.tips[side];
        if !self.is_at(tip, next.point) {
            let parent = self.attach(funnel, side, next.point);
            funnel.tips[side] = self.add(parent, next);
            if parent == funnel.apex {
                funnel.firsts[side] = funnel.tips[side];
            }
        } else if !MEASURED && next.cell != NONE && self.vertices[tip as usize].cell == NONE {
            // A foot at the end of a wall comes just before the corner, which takes its place.
            let vertex = &mut self.vertices[tip as usize];
            (vertex.step, vertex.point, vertex.cell) =
                (vertex.step + (next.point - vertex.point), next.point, next.cell);
        }
        if next.is_forced {
            funnel.apex = funnel.tips[side];
            funnel.tips = [funnel.apex; 2];
        }
    }

    #[inline]
    pub fn push_portal(&mut self, funnel: &mut Funnel, axis: &Axis, portal: Portal, cell: u32) {
        for point in BorderPoint::of_portal(axis, portal, cell) {
            self.push(funnel, point);
        }
    }

    /// The last vertex of the shortest path to a point on or beyond the funnel's last portal.
    #[inline]
    pub fn last_bend(&self, mut funnel: Funnel, point: DVec2) -> u32 {
        self.attach(&mut funnel, LEFT, point)
    }

    /// Of the path to a point of the last portal, which moves by `drift` as the radius grows.
    #[inline]
    pub fn measure(&self, funnel: Funnel, point: DVec2, drift: Vec2) -> Measure {
        let measure = match funnel.tips.into_iter().find(|&tip| self.is_at(tip, point)) {
            Some(0) => return Measure { growth: drift.distance(self.drift), ..Measure::default() },
            Some(tip) => self.vertices[tip as usize].measure,
            None => self.extended(self.last_bend(funnel, point), point),
        };
        Measure { growth: measure.growth + measure.heading.dot(drift), ..measure }
    }

    /// From a vertex back to the source.
    pub fn path_to(&self, vertex: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(vertex), |&vertex| {
            Some(self.vertices[vertex as usize].parent).filter(|&it| it != NONE)
        })
    }
}
