//! Keeps the map in step with the obstacles, areas, links and doors.

use std::collections::BTreeMap;

use bevy::prelude::*;
use cmm_build::{BuildError, Editor, ShapeId};
use cmm_map::CorridorMap;

use crate::components::NavEvent;
use crate::navigation::Navigation;
use crate::shapes::{Shape, ShapeComponents};

/// An entity, and the place of one of its components among the [`ShapeComponents`].
pub type Owner = (Entity, usize);

/// Without a shape, the owner's is gone.
type Change = (Owner, Option<Shape>);

#[derive(Default)]
pub struct Edits {
    pub editor: Option<Editor>,
    /// Where each last was, even if that was refused.
    seen: BTreeMap<Owner, Shape>,
    placed: BTreeMap<Owner, (ShapeId, Shape)>,
    /// The shapes of a loaded game, whose components count as placed when they are first seen.
    pub loaded: BTreeMap<Owner, ShapeId>,
}

impl Edits {
    pub fn of_loaded(editor: Editor) -> Self {
        Self { editor: Some(editor), ..default() }
    }

    pub fn ids(&self) -> impl Iterator<Item = (Owner, ShapeId)> {
        let placed = self.placed.iter().map(|(&owner, &(id, _))| (owner, id));
        placed.chain(self.loaded.iter().map(|(&owner, &id)| (owner, id)))
    }

    pub fn editor(&mut self, base: &CorridorMap) -> Result<&mut Editor, BuildError> {
        match &mut self.editor {
            Some(editor) => Ok(editor),
            none => Ok(none.insert(Editor::new(base)?)),
        }
    }

    /// Gives the new map, and the changes that would undo these.
    fn commit(&mut self, base: &CorridorMap, changes: &[Change]) -> Result<(CorridorMap, Vec<Change>), BuildError> {
        let olds = Vec::from_iter(changes.iter().map(|(owner, _)| self.placed.get(owner).cloned()));
        let (editor, mut ids) = (self.editor(base)?, Vec::new());
        for ((_, new), old) in changes.iter().zip(&olds) {
            ids.push(match (old, new) {
                (Some((id, old)), Some(new)) if new.is_reshaped(old) => {
                    editor.reshape(*id, new.points.clone())?;
                    Some(*id)
                }
                _ => {
                    old.iter().try_for_each(|(id, _)| editor.remove(*id))?;
                    new.as_ref().map(|new| new.insert_into(editor))
                }
            });
        }
        let map = editor.commit()?.clone();
        for ((owner, new), id) in changes.iter().zip(ids) {
            self.placed.remove(owner);
            self.placed.extend(id.zip(new.clone()).map(|placed| (*owner, placed)));
        }
        Ok((map, changes.iter().zip(olds).map(|((owner, _), old)| (*owner, old.map(|old| old.1))).collect()))
    }

    /// What differs from the last time.
    fn changes_to(&mut self, shapes: BTreeMap<Owner, Shape>) -> Vec<Change> {
        let met = Vec::from_iter(self.loaded.keys().filter_map(|owner| shapes.get_key_value(owner)));
        for (owner, shape) in met {
            self.seen.insert(*owner, shape.clone());
            self.placed.extend(self.loaded.remove(owner).map(|id| (*owner, (id, shape.clone()))));
        }
        let gone = self.seen.keys().filter(|owner| !shapes.contains_key(owner)).map(|&owner| (owner, None));
        let changed = shapes.iter().filter(|&(owner, shape)| self.seen.get(owner) != Some(shape));
        let changes = gone.chain(changed.map(|(&owner, shape)| (owner, Some(shape.clone())))).collect();
        self.seen = shapes;
        changes
    }
}

impl Navigation {
    /// Makes all the changes, or none.
    fn edit(&mut self, changes: &[Change]) -> Result<(), Box<dyn std::error::Error>> {
        let (map, undoing) = self.edits.commit(&self.base, changes)?;
        let outcome = self.crowd.set_map(&map);
        if outcome.is_err() {
            // A game can be saved only while the crowd is on the editor's last map.
            self.crowd.set_map(&self.edits.commit(&self.base, &undoing)?.0)?;
        } else {
            for enrolled in self.agents.values_mut().filter(|enrolled| enrolled.is_barred) {
                enrolled.goal = None;
            }
        }
        self.planner.set_map(self.crowd.map());
        Ok(outcome.map(drop)?)
    }
}

pub fn apply(
    mut navigation: ResMut<Navigation>,
    entities: Query<(Entity, ShapeComponents, &Transform)>,
    mut events: MessageWriter<NavEvent>,
) {
    let plane = navigation.plane;
    let shapes = entities.iter().flat_map(|(entity, components, transform)| {
        let shapes = Shape::all_of(components, transform, plane).into_iter().enumerate();
        shapes.filter_map(move |(index, shape)| Some(((entity, index), shape?)))
    });
    let changes = navigation.edits.changes_to(shapes.collect());
    if changes.is_empty() || navigation.edit(&changes).is_ok() {
        return;
    }
    // One that is refused must not keep the others out. It stays where it last was.
    for change @ ((entity, _), _) in &changes {
        if let Err(cause) = navigation.edit(std::slice::from_ref(change)) {
            events.write(NavEvent::refusal(*entity, cause));
        }
    }
}
