//! Scenarios, and their runs.

use std::path::PathBuf;

use cmm_map::Position;
use cmm_study::{Estimate, Simulation};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::arrays::{Table, table};
use crate::error;
use crate::map::Map;

type Figures = Vec<(String, f64)>;
type Column<'py> = Bound<'py, PyArray1<i64>>;

/// A level with its people, doors and measurements. It pickles with its map, and needs no file after that.
#[pyclass(module = "cmm", frozen)]
pub struct Scenario(cmm_study::Scenario);

#[pyfunction]
pub fn estimates(runs: Vec<Figures>) -> Vec<(String, usize, f64, Option<f64>)> {
    Estimate::of_runs(runs.iter().flatten())
        .into_iter()
        .map(|figure| (figure.name, figure.runs, figure.mean, figure.margin))
        .collect()
}

#[pymethods]
impl Scenario {
    /// Reads a scenario file, and bakes its level.
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| cmm_study::Scenario::load(path)).map(Self).map_err(error)
    }

    /// Reads the TOML of a scenario. Given a map, it need not name a level.
    #[staticmethod]
    #[pyo3(signature = (text, map = None))]
    fn parse(py: Python, text: &str, map: Option<&Map>) -> PyResult<Self> {
        let parse =
            || map.map_or_else(|| cmm_study::Scenario::parse(text), |map| cmm_study::Scenario::on_map(&map.0, text));
        py.detach(parse).map(Self).map_err(error)
    }

    #[staticmethod]
    fn _from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        py.detach(|| cmm_study::Scenario::from_bytes(data)).map(Self).map_err(error)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        Ok((this.getattr("_from_bytes")?, (this.get().0.to_bytes(),)))
    }

    fn _with_toml(&self, py: Python, key: &str, value: &str) -> PyResult<Self> {
        py.detach(|| self.0.with(key, value)).map(Self).map_err(error)
    }

    /// The baked level.
    #[getter]
    fn map(&self) -> Map {
        Map(self.0.map().clone())
    }

    /// The seed of all its random choices.
    #[getter]
    fn seed(&self) -> u64 {
        self.0.seed()
    }

    /// The time step, in seconds.
    #[getter]
    fn dt(&self) -> f64 {
        self.0.dt()
    }

    /// The report as JSON, its figures, and the ids, frames and positions of every so many steps.
    fn _run<'py>(
        &self,
        py: Python<'py>,
        every: Option<u64>,
    ) -> PyResult<(String, Figures, Column<'py>, Column<'py>, Table<'py>)> {
        let mut simulation = py.detach(|| Simulation::new(&self.0)).map_err(error)?;
        let (mut ids, mut frames, mut places) = (Vec::new(), Vec::new(), Vec::<Position>::new());
        crate::repeat(py, || {
            if let Some(every) = every.filter(|&every| every > 0 && simulation.steps().is_multiple_of(every)) {
                for (number, agent) in simulation.agents() {
                    ids.push(number as i64);
                    frames.push((simulation.steps() / every) as i64);
                    places.push(agent.place());
                }
            }
            if simulation.is_over() { Ok(false) } else { simulation.step().map(|()| true).map_err(error) }
        })?;
        let report = simulation.report();
        let text = serde_json::to_string(&report).map_err(error)?;
        Ok((text, report.figures(), PyArray1::from_vec(py, ids), PyArray1::from_vec(py, frames), table(py, places)))
    }
}
