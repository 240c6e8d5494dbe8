//! The edges round the layers of an edited map, and how they make walls and joins. On a flat map every edge is a wall.

use std::collections::{BTreeMap, BTreeSet};

use cmm_map::CorridorMap;
use cmm_map::internal::{GridPoint, Join, NONE, Pool, lengthen};
use rustc_hash::{FxHashMap, FxHashSet};

use super::base::borders_of;
use crate::axis::{LiveWalls, Rebuilding};
use crate::floors::{Heights, rise_between};
use crate::walkable::{Ring, edges_of};

#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// With its number, once it has one.
    Wall(u32),
    /// With the same edge of another layer, once that is found.
    Join(u32),
    Gone,
}

#[derive(Clone, Copy)]
struct Edge {
    ends: [GridPoint; 2],
    layer: u32,
    next: u32,
    part: Part,
}

#[derive(Clone)]
pub struct Borders {
    edges: Vec<Edge>,
    numbers: Pool,
    /// The edges of each layer that are joins.
    joins: Vec<BTreeSet<u32>>,
    edge_of_wall: Vec<u32>,
}

/// A change to the edges, in the making.
#[derive(Default)]
pub struct Redrawing {
    old_walls: Vec<u32>,
    old_joins: Vec<Edge>,
    gone: Vec<u32>,
    new: Vec<u32>,
}

impl Borders {
    /// For a map that is in order. There are none if its layers do not agree with its walls.
    pub fn new(map: &CorridorMap, walls: &LiveWalls) -> Option<Self> {
        let layers = borders_of(map);
        let joins = vec![BTreeSet::new(); layers.len()];
        let mut borders = Self { edges: Vec::new(), numbers: Pool::default(), joins, edge_of_wall: Vec::new() };
        for (rings, layer) in layers.iter().zip(0..) {
            borders.add(layer, rings, &mut Redrawing::default());
        }
        let by_ends =
            FxHashMap::from_iter(borders.edges.iter().zip(0..).map(|(edge, id)| ((edge.ends, edge.layer), id)));
        for wall in walls.ids() {
            borders.set_wall(*by_ends.get(&(walls.ends(wall), walls.layer(wall)))?, wall);
        }
        for &Join { from, to, ends: [a, b] } in map.annotations().floors.iter().flat_map(|plan| &plan.joins) {
            borders.edges[*by_ends.get(&([a, b], from))? as usize].part = Part::Join(*by_ends.get(&([b, a], to))?);
        }
        borders.edges.iter().all(|edge| ![Part::Wall(NONE), Part::Join(NONE)].contains(&edge.part)).then_some(borders)
    }

    /// For each layer, the ends and the number of each edge.
    pub fn by_layer(&self) -> Vec<Vec<([GridPoint; 2], u32)>> {
        let mut layers = vec![Vec::new(); self.joins.len()];
        self.edges.iter().zip(0..).for_each(|(edge, id)| layers[edge.layer as usize].push((edge.ends, id)));
        layers
    }

    fn set_wall(&mut self, edge: u32, wall: u32) {
        self.edges[edge as usize].part = Part::Wall(wall);
        lengthen(&mut self.edge_of_wall, wall as usize + 1, NONE);
        self.edge_of_wall[wall as usize] = edge;
    }

    pub fn remove(&mut self, edges: &[u32], redrawing: &mut Redrawing) {
        for &id in edges {
            let edge = self.edges[id as usize];
            self.edges[id as usize].part = Part::Gone;
            redrawing.gone.push(id);
            if let Part::Wall(wall) = edge.part {
                redrawing.old_walls.push(wall);
            } else {
                self.joins[edge.layer as usize].remove(&id);
                redrawing.old_joins.push(edge);
            }
        }
    }

    /// Returns the numbers of their edges.
    pub fn add(&mut self, layer: u32, rings: &[Ring], redrawing: &mut Redrawing) -> Vec<u32> {
        let mut all = Vec::with_capacity(rings.iter().map(Vec::len).sum());
        for ring in rings {
            let first = all.len();
            all.extend(ring.iter().map(|_| self.numbers.take(1)));
            for (place, (ends, corner)) in edges_of(ring).zip(ring).enumerate() {
                let (id, next) = (all[first + place], all[first + (place + 1) % ring.len()]);
                let edge =
                    Edge { ends, layer, next, part: if corner.is_open { Part::Join(NONE) } else { Part::Wall(NONE) } };
                lengthen(&mut self.edges, id as usize + 1, edge);
                self.edges[id as usize] = edge;
                self.joins[layer as usize].extend(corner.is_open.then_some(id));
            }
        }
        redrawing.new.extend(&all);
        all
    }

