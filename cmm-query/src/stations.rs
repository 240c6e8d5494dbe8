//! Points other than corners at which a path may turn: where its cost changes, and at doors.

use glam::DVec2;
use smallvec::SmallVec;

use crate::atlas::{Border, Girth, crosses};
use crate::terrain::Terrain;

/// A way to a point that is more spacings than this from a border loses under 1% by missing its best crossing.
const REACH: f64 = 4.0;
/// The sines of the angles at which a way may leave a border for a point, as shares of the critical angle's.
const SINES: [f64; 7] = [0.0, -0.45, 0.45, -0.8, 0.8, -1.0, 1.0];

/// How closely borders are sampled.
#[derive(Clone, Copy, Default)]
pub struct Sampling {
    pub origin: DVec2,
    /// The spacing is this share of the distance from the origin, or of `trip` if that is more.
    pub share: f64,
    pub trip: f64,
    /// And at most this share of the ring's length.
    pub ring_share: f64,
}

/// How far a station is from its border, so that the ground there is the one side's.
pub fn hair(terrain: Terrain) -> f64 {
    1000.0 * terrain.basis.map.tolerance()
}

/// Visits the direction of each border that a station is beside.
pub fn for_each_border_at(terrain: Terrain, station: DVec2, mut visit: impl FnMut(DVec2)) {
    let (reach, features) = (2.0 * hair(terrain), terrain.features());
    features.border_tree.near([station - reach, station + reach], |border| {
        let [a, b] = features.borders[border].ends;
        let along = (b - a).normalize();
        if along.perp_dot(station - a).abs() <= reach {
            visit(along);
        }
    });
}

/// Before its middle on both sides, where a partial path ends, and beyond its ends, where one goes round.
pub fn beside_door([a, b]: [DVec2; 2], girth: Girth, hair: f64, points: &mut Vec<DVec2>) {
    let along = (b - a).normalize_or_zero();
    points.extend([-1.0, 1.0].map(|side| a.midpoint(b) + along.perp() * (side * (girth.bend + hair))));
    points.extend([a - along * hair, b + along * hair]);
}

/// Finds the stations of one border. Each is on its cheaper side.
pub struct BorderStations<'a> {
    terrain: Terrain<'a>,
    border: &'a Border,
    sampling: Sampling,
    along: DVec2,
    length: f64,
    hair: f64,
    points: &'a mut Vec<DVec2>,
}

impl<'a> BorderStations<'a> {
    pub fn new(terrain: Terrain<'a>, border: &'a Border, sampling: Sampling, points: &'a mut Vec<DVec2>) -> Self {
        let (along, length) = (border.ends[1] - border.ends[0]).normalize_and_length();
        Self { terrain: terrain.with(border.area), border, sampling, along, length, hair: hair(terrain), points }
    }

    /// Adds all those that do not depend on the ends of a trip, for a disc that keeps `radius` from the walls.
    pub fn add_all(&mut self, radius: f64) {
        self.add_for_corner();
        self.add_along(radius);
    }

    /// The same, but for those of its corner.
    pub fn add_along(&mut self, radius: f64) {
        self.add_spread();
        self.add_for_borders();
        self.add_for_walls(radius);
    }

    /// Adds those by which a point on its dearer side is best reached, if that is near.
    pub fn add_for_end(&mut self, end: DVec2) {
        let (foot, depth) = self.place_of(end);
        if depth.abs() > REACH * self.spacing_at(foot)
            || (foot.clamp(0.0, self.length) - foot).abs() > REACH * depth.abs()
        {
            return;
        }
        let across = self.at(foot.clamp(0.0, self.length)) - self.along.perp() * self.hair.copysign(depth);
        let ratio = self.terrain.rate_at(across) / self.terrain.rate_at(end);
        // On very dear ground the critical angle is so small that the foot will do.
        let count = if ratio < 0.1 { 1 } else { SINES.len() };
        for sine in SINES.iter().take(count).filter(|_| ratio < 1.0).map(|share| share * ratio) {
            self.add_at(foot + depth * sine / (1.0 - sine * sine).sqrt());
        }
    }

