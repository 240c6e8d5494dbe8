//! A scenario that is run a step at a time.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cmm_build::{Role, ShapeId};
use cmm_crowd::{AgentId, CrowdError};
use cmm_study::{DensityMap, Fruin};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Given, Table, positions, spread, table};
use crate::editor::{Shapes, floor_at, ring};
use crate::error;
use crate::map::Map;
use crate::results::{Column, Frames, People, squares};
use crate::study::{Figures, Scenario};

struct Run {
    simulation: cmm_study::Simulation,
    departed: People,
    frames: Frames,
    every: Option<u64>,
    /// From when it was last begun.
    densities: DensityMap,
    shapes: Shapes,
}

/// A scenario under way. Its ids are the numbers of the people, as in its results.
#[pyclass(module = "cmm", frozen)]
pub struct Simulation(Mutex<Run>);

impl Run {
    fn record(&mut self) {
        let (simulation, steps) = (&self.simulation, self.simulation.steps());
        self.departed.add(simulation.departures());
        if let Some(every) = self.every.filter(|&every| steps.is_multiple_of(every)) {
            self.frames.add(simulation, steps / every);
        }
        if steps.is_multiple_of((1.0 / simulation.scenario().dt()).round().max(1.0) as u64) {
            self.densities.add(simulation.crowd());
        }
    }

    /// All are checked before any is used.
    fn known(&self, ids: &Given<i64>) -> PyResult<Vec<AgentId>> {
        let present = BTreeMap::from_iter(self.simulation.agents().map(|(number, agent)| (number as i64, agent.id)));
        let find =
            |number: &i64| present.get(number).copied().ok_or_else(|| error(format!("person {number} is not there")));
        ids.as_array().iter().map(find).collect()
    }
}

impl Simulation {
    /// The GIL is released for the wait, as the thread that has the run may need it.
    fn run(&self, py: Python) -> MutexGuard<'_, Run> {
        pyo3::sync::MutexExt::lock_py_attached(&self.0, py).unwrap_or_else(PoisonError::into_inner)
    }

    fn control<T: Copy>(
        &self,
        ids: &Given<i64>,
        values: impl IntoIterator<Item = T>,
        set: impl Fn(&mut cmm_crowd::Crowd, AgentId, T) -> Result<(), CrowdError>,
    ) -> PyResult<()> {
        let mut run = self.run(ids.py());
        let ids = run.known(ids)?;
        crate::crowd::control(run.simulation.crowd_mut(), ids, values, set)
    }
}

#[pymethods]
impl Simulation {
    /// Places the scenario's people. With `every`, it keeps the positions of every so many steps.
    #[new]
    #[pyo3(signature = (scenario, *, every = None))]
    fn new(py: Python, scenario: &Scenario, every: Option<i64>) -> PyResult<Self> {
        if let Some(every) = every.filter(|&every| every < 1) {
            return Err(error(format!("`every` must be at least 1, not {every}")));
        }
        let simulation = py.detach(|| cmm_study::Simulation::new(&scenario.0)).map_err(error)?;
        let (densities, every) =
            (DensityMap::new(scenario.0.map(), None).map_err(error)?, every.map(|every| every as u64));
        let (departed, frames, shapes) = Default::default();
        let mut run = Run { simulation, departed, frames, every, densities, shapes };
        run.record();
        Ok(Self(Mutex::new(run)))
    }

    /// Takes so many steps, or fewer if the run ends. With None it runs to the end.
    #[pyo3(signature = (steps = Some(1)))]
    fn step(&self, py: Python, steps: Option<u64>) -> PyResult<()> {
        let mut left = steps.unwrap_or(u64::MAX);
        crate::repeat(py, || {
            let mut run = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if left == 0 || run.simulation.is_over() {
                return Ok(false);
            }
            left -= 1;
            run.simulation.step().map_err(error)?;
            run.record();
            Ok(true)
        })
    }

    /// In seconds.
    #[getter]
    fn time(&self, py: Python) -> f64 {
        self.run(py).simulation.time()
    }

    /// Whether the time is up, or everyone has come and gone.
    #[getter]
    fn is_over(&self, py: Python) -> bool {
        self.run(py).simulation.is_over()
    }

    /// As it is now, with any edits.
    #[getter]
    fn map(&self, py: Python) -> Map {
        Map(self.run(py).simulation.crowd().map().clone())
    }

