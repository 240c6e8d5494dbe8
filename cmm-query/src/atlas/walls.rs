//! Moves a disc along a line until it meets a wall.

use cmm_map::CorridorMap;
use cmm_map::internal::{Floors, HalfId, Layout, Site};
use glam::{DVec2, IVec2};

/// For each bucket, the walls that are nearest to some point of it. A disc can only touch the wall
/// nearest to its centre, so the buckets along the centre's line serve every radius.
pub struct WallGrid {
    layout: Layout,
    starts: Vec<u32>,
    entries: Vec<u32>,
    /// Each has the walkable side on its left.
    walls: Vec<[DVec2; 2]>,
    tolerance: f64,
}

/// A line, and the frame in which it runs from the origin along x.
struct Track {
    start: DVec2,
    heading: DVec2,
    length: f64,
}

impl Track {
    #[inline]
    fn new(start: DVec2, end: DVec2) -> Self {
        let length = start.distance(end);
        Self { start, heading: if length > 0.0 { (end - start) * (1.0 / length) } else { DVec2::X }, length }
    }

    /// The wall in the line's frame, unless it is more than `radius` to one side.
    #[inline]
    fn beside(&self, wall: &[DVec2; 2], radius: f64) -> Option<[DVec2; 2]> {
        let [a, b] = wall.map(|end| end - self.start);
        let (a_side, b_side) = (self.heading.perp_dot(a), self.heading.perp_dot(b));
        let misses = (a_side > radius) & (b_side > radius) | (a_side < -radius) & (b_side < -radius);
        (!misses).then(|| [DVec2::new(self.heading.dot(a), a_side), DVec2::new(self.heading.dot(b), b_side)])
    }

    /// Whether a wall in the line's frame comes nearer to it than `radius`.
    #[inline]
    fn is_hit_by(&self, [a, b]: [DVec2; 2], radius: f64) -> bool {
        let along = b - a;
        let is_near = |end: DVec2| end.with_x(end.x - end.x.clamp(0.0, self.length)).length_squared() < radius * radius;
        // The wall's ends are dealt with, so only its middle can be near an end of the line.
        let [from, to] = [-a, DVec2::new(self.length, 0.0) - a];
        let sides = [along.perp_dot(from), along.perp_dot(to)];
        let faces = |end: DVec2, side: f64| {
            (0.0..=along.length_squared()).contains(&end.dot(along))
                && side * side < radius * radius * along.length_squared()
        };
        (a.y * b.y < 0.0 && sides[0] * sides[1] < 0.0)
            || is_near(a)
            || is_near(b)
            || faces(from, sides[0])
            || faces(to, sides[1])
    }

