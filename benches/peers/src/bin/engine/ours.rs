//! cmm's run, which also mixes the crowd that the peers start from.

use std::path::Path;

use cmm_benches::trial::{self, Engine, Point, Scene, Walker};
use cmm_benches::{DT, RADIUS};
use cmm_crowd::{Agent, Crowd, CrowdOptions};
use cmm_map::DVec2;
use cmm_query::{Planner, Query};

use crate::scenes::Setting;

const MIXING_STEPS: usize = 600;

struct Ours(Crowd);

fn narrow(point: DVec2) -> Point {
    point.as_vec2().into()
}

impl Engine for Ours {
    fn step(&mut self) {
        self.0.step(DT).expect("the time step is valid");
    }

    fn positions(&self) -> Vec<Point> {
        self.0.agents().map(|agent| narrow(agent.position)).collect()
    }
}

/// Spread like cmm's own: a mean of 1.34 m/s, and a deviation of 0.26.
fn speed_of(index: usize) -> f64 {
    1.34 + 0.26 * [0.6180, 0.7549, 0.5698].iter().map(|step| 2.0 * (index as f64 * step).fract() - 1.0).sum::<f64>()
}

fn crowd_on(setting: &Setting, threads: usize) -> Crowd {
    let mut options = CrowdOptions::default();
    options.threads = threads;
    Crowd::new(&setting.map, options).expect("the options are valid")
}

fn scene_of(setting: &Setting, crowd: &Crowd) -> Scene {
    let (mut planner, query) = (Planner::new(&setting.map), Query::new(RADIUS).clearance(0.15).snap(0.5));
    let reach = 2.5 * DT * (setting.steps[0] + setting.steps[1]) as f64;
    planner.prepare(RADIUS).expect("the radius is valid");
    let walkers = crowd.agents().enumerate().map(|(index, agent)| {
        let goal =
            setting.trips.as_ref().map_or(agent.goal.map_or(agent.position, |goal| *goal), |trips| trips[index][1]);
        let mut route = vec![narrow(agent.position)];
        if let Some(path) =
            (setting.agents <= 100_000).then(|| planner.path(agent.position, goal, &query).ok()).flatten()
        {
            let count = path.length().min(reach).ceil() as u32;
            route.extend((1..=count).map(|metre| narrow(path.point_at(metre.into()))));
        }
        Walker { speed: speed_of(index) as f32, goal: narrow(goal), route }
    });
    let polygons = setting.map.outline().polygons.into_iter().map(|polygon| {
        [polygon.exterior].into_iter().chain(polygon.holes).map(|ring| ring.into_iter().map(narrow).collect()).collect()
    });
    let range = CrowdOptions::default().neighbour_range as f32;
    Scene {
        polygons: polygons.collect(),
        walkers: walkers.collect(),
        steps: setting.steps,
        radius: RADIUS as f32,
        range,
        dt: DT as f32,
    }
}

pub fn run(folder: &Path, setting: &Setting) {
    let mut pair = Ours(crowd_on(setting, 2));
    let before = trial::resident_bytes();
    let agents = match &setting.trips {
        Some(trips) => Vec::from_iter(trips.iter().map(|&[start, goal]| Agent::at(start).go_to(goal))),
        None => Vec::from_iter(
            pair.0
                .free_places(setting.agents, RADIUS)
                .expect("there is room")
                .into_iter()
                .map(|place| Agent::at(place).roam()),
        ),
    };
    for (index, agent) in agents.into_iter().enumerate() {
        pair.0.add(agent.radius(RADIUS).speed(speed_of(index))).expect("the place is free");
    }
    let mixing = if setting.trips.is_some() { 0 } else { MIXING_STEPS / if setting.agents > 100_000 { 2 } else { 1 } };
    let start = std::time::Instant::now();
    (0..mixing).for_each(|_| pair.step());
    if mixing > 0 {
        println!(
            "From the first step, on two cores: {:.2} ms a step",
            start.elapsed().as_secs_f64() * 1e3 / mixing as f64
        );
    }
    let held = trial::resident_bytes() - before;

    let mut single = Ours(crowd_on(setting, 1));
    single.0.restore(&pair.0.snapshot()).expect("it is the same map");
    trial::write(&folder.join("scene.json"), &scene_of(setting, &pair.0));
    setting.map.save(folder.join("map.cmm")).expect("the folder is there");
    for (name, engine) in [("cmm", &mut single), ("cmm-2", &mut pair)] {
        trial::run(folder, name, engine, setting.steps, trial::resident_bytes() - held);
    }
    assert_eq!(single.0.state_hash(), pair.0.state_hash(), "the number of threads changed the result");
}
