//! What an edited map knows of the maps before it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::DVec2;

use crate::listing::Span;
use crate::map::CorridorMap;
use crate::parts::Patch;

/// So many edits are remembered, so that a long game uses no more memory than a short one.
const MEMORY: usize = 64;

/// What an edit does to the level.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Change {
    /// Round each shape, as it was and as it is.
    pub boxes: Vec<[DVec2; 2]>,
    /// Maps of a lower [`generation`](CorridorMap::generation) than this already had all the ground that it opens.
    pub opens_from: u64,
    /// Whether it changes an area, a link or a door.
    pub alters_features: bool,
}

/// The numbers that a patch has given new contents, or taken out of use.
#[derive(Default)]
pub struct Rewritten {
    pub walls: Vec<u32>,
    pub cells: Vec<u32>,
    pub(crate) nodes: Vec<u32>,
    /// Of other cells. Only their neighbours are new.
    pub(crate) halves: Vec<u32>,
    /// None if the buckets were laid out anew.
    pub buckets: Option<Vec<Span>>,
}

pub struct Edit {
    /// The revision that it was made to.
    earlier: u64,
    pub change: Change,
    /// Empty if the map was baked anew.
    pub patch: Patch,
    pub rewritten: Rewritten,
}

#[derive(Clone)]
pub struct Lineage {
    /// Shared by a map and all that are edited from it.
    pub family: u64,
    /// Shared by maps in which a wall, node or cell that no edit has touched has the same number.
    numbering: u64,
    revision: u64,
    generation: u64,
    /// The latest is last.
    history: Vec<Arc<Edit>>,
}

fn fresh_number() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    COUNT.fetch_add(1, Ordering::Relaxed)
}

impl Lineage {
    pub fn of_a_new_map() -> Self {
        let number = fresh_number();
        Self { family: number, numbering: number, revision: number, generation: 0, history: Vec::new() }
    }

    pub fn after(&self, change: Change, patch: Patch, rewritten: Rewritten) -> Self {
        let kept = self.history[self.history.len().saturating_sub(MEMORY - 1)..].iter().cloned();
        let history = kept.chain([Arc::new(Edit { earlier: self.revision, change, patch, rewritten })]).collect();
        Self { revision: fresh_number(), generation: self.generation + 1, history, ..*self }
    }

    pub fn renumbered(&self) -> Self {
        Self { numbering: fresh_number(), ..self.clone() }
    }

    fn edits_after(&self, generation: u64) -> Option<&[Arc<Edit>]> {
        let count = usize::try_from(self.generation.checked_sub(generation)?).ok()?;
        Some(&self.history[self.history.len().checked_sub(count)?..])
    }

    fn edits_since(&self, earlier: &Self) -> Option<&[Arc<Edit>]> {
        let edits = self.edits_after(earlier.generation)?;
        (edits.first().map_or(self.revision, |edit| edit.earlier) == earlier.revision).then_some(edits)
    }

    pub fn patches_since(&self, earlier: &Self) -> Option<&[Arc<Edit>]> {
        self.edits_since(earlier).filter(|_| self.numbering == earlier.numbering)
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
        Some(self.lineage().edits_since(earlier.lineage())?.iter().flat_map(|edit| &edit.change.boxes).copied())
    }

    /// The edits since an earlier map, if they are known and have kept the numbers of all that they left alone.
    #[doc(hidden)]
    pub fn patches_since(&self, earlier: &Self) -> Option<&[Arc<Edit>]> {
        self.lineage().patches_since(earlier.lineage())
    }

    /// The edits since its ancestor of a [`generation`](Self::generation), if they are known.
    #[doc(hidden)]
    pub fn edits_after(&self, generation: u64) -> Option<&[Arc<Edit>]> {
        self.lineage().edits_after(generation)
    }

    /// How many edits have led to it since it was baked or loaded.
    #[doc(hidden)]
    pub fn generation(&self) -> u64 {
        self.lineage().generation
    }
}
