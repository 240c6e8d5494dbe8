//! A crowd, with its state as arrays.

use cmm_crowd::{Agent, AgentId, CrowdOptions, Event, Formation, Goal, Group, GroupId};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::arrays::{Given, Table, position, positions, spread, table};
use crate::error;
use crate::map::Map;

type Ids<'py> = Bound<'py, PyArray1<i64>>;

/// Agents on a map. The rows of `ids`, `positions` and `velocities` match. One thread may use it at a time.
#[pyclass(module = "cmm")]
pub struct Crowd(cmm_crowd::Crowd);

fn ids_of<'py>(py: Python<'py>, ids: impl IntoIterator<Item = AgentId>) -> Ids<'py> {
    PyArray1::from_iter(py, ids.into_iter().map(|id| id.to_bits() as i64))
}

fn numbers(given: Option<Given>, count: usize, name: &str) -> PyResult<Vec<Option<f64>>> {
    given.map_or(Ok(vec![None; count]), |given| spread(given.as_array().iter().copied().map(Some), count, name))
}

impl Crowd {
    /// All are checked before any is used.
    fn known(&self, ids: &Given<i64>) -> PyResult<Vec<AgentId>> {
        ids.as_array()
            .iter()
            .map(|&bits| self.0.agent(AgentId::from_bits(bits as u64)).map(|agent| agent.id).map_err(error))
            .collect()
    }
}

#[pymethods]
impl Crowd {
    /// `threads` is 0 for all cores, and changes no result.
    #[new]
    #[pyo3(signature = (map, *, seed = 0, model = "anticipation", threads = 0))]
    fn new(map: &Map, seed: u64, model: &str, threads: usize) -> PyResult<Self> {
        let mut options = CrowdOptions::default();
        let model = serde_json::from_value(model.into()).map_err(|cause| error(format!("`model`: {cause}")))?;
        (options.seed, options.threads, options.model) = (seed, threads, model);
        cmm_crowd::Crowd::new(&map.0, options).map(Self).map_err(error)
    }

