//! Street maps, whether they come as OpenStreetMap's files or as GeoJSON.

mod openings;
mod tags;

use cmm_build::{Role, TaggedArea};
use glam::DVec2;

use crate::bands::even_band;
use crate::drawing::{Drawing, Fill, Ring, bounds};
use crate::error::LevelError;
use crate::omissions::Omission;
use crate::text::counted;
use tags::{Meaning, Opening};
pub use tags::{Tags, Verdict};

const OFF_THE_GROUND: Omission =
    Omission { noun: "feature", why: "overhead or underground", remedy: "they do not block" };
const UNWANTED: Omission =
    Omission { noun: "barrier", why: "such as water, railways and fences", remedy: "--preset pedestrian" };

#[derive(Clone)]
pub enum Geometry {
    Line(Ring),
    /// A point is in it if it is inside an odd number of the rings.
    Rings(Vec<Ring>),
}

impl Geometry {
    fn lines_mut(&mut self) -> &mut [Ring] {
        match self {
            Self::Line(line) => std::slice::from_mut(line),
            Self::Rings(rings) => rings,
        }
    }

    fn rings(&self, width: f64) -> Vec<Ring> {
        match self {
            Self::Line(line) => even_band(line, width),
            Self::Rings(rings) => rings.clone(),
        }
    }
}

/// What has a width in metres, and so must wait until the drawing is projected.
#[derive(Default)]
pub struct Streets {
    barriers: Vec<(Ring, f64)>,
    grounds: Vec<(Geometry, &'static str, f64)>,
    openings: Vec<(Geometry, Opening)>,
    /// Each is a single point.
    gates: Vec<(Ring, f64)>,
    /// The indices of the areas that are buildings, in order.
    buildings: Vec<usize>,
    /// Rivers and railways run on far beyond the buildings.
    has_long_barriers: bool,
    /// What the ground is laid round, if not everything.
    pub town: Option<[DVec2; 2]>,
}

impl Streets {
    pub fn barrier_lines(&self) -> impl Iterator<Item = &Ring> + Clone {
        self.barriers.iter().map(|barrier| &barrier.0)
    }

    pub fn lines_mut(&mut self) -> impl Iterator<Item = &mut Ring> {
        let shapes = self
            .grounds
            .iter_mut()
            .map(|ground| &mut ground.0)
            .chain(self.openings.iter_mut().map(|opening| &mut opening.0));
        shapes
            .flat_map(Geometry::lines_mut)
            .chain(self.barriers.iter_mut().chain(&mut self.gates).map(|entry| &mut entry.0))
    }

    pub fn add_gate(&mut self, at: DVec2, width: f64) {
        self.gates.push((vec![at], width));
    }

    pub fn building_count(&self) -> usize {
        self.buildings.len()
    }
}

/// Notes a feature that could block and does not.
pub fn count(drawing: &mut Drawing, verdict: Verdict) {
    match verdict.meaning {
        Meaning::OffTheGround => drawing.omissions.add(OFF_THE_GROUND, "", 1),
        Meaning::Unwanted => drawing.omissions.add(UNWANTED, "", 1),
        _ => {}
    }
}

/// A line that closes is an area, unless the verdict is that it is a line.
pub fn add(
    drawing: &mut Drawing,
    verdict: Verdict,
    building_role: Option<Role>,
    geometry: Geometry,
) -> Result<(), LevelError> {
    let mut geometry = match geometry {
        Geometry::Line(line) if !verdict.is_line && line.len() > 3 && line.first() == line.last() => {
            Geometry::Rings(vec![line])
        }
        geometry => geometry,
    };
    drawing.admit(&*geometry.lines_mut())?;
    drawing.streets.has_long_barriers |= matches!(verdict.meaning, Meaning::Barrier { .. });
    drawing.streets.openings.extend(verdict.opening.map(|opening| (geometry.clone(), opening)));
    let even_odd = |rings| Fill { rule: cmm_build::FillRule::EvenOdd, rings };
    match (verdict.meaning, geometry) {
        (Meaning::Ground { tag, width }, geometry) => drawing.streets.grounds.push((geometry, tag, width)),
        (Meaning::Barrier { width }, Geometry::Line(line)) if width > 0.0 => {
            drawing.streets.barriers.push((line, width))
        }
        (Meaning::Building | Meaning::Picked | Meaning::Barrier { .. }, Geometry::Line(line)) => {
            drawing.walls.push(line)
        }
        (Meaning::Barrier { .. }, Geometry::Rings(rings)) => drawing.add_area(Some(Role::Obstacle), even_odd(rings))?,
        (Meaning::Picked, Geometry::Rings(rings)) => drawing.add_area(None, even_odd(rings))?,
        (Meaning::Building, Geometry::Rings(rings)) => {
            drawing.streets.buildings.push(drawing.areas.len());
            drawing.add_area(building_role, even_odd(rings))?;
        }
        _ => {}
    }
    Ok(())
}

/// Gives the lines their widths, and cuts the openings. The drawing must be in metres, and its areas have their roles.
pub fn lay_out(drawing: &mut Drawing) -> Result<(), LevelError> {
    let Streets { barriers, mut grounds, openings, gates, buildings, has_long_barriers, .. } =
        std::mem::take(&mut drawing.streets);
    if has_long_barriers {
        drawing.streets.town = bounds(buildings.iter().flat_map(|&index| drawing.areas[index].points()));
    }
    for (line, width) in barriers {
        drawing.add_area(
            Some(Role::Obstacle),
            Fill { rule: cmm_build::FillRule::NonZero, rings: even_band(&line, width) },
        )?;
    }
    // The later area counts, and a road through a park is a road.
    grounds.sort_by_key(|ground| ground.1);
    for (geometry, tag, width) in
        grounds.into_iter().filter(|ground| ground.2 > 0.0 || matches!(ground.0, Geometry::Rings(_)))
    {
        let mut area = TaggedArea::new(tag, Ring::new());
        area.rings = geometry.rings(width);
        drawing.tagged_areas.extend(area.rings.iter().all(|ring| ring.len() > 2).then_some(area));
    }
    let opened = openings::cut(drawing, &openings, &gates, &buildings)?;
    if opened > 0 {
        drawing
            .notes
            .push(format!("{} opened by passages, arcades, gates and bridges (--where)", counted(opened, "way")));
    }
    Ok(())
}
