//! The cheapest ways of a point through one room, over its corners and the stations of its areas.

use std::f64::consts::FRAC_1_SQRT_2;

use cmm_map::Location;
use cmm_map::internal::HalfId;
use glam::{DVec2, Vec2, Vec4};
use smallvec::SmallVec;

use crate::atlas::{Girth, crosses};
use crate::gates::{GateWay, Network, Passage, RoomId};
use crate::stations::{BorderStations, Sampling, hair};
use crate::terrain::Terrain;

/// The lines of a room grow with the square of its nodes.
const MOST_NODES: usize = 128;
/// The spacing of stations, as a share of the room's diagonal, and of their ring's length.
const SPACING: [f64; 2] = [1.0 / 8.0, 1.0 / 4.0];
/// The share by which stations so far apart may overstate a way.
pub const ROUGHNESS: f32 = 0.03;
const WORK_PER_LINE: u64 = 8;

/// One of the four points of an edge's gate.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub edge: u32,
    pub point: usize,
}

#[derive(Clone, Copy)]
enum Kind {
    /// With how it moves as the radius grows, and whether it is at a wall.
    OnGate(Vec2, bool),
    /// With its normal, and how far a line that touches it can lean towards that.
    Corner(DVec2, f64),
    Station(Location),
}

#[derive(Clone, Copy)]
struct Node {
    point: DVec2,
    half: HalfId,
    rate: f64,
    kind: Kind,
}

impl Node {
    fn is_at_wall(&self) -> bool {
        matches!(self.kind, Kind::Corner(..) | Kind::OnGate(_, true))
    }

    fn station(&self) -> Option<Location> {
        if let Kind::Station(place) = self.kind { Some(place) } else { None }
    }

    fn admits(&self, heading: DVec2) -> bool {
        !matches!(self.kind, Kind::Corner(normal, lean) if normal.dot(heading).abs() > lean)
    }
}

/// The cheapest way from a node to a point of a gate.
#[derive(Clone, Copy)]
struct Onward {
    cost: f32,
    /// How fast that grows with the radius, but for the node's own share.
    growth: f32,
    heading: Vec2,
    next: u8,
}

#[derive(Clone)]
pub struct Roadmap {
    gates: Box<[u32]>,
    /// The points of the gates come first.
    nodes: Vec<Node>,
    borders: Vec<[DVec2; 2]>,
    /// For each point of a gate, from each node.
    ways: Vec<Onward>,
    /// From each gate.
    passages: Vec<Vec<Passage>>,
}

impl Roadmap {
    /// There is none if lengths will do, or if four points cannot stand for a gate because a border is near it.
    pub fn new(net: Network, terrain: Terrain, room: u32, work: &mut u64) -> Option<Self> {
        let (graph, features, mut cells) = (net.graph, terrain.features(), 0);
        let (gates, bounds) =
            (graph.rooms[room as usize].gates(), graph.bounds_of(net.atlas, RoomId::Room(room), &mut cells));
        *work += cells as u64;
        let (mut least, mut most, mut borders) = (1.0_f64, 1.0_f64, Vec::new());
        features.areas.near(bounds, |area| {
            let rate = terrain.rules.cost_of(features.tag_of_area[area]);
            (least, most) = (least.min(rate), most.max(rate));
        });
        (least == 1.0 && most > 1.0).then_some(())?;
        features.border_tree.near(bounds, |border| borders.push(&features.borders[border]));
        let is_even = |&gate: &u32| {
            let gate = graph.edge(gate).gate;
            borders.iter().all(|border| !gate.disc_meets(border.ends))
        };
        (borders.len() <= MOST_NODES && gates.iter().all(is_even)).then_some(())?;

        let sampling = Sampling {
            origin: bounds[0],
            share: SPACING[0],
            trip: bounds[0].distance(bounds[1]),
            ring_share: SPACING[1],
        };
        let (mut nodes, mut points) = (wall_nodes(net, terrain, room), Vec::new());
        borders.iter().for_each(|border| BorderStations::new(terrain, border, sampling, &mut points).add_all(0.0));
        let places = points.into_iter().flat_map(|point| net.atlas.map.locate_on_each_floor(point));
        let own = places.filter(|place| graph.room_of(net.atlas, place.half()) == RoomId::Room(room));
        nodes.extend(own.map(|place| node_at(terrain, &place)));
        (nodes.len() <= MOST_NODES).then_some(())?;

        let borders = borders.iter().map(|border| border.ends).collect();
        let mut roadmap = Self { gates: gates.into(), nodes, borders, ways: Vec::new(), passages: Vec::new() };
        let lines = roadmap.price_lines(terrain);
        *work += WORK_PER_LINE * lines.len() as u64;
        (0..4 * gates.len()).for_each(|point| roadmap.add_ways_to(point, &lines));
        roadmap.passages =
            gates.iter().map(|&gate| roadmap.weigh_passages(gate, &graph.passages[gate as usize ^ 1])).collect();
        Some(roadmap)
    }

