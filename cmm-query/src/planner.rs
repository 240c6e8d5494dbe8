//! The entry point for queries.

use std::sync::Arc;

use cmm_map::internal::Edit;
use cmm_map::{CorridorMap, Position};

use crate::atlas::{Atlas, Girth};
use crate::budget::Budget;
use crate::corridor::Corridor;
use crate::ends::{Ends, check_way};
use crate::error::QueryError;
use crate::fast::Delays;
use crate::gates::{GateGraph, Network};
use crate::paths::{Path, Scratch};
use crate::query::{Query, Route, check_radius};
use crate::rules::Rules;
use crate::search::{Context, Tables};
use crate::terrain::Terrain;
use crate::trip::{Answer, Conditions, Statistics, Trip};
use crate::variation::Variation;

/// Edits to more cells than this, and to half of the map, are not worth repairing.
const LEAST_REMADE: usize = 2000;

/// What a planner reads. Its clones share it.
#[derive(Clone)]
pub(crate) struct Index {
    pub atlas: Arc<Atlas>,
    pub graph: Arc<GateGraph>,
    pub tables: Tables,
}

impl Index {
    /// The table for an optimal query must have been selected.
    pub fn conditions<'a>(&'a self, query: &'a Query, delays: Delays<'a>) -> Conditions<'a> {
        let girth = Girth::new(&self.atlas.map, query.radius);
        let context = Context {
            net: Network { atlas: &self.atlas, graph: &self.graph, girth },
            tangents: (query.route == Route::Optimal).then(|| self.tables.selected(girth)).flatten(),
            terrain: query.rules.as_deref().map(|rules| Terrain::new(&self.atlas, rules)),
        };
        Conditions { context, route: query.route, delays }
    }
}

/// Answers queries on one map.
///
/// It owns the memory that a search needs, so keep one for each thread and reuse it. Making one
/// takes time in proportion to the map; a clone is quick, and shares the tables.
pub struct Planner {
    pub(crate) index: Index,
    /// Stands in when a query has no rules, but the map has links or a closed door.
    map_rules: Option<Arc<Rules>>,
    pub(crate) trip: Trip,
    /// The search that `resume` goes on with.
    pub(crate) pending: Option<Pending>,
    /// Whether it asks the map if a goal can be reached before it searches. After an edit, the
    /// map's first answer takes longer than most searches.
    checks_first: bool,
    pub(crate) corridor: Corridor,
    pub(crate) path: Path,
    pub(crate) scratch: Scratch,
}

#[derive(Clone, Copy)]
pub(crate) struct Pending {
    ends: Ends,
    /// As they were given, if the goal is not known to be reachable.
    unchecked: Option<[Position; 2]>,
}

impl Clone for Planner {
    fn clone(&self) -> Self {
        Self { checks_first: self.checks_first, ..Self::on(self.index.clone()) }
    }
}

impl Planner {
    /// A planner for `map`, which is ready for every radius.
    pub fn new(map: &CorridorMap) -> Self {
        Self::with_gates(map, false)
    }

    pub(crate) fn with_gates(map: &CorridorMap, keeps_bottlenecks: bool) -> Self {
        let atlas = Atlas::new(map);
        let mut planner = Self::on(Index {
            graph: GateGraph::new(&atlas, keeps_bottlenecks).into(),
            atlas: atlas.into(),
            tables: Tables::default(),
        });
        planner.trip.router.make_room(&planner.index.graph);
        planner
    }

    fn on(index: Index) -> Self {
        let atlas = &index.atlas;
        Self {
            map_rules: (atlas.features.has_closed_door || !atlas.map.links().is_empty()).then(Arc::default),
            trip: Trip::default(),
            pending: None,
            checks_first: !atlas.map.is_patched(),
            corridor: Corridor::empty(atlas.basis.clone()),
            path: Path::default(),
            scratch: Scratch::default(),
            index,
        }
    }

    /// The map that it plans on.
    pub fn map(&self) -> &CorridorMap {
        &self.index.atlas.map
    }

    /// The size of the graph of gates.
    #[doc(hidden)]
    pub fn index_bytes(&self) -> usize {
        self.index.graph.bytes()
    }

    #[doc(hidden)]
    pub fn statistics(&self) -> Statistics {
        self.trip.statistics
    }

    /// Goes on with another map, and abandons any search that is under way. Prepared radii stay prepared.
    ///
    /// If an editor has made that map from the planner's in at most 64 commits, the tables are repaired round
    /// the changes. Tables that a clone still shares are copied first. For any other map, and for one
    /// with other links or doors, they are made anew.
    pub fn set_map(&mut self, map: &CorridorMap) {
        let is_small = |edits: &&[Arc<Edit>]| {
            let cells: usize = edits.iter().map(|edit| edit.rewritten.cells.len()).sum();
            cells < (map.axis().cell_count() as usize / 2).max(LEAST_REMADE)
        };
        self.pending = None;
        match self.repairable_edits(map).filter(is_small) {
            _ if map.is_same(self.map()) => {}
            Some(edits) => {
                // It must let go of its own handles, or the walls would be copied.
                self.corridor.basis.walls = Arc::default();
                let atlas = Arc::make_mut(&mut self.index.atlas);
                let repair = atlas.repair(map, edits);
                self.trip.router.forget(&Arc::make_mut(&mut self.index.graph).repair(atlas, &repair.cells));
                if edits.iter().any(|edit| edit.change.alters_features) {
                    self.trip.router.forget_weights();
                }
                self.index.tables.repair(atlas, || atlas.aftermath(repair, edits), &mut self.trip.search.look);
                (self.corridor.basis, self.checks_first) = (atlas.basis.clone(), false);
            }
            None => {
                let radii = Vec::from_iter(self.index.tables.prepared_radii());
                *self = Self::with_gates(map, self.index.graph.keeps_bottlenecks);
                for radius in radii.into_iter().rev() {
                    self.index.tables.prepare(&self.index.atlas, radius);
                }
            }
        }
    }

