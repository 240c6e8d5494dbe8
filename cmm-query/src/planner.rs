//! The entry point for queries.

use std::sync::Arc;

use cmm_map::internal::Edit;
use cmm_map::{CorridorMap, Position};

use crate::atlas::{Atlas, Girth};
use crate::corridor::Corridor;
use crate::ends::Ends;
use crate::error::QueryError;
use crate::paths::{Path, Scratch};
use crate::query::{Query, Route, check_radius};
use crate::route::Leg;
use crate::rules::Rules;
use crate::search::{Progress, Search, Tangents, Task};
use crate::variation::Variation;

/// How many radii keep their tables without having been prepared.
const MOST_CASUAL_RADII: usize = 8;
/// Edits to more cells than this, and to half of the map, are not worth repairing.
const LEAST_REMADE: usize = 2000;
const FAST_HASTE: f64 = 1.07;

/// Answers queries on one map.
///
/// It owns the memory that a search needs, so keep one for each thread and reuse it. Making one
/// takes time in proportion to the map; a clone is quick, and shares the tables.
pub struct Planner {
    pub(crate) atlas: Arc<Atlas>,
    /// The most recently used comes first.
    tables: Vec<Arc<Tangents>>,
    /// Stands in when a query has no rules, but the map has links or a closed door.
    map_rules: Option<Arc<Rules>>,
    pub(crate) search: Search,
    /// The search that `resume` goes on with.
    pending: Option<Pending>,
    /// Whether it asks the map if a goal can be reached before it searches.
    checks_first: bool,
    pub(crate) corridor: Corridor,
    pub(crate) path: Path,
    pub(crate) scratch: Scratch,
}

struct Pending {
    ends: Ends,
    /// If the goal is not known to be reachable: the ends as they were given, and the steps until the map is asked.
    doubt: Option<([Position; 2], u64)>,
}

impl Clone for Planner {
    fn clone(&self) -> Self {
        Self { tables: self.tables.clone(), checks_first: self.checks_first, ..Self::on(self.atlas.clone()) }
    }
}

impl Planner {
    /// A planner for `map`.
    pub fn new(map: &CorridorMap) -> Self {
        Self::on(Arc::new(Atlas::new(map)))
    }

    fn on(atlas: Arc<Atlas>) -> Self {
        Self {
            tables: Vec::new(),
            map_rules: (atlas.features.has_closed_door || !atlas.map.links().is_empty()).then(Arc::default),
            search: Search::default(),
            pending: None,
            checks_first: !atlas.map.is_patched(),
            corridor: Corridor::empty(atlas.basis.clone()),
            path: Path::default(),
            scratch: Scratch::default(),
            atlas,
        }
    }

    /// The map that it plans on.
    pub fn map(&self) -> &CorridorMap {
        &self.atlas.map
    }

    /// Goes on with another map, and abandons any search that is under way. Prepared radii stay prepared.
    ///
    /// If an editor has made that map from the planner's in at most 64 commits, the tables are repaired round
    /// the changes. Tables that a clone still shares are copied first. For any other map they
    /// are made anew.
    pub fn set_map(&mut self, map: &CorridorMap) {
        let is_small = |edits: &&[Arc<Edit>]| {
            let cells: usize = edits.iter().map(|edit| edit.rewritten.cells.len()).sum();
            cells < (map.axis().cell_count() as usize / 2).max(LEAST_REMADE)
        };
        self.pending = None;
        match map.patches_since(self.map()).filter(is_small) {
            _ if map.is_same(self.map()) => {}
            Some(edits) => {
                // It must let go of its own handles, or the walls would be copied.
                self.search.forget_map();
                self.corridor.basis.walls = Arc::default();
                let atlas = Arc::make_mut(&mut self.atlas);
                let aftermath = atlas.repair(map, edits);
                self.tables
                    .iter_mut()
                    .for_each(|table| Arc::make_mut(table).repair(atlas, &aftermath, &mut self.search.look));
                (self.corridor.basis, self.checks_first) = (atlas.basis.clone(), false);
            }
            None => {
                let radii = Vec::from_iter(self.tables.iter().filter_map(|table| Some(table.preparation?.0)));
                *self = Self::new(map);
                self.tables = radii.into_iter().map(|radius| Tangents::prepared(&self.atlas, radius).into()).collect();
            }
        }
    }

