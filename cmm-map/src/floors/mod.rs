//! Levels with floors. The walls and the axis lie in one plane, over each other, and know nothing
//! of height. This tells which of them belong together, and how high each point is.

mod layer;
mod rings;
mod sheets;
mod surface;

use std::sync::Arc;

use glam::DVec2;

use crate::annotations::Floor;
use crate::axis::HalfId;
use crate::box_tree::Bounds;
use crate::cell::Cell;
use crate::location::{Location, Position};
use crate::map::CorridorMap;
use crate::parts::{MapParts, Site, Wall};
pub use layer::Layer;
pub use rings::close_rings;
pub use sheets::{Anchor, Join, Sheets};
pub use surface::{Facet, Surface};

/// What a map with floors stores of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FloorPlan {
    pub layers: Vec<Layer>,
    /// For each corner, the layer of the wall that starts there.
    pub wall_layers: Vec<u32>,
    pub joins: Vec<Join>,
    /// The level's own axes have y up, so its x and z are the plane's x and y.
    pub y_up: bool,
}

impl FloorPlan {
    pub(crate) fn check(&self, wall_count: usize) -> Result<(), String> {
        let is_layer = |layer: &u32| (*layer as usize) < self.layers.len();
        let is_sound = |layer: &Layer| {
            let heights = layer.surface.triangles().iter().flatten().flat_map(|at| at.to_array());
            let numbers = heights.chain(layer.rings.iter().flatten().flat_map(|at| at.to_array()));
            numbers.into_iter().all(|number| number.abs() <= 2e9)
                && layer.pace.iter().all(|pace| (0.01..=10.0).contains(pace))
        };
        let fits = self.wall_layers.len() == wall_count
            && self.wall_layers.iter().chain(self.joins.iter().flat_map(|join| [&join.from, &join.to])).all(is_layer)
            && self.joins.iter().flat_map(|join| join.ends).flatten().all(|at| at.unsigned_abs() <= 1 << 29)
            && self.layers.iter().all(is_sound);
        if fits { Ok(()) } else { Err("the floors do not fit the walls".into()) }
    }
}

/// The floors of a map, in the level's coordinates.
#[derive(Clone)]
pub struct Floors {
    pub sheets: Sheets,
    /// Of each layer, with its pace.
    surfaces: Arc<[(Surface, [f64; 2])]>,
    grid: crate::grid::Grid,
}

impl Floors {
    pub(crate) fn new(parts: &MapParts, walls: &[Wall]) -> Option<Self> {
        let plan = parts.annotations.floors.as_ref()?;
        Some(Self {
            sheets: Sheets::new(walls, &plan.wall_layers, plan.layers.len(), &plan.joins),
            surfaces: plan.layers.iter().map(|layer| (layer.surface.clone(), layer.pace)).collect(),
            grid: parts.grid,
        })
    }

    /// Off any join that the point is exactly on.
    fn steps(&self, point: DVec2) -> DVec2 {
        self.grid.to_steps(point) + DVec2::new(1.3e-3, 2.1e-3)
    }

    /// See [`Sheets::layer_beside`].
    pub fn layer_beside(&self, site: Site, point: DVec2) -> u32 {
        self.sheets.layer_beside(site, self.steps(point))
    }

    /// See [`Sheets::follow`].
    pub fn follow(&self, layer: u32, from: DVec2, to: DVec2, visit: impl FnMut(f64, u32)) -> u32 {
        self.sheets.follow(layer, self.steps(from), self.steps(to), visit)
    }

    pub fn layer_after(&self, layer: u32, from: DVec2, to: DVec2) -> u32 {
        self.follow(layer, from, to, |_, _| {})
    }

    /// See [`Sheets::reaches`].
    pub fn reaches(&self, point: DVec2, layer: u32, site: Site) -> bool {
        self.sheets.reaches((self.steps(point), layer), site)
    }

    fn position(&self, site: Site, point: DVec2) -> Position {
        point.extend(self.ground(self.layer_beside(site, point), point).0).into()
    }

    /// The height and the slope.
    pub fn ground(&self, layer: u32, point: DVec2) -> (f64, DVec2) {
        self.surface(layer).at(point)
    }

    pub fn surface(&self, layer: u32) -> &Surface {
        &self.surfaces[layer as usize].0
    }

    /// The share of its speed at which an agent walks in a direction.
    pub fn pace(&self, layer: u32, slope: DVec2, direction: DVec2) -> f64 {
        self.surfaces[layer as usize].1[usize::from(slope.dot(direction) < 0.0)]
    }
}

impl CorridorMap {
    /// The layers of a level with floors. A flat level has none.
    pub fn layers(&self) -> &[Layer] {
        self.floors().and_then(|_| self.parts().annotations.floors.as_ref()).map_or(&[], |plan| &plan.layers)
    }

    /// The layers of a floor that some points are meant to be on, in order. There is no answer if any layer will do.
    #[doc(hidden)]
    pub fn layers_of(&self, floor: &Floor, points: impl IntoIterator<Item = DVec2>) -> Option<Vec<u32>> {
        let layers = &self.annotations().floors.as_ref().filter(|_| *floor != Floor::Every)?.layers;
        let within = Bounds::around(points);
        let is_meant = |layer: &Layer| match floor {
            Floor::Every => true,
            Floor::At(height) => layer.surface.reaches(within, [height - Floor::REACH, height + Floor::REACH]),
            Floor::Named(name) => layer.name == *name,
        };
        Some(layers.iter().zip(0..).filter(|entry| is_meant(entry.0)).map(|entry| entry.1).collect())
    }

    /// Whether the level was a 3D scene with its y axis up. Its x and z are then the map's x and y.
    pub fn y_up(&self) -> bool {
        self.annotations().floors.as_ref().is_some_and(|plan| plan.y_up)
    }

    /// The index of a place's layer, and 0 on a flat map.
    pub fn layer_of(&self, place: &Location) -> usize {
        self.layer_at(place.half(), place.point()) as usize
    }

    /// A place with its height, if the map has floors. Calls find it again on the same floor.
    pub fn position_of(&self, place: &Location) -> Position {
        self.position_at(place.half(), place.point())
    }

    /// For a point in or near a half.
    #[doc(hidden)]
    #[inline]
    pub fn layer_at(&self, half: HalfId, point: DVec2) -> u32 {
        self.floors().map_or(0, |floors| floors.layer_beside(self.axis().half(half).site, point))
    }

    /// For a point in or near a half.
    #[doc(hidden)]
    #[inline]
    pub fn position_at(&self, half: HalfId, point: DVec2) -> Position {
        self.floors().map_or(point.into(), |floors| floors.position(self.axis().half(half).site, point))
    }

    pub(crate) fn position_by(&self, cell: &Cell, point: DVec2) -> Position {
        self.floors().map_or(point.into(), |floors| floors.position(cell.right.site, point))
    }
}
