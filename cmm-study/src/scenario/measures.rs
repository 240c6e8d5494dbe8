//! The lines, zones and periods of a scenario, checked.

use std::ops::Range;

use glam::DVec2;

use super::Source;
use super::file::{self, File};
use crate::error::StudyError;
use crate::shape::{Region, Shape};

pub struct Line {
    pub name: String,
    pub ends: [DVec2; 2],
    pub height: Option<f64>,
    /// Whether it counts those who come from its left, and those from its right.
    pub counts: [bool; 2],
    /// Forward is from its left to its right, unless it has a direction.
    pub is_forward_from_left: bool,
}

pub struct Zone {
    pub name: String,
    pub region: Region,
    pub period: Range<f64>,
}

pub fn line(source: &Source, own: &file::Line) -> Result<Line, StudyError> {
    let (name, ends) = (own.name.get_ref().clone(), source.line(&own.line)?);
    let Some(direction) = &own.direction else {
        return Ok(Line { name, ends, height: own.z, counts: [true; 2], is_forward_from_left: true });
    };
    let leftwards = (ends[1] - ends[0]).normalize().perp_dot(DVec2::from(*direction.get_ref()).normalize_or_zero());
    if leftwards.abs() < 1e-3 {
        return Err(source.at(direction, "`direction` must point across the line"));
    }
    let is_forward_from_left = leftwards < 0.0;
    Ok(Line { name, ends, height: own.z, counts: [is_forward_from_left, !is_forward_from_left], is_forward_from_left })
}

pub fn zone(source: &Source, file: &File, own: &file::Zone) -> Result<Zone, StudyError> {
    let Shape::Area(region) = source.shape(file, &own.area)? else {
        return Err(source.at(&own.area, "a zone needs an area, and this is a point"));
    };
    Ok(Zone { name: own.name.get_ref().clone(), region, period: source.period(&own.from, &own.until)? })
}

pub fn periods(source: &Source, file: &File) -> Result<Vec<(String, Range<f64>)>, StudyError> {
    const MOST: usize = 24;
    if let Some(surplus) = file.period.get(MOST) {
        return Err(source.at(&surplus.name, format!("a scenario has at most {MOST} periods")));
    }
    file.period.iter().map(|own| Ok((own.name.get_ref().clone(), source.period(&own.from, &own.until)?))).collect()
}
