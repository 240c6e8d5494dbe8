//! A corridor and its paths between two clicks, as the page draws them.

use cmm_crowd::Crowd;
use cmm_map::{AxisPoint, CorridorMap, Door, Position};
use cmm_query::{Endpoint, Path, Planner, Query, QueryError, Variation};
use cmm_study::internal::first_closed_door;
use glam::DVec2;
use serde_json::{Value, json};

use super::scenery::in_space;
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

/// The narrowest place on a way, as a line from wall to wall with a label.
fn narrowest_gap(planner: &mut Planner, [from, to]: [Position; 2], query: &Query) -> Option<Value> {
    let corridor = planner.corridor(from, to, query).ok()?;
    let narrowest = corridor.backbone().into_iter().min_by(|a, b| a.clearance.total_cmp(&b.clearance))?;
    let path = corridor.shortest_path();
    let distance = |at: &Position| at.distance_squared(narrowest.point);
    let height = path.positions().min_by(|a, b| distance(a).total_cmp(&distance(b)))?.height();
    let points = [narrowest.left, narrowest.right].map(|point| in_space(Position::new(point, height)));
    Some(json!({"name": format!("only {:.2} m wide", 2.0 * narrowest.clearance), "points": points}))
}

/// The first closed door on the way that there would be if all were open.
fn door_in_the_way<'a>(planner: &mut Planner, crowd: &'a Crowd, ends: [Position; 2], query: Query) -> Option<&'a Door> {
    let map = crowd.map();
    let all_open =
        map.doors().iter().filter_map(|door| map.door(&door.name)).fold(query, |query, id| query.door(id, true));
    let way = Vec::from_iter(planner.path(ends[0], ends[1], all_open).ok()?.positions());
    first_closed_door(map, crowd.open_doors(), &way).map(|found| found.0)
}

/// An end moves by at most the radius, so that the character still covers the click.
pub fn plan(planner: &mut Planner, crowd: &Crowd, [from, to]: [Position; 2], radius: f64) -> Value {
    let (map, mut query) = (crowd.map(), Query::new(radius).snap(radius));
    for (door, &is_open) in map.doors().iter().zip(crowd.open_doors()) {
        query = map.door(&door.name).into_iter().fold(query, |query, id| query.door(id, is_open));
    }
    let (corridor, time) = timed(|| planner.corridor(from, to, &query));
    let clicks = [from, to].map(in_space);
    let corridor = match corridor {
        Ok(corridor) => corridor,
        Err(error @ QueryError::TooWide { widest, .. }) => {
            let gap = narrowest_gap(planner, [from, to], &query.radius(widest));
            return json!({"clicks": clicks, "reason": reason(error, radius), "gap": gap});
        }
        Err(error) => {
            let door = door_in_the_way(planner, crowd, [from, to], query);
            let reason =
                door.map_or_else(|| reason(error, radius), |door| format!("the door “{}” is closed", door.name));
            return json!({"clicks": clicks, "reason": reason});
        }
    };
    let (shortest, backbone) = (corridor.shortest_path(), corridor.backbone());
    let points = |path: Path| Vec::from_iter(path.positions().map(in_space));
    json!({
        "clicks": clicks, "length": shortest.length(), "micros": time.as_micros() as u64,
        "moved": [shortest.moved(Endpoint::Start), shortest.moved(Endpoint::Goal)],
        "narrowest": backbone.iter().map(|at| at.clearance).fold(f64::MAX, f64::min),
        "discs": Vec::from_iter(backbone.iter().map(|at| at.point.extend(at.clearance))), "triangles": triangles(map, &backbone),
        "shortest": points(shortest), "smooth": points(corridor.smooth_path(&Variation::NONE)),
        "varied": Vec::from_iter((0..VARIED_PATHS).map(|seed| points(corridor.smooth_path(&Variation::perlin(seed))))),
    })
}
