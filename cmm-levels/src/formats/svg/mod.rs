//! SVG floor plans, in the units of their view box. What is painted dark blocks the way.

mod clips;
mod doors;
mod expansion;
mod links;
mod paths;
mod shade;
mod style;
mod tree;

use std::collections::BTreeSet;

use cmm_build::{FillRule, Role};
use glam::DVec2;
use kurbo::{BezPath, Shape as _, StrokeOpts};
use rstar::primitives::{GeomWithData, Rectangle};

use super::Source;
use crate::drawing::{Drawing, Fill};
use crate::error::LevelError;
use crate::layers::Layers;
use crate::names::{is_off_the_floor, is_underfoot};
use crate::omissions::Omission;
use crate::roles::{BoxIndex, envelope};
use doors::Doors;
use links::Links;
use paths::{flatten, subpaths};
use shade::Shade;
use tree::{Shape, Tree};

/// These are shares of the page's longer side.
const FLATNESS: f64 = 1e-4;
const WIDEST_DOOR: f64 = 0.25;
/// Bounds of darkness. What is lighter than the first is paper. A fill that is lighter than the last is a floor's colour,
/// and on a layer of walls, one that is lighter than the second.
const WHITE: f64 = 0.02;
const PALE: f64 = 0.15;
const SOLID: f64 = 0.5;

const HIDDEN: Omission = Omission { noun: "hidden shape", why: "of the plan", remedy: "--layer" };
const OTHER_LAYER: Omission = Omission { noun: "dark shape", why: "on other layers", remedy: "--layer" };
const DOOR: Omission = Omission { noun: "door", why: "drawn as a leaf and its swing", remedy: "doors stand open" };

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let text = crate::xml::decode(source.bytes);
    expansion::check_entities(&text)?;
    let document = crate::xml::parse(&text, true)?;
    let links = Links::new(&document);
    expansion::check_uses(&document, &links)?;
    let Tree { shapes, page, omissions, .. } = Tree::new(&document, &links, source.options)?;

    let mut drawing = Drawing::planar(true);
    let names = |is_hidden| {
        let those = shapes.iter().filter(|shape| shape.is_hidden == is_hidden);
        Vec::from_iter(BTreeSet::from_iter(those.flat_map(|shape| shape.names.iter().copied())))
    };
    let layers = Layers::choose(&names(false), &names(true), source.options, &mut drawing.notes)?;
    let shown = || shapes.iter().filter(|shape| !shape.is_hidden);
    let far_corner = || {
        shown()
            .map(|shape| (shape.place * &shape.path).bounding_box())
            .fold(DVec2::ZERO, |far, own| far.max(DVec2::new(own.x1, own.y1)))
    };
    let page = page.unwrap_or_else(|| [DVec2::ZERO, far_corner()]);
    let side = (page[1] - page[0]).max_element();
    let strokes =
        shown().filter_map(|shape| Some((shape.place * &shape.path, shape.stroke.as_ref()?.1.width * scale_of(shape))));
    let doors = Doors::among(&Vec::from_iter(strokes), side * WIDEST_DOOR);
    (drawing.page, drawing.omissions) = (Some(page), omissions);
    drawing.omissions.add(DOOR, "", doors.len());

    let mut painter = Painter { drawing, tolerance: side * FLATNESS, doors, painted: BoxIndex::new() };
    shapes.iter().try_for_each(|shape| painter.paint(shape, &layers))?;
    let mut drawing = painter.drawing;
    if drawing.areas.is_empty() {
        let notes = String::from_iter(drawing.omissions.notes().map(|note| format!("; {note}")));
        return Err(LevelError::new(format!(
            "nothing is stroked or filled dark, so there are no walls; choose with --layer{notes}"
        )));
    }
    drawing.usual_role = Some((Role::Obstacle, "being filled dark"));
    Ok(drawing)
}

fn scale_of(shape: &Shape) -> f64 {
    shape.place.determinant().abs().sqrt()
}

struct Painter {
    drawing: Drawing,
    tolerance: f64,
    doors: Doors,
    /// The areas that block so far.
    painted: BoxIndex,
}

