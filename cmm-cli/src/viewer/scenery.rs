//! The map, a corridor and the heat map, as the page draws them.

use cmm_map::internal::HalfId;
use cmm_map::{CorridorMap, Layer, Position};
use cmm_query::{Path, Planner, Query, Variation};
use cmm_study::HeatMap;
use serde_json::{Value, json};

use crate::output::timed;
use crate::picture::Storey;

const VARIED_PATHS: u64 = 12;

fn layers(map: &CorridorMap, storey: &Storey) -> Vec<Value> {
    storey.outlines(map).iter().map(|layer| json!({"rings": layer.rings, "walls": layer.walls})).collect()
}

fn floors(map: &CorridorMap) -> Vec<Value> {
    let describe = |(layer, height): (&Layer, f64)| json!({"name": layer.name, "height": format!("{height:.2}"), "heights": layer.heights()});
    Storey::main_layers(map).into_iter().map(describe).collect()
}

pub fn level(map: &CorridorMap, storey: &Storey) -> Value {
    let (axis, summary) = (map.in_order().axis(), map.summary());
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
    let marks = map
        .doors()
        .iter()
        .map(|door| (&door.name, door.ends))
        .chain(map.links().iter().map(|link| (&link.tag, link.ends)));
    json!({
        "bounds": map.bounds(), "yDown": map.y_down(), "layers": layers(map, storey), "floors": floors(map),
        "axis": Vec::from_iter(pieces), "spokes": Vec::from_iter(spokes), "marks": Vec::from_iter(marks),
        "areas": Vec::from_iter(map.areas().iter().map(|area| (&area.tag, &area.rings))),
        "maxClearance": summary.max_clearance, "area": summary.walkable_area, "cells": summary.cells,
    })
}

pub fn heat(heat: &HeatMap) -> Value {
    heat.squares().map(|([min, max], density)| json!([min.x, min.y, max.x - min.x, density])).collect()
}

pub fn trip(planner: &mut Planner, [from, to]: [Position; 2], radius: f64) -> Value {
    let (corridor, time) = timed(|| planner.corridor(from, to, Query::new(radius).snap(2.0 * radius)));
    let corridor = match corridor {
        Ok(corridor) => corridor,
        Err(error) => return json!({"reason": error.to_string()}),
    };
    let (shortest, points) = (corridor.shortest_path(), |path: Path| path.points().to_vec());
    let backbone = corridor.backbone();
    json!({
        "length": shortest.length(), "micros": time.as_micros() as u64,
        "narrowest": backbone.iter().map(|at| at.clearance).fold(f64::MAX, f64::min),
        "discs": Vec::from_iter(backbone.iter().map(|at| at.point.extend(at.clearance))),
        "shortest": points(shortest), "smooth": points(corridor.smooth_path(&Variation::NONE)),
        "varied": Vec::from_iter((0..VARIED_PATHS).map(|seed| points(corridor.smooth_path(&Variation::perlin(seed))))),
    })
}
