//! Finds where layers meet, and joins their walls into rings that run from layer to layer.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use cmm_map::internal::{GridPoint, Join, Walls};

use crate::box_tree::{Bounds, BoxTree};
use crate::exact::real;

/// In steps. Edges that were drawn together are no further apart after snapping.
const TOGETHER: f64 = 2.5;

/// A piece of a layer's border, with the layer on its left.
#[derive(Clone, Copy)]
struct Edge {
    ends: [GridPoint; 2],
    layer: u32,
    next: usize,
    /// The same piece of another layer.
    twin: Option<usize>,
}

/// For each layer, its rings.
pub type Borders = Vec<Vec<Vec<GridPoint>>>;

/// Whether two layers are at nearly one height at a point.
pub type AreLevel<'a> = &'a dyn Fn([u32; 2], GridPoint) -> bool;

fn edges_of(borders: &Borders) -> Vec<Edge> {
    let mut edges = Vec::new();
    for (ring, layer) in borders.iter().zip(0..).flat_map(|(rings, layer)| rings.iter().map(move |ring| (ring, layer)))
    {
        let (first, after) = (edges.len(), |index: usize| (index + 1) % ring.len());
        edges.extend((0..ring.len()).map(|index| Edge {
            ends: [ring[index], ring[after(index)]],
            layer,
            next: first + after(index),
            twin: None,
        }));
    }
    edges
}

/// Cuts each edge where an edge of another layer that runs along it ends, so that they share whole pieces.
pub fn cut_at_meetings(borders: &mut Borders, are_level: AreLevel) {
    let edges = edges_of(borders);
    let tree = BoxTree::new(edges.len(), |edge| edges[edge as usize].ends.map(real));
    let cuts = edges.iter().map(|own| {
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
        *ring = ring.iter().flat_map(|&corner| [corner].into_iter().chain(cuts.next().unwrap_or_default())).collect();
    }
}

/// The edges of all layers, each with its twin.
pub struct Seams(Vec<Edge>);

pub fn pair_edges(borders: &Borders, are_level: AreLevel) -> Seams {
    let (mut edges, mut by_ends) = (edges_of(borders), BTreeMap::<_, Vec<usize>>::new());
    edges.iter().enumerate().for_each(|(index, edge)| by_ends.entry(edge.ends).or_default().push(index));
    for index in 0..edges.len() {
        let own @ Edge { ends: [a, b], .. } = edges[index];
        // An edge that has its own layer on both sides is a thin wall.
        let is_free = |edge: &Edge| {
            let opposite = by_ends.get(&[edge.ends[1], edge.ends[0]]).into_iter().flatten();
            edge.twin.is_none() && opposite.into_iter().all(|&other| edges[other].layer != edge.layer)
        };
        let meets = |&other: &usize| {
            is_free(&edges[other]) && [a, b].into_iter().all(|at| are_level([own.layer, edges[other].layer], at))
        };
        if let Some(other) = by_ends.get(&[b, a]).into_iter().flatten().copied().find(meets).filter(|_| is_free(&own)) {
            (edges[index].twin, edges[other].twin) = (Some(other), Some(index));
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

    /// The walls, the layer of each, and the joins.
    pub fn connect(&self) -> (Walls, Vec<u32>, Vec<Join>) {
        let Self(edges) = self;
        let (mut walls, mut layers, mut is_traced) = (Walls::default(), Vec::new(), vec![false; edges.len()]);
        for first in (0..edges.len()).filter(|&index| edges[index].twin.is_none()) {
            let (mut index, mut ring) = (first, Vec::new());
            while !std::mem::replace(&mut is_traced[index], true) {
                ring.push((edges[index].ends[0], edges[index].layer));
                index = edges[index].next;
                while let Some(twin) = edges[index].twin {
                    index = edges[twin].next;
                }
            }
            walls.corners.extend(ring.iter().map(|wall| wall.0));
            layers.extend(ring.iter().map(|wall| wall.1));
            walls.ring_ends.extend((!ring.is_empty()).then_some(walls.corners.len() as u32));
        }
        let joins = edges
            .iter()
            .filter_map(|edge| Some(Join { from: edge.layer, to: edges[edge.twin?].layer, ends: edge.ends }));
        (walls, layers, joins.collect())
    }
}
