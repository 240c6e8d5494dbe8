//! A corridor and its paths between two clicks, as the page draws them.

use cmm_crowd::Crowd;
use cmm_map::{AxisPoint, CorridorMap, Position};
use cmm_query::{Endpoint, Path, Planner, Query, QueryError, Variation};
use glam::DVec2;
use serde_json::{Value, json};

use crate::output::timed;

const VARIED_PATHS: u64 = 12;

fn reason(error: QueryError, radius: f64) -> String {
    match error {
        QueryError::Outside { end, .. } => format!("the {end} is not on walkable ground"),
        QueryError::TooNearWall { end, clearance, .. } => {
            format!("a radius of {radius} m does not fit at the {end}, which is {clearance:.2} m from a wall")
        }
        QueryError::TooWide { widest, .. } => format!("the widest way to the goal takes a radius of {widest:.2} m"),
        other => other.to_string(),
    }
}

/// The ground between each two points of the backbone and their walls. With the discs round those points, that is the
/// corridor. Each runs counter-clockwise, as the discs do, so that they all fill as one shape.
fn triangles(map: &CorridorMap, backbone: &[AxisPoint]) -> Vec<[DVec2; 3]> {
    let is_a_link = |pair: &&[AxisPoint]| {
        let is_at = |end: DVec2, at: &AxisPoint| end.distance(at.point) <= 2.0 * at.clearance;
        let joins =
            |[a, b]: [DVec2; 2]| is_at(a, &pair[0]) && is_at(b, &pair[1]) || is_at(b, &pair[0]) && is_at(a, &pair[1]);
        map.links().iter().any(|link| joins(link.ends))
    };
    let sides = backbone.windows(2).filter(|pair| !is_a_link(pair)).flat_map(|pair| {
        let [a, b] = [pair[0], pair[1]];
        [
            [a.point, b.point, b.left],
            [a.point, b.left, a.left],
            [a.point, b.point, b.right],
            [a.point, b.right, a.right],
        ]
    });
    sides.map(|[a, b, c]| if (b - a).perp_dot(c - a) >= 0.0 { [a, b, c] } else { [a, c, b] }).collect()
}

/// An end moves by at most the radius, so that the character still covers the click.
pub fn plan(planner: &mut Planner, crowd: &Crowd, [from, to]: [Position; 2], radius: f64) -> Value {
    let (map, mut query) = (crowd.map(), Query::new(radius).snap(radius));
    for (door, &is_open) in map.doors().iter().zip(crowd.open_doors()) {
        query = map.door(&door.name).into_iter().fold(query, |query, id| query.door(id, is_open));
    }
    let (corridor, time) = timed(|| planner.corridor(from, to, query));
    let clicks = [from, to].map(super::scenery::in_space);
    let corridor = match corridor {
        Ok(corridor) => corridor,
        Err(error) => return json!({"clicks": clicks, "reason": reason(error, radius)}),
    };
    let (shortest, backbone) = (corridor.shortest_path(), corridor.backbone());
    let points = |path: Path| Vec::from_iter(path.positions().map(super::scenery::in_space));
    json!({
        "clicks": clicks, "length": shortest.length(), "micros": time.as_micros() as u64,
        "moved": [shortest.moved(Endpoint::Start), shortest.moved(Endpoint::Goal)],
        "narrowest": backbone.iter().map(|at| at.clearance).fold(f64::MAX, f64::min),
        "discs": Vec::from_iter(backbone.iter().map(|at| at.point.extend(at.clearance))), "triangles": triangles(map, &backbone),
        "shortest": points(shortest), "smooth": points(corridor.smooth_path(&Variation::NONE)),
        "varied": Vec::from_iter((0..VARIED_PATHS).map(|seed| points(corridor.smooth_path(&Variation::perlin(seed))))),
    })
}
