//! A frame is a `u32` length, that much JSON padded to four bytes, and eight `f32` for each agent:
//! x and y from the map's least corner, the velocity, the radius, the height, the group or −1, and its [`Look`].

use std::sync::Arc;

use cmm_crowd::AgentId;
use cmm_study::Simulation;
use glam::DVec2;
use serde_json::{Value, json};

use super::world::World;

/// It is empty if the page has the latest.
pub fn since(world: &mut World, seen: u64) -> Arc<[u8]> {
    if seen == world.frame_number {
        return Arc::new([]);
    }
    let frame = world.frame.take().unwrap_or_else(|| encode(world).into());
    world.frame.insert(frame).clone()
}

enum Look {
    Usual,
    Stuck,
    Trapped,
    Flying,
}

fn inspected(world: &mut World) -> Option<Value> {
    let (id, simulation) = (world.inspected?, &mut world.simulation);
    let (number, agent) = simulation.agents().find(|entry| entry.1.id == id)?;
    let population = simulation.people().find(|person| person.id == number).map(|person| person.population.to_owned());
    let is_trapped = simulation.is_trapped(simulation.crowd().glance(id)?);
    Some(json!({
        "number": (number != u64::MAX).then_some(number), "population": population, "position": agent.position,
        "velocity": agent.velocity, "radius": agent.radius, "height": agent.height, "goal": agent.goal.map(|goal| goal.xy()),
        "stuck": agent.is_stuck, "trapped": is_trapped.then(|| simulation.why_trapped(id)),
        "group": agent.group.map(|group| group.index()),
    }))
}

/// With one of those who are trapped.
fn bodies(simulation: &Simulation) -> (Vec<u8>, Option<AgentId>) {
    let (crowd, mut trapped) = (simulation.crowd(), None);
    let (origin, mut bytes) = (crowd.map().bounds()[0], Vec::with_capacity(32 * crowd.len()));
    let mut put = |at: DVec2, velocity: DVec2, [radius, height, group]: [f64; 3], look: Look| {
        let numbers =
            [at.x - origin.x, at.y - origin.y, velocity.x, velocity.y, radius, height, group, f64::from(look as u8)];
        bytes.extend_from_slice(numbers.map(|number| (number as f32).to_le_bytes()).as_flattened());
    };
    for (agent, glance) in crowd.agents().zip(crowd.glances_by_index()) {
        let is_trapped = simulation.is_trapped(glance);
        trapped = trapped.or(is_trapped.then_some(agent.id));
        let look = match (is_trapped, agent.is_stuck) {
            (true, _) => Look::Trapped,
            (_, true) => Look::Stuck,
            _ => Look::Usual,
        };
        let group = agent.group.map_or(-1.0, |group| group.index() as f64);
        put(agent.position, agent.velocity, [agent.radius, agent.height.unwrap_or(0.0), group], look);
    }
    for flyer in crowd.flights().flat_map(|flight| flight.1) {
        put(flyer.position.truncate(), flyer.velocity.truncate(), [0.2, flyer.position.z, -1.0], Look::Flying);
    }
    (bytes, trapped)
}

fn encode(world: &mut World) -> Vec<u8> {
    let ((bodies, trapped), inspected) = (bodies(&world.simulation), inspected(world));
    let why_trapped = trapped.map(|id| world.simulation.why_trapped(id));
    let (simulation, crowd, blocks) = (&world.simulation, world.simulation.crowd(), &world.blocks);
    let status = json!({
        "number": world.frame_number, "map": world.map_number, "name": world.path.file_name().map(|name| name.to_string_lossy()),
        "time": simulation.time(), "dt": world.dt, "speed": world.speed, "paused": world.is_paused,
        "running": world.is_running(), "groups": crowd.groups().count(), "stepMs": world.step_ms,
        "model": crowd.options().model, "faults": world.faults, "inspected": inspected, "origin": crowd.map().bounds()[0],
        "left": world.people_who_left(), "leavers": simulation.leavers_in_all(), "endedAt": world.ended_at,
        "exits": Vec::from_iter(simulation.exits_now()), "lines": Vec::from_iter(simulation.line_counts()),
        "doors": crowd.open_doors(), "whyTrapped": why_trapped,
        "blocks": blocks.list, "canUndo": blocks.can_undo(), "unsaved": blocks.are_unsaved(),
    });
    let mut text = status.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    [&(text.len() as u32).to_le_bytes()[..], &text, &bodies].concat()
}
