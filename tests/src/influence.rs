//! Influence maps.

use cmm_map::DVec2;
use cmm_query::{Falloff, InfluenceLayer, InfluenceMap, Planner, Query, QueryError, Refresh, Source, Variation};

use crate::paths::distance_to;
use crate::scenes::map_of;

fn hall() -> Planner {
    Planner::new(&map_of("POLYGON ((0 0, 40 0, 40 20, 0 20)) LINESTRING (10 0, 10 10)"))
}

#[test]
fn influence_fades_with_the_distance_walked_round_walls() {
    let mut planner = hall();
    let source = Source::new([8.0, 4.0], 2.0, 20.0);
    let [linear, exponential] = [Falloff::Linear, Falloff::Exponential(5.0)]
        .map(|falloff| InfluenceMap::new(&planner, 0.25, &[source.falloff(falloff)]).unwrap());
    for point in [[3.0, 16.0], [10.05, 4.0], [9.95, 4.0], [18.0, 12.0]] {
        let distance = planner.path([8.0, 4.0], point, 0.0).unwrap().length();
        assert!((linear.value(point) - (2.0 - distance / 10.0)).abs() < 0.06, "{point:?}");
        assert!((exponential.value(point) / libm::exp2(1.0 - distance / 5.0) - 1.0).abs() < 0.08, "{point:?}");
    }
    assert_eq!([&linear, &exponential].map(|map| map.value([35.0, 5.0])), [0.0; 2]);
    assert!(linear.gradient([4.0, 4.0]).distance(DVec2::new(0.1, 0.0)) < 0.01);

    let [a, b] = [&linear, &exponential].map(|map| map.value([5.0, 9.0]));
    assert!(
        (InfluenceMap::weighted_sum(&[(&linear, 2.0), (&exponential, -1.0)]).unwrap().value([5.0, 9.0])
            - (2.0 * a - b))
            .abs()
            < 1e-5
    );
    assert!((InfluenceMap::product(&[&linear, &exponential]).unwrap().value([5.0, 9.0]) - a * b).abs() < 1e-3);
    assert_eq!(
        InfluenceMap::product(&[&linear, &InfluenceMap::new(&hall(), 0.25, &[]).unwrap()]).unwrap_err(),
        QueryError::OtherMap
    );
    assert_eq!(InfluenceMap::new(&planner, 0.0, &[]).unwrap_err(), QueryError::TooFine(0.0));
}

#[test]
fn influence_weighs_routes_pushes_paths_and_picks_places() {
    let (mut planner, danger) = (hall(), DVec2::new(26.0, 9.0));
    let map = InfluenceMap::new(&planner, 0.5, &[Source::new(danger, -1.0, 6.0)]).unwrap();
    let (start, goal) = ([14.0, 10.0], [38.0, 10.0]);
    assert!(distance_to(planner.path(start, goal, Query::new(0.3).influence(&map, 10.0)).unwrap(), danger) > 5.0);
    let pushed = planner
        .corridor(start, goal, 0.3)
        .unwrap()
        .smooth_path_with(&Variation::NONE, |step| map.gradient(step.position) * 30.0);
    assert!(distance_to(&pushed, danger) > 2.0, "{}", distance_to(&pushed, danger));

    // The prize behind the wall is near, but too far to walk to.
    let prizes =
        InfluenceMap::new(&planner, 0.5, &[Source::new([11.25, 2.25], 9.0, 3.0), Source::new([4.25, 2.25], 1.0, 3.0)])
            .unwrap();
    let mut best = |distance| prizes.best_near(&mut planner, [8.0, 2.0], distance, 0.3).unwrap().unwrap().to_array();
    assert_eq!([6.0, 20.0].map(&mut best), [[4.25, 2.25], [11.25, 2.25]]);
}

#[test]
fn a_layer_catches_up_when_its_policy_says() {
    for (policy, expected) in
        [(Refresh::Static, [false, false]), (Refresh::Every(1.0), [false, true]), (Refresh::Lazy, [true, true])]
    {
        let mut layer = InfluenceLayer::new(&hall(), 1.0, &[], policy).unwrap();
        layer.set_sources(&[Source::new([5.0, 5.0], 1.0, 4.0)]).unwrap();
        let is_fresh = [0.6, 0.6].map(|seconds| {
            layer.tick(seconds);
            layer.map().value([5.0, 5.0]) > 0.0
        });
        assert_eq!(is_fresh, expected, "{policy:?}");
    }
}