    /// Random places for new agents, apart from each other and from those that are there.
    #[pyo3(signature = (count, radius = 0.25))]
    fn free_places<'py>(&mut self, py: Python<'py>, count: usize, radius: f64) -> PyResult<Table<'py>> {
        Ok(table(py, py.detach(|| self.0.free_places(count, radius)).map_err(error)?))
    }

    /// Adds agents that stand, all or none, and gives their ids. Radius and speed are one for all, or one each.
    #[pyo3(signature = (positions, *, radius = None, speed = None))]
    fn add<'py>(
        &mut self,
        py: Python<'py>,
        positions: Given,
        radius: Option<Given>,
        speed: Option<Given>,
    ) -> PyResult<Ids<'py>> {
        let (places, mut added) = (self::positions(&positions, "positions")?, Vec::new());
        let (radii, speeds) = (numbers(radius, places.len(), "radius")?, numbers(speed, places.len(), "speed")?);
        py.detach(|| {
            for (row, place) in places.into_iter().enumerate() {
                let agent = radii[row].into_iter().fold(Agent::at(place), Agent::radius);
                match self.0.add(speeds[row].into_iter().fold(agent, Agent::speed)) {
                    Ok(id) => added.push(id),
                    Err(cause) => {
                        added.iter().rev().try_for_each(|&id| self.0.remove(id)).map_err(error)?;
                        return Err(error(format!("row {row}: {cause}")));
                    }
                }
            }
            Ok(())
        })?;
        Ok(ids_of(py, added))
    }

    /// Removes agents.
    fn remove(&mut self, ids: Given<i64>) -> PyResult<()> {
        self.known(&ids)?.into_iter().try_for_each(|id| self.0.remove(id)).map_err(error)
    }

    /// Sends agents to one goal, or to one each. It stops at the first goal that is refused.
    fn go_to(&mut self, py: Python, ids: Given<i64>, goals: Given) -> PyResult<()> {
        let ids = self.known(&ids)?;
        let orders = spread(positions(&goals, "goals")?, ids.len(), "goals")?.into_iter().zip(ids).enumerate();
        py.detach(|| {
            { orders }.try_for_each(|(row, (goal, id))| {
                self.0.go_to(id, goal).map_err(|cause| error(format!("row {row}: {cause}")))
            })
        })
    }

    /// Gives agents a new random goal whenever they arrive.
    fn roam(&mut self, ids: Given<i64>) -> PyResult<()> {
        self.known(&ids)?.into_iter().try_for_each(|id| self.0.go_to(id, Goal::roam())).map_err(error)
    }

    /// Makes a group of agents, and gives its number. A coherent one may be given its `limits`: a width and an area.
    #[pyo3(signature = (ids, kind = "coherent", *, limits = None))]
    fn add_group(&mut self, ids: Given<i64>, kind: &str, limits: Option<[f64; 2]>) -> PyResult<usize> {
        let members = self.known(&ids)?;
        let [width, area] = limits.unwrap_or_else(|| {
            Group::usual_limits(members.iter().flat_map(|&id| self.0.agent(id)).map(|agent| agent.radius))
        });
        let kinds = [
            ("coherent", Group::coherent(width, area)),
            ("social", Group::social()),
            ("led", Group::led()),
            ("flock", Group::flock()),
            ("line", Group::formation(Formation::line())),
            ("column", Group::formation(Formation::column())),
            ("wedge", Group::formation(Formation::wedge())),
            ("circle", Group::formation(Formation::circle())),
            ("square", Group::formation(Formation::square())),
        ];
        let unknown = || error(format!("`kind` must be one of {}", kinds.each_ref().map(|entry| entry.0).join(", ")));
        let (_, group) = kinds.iter().find(|entry| entry.0 == kind).ok_or_else(unknown)?;
        self.0.add_group(group.clone(), members).map(GroupId::index).map_err(error)
    }

    /// Sends a group to a goal.
    fn send_group(&mut self, group: usize, goal: Given) -> PyResult<()> {
        self.0.send_group(GroupId::from_index(group), position(&goal, "goal")?, None).map_err(error)
    }

    /// Takes steps of `dt` seconds, and gives the ids of those who arrived.
    #[pyo3(signature = (dt = 0.1, steps = 1))]
    fn step<'py>(&mut self, py: Python<'py>, dt: f64, steps: u64) -> PyResult<Ids<'py>> {
        let (mut arrived, mut left) = (Vec::new(), steps);
        crate::repeat(py, || {
            let Some(fewer) = left.checked_sub(1) else { return Ok(false) };
            left = fewer;
            self.0.step(dt).map_err(error)?;
            arrived.extend(
                self.0
                    .events()
                    .iter()
                    .filter_map(|event| if let Event::Arrived(id) = *event { Some(id) } else { None }),
            );
            Ok(true)
        })?;
        Ok(ids_of(py, arrived))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    /// No id is used twice.
    #[getter]
    fn ids<'py>(&self, py: Python<'py>) -> Ids<'py> {
        ids_of(py, self.0.agents().map(|agent| agent.id))
    }

    /// A copy, with a third column on a map with floors.
    #[getter]
    fn positions<'py>(&self, py: Python<'py>) -> Table<'py> {
        table(py, self.0.agents().map(|agent| agent.place()))
    }

    /// A copy.
    #[getter]
    fn velocities<'py>(&self, py: Python<'py>) -> Table<'py> {
        table(py, self.0.agents().map(|agent| agent.velocity.into()))
    }

    /// The same for the same calls and seed, on any machine.
    #[getter]
    fn state_hash(&self) -> u64 {
        self.0.state_hash()
    }

    /// The whole state, for `restore`.
    fn snapshot(&self) -> Vec<u8> {
        self.0.snapshot()
    }

    /// Goes back, or on, to a snapshot that was taken on the same map.
    fn restore(&mut self, snapshot: &[u8]) -> PyResult<()> {
        self.0.restore(snapshot).map_err(error)
    }
}
