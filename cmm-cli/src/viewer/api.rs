//! What the page may ask of the world. Both ship in one binary, so this is no public interface.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use anyhow::{Result, ensure};
use cmm_crowd::{Agent, AgentState, Crowd, Formation, Goal, Group, Model};
use cmm_map::{CorridorMap, Position};
use cmm_query::Planner;
use glam::DVec2;
use serde::Deserialize;
use serde_json::Value;

use super::world::World;
use super::{frame, scenery, trip};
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
    Ground {
        floor: Option<String>,
        radius: f64,
    },
    Heat {
        floor: Option<String>,
    },
    Path {
        ends: [Click; 2],
        radius: f64,
    },
    Spawn {
        count: usize,
        radius: f64,
        kind: Company,
    },
    AddBlock {
        click: Click,
        side: f64,
    },
    MoveBlock {
        id: u32,
        to: DVec2,
    },
    /// Without an id, all are removed.
    RemoveBlock {
        id: Option<u32>,
    },
    Undo,
    /// These two answer with a file.
    SaveMap,
    SaveScenario,
    /// Without a click, it closes the inspector.
    Inspect {
        click: Option<Click>,
    },
    Model {
        model: Model,
    },
    /// Without `on`, it changes over.
    Pause {
        on: Option<bool>,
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

/// In the 3D view it has a height. In plan it means the highest ground that is shown there.
#[derive(Deserialize)]
pub struct Click {
    at: DVec2,
    height: Option<f64>,
    floor: Option<String>,
}

impl Click {
    fn position(&self, map: &CorridorMap) -> Result<Position> {
        let (storey, height) =
            (Storey::of(map, self.floor.as_deref())?, self.height.filter(|_| !map.layers().is_empty()));
        let top = storey.top(map, self.at);
        // Off the chosen floor's ground, it must not fall through to another's.
        Ok(Position::new(self.at, height.or(top.height()).or(storey.height())))
    }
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
            Request::Level { floor } => return json(scenery::level(&map, self.simulation.scenario(), &storey(floor)?)),
            Request::Ground { floor, radius } => {
                ensure!(radius >= 0.0, "the radius must be at least 0");
                return json(scenery::ground(&map, &storey(floor)?, radius));
            }
            Request::Heat { floor } => return json(scenery::heat(self.simulation.heat_map(), &storey(floor)?)),
            Request::Path { ends: [from, to], radius } => {
                let (planner, ends) = (
                    self.planner.get_or_insert_with(|| Planner::new(&map)),
                    [from.position(&map)?, to.position(&map)?],
                );
                return json(trip::plan(planner, self.simulation.crowd(), ends, radius));
            }
            Request::Spawn { count, radius, kind } => {
                self.has_guests = true;
                self.simulation.intervene(|crowd| spawn(crowd, count, radius, kind))?;
            }
            Request::AddBlock { click, side } => {
                let place = click.position(&map)?;
                ensure!(map.locate(place).is_some(), "a block needs walkable ground under its middle");
                self.blocks.add(&mut self.simulation, *place, side, place.height())?;
            }
            Request::MoveBlock { id, to } => self.blocks.move_to(&mut self.simulation, id, to)?,
            Request::RemoveBlock { id } => self.blocks.remove(&mut self.simulation, id)?,
            Request::Undo => self.blocks.undo(&mut self.simulation)?,
            Request::SaveMap | Request::SaveScenario => {
                let file = if matches!(request, Request::SaveMap) {
                    map.to_bytes()
                } else {
                    self.scenario_text().into_bytes()
                };
                self.blocks.mark_saved();
                self.note_change();
                return Ok(file.into());
            }
            Request::Inspect { click: None } => self.inspected = None,
            Request::Inspect { click: Some(click) } => {
                let (place, storey) = (click.position(&map)?, storey(click.floor)?);
                let distance = |agent: &AgentState| agent.position.distance(*place) + agent.place().rise_to(place);
                let shown = self.simulation.crowd().agents().filter(|agent| storey.shows(&map, agent.place()));
                self.inspected = shown.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|agent| agent.id);
            }
            Request::Model { model } => {
                self.chosen_model = Some(model);
                self.simulation.crowd_mut().set_model(model);
            }
            Request::Pause { on } => self.is_paused = on.unwrap_or(!self.is_paused),
            Request::Speed { factor } => self.speed = factor.clamp(0.01, 1000.0),
            Request::Step if self.can_go_on() => self.step(),
            Request::Step => {}
            Request::Restart => {
                self.faults.clear();
                self.reload();
            }
        }
        self.note_change();
        json(Value::Null)
    }
}
