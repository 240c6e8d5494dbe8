//! The edits that a scenario schedules.

use std::collections::BTreeMap;
use std::ops::Range;

use cmm_build::{BuildError, Editor, Floor, Role, ShapeId};
use cmm_levels::internal::quote;
use cmm_map::CorridorMap;
use glam::DVec2;

use super::file::File;
use super::{LONGEST, Source};
use crate::error::{StudyError, suggestion};
use crate::shape::Shape;

/// A shape goes by the index of the edit that adds it.
enum Change {
    Add(Floor, Role, Vec<DVec2>),
    Move(usize, DVec2),
    Remove(usize),
}

pub struct Edit {
    pub time: f64,
    pub span: Range<usize>,
    change: Change,
}

/// In order of time.
pub fn schedule(source: &Source, file: &File) -> Result<Vec<Edit>, StudyError> {
    let timed =
        file.edit.iter().map(|entry| Ok((source.number("time", &entry.get_ref().time, 0.0..=LONGEST, 0.0)?, entry)));
    let mut timed: Vec<_> = timed.collect::<Result<_, StudyError>>()?;
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut present, mut edits) = (BTreeMap::<&str, usize>::new(), Vec::new());
    for (time, entry) in timed {
        let (own, name) = (entry.get_ref(), entry.get_ref().name.as_ref().map_or("", |name| name.get_ref()));
        let shape = present.get(name).copied().ok_or_else(|| {
            source.at(
                entry,
                format!(
                    "no shape named {} is there at that time; {}",
                    quote(name),
                    suggestion(name, present.keys().copied())
                ),
            )
        });
        let change = match (&own.obstacle, &own.ground, &own.r#move, own.remove) {
            (Some(place), None, None, false) | (None, Some(place), None, false) => {
                let Shape::Area(region) = source.shape(file, place)? else {
                    return Err(source.at(place, "an edit needs an area, and this is a point"));
                };
                if shape.is_ok() {
                    return Err(source.at(entry, format!("a shape named {} is already there", quote(name))));
                }
                present.extend((!name.is_empty()).then_some((name, edits.len())));
                Change::Add(
                    region.height.map_or(Floor::Every, Floor::At),
                    if own.ground.is_some() { Role::Walkable } else { Role::Obstacle },
                    region.ring,
                )
            }
            (None, None, Some(offset), false) => Change::Move(shape?, DVec2::from(*offset.get_ref())),
            (None, None, None, true) => {
                present.remove(name);
                Change::Remove(shape?)
            }
            _ => return Err(source.at(entry, "an edit needs exactly one of `obstacle`, `ground`, `move` and `remove`")),
        };
        edits.push(Edit { time, span: entry.span(), change });
    }
    Ok(edits)
}

/// The edits so far of a run.
pub struct Works {
    pub editor: Editor,
    /// For each edit that has been made, its shape.
    shapes: Vec<ShapeId>,
}

impl Works {
    pub fn new(map: &CorridorMap) -> Result<Self, BuildError> {
        Ok(Self { editor: Editor::new(map)?, shapes: Vec::new() })
    }

    pub fn made(&self) -> usize {
        self.shapes.len()
    }

    /// Makes the next edit, together with the others of its time.
    pub fn make_next(&mut self, edits: &[Edit]) -> Result<&CorridorMap, BuildError> {
        for edit in edits[self.made()..].chunk_by(|a, b| a.time == b.time).next().unwrap_or_default() {
            self.shapes.push(match edit.change {
                Change::Add(ref floor, role, ref ring) => {
                    self.editor.insert_on(floor.clone(), role, ring.iter().copied())
                }
                Change::Move(shape, offset) => {
                    self.editor.translate(self.shapes[shape], offset).map(|()| self.shapes[shape])?
                }
                Change::Remove(shape) => self.editor.remove(self.shapes[shape]).map(|()| self.shapes[shape])?,
            });
        }
        self.editor.commit()
    }
}
