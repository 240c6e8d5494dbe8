//! A crowd and its groups. An agent's id is a whole number below 2⁵³.

use cmm_crowd::{
    Agent, AgentId, CrowdError, CrowdOptions, Event, Formation, Goal, Group, GroupId, Model, Profile, Status,
};
use cmm_map::{CorridorMap, Position};
use wasm_bindgen::JsError;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::map::{NavMap, Rules, door};
use crate::{Result, flattened, invalid, numbers, of_query, place, places};

#[wasm_bindgen]
pub struct Crowd(cmm_crowd::Crowd);

fn of_crowd(error: CrowdError) -> JsError {
    match error {
        CrowdError::Query(error) => of_query(error),
        CrowdError::DoesNotFit { .. } => JsError::new(&format!("outside: {error}")),
        _ => invalid(error),
    }
}

fn id(number: f64) -> AgentId {
    AgentId::from_bits(number as u64)
}

fn number(id: AgentId) -> f64 {
    id.to_bits() as f64
}

impl Crowd {
    pub(crate) fn new(map: &CorridorMap, seed: u64, model: &str) -> Result<Self> {
        let mut options = CrowdOptions::default();
        (options.seed, options.threads) = (seed, 1);
        options.model = match model {
            "anticipation" => Model::Anticipation,
            "social-force" => Model::SocialForce,
            "orca" => Model::Orca,
            _ => return Err(invalid("the model must be anticipation, social-force or orca")),
        };
        cmm_crowd::Crowd::new(map, options).map(Self).map_err(of_crowd)
    }

    fn at(&self, point: [f64; 3]) -> Position {
        place(self.0.map(), point)
    }

    fn goal(&self, kind: &str, numbers: &[f64]) -> Result<Goal> {
        let points = places(self.0.map(), numbers);
        Ok(match (kind, &points[..], numbers) {
            ("point", &[point], _) => Goal::point(point),
            ("near", &[point], _) => Goal::near(point),
            ("drive", &[velocity], _) => Goal::drive(*velocity),
            ("area", ..) => Goal::area(points),
            ("follow", _, &[leader]) => Goal::follow(id(leader)),
            ("roam", ..) => Goal::roam(),
            ("wander", ..) => Goal::wander(),
            ("stand", ..) => Goal::stand(),
            _ => return Err(invalid(format!("there is no goal {kind:?}"))),
        })
    }
}

#[wasm_bindgen]
impl Crowd {
    /// `settings` are the radius, speed, acceleration, priority and profile. One that is not a number keeps its default.
    pub fn add(&mut self, x: f64, y: f64, z: f64, settings: &[f64]) -> Result<f64> {
        let with_profile = |agent: Agent, index: f64| agent.profile(Profile::from_index(index as u16));
        let setters = [Agent::radius, Agent::speed, Agent::acceleration, Agent::priority, with_profile];
        let given = setters.into_iter().zip(settings).filter(|entry| !entry.1.is_nan());
        let agent = given.fold(Agent::at(self.at([x, y, z])), |agent, (set, &value)| set(agent, value));
        self.0.add(agent).map(number).map_err(of_crowd)
    }

    pub fn free_places(&mut self, count: usize, radius: f64) -> Result<Vec<f64>> {
        Ok(self.0.free_places(count, radius).map_err(of_crowd)?.into_iter().flat_map(numbers).collect())
    }

    pub fn remove(&mut self, agent: f64) -> Result<()> {
        self.0.remove(id(agent)).map_err(of_crowd)
    }

    pub fn go_to(&mut self, agent: f64, kind: &str, numbers: &[f64]) -> Result<()> {
        self.0.go_to(id(agent), self.goal(kind, numbers)?).map_err(of_crowd)
    }

    pub fn set(&mut self, agent: f64, name: &str, value: f64) -> Result<()> {
        let outcome = match name {
            "speed" => self.0.set_speed(id(agent), value),
            "radius" => self.0.set_radius(id(agent), value),
            "acceleration" => self.0.set_acceleration(id(agent), value),
            "priority" => self.0.set_priority(id(agent), value),
            "stoppingDistance" => self.0.set_stopping_distance(id(agent), value),
            "profile" => self.0.assign_profile(id(agent), Some(Profile::from_index(value as u16))),
            "paused" => self.0.pause(id(agent), value != 0.0),
            "held" => self.0.hold(id(agent), value != 0.0),
            _ => return Err(invalid(format!("an agent has no setting {name:?}"))),
        };
        outcome.map_err(of_crowd)
    }

    pub fn teleport(&mut self, agent: f64, x: f64, y: f64, z: f64) -> Result<()> {
        self.0.teleport(id(agent), self.at([x, y, z])).map_err(of_crowd)
    }

