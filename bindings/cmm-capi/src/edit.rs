//! Edits at run time.

use std::mem::MaybeUninit;

use cmm_build::{Editor, ShapeId};

use crate::handles::Registry;
use crate::map::{CmmMap, role_of};
use crate::pointers::{CmmPoint, floor_of, give, list};
use crate::status::{CmmStatus, guard};

/// Lays obstacles, ground, areas, links and doors over a map. With floors, each is on that of the mean height of its points.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CmmEditor {
    pub id: u64,
}

/// A polygon, an area, a link or a door of one editor.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CmmShape {
    pub id: u64,
}

pub static EDITORS: Registry<Editor> = Registry::new("editor");

impl CmmShape {
    pub fn new(id: ShapeId) -> Self {
        Self { id: id.to_bits() + 1 }
    }

    fn get(self) -> ShapeId {
        ShapeId::from_bits(self.id.wrapping_sub(1))
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_editor_new(map: CmmMap, editor: Option<&mut MaybeUninit<CmmEditor>>) -> CmmStatus {
    guard(|| give(editor, "editor", || Ok(CmmEditor { id: EDITORS.insert(Editor::new(&map.get()?)?) })))
}

/// Adds a polygon in the role CMM_WALKABLE or CMM_OBSTACLE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_editor_insert(
    editor: CmmEditor,
    role: u32,
    ring: *const CmmPoint,
    count: usize,
    shape: Option<&mut MaybeUninit<CmmShape>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let ring = unsafe { list(ring, count, "ring") }?;
        let (floor, ring) = (floor_of(ring), ring.iter().map(CmmPoint::xy));
        give(shape, "shape", || {
            EDITORS.with(editor.id, |editor| Ok(CmmShape::new(editor.insert_on(floor, role_of(role)?, ring))))
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_editor_translate(editor: CmmEditor, shape: CmmShape, offset: CmmPoint) -> CmmStatus {
    guard(|| EDITORS.with(editor.id, |editor| Ok(editor.translate(shape.get(), offset.xy())?)))
}

/// Gives a polygon or an area a new ring, or a link or a door two new ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_editor_reshape(
    editor: CmmEditor,
    shape: CmmShape,
    points: *const CmmPoint,
    count: usize,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let points = unsafe { list(points, count, "points") }?.iter().map(CmmPoint::xy);
        EDITORS.with(editor.id, |editor| Ok(editor.reshape(shape.get(), points)?))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_editor_remove(editor: CmmEditor, shape: CmmShape) -> CmmStatus {
    guard(|| EDITORS.with(editor.id, |editor| Ok(editor.remove(shape.get())?)))
}

/// Makes a new map, to be freed, with every change so far. If that fails, the changes since the last are undone.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_editor_commit(editor: CmmEditor, map: Option<&mut MaybeUninit<CmmMap>>) -> CmmStatus {
    guard(|| give(map, "map", || EDITORS.with(editor.id, |editor| Ok(CmmMap::new(editor.commit()?.clone())))))
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_editor_free(editor: CmmEditor) -> CmmStatus {
    guard(|| EDITORS.remove(editor.id))
}