    /// Pairs the new joins, and puts the new walls in the place of the old. It cannot if a join is left single.
    pub fn finish(&mut self, redrawing: Redrawing, walls: &mut LiveWalls, heights: &Heights) -> Option<Rebuilding> {
        let joins = self.pair_joins(&redrawing, heights)?;
        // A ring of walls may run through layers that have not changed.
        let (mut old, mut is_listed) = (Vec::new(), FxHashSet::default());
        for &first in &redrawing.old_walls {
            let ring = std::iter::successors(Some(first), |&wall| Some(walls.line(wall).next));
            old.extend(ring.take_while(|&wall| is_listed.insert(wall)));
        }
        let kept = old.iter().map(|&wall| self.edge_of_wall[wall as usize]);
        let (mut rings, mut is_traced) = (Vec::new(), FxHashSet::default());
        for first in redrawing
            .new
            .iter()
            .copied()
            .chain(kept)
            .filter(|&id| matches!(self.edges[id as usize].part, Part::Wall(_)))
        {
            let ring = std::iter::successors(Some(first), |&id| Some(self.next_wall(id)));
            rings.extend(
                Some(Vec::from_iter(ring.take_while(|&id| is_traced.insert(id)))).filter(|ring| !ring.is_empty()),
            );
        }
        let edges = || rings.iter().flatten().copied();
        edges().all(|id| !matches!(self.edges[id as usize].part, Part::Wall(wall) if wall != NONE && !is_listed.contains(&wall))).then_some(())?;
        let side = |&id: &u32| (self.edges[id as usize].ends, self.edges[id as usize].layer);
        let (numbers, rebuilding) = walls.replace(&old, rings.iter().map(|ring| ring.iter().map(side)), joins);
        edges().zip(numbers).for_each(|(edge, wall)| self.set_wall(edge, wall));
        redrawing.gone.iter().for_each(|&id| self.numbers.release_one(id));
        Some(rebuilding)
    }

    fn next_wall(&self, edge: u32) -> u32 {
        let mut id = self.edges[edge as usize].next;
        while let Part::Join(twin) = self.edges[id as usize].part {
            id = self.edges[twin as usize].next;
        }
        id
    }

    /// Returns each layer whose joins have changed, with all that it now has.
    fn pair_joins(&mut self, redrawing: &Redrawing, heights: &Heights) -> Option<Vec<(u32, Vec<Join>)>> {
        let twin_of = |edge: &Edge| if let Part::Join(twin) = edge.part { Some(twin) } else { None };
        let bereft = redrawing.old_joins.iter().filter_map(twin_of);
        let single = Vec::from_iter(
            redrawing.new.iter().copied().chain(bereft).filter(|&id| twin_of(&self.edges[id as usize]).is_some()),
        );
        let mut waiting = FxHashMap::<_, Vec<u32>>::default();
        for &id in &single {
            let Edge { ends: ends @ [a, b], layer, .. } = self.edges[id as usize];
            let is_level = |&other: &u32| {
                let theirs = self.edges[other as usize].layer;
                theirs != layer
                    && rise_between(heights.of_edge(layer, ends), heights.of_edge(theirs, ends)) <= heights.step
            };
            match waiting
                .get_mut(&[b, a])
                .and_then(|others| Some(others.swap_remove(others.iter().position(is_level)?)))
            {
                Some(other) => {
                    (self.edges[id as usize].part, self.edges[other as usize].part) =
                        (Part::Join(other), Part::Join(id))
                }
                None => waiting.entry(ends).or_default().push(id),
            }
        }
        waiting.values().all(Vec::is_empty).then_some(())?;

        let mut balance = BTreeMap::<_, i32>::new();
        let new = redrawing.new.iter().map(|&id| &self.edges[id as usize]).filter(|edge| twin_of(edge).is_some());
        for (edge, sign) in new.map(|edge| (edge, 1)).chain(redrawing.old_joins.iter().map(|edge| (edge, -1))) {
            *balance.entry((edge.layer, edge.ends)).or_default() += sign;
        }
        let changed = BTreeSet::from_iter(balance.into_iter().filter(|entry| entry.1 != 0).map(|entry| entry.0.0));
        let join_of = |&id: &u32| {
            let edge = &self.edges[id as usize];
            Some(Join { from: edge.layer, to: self.edges[twin_of(edge)? as usize].layer, ends: edge.ends })
        };
        Some(
            changed
                .into_iter()
                .map(|layer| (layer, self.joins[layer as usize].iter().filter_map(join_of).collect()))
                .collect(),
        )
    }
}
