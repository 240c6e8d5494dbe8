//! OpenStreetMap extracts.

mod extract;
mod messages;
mod pbf;
mod text;

use std::collections::BTreeMap;

use cmm_build::Role;

use super::Source;
use crate::drawing::{Drawing, Ring};
use crate::error::LevelError;
use crate::streets::{self, Geometry};
use crate::text::counted;
use extract::{Extract, Member, Place, degrees};

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let (options, mut extract) = (source.options, Extract::new(source.options));
    if source.bytes.starts_with(&[0, 0]) {
        pbf::read(source.bytes, &mut extract)?;
    } else {
        let text = crate::xml::decode(source.bytes);
        if text.trim_start().starts_with('{') {
            text::read_json(&text, &mut extract)
        } else {
            text::read_xml(&text, &mut extract)
        }?;
    }
    extract.sort();

    let (mut drawing, mut cut_off) = (Drawing::default(), 0);
    drawing.lonlat = Some(true);
    drawing.usual_role =
        Some((Role::Obstacle, if options.picks_features() { "as is usual" } else { "being buildings" }));
    let verdicts = extract.ways.iter().map(|way| way.2).chain(extract.multipolygons.iter().map(|polygon| polygon.1));
    verdicts.for_each(|verdict| streets::count(&mut drawing, verdict));
    for (_, nodes, verdict) in extract.ways.iter().filter(|way| way.2.needs_geometry()) {
        let places = Vec::from_iter(nodes.iter().map(|&node| extract.place(node)));
        // What is left of a line is still of use.
        if places.contains(&None) && !verdict.is_line {
            cut_off += 1;
            continue;
        }
        for run in places.split(Option::is_none).filter(|run| run.len() > 1) {
            let line = degrees(&Vec::from_iter(run.iter().flatten().copied()));
            streets::add(&mut drawing, *verdict, None, Geometry::Line(line))?;
        }
    }
    for (members, verdict) in extract.multipolygons.iter().filter(|polygon| polygon.1.needs_geometry()) {
        match rings_of(&extract, members) {
            Some(rings) => streets::add(&mut drawing, *verdict, None, Geometry::Rings(rings))?,
            None => cut_off += 1,
        }
    }
    extract.gates.iter().for_each(|&(place, width)| drawing.streets.add_gate(degrees(&[place])[0], width));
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
fn rings_of(extract: &Extract, members: &[Member]) -> Option<Vec<Ring>> {
    let mut ways: Vec<Option<Vec<Place>>> =
        members.iter().map(|member| extract.places(member).map(Some)).collect::<Option<_>>()?;
    ways.sort_unstable();
    ways.dedup();
    let mut ending_at: BTreeMap<Place, Vec<usize>> = BTreeMap::new();
    for (index, way) in ways.iter().flatten().enumerate() {
        for &end in [way.first()?, way.last()?] {
            ending_at.entry(end).or_default().push(index);
        }
    }
    let mut rings = Vec::new();
    for first in 0..ways.len() {
        let Some(mut ring) = ways[first].take() else { continue };
        while let Some(end) = ring.last().copied().filter(|&end| end != ring[0]) {
            let candidates = ending_at.get_mut(&end)?;
            let next = std::iter::from_fn(|| candidates.pop()).find_map(|index| ways[index].take())?;
            if next[0] == end { ring.extend(&next[1..]) } else { ring.extend(next.iter().rev().skip(1)) }
        }
        rings.push(degrees(&ring));
    }
    Some(rings)
}
