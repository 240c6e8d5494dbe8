//! Paths and spatial queries.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use cmm_map::{CorridorMap, DoorId, Tag};
use cmm_query::{Path, Planner, Query, Route, Scope, Variation};

use crate::handles::Registry;
use crate::map::CmmMap;
use crate::pointers::{CmmPoint, choose, fill, give, give_path, list, room, text};
use crate::status::{CmmStatus, Failure, Outcome, guard};

/// Answers queries on one map, by costs and doors of its own.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CmmPlanner {
    pub id: u64,
}

/// The styles of a path: taut and within 0.5% of the shortest on average, the true shortest, and smooth.
pub const CMM_PATH_FAST: u32 = 0;
pub const CMM_PATH_OPTIMAL: u32 = 1;
pub const CMM_PATH_SMOOTH: u32 = 2;

pub static PLANNERS: Registry<PlannerEntry> = Registry::new("planner");

#[derive(Clone, Copy, Default)]
pub struct Style {
    route: Route,
    /// A taut path has none.
    smoothing: Option<Variation>,
}

impl Style {
    pub fn new(style: u32, seed: u64) -> Outcome<Self> {
        let routes = [(CMM_PATH_FAST, Route::Fast), (CMM_PATH_OPTIMAL, Route::Optimal), (CMM_PATH_SMOOTH, Route::Fast)];
        let variation = if seed == 0 { Variation::NONE } else { Variation::perlin(seed) };
        Ok(Self { route: choose(routes, style, "style")?, smoothing: (style == CMM_PATH_SMOOTH).then_some(variation) })
    }
}

pub struct PlannerEntry {
    planner: Planner,
    /// Its costs and doors.
    pub query: Query,
    is_partial: bool,
    snap: f64,
    /// Of the search that was last begun.
    style: Style,
    pub last_path: Option<Path>,
}

impl PlannerEntry {
    fn new(map: &CorridorMap) -> Self {
        Self {
            planner: Planner::new(map),
            query: Query::new(0.0),
            is_partial: false,
            snap: 0.0,
            style: Style::default(),
            last_path: None,
        }
    }

    pub fn begin(&mut self, start: CmmPoint, goal: CmmPoint, radius: f64, style: Style) -> Outcome {
        (self.style, self.last_path) = (style, None);
        let query = self.query.clone().radius(radius).route(style.route).snap(self.snap);
        Ok(self.planner.begin(start, goal, if self.is_partial { query.partial() } else { query })?)
    }

    pub fn resume(&mut self, steps: u64) -> Outcome<Option<&Path>> {
        self.last_path = self.planner.resume(steps)?.map(|corridor| match &self.style.smoothing {
            Some(variation) => corridor.smooth_path(variation),
            None => corridor.shortest_path(),
        });
        Ok(self.last_path.as_ref())
    }
}

pub fn tag_of(map: &CorridorMap, name: &str) -> Outcome<Tag> {
    map.tag(name).ok_or_else(|| Failure::argument(format!("the map has no tag `{name}`")))
}

pub fn door_of(map: &CorridorMap, name: &str) -> Outcome<DoorId> {
    map.door(name).ok_or_else(|| Failure::argument(format!("the map has no door `{name}`")))
}

fn no_room() -> Failure {
    Failure(CmmStatus::CmmOutside, "there is no place there for that radius".into())
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_planner_new(map: CmmMap, planner: Option<&mut MaybeUninit<CmmPlanner>>) -> CmmStatus {
    guard(|| give(planner, "planner", || Ok(CmmPlanner { id: PLANNERS.insert(PlannerEntry::new(&map.get()?)) })))
}

/// Goes on with another map. If an editor has made it from the planner's, that is quick, and the costs and doors stay.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_planner_set_map(planner: CmmPlanner, map: CmmMap) -> CmmStatus {
    guard(|| {
        let map = map.get()?;
        PLANNERS.with(planner.id, |PlannerEntry { planner, query, .. }| {
            if map.identity() != planner.map().identity() {
                *query = Query::new(0.0);
            }
            planner.set_map(&map);
            Ok(())
        })
    })
}

/// Does work ahead that makes every later optimal path of this radius quicker.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_planner_prepare(planner: CmmPlanner, radius: f64) -> CmmStatus {
    guard(|| PLANNERS.with(planner.id, |PlannerEntry { planner, .. }| Ok(planner.prepare(radius).map(drop)?)))
}

/// Multiplies the cost of the areas and links that have a tag. INFINITY excludes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_planner_set_cost(planner: CmmPlanner, tag: *const c_char, factor: f64) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let name = unsafe { text(tag, "tag") }?;
        PLANNERS.with(planner.id, |PlannerEntry { planner, query, .. }| {
            let changed = query.clone().cost(tag_of(planner.map(), name)?, factor);
            changed.check(planner.map())?;
            *query = changed;
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_planner_set_door(planner: CmmPlanner, door: *const c_char, is_open: bool) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let name = unsafe { text(door, "door") }?;
        PLANNERS.with(planner.id, |PlannerEntry { planner, query, .. }| {
            door_of(planner.map(), name).map(|door| query.set_door(door, is_open))
        })
    })
}

