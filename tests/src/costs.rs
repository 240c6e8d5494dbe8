//! The cost of crossing dear and cheap ground, against a dense graph that shares no code with the planner.

use cmm_build::{Level, Role, TaggedArea, bake};
use cmm_map::DVec2;
use cmm_query::{Planner, Query, Route};
use rand::Rng;

use crate::oracle::Walls;
use crate::scenes::{free_point, rectangle};
use crate::seeds::{Cases, Random, for_seeds};

const SIDE: f64 = 40.0;

/// A box of ground with a rate.
struct Patch {
    min: DVec2,
    max: DVec2,
    rate: f64,
}

impl Patch {
    /// One in each strip of the level, so that none overlap. Some are long and thin.
    fn in_strip(strip: u32, random: &mut Random) -> Self {
        let min = DVec2::new(random.random_range(0.5..15.0), f64::from(strip) * 10.0 + random.random_range(0.5..3.0));
        let size = DVec2::new(random.random_range(2.0..24.0), random.random_range(0.5..6.5));
        Self { min, max: min + size, rate: [0.4, 1.5, 3.0, 8.0][random.random_range(0..4)] }
    }

    /// What it adds to the length of a line.
    fn toll(&self, from: DVec2, to: DVec2) -> f64 {
        let [one, other] = [self.min, self.max].map(|bound| (bound - from) / (to - from));
        let share = one.max(other).min_element().min(1.0) - one.min(other).max_element().max(0.0);
        share.max(0.0) * from.distance(to) * (self.rate - 1.0)
    }

    /// Points a hair to its cheaper side of its border, a quarter apart.
    fn border(&self) -> impl Iterator<Item = DVec2> {
        let hair = 1e-6_f64.copysign(self.rate - 1.0);
        let corners = rectangle((self.min - hair).into(), (self.max + hair).into()).map(DVec2::from);
        (0..4).flat_map(move |side| {
            let (from, to) = (corners[side], corners[(side + 1) % 4]);
            let count = (from.distance(to) * 4.0).ceil();
            (0..count as u32).map(move |index| from.lerp(to, f64::from(index) / count))
        })
    }
}

/// Dijkstra's algorithm over every two points that see each other.
fn least_cost(walls: &Walls, patches: &[Patch], points: &[DVec2], [start, goal]: [DVec2; 2]) -> f64 {
    let mut open = Vec::from_iter(points.iter().chain([&goal]).map(|&at| (at, f64::INFINITY)));
    let (mut here, mut so_far) = (start, 0.0);
    while here != goal {
        for (at, cost) in &mut open {
            let through = so_far + here.distance(*at) + patches.iter().map(|patch| patch.toll(here, *at)).sum::<f64>();
            if through < *cost && walls.is_clear([here, *at], 1e-7) {
                *cost = through;
            }
        }
        (here, so_far) = open.swap_remove((0..open.len()).min_by(|&a, &b| open[a].1.total_cmp(&open[b].1)).unwrap());
    }
    so_far
}

#[test]
fn with_costs_optimal_is_within_one_percent_and_fast_within_seven() {
    let checked = Cases::default();
    let seeds = for_seeds(20, |random| {
        let (patches, mut level) = ([0, 1, 2, 3].map(|strip| Patch::in_strip(strip, random)), Level::new());
        let mut points = Vec::from_iter(patches.iter().flat_map(Patch::border));
        level.add_ring(Role::Walkable, rectangle([0.0; 2], [SIDE; 2]));
        for strip in 0..3 {
            // The posts and walls stand between the patches.
            let min = DVec2::new(random.random_range(1.0..25.0), f64::from(strip) * 10.0 + 9.6);
            let max = min + DVec2::new(random.random_range(0.5..14.0), 0.8);
            level.add_ring(Role::Obstacle, rectangle(min.into(), max.into()));
            points.extend(rectangle((min - 1e-3).into(), (max + 1e-3).into()).map(DVec2::from));
        }
        for (patch, tag) in patches.iter().zip(0..) {
            level.add_area(TaggedArea::new(tag.to_string(), rectangle(patch.min.into(), patch.max.into())));
        }
        let map = bake(&level).unwrap();
        let with_rate =
            |query: Query, (patch, tag): (&Patch, u32)| query.cost(map.tag(&tag.to_string()).unwrap(), patch.rate);
        let (query, walls) = (patches.iter().zip(0..).fold(Query::new(0.0), with_rate), Walls::of(&map));
        let mut planner = Planner::new(&map);
        for _ in 0..4 {
            let ends @ [start, goal] = [(); 2].map(|()| free_point(&map, 0.1, random).unwrap());
            let least = least_cost(&walls, &patches, &points, ends);
            for (route, bound) in [(Route::Optimal, 1.01), (Route::Fast, 1.07)] {
                let cost = planner.path(start, goal, query.clone().route(route)).unwrap().cost();
                assert!(
                    (0.99 * least..=bound * least).contains(&cost),
                    "{start} {goal} {route:?}: {cost}, not {least}"
                );
            }
            checked.add();
        }
    });
    checked.assert_at_least(4 * seeds);
}

#[test]
fn a_long_river_is_crossed_as_snells_law_has_it() {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, rectangle([0.0; 2], [1000.0, 100.0]));
    level.add_area(TaggedArea::new("river", rectangle([0.0, 48.0], [1000.0, 52.0])));
    let map = bake(&level).unwrap();
    let query = Query::new(0.3).route(Route::Optimal).cost(map.tag("river").unwrap(), 4.0);
    // A way that drifts so far along the river while it wades.
    let cost_with = |drift: f64| 4.0 * DVec2::new(drift, 4.0).length() + DVec2::new(40.0 - drift, 16.0).length();
    let least = (0..4000).map(|step| cost_with(f64::from(step) / 1000.0)).fold(f64::INFINITY, f64::min);
    let cost = Planner::new(&map).path([520.0, 40.0], [560.0, 60.0], query).unwrap().cost();
    assert!((cost / least - 1.0).abs() < 2e-3, "{cost}, not {least}");
}