    fn price(&self, terrain: Terrain, from: &Node, to: &Node) -> f32 {
        let (line, (heading, length)) = ([from.point, to.point], (to.point - from.point).normalize_and_length());
        let ray = Girth::new(&terrain.basis.map, 0.0).solid;
        if !from.admits(heading)
            || !to.admits(heading)
            || !terrain.basis.is_clear([from, to].map(|node| (node.point, node.half)), ray)
        {
            return f32::INFINITY;
        }
        let is_even =
            !terrain.features().knows_floors && self.borders.iter().all(|&border| crosses(line, border).is_none());
        let rate = if is_even { from.rate } else { terrain.near((from.point, from.half)).mean_along(line, |_| 1.0) };
        (rate * length.max(f64::MIN_POSITIVE)) as f32
    }

    /// From each node to each.
    fn price_lines(&self, terrain: Terrain) -> Vec<f32> {
        let count = self.nodes.len();
        let mut lines = vec![f32::INFINITY; count * count];
        for (one, other) in (0..count).flat_map(|one| (0..one).map(move |other| (one, other))) {
            lines[one * count + other] = self.price(terrain, &self.nodes[one], &self.nodes[other]);
            lines[other * count + one] = lines[one * count + other];
        }
        lines
    }

    /// Dijkstra's algorithm.
    fn add_ways_to(&mut self, target: usize, lines: &[f32]) {
        let (count, first) = (self.nodes.len(), self.ways.len());
        self.ways.resize(
            first + count,
            Onward { cost: f32::INFINITY, growth: 0.0, heading: Vec2::ZERO, next: target as u8 },
        );
        let (ways, mut open) = (&mut self.ways[first..], SmallVec::<[usize; MOST_NODES]>::from_iter(0..count));
        ways[target].cost = 0.0;
        while let Some(place) = (0..open.len()).min_by_key(|&place| ways[open[place]].cost.to_bits()) {
            let node = open.swap_remove(place);
            let next = usize::from(ways[node].next);
            ways[node].heading = (self.nodes[next].point - self.nodes[node].point).as_vec2().normalize_or_zero();
            ways[node].growth = growth_by(&self.nodes[next], &ways[next], ways[node].heading);
            for &other in &open {
                let cost = ways[node].cost + lines[node * count + other];
                if cost < ways[other].cost {
                    (ways[other].cost, ways[other].next) = (cost, node as u8);
                }
            }
        }
    }

    fn node_of(&self, Crossing { edge, point }: Crossing) -> Option<usize> {
        Some(4 * self.gates.binary_search(&edge).ok()? + point)
    }

    fn ways_to(&self, node: usize) -> &[Onward] {
        &self.ways[node * self.nodes.len()..][..self.nodes.len()]
    }

    /// Passages to links keep their lengths.
    fn weigh_passages(&self, gate: u32, plain: &[Passage]) -> Vec<Passage> {
        let weigh = |plain: &Passage| {
            let [from, to] = [gate, plain.to].map(|edge| self.node_of(Crossing { edge, point: 0 }));
            let (from, to, mut passage) = (from?, to?, Passage { roughness: plain.roughness.max(ROUGHNESS), ..*plain });
            for (row, column) in (0..4).flat_map(|row| (0..4).map(move |column| (row, column))) {
                let way = self.ways_to(to + column)[from + row];
                let Kind::OnGate(drift, _) = self.nodes[from + row].kind else { continue };
                (passage.lengths[row][column], passage.growths[row][column]) =
                    (way.cost, way.growth - way.heading.dot(drift));
            }
            Some(passage)
        };
        plain.iter().map(|passage| weigh(passage).unwrap_or(*passage)).collect()
    }

