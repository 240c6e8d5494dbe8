//! The doors that are closed to a crowd.

use cmm_map::{CorridorMap, DoorId};
use cmm_query::Query;
use cmm_query::internal::{BoxTree, crosses};
use glam::{DVec2, Vec2};

use crate::api::goal::nearest_on_edge;
use crate::store::columns::Body;

pub struct ClosedDoors {
    /// For each of the map's doors.
    pub is_open: Vec<bool>,
    /// Those that are not as the map has them.
    changed: Vec<(DoorId, bool)>,
    lines: Vec<[DVec2; 2]>,
    index: BoxTree,
}

impl ClosedDoors {
    pub fn new(map: &CorridorMap, is_open: Vec<bool>) -> Self {
        let lines: Vec<_> =
            map.doors().iter().zip(&is_open).filter(|entry| !entry.1).map(|entry| entry.0.ends).collect();
        let differing = map.doors().iter().zip(&is_open).filter(|entry| entry.0.is_open != *entry.1);
        let changed = differing.filter_map(|(door, &is_open)| Some((map.door(&door.name)?, is_open))).collect();
        Self { is_open, changed, index: BoxTree::new(lines.iter().copied()), lines }
    }

    pub fn reset(&mut self, map: &CorridorMap, is_open: Vec<bool>) {
        *self = Self::new(map, is_open);
    }

    pub fn are_any(&self) -> bool {
        !self.lines.is_empty()
    }

    /// Whether a closed door lies across a line.
    #[inline]
    pub fn bar(&self, [from, to]: [DVec2; 2]) -> bool {
        let mut is_barred = false;
        if self.are_any() {
            // A door often runs through a node of the axis, so the line is taken to be a little longer.
            let more = (to - from) * 1e-4;
            self.index.near([from.min(to), from.max(to)], |door| {
                is_barred |= crosses([from, to + more], self.lines[door]).is_some();
            });
        }
        is_barred
    }

    /// Gives a query the doors as they stand.
    pub fn apply(&self, mut query: Query) -> Query {
        self.changed.iter().for_each(|&(door, is_open)| query.set_door(door, is_open));
        query
    }

    /// Shortens the moves that would take a body into a closed door.
    pub fn hold(&self, bodies: &[Body], positions: &[DVec2], moves: &mut [Vec2]) {
        for (lane, step) in moves.iter_mut().enumerate().take_while(|_| self.are_any()) {
            let (position, radius) = (positions[lane], bodies[lane].radius);
            let reach = f64::from(radius + step.length());
            self.index.near([position - reach, position + reach], |door| {
                let (normal, distance) =
                    (position - nearest_on_edge(self.lines[door], position)).as_vec2().normalize_and_length();
                // One who was in the doorway when it closed is let out, and no further in.
                *step += normal * ((radius - distance).min(0.0) - normal.dot(*step)).max(0.0);
            });
        }
    }
}
