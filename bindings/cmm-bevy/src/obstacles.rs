//! Keeps the map in step with the obstacles.

use std::collections::BTreeMap;

use bevy::prelude::*;
use cmm_build::{BuildError, Editor, Role, ShapeId};
use cmm_map::{CorridorMap, DVec2};

use crate::agents::{Enrolled, NavEvent};
use crate::navigation::Navigation;

/// An obstacle that is cut out of a map without floors, where its `Transform` puts it in the world. Each step
/// in which any has changed moves the crowd to a new map, so it suits a crate or a building, and not a moving car.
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

/// An empty ring is an obstacle that is gone.
type Change = (Entity, Vec<DVec2>);

#[derive(Default)]
pub struct Obstacles {
    editor: Option<Editor>,
    /// Where each last was, even if that was refused.
    seen: BTreeMap<Entity, Vec<DVec2>>,
    placed: BTreeMap<Entity, (ShapeId, Vec<DVec2>)>,
}

impl Obstacles {
    /// Gives the new map, and the changes that would undo these.
    fn commit(&mut self, base: &CorridorMap, changes: &[Change]) -> Result<(CorridorMap, Vec<Change>), BuildError> {
        let editor = match &mut self.editor {
            Some(editor) => editor,
            none => none.insert(Editor::new(base)?),
        };
        let mut shapes = Vec::new();
        for (entity, ring) in changes {
            shapes.push(match self.placed.get(entity) {
                Some(&(shape, _)) if ring.is_empty() => editor.remove(shape).map(|()| None)?,
                Some(&(shape, _)) => editor.reshape(shape, ring.clone()).map(|()| Some(shape))?,
                None => (!ring.is_empty()).then(|| editor.insert(Role::Obstacle, ring.clone())),
            });
        }
        let map = editor.commit()?.clone();
        let undoing = changes.iter().zip(shapes).map(|((entity, ring), shape)| {
            let old = self.placed.remove(entity);
            self.placed.extend(shape.map(|shape| (*entity, (shape, ring.clone()))));
            (*entity, old.map(|old| old.1).unwrap_or_default())
        });
        Ok((map, undoing.collect()))
    }
}

impl Navigation {
    /// Makes all the changes, or none.
    fn edit(&mut self, changes: &[Change]) -> Result<(), Box<dyn std::error::Error>> {
        let (map, undoing) = self.obstacles.commit(&self.base, changes)?;
        if let Err(refusal) = self.crowd.set_map(&map) {
            self.obstacles.commit(&self.base, &undoing)?;
            return Err(refusal.into());
        }
        self.agents.values_mut().for_each(Enrolled::retry_if_barred);
        self.planner.set_map(&map);
        Ok(())
    }
}

pub fn apply(
    mut navigation: ResMut<Navigation>,
    obstacles: Query<(Entity, &NavObstacle, &Transform)>,
    mut events: MessageWriter<NavEvent>,
) {
    let (plane, seen) = (navigation.plane, &navigation.obstacles.seen);
    let gone = seen.keys().filter(|&&entity| !obstacles.contains(entity)).map(|&entity| (entity, Vec::new()));
    let rings = obstacles.iter().map(|(entity, obstacle, transform)| {
        let corners =
            obstacle.ring.iter().map(|corner| transform.transform_point(plane.to_world(corner.as_dvec2().to_array())));
        (entity, Vec::from_iter(corners.map(|corner| plane.to_map(corner).xy())))
    });
    let bits = |ring: &[DVec2]| Vec::from_iter(ring.iter().map(|corner| corner.to_array().map(f64::to_bits)));
    let changes = Vec::from_iter(
        gone.chain(rings.filter(|(entity, ring)| bits(seen.get(entity).map_or(&[], Vec::as_slice)) != bits(ring))),
    );
    for (entity, ring) in &changes {
        navigation.obstacles.seen.remove(entity);
        navigation.obstacles.seen.extend((!ring.is_empty()).then(|| (*entity, ring.clone())));
    }
    if changes.is_empty() || navigation.edit(&changes).is_ok() {
        return;
    }
    // One that is refused must not keep the others out. It stays where it last was.
    for change in changes {
        if let Err(cause) = navigation.edit(std::slice::from_ref(&change)) {
            events.write(NavEvent::refusal(change.0, cause));
        }
    }
}
