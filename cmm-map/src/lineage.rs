//! What an edited map knows of the maps before it.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::DVec2;

use crate::map::CorridorMap;

/// So many edits are remembered, so that a long game uses no more memory than a short one.
const MEMORY: usize = 64;

#[derive(Clone)]
pub struct Lineage {
    /// Shared by a map and all that are edited from it.
    pub family: u64,
    revision: u64,
    /// Each earlier revision, with the boxes that the edit after it changed. The latest is last.
    history: Vec<(u64, Vec<[DVec2; 2]>)>,
}

fn fresh_number() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    COUNT.fetch_add(1, Ordering::Relaxed)
}

impl Lineage {
    pub fn of_a_new_map() -> Self {
        Self { family: fresh_number(), revision: fresh_number(), history: Vec::new() }
    }

    pub fn after(&self, changes: Vec<[DVec2; 2]>) -> Self {
        let kept = self.history[self.history.len().saturating_sub(MEMORY - 1)..].iter().cloned();
        Self {
            family: self.family,
            revision: fresh_number(),
            history: kept.chain([(self.revision, changes)]).collect(),
        }
    }
}

impl CorridorMap {
    /// Whether the other is a clone of this one, and not an edit or a map that was opened or baked apart.
    pub fn is_same(&self, other: &Self) -> bool {
        self.lineage().revision == other.lineage().revision
    }

    /// Boxes round everything that edits have changed since an earlier map. There is no answer if
    /// this map was not edited from that one, or only by way of more than 64 edits.
    pub fn changes_since(&self, earlier: &Self) -> Option<impl Iterator<Item = [DVec2; 2]> + use<'_>> {
        let (own, wanted) = (self.lineage(), earlier.lineage().revision);
        let first =
            own.history.iter().map(|entry| entry.0).chain([own.revision]).position(|revision| revision == wanted)?;
        Some(own.history[first..].iter().flat_map(|entry| &entry.1).copied())
    }
}
