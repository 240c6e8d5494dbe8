//! What floors add to a step: agents ignore those above and below them, and stairs slow them.

use cmm_map::{CorridorMap, Position};

use crate::store::columns::Columns;
use crate::workers::Team;

/// In metres. Agents whose heights differ by more are on different floors.
pub const APART: f32 = 1.5;

/// Whether two places are on one floor, as far as their heights tell.
pub fn are_level(one: Position, other: Position) -> bool {
    one.rise_to(other) < APART.into()
}

/// By index. Both are empty on a flat map.
#[derive(Default)]
pub struct Storeys {
    pub heights: Vec<f32>,
    /// The share of its speed that the ground lets each walk at.
    pub paces: Vec<f32>,
}

impl Storeys {
    /// `length` may run past the last agent, for vectors to read.
    pub fn survey(&mut self, (map, along_slope): (&CorridorMap, bool), columns: &Columns, length: usize, team: Team) {
        const SHARE: usize = 256;
        let (Some(floors), Self { heights, paces }) = (map.floors(), self) else { return };
        heights.resize(length, 0.0);
        paces.resize(columns.len(), 1.0);
        team.for_each(
            heights.chunks_mut(SHARE).zip(paces.chunks_mut(SHARE)).zip((0..).step_by(SHARE)),
            |((heights, paces), first)| {
                for ((height, pace), index) in heights.iter_mut().zip(paces).zip(first..) {
                    let layer = map.layer_at(columns.walls[index].half, columns.positions[index]);
                    let (ground, slope) = floors.ground(layer, columns.positions[index]);
                    let way = columns.aims[index].offset.normalize_or_zero().as_dvec2();
                    let stretch = if along_slope { way.extend(slope.dot(way)).length().max(1.0) } else { 1.0 };
                    (*height, *pace) = (ground as f32, (floors.pace(layer, slope, way) / stretch) as f32);
                }
            },
        );
    }
}

impl Columns {
    /// With its height, on a map with floors.
    #[inline]
    pub fn position(&self, map: &CorridorMap, index: usize) -> Position {
        map.position_at(self.walls[index].half, self.positions[index])
    }
}
