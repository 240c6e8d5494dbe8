//! What the maker of a scene should know of its ground.

use glam::DVec3;

use super::islands::{Fate, Islands};
use super::partings::Parting;

/// Something that has shaped the walkable surface of a [`Scene`](crate::Scene).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneNote {
    /// What it is.
    pub kind: SceneNoteKind,
    /// A point of it, in the scene's own axes.
    pub at: DVec3,
    /// In square metres: the ground that it cuts off, or leaves out.
    pub area: f64,
}

/// The notes of one kind come together, with the largest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SceneNoteKind {
    /// Ground that is too steep lies between two islands.
    Steep,
    /// Ground with too little headroom does.
    Low,
    /// An island is inside a solid, and was left out.
    Enclosed,
    /// An island cannot be reached from any seed, and was left out.
    Unseeded,
}

fn largest_first(notes: impl Iterator<Item = SceneNote>) -> Vec<SceneNote> {
    let mut notes = Vec::from_iter(notes);
    notes.sort_by(|one, other| other.area.total_cmp(&one.area));
    notes
}

pub fn of_partings(kind: SceneNoteKind, partings: Vec<Parting>) -> Vec<SceneNote> {
    largest_first(partings.into_iter().map(|Parting { at, area }| SceneNote { kind, at, area }))
}

pub fn of_islands(islands: &Islands) -> impl Iterator<Item = SceneNote> {
    [(Fate::Enclosed, SceneNoteKind::Enclosed), (Fate::Unseeded, SceneNoteKind::Unseeded)].into_iter().flat_map(
        |(fate, kind)| {
            largest_first(islands.list.iter().filter(|island| island.fate == fate).map(|island| SceneNote {
                kind,
                at: islands.fragments[island.fragments[0] as usize].centre(),
                area: island.area,
            }))
        },
    )
}
