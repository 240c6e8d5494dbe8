//! cmm's queries against Detour's and polyanya's, on the same trips, on one core.
//!
//! Each is timed from two points to a finished polyline. A trip's time is its least of three rounds,
//! in which the engines take turns.

use cmm_build::nav_mesh;
use cmm_map::{CorridorMap, DVec2};
use cmm_peers::detour::Detour;
use cmm_peers::recast::{self, Settings};
use cmm_peers::{chosen, mean, quantile, timed};
use cmm_query::{Planner, Query, Route, Scope, Variation};

const RADIUS: f64 = 0.5;
/// Each query of the first row has a radius of its own, from this up.
const LEAST_RADIUS: f64 = 0.45;
/// The ends of a near trip are at most this far apart.
const NEAR: f64 = 35.0;
const TRIPS: u64 = 1000;
const ROUNDS: usize = 3;

type Trip = [DVec2; 2];
/// Gives the length of its path, or none if it fails.
type Engine<'a> = Box<dyn FnMut(Trip) -> Option<f64> + 'a>;

fn trips(planner: &Planner, reach: f64) -> Vec<Trip> {
    let point = |scope, seed| {
        planner.random_point(RADIUS + 0.3, scope, seed).expect("the query is valid").expect("there is room")
    };
    let trip = |seed| {
        let start = point(Scope::ANYWHERE, 2 * seed);
        [start, point(Scope::ANYWHERE.reachable_from(start).within(start, reach), 2 * seed + 1)].map(|end| end.xy())
    };
    (0..TRIPS).map(trip).collect()
}

fn cmm(planner: &Planner, radius: f64, route: Route) -> Engine<'static> {
    let (mut planner, query) = (planner.clone(), Query::new(radius).route(route));
    Box::new(move |[start, goal]| Some(planner.path(start, goal, &query).expect("the goal is reachable").length()))
}

/// No two of its queries have the same radius.
fn cmm_with_any_radius(mut planner: Planner) -> Engine<'static> {
    let mut share = 0.0_f64;
    Box::new(move |[start, goal]| {
        share = (share + std::f64::consts::FRAC_1_SQRT_2).fract();
        Some(
            planner
                .path(start, goal, LEAST_RADIUS + (RADIUS - LEAST_RADIUS) * share)
                .expect("the goal is reachable")
                .length(),
        )
    })
}

/// Detour on the mesh, of all Recast's settings, on which it is fastest.
fn detour(map: &CorridorMap, trips: &[Trip]) -> (Engine<'static>, Settings) {
    let ground = nav_mesh(map, 0.0);
    let candidates =
        Settings::all(RADIUS as f32).filter(|settings| settings.tile != Some(128)).filter_map(|settings| {
            let mut detour = Detour::new(recast::bake(&ground, map.bounds(), settings)?);
            let (found, time) =
                timed(|| trips.iter().filter_map(|&[start, goal]| detour.path_length(start, goal)).count());
            (found * 10 > trips.len() * 8).then_some((time, detour, settings))
        });
    let (_, mut detour, settings) = candidates.min_by(|a, b| a.0.total_cmp(&b.0)).expect("some settings work");
    (Box::new(move |[start, goal]| detour.path_length(start, goal)), settings)
}

fn polyanya(map: &CorridorMap) -> Engine<'static> {
    let ground = nav_mesh(map, 0.0);
    let narrow = |at: DVec2| glam::Vec2::new(at.x as f32, at.y as f32);
    // Each vertex lists its triangles counter-clockwise, with a marker wherever a wall parts two.
    let mut fans = vec![Vec::new(); ground.vertices.len()];
    for (&[a, b, c], index) in ground.triangles.iter().zip(0..) {
        [[a, b, c], [b, c, a], [c, a, b]]
            .into_iter()
            .for_each(|[own, first, last]| fans[own as usize].push((index, first, last)));
    }
    let vertex = |(fan, &at): (&mut Vec<(u32, u32, u32)>, &DVec2)| {
        let angle = |entry: &(u32, u32, u32)| (ground.vertices[entry.1 as usize] - at).to_angle();
        fan.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
        let pairs = fan.iter().zip(fan.iter().cycle().skip(1));
        polyanya::Vertex::new(
            narrow(at),
            pairs.flat_map(|(own, next)| [own.0].into_iter().chain((own.2 != next.1).then_some(u32::MAX))).collect(),
        )
    };
    let vertices = fans.iter_mut().zip(&ground.vertices).map(vertex).collect();
    let polygons = ground.triangles.iter().map(|triangle| polyanya::Polygon::new(triangle.to_vec(), false)).collect();
    let mut mesh = polyanya::Mesh::new(vertices, polygons).expect("the mesh is valid");
    mesh.unbake();
    while mesh.merge_polygons() {}
    // Telling it which polygons are dead ends spares it a look into them.
    let layer = &mut mesh.layers[0];
    let neighbours = |polygon: &polyanya::Polygon| {
        let edges = polygon.vertices.iter().zip(polygon.vertices.iter().cycle().skip(1));
        let fan = |vertex: &u32| &layer.vertices[*vertex as usize].polygons;
        edges
            .filter(|(a, b)| fan(a).iter().filter(|&&index| index != u32::MAX && fan(b).contains(&index)).count() > 1)
            .count()
    };
    let is_dead_end: Vec<bool> = layer.polygons.iter().map(|polygon| neighbours(polygon) <= 1).collect();
    layer.polygons.iter_mut().zip(is_dead_end).for_each(|(polygon, is_dead_end)| polygon.is_one_way = is_dead_end);
    mesh.bake();
    Box::new(move |[start, goal]| Some(mesh.path(narrow(start), narrow(goal))?.length.into()))
}

