//! Snapshots and saved games.

use std::mem::MaybeUninit;

use crate::crowd::{CROWDS, CmmCrowd};
use crate::edit::{CmmEditor, EDITORS};
use crate::pointers::{give, give_all, list, room};
use crate::status::{CmmStatus, guard};

/// Writes all that a crowd's future depends on, except its map and its profiles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_crowd_snapshot(
    crowd: CmmCrowd,
    bytes: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let bytes = unsafe { room(bytes, capacity, "bytes") }?;
        let snapshot = CROWDS.with(crowd.id, |crowd| Ok(crowd.snapshot()))?;
        give_all(bytes, count, snapshot.into_iter())
    })
}

/// Replaces a crowd's state with a snapshot's. It must be on the same level, with the same profiles added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_crowd_restore(crowd: CmmCrowd, bytes: *const u8, count: usize) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let bytes = unsafe { list(bytes, count, "bytes") }?;
        CROWDS.with(crowd.id, |crowd| Ok(crowd.restore(bytes)?))
    })
}

/// A hash of every agent's id, position and velocity, for checking that two runs agree.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_hash(crowd: CmmCrowd, hash: Option<&mut MaybeUninit<u64>>) -> CmmStatus {
    guard(|| give(hash, "hash", || CROWDS.with(crowd.id, |crowd| Ok(crowd.state_hash()))))
}

/// Writes an editor with its map and shapes, and the crowd that is on its last map, with its profiles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_game_save(
    editor: CmmEditor,
    crowd: CmmCrowd,
    bytes: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let bytes = unsafe { room(bytes, capacity, "bytes") }?;
        let game =
            EDITORS.with(editor.id, |editor| CROWDS.with(crowd.id, |crowd| Ok(cmm_game::save(editor, crowd)?)))?;
        give_all(bytes, count, game.into_iter())
    })
}

/// Makes the editor and the crowd of a saved game, to be freed. Its shapes, agents, groups and profiles keep their handles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_game_load(
    bytes: *const u8,
    count: usize,
    threads: usize,
    editor: Option<&mut MaybeUninit<CmmEditor>>,
    crowd: Option<&mut MaybeUninit<CmmCrowd>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let bytes = unsafe { list(bytes, count, "bytes") }?;
        let (loaded_editor, loaded_crowd) = cmm_game::load(bytes, threads)?;
        give(editor, "editor", || {
            give(crowd, "crowd", || Ok(CmmCrowd { id: CROWDS.insert(loaded_crowd) }))?;
            Ok(CmmEditor { id: EDITORS.insert(loaded_editor) })
        })
    })
}