/// Sets how a path's ends are taken. One that does not fit is moved by up to `snap` metres. With `is_partial`, a
/// goal that is cut off gives a path to the nearest point that is not. The defaults are 0 and false.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_planner_set_ends(planner: CmmPlanner, snap: f64, is_partial: bool) -> CmmStatus {
    guard(|| {
        PLANNERS.with(planner.id, |entry| {
            Query::new(0.0).snap(snap).check(entry.planner.map())?;
            (entry.snap, entry.is_partial) = (snap, is_partial);
            Ok(())
        })
    })
}

/// Plans a path in a CMM_PATH style. Each seed but 0 varies a smooth one in its own way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_planner_path(
    planner: CmmPlanner,
    start: CmmPoint,
    goal: CmmPoint,
    radius: f64,
    style: u32,
    seed: u64,
    points: *mut CmmPoint,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let points = unsafe { room(points, capacity, "points") }?;
        PLANNERS.with(planner.id, |entry| {
            entry.begin(start, goal, radius, Style::new(style, seed)?)?;
            let path = entry.resume(u64::MAX)?.expect("a search without a limit ends");
            give_path(points, count, path)
        })
    })
}

/// Plans `count` fast paths on all cores, and gives their lengths. INFINITY means that there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_planner_lengths(
    planner: CmmPlanner,
    starts: *const CmmPoint,
    goals: *const CmmPoint,
    count: usize,
    radius: f64,
    lengths: *mut f64,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let (starts, goals, lengths) =
            unsafe { (list(starts, count, "starts")?, list(goals, count, "goals")?, room(lengths, count, "lengths")?) };
        PLANNERS.with(planner.id, |PlannerEntry { planner, query, .. }| {
            let (query, trips) = (query.clone().radius(radius), Vec::from_iter(starts.iter().zip(goals)));
            query.check(planner.map())?;
            let found = planner.batch(&trips, radius, |planner, &(&start, &goal)| {
                planner.path(start, goal, &query).map_or(f64::INFINITY, |path| path.length())
            });
            fill(lengths, found.into_iter());
            Ok(())
        })
    })
}

/// Moves a disc in a straight line. `end` is where it first touches a wall, or else `to`.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_planner_cast(
    planner: CmmPlanner,
    from: CmmPoint,
    to: CmmPoint,
    radius: f64,
    end: Option<&mut MaybeUninit<CmmPoint>>,
    has_hit: Option<&mut MaybeUninit<bool>>,
) -> CmmStatus {
    guard(|| {
        PLANNERS.with(planner.id, |PlannerEntry { planner, .. }| {
            let hit = planner.cast(from, to, radius)?;
            give(has_hit, "has_hit", || {
                give(end, "end", || Ok(hit.map_or(to, |hit| CmmPoint::of(hit.point)))).map(|()| hit.is_some())
            })
        })
    })
}

/// Moves a disc towards `to`, sliding along the walls that it meets.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_planner_slide(
    planner: CmmPlanner,
    from: CmmPoint,
    to: CmmPoint,
    radius: f64,
    end: Option<&mut MaybeUninit<CmmPoint>>,
) -> CmmStatus {
    guard(|| {
        PLANNERS.with(planner.id, |PlannerEntry { planner, .. }| {
            give(end, "end", || Ok(CmmPoint::of(planner.slide(from, to, radius)?)))
        })
    })
}

/// The nearest point, within a distance, at which a disc fits.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_planner_nearest(
    planner: CmmPlanner,
    point: CmmPoint,
    radius: f64,
    distance: f64,
    nearest: Option<&mut MaybeUninit<CmmPoint>>,
) -> CmmStatus {
    guard(|| {
        PLANNERS.with(planner.id, |PlannerEntry { planner, .. }| {
            let place = planner.nearest_valid(point, radius, distance)?.ok_or_else(no_room)?;
            give(nearest, "nearest", || Ok(CmmPoint::of(planner.map().position_of(&place))))
        })
    })
}

/// A uniformly random point at which a disc fits.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_planner_random_point(
    planner: CmmPlanner,
    radius: f64,
    seed: u64,
    point: Option<&mut MaybeUninit<CmmPoint>>,
) -> CmmStatus {
    guard(|| {
        PLANNERS.with(planner.id, |PlannerEntry { planner, .. }| {
            give(point, "point", || {
                planner.random_point(radius, Scope::ANYWHERE, seed)?.map(CmmPoint::of).ok_or_else(no_room)
            })
        })
    })
}

/// Whether the walls let a disc from one point to another. It makes no search.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_planner_is_reachable(
    planner: CmmPlanner,
    from: CmmPoint,
    to: CmmPoint,
    radius: f64,
    is_reachable: Option<&mut MaybeUninit<bool>>,
) -> CmmStatus {
    guard(|| {
        PLANNERS.with(planner.id, |PlannerEntry { planner, .. }| {
            give(is_reachable, "is_reachable", || Ok(planner.is_reachable(from, to, radius)?))
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_planner_free(planner: CmmPlanner) -> CmmStatus {
    guard(|| PLANNERS.remove(planner.id))
}