/// For each engine, each trip's microseconds and length.
fn race(engines: &mut [Engine], trips: &[Trip]) -> Vec<Vec<(f64, Option<f64>)>> {
    let mut results = vec![vec![(f64::INFINITY, None); trips.len()]; engines.len()];
    for _ in 0..ROUNDS {
        for (engine, results) in engines.iter_mut().zip(&mut results) {
            for (&trip, result) in trips.iter().zip(results) {
                let (length, time) = timed(|| engine(trip));
                *result = (result.0.min(time * 1e6), length);
            }
        }
    }
    results
}

/// The mean microseconds of a new planner's first query, and of its tenth, on the same trips.
fn first_queries(map: &CorridorMap, trips: &[Trip]) -> [f64; 2] {
    const PLANNERS: usize = 20;
    let time = |before: usize| {
        let query = |index: usize| {
            let mut engine = cmm_with_any_radius(Planner::new(map));
            for &trip in trips.iter().rev().take(before) {
                engine(trip);
            }
            timed(|| engine(trips[index])).1 * 1e6
        };
        mean(&Vec::from_iter((0..PLANNERS).map(query)))
    };
    [0, 9].map(time)
}

fn compare(name: &str, map: &CorridorMap, with_peers: bool) {
    let (mut planner, setup) = timed(|| Planner::new(map));
    let [(bytes, preparation), _] =
        [RADIUS, 0.0].map(|radius| timed(|| planner.prepare(radius).expect("the radius is valid")));
    let [far, near] = [1e9, NEAR].map(|reach| trips(&planner, reach));
    let [first, tenth] = first_queries(map, &far);
    println!(
        "\n{name}: a planner takes {:.1} ms and its graph {} kB; its first query {first:.0} µs and its tenth {tenth:.0} µs",
        setup * 1e3,
        planner.index_bytes() / 1000
    );
    println!("preparing a radius for `optimal` takes {:.0} ms and {} kB", preparation * 1e3, bytes / 1000);
    for (title, trips) in [("any trip", far), ("near trips", near)] {
        compare_on(title, &planner, &trips, with_peers);
    }
}

fn compare_on(title: &str, planner: &Planner, trips: &[Trip], with_peers: bool) {
    let (map, mut smoother) = (planner.map(), planner.clone());
    // Each engine with its name, and the row that holds its optimum.
    let mut rows: Vec<(String, usize, Engine)> = vec![
        ("optimal, radius 0.5".into(), 0, cmm(planner, RADIUS, Route::Optimal)),
        ("optimal, radius 0".into(), 1, cmm(planner, 0.0, Route::Optimal)),
        ("fast, any radius".into(), 0, cmm_with_any_radius(Planner::new(map))),
        ("fast, radius 0.5".into(), 0, cmm(planner, RADIUS, Route::Fast)),
        (
            "smooth".into(),
            0,
            Box::new(move |[start, goal]| {
                Some(smoother.smooth_path(start, goal, RADIUS, &Variation::NONE).ok()?.length())
            }),
        ),
    ];
    if with_peers {
        let (detour, settings) = detour(map, trips);
        rows.extend([(format!("Detour ({settings})"), 0, detour), ("polyanya".into(), 1, polyanya(map))]);
    }
    let (labels, mut engines): (Vec<_>, Vec<_>) =
        rows.into_iter().map(|(label, optimum, engine)| ((label, optimum), engine)).unzip();
    let results = race(&mut engines, trips);

    println!(
        "| {title} | mean µs | p99 µs | length: mean | p99 | least | worst | failed |\n|---|---|---|---|---|---|---|---|"
    );
    for ((label, optimum), own) in labels.iter().zip(&results) {
        let times: Vec<f64> = own.iter().map(|result| result.0).collect();
        let ratios: Vec<f64> =
            own.iter().zip(&results[*optimum]).filter_map(|(own, best)| Some(own.1? / best.1?)).collect();
        let [p99, least, worst] = [0.99, 0.0, 1.0].map(|share| quantile(&ratios, share));
        println!(
            "| {label} | {:.1} | {:.0} | {:.4} | {p99:.3} | {least:.3} | {worst:.3} | {} |",
            mean(&times),
            quantile(&times, 0.99),
            mean(&ratios),
            trips.len() - ratios.len()
        );
        assert!(!label.starts_with("fast") || worst <= 1.07, "a fast path is too long");
        assert!(label != "polyanya" || quantile(&ratios, 0.01) > 0.9999, "polyanya found shorter paths");
    }
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("there is one pool");
    let names = chosen(&["iron-harvest", "berlin", "city", "helsinki", "aurora", "large-city"]);
    let with_peers = !std::env::args().any(|word| word == "--alone");
    for (name, map) in cmm_benches::maps(&names) {
        compare(name, &map, with_peers && name != "large-city");
    }
}