    pub fn add_impulse(&mut self, agent: f64, x: f64, z: f64) -> Result<()> {
        self.0.add_impulse(id(agent), [x, z]).map_err(of_crowd)
    }

    /// For each event: its kind, and its agent or group.
    pub fn step(&mut self, dt: f64) -> Result<Vec<f64>> {
        self.0.step(dt).map_err(of_crowd)?;
        let event = |event: &Event| match *event {
            Event::Arrived(agent) => Some([0.0, number(agent)]),
            Event::NoRoute(agent) => Some([1.0, number(agent)]),
            Event::Stuck(agent) => Some([2.0, number(agent)]),
            Event::AtLink(agent, _) => Some([3.0, number(agent)]),
            Event::GroupArrived(group) => Some([4.0, group.index() as f64]),
            _ => None,
        };
        Ok(self.0.events().iter().filter_map(event).flatten().collect())
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn ids(&self) -> Vec<f64> {
        self.0.glances_by_index().map(|agent| number(agent.id())).collect()
    }

    pub fn positions(&self) -> Vec<f32> {
        flattened(self.0.glances_by_index().map(|agent| agent.place()))
    }

    pub fn velocities(&self) -> Vec<f32> {
        flattened(self.0.glances_by_index().map(|agent| agent.velocity().as_dvec2().into()))
    }

    /// Its position, velocity, facing, radius, remaining distance and status.
    pub fn agent(&self, agent: f64) -> Result<Vec<f64>> {
        let (state, now) =
            (self.0.agent(id(agent)).map_err(of_crowd)?, self.0.navigation(id(agent)).map_err(of_crowd)?);
        let status = match now.status {
            Status::Planning => 1.0,
            Status::Walking => 2.0,
            Status::Partial => 3.0,
            Status::OnLink { .. } => 4.0,
            Status::Arrived => 5.0,
            Status::Blocked => 6.0,
            _ => 0.0,
        };
        let vectors = [state.place(), state.velocity.into(), now.facing.into()].map(numbers);
        Ok([vectors.as_flattened(), &[state.radius, now.remaining_distance, status]].concat())
    }

    pub fn route(&self, agent: f64) -> Result<Vec<f32>> {
        self.0.route(id(agent)).map(flattened).map_err(of_crowd)
    }

    pub fn rules(&self) -> Rules {
        Rules::new(self.0.map())
    }

    pub fn add_profile(&mut self, rules: Rules) -> Result<usize> {
        self.0.add_profile(rules.query).map(Profile::index).map_err(of_crowd)
    }

    pub fn set_door(&mut self, name: &str, is_open: bool) -> Result<()> {
        self.0.set_door(door(self.0.map(), name)?, is_open).map_err(of_crowd)
    }

    pub fn set_map(&mut self, map: &NavMap) -> Result<usize> {
        self.0.set_map(&map.0).map_err(of_crowd)
    }

    pub fn add_group(&mut self, agents: &[f64], kind: &str, spacing: Option<f64>) -> Result<usize> {
        let members = || agents.iter().map(|&agent| id(agent));
        let [width, area] = Group::usual_limits(members().flat_map(|id| self.0.agent(id)).map(|agent| agent.radius));
        let formation = |formation| Group::formation(spacing.into_iter().fold(formation, Formation::spacing));
        let group = match kind {
            "coherent" => Group::coherent(width, area),
            "social" => Group::social(),
            "led" => Group::led(),
            "flock" => Group::flock(),
            "line" => formation(Formation::line()),
            "column" => formation(Formation::column()),
            "wedge" => formation(Formation::wedge()),
            "circle" => formation(Formation::circle()),
            "square" => formation(Formation::square()),
            _ => return Err(invalid(format!("there is no kind of group {kind:?}"))),
        };
        self.0.add_group(group, members()).map(GroupId::index).map_err(of_crowd)
    }

    pub fn send_group(&mut self, group: usize, kind: &str, numbers: &[f64]) -> Result<()> {
        self.0.send_group(GroupId::from_index(group), self.goal(kind, numbers)?, None).map_err(of_crowd)
    }

    pub fn disband(&mut self, group: usize) -> Result<()> {
        self.0.disband(GroupId::from_index(group)).map_err(of_crowd)
    }

    pub fn state_hash(&self) -> String {
        format!("{:016x}", self.0.state_hash())
    }

    pub fn snapshot(&self) -> Vec<u8> {
        self.0.snapshot()
    }

    pub fn restore(&mut self, snapshot: &[u8]) -> Result<()> {
        self.0.restore(snapshot).map_err(of_crowd)
    }
}
