//! Checks what comes in by pointer, and writes what goes out.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use cmm_map::Position;
use cmm_query::Path;

use crate::status::{CmmStatus, Failure, Outcome};

/// A point. `z` is the height, which a map without floors ignores and gives as 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CmmPoint {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl CmmPoint {
    pub fn xy(&self) -> [f64; 2] {
        [self.x, self.y]
    }

    pub fn of(position: impl Into<Position>) -> Self {
        let position = position.into();
        Self { x: position.x, y: position.y, z: position.height().unwrap_or(0.0) }
    }
}

/// That of the mean height of some points.
pub fn floor_of(points: &[CmmPoint]) -> cmm_map::Floor {
    cmm_map::Floor::At(points.iter().map(|point| point.z).sum::<f64>() / points.len().max(1) as f64)
}

impl From<CmmPoint> for Position {
    fn from(CmmPoint { x, y, z }: CmmPoint) -> Self {
        [x, y, z].into()
    }
}

fn null(name: &str) -> Failure {
    Failure(CmmStatus::CmmNullPointer, format!("`{name}` is null"))
}

/// Checks the pointer first, so that a call that fails has no effect.
pub fn give<T>(out: Option<&mut MaybeUninit<T>>, name: &str, make: impl FnOnce() -> Outcome<T>) -> Outcome {
    out.ok_or_else(|| null(name))?.write(make()?);
    Ok(())
}

fn check<T>(items: *const T, count: usize, name: &str) -> Outcome {
    match items.is_null() {
        true => Err(null(name)),
        false if count > isize::MAX as usize / size_of::<T>() => {
            Err(Failure::argument(format!("`{name}` cannot have {count} items")))
        }
        false => Ok(()),
    }
}

/// # Safety
/// Unless it is null, `items` points to `count` of them.
pub unsafe fn list<'a, T>(items: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    if count == 0 {
        Ok(&[])
    } else {
        check(items, count, name).map(|()| unsafe { std::slice::from_raw_parts(items, count) })
    }
}

/// # Safety
/// Unless it is null, `items` points to room for `count` of them.
pub unsafe fn room<'a, T>(items: *mut T, count: usize, name: &str) -> Outcome<&'a mut [MaybeUninit<T>]> {
    // SAFETY: as in `list`.
    if count == 0 {
        Ok(&mut [])
    } else {
        check(items, count, name).map(|()| unsafe { std::slice::from_raw_parts_mut(items.cast(), count) })
    }
}

/// # Safety
/// Unless it is null, `text` ends in a zero byte.
pub unsafe fn text<'a>(text: *const c_char, name: &str) -> Outcome<&'a str> {
    check(text, 1, name)?;
    // SAFETY: as in `list`.
    unsafe { CStr::from_ptr(text) }.to_str().map_err(|_| Failure::argument(format!("`{name}` is not UTF-8")))
}

pub fn fill<T>(room: &mut [MaybeUninit<T>], items: impl Iterator<Item = T>) {
    room.iter_mut().zip(items).for_each(|(place, item)| _ = place.write(item));
}

/// Reports how many items there are, and fails unless they fit.
pub fn announce(count: Option<&mut MaybeUninit<usize>>, needed: usize, capacity: usize) -> Outcome {
    give(count, "count", || Ok(needed))?;
    let too_small = || {
        Failure(CmmStatus::CmmBufferTooSmall, format!("there is room for {capacity} items, and {needed} are needed"))
    };
    if needed > capacity { Err(too_small()) } else { Ok(()) }
}

/// Reports how many items there are, and writes them if they fit.
pub fn give_all<T>(
    room: &mut [MaybeUninit<T>],
    count: Option<&mut MaybeUninit<usize>>,
    items: impl ExactSizeIterator<Item = T>,
) -> Outcome {
    announce(count, items.len(), room.len()).map(|()| fill(room, items))
}

/// The same, for the points of a path.
pub fn give_path(room: &mut [MaybeUninit<CmmPoint>], count: Option<&mut MaybeUninit<usize>>, path: &Path) -> Outcome {
    announce(count, path.points().len(), room.len()).map(|()| fill(room, path.positions().map(CmmPoint::of)))
}

/// A number from C may be none of its enumeration's.
pub fn choose<T>(choices: impl IntoIterator<Item = (u32, T)>, number: u32, name: &str) -> Outcome<T> {
    choices
        .into_iter()
        .find(|choice| choice.0 == number)
        .map(|choice| choice.1)
        .ok_or_else(|| Failure::argument(format!("there is no {name} {number}")))
}
