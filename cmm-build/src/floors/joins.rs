//! Finds where layers meet, and joins their walls into rings that run from layer to layer.

use std::f64::consts::TAU;

use cmm_map::internal::{Bounds, BoxTree, Grid, GridPoint, Join, Surface, Walls};

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::exact::real;
use crate::walkable::{Corner, Ring};

/// In steps. Edges that were drawn together are no further apart after snapping.
const TOGETHER: f64 = 2.5;

/// A piece of a layer's border, with the layer on its left.
#[derive(Clone, Copy)]
struct Edge {
    ends: [GridPoint; 2],
    layer: u32,
    is_open: bool,
    next: usize,
    /// The same piece of another layer.
    twin: Option<usize>,
}

/// For each layer, its rings.
pub type Borders = Vec<Vec<Ring>>;

/// What tells whether two layers are at nearly one height.
pub struct Heights<'a> {
    pub surfaces: &'a [Surface],
    pub grid: Grid,
    pub step: f64,
    /// Layers with seams are known to meet there, and may have steps of their own at the ends of one.
    pub has_seams: bool,
}

impl Heights<'_> {
    fn at(&self, layer: u32, point: DVec2) -> f64 {
        self.surfaces[layer as usize].at(self.grid.to_level(point)).0
    }

    /// Two heights of an edge that are the same from either end.
    pub fn of_edge(&self, layer: u32, [a, b]: [GridPoint; 2]) -> [f64; 2] {
        let [first, last] = [a.min(b), a.max(b)].map(real);
        if self.has_seams {
            // No symmetry puts a step at this point.
            return [self.at(layer, first.lerp(last, std::f64::consts::LOG10_E)); 2];
        }
        [first, last].map(|end| self.at(layer, end))
    }
}

pub fn rise_between(one: [f64; 2], other: [f64; 2]) -> f64 {
    (one[0] - other[0]).abs().max((one[1] - other[1]).abs())
}

fn edges_of(borders: &Borders) -> Vec<Edge> {
    let mut edges = Vec::new();
    for (ring, layer) in borders.iter().zip(0..).flat_map(|(rings, layer)| rings.iter().map(move |ring| (ring, layer)))
    {
        let (first, after) = (edges.len(), |index: usize| (index + 1) % ring.len());
        edges.extend((0..ring.len()).map(|index| Edge {
            ends: [ring[index].at, ring[after(index)].at],
            is_open: ring[index].is_open,
            layer,
            next: first + after(index),
            twin: None,
        }));
    }
    edges
}

/// Cuts each edge where an edge of another layer that runs along it ends, so that they share whole pieces.
pub fn cut_at_meetings(borders: &mut Borders, heights: &Heights) {
    let Seams(edges) = pair_edges(borders, heights);
    let is_single = |edge: &Edge| edge.is_open && edge.twin.is_none();
    let single = Vec::from_iter((0..edges.len() as u32).filter(|&edge| is_single(&edges[edge as usize])));
    let tree = BoxTree::over(single, |edge| edges[edge as usize].ends.map(real));
    let are_level =
        |[one, other]: [u32; 2], at| (heights.at(one, real(at)) - heights.at(other, real(at))).abs() <= heights.step;
    let cuts = edges.iter().map(|own| {
        if !is_single(own) {
            return Vec::new();
        }
        let [start, end] = own.ends.map(real);
        let ((along, length), bounds) =
            ((end - start).normalize_and_length(), Bounds::around([start, end]).grown(TOGETHER));
        let share = |at: GridPoint| along.dot(real(at) - start);
        let mut cuts = Vec::new();
        tree.for_each(
            |other| other.meets(&bounds),
            |other| {
                let other = &edges[other as usize];
                let [first, last] = other.ends.map(real);
                // Where the two overlap, the other is beside this one at both ends.
                let offset_at = |distance: f64| {
                    along
                        .perp_dot(first.lerp(last, (distance - share(other.ends[0])) / along.dot(last - first)) - start)
                };
                let span = [share(other.ends[1]).max(0.0), share(other.ends[0]).min(length)];
                if other.layer != own.layer
                    && span[1] - span[0] > TOGETHER
                    && span.into_iter().all(|distance| offset_at(distance).abs() <= TOGETHER)
                {
                    let is_inside = |&at: &GridPoint| {
                        share(at) > 0.5 && share(at) < length - 0.5 && are_level([own.layer, other.layer], at)
                    };
                    cuts.extend(other.ends.into_iter().filter(is_inside));
                }
            },
        );
        cuts.sort_by(|&a, &b| share(a).total_cmp(&share(b)));
        cuts.dedup();
        cuts
    });
    let mut cuts = Vec::from_iter(cuts).into_iter();
    for ring in borders.iter_mut().flatten() {
        let mut pieces = |corner: Corner| {
            [corner.at].into_iter().chain(cuts.next().unwrap_or_default()).map(move |at| Corner { at, ..corner })
        };
        *ring = ring.iter().flat_map(|&corner| pieces(corner)).collect();
    }
}

