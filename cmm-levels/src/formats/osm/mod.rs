//! OpenStreetMap extracts. Buildings are the obstacles, unless a filter picks other features.

mod extract;
mod messages;
mod pbf;

use std::collections::BTreeMap;

use cmm_build::{FillRule, Role};

use super::Source;
use crate::drawing::{Drawing, Fill, Ring};
use crate::error::LevelError;
use crate::options::is_yes;
use crate::text::counted;
use extract::{Extract, Tags};

/// What a way's or relation's tags make of it.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Skip,
    /// An area, if it closes.
    Area,
    /// A line, even if it closes, as a fence does.
    Line,
}

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let options = source.options;
    let judge = |tags: &Tags| {
        let value = |key: &str| tags.iter().find(|tag| tag.0 == key).map(|tag| tag.1);
        let is_building = value("building").is_some_and(is_yes);
        // One can walk under a roof and over a cellar.
        let stands_on_the_ground = value("building") != Some("roof")
            && value("location") != Some("underground")
            && value("building:min_level").is_none_or(|level| level == "0");
        if !options.keeps(value) || !(options.picks_features() || is_building && stands_on_the_ground) {
            Verdict::Skip
        } else if value("barrier").is_some() && !is_building && value("area") != Some("yes") {
            Verdict::Line
        } else {
            Verdict::Area
        }
    };
    let is_pbf = source.bytes.starts_with(&[0, 0]);
    let extract =
        if is_pbf { Extract::from_pbf(source.bytes, &judge) } else { Extract::from_xml(&source.text(), &judge) }?;

    let mut drawing = Drawing::default();
    drawing.lonlat = Some(true);
    drawing.usual_role =
        Some((Role::Obstacle, if options.picks_features() { "as is usual" } else { "being buildings" }));
    let mut cut_off = 0;
    for way in extract.ways.iter().filter(|way| way.verdict != Verdict::Skip) {
        let is_closed = way.nodes.first() == way.nodes.last();
        match extract.line(&way.nodes) {
            Some(ring) if is_closed && way.verdict == Verdict::Area => drawing.add_area(None, ring)?,
            Some(line) => drawing.add_wall(line)?,
            None => cut_off += 1,
        }
    }
    for members in &extract.multipolygons {
        match rings_of(&extract, members) {
            Some(rings) => drawing.add_area(None, Fill { rule: FillRule::EvenOdd, rings })?,
            None => cut_off += 1,
        }
    }
    if cut_off > 0 {
        drawing.notes.push(format!("{} that the extract cuts off left out", counted(cut_off, "feature")));
    }
    if drawing.lines().next().is_none() {
        let wanted = if options.filter.is_empty() { "building" } else { "feature that the filter keeps" };
        return Err(LevelError::new(format!("the extract has no whole {wanted}; choose features with --where")));
    }
    Ok(drawing)
}

/// Joins a multipolygon's ways end to end, if they are all there and close.
fn rings_of(extract: &Extract, members: &[i64]) -> Option<Vec<Ring>> {
    let mut ways: Vec<Option<&[i64]>> = members.iter().map(|&id| extract.way(id).map(Some)).collect::<Option<_>>()?;
    let mut ending_at: BTreeMap<i64, Vec<usize>> = BTreeMap::new();
    for (index, way) in ways.iter().flatten().enumerate() {
        for &end in [way.first()?, way.last()?] {
            ending_at.entry(end).or_default().push(index);
        }
    }
    let mut rings = Vec::new();
    for first in 0..ways.len() {
        let Some(mut ring) = ways[first].take().map(<[i64]>::to_vec) else { continue };
        while let Some(end) = ring.last().copied().filter(|&end| end != ring[0]) {
            let candidates = ending_at.get_mut(&end)?;
            let next = std::iter::from_fn(|| candidates.pop()).find_map(|index| ways[index].take())?;
            if next[0] == end { ring.extend(&next[1..]) } else { ring.extend(next.iter().rev().skip(1)) }
        }
        rings.push(extract.line(&ring)?);
    }
    Some(rings)
}
