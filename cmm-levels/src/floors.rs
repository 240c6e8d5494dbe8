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
    pub pace: [Option<f64>; 2],
}

impl Floor {
    pub fn lines(&self) -> impl Iterator<Item = &Ring> + Clone {
        self.ground.iter().flat_map(|polygon| &polygon.0).chain(self.obstacles.iter().flatten()).chain(&self.walls)
    }

    pub fn points_mut(&mut self) -> impl Iterator<Item = &mut DVec2> {
        let ground = self.ground.iter_mut().flat_map(|polygon| &mut polygon.0);
        ground.chain(self.obstacles.iter_mut().flatten()).chain(&mut self.walls).flatten()
    }

    /// `scale` is for the heights. The points have had theirs.
    pub fn into_layer(self, scale: f64) -> LevelLayer {
        let mut layer = LevelLayer::new(self.name);
        layer.set_pace(self.pace[0].unwrap_or(1.0), self.pace[1].unwrap_or(1.0));
        for (rings, heights) in self.ground {
            layer.add_ground(
                rings
                    .iter()
                    .zip(heights)
                    .map(|(ring, heights)| ring.iter().zip(heights).map(|(at, height)| at.extend(height * scale))),
            );
        }
        let line = |ring: Ring| geo::LineString::from_iter(ring.iter().map(DVec2::to_array));
        for mut rings in self.obstacles.into_iter().map(|rings| rings.into_iter().map(line)) {
            layer.plan_mut().add_polygon(
                Role::Obstacle,
                &geo::Polygon::new(rings.next().unwrap_or(line(Ring::new())), rings.collect()),
            );
        }
        self.walls.into_iter().for_each(|wall| layer.plan_mut().add_wall(line(wall)));
        layer
    }
}
