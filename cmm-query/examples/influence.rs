//! Influence maps that weigh a route, push a path and pick a place.

use cmm_query::{Falloff, InfluenceLayer, InfluenceMap, Planner, Query, Refresh, Source, Variation};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let map = cmm_build::bake(&cmm_levels::generate::village(100.0, 1)?.level())?;
    let mut planner = Planner::new(&map);
    let (start, goal) = ([1.0, 1.0], [99.0, 99.0]);
    let food =
        InfluenceMap::new(&planner, 0.5, &[Source::new([20.0, 2.0], 1.0, 30.0).falloff(Falloff::Exponential(8.0))])?;
    let mut wolves = InfluenceLayer::new(&planner, 0.5, &[], Refresh::Lazy)?;
    wolves.set_sources(&[Source::new([50.0, 50.0], -1.0, 25.0)])?;
    let mood = InfluenceMap::weighted_sum(&[(&food, 0.2), (wolves.map(), 5.0)])?;

    println!("heedless: {:.1}", planner.path(start, goal, 0.4)?.length());
    println!("wary: {:.1}", planner.path(start, goal, Query::new(0.4).influence(&mood, 1.0))?.length());
    let pushed = planner
        .corridor(start, goal, 0.4)?
        .smooth_path_with(&Variation::NONE, |step| mood.gradient(step.position) * 5.0);
    println!("pushed: {:.1}", pushed.length());
    println!("best within 25: {:?}", mood.best_near(&mut planner, start, 25.0, 0.4)?);
    Ok(())
}
