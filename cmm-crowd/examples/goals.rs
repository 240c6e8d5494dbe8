//! Each kind of goal, and the events that a host gets.

use cmm_crowd::{Agent, Crowd, CrowdOptions, DVec2, Event, Goal};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let map = cmm_build::bake(&cmm_levels::generate::village(100.0, 1)?.level())?;
    let mut crowd = Crowd::new(&map, CrowdOptions::default())?;
    let patrol = Goal::point([1.0, 30.0]).then([1.0, 2.0]).repeat();
    let guard = crowd.add(Agent::at([1.0, 1.0]).priority(1.0).go_to(patrol))?;
    crowd.add(Agent::at([3.0, 1.0]).radius(0.15).speed(2.5).go_to(Goal::follow(guard)))?;
    crowd.add(Agent::at([99.0, 1.0]).go_to(Goal::area([[0.0, 95.0], [5.0, 95.0], [5.0, 100.0], [0.0, 100.0]])))?;
    let player = crowd.add(Agent::at([99.0, 99.0]).go_to(Goal::drive([-1.0, 0.0])))?;
    for place in crowd.free_places(100, 0.25)? {
        crowd.add(Agent::at(place).lane(-0.5).go_to(Goal::wander()))?;
    }

    let wind = DVec2::new(0.2, 0.0);
    for step in 0..1500 {
        crowd.step_with(0.1, |_, _, _| wind)?;
        for event in crowd.events().iter().filter(|event| matches!(event, Event::Passed(..))) {
            println!("{:.1} s: {event:?}", f64::from(step) / 10.0);
        }
    }
    println!("the player got to {:.1}", crowd.agent(player)?.position);
    Ok(())
}
