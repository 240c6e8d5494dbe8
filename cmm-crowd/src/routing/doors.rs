//! The doors that are closed to a crowd.

use cmm_map::CorridorMap;
use cmm_map::internal::HalfId;
use cmm_query::Query;
use cmm_query::internal::{BoxTree, Run, crosses};
use glam::{DVec2, Vec2};

use crate::api::goal::nearest_on_edge;
use crate::store::columns::Body;

pub struct ClosedDoors {
    /// For each of the map's doors.
    pub is_open: Vec<bool>,
    map: CorridorMap,
    lines: Vec<[DVec2; 2]>,
    index: BoxTree,
    /// The cells that a closed door runs through, sorted.
    cells: Vec<u32>,
}

impl ClosedDoors {
    pub fn new(map: &CorridorMap, is_open: Vec<bool>) -> Self {
        let lines: Vec<_> =
            map.doors().iter().zip(&is_open).filter(|entry| !entry.1).map(|entry| entry.0.ends).collect();
        let mut cells = Vec::new();
        for &[a, b] in &lines {
            let near = map.buckets().cells_within(a.midpoint(b), a.distance(b) / 2.0);
            // A door often runs through a node, so it is taken to have a little width.
            let shift = (b - a).perp().normalize_or_zero() * 100.0 * map.tolerance();
            cells.extend(near.filter(|&cell| {
                let cell = map.axis().cell(HalfId::along(cell));
                let chords = [[cell.from.point, cell.point(0.5)], [cell.point(0.5), cell.to.point]];
                chords
                    .iter()
                    .any(|&chord| [shift, -shift].iter().any(|shift| crosses(chord, [a + shift, b + shift]).is_some()))
            }));
        }
        cells.sort_unstable();
        Self { is_open, map: map.clone(), index: BoxTree::new(lines.iter().copied()), lines, cells }
    }

    pub fn reset(&mut self, map: &CorridorMap, is_open: Vec<bool>) {
        *self = Self::new(map, is_open);
    }

    pub fn are_any(&self) -> bool {
        !self.lines.is_empty()
    }

    pub fn cuts(&self, half: HalfId) -> bool {
        self.cells.binary_search(&half.cell()).is_ok()
    }

    pub fn cut(&self, runs: &[Run]) -> bool {
        !self.cells.is_empty()
            && runs.iter().any(|run| {
                let [low, high] = [run.first.cell().min(run.last.cell()), run.first.cell().max(run.last.cell())];
                self.cells.get(self.cells.partition_point(|&cell| cell < low)).is_some_and(|&cell| cell <= high)
            })
    }

    /// Gives a query the doors as they stand.
    pub fn apply(&self, mut query: Query) -> Query {
        for (door, &is_open) in self.map.doors().iter().zip(&self.is_open).filter(|entry| entry.0.is_open != *entry.1) {
            self.map.door(&door.name).into_iter().for_each(|id| query.set_door(id, is_open));
        }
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
