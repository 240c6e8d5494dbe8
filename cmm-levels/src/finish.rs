//! From a drawing to a level: the projection, the scale, the roles and the ground.

use cmm_build::{Level, Role};
use glam::DVec2;

use crate::drawing::{Area, Drawing, Ring, bounds, rectangle};
use crate::error::LevelError;
use crate::options::ReadOptions;
use crate::{geographic, roles, streets};

/// Of the obstacles' extent.
const USUAL_MARGIN: f64 = 0.05;

/// A size that no level is likely to have in metres.
fn doubt_of_size([min, max]: [DVec2; 2], options: &ReadOptions) -> Option<String> {
    const LIKELY: std::ops::Range<f64> = 0.5..20_000.0;
    let width = (max - min).max_element();
    let could_be_degrees = width < LIKELY.start && min.abs().max(max.abs()).cmple(DVec2::new(180.0, 90.0)).all();
    let flag = if could_be_degrees && options.scale.is_none() { "--lonlat or --scale" } else { "--scale" };
    (!LIKELY.contains(&width))
        .then(|| format!("the level is {} units across; if that is not meant, give {flag}", width as f32))
}

impl Drawing {
    pub fn finish(&mut self, options: &ReadOptions) -> Result<Level, LevelError> {
        if let Some(level) = self.finished.take() {
            return Ok(level);
        }
        let mut level = Level::new();
        level.set_y_down(self.y_down);
        self.notes.extend(self.omissions.notes());
        let projection = geographic::project(self, options)?;
        projection.into_iter().for_each(|projection| level.set_projection(projection));
        if let Some(scale) = options.scale {
            self.points_mut().for_each(|point| *point *= scale);
        }
        let extent = bounds(self.lines().flatten().chain(self.page.iter().flatten()).copied());
        self.notes.extend(extent.filter(|_| projection.is_none()).and_then(|extent| doubt_of_size(extent, options)));
        roles::assign(self, options);
        streets::lay_out(self)?;
        let scale = options.scale.unwrap_or(1.0);
        level.set_y_up(self.y_up);
        if self.has_seams {
            level.join_at_seams();
        }
        let areas = self.tagged_areas.iter_mut().map(|area| &mut area.floor);
        for floor in areas.chain(self.doors.iter_mut().map(|door| &mut door.floor)) {
            if let cmm_build::Floor::At(height) = floor {
                *height *= scale;
            }
        }
        options.step.into_iter().for_each(|step| level.set_step(step));
        options.headroom.into_iter().for_each(|headroom| level.set_headroom(headroom));
        if self.floors.is_empty() && !self.areas.iter().any(|area| area.role == Some(Role::Walkable)) {
            let ground = self.ground(options)?;
            level.add_ring(Role::Walkable, coordinates(rectangle(ground)));
        }
        for Area { fill, holes, erasures, role } in self.areas.drain(..) {
            let (role, rings) = (role.unwrap_or(Role::Obstacle), fill.rings.into_iter().map(coordinates));
            if holes.is_empty() {
                level.add_rings(role, fill.rule, rings);
            } else {
                let holes = holes.into_iter().map(|hole| coordinates(hole).collect()).collect();
                level.add_polygon(role, &geo::Polygon::new(rings.flatten().collect(), holes));
            }
            for erasure in erasures {
                level.erase_from_last(erasure.rule, erasure.rings.into_iter().map(coordinates));
            }
        }
        self.walls.drain(..).for_each(|wall| level.add_wall(coordinates(wall)));
        self.floors.drain(..).for_each(|floor| level.add_layer(floor.into_layer(scale)));
        self.tagged_areas.drain(..).for_each(|area| level.add_area(area));
        self.heights.drain(..).for_each(|height| level.add_height(height));
        self.doors.drain(..).for_each(|door| level.add_door(door));
        for (mut link, cost) in self.links.drain(..) {
            link.heights = link.heights.map(|heights| heights.map(|height| height * scale));
            let length =
                (link.ends[1] - link.ends[0]).extend(link.heights.map_or(0.0, |[from, to]| to - from)).length();
            level.add_link(link.cost(cost.unwrap_or(length)));
        }
        Ok(level)
    }

    fn ground(&mut self, options: &ReadOptions) -> Result<[DVec2; 2], LevelError> {
        if let Some([min, max]) = self.page {
            let margin = options.margin.unwrap_or(0.0);
            return Ok([min - margin, max + margin]);
        }
        let nothing = || LevelError::new("there is no polygon or line, so the level has no walkable area");
        let [min, max] = self.streets.town.or_else(|| bounds(self.lines().flatten().copied())).ok_or_else(nothing)?;
        let margin = options.margin.unwrap_or((max - min).max_element() * USUAL_MARGIN);
        self.notes.push(format!("the ground is a box round the obstacles, with a margin of {margin:.2} (--margin)"));
        Ok([min - margin, max + margin])
    }
}

fn coordinates(line: Ring) -> impl Iterator<Item = [f64; 2]> {
    line.into_iter().map(Into::into)
}
