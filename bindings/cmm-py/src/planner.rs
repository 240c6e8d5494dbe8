//! Paths, one at a time and in batches.

use cmm_query::{Path, Query, QueryError, Route, Variation};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::arrays::{Given, Table, position, positions, spread, table};
use crate::map::Map;
use crate::{NoPath, error};

/// Plans paths on a map. One thread may use it at a time.
#[pyclass(module = "cmm")]
pub struct Planner(cmm_query::Planner);

fn query(radius: f64, optimal: bool) -> Query {
    Query::new(radius).route(if optimal { Route::Optimal } else { Route::Fast })
}

fn raised(cause: QueryError) -> PyErr {
    if cause.is_no_path() { NoPath::new_err(cause.to_string()) } else { error(cause) }
}

impl Planner {
    fn batch<R: Send>(
        &mut self,
        py: Python,
        [starts, goals]: [Given; 2],
        radius: f64,
        optimal: bool,
        read: impl Fn(&Path) -> R + Send + Sync,
    ) -> PyResult<Vec<Option<R>>> {
        let (starts, goals) = (positions(&starts, "starts")?, positions(&goals, "goals")?);
        let (count, query) = (if starts.len() == 1 { goals.len() } else { starts.len() }, query(radius, optimal));
        let trips = Vec::from_iter(spread(starts, count, "starts")?.into_iter().zip(spread(goals, count, "goals")?));
        let found = py.detach(|| {
            self.0.batch(&trips, radius, |planner, &(start, goal)| planner.path(start, goal, &query).map(&read))
        });
        found
            .into_iter()
            .map(|found| found.map(Some).or_else(|cause| if cause.is_no_path() { Ok(None) } else { Err(error(cause)) }))
            .collect()
    }
}

#[pymethods]
impl Planner {
    #[new]
    fn new(py: Python, map: &Map) -> Self {
        Self(py.detach(|| cmm_query::Planner::new(&map.0)))
    }

    /// Does work ahead that makes every later optimal path of this radius quicker.
    fn prepare(&mut self, py: Python, radius: f64) -> PyResult<()> {
        py.detach(|| self.0.prepare(radius)).map(drop).map_err(error)
    }

    /// The points of a taut path. It raises NoPath if there is none.
    #[pyo3(signature = (start, goal, radius = 0.0, *, optimal = false))]
    fn path<'py>(
        &mut self,
        py: Python<'py>,
        start: Given,
        goal: Given,
        radius: f64,
        optimal: bool,
    ) -> PyResult<Table<'py>> {
        let (start, goal) = (position(&start, "start")?, position(&goal, "goal")?);
        Ok(table(
            py,
            py.detach(|| self.0.path(start, goal, query(radius, optimal)).cloned()).map_err(raised)?.positions(),
        ))
    }

    /// The points of a smooth path. Each seed varies it in its own way.
    #[pyo3(signature = (start, goal, radius = 0.0, *, seed = None))]
    fn smooth_path<'py>(
        &mut self,
        py: Python<'py>,
        start: Given,
        goal: Given,
        radius: f64,
        seed: Option<u64>,
    ) -> PyResult<Table<'py>> {
        let (start, goal, variation) =
            (position(&start, "start")?, position(&goal, "goal")?, seed.map_or(Variation::NONE, Variation::perlin));
        Ok(table(
            py,
            py.detach(|| self.0.smooth_path(start, goal, radius, &variation).cloned()).map_err(raised)?.positions(),
        ))
    }

    /// A taut path or None for each start and goal, planned on all cores. One start or goal stands for all.
    #[pyo3(signature = (starts, goals, radius = 0.0, *, optimal = false))]
    fn paths<'py>(
        &mut self,
        py: Python<'py>,
        starts: Given,
        goals: Given,
        radius: f64,
        optimal: bool,
    ) -> PyResult<Vec<Option<Table<'py>>>> {
        let paths = self.batch(py, [starts, goals], radius, optimal, Path::clone)?;
        Ok(paths.into_iter().map(|path| path.map(|path| table(py, path.positions()))).collect())
    }

    /// The lengths of those paths, and inf where there is none.
    #[pyo3(signature = (starts, goals, radius = 0.0, *, optimal = false))]
    fn lengths<'py>(
        &mut self,
        py: Python<'py>,
        starts: Given,
        goals: Given,
        radius: f64,
        optimal: bool,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let lengths = self.batch(py, [starts, goals], radius, optimal, Path::length)?;
        Ok(PyArray1::from_iter(py, lengths.into_iter().map(|length| length.unwrap_or(f64::INFINITY))))
    }
}