    fn at(&self, distance: f64) -> DVec2 {
        self.border.ends[0] + self.along * distance
    }

    /// How far a point is along the border, and how far to its left.
    fn place_of(&self, point: DVec2) -> (f64, f64) {
        let offset = point - self.border.ends[0];
        (self.along.dot(offset), self.along.perp_dot(offset))
    }

    fn spacing_at(&self, distance: f64) -> f64 {
        let Sampling { origin, share, trip, ring_share } = self.sampling;
        let by_trip = share * trip.max(self.at(distance).distance(origin));
        by_trip.min(ring_share * self.border.ring_length).max(10.0 * self.hair)
    }

    /// Returns the direction to the dearer side, if one is.
    fn add_beside(&mut self, point: DVec2, aside: DVec2) -> Option<DVec2> {
        let [one, other] = [aside, -aside].map(|aside| self.terrain.rate_at(point + aside * self.hair));
        let to_cheaper = if one < other { aside } else { -aside };
        (one != other).then(|| self.points.push(point + to_cheaper * self.hair)).map(|()| -to_cheaper)
    }

    /// A thin area is crossed nearly square, so its far side gets a station opposite this one.
    fn add_at(&mut self, distance: f64) {
        let (point, is_on_border) = (self.at(distance), (0.0..self.length).contains(&distance));
        if let Some(inwards) = is_on_border.then(|| self.add_beside(point, self.along.perp())).flatten() {
            let probe = [point + inwards * self.hair, point + inwards * REACH * self.spacing_at(distance)];
            if let Some(&share) = self.terrain.border_crossings(probe).first() {
                self.add_beside(probe[0].lerp(probe[1], share), inwards);
            }
        }
    }

    /// Adds a station in each of some directions from a point, unless the ground there is the dearest round it.
    fn add_round(&mut self, point: DVec2, directions: &[DVec2], other_directions: &[DVec2]) {
        let rate_towards = |direction: &DVec2| self.terrain.rate_at(point + direction * self.hair);
        let dearest = directions.iter().chain(other_directions).map(rate_towards).fold(0.0, f64::max);
        let cheaper = directions.iter().filter(|direction| rate_towards(direction) < dearest);
        self.points.extend(cheaper.map(|direction| point + direction * self.hair));
    }

    /// Several areas may meet at its first corner, so the ground beside each of the two edges counts.
    pub fn add_for_corner(&mut self) {
        let (arrival, along) = (self.border.arrival, self.along);
        let left = (arrival.perp() + along.perp()).normalize_or(along);
        let beside = [along, -arrival].map(|edge| [1.0, -1.0].map(|side| 4.0 * edge + side * edge.perp()));
        self.add_round(self.at(0.0), &[left, -left], beside.as_flattened());
    }

    pub fn add_spread(&mut self) {
        let mut distance = self.spacing_at(0.0);
        while distance + self.spacing_at(distance) / 2.0 < self.length {
            self.add_at(distance);
            distance += self.spacing_at(distance);
        }
    }

    /// Whether a point is close by, with dear ground all the way to it.
    fn is_just_inside(&self, point: DVec2) -> bool {
        let (foot, depth) = self.place_of(point);
        let inwards = self.along.perp() * self.hair.copysign(depth);
        let is_dear = |at: DVec2| self.terrain.rate_at(at) > self.terrain.rate_at(self.at(foot) - inwards);
        (self.hair..self.length - self.hair).contains(&foot)
            && (self.hair..REACH * self.spacing_at(foot)).contains(&depth.abs())
            && is_dear(self.at(foot) + inwards)
            && is_dear(point - inwards)
    }

    /// Dear ground may also narrow at a point where two borders cross, so the borders round it get its foot.
    fn add_opposite(&mut self, crossing: DVec2, reach: f64) {
        let features = self.terrain.features();
        features.border_tree.near([crossing - reach, crossing + reach], |border| {
            let mut other = BorderStations::new(self.terrain, &features.borders[border], self.sampling, self.points);
            let (foot, depth) = other.place_of(crossing);
            if depth.abs() < other.spacing_at(foot) && other.is_just_inside(crossing) {
                other.add_beside(other.at(foot), other.along.perp());
            }
        });
    }

