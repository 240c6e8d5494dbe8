//! Many goals, many starts, a batch, and a search spread over frames.

use cmm_query::Planner;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let map = cmm_build::bake(&cmm_levels::generate::village(100.0, 1)?.level())?;
    let mut planner = Planner::new(&map);
    let (home, corners) = ([1.0, 40.0], [[1.0, 1.0], [99.0, 1.0], [99.0, 99.0]]);

    println!("corner {} is the nearest", planner.nearest(home, corners, 0.4)?.0);
    for corridor in planner.corridors_to(corners, home, 0.4)? {
        println!("home from a corner: {:.2}", corridor?.shortest_path().length());
    }
    for path in planner.paths(&corners.map(|corner| [home, corner]), 0.4) {
        println!("out to a corner: {:.2}", path?.length());
    }

    planner.begin(corners[0], corners[2], 0.4)?;
    while planner.resume(10)?.is_none() {
        println!("still searching; on with the frame");
    }
    Ok(())
}
