//! Clearance, casts, reachability, random points and choke points.

use cmm_query::{Planner, Scope};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let map = cmm_build::bake(&cmm_levels::generate::village(100.0, 1)?.level())?;
    let planner = Planner::new(&map);
    let (here, there) = ([1.0, 1.0], [99.0, 99.0]);

    println!("clearance: {:?}", map.locate(here).map(|place| place.clearance()));
    println!("nearest valid: {:?}", planner.nearest_valid([-5.0, 1.0], 0.4, 10.0)?.map(|place| place.point()));
    println!("ray: {:?}", planner.cast(here, there, 0.0)?);
    println!("slide: {}", planner.slide(here, [5.0, -5.0], 0.4)?);
    println!(
        "widest: {:?}; reachable: {}",
        planner.widest_radius(here, there)?,
        planner.is_reachable(here, there, 0.4)?
    );
    println!("random: {:?}", planner.random_point(0.4, Scope::ANYWHERE.within(here, 20.0).reachable_from(here), 7)?);
    println!("narrowest: {:?}", map.choke_points().first());
    Ok(())
}
