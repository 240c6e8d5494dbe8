//! What the page may ask of the world. Both ship in one binary, so this is no public interface.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use anyhow::{Result, ensure};
use cmm_crowd::{Agent, Crowd, Formation, Goal, Group, Model};
use glam::DVec2;
use serde::Deserialize;
use serde_json::Value;

use super::world::World;
use super::{frame, scenery};
use crate::picture::Storey;

const MOST_AGENTS: usize = 1_000_000;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Request {
    /// `seen` is the number of the last frame that the page has.
    Frame {
        seen: u64,
    },
    Level {
        floor: Option<String>,
    },
    Heat,
    Path {
        from: DVec2,
        to: DVec2,
        radius: f64,
        floors: [Option<String>; 2],
    },
    Spawn {
        count: usize,
        radius: f64,
        kind: Company,
    },
    Obstacle {
        at: DVec2,
        side: f64,
    },
    Inspect {
        at: DVec2,
        floor: Option<String>,
    },
    Model {
        model: Model,
    },
    Pause {
        on: bool,
    },
    Speed {
        factor: f64,
    },
    Step,
    Restart,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Company {
    Alone,
    Wandering,
    Coherent,
    Friends,
    Wedge,
    Flock,
}

pub struct Errand {
    pub request: Request,
    pub reply: Sender<Result<Arc<[u8]>>>,
}

fn spawn(crowd: &mut Crowd, count: usize, radius: f64, kind: Company) -> Result<()> {
    ensure!(count <= MOST_AGENTS.saturating_sub(crowd.len()), "the viewer shows at most {MOST_AGENTS} agents");
    let [width, area] = Group::usual_limits([radius; 20]);
    let (size, group) = match kind {
        Company::Alone | Company::Wandering => (1, None),
        Company::Coherent => (20, Some(Group::coherent(width, area))),
        Company::Friends => (3, Some(Group::social())),
        Company::Wedge => (15, Some(Group::formation(Formation::wedge().spacing(4.0 * radius)))),
        Company::Flock => (30, Some(Group::flock())),
    };
    let goal = if matches!(kind, Company::Wandering) { Goal::wander() } else { Goal::roam() };
    for places in crowd.free_clusters(count, size, radius)?.chunks(size) {
        let members: Vec<_> = places
            .iter()
            .map(|&at| crowd.add(Agent::at(at).radius(radius).go_to(goal.clone())))
            .collect::<Result<_, _>>()?;
        if let Some(group) = &group {
            crowd.add_group(group.clone().go_to(goal.clone()), members)?;
        }
    }
    Ok(())
}

impl World {
    pub fn answer(&mut self, request: Request) -> Result<Arc<[u8]>> {
        let map = self.simulation.crowd().map().clone();
        let storey = |floor: Option<String>| Storey::of(&map, floor.as_deref());
        let json = |value: Value| Ok(value.to_string().into_bytes().into());
        match request {
            Request::Frame { seen } => return Ok(frame::since(self, seen)),
            Request::Level { floor } => return json(scenery::level(&map, &storey(floor)?)),
            Request::Heat => return json(scenery::heat(self.simulation.heat_map())),
            Request::Path { from, to, radius, floors: [first, last] } => {
                let ends = [storey(first)?.top(&map, from), storey(last)?.top(&map, to)];
                return json(scenery::trip(self.planner(), ends, radius));
            }
            Request::Spawn { count, radius, kind } => {
                self.has_guests = true;
                self.simulation.intervene(|crowd| spawn(crowd, count, radius, kind))?;
            }
            Request::Obstacle { at, side } => {
                let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
                self.simulation.add_obstacle(&corners.map(|corner| at + DVec2::from(corner) * side))?;
            }
            Request::Inspect { at, floor } => {
                let storey = storey(floor)?;
                let shown = self.simulation.crowd().agents().filter(|agent| storey.shows(&map, agent.place()));
                self.inspected = shown
                    .min_by(|a, b| a.position.distance(at).total_cmp(&b.position.distance(at)))
                    .map(|agent| agent.id);
            }
            Request::Model { model } => self.simulation.intervene(|crowd| crowd.set_model(model)),
            Request::Pause { on } => self.is_paused = on,
            Request::Speed { factor } => self.speed = factor.clamp(0.01, 1000.0),
            Request::Step => self.step(),
            Request::Restart => self.reload(),
        }
        self.note_change();
        json(Value::Null)
    }
}
