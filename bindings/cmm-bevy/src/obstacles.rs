//! Keeps the map in step with the obstacles.

use std::collections::BTreeMap;

use bevy::prelude::*;
use cmm_build::{Editor, Role, ShapeId};
use cmm_map::DVec2;
use cmm_query::Planner;

use crate::agents::{Enrolled, NavEvent};
use crate::navigation::Navigation;

/// An obstacle that is cut out of a map without floors, where its `Transform` puts it in the world. Each step
/// in which any has changed makes a new map, so it suits a crate or a building, and not a moving car.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct NavObstacle {
    ring: Vec<Vec2>,
}

impl NavObstacle {
    /// Its corners, along the two axes of the [`Plane`](crate::Plane).
    pub fn polygon(ring: impl IntoIterator<Item = Vec2>) -> Self {
        Self { ring: ring.into_iter().collect() }
    }

    /// Centred on the entity.
    pub fn rectangle(width: f32, depth: f32) -> Self {
        Self::polygon(
            [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|[x, y]| Vec2::new(x * width, y * depth)),
        )
    }
}

#[derive(Default)]
pub struct Obstacles {
    editor: Option<Editor>,
    /// A ring that was refused has no shape.
    placed: BTreeMap<Entity, (Vec<DVec2>, Option<ShapeId>)>,
}

impl Navigation {
    /// Makes all the changes, or none. An empty ring is an obstacle that is gone.
    fn edit(&mut self, changes: &[(Entity, Vec<DVec2>)]) -> Result<(), Box<dyn std::error::Error>> {
        let mut editor = self.obstacles.editor.clone().map_or_else(|| Editor::new(&self.base), Ok)?;
        let mut placed = self.obstacles.placed.clone();
        for (entity, ring) in changes {
            placed.remove(entity).and_then(|old| old.1).map(|shape| editor.remove(shape)).transpose()?;
            if !ring.is_empty() {
                placed.insert(*entity, (ring.clone(), Some(editor.insert(Role::Obstacle, ring.clone()))));
            }
        }
        self.crowd.set_map(editor.commit()?)?;
        self.agents.values_mut().for_each(Enrolled::retry_if_barred);
        (self.planner, self.obstacles) = (Planner::new(editor.map()), Obstacles { editor: Some(editor), placed });
        Ok(())
    }
}

pub fn apply(
    mut navigation: ResMut<Navigation>,
    obstacles: Query<(Entity, &NavObstacle, &Transform)>,
    mut events: MessageWriter<NavEvent>,
) {
    let (plane, placed) = (navigation.plane, &navigation.obstacles.placed);
    let gone = placed.keys().filter(|&&entity| !obstacles.contains(entity)).map(|&entity| (entity, Vec::new()));
    let rings = obstacles.iter().map(|(entity, obstacle, transform)| {
        let corners =
            obstacle.ring.iter().map(|corner| transform.transform_point(plane.to_world(corner.as_dvec2().to_array())));
        (entity, Vec::from_iter(corners.map(|corner| plane.to_map(corner).xy())))
    });
    let bits = |ring: &[DVec2]| Vec::from_iter(ring.iter().map(|corner| corner.to_array().map(f64::to_bits)));
    let changes = Vec::from_iter(
        gone.chain(rings.filter(|(entity, ring)| bits(placed.get(entity).map_or(&[], |old| &old.0)) != bits(ring))),
    );
    if changes.is_empty() || navigation.edit(&changes).is_ok() {
        return;
    }
    // One that is refused must not keep the others out. It stays where it last was.
    for change in changes {
        if let Err(cause) = navigation.edit(std::slice::from_ref(&change)) {
            events.write(NavEvent::refusal(change.0, cause));
            navigation.obstacles.placed.entry(change.0).or_default().0 = change.1;
            navigation.obstacles.placed.retain(|_, (ring, _)| !ring.is_empty());
        }
    }
}
