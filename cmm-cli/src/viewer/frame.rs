//! A frame is a `u32` length, that much JSON padded to four bytes, and eight `f32` for each agent:
//! x and y from the map's least corner, the velocity, the radius, the height, the group or −1, and 1 if it is stuck.

use std::sync::Arc;

use serde_json::json;

use super::world::World;

/// It is empty if the page has the latest.
pub fn since(world: &mut World, seen: u64) -> Arc<[u8]> {
    if seen == world.frame_number {
        return Arc::new([]);
    }
    let frame = world.frame.take().unwrap_or_else(|| encode(world).into());
    world.frame.insert(frame).clone()
}

fn encode(world: &World) -> Vec<u8> {
    let crowd = world.simulation.crowd();
    let inspected = world.inspected.and_then(|id| crowd.agent(id).ok()).map(|agent| {
        json!({
            "number": agent.id.index(), "position": agent.position, "velocity": agent.velocity, "radius": agent.radius,
            "height": agent.height, "goal": agent.goal.map(|goal| goal.xy()), "stuck": agent.is_stuck,
            "group": agent.group.map(|group| group.index()),
        })
    });
    let origin = crowd.map().bounds()[0];
    let status = json!({
        "number": world.frame_number, "map": world.map_number, "name": world.path.file_name().map(|name| name.to_string_lossy()),
        "time": world.simulation.time(), "dt": world.dt, "speed": world.speed, "paused": world.is_paused,
        "running": world.is_running(), "agents": crowd.len(), "groups": crowd.groups().count(), "stepMs": world.step_ms,
        "model": crowd.options().model, "fault": world.fault, "inspected": inspected, "origin": origin,
    });
    let mut text = status.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let mut bytes = Vec::with_capacity(4 + text.len() + 32 * crowd.len());
    bytes.extend((text.len() as u32).to_le_bytes().into_iter().chain(text));
    let mut put =
        |numbers: [f64; 8]| bytes.extend_from_slice(numbers.map(|number| (number as f32).to_le_bytes()).as_flattened());
    for agent in crowd.agents() {
        let (at, group) = (agent.position - origin, agent.group.map_or(-1.0, |group| group.index() as f64));
        put([
            at.x,
            at.y,
            agent.velocity.x,
            agent.velocity.y,
            agent.radius,
            agent.height.unwrap_or(0.0),
            group,
            agent.is_stuck.into(),
        ]);
    }
    for (flyers, number) in crowd.flights().map(|flight| flight.1).zip(0_u32..) {
        for flyer in flyers {
            let at = flyer.position.truncate() - origin;
            put([at.x, at.y, flyer.velocity.x, flyer.velocity.y, 0.2, flyer.position.z, number.into(), 0.0]);
        }
    }
    bytes
}
