//! The stations and links of one search. They are made room by room, as it comes in sight of them.

use std::ops::Range;

use cmm_map::Location;
use cmm_map::internal::NONE;
use glam::DVec2;
use rustc_hash::FxHashMap;

use super::estimate::Ellipse;
use crate::atlas::{Border, Girth};
use crate::ends::link_end;
use crate::gates::{Network, RoomId};
use crate::stations::{BorderStations, Sampling, beside_door, hair};
use crate::terrain::Terrain;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Feature {
    Border(usize),
    Door(usize),
    /// By the edge that stands for it.
    Link(u32),
}

#[derive(Default)]
pub struct Stations {
    /// The search's goals, then its start, then the stations.
    pub places: Vec<Location>,
    /// For each place, the edge of the link that starts there, if any.
    pub links: Vec<u32>,
    /// Whether each place is at the corner of an area. Those beyond its end are not.
    at_corners: Vec<bool>,
    pub sampling: Sampling,
    /// No way of use leaves it.
    pub range: Option<Ellipse>,
    /// It leaves out those that only make a way a little cheaper.
    pub is_rough: bool,
    pub seeks_nearest: bool,
    end_count: usize,
    by_feature: FxHashMap<Feature, Range<u32>>,
    /// Ranges of `listed`.
    by_room: FxHashMap<RoomId, Range<usize>>,
    listed: Vec<u32>,
    /// Those of the last influence map, by its identity, and their range among the places.
    waypoints: (u64, Vec<DVec2>),
    waypoint_places: Range<u32>,
    features: Vec<Feature>,
    points: Vec<DVec2>,
    pub work: usize,
}

impl Stations {
    pub fn reset(
        &mut self,
        ends: impl Iterator<Item = Location>,
        terrain: Option<Terrain>,
        girth: Girth,
        sampling: Sampling,
    ) {
        self.places.clear();
        self.places.extend(ends);
        self.end_count = self.places.len();
        self.links.clear();
        self.links.resize(self.places.len(), NONE);
        self.at_corners.clear();
        self.by_feature.clear();
        self.by_room.clear();
        self.listed.clear();
        (self.sampling, self.waypoint_places) = (sampling, 0..0);
        if let Some((terrain, (influence, _))) =
            terrain.and_then(|terrain| Some(terrain).zip(terrain.rules.influence.as_ref()))
        {
            if self.waypoints.0 != influence.identity() || self.waypoints.1.is_empty() {
                self.waypoints = (influence.identity(), influence.waypoints());
            }
            self.points.clone_from(&self.waypoints.1);
            self.waypoint_places = self.add_points(terrain, girth);
        }
    }

    /// The place at which a link's edge starts, if the disc fits near there.
    pub fn at_link(&mut self, net: Network, edge: u32) -> Option<u32> {
        let Self { by_feature, places, links, .. } = self;
        let own = by_feature.entry(Feature::Link(edge)).or_insert_with(|| {
            let first = places.len() as u32;
            places.extend(link_end(&net.atlas.map, edge, net.girth));
            links.resize(places.len(), edge);
            first..places.len() as u32
        });
        own.clone().next()
    }

    pub fn is_at_corner(&self, place: u32) -> bool {
        self.at_corners.get(place as usize) == Some(&true)
    }

    /// Those in the box round a room.
    pub fn in_room(&mut self, net: Network, terrain: Terrain, room: RoomId) -> &[u32] {
        if !self.by_room.contains_key(&room) {
            let first = self.listed.len();
            self.list_room(net, terrain, room);
            self.by_room.insert(room, first..self.listed.len());
        }
        &self.listed[self.by_room[&room].clone()]
    }

    fn list_room(&mut self, net: Network, terrain: Terrain, room: RoomId) {
        let (features, map) = (terrain.features(), &net.atlas.map);
        // A link is taken from where the disc fits, which may be in the next room.
        let [min, max] = net.graph.bounds_of(net.atlas, room, &mut self.work);
        let bounds @ [min, max] = [min - 2.0 * net.girth.needed, max + 2.0 * net.girth.needed];
        self.features.clear();
        if terrain.has_area_costs() {
            features.border_tree.near(bounds, |border| self.features.push(Feature::Border(border)));
        }
        features.doors.near(bounds, |door| {
            self.features.extend((!terrain.rules.is_open(net.atlas, door)).then_some(Feature::Door(door)))
        });
        features.link_ends.near(bounds, |edge| self.features.push(Feature::Link(edge as u32)));
        let list = |this: &mut Self, places: Range<u32>| {
            let is_inside = |&place: &u32| {
                this.places[place as usize].point().clamp(min, max) == this.places[place as usize].point()
            };
            this.listed.extend(places.filter(is_inside));
        };
        list(self, self.waypoint_places.clone());
        for index in 0..self.features.len() {
            let feature = self.features[index];
            if !self.by_feature.contains_key(&feature) {
                let first = self.places.len() as u32;
                match feature {
                    Feature::Border(border) => self.add_for_border(terrain, net.girth, &features.borders[border]),
                    Feature::Door(door) => {
                        beside_door(map.doors()[door].ends, net.girth, hair(terrain), &mut self.points);
                        self.add_points(terrain, net.girth);
                    }
                    Feature::Link(edge) => drop(self.at_link(net, edge)),
                }
                self.by_feature.entry(feature).or_insert(first..self.places.len() as u32);
            }
            list(self, self.by_feature[&feature].clone());
        }
    }

    fn add_for_border(&mut self, terrain: Terrain, girth: Girth, border: &Border) {
        let [a, b] = border.ends;
        let is_out_of_range = |Ellipse { foci, length }| {
            foci.map(|focus| a.midpoint(b).distance(focus)).iter().sum::<f64>() > length + 1.01 * a.distance(b)
        };
        if self.range.is_some_and(is_out_of_range) || !terrain.has_area_costs_near(border.ends) {
            return;
        }
        self.at_corners.resize(self.places.len(), false);
        BorderStations::new(terrain, border, self.sampling, &mut self.points).add_for_corner();
        self.add_points(terrain, girth);
        self.at_corners.resize(self.places.len(), true);

        let mut stations = BorderStations::new(terrain, border, self.sampling, &mut self.points);
        if !self.is_rough {
            stations.add_along(girth.needed);
        } else if !terrain.is_excluded(border) {
            stations.add_spread();
            stations.add_for_borders();
        } else if self.seeks_nearest {
            stations.add_spread();
        } else {
            // A taut path turns only at its corners.
            return;
        }
        self.places[..self.end_count].iter().for_each(|end| stations.add_for_end(end.point()));
        self.add_points(terrain, girth);
    }

    /// Makes places of the waiting points at which the disc fits.
    fn add_points(&mut self, terrain: Terrain, girth: Girth) -> Range<u32> {
        let (map, first) = (&terrain.basis.map, self.places.len() as u32);
        let fits = |place: &Location| place.clearance() >= girth.needed;
        for &point in &self.points {
            match map.floors() {
                None => self.places.extend(map.locate(point).filter(fits)),
                Some(_) => self.places.extend(map.locate_on_each_floor(point).filter(fits)),
            }
        }
        self.work += 16 * self.points.len();
        self.points.clear();
        self.links.resize(self.places.len(), NONE);
        first..self.places.len() as u32
    }
}
