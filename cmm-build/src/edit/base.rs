//! The map that an editor started from, as the ground of each of its layers.

use cmm_map::internal::{Bounds, FloorPlan, Grid, GridPoint, Surface, Walls};
use cmm_map::{CorridorMap, Floor};
use glam::DVec2;
use rustc_hash::FxHashSet;

use super::ground::{Ground, level_of};
use super::shapes::Shape;
use crate::error::BuildError;
use crate::floors::{Heights, LevelLayer, rise_between};
use crate::level::{Level, Role};
use crate::walkable::{Corner, Ring, choose_grid, clean_layers};

/// In metres. New ground joins the old across a step of this height, or of the highest that the map has.
const STEP: f64 = 0.4;

pub struct Base {
    map: CorridorMap,
    pub grid: Grid,
    pub grounds: Vec<Ground>,
    surfaces: Vec<Surface>,
    step: f64,
}

/// The rings of each layer of a map that is in order. Those of its edges that are joins are open.
pub fn borders_of(map: &CorridorMap) -> Vec<Vec<Ring>> {
    let (walls, grid) = (&map.parts().walls, map.parts().grid);
    let Some(FloorPlan { layers, joins, .. }) = &map.parts().annotations.floors else {
        let corners = |ring: &[GridPoint]| ring.iter().map(|&at| Corner { at, is_open: false }).collect();
        return vec![walls.rings().map(|ring| corners(&walls.corners[ring])).collect()];
    };
    let joins = FxHashSet::from_iter(joins.iter().map(|join| (join.from, join.ends)));
    let ring_of = |ring: &Vec<DVec2>, layer: u32| {
        let at = |index: usize| grid.to_steps(ring[index % ring.len()]).round().as_ivec2().to_array();
        (0..ring.len())
            .map(|index| Corner { at: at(index), is_open: joins.contains(&(layer, [at(index), at(index + 1)])) })
            .collect()
    };
    layers.iter().zip(0..).map(|(layer, index)| layer.rings.iter().map(|ring| ring_of(ring, index)).collect()).collect()
}

impl Base {
    /// The map must be in order.
    pub fn new(map: &CorridorMap) -> Result<Self, BuildError> {
        const MOST_ROUNDS: usize = 4;
        let (mut borders, mut grid) = (borders_of(map), map.parts().grid);
        // Cleaning again welds corners that rounding has left a step apart. Doing that now keeps
        // each ring the same whether it is overlaid later or not.
        for _ in 0..MOST_ROUNDS {
            let plans = Vec::from_iter(borders.iter().map(|rings| level_of(rings.iter(), grid, [].iter())));
            let own_grid = choose_grid(&Vec::from_iter(&plans))?;
            let mut cleaned = clean_layers(&plans, own_grid, true)?.0;
            // For the order alone.
            cleaned
                .iter_mut()
                .filter(|rings| !rings.is_empty())
                .for_each(|rings| _ = Walls::normalised(rings, |corner| corner.at, own_grid));
            let is_settled = cleaned == borders && own_grid == grid;
            (borders, grid) = (cleaned, own_grid);
            if is_settled {
                break;
            }
        }
        let surfaces = Vec::from_iter(map.layers().iter().map(|layer| layer.surface.clone()));
        let heights = Heights { surfaces: &surfaces, grid: map.grid(), step: 0.0, has_seams: true };
        let joins = map.annotations().floors.iter().flat_map(|plan| &plan.joins);
        let rises =
            joins.map(|join| rise_between(heights.of_edge(join.from, join.ends), heights.of_edge(join.to, join.ends)));
        let step = rises.fold(STEP, f64::max) + 0.01;
        Ok(Self {
            map: map.clone(),
            grid,
            grounds: borders.into_iter().map(|rings| Ground::new(rings, grid)).collect(),
            surfaces,
            step,
        })
    }

    pub fn has_floors(&self) -> bool {
        !self.surfaces.is_empty()
    }

    /// A flat map has no use for a floor.
    pub fn kept(&self, floor: Floor) -> Floor {
        if self.has_floors() { floor } else { Floor::Every }
    }

