//! Searches in slices, and what is known of a planner's last path.

use std::mem::MaybeUninit;

use cmm_query::Path;

use crate::pointers::{CmmPoint, give, give_all, give_path, room};
use crate::query::{CmmPlanner, PLANNERS, Style};
use crate::status::{CmmStatus, Failure, Outcome, guard};

/// The figures of a path.
#[repr(C)]
pub struct CmmPathSummary {
    pub length: f64,
    pub cost: f64,
    /// It ends short of a goal that is cut off.
    pub is_partial: bool,
}

/// A link that a path takes.
#[repr(C)]
pub struct CmmLinkStep {
    /// The link leads from this point of the path to the next.
    pub point: usize,
    /// Its index among the map's links.
    pub link: usize,
}

fn with_last_path(planner: CmmPlanner, read: impl FnOnce(&Path) -> Outcome) -> Outcome {
    PLANNERS.with(planner.id, |entry| {
        read(entry.last_path.as_ref().ok_or_else(|| Failure::argument("the planner's last search has found no path"))?)
    })
}

/// Starts the search of cmm_planner_path, for cmm_planner_resume to carry out. Any other search abandons it.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_planner_begin(
    planner: CmmPlanner,
    start: CmmPoint,
    goal: CmmPoint,
    radius: f64,
    style: u32,
    seed: u64,
) -> CmmStatus {
    guard(|| PLANNERS.with(planner.id, |entry| entry.begin(start, goal, radius, Style::new(style, seed)?)))
}

/// Takes at most so many steps of the search, each of which looks at one gate or corner. Once it is done, its result is the last path.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_planner_resume(
    planner: CmmPlanner,
    steps: u64,
    is_done: Option<&mut MaybeUninit<bool>>,
) -> CmmStatus {
    guard(|| give(is_done, "is_done", || PLANNERS.with(planner.id, |entry| Ok(entry.resume(steps)?.is_some()))))
}

/// Reads the last path, even if that did not fit the buffer of cmm_planner_path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_planner_last_path(
    planner: CmmPlanner,
    points: *mut CmmPoint,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let points = unsafe { room(points, capacity, "points") }?;
        with_last_path(planner, |path| give_path(points, count, path))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_planner_last_summary(
    planner: CmmPlanner,
    summary: Option<&mut MaybeUninit<CmmPathSummary>>,
) -> CmmStatus {
    guard(|| {
        with_last_path(planner, |path| {
            give(summary, "summary", || {
                Ok(CmmPathSummary { length: path.length(), cost: path.cost(), is_partial: path.is_partial() })
            })
        })
    })
}

/// Reads the links that the last path takes, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_planner_last_links(
    planner: CmmPlanner,
    links: *mut CmmLinkStep,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let links = unsafe { room(links, capacity, "links") }?;
        with_last_path(planner, |path| {
            let steps = path.links().iter().map(|step| CmmLinkStep { point: step.point, link: step.link });
            give_all(links, count, steps)
        })
    })
}
