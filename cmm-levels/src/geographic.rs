//! Recognises longitude and latitude, and projects them to metres.

use cmm_map::Projection;
use glam::DVec2;

use crate::drawing::{Drawing, bounds};
use crate::error::LevelError;
use crate::options::ReadOptions;
use crate::systems::System;

/// From the centre, in metres. Further out, lengths would be wrong by more than a thousandth.
const MAX_REACH: f64 = 280_000.0;

/// A difference of places, the short way round the Earth.
fn wrapped(offset: DVec2) -> DVec2 {
    offset.with_x(offset.x - (offset.x / 360.0).round() * 360.0)
}

fn are_in_range(drawing: &Drawing) -> bool {
    drawing.lines().flatten().all(|at| at.x.abs() <= 180.0 && at.y.abs() <= 90.0)
}

/// Planar levels start near the origin, or have features that would be kilometres long.
fn looks_geographic(drawing: &Drawing, [min, max]: [DVec2; 2]) -> bool {
    const LONGEST_EDGE: f64 = 0.02;
    let edges = drawing.lines().flat_map(|line| line.windows(2));
    are_in_range(drawing)
        && min.abs().max(max.abs()).max_element() > 1.0
        && ((max - min).max_element() < 0.5
            || edges.into_iter().all(|edge| wrapped(edge[1] - edge[0]).length() < LONGEST_EDGE))
}

pub fn project(drawing: &mut Drawing, options: &ReadOptions) -> Result<Option<Projection>, LevelError> {
    let points = drawing.lines().flatten();
    let Some(&first) = points.clone().next() else { return Ok(None) };
    let [min, max] = bounds(points.map(|&at| first + wrapped(at - first))).unwrap_or_default();
    let stated = drawing.system.map(|system| match system {
        System::Unknown => options.scale.is_none() && are_in_range(drawing),
        system => system == System::Geographic,
    });
    let guess = || options.scale.is_none() && looks_geographic(drawing, [min, max]);
    if !options.lonlat.or(stated).or(drawing.lonlat).unwrap_or_else(guess) {
        let doubt = drawing.system.and_then(|system| system.doubt_of_scale(first.y));
        drawing.notes.extend(doubt.filter(|_| options.scale.is_none()));
        return Ok(None);
    }
    if options.scale.is_some() {
        return Err(LevelError::new("longitude and latitude are projected to metres, so they take no scale"));
    }

    let out_of_range = |at: DVec2| {
        LevelError::new(format!(
            "{at} is not a longitude and latitude within the limit of {} km from the level's centre; \
             if the coordinates are planar, say --planar",
            MAX_REACH / 1000.0
        ))
    };
    let centre = (wrapped(min.midpoint(max)) * 1e4).round() / 1e4;
    let projection = Projection::centred_on(centre).ok_or_else(|| out_of_range(first))?;
    for point in drawing.points_mut() {
        *point = projection.to_map(*point).filter(|at| at.length() <= MAX_REACH).ok_or_else(|| out_of_range(*point))?;
    }
    drawing
        .notes
        .push(format!("longitude and latitude were projected to metres from {},{} (--planar)", centre.x, centre.y));
    Ok(Some(projection))
}
