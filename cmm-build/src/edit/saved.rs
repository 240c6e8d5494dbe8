//! An editor, as a saved game holds it. The layout is frozen: see docs/format.md.

use cmm_map::CorridorMap;
use cmm_map::internal::{Change, Names};
use serde::{Deserialize, Serialize};

use super::Editor;
use super::journal::Batch;
use crate::error::BuildError;

/// An editor's first map and its journal.
#[derive(Serialize, Deserialize)]
pub struct SavedEditor {
    first_map: Vec<u8>,
    tags: Vec<String>,
    doors: Vec<String>,
    baked: Option<Batch>,
    commits: Vec<Batch>,
    uncommitted: Batch,
    next_id: u64,
    has_workings: bool,
}

impl SavedEditor {
    /// Saves one.
    pub fn of(editor: &Editor) -> Self {
        Self {
            first_map: editor.journal.first_map.to_bytes(),
            tags: editor.names.tags.clone(),
            doors: editor.names.doors.clone(),
            baked: editor.journal.baked.clone(),
            commits: editor.journal.commits.clone(),
            uncommitted: Batch::of_changes(&editor.shapes, &editor.features),
            next_id: editor.next_id,
            has_workings: editor.workings.is_some(),
        }
    }

    /// How many of an editor's latest maps loading makes again, with the same numbers for their cells.
    pub fn exact_maps(editor: &Editor) -> usize {
        let journal = &editor.journal;
        // An edited first map is numbered anew at the first commit.
        if journal.is_at_start() && journal.first_map.is_patched() { 0 } else { journal.patches + 1 }
    }

    /// Visits each map from the last full bake on.
    pub fn load(&self, mut visit: impl FnMut(&CorridorMap)) -> Result<Editor, BuildError> {
        let damaged = |error: cmm_map::MapError| BuildError::BadFeature(error.to_string());
        let mut parts = CorridorMap::from_bytes(&self.first_map).map_err(damaged)?.parts().clone();
        parts.annotations.known_names = Names { tags: self.tags.clone(), doors: self.doors.clone() };
        let mut editor = Editor::new(&CorridorMap::from_parts(parts).map_err(damaged)?)?;
        if let Some(everything) = &self.baked {
            editor.features.now.clear();
            editor.apply(everything);
            editor.bake(Change::default())?;
            editor.shapes.before.clear();
            editor.features.before.clear();
        }
        visit(&editor.map);
        for batch in &self.commits {
            let generation = editor.map.generation();
            editor.apply(batch);
            if editor.commit()?.generation() > generation {
                visit(&editor.map);
            }
        }
        editor.apply(&self.uncommitted);
        editor.next_id = self.next_id;
        editor.workings.take_if(|_| !self.has_workings);
        Ok(editor)
    }
}

impl Editor {
    fn apply(&mut self, batch: &Batch) {
        batch.apply(&mut self.shapes, &mut self.features, self.map.generation() + 1);
    }
}
