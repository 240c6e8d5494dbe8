//! Moves a disc along a line until it meets a wall.

use std::sync::Arc;

use cmm_map::CorridorMap;
use cmm_map::internal::{Edit, Floors, HalfId, Layout, Listing, Site, Span, Wall, lengthen, room_for};
use glam::DVec2;

/// For each bucket, the walls that are nearest to some point of it. A disc can only touch the wall
/// nearest to its centre, so the buckets along the centre's line serve every radius.
#[derive(Clone, Default)]
pub struct WallGrid {
    layout: Layout,
    entries: Listing,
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

/// Whether a disc that moves along a line touches any of some walls.
#[inline]
pub fn is_blocked_by<'a>([from, to]: [DVec2; 2], radius: f64, mut walls: impl Iterator<Item = &'a [DVec2; 2]>) -> bool {
    let track = Track::new(from, to);
    walls.any(|wall| track.beside(wall, radius).is_some_and(|wall| track.is_hit_by(wall, radius)))
}

/// A number that is not in use has a wall of no length.
fn ends_of(map: &CorridorMap, walls: &[Wall], wall: usize) -> [DVec2; 2] {
    let end = walls.get(walls[wall].next as usize).unwrap_or(&walls[wall]);
    [walls[wall].start, end.start].map(|corner| map.grid().corner(corner))
}

/// The walls of a bucket's cells, some more than once.
fn walls_near(map: &CorridorMap, bucket: Span) -> impl Iterator<Item = usize> {
    let halves = map.buckets().cells_in(bucket).iter().flat_map(|&cell| HalfId::both(cell));
    halves.map(|half| map.axis().half(half).site.index())
}

impl WallGrid {
    pub fn new(map: &CorridorMap) -> Self {
        let (linked, layout) = (map.walls(), map.buckets().layout);
        let mut walls = Vec::with_capacity(room_for(linked.len()));
        walls.extend((0..linked.len()).map(|wall| ends_of(map, &linked, wall)));
        let (mut listed_in, mut count) = (vec![0; walls.len()], 0_usize);
        let entries = Listing::new(layout.size(), |bucket, list| {
            count += 1;
            let fresh = walls_near(map, bucket).filter(|&wall| std::mem::replace(&mut listed_in[wall], count) != count);
            list.extend(fresh.map(|wall| wall as u32));
        });
        Self { layout, entries, walls, tolerance: map.tolerance() }
    }

    /// The walls that some patches of its map have taken away, and those that they have made.
    pub fn changes(&self, map: &CorridorMap, edits: &[Arc<Edit>]) -> [Vec<[DVec2; 2]>; 2] {
        let (linked, mut changes) = (map.walls(), [Vec::new(), Vec::new()]);
        for wall in edits.iter().flat_map(|edit| &edit.rewritten.walls).map(|&wall| wall as usize) {
            let (old, new) = (self.walls.get(wall).copied().unwrap_or_default(), ends_of(map, &linked, wall));
            for (list, [start, end]) in changes.iter_mut().zip([old, new]) {
                list.extend((old != new && start != end).then_some([start, end]));
            }
        }
        changes
    }

    /// Goes on to the map that some patches have made of its own.
    pub fn repair(&mut self, map: &CorridorMap, edits: &[Arc<Edit>]) {
        let linked = map.walls();
        lengthen(&mut self.walls, linked.len(), [DVec2::ZERO; 2]);
        for &wall in edits.iter().flat_map(|edit| &edit.rewritten.walls) {
            self.walls[wall as usize] = ends_of(map, &linked, wall as usize);
        }
        match edits.iter().map(|edit| edit.rewritten.buckets.as_ref()).collect::<Option<Vec<_>>>() {
            Some(spans) => spans.into_iter().for_each(|spans| self.list_again(map, spans)),
            None => *self = Self::new(map),
        }
    }

    fn list_again(&mut self, map: &CorridorMap, spans: &[Span]) {
        let mut own = Vec::new();
        for &span in spans {
            self.entries.rewrite(span, |bucket, _, list| {
                own.clear();
                own.extend(walls_near(map, bucket).map(|wall| wall as u32));
                own.sort_unstable();
                own.dedup();
                list.extend(&own);
            });
        }
    }

    pub fn wall_count(&self) -> usize {
        self.walls.len()
    }

    #[inline]
    fn walls_in(&self, span: Span) -> impl Iterator<Item = &[DVec2; 2]> {
        self.entries.within(span).iter().map(|&wall| &self.walls[wall as usize])
    }

    /// Those that are nearest to some point of a line, and a few more. Some come more than once.
    pub fn along(&self, [from, to]: [DVec2; 2]) -> impl Iterator<Item = u32> {
        self.layout.rows_along(from, to).flat_map(|span| self.entries.within(span)).copied()
    }

    pub fn ends(&self, wall: u32) -> [DVec2; 2] {
        self.walls[wall as usize]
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
        let entries = self.layout.rows_along(from, to).flat_map(|span| self.entries.within(span));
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
