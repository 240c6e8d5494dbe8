//! Areas, links and doors.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use cmm_build::{Door, OffMapLink, TaggedArea};

use crate::crowd::{CROWDS, CmmCrowd};
use crate::edit::{CmmEditor, CmmShape, EDITORS};
use crate::map::{CmmLevel, CmmMap, LEVELS};
use crate::pointers::{CmmPoint, announce, fill, floor_of, give, give_all, list, room, text};
use crate::query::tag_of;
use crate::status::{CmmStatus, Failure, Outcome, guard};

/// A way between two points that is not walked: a jump, a ladder, a teleport.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CmmLink {
    pub from: CmmPoint,
    pub to: CmmPoint,
    /// As so many metres of walking.
    pub cost: f64,
    pub is_one_way: bool,
}

impl CmmLink {
    fn of(link: &OffMapLink) -> Self {
        let [from, to] = link.positions().map(CmmPoint::of);
        Self { from, to, cost: link.cost, is_one_way: link.is_one_way }
    }

    fn tagged(self, tag: &str) -> OffMapLink {
        let link = OffMapLink::new(tag, self.from, self.to).cost(self.cost);
        if self.is_one_way { link.one_way() } else { link }
    }
}

fn area_of(tag: &str, ring: &[CmmPoint]) -> TaggedArea {
    TaggedArea::new(tag, ring.iter().map(CmmPoint::xy)).on(floor_of(ring))
}

fn door_between(name: &str, from: CmmPoint, to: CmmPoint, is_open: bool) -> Door {
    let door = Door::new(name, from, to);
    if is_open { door } else { door.closed() }
}

fn add_to(level: CmmLevel, add: impl FnOnce(&mut cmm_build::Level)) -> Outcome {
    LEVELS.with(level.id, |level| {
        add(level);
        Ok(())
    })
}

/// Adds ground of one kind, such as mud, on top of the other areas.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_level_add_area(
    level: CmmLevel,
    tag: *const c_char,
    ring: *const CmmPoint,
    count: usize,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let area = unsafe { area_of(text(tag, "tag")?, list(ring, count, "ring")?) };
        add_to(level, |level| level.add_area(area))
    })
}

/// As cmm_level_add_area. It is moved and removed like any shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_editor_insert_area(
    editor: CmmEditor,
    tag: *const c_char,
    ring: *const CmmPoint,
    count: usize,
    shape: Option<&mut MaybeUninit<CmmShape>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let area = unsafe { area_of(text(tag, "tag")?, list(ring, count, "ring")?) };
        give(shape, "shape", || EDITORS.with(editor.id, |editor| Ok(CmmShape::new(editor.insert_area(area)))))
    })
}

/// Adds a link.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_level_add_link(level: CmmLevel, tag: *const c_char, link: CmmLink) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let link = link.tagged(unsafe { text(tag, "tag") }?);
        add_to(level, |level| level.add_link(link))
    })
}

/// As cmm_level_add_link. It is moved and removed like any shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_editor_insert_link(
    editor: CmmEditor,
    tag: *const c_char,
    link: CmmLink,
    shape: Option<&mut MaybeUninit<CmmShape>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let link = link.tagged(unsafe { text(tag, "tag") }?);
        give(shape, "shape", || EDITORS.with(editor.id, |editor| Ok(CmmShape::new(editor.insert_link(link)))))
    })
}

/// Adds a door, which is a line from wall to wall.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_level_add_door(
    level: CmmLevel,
    name: *const c_char,
    from: CmmPoint,
    to: CmmPoint,
    is_open: bool,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let door = door_between(unsafe { text(name, "name") }?, from, to, is_open);
        add_to(level, |level| level.add_door(door))
    })
}

/// As cmm_level_add_door. It is moved and removed like any shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_editor_insert_door(
    editor: CmmEditor,
    name: *const c_char,
    from: CmmPoint,
    to: CmmPoint,
    is_open: bool,
    shape: Option<&mut MaybeUninit<CmmShape>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let door = door_between(unsafe { text(name, "name") }?, from, to, is_open);
        give(shape, "shape", || EDITORS.with(editor.id, |editor| Ok(CmmShape::new(editor.insert_door(door)))))
    })
}

/// From the next commit on, the maps know a tag, so that it can be given a cost before anything has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_editor_declare_tag(editor: CmmEditor, name: *const c_char) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let name = unsafe { text(name, "name") }?;
        EDITORS.with(editor.id, |editor| Ok(editor.tag(name))).map(drop)
    })
}

/// From the next commit on, the maps know a door's name, so that a planner can open or close it before there is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_editor_declare_door(editor: CmmEditor, name: *const c_char) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let name = unsafe { text(name, "name") }?;
        EDITORS.with(editor.id, |editor| Ok(editor.door(name))).map(drop)
    })
}

/// Reads a map's links, in the order of their indices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_map_links(
    map: CmmMap,
    links: *mut CmmLink,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let (links, map) = (unsafe { room(links, capacity, "links") }?, map.get()?);
        give_all(links, count, map.links().iter().map(CmmLink::of))
    })
}

/// Writes a link's tag, with a zero byte at its end that is counted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_map_link_tag(
    map: CmmMap,
    link: usize,
    tag: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let (room, map) = (unsafe { room(tag.cast::<u8>(), capacity, "tag") }?, map.get()?);
        let link = map.links().get(link).ok_or_else(|| Failure::argument(format!("the map has no link {link}")))?;
        announce(count, link.tag.len() + 1, capacity).map(|()| fill(room, link.tag.bytes().chain([0])))
    })
}

/// Lets only so many agents at a time be on each link with a tag. 0, the default, lets any number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_crowd_set_link_capacity(
    crowd: CmmCrowd,
    tag: *const c_char,
    capacity: usize,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let name = unsafe { text(tag, "tag") }?;
        CROWDS.with(crowd.id, |crowd| {
            Ok(crowd.set_link_capacity(tag_of(crowd.map(), name)?, (capacity > 0).then_some(capacity))?)
        })
    })
}
