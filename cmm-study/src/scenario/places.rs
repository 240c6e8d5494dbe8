//! Puts a scenario's places on its map. One that is inside a building moves to the nearest ground.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use cmm_levels::internal::quote;
use cmm_map::{CorridorMap, Location, Position};
use cmm_query::internal::{check_way, nearest_fit};
use glam::DVec2;
use serde_spanned::Spanned;

use super::Source;
use super::file::File;
use super::values::Place;
use crate::error::StudyError;
use crate::journeys::facilities::{Exit, FLOWS};
use crate::shape::{Region, Shape};

/// A scenario while it is checked against its map.
pub struct Places<'a> {
    pub source: &'a Source,
    pub file: &'a File,
    pub map: &'a CorridorMap,
    pub notes: Vec<String>,
    pub exits: Vec<Exit>,
    exit_indices: BTreeMap<String, usize>,
    /// The exits that have no name, as they were written.
    unnamed_exits: Vec<(Shape, usize)>,
    /// On the largest piece of ground.
    mainland: OnceCell<Option<Location>>,
}

impl<'a> Places<'a> {
    pub fn new(source: &'a Source, file: &'a File, map: &'a CorridorMap) -> Self {
        let (exit_indices, unnamed_exits, mainland) = Default::default();
        Self { source, file, map, notes: Vec::new(), exits: Vec::new(), exit_indices, unnamed_exits, mainland }
    }

    /// If not, edits add ground, and the map tells nothing about a place that is off it.
    pub fn has_all_its_ground(&self) -> bool {
        self.file.edit.iter().all(|edit| edit.get_ref().ground.is_none())
    }

    /// As the scenario would write it.
    pub fn show(&self, place: Position) -> String {
        let plan = match self.source.projection.map(|projection| projection.to_lonlat(*place)) {
            Some(DVec2 { x, y }) => format!("{x:.6}, {y:.6}"),
            None => format!("{:.2}, {:.2}", place.x, place.y),
        };
        plan + &place.height().map(|height| format!(", {height:.2}")).unwrap_or_default()
    }

    /// A place from which a moved one must be reachable, so that it does not land in a closed courtyard. That is the
    /// largest piece of ground, unless the `others` of its journey are all elsewhere.
    fn anchor(&self, others: &[Shape], radius: f64) -> Option<Location> {
        let mainland = self.mainland(radius)?;
        let samples = || others.iter().flat_map(|other| other.samples(self.map, radius));
        let is_in_use = samples().any(|place| self.is_on_mainland(&place, radius));
        Some(samples().next().filter(|_| !is_in_use).unwrap_or(mainland))
    }

    /// There is none on a map with links, which may join any pieces.
    fn mainland(&self, radius: f64) -> Option<Location> {
        let largest = || self.map.locate(self.map.islands(radius).first()?.point);
        self.mainland.get_or_init(largest).filter(|_| self.map.links().is_empty())
    }

    pub fn is_on_mainland(&self, place: &Location, radius: f64) -> bool {
        self.mainland(radius).is_some_and(|mainland| check_way(self.map, place, &mainland, radius).is_ok())
    }

    /// Moves a shape that has no room for a body to the nearest ground, and says so.
    pub fn settle(&self, shape: Shape, radii: [f64; 2], others: &[Shape]) -> Result<(Shape, Option<String>), String> {
        if !self.has_all_its_ground() || shape.samples(self.map, radii[0]).next().is_some() {
            return Ok((shape, None));
        }
        self.move_near(&shape, radii[1], self.anchor(others, radii[1]).as_ref(), "has no room for a body")
    }

    /// To the nearest ground that is joined to `anchor`.
    pub fn move_near(
        &self,
        shape: &Shape,
        radius: f64,
        anchor: Option<&Location>,
        fault: &str,
    ) -> Result<(Shape, Option<String>), String> {
        let (from, [min, max]) = (shape.centre(), self.map.bounds());
        if from.clamp(min, max) != *from {
            let [min, max] = [min, max].map(|corner| self.show(corner.into()));
            let hint = match (self.map.projection(), self.source.projection) {
                (Some(_), None) => "; for longitude and latitude, set `lonlat = true`",
                _ => "",
            };
            return Err(format!("{} is outside the level, which runs from {min} to {max}{hint}", self.show(from)));
        }
        let to = nearest_fit(self.map, from, 1.01 * radius, f64::INFINITY, anchor).map(|to| self.map.position_of(&to));
        let to = to.filter(|&to| from.rise_to(to) <= CorridorMap::HEIGHT_TOLERANCE);
        let to = to.ok_or_else(|| format!("{} {fault}, and no ground on its floor will do", self.show(from)))?;
        let moved = match shape {
            Shape::Point(_) => Shape::Point(to),
            Shape::Area(Region { ring, .. }) => {
                Shape::Area(Region { ring: ring.iter().map(|&at| at + *to - *from).collect(), height: to.height() })
            }
        };
        let note =
            format!("{} {fault}; it was moved {:.1} m, to {}", self.show(from), from.distance(*to), self.show(to));
        Ok((moved, Some(note)))
    }

