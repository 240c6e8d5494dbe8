//! DXF drawings, seen from above. Closed figures are areas, and open ones are walls.

mod figures;

use std::collections::BTreeMap;

use cmm_build::{FillRule, Level, Role};
use dxf::Block;
use dxf::entities::{Entity, EntityType, Insert};
use glam::{DAffine2, DVec2};

use super::Source;
use crate::curves::pose;
use crate::drawing::{Drawing, Fill, Ring};
use crate::error::LevelError;
use crate::layers::Layers;
use crate::text::{MAX_NESTING, counted, quote};
use figures::{Figure, facing, flat};

/// The crate would decode this section's image, however large. In lower case it skips the section.
const THUMBNAIL: &str = "THUMBNAILIMAGE";

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let file = load(source)?;
    let blocks = file.blocks().map(|block| (block.name.to_uppercase(), block)).collect();
    let mut sheet = Sheet { blocks, figures: Vec::new(), work: 0 };
    let in_model = file.entities().filter(|entity| !entity.common.is_in_paper_space);
    in_model.into_iter().try_for_each(|entity| sheet.add(entity, "0", DAffine2::IDENTITY, 0))?;

    let mut drawing = Drawing::planar(false);
    let mut names: Vec<&str> = sheet.figures.iter().map(|entry| entry.0).collect();
    names.sort_unstable();
    names.dedup();
    let layers = Layers::choose(&names, source.options, &mut drawing.notes)?;
    let roles: BTreeMap<&str, Option<Role>> = names.iter().map(|&name| (name, layers.role(name))).collect();
    let has_ground =
        sheet.figures.iter().any(|(layer, figure)| figure.is_closed && roles[layer] == Some(Role::Walkable));
    let mut strays = 0;
    let mut wall_rings: Vec<Ring> = Vec::new();
    for (layer, Figure { points, is_closed }) in sheet.figures {
        match (roles[layer], is_closed) {
            (None, _) if layers.any_chosen => {}
            (Some(Role::Walkable), false) if has_ground => strays += 1,
            (_, false) => drawing.add_wall(points)?,
            (Some(Role::Obstacle), true) if !has_ground => wall_rings.push(points),
            (role, true) => drawing.add_area(role, points)?,
        }
    }
    add_wall_rings(&mut drawing, wall_rings)?;
    if strays > 0 {
        drawing.notes.push(format!("{} on the ground's layer left out", counted(strays, "open line")));
    }
    Ok(drawing)
}

/// With no ground given, a ring that has another inside it is the face of a building's wall, and
/// not a solid block.
fn add_wall_rings(drawing: &mut Drawing, rings: Vec<Ring>) -> Result<(), LevelError> {
    use rstar::Envelope;
    let first = drawing.areas.len();
    for ring in rings {
        drawing.add_area(Some(Role::Obstacle), Fill { rule: FillRule::NonZero, rings: vec![ring] })?;
    }
    let areas = drawing.areas.split_off(first);
    let index = crate::roles::index_of(&areas);
    for area in areas {
        let reach = crate::roles::envelope(area.points());
        let inside = |other: &rstar::AABB<[f64; 2]>| other.area() < reach.area();
        let is_hollow = index.locate_in_envelope(reach).any(|other| inside(&rstar::RTreeObject::envelope(other)));
        if is_hollow {
            drawing.walls.push(area.points().chain(area.points().take(1)).collect());
        } else {
            drawing.areas.push(area);
        }
    }
    Ok(())
}