    /// Of those who are there. The rows of `positions`, `velocities` and `populations` match.
    #[getter]
    fn ids<'py>(&self, py: Python<'py>) -> Column<'py> {
        PyArray1::from_iter(py, self.run(py).simulation.people().map(|person| person.id as i64))
    }

    /// With a third column on a map with floors.
    #[getter]
    fn positions<'py>(&self, py: Python<'py>) -> Table<'py> {
        table(py, self.run(py).simulation.people().map(|person| person.place))
    }

    /// In m/s.
    #[getter]
    fn velocities<'py>(&self, py: Python<'py>) -> Table<'py> {
        table(py, self.run(py).simulation.crowd().agents().map(|agent| agent.velocity.into()))
    }

    /// The name of each one's.
    #[getter]
    fn populations(&self, py: Python) -> Vec<String> {
        self.run(py).simulation.people().map(|person| person.population.to_owned()).collect()
    }

    /// Turns one of the scenario's signals on or off.
    #[pyo3(signature = (name, on = true))]
    fn set_signal(&self, py: Python, name: &str, on: bool) -> PyResult<()> {
        self.run(py).simulation.set_signal(name, on).map_err(error)
    }

    /// Opens or closes a door. If it `will_open`, those who have no other way wait at it.
    #[pyo3(signature = (name, open, *, will_open = false))]
    fn set_door(&self, py: Python, name: &str, open: bool, will_open: bool) -> PyResult<()> {
        self.run(py).simulation.set_door(name, open, will_open).map_err(error)
    }

    /// Opens or closes an exit.
    fn set_exit(&self, py: Python, name: &str, open: bool) -> PyResult<()> {
        self.run(py).simulation.set_exit(name, open).map_err(error)
    }

    /// Sends people straight to an exit. They drop their delays and stages.
    fn send_to_exit(&self, py: Python, ids: Given<i64>, name: &str) -> PyResult<()> {
        let mut run = self.run(py);
        run.known(&ids)?.into_iter().try_for_each(|id| run.simulation.send_to_exit(id, name)).map_err(error)
    }

    /// Sends people to one point, or to one each, where they stay.
    fn go_to(&self, py: Python, ids: Given<i64>, goals: Given) -> PyResult<()> {
        let mut run = self.run(py);
        let ids = run.known(&ids)?;
        let mut orders = spread(positions(&goals, "goals")?, ids.len(), "goals")?.into_iter().zip(ids);
        orders.try_for_each(|(goal, id)| run.simulation.go_to(id, goal)).map_err(error)
    }

    /// Changes their preferred speeds.
    fn set_speed(&self, ids: Given<i64>, speeds: Given) -> PyResult<()> {
        self.control(&ids, speeds.as_array().iter().copied(), cmm_crowd::Crowd::set_speed)
    }

    /// Stops people, or lets them go on.
    #[pyo3(signature = (ids, paused = true))]
    fn pause(&self, ids: Given<i64>, paused: bool) -> PyResult<()> {
        self.control(&ids, [paused], cmm_crowd::Crowd::pause)
    }

    /// Makes people immovable, or lets them go on. Others plan round a wall of them.
    #[pyo3(signature = (ids, held = true))]
    fn hold(&self, ids: Given<i64>, held: bool) -> PyResult<()> {
        self.control(&ids, [held], cmm_crowd::Crowd::hold)
    }

    /// Blocks a ring from now on, and gives the obstacle's number. `z` is the height of its floor.
    #[pyo3(signature = (ring, *, z = None))]
    fn add_obstacle(&self, py: Python, ring: Given, z: Option<f64>) -> PyResult<usize> {
        let (mut run, ring) = (self.run(py), self::ring(&ring)?);
        let id =
            run.simulation.edit(|editor| Ok(editor.insert_on(floor_at(z), Role::Obstacle, ring))).map_err(error)?;
        Ok(run.shapes.add(id))
    }

    /// Takes one away again.
    fn remove_obstacle(&self, py: Python, obstacle: usize) -> PyResult<()> {
        let mut run = self.run(py);
        let id: ShapeId = run.shapes.get(obstacle)?;
        run.simulation.edit(|editor| editor.remove(id)).map_err(error)
    }

    /// Forgets the densities so far, so that those from now on are of one period. `side` is that of a square.
    #[pyo3(signature = (side = None))]
    fn begin_period(&self, py: Python, side: Option<f64>) -> PyResult<()> {
        let mut run = self.run(py);
        run.densities = DensityMap::new(run.simulation.crowd().map(), side).map_err(error)?;
        Ok(())
    }

    /// The report as JSON, its figures, and the seconds between two frames.
    fn _report(&self, py: Python) -> PyResult<(String, Figures, f64)> {
        let run = self.run(py);
        let report = run.simulation.report();
        Ok((
            serde_json::to_string(&report).map_err(error)?,
            report.figures(),
            report.dt * run.every.unwrap_or(1) as f64,
        ))
    }

    fn _frames<'py>(&self, py: Python<'py>) -> (Column<'py>, Column<'py>, Table<'py>) {
        self.run(py).frames.columns(py)
    }

    /// The columns of the people, of the series, and of the squares.
    fn _tables<'py>(&self, py: Python<'py>) -> PyResult<[Bound<'py, PyDict>; 3]> {
        let (run, series) = (self.run(py), PyDict::new(py));
        let mut people = run.departed.clone();
        people.add(run.simulation.people());
        for (name, values) in run.simulation.report().series(run.simulation.samples()) {
            series.set_item(name, PyArray1::from_vec(py, values))?;
        }
        Ok([people.into_columns(py)?, series, squares(py, &run.densities, Fruin::Walkway)?])
    }
}