    /// Builds the tables that make queries for one radius fastest, on all cores, and returns their
    /// size in bytes. Any radius works without this. Clones made later share the tables. After
    /// edits, this builds them again.
    pub fn prepare(&mut self, radius: f64) -> Result<usize, QueryError> {
        check_radius(radius)?;
        let girth = Girth::new(self.map(), radius);
        self.pending = None;
        self.select_table(girth);
        if self.tables[0].preparation.is_none_or(|(_, generation)| generation != self.map().generation()) {
            self.tables[0] = Arc::new(Tangents::prepared(&self.atlas, radius));
        }
        Ok(self.tables[0].bytes())
    }

    /// The shortest path for a character. A path is found whenever the character can get there.
    /// Once the planner is warm, this allocates nothing.
    pub fn path(
        &mut self,
        start: impl Into<Position>,
        goal: impl Into<Position>,
        query: impl Into<Query>,
    ) -> Result<&Path, QueryError> {
        self.plan(start.into(), goal.into(), query.into())?;
        Ok(self.shortest_path())
    }

    /// The smooth path through the same corridor. Once the planner is warm, this allocates nothing.
    pub fn smooth_path(
        &mut self,
        start: impl Into<Position>,
        goal: impl Into<Position>,
        query: impl Into<Query>,
        variation: &Variation,
    ) -> Result<&Path, QueryError> {
        self.plan(start.into(), goal.into(), query.into())?;
        self.corridor.write_smooth(variation, |_| glam::DVec2::ZERO, &mut self.scratch, &mut self.path);
        Ok(&self.path)
    }

    /// The corridor round the shortest path, to keep and to make paths through.
    pub fn corridor(
        &mut self,
        start: impl Into<Position>,
        goal: impl Into<Position>,
        query: impl Into<Query>,
    ) -> Result<Corridor, QueryError> {
        self.plan(start.into(), goal.into(), query.into())?;
        Ok(self.corridor.clone())
    }

    /// Starts a search that [`resume`](Self::resume) carries out a little at a time. Any other
    /// search on this planner abandons it, so give each search that is under way its own clone.
    pub fn begin(
        &mut self,
        start: impl Into<Position>,
        goal: impl Into<Position>,
        query: impl Into<Query>,
    ) -> Result<(), QueryError> {
        self.pending = None;
        let query = self.adopt(query.into())?;
        let (start, goal) = (start.into(), goal.into());
        let (ends, doubt) = match (!self.checks_first).then(|| Ends::unchecked(self.map(), start, goal, &query)) {
            // After an edit, the map's first answer takes about as long as this many steps, and most searches take fewer.
            Some(Ok(ends)) => (ends, Some(([start, goal], u64::from(self.map().axis().cell_count() / 4)))),
            _ => (Ends::settle(self.map(), start, goal, &query)?, None),
        };
        self.start_search(&query, Task { goals: &[ends.goal], ..self.task(&query, ends.start) });
        (self.corridor.query, self.pending) = (query, Some(Pending { ends, doubt }));
        Ok(())
    }

    /// Takes at most `steps` steps of the search that was begun, and gives its corridor if that was
    /// enough. A step looks at one corner, and the count does not depend on the machine.
    pub fn resume(&mut self, steps: u64) -> Result<Option<Corridor>, QueryError> {
        Ok(self.advance(steps)?.then(|| self.corridor.clone()))
    }

    /// Appends the way as legs along the axis, and returns its cost.
    #[doc(hidden)]
    pub fn legs(
        &mut self,
        start: Position,
        goal: Position,
        query: Query,
        legs: &mut Vec<Leg>,
    ) -> Result<f64, QueryError> {
        self.plan(start, goal, query)?;
        self.corridor.append_legs(&mut self.scratch, legs);
        Ok(self.corridor.outcome.cost)
    }

    fn plan(&mut self, start: Position, goal: Position, query: Query) -> Result<(), QueryError> {
        self.begin(start, goal, query)?;
        self.advance(u64::MAX).map(drop)
    }

