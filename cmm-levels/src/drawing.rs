//! What every importer makes: figures in the file's own coordinates.

use cmm_build::{Door, FillRule, Level, ObstacleHeight, OffMapLink, Role, TaggedArea};
use glam::{DAffine2, DVec2};

use crate::error::LevelError;
use crate::floors::Floor;
use crate::omissions::Omissions;
use crate::options::ReadOptions;
use crate::smoothing;
use crate::streets::Streets;
use crate::systems::System;

pub type Ring = Vec<DVec2>;

#[derive(Clone)]
pub struct Fill {
    pub rule: FillRule,
    pub rings: Vec<Ring>,
}

impl From<Ring> for Fill {
    fn from(ring: Ring) -> Self {
        Self { rule: FillRule::NonZero, rings: vec![ring] }
    }
}

pub struct Area {
    pub fill: Fill,
    pub holes: Vec<Ring>,
    /// What was painted over it.
    pub erasures: Vec<Fill>,
    /// What the file says it is.
    pub role: Option<Role>,
}

impl Area {
    pub fn points(&self) -> impl Iterator<Item = DVec2> {
        self.fill.rings.iter().flatten().copied()
    }
}

#[derive(Default)]
pub struct Drawing {
    pub areas: Vec<Area>,
    pub walls: Vec<Ring>,
    pub tagged_areas: Vec<TaggedArea>,
    /// Each with its cost, if the file states one.
    pub links: Vec<(OffMapLink, Option<f64>)>,
    pub doors: Vec<Door>,
    pub heights: Vec<ObstacleHeight>,
    /// With these, there are no other areas or walls.
    pub floors: Vec<Floor>,
    /// A level that needs nothing more.
    pub finished: Option<Level>,
    /// The ground, if no area is walkable.
    pub page: Option<[DVec2; 2]>,
    /// What the format takes an area to be, and why.
    pub usual_role: Option<(Role, &'static str)>,
    /// Whether the coordinates are longitude and latitude. `None` leaves that to their values.
    pub lonlat: Option<bool>,
    pub y_down: bool,
    pub y_up: bool,
    /// Its floors are as a map has had them.
    pub has_seams: bool,
    pub streets: Streets,
    /// The coordinate system that the file states.
    pub system: Option<System>,
    pub notes: Vec<String>,
    pub omissions: Omissions,
    point_count: usize,
}

pub fn bounds(points: impl IntoIterator<Item = DVec2>) -> Option<[DVec2; 2]> {
    points.into_iter().map(|point| [point; 2]).reduce(|[min, max], [point, _]| [min.min(point), max.max(point)])
}

pub fn line_string(line: &[DVec2]) -> geo::LineString {
    line.iter().map(DVec2::to_array).collect()
}

pub fn rectangle([min, max]: [DVec2; 2]) -> Ring {
    vec![min, min.with_x(max.x), max, min.with_y(max.y)]
}

impl Drawing {
    pub fn planar(y_down: bool) -> Self {
        Self { lonlat: Some(false), y_down, ..Self::default() }
    }

    /// Counts points as they come, because a small file can repeat a figure without end.
    pub fn admit<'a>(&mut self, lines: impl IntoIterator<Item = &'a Ring>) -> Result<(), LevelError> {
        for line in lines {
            self.point_count += line.len().max(1);
            if let Some(bad) = line.iter().find(|point| !point.is_finite()) {
                return Err(LevelError::new(format!("the point {bad} is not finite")));
            }
        }
        if self.point_count > Level::MAX_POINTS {
            return Err(LevelError::new(format!("there are more than the limit of {} points", Level::MAX_POINTS)));
        }
        Ok(())
    }

    pub fn add_area(&mut self, role: Option<Role>, fill: impl Into<Fill>) -> Result<(), LevelError> {
        let fill = fill.into();
        self.admit(&fill.rings)?;
        self.areas.push(Area { fill, holes: Vec::new(), erasures: Vec::new(), role });
        Ok(())
    }

    /// The first ring, less the others.
    pub fn add_polygon(&mut self, role: Option<Role>, rings: Vec<Ring>) -> Result<(), LevelError> {
        self.admit(&rings)?;
        let mut rings = rings.into_iter().filter(|ring| !ring.is_empty());
        self.areas.extend(rings.next().map(|ring| Area {
            fill: ring.into(),
            holes: rings.collect(),
            erasures: Vec::new(),
            role,
        }));
        Ok(())
    }

    pub fn add_wall(&mut self, line: Ring) -> Result<(), LevelError> {
        self.admit([&line])?;
        self.walls.push(line);
        Ok(())
    }

    /// Adds the area inside rings that follow the lines of a grid, which `place` puts in the level.
    pub fn add_cells(
        &mut self,
        role: Role,
        mut rings: Vec<Vec<[i32; 2]>>,
        place: DAffine2,
        options: &ReadOptions,
    ) -> Result<(), LevelError> {
        if let Some(tolerance) = options.smooth {
            let cell = place.x_axis.length().max(place.y_axis.length()) * options.scale.unwrap_or(1.0);
            rings = smoothing::straighten(&rings, tolerance / cell);
        }
        let placed =
            |ring: Vec<[i32; 2]>| ring.iter().map(|at| place.transform_point2(at.map(f64::from).into())).collect();
        self.add_area(Some(role), Fill { rule: FillRule::NonZero, rings: rings.into_iter().map(placed).collect() })
    }

    pub fn lines(&self) -> impl Iterator<Item = &Ring> + Clone {
        let rings = self.areas.iter().flat_map(|area| area.fill.rings.iter().chain(&area.holes));
        rings.chain(&self.walls).chain(self.streets.barrier_lines()).chain(self.floors.iter().flat_map(Floor::lines))
    }

    pub fn points_mut(&mut self) -> impl Iterator<Item = &mut DVec2> {
        let rings = self.areas.iter_mut().flat_map(|Area { fill, holes, erasures, .. }| {
            fill.rings.iter_mut().chain(holes).chain(erasures.iter_mut().flat_map(|erasure| &mut erasure.rings))
        });
        let rings = rings.chain(&mut self.walls).chain(self.tagged_areas.iter_mut().flat_map(|area| &mut area.rings));
        let rings = rings.chain(self.heights.iter_mut().flat_map(|block| &mut block.rings));
        let ends =
            self.links.iter_mut().map(|link| &mut link.0.ends).chain(self.doors.iter_mut().map(|door| &mut door.ends));
        rings
            .chain(self.streets.lines_mut())
            .flatten()
            .chain(ends.chain(&mut self.page).flatten())
            .chain(self.floors.iter_mut().flat_map(Floor::points_mut))
    }
}