    #[inline]
    pub fn passages_from(&self, gate: u32) -> &[Passage] {
        &self.passages[self.gates.partition_point(|&other| other < gate)]
    }

    /// Where a way from a point on dear ground to a node best crosses a border, by Snell's law.
    /// The stations are too far apart for that, as the point may be very near the border.
    fn way_out(&self, terrain: Terrain, from: &Node, to: &Node) -> Option<Node> {
        let ratio = Some(to.rate / from.rate).filter(|&ratio| ratio < 1.0)?;
        let crossings = self.borders.iter().map(|&border| refraction(border, [from.point, to.point], ratio));
        let cost = |at: &DVec2| at.distance(from.point) + ratio * at.distance(to.point);
        let crossing = crossings.min_by(|one, other| cost(one).total_cmp(&cost(other)))?;
        let beyond = crossing + (crossing - from.point).normalize_or_zero() * 2.0 * hair(terrain);
        terrain.basis.map.locate_near(from.half, beyond).map(|place| node_at(terrain, &place))
    }

    /// The cost from a point to a node, and the station on the way if the straight line is dearer.
    fn price_hop(&self, terrain: Terrain, from: &Node, to: &Node) -> (f32, Option<Node>) {
        let straight = self.price(terrain, from, to);
        let by =
            |station: Node| (self.price(terrain, from, &station) + self.price(terrain, &station, to), Some(station));
        self.way_out(terrain, from, to).map(by).filter(|bent| bent.0 < straight).unwrap_or((straight, None))
    }

    /// The first node of the cheapest way from a point to a node on a gate, and what that way costs.
    /// `lines` holds the cost of the line to each node that has been priced, and otherwise NaN.
    fn first_hop(&self, terrain: Terrain, from: &Node, target: usize, lines: &mut [f32]) -> (usize, f32) {
        let (ways, mut best) = (self.ways_to(target), (target, f32::INFINITY));
        for index in [target].into_iter().chain(0..self.nodes.len()) {
            let node = &self.nodes[index];
            if lines[index].is_nan() && ways[index].cost + (from.point.distance(node.point) as f32) < best.1 {
                lines[index] = self.price_hop(terrain, from, node).0;
            }
            if lines[index] + ways[index].cost < best.1 {
                best = (index, lines[index] + ways[index].cost);
            }
        }
        best
    }

    /// Returns the work that it took.
    pub fn weigh(&self, terrain: Terrain, from: &Location, gates: &mut [GateWay]) -> u64 {
        let (from, mut lines) = (node_at(terrain, from), [f32::NAN; MOST_NODES]);
        for way in gates {
            let Some(first) = self.node_of(Crossing { edge: way.edge, point: 0 }) else { continue };
            let measures = [0, 1, 2, 3].map(|point| {
                let (hop, cost) = self.first_hop(terrain, &from, first + point, &mut lines);
                let heading = (self.nodes[hop].point - from.point).as_vec2().normalize_or_zero();
                (cost, growth_by(&self.nodes[hop], &self.ways_to(first + point)[hop], heading))
            });
            let [a, b, c, d] = measures;
            (way.lengths, way.growths) = (Vec4::new(a.0, b.0, c.0, d.0), Vec4::new(a.1, b.1, c.1, d.1));
        }
        WORK_PER_LINE * self.nodes.len() as u64
    }

    fn stations(&self, first: usize, target: usize) -> impl Iterator<Item = Location> {
        let ways = self.ways_to(target);
        let nodes = std::iter::successors(Some(first), move |&node| (node != target).then(|| ways[node].next.into()));
        nodes.filter_map(|node| self.nodes[node].station())
    }

    pub fn stations_between(&self, from: Crossing, to: Crossing) -> impl Iterator<Item = Location> {
        self.node_of(from).zip(self.node_of(to)).into_iter().flat_map(|(first, target)| self.stations(first, target))
    }

    pub fn stations_from(&self, terrain: Terrain, from: &Location, to: Crossing) -> impl Iterator<Item = Location> {
        let stations = |target| {
            let from = node_at(terrain, from);
            let hop = self.first_hop(terrain, &from, target, &mut [f32::NAN; MOST_NODES]).0;
            let way_out = self.price_hop(terrain, &from, &self.nodes[hop]).1;
            way_out.and_then(|node| node.station()).into_iter().chain(self.stations(hop, target))
        };
        self.node_of(to).map(stations).into_iter().flatten()
    }
}

