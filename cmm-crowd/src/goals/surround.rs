//! Gives the chasers of one who stands each a spot, in rings round it, and leads them round to those.

use std::f64::consts::{PI, TAU};

use cmm_map::{CorridorMap, Position};
use glam::DVec2;

use crate::api::goal::Stage;
use crate::store::columns::Columns;
use crate::store::control::Spot;
use crate::store::intent::Mode;
use crate::store::roster::Activity;
use crate::world::World;

/// The share of two radii that lies between the centres of two spots.
const ELBOW_ROOM: f64 = 1.1;
/// A ring is searched in steps of this share of the chaser's radius.
const STEP: f64 = 0.25;
/// In metres, or its radius if that is more. When one has gone so far, its chasers give up their spots.
const MOVED: f64 = 0.6;

fn turned(way: DVec2, angle: f64) -> DVec2 {
    let (sine, cosine) = libm::sincos(angle);
    DVec2::new(cosine, sine).rotate(way)
}

/// Where one who is chased is or, if it has only stepped aside, where it will return to.
pub fn place_of(map: &CorridorMap, columns: &Columns, index: usize) -> Position {
    let (here, aim) = (columns.position(map, index), &columns.aims[index]);
    let has_place = columns.presses[index].mode == Mode::Standing && aim.is_for_a_place();
    let is_close = aim.offset.length() < columns.walls[index].clearance.min(1.0 + 2.0 * columns.bodies[index].radius);
    if has_place && is_close { Position::new(*here + aim.offset.as_dvec2(), here.height()) } else { here }
}

impl World {
    fn spots_round(&self, leader: u32) -> impl Iterator<Item = &Spot> {
        self.spots.range([leader, 0]..=[leader, u32::MAX]).map(|entry| entry.1)
    }

    /// How far out the bodies of a leader's chasers will reach.
    pub(super) fn outermost_spot(&self, leader: u32) -> f64 {
        self.spots_round(leader).map(|spot| spot.place.distance(spot.centre) + spot.radius).fold(0.0, f64::max)
    }

    pub(super) fn drop_old_spots(&mut self) {
        let Self { map, spots, roster, columns, .. } = self;
        spots.retain(|&[leader, chaser], spot| {
            let (Some(theirs), Some(own)) = (roster.index(leader), roster.index(chaser)) else { return false };
            let (state, leeway) = (&roster.slots[chaser as usize], MOVED.max(columns.bodies[theirs].radius.into()));
            let is_away = state.activity == Activity::Beside
                && columns.positions[own].distance(*spot.place) > leeway + 4.0 * spot.radius;
            state.stage() == Some(&Stage::Follow(roster.id(leader)))
                && place_of(map, columns, theirs).distance(spot.centre) < leeway
                && !is_away
        });
    }

    /// In the innermost ring from `first_ring` on that has room, and as near to the chaser's own side as it can be.
    pub(super) fn free_spot(&self, index: usize, leader: usize, first_ring: f64) -> Option<Spot> {
        let (body, centre) = (&self.columns.bodies[index], place_of(&self.map, &self.columns, leader));
        let (radius, leader_slot) = (f64::from(body.radius), self.columns.bodies[leader].slot);
        let (bearing, barriers) =
            ((self.columns.positions[index] - *centre).normalize_or(DVec2::X), self.barriers_of(body.slot));
        let (eye, passer) = ((*centre, self.columns.walls[leader].half), self.passer(index));
        let is_open = |point: &DVec2| {
            self.map.locate_near(eye.1, *point).is_some_and(|place| place.clearance() >= radius)
                && barriers.planner.is_free(eye, *point, 0.005)
                && !barriers.is_shut([eye.0, *point])
                && !barriers.excludes(*point)
                && self.planning.blockade.first_on([Position::new(*point, centre.height()); 2], passer).is_none()
        };
        let last_ring = first_ring.max(self.outermost_spot(leader_slot)) + 3.0 * radius;
        let rings = (0..).map(|number| first_ring + f64::from(number) * radius).take_while(|&ring| ring < last_ring);
        let point = rings.into_iter().find_map(|ring| {
            let is_on_ring =
                |spot: &&Spot| (spot.place.distance(*centre) - ring).abs() < ELBOW_ROOM * (spot.radius + radius);
            let taken = Vec::from_iter(self.spots_round(leader_slot).filter(is_on_ring));
            let is_free = |point: &DVec2| {
                taken.iter().all(|spot| spot.place.distance(*point) >= ELBOW_ROOM * (spot.radius + radius))
            };
            let steps = (PI * ring / (STEP * radius)).ceil().min(512.0);
            // It cannot get round what stands on the ring, so each side is searched only as far as that.
            let nearest_on = |side: f64| {
                let points = (0..=steps as u32)
                    .map(|step| *centre + turned(bearing, side * PI * f64::from(step) / steps) * ring);
                points.take_while(is_open).enumerate().find(|entry| is_free(&entry.1))
            };
            [1.0, -1.0].into_iter().filter_map(nearest_on).min_by_key(|entry| entry.0).map(|entry| entry.1)
        })?;
        Some(Spot { place: self.map.position_at(eye.1, point), centre: *centre, radius })
    }

    /// The spot itself, or a point on the way round to it, outside those who stand between.
    pub(super) fn way_to_spot(&self, index: usize, leader: u32, spot: &Spot) -> DVec2 {
        let ((own_way, distance), (spot_way, ring)) = (
            (self.columns.positions[index] - spot.centre).normalize_and_length(),
            (*spot.place - spot.centre).normalize_and_length(),
        );
        let angle = libm::atan2(own_way.perp_dot(spot_way), own_way.dot(spot_way));
        if angle.abs() * ring < 1.5 * spot.radius
            || self.columns.positions[index].distance(*spot.place) < 3.0 * spot.radius
        {
            return *spot.place;
        }
        let reaches = self.spots_round(leader).map(|other| (other.place.distance(spot.centre), other.radius));
        let inner = reaches.filter(|entry| entry.0 < ring + spot.radius).map(|entry| entry.0 + entry.1);
        let orbit = inner.fold(ring, f64::max) + 1.5 * spot.radius;
        // From outside, it makes for the tangent.
        let most = libm::acos((orbit / distance).min(1.0)).max(TAU / 12.0);
        spot.centre + turned(own_way, angle.clamp(-most, most)) * orbit
    }
}
