//! The worst step after something has happened to a crowd, against its usual step.

use cmm_benches::{AGENTS, DT, RADIUS, maps, mixed_crowd, places};
use cmm_build::{Editor, Role};
use cmm_crowd::{Agent, AgentId, Crowd, CrowdOptions, Goal};
use cmm_map::{CorridorMap, DVec2, TaggedArea};
use cmm_peers::{quantile, timed};
use cmm_query::Query;

/// A trial is made so many times from one snapshot, and each step's time is its least.
const ROUNDS: usize = 5;

fn square(centre: DVec2, side: f64) -> [DVec2; 4] {
    [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|corner| centre + DVec2::from(corner) * side)
}

fn ids(crowd: &Crowd) -> Vec<AgentId> {
    crowd.agents().map(|agent| agent.id).collect()
}

/// Prints a row. `event` counts towards the first step after it.
fn measure(name: &str, new_crowd: impl Fn() -> Crowd, dt: f64, event: impl Fn(&mut Crowd)) {
    let steps = (2.0 / dt) as usize;
    let (mut before, mut after, mut waiting) = (vec![f64::MAX; steps], vec![f64::MAX; steps], 0);
    for _ in 0..ROUNDS {
        let mut crowd = new_crowd();
        let step = |crowd: &mut Crowd| timed(|| crowd.step(dt).expect("the time step is valid")).1 * 1e3;
        before.iter_mut().for_each(|least| *least = least.min(step(&mut crowd)));
        let mut extra = timed(|| event(&mut crowd)).1 * 1e3;
        for (index, least) in after.iter_mut().enumerate() {
            *least = least.min(step(&mut crowd) + std::mem::take(&mut extra));
            if index + 1 == steps / 2 {
                waiting = crowd.agents().filter(|agent| agent.goal.is_none() && agent.velocity == DVec2::ZERO).count();
            }
        }
    }
    let (usual, worst) = (quantile(&before, 0.5), quantile(&after, 1.0));
    println!("| {name} | {usual:.2} | {worst:.2} | {:.1} | {waiting} |", worst / usual);
}

fn empty_crowd(map: &CorridorMap) -> Crowd {
    let mut options = CrowdOptions::default();
    options.threads = 1;
    Crowd::new(map, options).expect("the options are valid")
}

fn order_through_mud() {
    let (_, mut level) = cmm_benches::levels(&["city"]).remove(0);
    let plain = cmm_build::bake(&level).expect("the level bakes");
    for centre in places(&plain, 30, 3.0) {
        level.add_area(TaggedArea::new("mud", square(centre, 14.0)));
    }
    let map = cmm_build::bake(&level).expect("the level bakes");
    let new_crowd = || {
        let mut crowd = empty_crowd(&map);
        let wary = Query::default().cost(map.tag("mud").expect("it was added"), 4.0);
        let profile = crowd.add_profile(wary).expect("the query is sound");
        for place in crowd.free_clusters(200, 200, RADIUS).expect("there is room") {
            crowd.add(Agent::at(place).profile(profile).roam()).expect("the place is free");
        }
        crowd.step(3.0).expect("the time step is valid");
        crowd
    };
    let start = new_crowd().agents().next().expect("there are some").position;
    let by_distance = |a: &DVec2, b: &DVec2| a.distance(start).total_cmp(&b.distance(start));
    let goal = places(&map, 10, 1.0).into_iter().max_by(by_distance).expect("there are some");
    measure("200 who mind 30 mud patches are sent to one far point, at 60 Hz", new_crowd, 1.0 / 60.0, |crowd| {
        ids(crowd).into_iter().for_each(|id| crowd.go_to(id, goal).expect("the goal is on the map"));
    });
}

fn main() {
    println!("| event | usual step, ms | worst step | ratio | without a route after 1 s |\n|---|---|---|---|---|");
    let (_, city) = maps(&["city"]).remove(0);
    let snapshot = mixed_crowd(&city, 1).snapshot();
    let new_crowd = || {
        let mut crowd = empty_crowd(&city);
        crowd.restore(&snapshot).expect("it is the same map");
        crowd
    };
    let goals = places(&city, AGENTS, RADIUS);
    measure("nothing", new_crowd, DT, |_| {});
    measure("each gets a new goal", new_crowd, DT, |crowd| {
        let sent = ids(crowd).into_iter().zip(goals.iter().rev()).filter(|(id, goal)| crowd.go_to(*id, **goal).is_ok());
        assert!(sent.count() > AGENTS * 9 / 10);
    });
    let exits = Goal::any_of(places(&city, 10, 2.0).into_iter().map(|centre| Goal::area(square(centre, 3.0))));
    measure("all are sent to ten exits", new_crowd, DT, |crowd| {
        ids(crowd).into_iter().for_each(|id| crowd.go_to(id, exits.clone()).expect("the exits are on the map"));
    });
    let mut editor = Editor::new(&city).expect("the map is flat");
    editor.insert(Role::Obstacle, square(places(&city, 1, 3.0)[0], 2.8));
    let edited = editor.commit().expect("the edit is sound").clone();
    measure("an obstacle is placed", new_crowd, DT, |crowd| _ = crowd.set_map(&edited).expect("the map is its own"));
    let wide = places(&city, 1, 5.0)[0];
    measure("a giant of radius 5 comes, at 10 m/s", new_crowd, DT, |crowd| {
        crowd.add(Agent::at(wide).radius(5.0).speed(10.0).roam()).expect("it fits");
    });
    order_through_mud();
}
