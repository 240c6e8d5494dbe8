//! DXF drawings, seen from above. Closed figures are areas, and open ones are walls.

mod figures;
mod outlines;
mod records;
mod rooms;
mod sheet;
mod splines;

use std::collections::{BTreeMap, BTreeSet};

use cmm_build::Role;

use super::Source;
use crate::drawing::Drawing;
use crate::error::LevelError;
use crate::layers::Layers;
use crate::names::is_off_the_floor;
use crate::omissions::Omission;
use figures::Figure;
use records::unescaped;
use sheet::Sheet;

const OTHER_LAYER: Omission = Omission { noun: "figure", why: "on other layers", remedy: "--layer" };
const STRAY: Omission = Omission { noun: "open line", why: "on the ground's layer", remedy: "close them, or --layer" };
const CLIP: Omission = Omission { noun: "clipping outline", why: "of blocks", remedy: "all of such a block counts" };
const PATTERN: Omission = Omission { noun: "patterned area", why: "on layers", remedy: "--layer" };

/// For a value of `$INSUNITS`: its name, and its length in metres.
fn unit(code: usize) -> Option<(&'static str, f64)> {
    match code {
        1 => Some(("inch", 0.0254)),
        2 => Some(("foot", 0.3048)),
        3 => Some(("mile", 1609.344)),
        4 => Some(("millimetre", 0.001)),
        5 => Some(("centimetre", 0.01)),
        7 => Some(("kilometre", 1000.0)),
        10 => Some(("yard", 0.9144)),
        14 => Some(("decimetre", 0.1)),
        21 => Some(("US survey foot", 0.304_800_61)),
        _ => None,
    }
}

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let text = records::text_of(source.bytes);
    let records = records::records(&text)?;
    let (sheet, mut drawing) = (Sheet::new(&records, source.options)?, Drawing::planar(false));
    if let Some((name, metres)) = sheet::unit_code(&records).and_then(unit).filter(|_| source.options.scale.is_none()) {
        drawing.notes.push(format!("the drawing says that its unit is the {name}; --scale {metres} gives metres"));
    }

    let names = BTreeMap::from_iter(sheet.layers().map(|layer| (layer, unescaped(layer))));
    let shown = BTreeSet::from_iter(sheet.figures.iter().map(|entry| &*names[entry.0]));
    let all = Vec::from_iter(names.values().map(|name| &**name));
    let layers = Layers::choose(&Vec::from_iter(shown), &all, source.options, &mut drawing.notes)?;
    // If no layer is chosen, all count but those that are known to hold no walls.
    let roles = BTreeMap::from_iter(names.iter().filter_map(|(&layer, name)| {
        let role = layers.role(name);
        (role.is_some() || !layers.any_chosen() && !is_off_the_floor(name)).then_some((layer, role))
    }));
    drawing.omissions = sheet.omissions;
    drawing.omissions.add(CLIP, "", text.lines().filter(|line| line.trim() == "SPATIAL_FILTER").count());
    let (mut wall_rings, mut ground_lines) = (Vec::new(), Vec::new());
    for (layer, figure) in sheet.figures {
        let Some(&role) = roles.get(layer) else {
            drawing.omissions.add(OTHER_LAYER, &names[layer], 1);
            continue;
        };
        match (role, figure) {
            (Some(Role::Walkable), Figure::Open(line)) => ground_lines.push(line),
            (_, Figure::Open(line)) => drawing.add_wall(line)?,
            (Some(Role::Obstacle), Figure::Closed(ring)) => wall_rings.push(ring),
            (_, Figure::Closed(ring)) | (Some(Role::Walkable), Figure::Solid(_, Some(ring))) => {
                drawing.add_area(role, ring)?
            }
            (None, Figure::Patterned(_)) => drawing.omissions.add(PATTERN, &names[layer], 1),
            (_, Figure::Solid(fill, _) | Figure::Patterned(fill)) => {
                drawing.add_area(role.or(Some(Role::Obstacle)), fill)?
            }
        }
    }
    let (outlines, strays) = outlines::joined(ground_lines);
    outlines.into_iter().try_for_each(|ring| drawing.add_area(Some(Role::Walkable), ring))?;
    if drawing.areas.iter().any(|area| area.role == Some(Role::Walkable)) {
        drawing.omissions.add(STRAY, "", strays.len());
    } else if !strays.is_empty() {
        drawing.notes.push("the lines on the ground's layer do not close, so they are walls".into());
        strays.into_iter().try_for_each(|line| drawing.add_wall(line))?;
    }
    rooms::add_wall_rings(&mut drawing, wall_rings)?;
    Ok(drawing)
}
