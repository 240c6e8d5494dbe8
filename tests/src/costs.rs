//! The cost of crossing dear and cheap ground, against a dense graph that shares no code with the planner.

use cmm_build::{Level, Role, TaggedArea, bake};
use cmm_map::{CorridorMap, DVec2};
use cmm_query::{Planner, Query, Route};
use rand::{Rng, SeedableRng};

use crate::oracle::Walls;
use crate::scenes::{Clutter, direction, free_point, rectangle};
use crate::seeds::{Cases, Random, for_seeds};

/// How far the graph's points are from the borders and walls.
const HAIR: f64 = 1e-4;

/// A ring of ground with a rate. Later ones lie over earlier ones.
struct Patch {
    ring: Vec<DVec2>,
    rate: f64,
}

impl Patch {
    /// Some are long and thin, and some have necks.
    fn round(centre: DVec2, random: &mut Random) -> Self {
        let (turn, corners) = (direction(random.random_range(0.0..3.2)), random.random_range(3..8));
        let size = DVec2::new(random.random_range(2.0..14.0), random.random_range(0.5..6.0));
        let corner = |index: u32| {
            let outwards = direction(f64::from(index) * std::f64::consts::TAU / f64::from(corners));
            centre + turn.rotate(outwards * size * random.random_range(0.2..1.0))
        };
        let ring = (0..corners).map(corner).collect();
        Self { ring, rate: [0.4, 1.5, 3.0, 10.0, 100.0][random.random_range(0..5)] }
    }

    fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> {
        (0..self.ring.len()).map(|index| [self.ring[index], self.ring[(index + 1) % self.ring.len()]])
    }

    fn holds(&self, point: DVec2) -> bool {
        self.edges().filter(|&edge| crossing([point, point + DVec2::new(1e3, 1.0)], edge).is_some()).count() % 2 == 1
    }
}