    /// How far the disc gets before it touches a wall in the line's frame, and the wall's normal there.
    fn contact(&self, [a, b]: [DVec2; 2], radius: f64, tolerance: f64) -> Option<(f64, DVec2)> {
        let (along, length) = (b - a).normalize_and_length();
        let (normal, height) = (along.perp(), along.perp_dot(-a));
        let ends_inside = height + normal.x * self.length < radius - tolerance;
        let on_face = Some(((radius - height) / normal.x).max(0.0))
            .filter(|_| normal.x < 0.0 && height >= -tolerance && ends_inside)
            .filter(|&x| (-tolerance..=length + tolerance).contains(&along.dot(DVec2::new(x, 0.0) - a)))
            .map(|x| (x, normal));
        let on_end = |end: DVec2| {
            let x = (end.x - (radius * radius - end.y * end.y).sqrt()).max(0.0);
            (end.y.abs() < radius - tolerance && end.x > 0.0 && x < self.length)
                .then(|| (x, (DVec2::new(x, 0.0) - end).normalize()))
        };
        [on_face, on_end(a), on_end(b)].into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

impl WallGrid {
    pub fn new(map: &CorridorMap) -> Self {
        let (parts, buckets) = (map.parts(), map.buckets());
        let at = |corner: u32| parts.grid.to_level(IVec2::from(parts.walls.corners[corner as usize]).into());
        let walls: Vec<_> =
            parts.walls.successors().into_iter().zip(0..).map(|(end, start)| [at(start), at(end)]).collect();
        let (mut starts, mut entries, mut listed_in) = (vec![0], Vec::new(), vec![usize::MAX; walls.len()]);
        for bucket in 0..buckets.layout.count() {
            let halves =
                buckets.cells_in(bucket).iter().flat_map(|&cell| [HalfId::along(cell), HalfId::along(cell).twin()]);
            let walls = halves.map(|id| map.axis().half(id).site.index());
            entries.extend(
                walls.filter(|&wall| std::mem::replace(&mut listed_in[wall], bucket) != bucket).map(|wall| wall as u32),
            );
            starts.push(entries.len() as u32);
        }
        Self { layout: buckets.layout, starts, entries, walls, tolerance: map.tolerance() }
    }

    #[inline]
    fn walls_in(&self, [first, last]: [usize; 2]) -> impl Iterator<Item = &[DVec2; 2]> {
        self.entries[self.starts[first] as usize..self.starts[last + 1] as usize]
            .iter()
            .map(|&wall| &self.walls[wall as usize])
    }

    /// Whether a disc that fits at `from` gets to `to`. The radius must be above 0.
    #[inline]
    pub fn is_clear(&self, from: DVec2, to: DVec2, radius: f64) -> bool {
        let track = Track::new(from, to);
        let blocks = |wall| track.beside(wall, radius).is_some_and(|wall| track.is_hit_by(wall, radius));
        !self.layout.rows_along(from, to).any(|row| self.walls_in(row).any(blocks))
    }

    /// The walls of the disc's own floor that it meets: how far along the line, and with what normal.
    fn contacts_on<'a>(
        &'a self,
        floors: &'a Floors,
        layer: u32,
        from: DVec2,
        to: DVec2,
        radius: f64,
    ) -> impl Iterator<Item = (f64, DVec2)> {
        let track = Track::new(from, to);
        let entries = self
            .layout
            .rows_along(from, to)
            .flat_map(|[first, last]| &self.entries[self.starts[first] as usize..self.starts[last + 1] as usize]);
        entries.filter_map(move |&index| {
            let wall = track.beside(&self.walls[index as usize], radius + self.tolerance)?;
            let (distance, normal) = track.contact(wall, radius, self.tolerance).or_else(|| {
                let nearer_end = if wall[0].y.abs() < wall[1].y.abs() { wall[0] } else { wall[1] };
                track.is_hit_by(wall, radius).then(|| (nearer_end.x.clamp(0.0, track.length), DVec2::ZERO))
            })?;
            let centre = from + track.heading * distance;
            floors
                .reaches(centre, floors.layer_after(layer, from, centre), Site::wall(index as usize))
                .then(|| (distance, track.heading.rotate(normal)))
        })
    }

    /// [`is_clear`](Self::is_clear) on a map with floors, from one layer to another.
    #[inline(never)]
    pub fn is_clear_on(&self, floors: &Floors, [(from, first), (to, last)]: [(DVec2, u32); 2], radius: f64) -> bool {
        floors.layer_after(first, from, to) == last
            && self.contacts_on(floors, first, from, to, radius).next().is_none()
    }

    /// [`first_hit`](Self::first_hit) on a map with floors.
    pub fn first_hit_on(
        &self,
        floors: &Floors,
        layer: u32,
        from: DVec2,
        to: DVec2,
        radius: f64,
    ) -> Option<(f64, DVec2)> {
        self.contacts_on(floors, layer, from, to, radius)
            .filter(|contact| contact.1 != DVec2::ZERO)
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// How far a disc that fits at `from` gets towards `to`, and the normal of the wall that stops it.
    pub fn first_hit(&self, from: DVec2, to: DVec2, radius: f64) -> Option<(f64, DVec2)> {
        let track = Track::new(from, to);
        let walls = self.layout.rows_along(from, to).flat_map(|row| self.walls_in(row));
        let contacts = walls
            .filter_map(|wall| track.contact(track.beside(wall, radius + self.tolerance)?, radius, self.tolerance));
        contacts.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(distance, normal)| (distance, track.heading.rotate(normal)))
    }
}
