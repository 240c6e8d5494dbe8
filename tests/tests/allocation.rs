//! Warm calls allocate nothing. This is a program of its own, because it replaces the allocator.

use cmm_crowd::{Agent, Crowd, CrowdOptions};
use cmm_query::{Planner, Query, Route, Scope, Variation};

#[test]
fn a_warm_query_allocates_nothing() {
    let mut level = cmm_levels::generate::city(300.0, 1).unwrap().level();
    level.add_area(cmm_build::TaggedArea::new("mud", [[50.0, 50.0], [200.0, 60.0], [100.0, 200.0]]));
    let map = cmm_build::bake(&level).unwrap();
    let mut planner = Planner::new(&map);
    let points: Vec<_> =
        (0..40).map(|seed| planner.random_point(0.5, Scope::ANYWHERE, seed).unwrap().unwrap()).collect();
    let queries = [
        Query::new(0.5),
        Query::new(0.2).route(Route::Optimal).clearance(0.5),
        Query::new(0.5).cost(map.tag("mud").unwrap(), 3.0),
    ];
    let mut round = || {
        for (trip, query) in points.windows(2).zip(queries.iter().cycle()) {
            std::hint::black_box(planner.path(trip[0], trip[1], query).unwrap());
            std::hint::black_box(planner.smooth_path(trip[0], trip[1], query, &Variation::perlin(1)).unwrap());
        }
    };
    let [cold, warm] = [(); 2].map(|()| allocation_counter::measure(&mut round).count_total);
    assert!(cold > 0 && warm == 0, "{cold} allocations, and then {warm}");
}

#[test]
fn a_steady_step_allocates_nothing() {
    let map = cmm_build::bake(&cmm_levels::generate::city(200.0, 1).unwrap().level()).unwrap();
    let mut options = CrowdOptions::default();
    options.threads = 1;
    let mut crowd = Crowd::new(&map, options).unwrap();
    for place in crowd.free_places(2000, 0.25).unwrap() {
        crowd.add(Agent::at(place).roam()).unwrap();
    }
    let mut arrivals = 0;
    let mut walk = |steps: u32| {
        for _ in 0..steps {
            crowd.step(0.1).unwrap();
            arrivals += crowd.events().len();
        }
    };
    let [cold, warm] = [2400, 300].map(|steps| allocation_counter::measure(|| walk(steps)).count_total);
    assert!(cold > 0 && warm == 0 && arrivals > 2000, "{cold} allocations, and then {warm}");
}
