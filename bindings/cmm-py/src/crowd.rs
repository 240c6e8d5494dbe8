//! A crowd, with its state as arrays.

use cmm_crowd::{Agent, AgentId, CrowdError, CrowdOptions, Event, Formation, Goal, Group, GroupId, Status};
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

/// Sets one value for all of some agents, or one each. It stops at the first that is refused.
pub fn control<T: Copy>(
    crowd: &mut cmm_crowd::Crowd,
    ids: Vec<AgentId>,
    values: impl IntoIterator<Item = T>,
    set: impl Fn(&mut cmm_crowd::Crowd, AgentId, T) -> Result<(), CrowdError>,
) -> PyResult<()> {
    let mut rows = spread(values, ids.len(), "the values")?.into_iter().zip(ids).enumerate();
    rows.try_for_each(|(row, (value, id))| set(crowd, id, value).map_err(|cause| error(format!("row {row}: {cause}"))))
}

impl Crowd {
    fn control<T: Copy>(
        &mut self,
        ids: &Given<i64>,
        values: impl IntoIterator<Item = T>,
        set: impl Fn(&mut cmm_crowd::Crowd, AgentId, T) -> Result<(), CrowdError>,
    ) -> PyResult<()> {
        let ids = self.known(ids)?;
        control(&mut self.0, ids, values, set)
    }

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

    /// Changes their preferred speeds.
    fn set_speed(&mut self, ids: Given<i64>, speeds: Given) -> PyResult<()> {
        self.control(&ids, speeds.as_array().iter().copied(), cmm_crowd::Crowd::set_speed)
    }

    /// Changes their radii. Each must fit where it is.
    fn set_radius(&mut self, ids: Given<i64>, radii: Given) -> PyResult<()> {
        self.control(&ids, radii.as_array().iter().copied(), cmm_crowd::Crowd::set_radius)
    }

    /// Changes the most that they speed up or turn by.
    fn set_acceleration(&mut self, ids: Given<i64>, accelerations: Given) -> PyResult<()> {
        self.control(&ids, accelerations.as_array().iter().copied(), cmm_crowd::Crowd::set_acceleration)
    }

    /// Changes their priorities. Where there is no room to pass, the lower gives way.
    fn set_priority(&mut self, ids: Given<i64>, priorities: Given) -> PyResult<()> {
        self.control(&ids, priorities.as_array().iter().copied(), cmm_crowd::Crowd::set_priority)
    }

    /// Makes them arrive so far from their goals.
    fn set_stopping_distance(&mut self, ids: Given<i64>, distances: Given) -> PyResult<()> {
        self.control(&ids, distances.as_array().iter().copied(), cmm_crowd::Crowd::set_stopping_distance)
    }

    /// Stops them, or lets them go on.
    #[pyo3(signature = (ids, paused = true))]
    fn pause(&mut self, ids: Given<i64>, paused: bool) -> PyResult<()> {
        self.control(&ids, [paused], cmm_crowd::Crowd::pause)
    }

    /// Makes them immovable, or lets them go on.
    #[pyo3(signature = (ids, held = true))]
    fn hold(&mut self, ids: Given<i64>, held: bool) -> PyResult<()> {
        self.control(&ids, [held], cmm_crowd::Crowd::hold)
    }

    /// Leaves their positions to `move_to`, or takes them back.
    #[pyo3(signature = (ids, manual = true))]
    fn set_manual(&mut self, ids: Given<i64>, manual: bool) -> PyResult<()> {
        self.control(&ids, [manual], cmm_crowd::Crowd::set_manual)
    }

    /// Puts them at places where they fit. They keep their goals.
    fn teleport(&mut self, ids: Given<i64>, places: Given) -> PyResult<()> {
        self.control(&ids, positions(&places, "places")?, |crowd, id, at| crowd.teleport(id, at))
    }

    /// Moves them straight towards places nearby, sliding along the walls.
    fn move_to(&mut self, ids: Given<i64>, places: Given) -> PyResult<()> {
        self.control(&ids, positions(&places, "places")?, |crowd, id, at| crowd.move_to(id, at).map(drop))
    }

    /// Knocks them back with velocities, which fade.
    fn add_impulse(&mut self, ids: Given<i64>, velocities: Given) -> PyResult<()> {
        self.control(&ids, positions(&velocities, "velocities")?, |crowd, id, at| crowd.add_impulse(id, at.xy()))
    }

    /// Makes them face directions.
    fn face(&mut self, ids: Given<i64>, directions: Given) -> PyResult<()> {
        self.control(&ids, positions(&directions, "directions")?, |crowd, id, at| crowd.face(id, Some(at.xy())))
    }

    /// Sends them to the reachable places that are nearest to points.
    fn go_near(&mut self, ids: Given<i64>, goals: Given) -> PyResult<()> {
        self.control(&ids, positions(&goals, "goals")?, |crowd, id, at| crowd.go_to(id, Goal::near(at)))
    }

    /// Makes them keep walking to another agent.
    fn follow(&mut self, ids: Given<i64>, leader: i64) -> PyResult<()> {
        self.control(&ids, [AgentId::from_bits(leader as u64)], |crowd, id, leader| {
            crowd.go_to(id, Goal::follow(leader))
        })
    }

    /// Sends each into whichever of some rings is quickest to reach, queues included. `step` tells when it is there.
    fn go_to_exits(&mut self, ids: Given<i64>, rings: Vec<Given>) -> PyResult<()> {
        let areas = rings.iter().map(|ring| positions(ring, "rings").map(Goal::area));
        let goal = Goal::any_of(areas.collect::<PyResult<Vec<_>>>()?);
        self.control(&ids, [&goal], |crowd, id, goal| crowd.go_to(id, goal.clone()))
    }

    /// Opens or closes the map's doors with a name.
    fn set_door(&mut self, name: &str, open: bool) -> PyResult<()> {
        let door = self.0.map().door(name).ok_or_else(|| error(format!("the map has no door {name:?}")))?;
        self.0.set_door(door, open).map_err(error)
    }

    /// Goes on with a map that an `Editor` made from the crowd's. It gives how many must plan again.
    fn set_map(&mut self, map: &Map) -> PyResult<usize> {
        self.0.set_map(&map.0).map_err(error)
    }

    /// An agent's place, the corners of its route, and its end.
    fn route<'py>(&self, py: Python<'py>, id: i64) -> PyResult<Table<'py>> {
        Ok(table(py, self.0.route(AgentId::from_bits(id as u64)).map_err(error)?))
    }

    /// For each agent: "idle", "planning", "walking", "partial", "on link", "arrived" or "blocked".
    #[getter]
    fn statuses(&self) -> Vec<&'static str> {
        let word = |status| match status {
            Status::Planning => "planning",
            Status::Walking => "walking",
            Status::Partial => "partial",
            Status::OnLink { .. } => "on link",
            Status::Arrived => "arrived",
            Status::Blocked => "blocked",
            _ => "idle",
        };
        self.0.agents().flat_map(|agent| self.0.navigation(agent.id)).map(|now| word(now.status)).collect()
    }

    /// Unit vectors.
    #[getter]
    fn facings<'py>(&self, py: Python<'py>) -> Table<'py> {
        table(py, self.0.agents().flat_map(|agent| self.0.navigation(agent.id)).map(|now| now.facing.into()))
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
