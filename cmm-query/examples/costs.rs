//! Tagged areas, doors and an off-map link.

use cmm_query::{Planner, Query};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let map = cmm_build::bake(&cmm_levels::read_level(concat!(env!("CARGO_MANIFEST_DIR"), "/../data/keep.geojson"))?)?;
    let mut planner = Planner::new(&map);
    let (water, north) = map.tag("water").zip(map.door("north")).ok_or("the level has changed")?;
    let mud = map.tag("mud").ok_or("the level has changed")?;

    let mut knight = Query::new(0.4).cost(mud, 3.0).exclude(water);
    for is_open in [false, true] {
        knight.set_door(north, is_open);
        let path = planner.path([2.0, 15.0], [75.0, 15.0], &knight)?;
        println!("north door open: {is_open}; length {:.1}", path.length());
        for step in path.links() {
            println!("  {} from {:.1}", map.links()[step.link].tag, path.points()[step.point]);
        }
    }
    Ok(())
}
