//! Random paths, lanes, short cuts and a turning limit, all through one corridor.

use cmm_query::{Planner, Variation};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let map = cmm_build::bake(&cmm_levels::generate::village(100.0, 1)?.level())?;
    let mut planner = Planner::new(&map);
    let corridor = planner.corridor([1.0, 1.0], [99.0, 99.0], 0.4)?;
    for (name, variation) in [
        ("plain", Variation::NONE),
        ("random", Variation::perlin(7)),
        ("keeping right", Variation::NONE.lane(-0.6)),
        ("cutting corners", Variation::NONE.shortcut(1.0)),
        ("a cart", Variation::NONE.turn_radius(3.0).heading([1.0, 0.0])),
    ] {
        let path = corridor.smooth_path(&variation);
        println!("{name}: {:.2} long, and at {:.1} after 50", path.length(), path.point_at(50.0));
    }
    Ok(())
}