    /// The edits that have made a map of the planner's, if its tables can be repaired round them.
    #[doc(hidden)]
    pub fn repairable_edits<'a>(&self, map: &'a CorridorMap) -> Option<&'a [Arc<Edit>]> {
        let edits = map.patches_since(self.map())?;
        let keeps_gates = || map.links() == self.map().links() && map.doors() == self.map().doors();
        (edits.iter().all(|edit| !edit.change.alters_features) || keeps_gates()).then_some(edits)
    }

    /// Builds the tables that make [`Route::Optimal`] fastest for one radius, on all cores, and returns
    /// their size in bytes. Any radius works without this, and [`Route::Fast`] has no use for it.
    /// Clones made later share the tables. After edits, this builds them again.
    pub fn prepare(&mut self, radius: f64) -> Result<usize, QueryError> {
        check_radius(radius)?;
        self.pending = None;
        Ok(self.index.tables.prepare(&self.index.atlas, radius))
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
        self.begin_delayed(start.into(), goal.into(), query.into(), Delays::default())
    }

    #[doc(hidden)]
    pub fn begin_delayed(
        &mut self,
        start: Position,
        goal: Position,
        query: Query,
        delays: Delays,
    ) -> Result<(), QueryError> {
        self.pending = None;
        let query = self.adopt(query)?;
        let atlas = &self.index.atlas;
        let pending = match (!self.checks_first).then(|| Ends::unchecked(atlas, start, goal, &query)) {
            Some(Ok(ends)) => Pending { ends, unchecked: Some([start, goal]) },
            _ => Pending { ends: Ends::settle(atlas, start, goal, &query)?, unchecked: None },
        };
        self.select_table(&query);
        let conditions = self.index.conditions(&query, delays);
        self.trip.begin(conditions, pending.ends.start, [pending.ends.goal].into_iter());
        (self.corridor.query, self.pending) = (query, Some(pending));
        Ok(())
    }

    /// Takes at most `steps` steps of the search that was begun, and gives its corridor if that was
    /// enough. A step looks at one gate or one corner, and the count does not depend on the machine.
    pub fn resume(&mut self, steps: u64) -> Result<Option<Corridor>, QueryError> {
        Ok(self.advance(Delays::default(), &mut Budget::of_steps(steps))?.then(|| self.corridor.clone()))
    }

    fn plan(&mut self, start: Position, goal: Position, query: Query) -> Result<(), QueryError> {
        self.begin(start, goal, query)?;
        self.advance(Delays::default(), &mut { Budget::UNLIMITED }).map(drop)
    }

    /// Says whether the planner's corridor is ready.
    pub(crate) fn advance(&mut self, delays: Delays, budget: &mut Budget) -> Result<bool, QueryError> {
        let pending @ Pending { ends, unchecked } = self.pending.take().ok_or(QueryError::NotBegun)?;
        let Corridor { query, bends, outcome, .. } = &mut self.corridor;
        let (conditions, map) = (self.index.conditions(query, delays), &self.index.atlas.map);
        *outcome = ends.outcome;
        match (self.trip.advance(conditions, budget, bends), unchecked) {
            (Answer::Found { cost, .. }, _) => outcome.cost = cost,
            (Answer::Paused, _) => self.pending = Some(pending),
            (Answer::NoWay { .. }, Some([start, goal])) if ends.check(map, query.radius).is_err() => {
                self.checks_first = true;
                self.begin_delayed(start, goal, self.corridor.query.clone(), delays)?;
                return self.advance(delays, budget);
            }
            (Answer::NoWay { is_searched: false }, _) if query.is_partial => {
                self.trip.search_everywhere(conditions);
                self.pending = Some(pending);
                return self.advance(delays, budget);
            }
            (Answer::NoWay { .. }, _) if query.is_partial => {
                let label = self.trip.search.nearest_reached(ends.goal.point());
                (outcome.cost, outcome.is_partial) = (self.trip.search.way_to(&self.index.atlas, label, bends), true);
            }
            (Answer::NoWay { .. }, _) => {
                return Err(check_way(map, &ends.start, &ends.goal, query.radius).err().unwrap_or(QueryError::Blocked));
            }
        }
        Ok(self.pending.is_none())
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

    /// Abandons any search, and makes sure of the table that a query will use, if any.
    pub(crate) fn select_table(&mut self, query: &Query) {
        self.pending = None;
        if query.route == Route::Optimal {
            self.index.tables.select(&self.index.atlas, query.radius);
        }
    }
}