    /// Settles a shape that is written in `value`.
    pub fn settle_at<T>(
        &mut self,
        value: &Spanned<T>,
        shape: Shape,
        radii: [f64; 2],
        others: &[Shape],
    ) -> Result<Shape, StudyError> {
        let (shape, note) = self.settle(shape, radii, others).map_err(|cause| self.source.at(value, cause))?;
        self.notes.extend(note.map(|note| self.source.at(value, note).to_string()));
        Ok(shape)
    }

    pub fn on_ground(
        &mut self,
        place: &Spanned<Place>,
        radii: [f64; 2],
        others: &[Shape],
    ) -> Result<Shape, StudyError> {
        self.settle_at(place, self.shape(place)?, radii, others)
    }

    /// A name may be that of an exit.
    pub fn shape(&self, place: &Spanned<Place>) -> Result<Shape, StudyError> {
        let of_exit = match place.get_ref() {
            Place::Named(name) => self.file.exit.iter().find(|exit| exit.name.get_ref() == name),
            _ => None,
        };
        self.source.shape(self.file, of_exit.and_then(|exit| exit.area.as_ref()).unwrap_or(place))
    }

    /// The ground within sight of a point, and within a distance.
    pub fn around(&self, centre: Position, distance: f64) -> Shape {
        const RAYS: u32 = 16;
        let corners = (0..RAYS).map(|ray| {
            let (sin, cos) = libm::sincos(std::f64::consts::TAU * f64::from(ray) / f64::from(RAYS));
            let at = |along: f64| Position::new(*centre + DVec2::new(cos, sin) * along, centre.height());
            let mut along = 0.0;
            while let Some(free) = self.map.locate(at(along)).map(|place| place.clearance()).filter(|&free| free > 0.02)
                && along < distance
            {
                along += free;
            }
            at(along.min(distance))
        });
        Some(Shape::area(corners)).filter(Shape::is_sound).unwrap_or(Shape::Point(centre))
    }

    pub fn exit_named(&self, name: &str) -> Option<usize> {
        self.exit_indices.get(name).copied()
    }

    pub fn add_exit(&mut self, name: String, place: Shape) -> Result<usize, StudyError> {
        let entry = self.file.exit.iter().find(|exit| *exit.name.get_ref() == name);
        let flow = entry.and_then(|exit| exit.flow.as_ref()).map(|flow| self.source.within("flow", flow, FLOWS));
        self.exit_indices.insert(name.clone(), self.exits.len());
        self.exits.push(Exit { flow: flow.transpose()?, name, place });
        Ok(self.exits.len() - 1)
    }

    /// The index of the exit at a place. Those without a name are called `exit 1`, `exit 2` and so on.
    pub fn exit(&mut self, place: &Spanned<Place>, radii: [f64; 2], others: &[Shape]) -> Result<usize, StudyError> {
        let written = self.shape(place)?;
        let known = match place.get_ref() {
            Place::Named(name) => self.exit_named(name),
            _ => self.unnamed_exits.iter().find(|exit| exit.0 == written).map(|exit| exit.1),
        };
        if let Some(index) = known {
            return Ok(index);
        }
        let shape = self.on_ground(place, radii, others)?;
        if let Place::Named(name) = place.get_ref() {
            return self.add_exit(name.clone(), shape);
        }
        self.unnamed_exits.push((written, self.exits.len()));
        let is_taken = |name: &String| {
            self.exit_indices.contains_key(name)
                || self.file.places.contains_key(name)
                || self.file.exit.iter().any(|exit| exit.name.get_ref() == name)
        };
        let name = (self.unnamed_exits.len()..).map(|number| format!("exit {number}")).find(|name| !is_taken(name));
        self.add_exit(name.unwrap_or_default(), shape)
    }

    /// Adds those that no population names. A program may still send people there.
    pub fn add_other_exits(&mut self) -> Result<(), StudyError> {
        const USUAL_RADIUS: f64 = 0.2;
        self.source.distinct("exits", self.file.exit.iter().map(|exit| &exit.name))?;
        for name in self.file.exit.iter().map(|exit| &exit.name) {
            if self.exit_named(name.get_ref()).is_none() {
                self.exit(&Spanned::new(name.span(), Place::Named(name.get_ref().clone())), [USUAL_RADIUS; 2], &[])?;
                let cause = format!("no population leaves by the exit {}", quote(name.get_ref()));
                self.notes.push(self.source.at(name, cause).to_string());
            }
        }
        Ok(())
    }
}
