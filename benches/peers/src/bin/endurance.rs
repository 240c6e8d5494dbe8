//! 10,000 roaming agents for 30 simulated minutes: does the arrival rate hold, and who is stuck?

use cmm_benches::{AGENTS, DT, RADIUS, maps, places};
use cmm_crowd::{Agent, Crowd, CrowdOptions, Event};

fn main() {
    println!("| level | arrivals in each five minutes | most stuck at once |\n|---|---|---|");
    for (name, map) in maps(&cmm_peers::chosen(&["city", "helsinki"])) {
        let mut crowd = Crowd::new(&map, CrowdOptions::default()).expect("the options are valid");
        for place in places(&map, AGENTS, RADIUS) {
            crowd.add(Agent::at(place).radius(RADIUS).roam()).expect("the place is free");
        }
        let (mut arrivals, mut stuck) = ([0; 6], 0);
        for step in 0..(1800.0 / DT) as usize {
            crowd.step(DT).expect("the time step is valid");
            arrivals[step / (300.0 / DT) as usize] +=
                crowd.events().iter().filter(|event| matches!(event, Event::Arrived(_))).count();
            if step % 100 == 0 {
                stuck = stuck.max(crowd.agents().filter(|agent| agent.is_stuck).count());
            }
        }
        println!("| {name} | {} | {stuck} |", arrivals.map(|count| count.to_string()).join(", "));
    }
}
