//! Fast and optimal routes, clearance, alternatives, snapping and partial paths.

use cmm_query::{Endpoint, Planner, Query, Route};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let map = cmm_build::bake(&cmm_levels::generate::village(100.0, 1)?.level())?;
    let mut planner = Planner::new(&map);
    planner.prepare(0.4)?;
    let (start, goal, walker) = ([1.0, 1.0], [99.0, 99.0], Query::new(0.4));

    println!("fast: {:.2}", planner.path(start, goal, &walker)?.length());
    println!("optimal: {:.2}", planner.path(start, goal, walker.clone().route(Route::Optimal))?.length());
    println!(
        "a metre further from the walls: {:.2}",
        planner.path(start, goal, walker.clone().clearance(1.0))?.length()
    );
    for corridor in planner.alternatives(start, goal, &walker, 3)? {
        println!("one of three ways: {:.2}", corridor.shortest_path().length());
    }

    let path = planner.path([-1.0, 1.0], [150.0, 50.0], walker.snap(2.0).partial())?;
    println!("the start moved by {:.2}; partial: {}", path.moved(Endpoint::Start), path.is_partial());
    Ok(())
}
