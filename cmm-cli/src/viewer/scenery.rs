//! The map, its ground as triangles, and the heat map, as the page draws them.

use std::collections::BTreeMap;

use cmm_map::internal::HalfId;
use cmm_map::{CorridorMap, Layer, Position};
use cmm_query::internal::{nearest_fit, region_of};
use cmm_study::internal::height_of;
use cmm_study::{HeatMap, Scenario};
use glam::{DVec2, DVec3};
use serde_json::{Value, json};

use crate::picture::Storey;

pub fn in_space(place: Position) -> DVec3 {
    place.extend(place.height().unwrap_or(0.0))
}

/// The exits, lines and doors come in the order of their states in a frame.
fn marks(map: &CorridorMap, scenario: &Scenario) -> Value {
    let mark = |name: &str, points: &[DVec2], height: Option<f64>| {
        let lowest =
            || map.locate(points[0].midpoint(points[points.len() / 2])).and_then(|at| map.position_of(&at).height());
        let z = height.or_else(lowest).unwrap_or(0.0);
        json!({"name": name, "points": Vec::from_iter(points.iter().map(|point| point.extend(z)))})
    };
    let facilities = scenario.facilities();
    json!({
        "exits": Vec::from_iter(facilities.exits.iter().map(|exit| mark(&exit.name, exit.place.points(), exit.place.centre().height()))),
        "lines": Vec::from_iter(scenario.lines().map(|(name, ends, height)| mark(name, &ends, height))),
        "doors": Vec::from_iter(map.doors().iter().map(|door| mark(&door.name, &door.ends, height_of(map, &door.floor)))),
        "gates": Vec::from_iter(facilities.gates.iter().map(|gate| mark(&gate.name, &gate.line, gate.height))),
        "counters": Vec::from_iter(facilities.counters.iter().map(|own| mark(&own.name, &[*own.place], own.place.height()))),
        "links": Vec::from_iter(map.links().iter().map(|link| json!({"name": link.tag, "points": link.positions().map(in_space)}))),
    })
}

fn layers(map: &CorridorMap, storey: &Storey) -> Vec<Value> {
    storey.outlines(map).iter().map(|layer| json!({"rings": layer.rings, "walls": layer.walls})).collect()
}

fn floors(map: &CorridorMap) -> Vec<Value> {
    let describe = |(layer, height): (&Layer, f64)| json!({"name": layer.name, "height": format!("{height:.2}"), "heights": layer.heights()});
    Storey::main_layers(map).into_iter().map(describe).collect()
}

pub fn level(map: &CorridorMap, scenario: &Scenario, storey: &Storey) -> Value {
    let (axis, summary) = (map.in_order().axis(), map.summary());
    let heights = map.layers().iter().map(Layer::heights).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let lines = map.axis_lines();
    let pieces = lines
        .iter()
        .flat_map(|line| line.windows(2))
        .map(|pair| [pair[0], pair[1]].map(|at| at.point.extend(at.clearance)));
    let pieces = pieces.filter(|[a, b]| storey.shows_axis(map, a.midpoint(*b).truncate(), a.z.midpoint(b.z)));
    let halves = (0..axis.halves.len() as u32).map(HalfId).map(|half| (axis.origin(half), axis.half(half).foot));
    let spokes = halves
        .filter(|(node, _)| storey.shows_axis(map, node.point, node.clearance))
        .map(|(node, foot)| [node.point, foot]);
    json!({
        "bounds": map.bounds(), "heights": heights.unwrap_or_default(), "yDown": map.y_down(), "layers": layers(map, storey), "floors": floors(map),
        "axis": Vec::from_iter(pieces), "spokes": Vec::from_iter(spokes), "marks": marks(map, scenario),
        "areas": Vec::from_iter(map.areas().iter().map(|area| (&area.tag, &area.rings))),
        "maxClearance": summary.max_clearance, "area": summary.walkable_area, "cells": summary.cells,
    })
}

pub fn heat(heat: &HeatMap, storey: &Storey) -> Value {
    let squares = heat.squares_on(|layer| storey.shows_layer(layer));
    squares.map(|([min, max], density)| json!([min.x, min.y, max.x - min.x, density])).collect()
}

/// Where the centre of a character can be, with the island of each triangle, from the largest on. And the walls in space.
pub fn ground(map: &CorridorMap, storey: &Storey, radius: f64) -> Value {
    let (mesh, mut regions) = (cmm_build::nav_mesh(map, radius), Vec::new());
    let (mut corners, mut areas) = (Vec::new(), BTreeMap::<u32, f64>::new());
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|vertex| in_space(mesh.position(vertex)));
        let centre = (a + b + c) / 3.0;
        let centre = Position::new(centre.truncate(), (!mesh.heights.is_empty()).then_some(centre.z));
        let Some(place) = nearest_fit(map, centre, radius, radius + 0.1, None) else { continue };
        let region = region_of(map, place.half(), radius);
        *areas.entry(region).or_default() += (b - a).truncate().perp_dot((c - a).truncate()).abs() / 2.0;
        if storey.shows_layer(map.layer_of(&place)) {
            corners.extend([a, b, c]);
            regions.push(region);
        }
    }
    let mut by_size = Vec::from_iter(areas);
    by_size.sort_by(|a, b| b.1.total_cmp(&a.1));
    let ranks = BTreeMap::from_iter(by_size.iter().map(|island| island.0).zip(0_usize..));
    let walls = storey.outlines(map).into_iter().flat_map(|outline| {
        let height = move |point| map.floors().map_or(0.0, |floors| floors.ground(outline.layer as u32, point).0);
        outline.walls.into_iter().flatten().map(move |point| point.extend(height(point)))
    });
    json!({
        "corners": corners, "islands": Vec::from_iter(regions.iter().map(|region| ranks[region])),
        "areas": Vec::from_iter(by_size.iter().map(|island| island.1)), "walls": Vec::from_iter(walls),
    })
}