    fn advance(&mut self, mut steps: u64) -> Result<bool, QueryError> {
        let Pending { mut ends, doubt } = self.pending.take().ok_or(QueryError::NotBegun)?;
        let progress = match doubt {
            None => self.run(&mut steps),
            Some((given, patience)) => {
                let (allowed, mut left) = (steps.min(patience), steps.min(patience));
                match self.run(&mut left) {
                    reached @ Progress::Reached(..) => reached,
                    Progress::Paused if allowed < patience => {
                        self.pending = Some(Pending { ends, doubt: Some((given, patience - allowed)) });
                        return Ok(false);
                    }
                    _ => return self.settle_doubt(ends, given).and_then(|()| self.advance(steps - (allowed - left))),
                }
            }
        };
        let label = match progress {
            Progress::Reached(_, label) => label,
            Progress::Paused => {
                self.pending = Some(Pending { ends, doubt: None });
                return Ok(false);
            }
            Progress::Exhausted if self.corridor.query.rules.is_none() => {
                return self.corridor.follow_axis(ends).map(|()| true);
            }
            Progress::Exhausted if self.corridor.query.is_partial => {
                ends.outcome.is_partial = true;
                self.search.nearest_reached(ends.goal.point())
            }
            Progress::Exhausted => {
                return Err(crate::route::check_way(self.map(), &ends.start, &ends.goal, self.corridor.query.radius)
                    .err()
                    .unwrap_or(QueryError::Blocked));
            }
        };
        self.take_way(label, ends);
        Ok(true)
    }

    /// Asks the map whether the goal of the search can be reached, and begins again if not.
    #[cold]
    fn settle_doubt(&mut self, ends: Ends, [start, goal]: [Position; 2]) -> Result<(), QueryError> {
        (self.checks_first, self.pending) = (true, Some(Pending { ends, doubt: None }));
        ends.check(self.map(), self.corridor.query.radius)
            .or_else(|_| self.begin(start, goal, self.corridor.query.clone()))
    }

    pub(crate) fn shortest_path(&mut self) -> &Path {
        self.corridor.write_shortest(&mut self.scratch, &mut self.path);
        &self.path
    }

    /// Checks a query, and gives it the map's own rules if it has none.
    pub(crate) fn adopt(&self, mut query: Query) -> Result<Query, QueryError> {
        query.check(self.map())?;
        query.rules = query.rules.or_else(|| self.map_rules.clone());
        Ok(query)
    }

    pub(crate) fn task<'a>(&self, query: &'a Query, start: cmm_map::Location) -> Task<'a> {
        let haste = if query.route == Route::Fast { FAST_HASTE } else { 1.0 };
        Task { start, goals: &[], rules: query.rules.as_ref(), haste, ways: 1, backwards: false }
    }

    pub(crate) fn start_search(&mut self, query: &Query, task: Task) {
        self.pending = None;
        self.select_table(Girth::new(self.map(), query.radius));
        self.search.begin(&self.atlas, &self.tables[0], task);
    }

    pub(crate) fn run(&mut self, steps: &mut u64) -> Progress {
        self.search.run(&self.atlas, &self.tables[0], steps)
    }

    /// Makes the way of a label the planner's corridor.
    pub(crate) fn take_way(&mut self, label: u32, ends: Ends) {
        self.corridor.outcome = ends.outcome;
        self.corridor.outcome.cost = self.search.way_to(&self.atlas, label, &mut self.corridor.bends);
    }

    /// Makes sure that clones will share the table for a radius.
    pub(crate) fn share_table(&mut self, radius: f64) {
        if check_radius(radius).is_ok() {
            self.pending = None;
            self.select_table(Girth::new(self.map(), radius));
        }
    }

    fn select_table(&mut self, girth: Girth) {
        let index = self.tables.iter().position(|table| table.girth == girth).unwrap_or_else(|| {
            let casual = self.tables.iter().enumerate().filter(|entry| entry.1.preparation.is_none());
            if let Some(oldest) = casual.map(|entry| entry.0).nth(MOST_CASUAL_RADII - 1) {
                self.tables.remove(oldest);
            }
            self.tables.push(Arc::new(Tangents::lazy(&self.atlas, girth)));
            self.tables.len() - 1
        });
        self.tables[..=index].rotate_right(1);
    }
}