    pub fn bounds(&self) -> Bounds {
        self.grounds.iter().filter_map(Ground::bounds).reduce(Bounds::union).unwrap_or_default()
    }

    /// For edges on a grid.
    pub fn heights(&self, grid: Grid) -> Heights<'_> {
        Heights { surfaces: &self.surfaces, grid, step: self.step, has_seams: true }
    }

    /// The layers that a shape is laid over.
    pub(super) fn layers_of(&self, shape: &Shape) -> Vec<u32> {
        let chosen = self.map.layers_of(&shape.floor, shape.ring.iter().copied());
        chosen.unwrap_or_else(|| (0..self.grounds.len() as u32).collect())
    }

    pub(super) fn check(&self, shape: &Shape) -> Result<(), BuildError> {
        let bad = |cause: String| Err(BuildError::BadFeature(cause));
        match &shape.floor {
            _ if !self.has_floors() => Ok(()),
            Floor::Every if shape.role == Role::Walkable => {
                bad("on a map with floors, new ground needs a floor".into())
            }
            Floor::At(height) if !(-Level::MAX_COORDINATE..=Level::MAX_COORDINATE).contains(height) => {
                bad(format!("a shape's height is {height}, but must be a number within ±1e9"))
            }
            Floor::Named(name) if self.layers_of(shape).is_empty() => bad(format!("no layer has the name {name:?}")),
            _ => Ok(()),
        }
    }

    /// All of it, under the shapes.
    pub(super) fn level<'a>(&self, shapes: impl Iterator<Item = &'a Shape> + Clone) -> Level {
        if !self.has_floors() {
            return self.grounds[0].level(shapes);
        }
        let layer_of = |(ground, layer): (&Ground, &cmm_map::Layer)| LevelLayer {
            name: layer.name.clone(),
            plan: ground.level([].iter()),
            surface: layer.surface.triangles().clone(),
            pace: layer.pace,
        };
        let mut layers = Vec::from_iter(self.grounds.iter().zip(self.map.layers()).map(layer_of));
        let (grounds, obstacles): (Vec<_>, Vec<_>) =
            shapes.filter(|shape| !shape.ring.is_empty()).partition(|shape| shape.role == Role::Walkable);
        let mut added = Vec::new();
        for shape in grounds.into_iter().chain(obstacles) {
            let height = self.height_of(shape);
            let is_met = |&(own, _): &(f64, usize)| height.is_none_or(|height| (height - own).abs() <= Floor::REACH);
            let old = self.layers_of(shape).into_iter().map(|layer| layer as usize);
            let under = Vec::from_iter(old.chain(added.iter().copied().filter(is_met).map(|entry| entry.1)));
            let ring = || shape.ring.iter().chain(shape.ring.first()).map(DVec2::to_array);
            under.iter().for_each(|&layer| layers[layer].plan.add_ring(Role::Obstacle, ring()));
            // New ground is a layer of its own, which takes the place of the old and joins it all round.
            if let Some(height) = height.filter(|_| shape.role == Role::Walkable) {
                let mut plan = Level::new();
                shape.add_to(&mut plan);
                let name = if let Floor::Named(name) = &shape.floor {
                    name.clone()
                } else {
                    format!("layer-{}", layers.len())
                };
                added.push((height, layers.len()));
                layers.push(LevelLayer::flat(name, height, plan));
                under.into_iter().chain([layers.len() - 1]).for_each(|layer| layers[layer].plan.add_seam(ring()));
            }
        }
        Level { layers, has_seams: true, step: self.step, headroom: 0.0, y_up: self.map.y_up(), ..Level::new() }
    }

    fn height_of(&self, shape: &Shape) -> Option<f64> {
        let Floor::Named(_) = shape.floor else {
            return if let Floor::At(height) = shape.floor { Some(height) } else { None };
        };
        let middle = shape.bounds().min.midpoint(shape.bounds().max);
        let surfaces = self.layers_of(shape).into_iter().map(|layer| &self.surfaces[layer as usize]);
        Some(surfaces.min_by(|a, b| a.distance_to(middle).total_cmp(&b.distance_to(middle)))?.at(middle).0)
    }
}
