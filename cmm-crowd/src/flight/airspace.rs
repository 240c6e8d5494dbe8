//! The air over a level, whose obstacles stand as prisms.

use cmm_map::CorridorMap;
use cmm_query::internal::BoxTree;
use glam::{DVec2, DVec3};

use crate::api::goal::{distance_outside, nearest_on_edge};

/// An upright face, from the ground to a height.
pub type Face = ([DVec2; 2], f64);

pub struct Airspace {
    map: CorridorMap,
    usual_height: f64,
    ceiling: f64,
    blocks: BoxTree,
    faces: Vec<Face>,
    index: BoxTree,
}

impl Airspace {
    /// An obstacle to which the level gives no height has the usual one.
    pub fn new(map: &CorridorMap, usual_height: f64, ceiling: f64) -> Self {
        let blocks = BoxTree::new(map.heights().iter().map(|block| block.rings.concat()));
        let mut space = Self {
            map: map.clone(),
            usual_height,
            ceiling,
            blocks,
            faces: Vec::new(),
            index: BoxTree::new([[DVec2::ZERO]].into_iter()),
        };
        let outline = map.outline();
        let rings = outline.polygons.iter().flat_map(|polygon| [&polygon.exterior].into_iter().chain(&polygon.holes));
        let rings = rings.chain(map.heights().iter().flat_map(|block| &block.rings));
        let edges = rings.flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1))).map(|(&a, &b)| [a, b]);
        let face = |[a, b]: [DVec2; 2]| {
            let aside = (b - a).perp().normalize_or_zero() * 8.0 * map.grid().step();
            let beside =
                [0.1, 0.5, 0.9].into_iter().flat_map(|share| [aside, -aside].map(|aside| a.lerp(b, share) + aside));
            ([a, b], beside.map(|point| space.roof_at(point)).fold(0.0, f64::max))
        };
        space.faces = edges.map(face).chain(outline.thin_walls.iter().map(|&ends| (ends, usual_height))).collect();
        space.index = BoxTree::new(space.faces.iter().map(|face| face.0));
        space
    }

    /// The height of what stands at a point: 0 where that is nothing.
    pub fn roof_at(&self, point: DVec2) -> f64 {
        if self.map.locate(point).is_some() {
            return 0.0;
        }
        let mut highest = None;
        self.blocks.near([point; 2], |index| {
            let block = &self.map.heights()[index];
            if block.rings.iter().filter(|ring| distance_outside(ring, point) == 0.0).count() % 2 == 1 {
                highest = Some(block.height.max(highest.unwrap_or(0.0)));
            }
        });
        highest.unwrap_or(self.usual_height)
    }

    /// What lies within `reach` of a point.
    pub fn around<'a>(&'a self, point: DVec3, reach: f64, faces: &'a mut Vec<Face>) -> Nearby<'a> {
        faces.clear();
        self.index.near([point.truncate() - reach, point.truncate() + reach], |index| {
            faces.extend(Some(self.faces[index]).filter(|face| face.1 > point.z - reach));
        });
        // With no face near, any other roof is out of reach too.
        Nearby { space: self, level_roof: faces.is_empty().then(|| self.roof_at(point.truncate())), faces }
    }
}

pub struct Nearby<'a> {
    space: &'a Airspace,
    faces: &'a [Face],
    level_roof: Option<f64>,
}

impl Nearby<'_> {
    /// The distance to the nearest surface, which is negative inside an obstacle, and its normal.
    pub fn nearest(&self, point: DVec3) -> (f64, DVec3) {
        let ([min, max], flat) = (self.space.map.bounds(), point.truncate());
        let roof = self.level_roof.unwrap_or_else(|| self.space.roof_at(flat));
        let planes = [
            (point.z - roof, DVec3::Z),
            (self.space.ceiling - point.z, DVec3::NEG_Z),
            (flat.x - min.x, DVec3::X),
            (max.x - flat.x, DVec3::NEG_X),
            (flat.y - min.y, DVec3::Y),
            (max.y - flat.y, DVec3::NEG_Y),
        ];
        let faces = self.faces.iter().map(|&(ends, height)| {
            let (normal, distance) =
                (point - nearest_on_edge(ends, flat).extend(point.z.min(height))).normalize_and_length();
            (distance, normal)
        });
        planes.into_iter().chain(faces).fold(planes[0], |best, next| if next.0 < best.0 { next } else { best })
    }

    /// How far a sphere gets along a direction before it touches something, and the normal there.
    pub fn cast(&self, from: DVec3, way: DVec3, radius: f64, length: f64) -> Option<(f64, DVec3)> {
        let mut gone = 0.0;
        while gone < length {
            let (distance, normal) = self.nearest(from + way * gone);
            if distance < radius * 1.25 && normal.dot(way) < 0.0 {
                return Some((gone, normal));
            }
            gone += (distance - radius).max(radius / 2.0).max(length / 64.0);
        }
        None
    }
}