/// The point of a border at which a way between two points is cheapest, if the second part has `ratio` times the first's rate.
fn refraction([a, b]: [DVec2; 2], [from, to]: [DVec2; 2], ratio: f64) -> DVec2 {
    const HALVINGS: u32 = 6;
    let (along, length) = (b - a).normalize_and_length();
    let [(foot, depth), (far_foot, far_depth)] = [from, to].map(|at| (along.dot(at - a), along.perp_dot(at - a)));
    // No way leaves at more than the critical angle.
    let widest = depth.abs() * ratio / (1.0 - ratio * ratio).sqrt();
    let [mut near, mut far] = [foot, foot + (far_foot - foot).clamp(-widest, widest)];
    for _ in 0..HALVINGS {
        let middle = near.midpoint(far);
        let sines = [(middle - foot, depth), (far_foot - middle, far_depth)]
            .map(|(aside, depth)| DVec2::new(aside, depth).normalize_or_zero().x.abs());
        *(if sines[0] < ratio * sines[1] { &mut near } else { &mut far }) = middle;
    }
    a + along * near.midpoint(far).clamp(0.0, length)
}

/// Of a way that comes to a node on a heading, and goes on from there.
fn growth_by(node: &Node, onward: &Onward, heading: Vec2) -> f32 {
    match node.kind {
        Kind::OnGate(drift, _) if onward.cost == 0.0 => heading.dot(drift),
        _ if node.is_at_wall() => onward.growth + heading.distance(onward.heading),
        _ => onward.growth,
    }
}

fn node_at(terrain: Terrain, place: &Location) -> Node {
    Node {
        point: place.point(),
        half: place.half(),
        rate: terrain.near((place.point(), place.half())).rate_at(place.point()),
        kind: Kind::Station(*place),
    }
}

/// The points of a room's gates, and then its corners. Each is a hair off the walls.
fn wall_nodes(Network { atlas, graph, .. }: Network, terrain: Terrain, room: u32) -> Vec<Node> {
    /// A line between two nodes is not quite that between their corners.
    const LEEWAY: f64 = 0.02;
    /// A node straight ahead of a sharper corner would not see along its walls, so it gets one to each side.
    const SHARP: f64 = 0.2;
    let (axis, hair, mut nodes, mut corners) = (atlas.map.axis(), hair(terrain), Vec::new(), Vec::new());
    let node = |point: DVec2, half, kind| Node { point, half, rate: terrain.near((point, half)).rate_at(point), kind };
    for edge in graph.rooms[room as usize].gates().iter().map(|&gate| graph.edge(gate)) {
        let (half, shift) = (edge.portal(edge.gate_portal).half(), hair.min(edge.narrowest));
        for (index, (point, drift)) in edge.gate.points().into_iter().enumerate() {
            nodes.push(node(point + drift.as_dvec2() * shift, half, Kind::OnGate(drift, index % 3 == 0)));
        }
    }
    graph.for_each_half_round(atlas, room, |half| {
        corners.extend(axis.half(half).site.is_corner().then(|| atlas.corners.of_half(axis, half)));
    });
    corners.sort_unstable();
    corners.dedup();
    let on_gates = nodes.len();
    for corner in corners.into_iter().filter_map(|corner| atlas.corners.list.get(corner as usize)) {
        let facing = |normal: DVec2, lean: f64| {
            node(corner.point + normal * hair, corner.half, Kind::Corner(normal, lean + LEEWAY))
        };
        if corner.least_cosine < SHARP {
            let normals = [-1.0, 1.0].map(|side| (corner.normal + corner.normal.perp() * side) * FRAC_1_SQRT_2);
            nodes.extend(normals.map(|normal| facing(normal, FRAC_1_SQRT_2)));
            continue;
        }
        let own = facing(corner.normal, (1.0 - corner.least_cosine * corner.least_cosine).max(0.0).sqrt());
        // A gate's end stands in for its corner, once it is where it sees along both walls.
        let is_here = |end: &&mut Node| end.is_at_wall() && end.point.distance(corner.point) < 2.0 * hair;
        let mut has_stand_in = false;
        for end in nodes[..on_gates].iter_mut().filter(is_here) {
            (end.point, has_stand_in) = (own.point, true);
        }
        nodes.extend((!has_stand_in).then_some(own));
    }
    nodes
}
