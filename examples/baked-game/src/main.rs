//! Plans a path on the map that build.rs baked into this program.

use cmm_map::CorridorMap;
use cmm_query::Planner;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let map = CorridorMap::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/level.cmm")))?;
    let path = Planner::new(&map).corridor([1.0, 1.0], [29.0, 19.0], 0.4)?.shortest_path();
    println!("the way across is {:.1} long", path.length());
    Ok(())
}
