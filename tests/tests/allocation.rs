//! Warm calls allocate nothing. This is a program of its own, because it replaces the allocator.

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
            std::hint::black_box(planner.path(trip[0], trip[1], query).is_ok());
            std::hint::black_box(planner.smooth_path(trip[0], trip[1], query, &Variation::perlin(1)).is_ok());
        }
    };
    let [cold, warm] = [(); 2].map(|()| allocation_counter::measure(&mut round).count_total);
    assert!(cold > 0 && warm == 0, "{cold} allocations, and then {warm}");
}