    /// Where other borders cross it, opposite their corners where the dear ground narrows, and for the ends of links.
    pub fn add_for_borders(&mut self) {
        let (basis, ends @ [a, b], along) = (self.terrain.basis, self.border.ends, self.along);
        let reach = REACH * self.spacing_at(0.0).max(self.spacing_at(self.length));
        let around = [a.min(b) - reach, a.max(b) + reach];
        let features = self.terrain.features();
        features.border_tree.near(around, |other| {
            let other = &features.borders[other];
            let across = (other.ends[1] - other.ends[0]).normalize();
            let is_joined = other.ends.contains(&a) || other.ends.contains(&b);
            if let Some(share) = crosses(ends, other.ends).filter(|_| !is_joined) {
                let [one, other] = [along + across, along - across].map(|bisector| bisector.normalize_or(along));
                self.add_round(a.lerp(b, share), &[one, -one, other, -other], &[]);
                self.add_opposite(a.lerp(b, share), reach / REACH);
            }
            let (foot, depth) = self.place_of(other.ends[0]);
            let is_neck = [across, -other.arrival].iter().all(|&edge| along.perp_dot(edge) * depth >= 0.0);
            if is_neck && self.is_just_inside(other.ends[0]) {
                self.add_at(foot);
            }
        });
        basis.features.link_ends.near(around, |end| self.add_for_end(basis.map.links()[end / 2].ends[end % 2]));
    }

    /// The tip of some dear ground may be too near a wall to go round. It is then narrowest where the disc meets the wall.
    fn add_for_contact(&mut self, distance: f64) {
        // The station of a corner is a hair beyond it, so the disc must not meet the wall there either.
        if (-2.0 * self.hair..self.length + 2.0 * self.hair).contains(&distance) {
            let distance = distance.max(self.hair).min(self.length - self.hair);
            let (point, count) = (self.at(distance), self.points.len());
            self.add_at(distance);
            self.add_opposite(point, self.spacing_at(distance));
            if self.points.len() == count {
                // The tip may be thinner than a hair here, so that its two sides look the same.
                self.points.extend([-self.hair, self.hair].map(|aside| point + self.along.perp() * aside));
            }
        }
    }

    /// Where the disc meets a wall as it follows the border, and opposite its sides at each corner in the dear ground.
    fn add_for_walls(&mut self, needed: f64) {
        let (grid, radius) = (&self.terrain.basis.walls, needed + 2.0 * self.hair);
        // Where a border grazes the disc's way along a wall, a station that is even a hair off that way is far along it.
        let touching = needed + 2.0 * self.terrain.basis.map.tolerance();
        let mut walls = SmallVec::<[u32; 256]>::from_iter(grid.along(self.border.ends));
        walls.sort_unstable();
        walls.dedup();
        for [from, to] in walls.into_iter().map(|wall| grid.ends(wall)) {
            let ((foot, depth), (way, length)) = (self.place_of(from), (to - from).normalize_and_length());
            // The walkable side of a wall is its left.
            let to_border = touching + self.hair * way.dot(self.along).abs();
            let contact = (to_border - way.perp_dot(self.at(0.0) - from)) / way.perp_dot(self.along);
            if (0.0..length).contains(&way.dot(self.at(contact) - from)) {
                self.add_for_contact(contact);
            }
            let to_station = (depth.abs() - self.hair).max(0.0);
            if to_station < touching {
                let half_chord = (touching * touching - to_station * to_station).sqrt();
                [-half_chord, half_chord].into_iter().for_each(|aside| self.add_for_contact(foot + aside));
            }
            if self.is_just_inside(from) {
                [-radius, radius].into_iter().for_each(|aside| self.add_at(foot + aside));
            }
        }
    }
}
