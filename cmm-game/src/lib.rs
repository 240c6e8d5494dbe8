//! Saves an [`Editor`] and the [`Crowd`] on its map in one piece, and loads them in any process.
//!
//! ```
//! use cmm_build::{Editor, Level, Role, bake};
//! use cmm_crowd::{Agent, Crowd, CrowdOptions};
//!
//! let mut level = Level::new();
//! level.add_ring(Role::Walkable, [[0.0, 0.0], [20.0, 0.0], [20.0, 10.0], [0.0, 10.0]]);
//! let mut editor = Editor::new(&bake(&level)?)?;
//! editor.insert(Role::Obstacle, [[4.0, 4.0], [6.0, 4.0], [5.0, 6.0]]);
//! let mut crowd = Crowd::new(editor.commit()?, CrowdOptions::default())?;
//! crowd.add(Agent::at([1.0, 5.0]).go_to([19.0, 5.0]))?;
//!
//! let (_, mut loaded) = cmm_game::load(&cmm_game::save(&editor, &crowd)?, 0)?;
//! crowd.step(5.0)?;
//! loaded.step(5.0)?;
//! assert_eq!(loaded.state_hash(), crowd.state_hash());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use cmm_build::internal::SavedEditor;
use cmm_build::{BuildError, Editor};
use cmm_crowd::internal::{SavedCrowd, decode, seal, unseal};
use cmm_crowd::{Crowd, CrowdError};

const MAGIC: &[u8; 8] = b"\x89CMG\r\n\x1a\n";
const VERSION: u32 = 1;

/// Why a game could not be saved or loaded.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GameError {
    /// The crowd has not been given the map of the editor's last commit.
    #[error("the crowd is not on the editor's last map: call `set_map` before saving")]
    OtherMap,
    /// The bytes are no saved game, are damaged, or come from a later release.
    #[error("the saved game cannot be loaded: {0}")]
    Damaged(String),
    /// The crowd could not be made, as with too many threads.
    #[error(transparent)]
    Crowd(CrowdError),
}

impl From<CrowdError> for GameError {
    fn from(error: CrowdError) -> Self {
        match error {
            CrowdError::BadSnapshot(cause) => Self::Damaged(cause),
            error => Self::Crowd(error),
        }
    }
}

/// The editor's map, shapes and uncommitted changes, and the whole crowd with its profiles. Neither is changed.
pub fn save(editor: &Editor, crowd: &Crowd) -> Result<Vec<u8>, GameError> {
    if !crowd.map().is_same(editor.map()) {
        return Err(GameError::OtherMap);
    }
    Ok(seal(MAGIC, VERSION, &(SavedEditor::of(editor), SavedCrowd::of(crowd, SavedEditor::exact_maps(editor)))))
}

/// A game that goes on to the same bytes as the one that was saved, through any further edits. The ids of shapes,
/// agents, groups and profiles are kept. Tags and doors must be looked up again.
///
/// `threads` is as in [`CrowdOptions`](cmm_crowd::CrowdOptions).
pub fn load(bytes: &[u8], threads: usize) -> Result<(Editor, Crowd), GameError> {
    let (editor, crowd): (SavedEditor, SavedCrowd) = decode(unseal(MAGIC, VERSION, bytes)?.1)?;
    let mut replay = crowd.replay();
    let editor =
        editor.load(|map| replay.see(map)).map_err(|error: BuildError| GameError::Damaged(error.to_string()))?;
    let crowd = replay.finish(editor.map(), threads)?;
    Ok((editor, crowd))
}
