//! The layers of a level with floors, as an importer draws them.

use cmm_build::{LevelLayer, Role};
use glam::DVec2;

use crate::drawing::Ring;

#[derive(Default)]
pub struct Floor {
    pub name: String,
    /// Each polygon's rings, and the height of each of their points.
    pub ground: Vec<(Vec<Ring>, Vec<Vec<f64>>)>,
    pub obstacles: Vec<Vec<Ring>>,
    pub walls: Vec<Ring>,
    /// As an export has them: where it joins other layers, and its triangles with their heights.
    pub joins: Vec<Ring>,
    pub surface: Vec<([DVec2; 3], [f64; 3])>,
    pub pace: [Option<f64>; 2],
}

impl Floor {
    pub fn lines(&self) -> impl Iterator<Item = &Ring> + Clone {
        self.ground
            .iter()
            .flat_map(|polygon| &polygon.0)
            .chain(self.obstacles.iter().flatten())
            .chain(&self.walls)
            .chain(&self.joins)
    }

    pub fn points_mut(&mut self) -> impl Iterator<Item = &mut DVec2> {
        let ground = self.ground.iter_mut().flat_map(|polygon| &mut polygon.0);
        ground
            .chain(self.obstacles.iter_mut().flatten())
            .chain(&mut self.walls)
            .chain(&mut self.joins)
            .flatten()
            .chain(self.surface.iter_mut().flat_map(|triangle| &mut triangle.0))
    }

    /// `scale` is for the heights. The points have had theirs.
    pub fn into_layer(self, scale: f64) -> LevelLayer {
        let mut layer = LevelLayer::new(self.name);
        layer.set_pace(self.pace[0].unwrap_or(1.0), self.pace[1].unwrap_or(1.0));
        let line = |ring: Ring| geo::LineString::from_iter(ring.iter().map(DVec2::to_array));
        let polygon = |rings: Vec<Ring>| {
            let mut rings = rings.into_iter().map(line);
            geo::Polygon::new(rings.next().unwrap_or(line(Ring::new())), rings.collect())
        };
        for (rings, heights) in self.ground {
            if self.surface.is_empty() {
                let raised = |(ring, heights): (Ring, Vec<f64>)| {
                    ring.into_iter().zip(heights).map(|(at, height)| at.extend(height * scale))
                };
                layer.add_ground(rings.into_iter().zip(heights).map(raised));
            } else {
                layer.plan_mut().add_polygon(Role::Walkable, &polygon(rings));
            }
        }
        if !self.surface.is_empty() {
            layer.set_surface(
                self.surface
                    .iter()
                    .map(|(corners, heights)| [0, 1, 2].map(|k| corners[k].extend(heights[k] * scale)))
                    .collect(),
            );
        }
        self.joins.iter().for_each(|join| layer.add_seam(join));
        self.obstacles.into_iter().for_each(|rings| layer.plan_mut().add_polygon(Role::Obstacle, &polygon(rings)));
        self.walls.into_iter().for_each(|wall| layer.plan_mut().add_wall(line(wall)));
        layer
    }
}
