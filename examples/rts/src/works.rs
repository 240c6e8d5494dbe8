//! How the field changes in a match.

use anyhow::Result;
use cmm_build::{Door, Editor, OffMapLink, Role, ShapeId, TaggedArea};
use rand::Rng;

use crate::field::{open_ground, rectangle};

/// What has been laid on the field, and may be moved or removed.
#[derive(Clone, Default)]
pub struct Works {
    buildings: Vec<ShapeId>,
    flood: Option<ShapeId>,
    rope: Option<ShapeId>,
    barrier: Option<ShapeId>,
}

impl Works {
    /// Says whether there is anything to commit.
    pub fn change(&mut self, second: u32, editor: &mut Editor, random: &mut impl Rng) -> Result<bool> {
        let place = open_ground(random.random_range(0..2), random);
        match (second, self.flood, self.rope, self.barrier) {
            (13, ..) => self.flood = Some(editor.insert_area(TaggedArea::new("mud", rectangle(place, [14.0, 10.0])))),
            (27 | 47, Some(flood), ..) => editor.translate(flood, [0.0, 3.0])?,
            (87, Some(flood), ..) => editor.remove(flood)?,
            (22, ..) => self.rope = Some(editor.insert_link(OffMapLink::new("rope", [94.0, 48.0], [106.0, 48.0]))),
            (57, _, Some(rope), _) => editor.translate(rope, [0.0, 24.0])?,
            (97, _, Some(rope), _) => editor.remove(rope)?,
            (18, ..) => {
                self.barrier = Some(editor.insert_door(Door::new("barrier", [100.0, 80.0], [100.0, 102.0]).closed()))
            }
            (38, .., Some(barrier)) => editor.remove(barrier)?,
            _ if second % 20 == 19 => editor.remove(self.buildings.remove(0))?,
            _ if second.is_multiple_of(5) => {
                self.buildings.push(editor.insert(Role::Obstacle, rectangle(place, [5.0, 4.0])))
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
