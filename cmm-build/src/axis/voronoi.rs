//! Reads the nodes of one window off a Voronoi diagram of its walls. It is the tracer's slow twin.

use std::panic::{AssertUnwindSafe, catch_unwind};

use boostvoronoi::prelude::{Builder, BvError, Diagram, EdgeIndex, SourceCategory};
use cmm_map::internal::{GridPoint, Site};
use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::wall_index::Bend;
use super::window::Window;
use super::{Nodes, WallIndex};
use crate::exact::real;

/// The quarter turns, and their mirror images.
pub const SYMMETRIES: u32 = 8;
/// In steps. Walls are 0.7 steps apart at the least, so a vertex this near to one is its corner.
const AT_CORNER: f64 = 0.1;

/// An exact change of coordinates. Small integers make the library both faster and more reliable.
struct View {
    origin: IVec2,
    divisor: i32,
    quarter_turn: IVec2,
    mirror: IVec2,
}

impl View {
    fn new(mut points: impl Iterator<Item = GridPoint>, symmetry: u32) -> Self {
        let origin = points.next().map_or(IVec2::ZERO, IVec2::from);
        let divisor = points.flat_map(|point| (IVec2::from(point) - origin).abs().to_array()).fold(0, gcd).max(1);
        let quarter_turn = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y][symmetry as usize % 4];
        Self { origin, divisor, quarter_turn, mirror: IVec2::new(1, if symmetry < 4 { 1 } else { -1 }) }
    }

    fn of(&self, point: GridPoint) -> IVec2 {
        self.quarter_turn.rotate((IVec2::from(point) - self.origin) / self.divisor) * self.mirror
    }

    fn back(&self, point: DVec2) -> DVec2 {
        let unturn = self.quarter_turn.as_dvec2() * DVec2::new(1.0, -1.0);
        unturn.rotate(point * self.mirror.as_dvec2()) * f64::from(self.divisor) + self.origin.as_dvec2()
    }
}

fn gcd(mut a: i32, mut b: i32) -> i32 {
    while b != 0 && a != 1 {
        (a, b) = (b, a % b);
    }
    a
}

/// A wall, or the two sides of a wall of zero width.
struct Segment {
    ends: [GridPoint; 2],
    /// The wall that runs along it, and the wall that runs back.
    walls: [Option<Site>; 2],
    /// At each end, the corner that is not convex. There is at most one.
    corners: [Option<Site>; 2],
}

fn segments(walls: &WallIndex, near: &[u32]) -> Vec<Segment> {
    let corners = near.iter().flat_map(|&wall| [wall, walls.lines[wall as usize].next]).map(|corner| corner as usize);
    let open_corners: FxHashMap<GridPoint, Site> = corners
        .filter(|&corner| walls.lines[corner].bend != Bend::Convex)
        .map(|corner| (walls.corners[corner], Site::corner(corner)))
        .collect();
    let undirected = |&wall: &u32| {
        let [a, b] = walls.wall_ends(wall as usize);
        ([a.min(b), a.max(b)], a > b, Site::wall(wall as usize))
    };
    let mut sides: Vec<_> = near.iter().map(undirected).collect();
    sides.sort_unstable();
    let segment = |sides: &[([GridPoint; 2], bool, Site)]| Segment {
        ends: sides[0].0,
        walls: [false, true].map(|back| sides.iter().find(|side| side.1 == back).map(|side| side.2)),
        corners: sides[0].0.map(|end| open_corners.get(&end).copied()),
    };
    sides.chunk_by(|a, b| a.0 == b.0).map(segment).collect()
}

/// The nodes of the axis inside `window` that are off the walls. They are not yet verified.
pub fn nodes(walls: &WallIndex, near: &[u32], window: &Window, symmetry: u32) -> Result<Nodes, String> {
    let segments = &segments(walls, near);
    let ends = || segments.iter().map(|segment| segment.ends);
    let view = View::new(ends().flatten(), symmetry);
    let lines = ends().map(|ends| ends.map(|end| view.of(end))).map(|[a, b]| [a.x, a.y, b.x, b.y]);
    let read = || {
        let diagram = Builder::<i32>::default().with_segments(lines)?.build()?;
        Reader { diagram: &diagram, walls, segments }.read(&view, window)
    };
    match catch_unwind(AssertUnwindSafe(read)) {
        Ok(result) => result.map_err(|error| format!("the Voronoi diagram failed: {error}")),
        Err(_) => Err("the Voronoi library panicked".into()),
    }
}

struct Reader<'a> {
    diagram: &'a Diagram,
    walls: &'a WallIndex<'a>,
    segments: &'a [Segment],
}

impl Reader<'_> {
    fn read(&self, view: &View, window: &Window) -> Result<Nodes, BvError> {
        let mut nodes = Nodes::default();
        let mut sites = Vec::new();
        for vertex in self.diagram.vertices() {
            let point = view.back(DVec2::new(vertex.x(), vertex.y()));
            if !window.contains(point) || !self.sites_around(vertex.get_incident_edge()?, point, &mut sites)? {
                continue;
            }
            if view.mirror.y < 0 {
                sites.reverse();
            }
            let pairs = (0..sites.len()).map(|k| [sites[k], sites[(k + 1) % sites.len()]]);
            nodes.push(point, pairs.filter(|&[right, left]| !self.walls.meet_at_spoke(right, left)));
        }
        Ok(nodes)
    }

    /// Lists the sites round a vertex, counter-clockwise in the diagram. False for a vertex that
    /// is on a wall or in an obstacle.
    fn sites_around(&self, first: EdgeIndex, point: DVec2, sites: &mut Vec<Site>) -> Result<bool, BvError> {
        sites.clear();
        let mut edge = first;
        while sites.len() < self.diagram.num_cells() {
            let (source, category) = self.diagram.cell(self.diagram.edge_get_cell(edge)?)?.source_index_2();
            let segment = &self.segments[source.usize()];
            let [a, b] = segment.ends.map(real);
            let site = match category {
                SourceCategory::SegmentStart | SourceCategory::SinglePoint => segment.corners[0],
                SourceCategory::SegmentEnd => segment.corners[1],
                SourceCategory::Segment => segment.walls[usize::from((b - a).perp_dot(point - a) < 0.0)],
            };
            match site {
                Some(site) if point.distance_squared(a).min(point.distance_squared(b)) > AT_CORNER * AT_CORNER => {
                    sites.push(site)
                }
                _ => return Ok(false),
            }
            edge = self.diagram.edge_get_twin(self.diagram.edge_get_prev(edge)?)?;
            if edge == first {
                return Ok(true);
            }
        }
        Err(BvError::InternalError("the edges round a vertex do not close".into()))
    }
}