/// The edges of all layers, each with its twin.
pub struct Seams(Vec<Edge>);

pub fn pair_edges(borders: &Borders, heights: &Heights) -> Seams {
    let (mut edges, mut by_ends) = (edges_of(borders), FxHashMap::<_, Vec<usize>>::default());
    let open = Vec::from_iter((0..edges.len()).filter(|&index| edges[index].is_open));
    open.iter().for_each(|&index| by_ends.entry(edges[index].ends).or_default().push(index));
    let opposite = |edge: &Edge| by_ends.get(&[edge.ends[1], edge.ends[0]]).map_or(&[][..], Vec::as_slice);
    // An edge that has its own layer on both sides is a thin wall.
    let may_join = |edge: &Edge| {
        let others = opposite(edge);
        edge.is_open
            && !others.is_empty()
            && others.binary_search_by_key(&edge.layer, |&other| edges[other].layer).is_err()
    };
    let mut free =
        Vec::from_iter(edges.iter().map(|edge| may_join(edge).then(|| heights.of_edge(edge.layer, edge.ends))));
    for index in open {
        let Some(own) = free[index] else { continue };
        let rises = opposite(&edges[index]).iter().filter_map(|&other| Some((rise_between(own, free[other]?), other)));
        if let Some((_, other)) = rises.filter(|entry| entry.0 <= heights.step).min_by(|a, b| a.0.total_cmp(&b.0)) {
            (edges[index].twin, edges[other].twin) = (Some(other), Some(index));
            (free[index], free[other]) = (None, None);
        }
    }
    Seams(edges)
}

impl Seams {
    /// The points round which the ground winds more than a full turn, as at the middle of a spiral, with each layer there.
    pub fn poles(&self) -> Vec<(GridPoint, u32)> {
        let (Self(edges), mut poles) = (self, Vec::new());
        let angle_after = |edge: &Edge| {
            let [back, ahead] = [edge.ends[0], edges[edge.next].ends[1]].map(|other| real(other) - real(edge.ends[1]));
            let angle = libm::atan2(ahead.perp_dot(back), ahead.dot(back));
            if angle > 0.0 { angle } else { angle + TAU }
        };
        // Fans that start at a wall come first. Those that are left go all the way round.
        let (mut is_seen, all) = (vec![false; edges.len()], 0..edges.len());
        for first in all.clone().filter(|&index| edges[index].twin.is_none()).chain(all) {
            let fan = std::iter::successors(Some(first), |&index| edges[edges[index].next].twin);
            let fan = Vec::from_iter(
                fan.take_while(|&index| !std::mem::replace(&mut is_seen[index], true)).map(|index| &edges[index]),
            );
            if fan.iter().copied().map(angle_after).sum::<f64>() > TAU + 1e-9 {
                poles.extend(fan.iter().map(|edge| (edge.ends[1], edge.layer)));
            }
        }
        poles
    }

    /// The rings of walls, as the start and the layer of each.
    fn rings(&self) -> impl Iterator<Item = Vec<(GridPoint, u32)>> {
        let (Self(edges), mut is_traced) = (self, vec![false; self.0.len()]);
        let ring_from = move |mut index: usize| {
            let mut ring = Vec::new();
            while !std::mem::replace(&mut is_traced[index], true) {
                ring.push((edges[index].ends[0], edges[index].layer));
                index = edges[index].next;
                while let Some(twin) = edges[index].twin {
                    index = edges[twin].next;
                }
            }
            ring
        };
        (0..edges.len()).filter(|&index| edges[index].twin.is_none()).map(ring_from).filter(|ring| !ring.is_empty())
    }

    /// The rings that lie on a join, and are no more than so many steps across.
    pub fn specks(&self, size: f64) -> Vec<Vec<(GridPoint, u32)>> {
        let is_speck = |ring: &Vec<(GridPoint, u32)>| {
            let Bounds { min, max } = Bounds::around(ring.iter().map(|wall| real(wall.0)));
            (max - min).max_element() <= size && ring.iter().any(|wall| wall.1 != ring[0].1)
        };
        self.rings().filter(is_speck).collect()
    }

    /// The walls, the layer of each, and the joins.
    pub fn connect(&self) -> (Walls, Vec<u32>, Vec<Join>) {
        let Self(edges) = self;
        let (mut walls, mut layers) = (Walls::default(), Vec::new());
        for ring in self.rings() {
            walls.corners.extend(ring.iter().map(|wall| wall.0));
            layers.extend(ring.iter().map(|wall| wall.1));
            walls.ring_ends.push(walls.corners.len() as u32);
        }
        let joins = edges
            .iter()
            .filter_map(|edge| Some(Join { from: edge.layer, to: edges[edge.twin?].layer, ends: edge.ends }));
        (walls, layers, joins.collect())
    }
}
