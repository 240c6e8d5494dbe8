//! The ways of choosing neighbours, compared as in Auston Sterling's study: walkers who keep to a
//! few neighbours each must get out of the way of fast agents that never swerve.

use std::collections::{BTreeMap, BTreeSet};

use cmm_build::{Level, Role, bake};
use cmm_crowd::{Agent, AgentId, Crowd, CrowdOptions, Goal, Metric, Model, Selection};
use cmm_peers::{mean, timed};

const SEEDS: u64 = 5;
const FAST_RADIUS: f64 = 1.0;

/// The milliseconds of each step, the distance at which each walker that was in the way first took a
/// fast agent into account, and how many walkers were hit.
fn run(selection: Option<Selection>, seed: u64) -> (Vec<f64>, Vec<f64>, usize) {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, [[-90.0, -30.0], [90.0, -30.0], [90.0, 30.0], [-90.0, 30.0]]);
    let mut options = CrowdOptions::default();
    (options.model, options.selection, options.neighbour_range, options.seed, options.threads) =
        (Model::Orca, selection, 20.0, seed, 1);
    let mut crowd = Crowd::new(&bake(&level).expect("the level bakes"), options).expect("the options are valid");
    let mut add = |agent| crowd.add(agent).expect("the agent fits");
    for index in 0..200 {
        let [x, y] = [f64::from(index / 20) * 1.6, f64::from(index % 20) * 1.5 - 14.2];
        add(Agent::at([x, y]).go_to([x - 60.0, y]));
    }
    let fast = [-9.0, 0.0, 9.0].map(|y| add(Agent::at([-50.0, y]).radius(FAST_RADIUS).go_to(Goal::drive([7.0, 0.0]))));

    let (mut times, mut noticed, mut hit) = (Vec::new(), BTreeMap::<[AgentId; 2], f64>::new(), BTreeSet::new());
    for _ in 0..110 {
        times.push(timed(|| crowd.step(0.1)).1 * 1e3);
        let at = |id| crowd.agent(id).expect("nobody leaves").position;
        for (walker, neighbours) in crowd.neighbours().into_iter().filter(|entry| !fast.contains(&entry.0)) {
            for other in fast {
                let offset = at(walker) - at(other);
                if neighbours.contains(&other) && offset.y.abs() < FAST_RADIUS + 0.25 {
                    noticed.entry([walker, other]).or_insert(offset.length());
                }
                hit.extend((offset.length() < FAST_RADIUS + 0.25).then_some(walker));
            }
        }
    }
    (times, noticed.into_values().collect(), hit.len())
}

fn main() {
    println!("| neighbours | metric | step, ms | first noticed at, m | walkers hit |\n|---|---|---|---|---|");
    let metrics =
        [Metric::Distance, Metric::TimeToCollision, Metric::SweptSegment, Metric::RelativeVelocity, Metric::Clusters];
    let limited = [5, 10, 20]
        .into_iter()
        .flat_map(|count| metrics.map(|metric| (format!("{count} | {metric:?}"), Some(Selection::new(metric, count)))));
    for (name, selection) in limited.chain([("all | ".into(), None)]) {
        let runs: Vec<_> = (0..SEEDS).map(|seed| run(selection, seed)).collect();
        let (times, distances): (Vec<_>, Vec<_>) = runs.iter().map(|run| (run.0.clone(), run.1.clone())).unzip();
        let hits = runs.iter().map(|run| run.2).sum::<usize>() as f64 / SEEDS as f64;
        println!("| {name} | {:.2} | {:.1} | {hits:.1} |", mean(&times.concat()), mean(&distances.concat()));
    }
}
