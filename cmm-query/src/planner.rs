//! The entry point for queries.

use std::sync::Arc;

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
    pending: Option<Ends>,
    pub(crate) corridor: Corridor,
    pub(crate) path: Path,
    pub(crate) scratch: Scratch,
}

impl Clone for Planner {
    fn clone(&self) -> Self {
        Self { tables: self.tables.clone(), ..Self::on(self.atlas.clone()) }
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
            search: Search::new(&atlas),
            pending: None,
            corridor: Corridor::empty(&atlas),
            path: Path::default(),
            scratch: Scratch::default(),
            atlas,
        }
    }

    /// The map that it plans on.
    pub fn map(&self) -> &CorridorMap {
        &self.atlas.map
    }

    /// Builds the tables that make queries for one radius fastest, on all cores, and returns their
    /// size in bytes. Any radius works without this. Clones made later share the tables.
    pub fn prepare(&mut self, radius: f64) -> Result<usize, QueryError> {
        check_radius(radius)?;
        let girth = Girth::new(self.map(), radius);
        self.pending = None;
        self.select_table(girth);
        if self.tables[0].landmarks.is_none() {
            self.tables[0] = Arc::new(Tangents::prepared(&self.atlas, girth));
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
        let ends = Ends::settle(&self.atlas.map, start.into(), goal.into(), &query)?;
        self.start_search(&query, Task { goals: &[ends.goal], ..self.task(&query, ends.start) });
        (self.corridor.query, self.pending) = (query, Some(ends));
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
        let mut ends = self.pending.take().ok_or(QueryError::NotBegun)?;
        let label = match self.run(&mut steps) {
            Progress::Reached(_, label) => label,
            Progress::Paused => {
                self.pending = Some(ends);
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
        self.search.begin(&self.tables[0], task);
    }

    pub(crate) fn run(&mut self, steps: &mut u64) -> Progress {
        self.search.run(&self.tables[0], steps)
    }

    /// Makes the way of a label the planner's corridor.
    pub(crate) fn take_way(&mut self, label: u32, ends: Ends) {
        self.corridor.outcome = ends.outcome;
        self.corridor.outcome.cost = self.search.way_to(label, &mut self.corridor.bends);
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
            let casual = self.tables.iter().enumerate().filter(|entry| entry.1.landmarks.is_none());
            if let Some(oldest) = casual.map(|entry| entry.0).nth(MOST_CASUAL_RADII - 1) {
                self.tables.remove(oldest);
            }
            self.tables.push(Arc::new(Tangents::lazy(&self.atlas, girth)));
            self.tables.len() - 1
        });
        self.tables[..=index].rotate_right(1);
    }
}
