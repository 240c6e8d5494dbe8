//! How a crowd's tables came to be as they are.
//!
//! Tables that were repaired round edits choose between two nearly equal routes otherwise than fresh ones do. So a
//! snapshot holds the edits, and restoring it makes the same repairs again.

use cmm_map::CorridorMap;
use cmm_map::internal::{Change, Patch, Spares};
use cmm_query::Planner;
use serde::{Deserialize, Serialize};

/// After edits of so many cells, or of as many as the map has, the tables are made anew. That bounds a snapshot.
const MOST_CELLS: usize = 100_000;

/// The edits that were repaired together.
type Batch = Vec<(Patch, Change)>;

#[derive(Clone)]
pub struct Repairs {
    /// The map that the tables were made for.
    base: CorridorMap,
    batches: Vec<Batch>,
    cells: usize,
}

#[derive(Serialize, Deserialize)]
pub struct StoredRepairs {
    base: Patch,
    batches: Vec<Batch>,
}

impl Repairs {
    pub fn none(base: &CorridorMap) -> Self {
        Self { base: base.clone(), batches: Vec::new(), cells: 0 }
    }

    /// Moves a planner to a map, and says whether its gates have kept their numbers.
    pub fn follow(&mut self, planner: &mut Planner, map: &CorridorMap) -> bool {
        let has_room = self.cells < MOST_CELLS.max(map.axis().cell_count() as usize);
        let Some(edits) = planner.repairable_edits(map).filter(|_| has_room) else {
            (*planner, *self) = (Planner::for_crowds(map), Self::none(map));
            return false;
        };
        self.cells += edits.iter().map(|edit| edit.patch.cells.len() + 1).sum::<usize>();
        let batch = Vec::from_iter(edits.iter().map(|edit| (edit.patch.clone(), edit.change.clone())));
        self.batches.extend((!batch.is_empty()).then_some(batch));
        planner.set_map(map);
        true
    }

    /// For the map that the tables were made for, and each that they were repaired for: how many edits ago that was.
    pub fn history(&self) -> Vec<usize> {
        let mut ago: usize = self.batches.iter().map(Vec::len).sum();
        let later = self.batches.iter().map(move |batch| {
            ago -= batch.len();
            ago
        });
        [self.batches.iter().map(Vec::len).sum()].into_iter().chain(later).collect()
    }

    /// Nothing, if the tables are those of the map as it is saved.
    pub fn store(&self) -> Option<StoredRepairs> {
        (self.base.is_patched() || !self.batches.is_empty())
            .then(|| StoredRepairs { base: self.base.as_patch(), batches: self.batches.clone() })
    }
}

impl StoredRepairs {
    /// The planner that they led to. `map` is the one that they led to, in any numbering.
    pub fn replay(&self, map: &CorridorMap) -> Option<(Planner, Repairs)> {
        let (mut map, mut spares) = (map.replaced_by(&self.base).ok()?, Spares::default());
        let (mut planner, mut repairs) = (Planner::for_crowds(&map), Repairs::none(&map));
        for batch in &self.batches {
            for (patch, change) in batch {
                map = map.patched(patch, None, change.clone(), &mut spares).ok()?;
            }
            repairs.follow(&mut planner, &map);
        }
        Some((planner, repairs))
    }
}