/// The share of a line at which it crosses another.
fn crossing([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> Option<f64> {
    let [own, other] = [d - c, b - a].map(|along| (c - a).perp_dot(along) / (b - a).perp_dot(d - c));
    ((0.0..1.0).contains(&own) && (0.0..1.0).contains(&other)).then_some(own)
}

/// A cluttered room with some patches.
struct Ground {
    map: CorridorMap,
    patches: Vec<Patch>,
    borders: Vec<[DVec2; 2]>,
}

impl Ground {
    fn new(random: &mut Random) -> Self {
        let mut clutter = Clutter::new(random);
        clutter.obstacles.truncate(12);
        let mut level = clutter.level();
        let mut patch = || Patch::round(clutter.room[0] + DVec2::new(random.random(), random.random()) * 18.0, random);
        let patches = vec![patch(), patch(), patch(), patch()];
        for (patch, tag) in patches.iter().zip(0..) {
            level.add_area(TaggedArea::new(tag.to_string(), patch.ring.iter().map(DVec2::to_array)));
        }
        Self { map: bake(&level).unwrap(), borders: patches.iter().flat_map(Patch::edges).collect(), patches }
    }

    fn query(&self, radius: f64) -> Query {
        let with_rate =
            |query: Query, (patch, tag): (&Patch, u32)| query.cost(self.map.tag(&tag.to_string()).unwrap(), patch.rate);
        self.patches.iter().zip(0..).fold(Query::new(radius), with_rate)
    }

    /// Every other one is close to a border, where the spacing of stations matters most.
    fn end(&self, radius: f64, random: &mut Random) -> Option<DVec2> {
        let [a, b] = self.borders[random.random_range(0..self.borders.len())];
        let by_border = a.lerp(b, random.random()) + (b - a).normalize().perp() * random.random_range(-0.3..0.3);
        let fits = self.map.locate(by_border).is_some_and(|place| place.clearance() > radius + 0.01);
        if fits && random.random() { Some(by_border) } else { free_point(&self.map, radius + 0.01, random) }
    }

    fn rate_at(&self, point: DVec2) -> f64 {
        self.patches.iter().rfind(|patch| patch.holds(point)).map_or(1.0, |patch| patch.rate)
    }

    fn price(&self, line @ [from, to]: [DVec2; 2]) -> f64 {
        let mut shares =
            Vec::from_iter(self.borders.iter().filter_map(|&border| crossing(line, border)).chain([0.0, 1.0]));
        shares.sort_by(f64::total_cmp);
        let weigh = |piece: &[f64]| (piece[1] - piece[0]) * self.rate_at(from.lerp(to, piece[0].midpoint(piece[1])));
        shares.windows(2).map(weigh).sum::<f64>() * from.distance(to)
    }

    /// Points round the corners of the walls, and beside each border: a quarter apart, where
    /// anything crosses it, and opposite each corner and end.
    fn turning_points(&self, walls: &Walls, ends: [DVec2; 2]) -> Vec<DVec2> {
        let lines = || walls.all().iter().chain(&self.borders);
        let mut points = Vec::new();
        for &[a, b] in walls.all() {
            let along = (b - a).normalize() * HAIR;
            points.extend([a - along + along.perp(), b + along + along.perp(), a - along, b + along]);
        }
        for &border @ [a, b] in &self.borders {
            let (along, length) = (b - a).normalize_and_length();
            let crossings = lines().filter_map(|&line| crossing(border, line)).map(|share| share * length);
            let feet = lines().map(|line| line[0]).chain(ends).filter(|at| along.perp_dot(*at - a).abs() < 1.0);
            let distances = (0..(length * 4.0) as u32)
                .map(|step| f64::from(step) / 4.0)
                .chain(crossings.flat_map(|distance| [distance - 30.0 * HAIR, distance + 30.0 * HAIR]))
                .chain(feet.map(|at| along.dot(at - a)).filter(|distance| (0.0..length).contains(distance)));
            for at in distances.map(|distance| a + along * distance) {
                let [one, other] = [HAIR, -HAIR].map(|aside| at + along.perp() * aside);
                points.push(if self.rate_at(one) < self.rate_at(other) { one } else { other });
            }
        }
        points.retain(|&at| self.map.locate(at).is_some());
        points
    }

    /// Dijkstra's algorithm over every two points that see each other.
    fn least_cost(&self, ends @ [start, goal]: [DVec2; 2]) -> f64 {
        let walls = Walls::of(&self.map);
        let least_rate = self.patches.iter().map(|patch| patch.rate).fold(1.0, f64::min);
        let points = self.turning_points(&walls, ends).into_iter().chain([goal]);
        let mut open = Vec::from_iter(points.map(|at| (at, f64::INFINITY)));
        let (mut here, mut so_far) = (start, 0.0);
        while here != goal {
            for (at, cost) in &mut open {
                if so_far + least_rate * here.distance(*at) < *cost && walls.is_clear([here, *at], HAIR / 10.0) {
                    *cost = cost.min(so_far + self.price([here, *at]));
                }
            }
            let nearest = (0..open.len()).min_by(|&a, &b| open[a].1.total_cmp(&open[b].1)).unwrap();
            (here, so_far) = open.swap_remove(nearest);
        }
        so_far
    }
}

#[test]
fn with_costs_optimal_is_within_one_percent_and_fast_within_seven() {
    let checked = Cases::default();
    let seeds = for_seeds(30, |random| {
        let ground = Ground::new(random);
        let mut planner = Planner::new(&ground.map);
        for _ in 0..4 {
            let ends @ [start, goal] = [(); 2].map(|()| ground.end(0.0, random).unwrap());
            if start == goal || !planner.is_reachable(start, goal, 0.0).unwrap() {
                continue;
            }
            let least = ground.least_cost(ends);
            for (route, bound) in [(Route::Optimal, 1.01), (Route::Fast, 1.07)] {
                let path = planner.path(start, goal, ground.query(0.0).route(route)).unwrap();
                let price: f64 = path.points().windows(2).map(|line| ground.price([line[0], line[1]])).sum();
                assert!(price <= bound * least, "{start} {goal} {route:?}: {price}, not {least}");
                assert!((path.cost() / price - 1.0).abs() < 2e-3, "{start} {goal}: {}, not {price}", path.cost());
            }
            checked.add();
        }
    });
    checked.assert_at_least(3 * seeds);
}

fn compare_fast_with_optimal(random: &mut Random, checked: &Cases) {
    let ground = Ground::new(random);
    let mut planner = Planner::new(&ground.map);
    for _ in 0..10 {
        let radius = random.random_range(0.0..0.8);
        let [Some(start), Some(goal)] = [(); 2].map(|()| ground.end(radius, random)) else { continue };
        let cost_by = |route| planner.path(start, goal, ground.query(radius).route(route)).map(|path| path.cost());
        let costs = [Route::Fast, Route::Optimal].map(cost_by);
        assert_eq!(costs[0].is_ok(), costs[1].is_ok(), "{start} {goal} {radius}");
        if let [Ok(fast), Ok(optimal)] = costs {
            assert!(fast <= 1.07 * optimal && optimal <= 1.01 * fast, "{start} {goal} {radius}: {fast}, {optimal}");
            checked.add();
        }
    }
}

#[test]
fn with_costs_fast_is_within_seven_percent_of_optimal_at_any_radius() {
    let checked = Cases::default();
    let seeds = for_seeds(100, |random| compare_fast_with_optimal(random, &checked));
    checked.assert_at_least(6 * seeds);
}

#[test]
fn the_bounds_hold_where_dear_ground_pinches_a_way_or_hides_a_corner() {
    const BORDER_GRAZES_A_WALL: [u64; 1] = [2807];
    const TIP_IS_NEAR_A_WALL: [u64; 3] = [3200, 3302, 4720];
    const CORNER_IS_BEHIND_OTHER_STATIONS: [u64; 2] = [3119, 5678];
    let checked = Cases::default();
    for seed in BORDER_GRAZES_A_WALL.into_iter().chain(TIP_IS_NEAR_A_WALL).chain(CORNER_IS_BEHIND_OTHER_STATIONS) {
        compare_fast_with_optimal(&mut Random::seed_from_u64(seed), &checked);
    }
    checked.assert_at_least(36);
}

#[test]
fn an_end_just_inside_dear_ground_leaves_it_at_the_critical_angle() {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, rectangle([0.0; 2], [40.0; 2]));
    level.add_area(TaggedArea::new("lava", rectangle([10.0; 2], [30.0; 2])));
    let map = bake(&level).unwrap();
    for (depth, rate) in [(0.12, 10.0), (0.02, 100.0), (0.5, 1.5), (0.04, 1000.0)] {
        let (inside, outside) = (DVec2::new(30.0 - depth, 17.69), DVec2::new(31.0, 29.0));
        let cost_by = |step: u32| {
            let crossing = DVec2::new(30.0, inside.y + f64::from(step) * depth / 1000.0);
            rate * inside.distance(crossing) + crossing.distance(outside)
        };
        let least = (0..2000).map(cost_by).fold(f64::INFINITY, f64::min);
        for (route, bound) in [(Route::Optimal, 1.002), (Route::Fast, 1.03)] {
            for [start, goal] in [[inside, outside], [outside, inside]] {
                let query = Query::new(0.3).route(route).cost(map.tag("lava").unwrap(), rate);
                let cost = Planner::new(&map).path(start, goal, query).unwrap().cost();
                assert!((0.999 * least..bound * least).contains(&cost), "{start} {route:?}: {cost}, not {least}");
            }
        }
    }
}

#[test]
fn dear_ground_that_an_arc_only_grazes_is_paid_for() {
    const RATE: f64 = 100.0;
    let tip = DVec2::splat(10.0);
    for (depth, tilt) in [0.0005, 0.002, 0.008].into_iter().flat_map(|depth| (-5..=5).map(move |tilt| (depth, tilt))) {
        let turn = direction(f64::from(tilt) / 10.0);
        let lava = rectangle([-20.0, 1.0 - depth], [20.0, 20.0]).map(|corner| tip + turn.rotate(corner.into()));
        let mut level = Level::new();
        level.add_ring(Role::Walkable, rectangle([0.0; 2], [20.0; 2]));
        level.add_wall([[10.0, 0.0], tip.into()]);
        level.add_area(TaggedArea::new("lava", lava.map(|corner| corner.to_array())));
        let map = bake(&level).unwrap();
        let (mut planner, [start, goal]) = (Planner::new(&map), [[8.5, 2.0], [11.5, 2.0]]);
        let length = planner.path(start, goal, Query::new(1.0).route(Route::Optimal)).unwrap().cost();
        let least = length + (RATE - 1.0) * 2.0 * libm::acos(1.0 - depth);
        for route in [Route::Optimal, Route::Fast] {
            let query = Query::new(1.0).route(route).cost(map.tag("lava").unwrap(), RATE);
            let cost = planner.path(start, goal, query).unwrap().cost();
            assert!((cost / least - 1.0).abs() < 0.01, "{depth} {tilt} {route:?}: {cost}, not {least}");
        }
    }
}

/// The way follows the border, and must keep to the arc from before it meets the lava.
#[test]
fn a_fast_route_along_a_border_grazes_no_more_of_it_than_it_must() {
    const RATE: f64 = 1000.0;
    for depth in [0.001, 0.002, 0.004] {
        let mut level = Level::new();
        level.add_ring(Role::Walkable, rectangle([0.0; 2], [20.0; 2]));
        level.add_wall([[10.0, 0.0], [10.0, 10.0]]);
        level.add_area(TaggedArea::new("lava", rectangle([0.0, 10.5 - depth], [20.0; 2])));
        let map = bake(&level).unwrap();
        let query = Query::new(0.5).cost(map.tag("lava").unwrap(), RATE);
        let cost = Planner::new(&map).path([2.0, 10.49], [18.0, 10.49], query).unwrap().cost();
        let least = 16.0 + (RATE - 1.0) * libm::acos(1.0 - depth / 0.5);
        assert!((cost / least - 1.0).abs() < 0.03, "{depth}: {cost}, not {least}");
    }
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

#[test]
fn dear_ground_that_is_out_of_the_way_leaves_a_fast_route_within_its_bound() {
    let checked = Cases::default();
    let seeds = for_seeds(300, |random| {
        let mut clutter = Clutter::new(random);
        clutter.obstacles.truncate(8);
        let mut level = clutter.level();
        for _ in 0..6 {
            let min = clutter.room[0] + DVec2::new(random.random(), random.random()) * 20.0;
            level.add_area(TaggedArea::new("speck", rectangle(min.into(), (min + 0.01).into())));
        }
        let map = bake(&level).unwrap();
        let (mut planner, speck) = (Planner::new(&map), map.tag("speck").unwrap());
        for _ in 0..30 {
            let radius = random.random_range(0.0..0.8);
            let [Some(start), Some(goal)] = [(); 2].map(|()| free_point(&map, radius, random)) else { continue };
            let optimal = planner.path(start, goal, Query::new(radius).route(Route::Optimal));
            let Ok(least) = optimal.map(|path| path.length()) else { continue };
            let length = planner.path(start, goal, Query::new(radius).cost(speck, 2.0)).unwrap().length();
            assert!(length <= 1.07 * least + 1e-3, "{start} {goal} {radius}: {length}, not {least}");
            checked.add();
        }
    });
    checked.assert_at_least(20 * seeds);
}