impl Painter {
    fn paint(&mut self, shape: &Shape, layers: &Layers) -> Result<(), LevelError> {
        // The nearest name that means anything decides, so a door in a layer of walls is a door.
        let is_symbol = |name: &str| !shape.is_asked_for && is_off_the_floor(name);
        let name = shape.names.iter().find(|name| layers.role(name).is_some() || is_symbol(name));
        let role = name.and_then(|name| layers.role(name));
        let is_floor = shape.names.iter().take_while(|&nearer| Some(nearer) != name).any(|name| is_underfoot(name));
        let name_in_notes = name.or(shape.names.last()).copied().unwrap_or_default();
        let is_dark = shape.fill.is_some_and(|fill| fill.darkness > SOLID)
            || shape.stroke.as_ref().is_some_and(|stroke| stroke.0.darkness >= WHITE);
        let may_block = role.is_some() || name.is_none() && !layers.has_walls;
        if shape.is_hidden {
            self.drawing.omissions.add(HIDDEN, name_in_notes, usize::from(is_dark || role.is_some()));
            return Ok(());
        } else if role == Some(Role::Walkable) {
            let inside = self.fill_of(&(shape.place * &shape.path), shape.rule, shape);
            return self.drawing.add_area(role, inside);
        } else if !may_block && is_dark {
            self.drawing.omissions.add(OTHER_LAYER, name_in_notes, 1);
        }
        // Layers that a flag names are read alone.
        if !may_block && layers.are_walls_named() {
            return Ok(());
        }

        let (path, fill_role) = (self.without_doors(shape), role.filter(|_| !is_floor));
        if shape.is_stroked_first {
            self.stroke(shape, &path, may_block)?;
            self.fill(shape, &path, may_block, fill_role)
        } else {
            self.fill(shape, &path, may_block, fill_role)?;
            self.stroke(shape, &path, may_block)
        }
    }

    fn fill(&mut self, shape: &Shape, path: &BezPath, may_block: bool, role: Option<Role>) -> Result<(), LevelError> {
        let Some(shade) = shape.fill else { return Ok(()) };
        let inside = self.fill_of(&(shape.place * path), shape.rule, shape);
        let is_pale_cover =
            || shade.is_opaque && (shade.darkness < WHITE || shade.darkness < PALE && !self.under(&inside).is_empty());
        let is_solid = if role.is_some() { !is_pale_cover() } else { shade.darkness > SOLID };
        self.apply(inside, shade, is_solid, may_block, role)
    }

    fn stroke(&mut self, shape: &Shape, path: &BezPath, may_block: bool) -> Result<(), LevelError> {
        /// In pages. The stroker does not come to an end on numbers that are out of all proportion.
        const LARGEST: f64 = 10_000.0;
        let Some((shade, pen)) = shape.stroke.as_ref().filter(|_| scale_of(shape) > 0.0) else { return Ok(()) };
        let tolerance = self.tolerance / scale_of(shape);
        let is_in_proportion =
            path.is_finite() && path.control_box().size().max_side() + pen.width < LARGEST * tolerance / FLATNESS;
        if !is_in_proportion {
            return Err(LevelError::new(format!(
                "a stroke is more than the limit of {LARGEST} times as large as the page"
            )));
        }
        let outline = kurbo::stroke(path, pen, &StrokeOpts::default(), tolerance / 4.0);
        let band = self.fill_of(&(shape.place * outline), FillRule::NonZero, shape);
        self.apply(band, *shade, shade.darkness >= WHITE, may_block, Some(Role::Obstacle))
    }

    fn without_doors(&self, shape: &Shape) -> BezPath {
        let width = shape.stroke.as_ref().map_or(f64::INFINITY, |stroke| stroke.1.width * scale_of(shape));
        let mut path = BezPath::new();
        for elements in subpaths(&shape.path) {
            let segments = || kurbo::segments(elements.iter().copied());
            let is_door = |segment: &kurbo::PathSeg| self.doors.have(shape.place * *segment, width);
            if segments().any(|segment| is_door(&segment)) {
                path.extend(BezPath::from_path_segments(segments().filter(|segment| !is_door(segment))));
            } else {
                path.extend(elements.iter().copied());
            }
        }
        path
    }

    fn fill_of(&self, on_page: &BezPath, rule: FillRule, shape: &Shape) -> Fill {
        let mut rings = flatten(on_page, self.tolerance);
        // A line has a fill by default, and nothing for it to cover.
        rings.retain(|ring| ring.len() > 2);
        clips::clipped(Fill { rule, rings }, &shape.clips, self.tolerance)
    }

    fn under(&self, fill: &Fill) -> Vec<usize> {
        self.painted
            .locate_in_envelope_intersecting(envelope(fill.rings.iter().flatten().copied()))
            .map(|entry| entry.data)
            .collect()
    }

    /// What is light and opaque is cut out of the walls under it, which is how plans draw rooms and doorways.
    fn apply(
        &mut self,
        fill: Fill,
        shade: Shade,
        is_solid: bool,
        may_block: bool,
        role: Option<Role>,
    ) -> Result<(), LevelError> {
        if fill.rings.is_empty() {
            return Ok(());
        } else if is_solid && may_block {
            let bounds = Rectangle::from_aabb(envelope(fill.rings.iter().flatten().copied()));
            self.drawing.add_area(role, fill)?;
            self.painted.insert(GeomWithData::new(bounds, self.drawing.areas.len() - 1));
        } else if !is_solid && shade.is_opaque {
            for under in self.under(&fill) {
                self.drawing.admit(&fill.rings)?;
                self.drawing.areas[under].erasures.push(fill.clone());
            }
        }
        Ok(())
    }
}
