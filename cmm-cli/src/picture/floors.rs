//! How a level with floors looks from above: all of it, or one floor.

use anyhow::{Result, ensure};
use cmm_levels::internal::{listed, quote};
use cmm_map::{CorridorMap, Position};
use glam::{DVec2, IVec2};

use super::Picture;
use super::layers::{SOLID, blend};

/// The lowest ground, and the highest.
const TINTS: [[u8; 3]; 2] = [[247, 245, 239], [196, 214, 232]];
const SLOPE: [u8; 4] = [226, 200, 150, 255];

/// The layers that a picture shows.
#[derive(Clone)]
pub struct Storey {
    is_shown: Vec<bool>,
    heights: [f64; 2],
}

impl Storey {
    /// `choice` is a layer's name, or else a height. Without one, all are shown.
    pub fn of(map: &CorridorMap, choice: Option<&str>) -> Result<Self> {
        let layers = map.layers();
        let is_named = layers.iter().any(|layer| Some(&*layer.name) == choice);
        let height = choice.filter(|_| !is_named).and_then(|text| text.parse::<f64>().ok());
        let is_shown = Vec::from_iter(layers.iter().map(|layer| match height {
            Some(height) => layer.heights()[0] - 0.5 <= height && height <= layer.heights()[1] + 0.5,
            None => choice.is_none_or(|name| name == layer.name),
        }));
        if let Some(choice) = choice {
            ensure!(!layers.is_empty(), "--floor needs a map with floors");
            let names = || listed(layers.iter().map(|layer| layer.name.as_str()));
            ensure!(
                is_shown.contains(&true),
                "{} is neither the height of a floor nor one of {}",
                quote(choice),
                names()
            );
        }
        let shown = layers.iter().zip(&is_shown).filter(|entry| *entry.1).map(|entry| entry.0.heights());
        Ok(Self { heights: shown.fold([f64::MAX, f64::MIN], |a, b| [a[0].min(b[0]), a[1].max(b[1])]), is_shown })
    }

    pub fn shows(&self, map: &CorridorMap, place: Position) -> bool {
        !self.is_shown.contains(&false) || map.locate(place).is_some_and(|here| self.is_shown[map.layer_of(&here)])
    }

    pub fn shows_layer(&self, layer: usize) -> bool {
        self.is_shown.get(layer).is_none_or(|&is_shown| is_shown)
    }

    /// A point on the highest layer that is shown there.
    pub fn top(&self, map: &CorridorMap, point: DVec2) -> Position {
        let shown = map.locate_on_each_floor(point).filter(|here| self.shows_layer(map.layer_of(here)));
        Position::new(point, shown.filter_map(|here| map.position_of(&here).height()).reduce(f64::max))
    }

    /// For a point of the axis, which has no height but is known by its clearance.
    pub fn shows_axis(&self, map: &CorridorMap, point: DVec2, clearance: f64) -> bool {
        !self.is_shown.contains(&false)
            || map.locate_on_each_floor(point).any(|here| {
                self.is_shown[map.layer_of(&here)] && (here.clearance() - clearance).abs() < 0.03 * clearance + 1e-3
            })
    }
}

impl Picture {
    /// From the lowest up, so that each hides those below it.
    pub(super) fn add_floors(&mut self, map: &CorridorMap) {
        let (parts, polygons, [low, high]) = (map.parts(), map.outline().polygons, self.storey.heights);
        let Some(plan) = &parts.annotations.floors else { return };
        let corner = |index: usize| parts.grid.to_level(IVec2::from(parts.walls.corners[index]).into());
        let walls = Vec::from_iter(
            parts.walls.successors().into_iter().enumerate().map(|(wall, end)| [corner(wall), corner(end as usize)]),
        );
        let mut order = Vec::from_iter(
            (0..plan.layers.len())
                .filter(|&layer| self.storey.is_shown[layer])
                .map(|layer| (plan.layers[layer].heights(), layer)),
        );
        order.sort_by(|a, b| (a.0[0] + a.0[1]).total_cmp(&(b.0[0] + b.0[1])));
        for ([bottom, top], layer) in order {
            let share = (bottom.midpoint(top) - low) / (high - low).max(1e-9);
            let colour = if plan.layers[layer].pace != [1.0; 2] {
                SLOPE
            } else {
                blend(TINTS.into_iter().zip([1.0 - share, share]))
            };
            let rings = || {
                polygons
                    .iter()
                    .filter(|polygon| polygon.layer == layer)
                    .flat_map(|polygon| [&polygon.exterior].into_iter().chain(&polygon.holes))
            };
            self.fill(rings().map(|ring| ring.iter().copied()), colour);
            self.stroke(
                walls.iter().zip(&plan.wall_layers).filter(|entry| *entry.1 as usize == layer).map(|entry| *entry.0),
                1.2,
                SOLID,
            );
        }
    }
}
