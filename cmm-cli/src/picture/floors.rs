//! How a level with floors looks from above: all of it, or one floor.

use anyhow::{Result, ensure};
use cmm_levels::internal::{listed, quote};
use cmm_map::{CorridorMap, Floor, Layer, Position};
use glam::DVec2;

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
    chosen_height: Option<f64>,
}

/// What there is to draw of one layer.
pub struct LayerOutline {
    pub layer: usize,
    pub rings: Vec<Vec<DVec2>>,
    pub walls: Vec<[DVec2; 2]>,
}

fn height_in(map: &CorridorMap, choice: Option<&str>) -> Option<f64> {
    choice.filter(|&text| map.layers().iter().all(|layer| layer.name != text))?.parse().ok()
}

impl Storey {
    /// One layer for each height that has a large one, from the lowest up, with that height. Stairs and landings show
    /// with the floors that they meet.
    pub fn main_layers(map: &CorridorMap) -> Vec<(&Layer, f64)> {
        let area = |layer: &Layer| {
            let edges = layer.rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
            edges.map(|(from, to)| from.perp_dot(*to)).sum::<f64>()
        };
        let largest = map.layers().iter().map(area).fold(0.0, f64::max);
        let large = map.layers().iter().filter(|layer| area(layer) > largest / 20.0);
        let mut layers = Vec::from_iter(large.map(|layer| (layer, layer.heights()[0].midpoint(layer.heights()[1]))));
        layers.sort_by(|a, b| a.1.total_cmp(&b.1));
        layers.dedup_by(|upper, lower| upper.1 - lower.1 < 0.5);
        layers
    }

    /// The floor that a choice means, as for [`of`](Self::of).
    pub fn floor(map: &CorridorMap, choice: Option<&str>) -> Result<Floor> {
        Self::of(map, choice)?;
        Ok(height_in(map, choice).map(Floor::At).or(choice.map(|name| Floor::Named(name.into()))).unwrap_or_default())
    }

    /// `choice` is a layer's name, or else a height. Without one, all are shown.
    pub fn of(map: &CorridorMap, choice: Option<&str>) -> Result<Self> {
        let layers = map.layers();
        let height = height_in(map, choice);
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
        let heights = shown.fold([f64::MAX, f64::MIN], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        Ok(Self { heights, chosen_height: choice.map(|_| height.unwrap_or(heights[0].midpoint(heights[1]))), is_shown })
    }

    pub fn shows(&self, map: &CorridorMap, place: Position) -> bool {
        !self.is_shown.contains(&false) || map.locate(place).is_some_and(|here| self.is_shown[map.layer_of(&here)])
    }

    /// Of the chosen floor.
    pub fn height(&self) -> Option<f64> {
        self.chosen_height
    }

    pub fn shows_height(&self, height: f64) -> bool {
        !self.is_shown.contains(&false) || self.chosen_height.is_none_or(|chosen| (height - chosen).abs() < 1.0)
    }

    pub fn shows_layer(&self, layer: usize) -> bool {
        self.is_shown.get(layer).is_none_or(|&is_shown| is_shown)
    }

    /// From the lowest up, so that each hides those below it. A flat map is one layer.
    pub fn outlines(&self, map: &CorridorMap) -> Vec<LayerOutline> {
        let (parts, empty) = (map.parts(), |layer| LayerOutline { layer, rings: Vec::new(), walls: Vec::new() });
        let mut outlines = Vec::from_iter((0..map.layers().len().max(1)).map(empty));
        for polygon in map.outline().polygons {
            outlines[polygon.layer].rings.extend([polygon.exterior].into_iter().chain(polygon.holes));
        }
        let corner = |index: usize| parts.grid.corner(parts.walls.corners[index]);
        for (wall, end) in parts.walls.successors().into_iter().enumerate() {
            let layer = parts.annotations.floors.as_ref().map_or(0, |plan| plan.wall_layers[wall] as usize);
            outlines[layer].walls.push([corner(wall), corner(end as usize)]);
        }
        let height = |layer: usize| map.layers().get(layer).map_or(0.0, |layer| layer.heights().iter().sum());
        outlines.retain(|outline| self.shows_layer(outline.layer));
        outlines.sort_by(|a, b| f64::total_cmp(&height(a.layer), &height(b.layer)));
        outlines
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
    pub(super) fn add_floors(&mut self, map: &CorridorMap) {
        let Some(plan) = &map.parts().annotations.floors else { return };
        let [low, high] = self.storey.heights;
        for outline in self.storey.outlines(map) {
            let layer = &plan.layers[outline.layer];
            let [bottom, top] = layer.heights();
            let share = (bottom.midpoint(top) - low) / (high - low).max(1e-9);
            let colour =
                if layer.pace != [1.0; 2] { SLOPE } else { blend(TINTS.into_iter().zip([1.0 - share, share])) };
            self.fill(outline.rings.iter().map(|ring| ring.iter().copied()), colour);
            self.stroke(outline.walls, 1.2, SOLID);
        }
    }
}