fn load(source: Source) -> Result<dxf::Drawing, LevelError> {
    if source.bytes.starts_with(b"AutoCAD Binary") {
        let mut bytes = source.bytes.to_vec();
        for at in (0..bytes.len()).filter(|&at| source.bytes[at..].starts_with(THUMBNAIL.as_bytes())) {
            bytes[at..][..THUMBNAIL.len()].make_ascii_lowercase();
        }
        return dxf::Drawing::load(&mut &bytes[..]).map_err(LevelError::new);
    }
    // A blank line can be a value, but never a group code.
    let text = source.text();
    let is_double_spaced = text.trim_start().lines().skip(1).step_by(2).all(|line| line.trim().is_empty());
    let mut lines = text.trim_start().lines().step_by(1 + usize::from(is_double_spaced)).map(str::trim);
    let mut tidy = String::new();
    let mut last_value = "";
    while let Some(code) = lines.find(|line| !line.is_empty()) {
        last_value = lines.next().unwrap_or_default();
        tidy.extend([code, "\n"]);
        let value_start = tidy.len();
        tidy.extend([last_value, "\n"]);
        match (code, last_value) {
            ("0", _) => tidy[value_start..].make_ascii_uppercase(),
            ("2", THUMBNAIL) => tidy[value_start..].make_ascii_lowercase(),
            _ => {}
        }
    }
    if !last_value.eq_ignore_ascii_case("EOF") {
        return Err(LevelError::in_text(
            &text,
            text.trim_end().len(),
            "the file is cut short: it does not end with EOF",
        ));
    }
    dxf::Drawing::load_with_encoding(&mut tidy.as_bytes(), encoding_rs::UTF_8).map_err(LevelError::new)
}

/// The figures of the drawing with their layers, with every block put in its places.
struct Sheet<'a> {
    blocks: BTreeMap<String, &'a Block>,
    figures: Vec<(&'a str, Figure)>,
    work: usize,
}

impl<'a> Sheet<'a> {
    fn spend(&mut self, work: usize) -> Result<(), LevelError> {
        self.work = self.work.saturating_add(work);
        match self.work {
            ..=Level::MAX_POINTS => Ok(()),
            _ => Err(LevelError::new(format!(
                "the blocks expand to more than the limit of {} points",
                Level::MAX_POINTS
            ))),
        }
    }

    fn add(
        &mut self,
        entity: &'a Entity,
        outer_layer: &'a str,
        place: DAffine2,
        depth: usize,
    ) -> Result<(), LevelError> {
        // Inside a block, layer 0 stands for the layer of the insert.
        let layer = if entity.common.layer == "0" { outer_layer } else { &entity.common.layer };
        if let EntityType::Insert(insert) = &entity.specific {
            return self.insert(insert, layer, place, depth);
        }
        self.spend(1)?;
        for mut figure in figures::of(&entity.specific) {
            self.spend(figure.points.len())?;
            figure.points.iter_mut().for_each(|point| *point = place.transform_point2(*point));
            self.figures.push((layer, figure));
        }
        Ok(())
    }

    fn insert(&mut self, insert: &Insert, layer: &'a str, place: DAffine2, depth: usize) -> Result<(), LevelError> {
        let fail = |cause: &str| LevelError::at(format!("block {}", quote(&insert.name)), cause);
        let block =
            *self.blocks.get(&insert.name.to_uppercase()).ok_or_else(|| fail("it is inserted but not defined"))?;
        if depth == MAX_NESTING {
            return Err(fail("blocks nest deeper than the limit, or this one contains itself"));
        }
        let [columns, rows] = [insert.column_count, insert.row_count].map(|count| count.max(1) as usize);
        self.spend(columns * rows)?;
        let frame =
            place * facing(&insert.extrusion_direction) * pose(flat(&insert.location), insert.rotation.to_radians());
        for index in 0..columns * rows {
            let step = DVec2::new(
                (index % columns) as f64 * insert.column_spacing,
                (index / columns) as f64 * insert.row_spacing,
            );
            let copy = frame
                * DAffine2::from_translation(step)
                * DAffine2::from_scale(DVec2::new(insert.x_scale_factor, insert.y_scale_factor))
                * DAffine2::from_translation(-flat(&block.base_point));
            block.entities.iter().try_for_each(|entity| self.add(entity, layer, copy, depth + 1))?;
        }
        Ok(())
    }
}
