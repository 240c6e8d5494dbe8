//! Roaming agents for a long time: does the arrival rate hold, and who is stuck?

use cmm_benches::{AGENTS, DT, RADIUS, maps, places};
use cmm_crowd::{Agent, Crowd, CrowdOptions, Event, Model};
use cmm_map::CorridorMap;

const PARTS: usize = 6;

/// The arrivals in each part of the time, and the most seconds for which anyone neither arrived nor got a metre away.
fn roam(map: &CorridorMap, model: Model, (count, radius): (usize, f64), seconds: usize) -> ([usize; PARTS], usize) {
    let mut options = CrowdOptions::default();
    options.model = model;
    let mut crowd = Crowd::new(map, options).expect("the options are valid");
    for place in places(map, count, radius) {
        crowd.add(Agent::at(place).radius(radius).roam()).expect("the place is free");
    }
    let (mut arrivals, mut longest) = ([0; PARTS], 0);
    let mut spots = Vec::from_iter(crowd.agents().map(|agent| (agent.position, 0)));
    for second in 0..seconds {
        for _ in 0..(1.0 / DT) as usize {
            crowd.step(DT).expect("the time step is valid");
            for event in crowd.events() {
                if let Event::Arrived(id) = event {
                    arrivals[second * PARTS / seconds] += 1;
                    spots[id.index()].1 = second;
                }
            }
        }
        for (agent, spot) in crowd.agents().zip(&mut spots) {
            if agent.position.distance(spot.0) > 1.0 {
                *spot = (agent.position, second);
            }
            longest = longest.max(second - spot.1);
        }
    }
    (arrivals, longest)
}

fn main() {
    println!("| level | model | arrivals in each sixth of the time | longest within a metre, s |\n|---|---|---|---|");
    for (name, map) in maps(&cmm_peers::chosen(&["maze", "blocks", "city", "helsinki"])) {
        let every_model = [Model::Anticipation, Model::SocialForce, Model::Orca];
        let (models, agents, seconds) = match name {
            "maze" => (&every_model[..], (300, 0.4), 3600),
            "blocks" => (&every_model[..], (330, 0.4), 3600),
            _ => (&every_model[..1], (AGENTS, RADIUS), 1800),
        };
        for &model in models {
            let (arrivals, longest) = roam(&map, model, agents, seconds);
            println!("| {name} | {model:?} | {} | {longest} |", arrivals.map(|count| count.to_string()).join(", "));
        }
    }
}
