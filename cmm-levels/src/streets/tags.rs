//! What the tags of OpenStreetMap mean to someone on foot.

use std::borrow::Cow;

use crate::options::{Preset, ReadOptions, is_yes};

/// In metres, where no width is tagged.
const FOOTWAY_WIDTH: f64 = 3.0;
const LANE_WIDTH: f64 = 3.25;
const GATE_WIDTH: f64 = 2.0;
const TRACK_WIDTH: f64 = 3.0;
/// In metres. One can walk under what starts higher than this.
const HEADROOM: f64 = 2.0;

/// A feature with one of these is part of a street map, and not the boundary of a level.
const KEYS: &[&str] = &[
    "@id",
    "admin_level",
    "aeroway",
    "amenity",
    "area:highway",
    "barrier",
    "boundary",
    "building",
    "building:part",
    "craft",
    "emergency",
    "highway",
    "historic",
    "indoor",
    "landuse",
    "leisure",
    "man_made",
    "military",
    "natural",
    "office",
    "osm_id",
    "osm_way_id",
    "place",
    "power",
    "public_transport",
    "railway",
    "route",
    "shop",
    "sport",
    "tourism",
    "water",
    "waterway",
];
const FENCES: &[&str] = &[
    "cable_barrier",
    "city_wall",
    "ditch",
    "fence",
    "guard_rail",
    "handrail",
    "hedge",
    "jersey_barrier",
    "retaining_wall",
    "wall",
];
const STRUCTURES: &[&str] = &["chimney", "gasometer", "silo", "storage_tank", "tower", "water_tower"];
const GATES: &[&str] = &[
    "bollard",
    "bump_gate",
    "cattle_grid",
    "cycle_barrier",
    "entrance",
    "full-height_turnstile",
    "gate",
    "hampshire_gate",
    "kissing_gate",
    "lift_gate",
    "opening",
    "sally_port",
    "sliding_gate",
    "stile",
    "swing_gate",
    "turnstile",
    "wicket_gate",
];
const ROADS: &[&str] = &[
    "busway",
    "living_street",
    "primary",
    "residential",
    "road",
    "secondary",
    "service",
    "tertiary",
    "trunk",
    "unclassified",
];

/// What becomes of a way or an area. A width of 0 is a thin line.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Building,
    /// The filter has picked it.
    Picked,
    Barrier {
        width: f64,
    },
    /// It is no obstacle, but has a tag.
    Ground {
        tag: &'static str,
        width: f64,
    },
    /// It would block if it were not overhead or underground.
    OffTheGround,
    /// Water, a railway, a fence or a motorway, which block only with the preset.
    Unwanted,
    Scenery,
}

/// A way through what would block.
#[derive(Clone, Copy, PartialEq)]
pub struct Opening {
    pub width: f64,
    pub is_through_buildings: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Verdict {
    pub meaning: Meaning,
    pub opening: Option<Opening>,
    /// It is a line even if it closes, as a fence is.
    pub is_line: bool,
    /// It is one even if GeoJSON gives it as a polygon.
    pub is_line_as_polygon: bool,
}

impl Verdict {
    pub fn blocks(&self) -> bool {
        matches!(self.meaning, Meaning::Building | Meaning::Picked | Meaning::Barrier { .. })
    }

    pub fn is_scenery(&self) -> bool {
        self.meaning == Meaning::Scenery && self.opening.is_none()
    }

    pub fn needs_geometry(&self) -> bool {
        self.blocks() || self.opening.is_some() || matches!(self.meaning, Meaning::Ground { .. })
    }
}

/// Looks up the value of a key.
#[derive(Clone, Copy)]
pub struct Tags<'a, 'b>(pub &'b dyn Fn(&str) -> Option<Cow<'a, str>>);

impl Tags<'_, '_> {
    fn has(self, key: &str) -> bool {
        self.0(key).is_some_and(|value| is_yes(&value))
    }

    fn is(self, key: &str, values: &[&str]) -> bool {
        self.0(key).is_some_and(|value| values.iter().any(|wanted| wanted.eq_ignore_ascii_case(&value)))
    }

    /// The first of a list, in metres if it has a unit.
    pub fn number(self, key: &str) -> Option<f64> {
        let value = self.0(key)?;
        let first = value.split(';').next()?.trim().trim_end_matches(['m', ' ']);
        first.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
    }

    fn width(self) -> Option<f64> {
        self.number("width").filter(|width| (0.5..=500.0).contains(width))
    }

    fn road_width(self) -> f64 {
        let lanes = if self.has("oneway") && !self.is("highway", &["motorway"]) || self.is("highway", &["service"]) {
            1.0
        } else {
            2.0
        };
        self.width().unwrap_or(self.number("lanes").unwrap_or(lanes).clamp(1.0, 12.0) * LANE_WIDTH)
    }

    pub fn are_of_a_street_map(self) -> bool {
        KEYS.iter().any(|key| self.0(key).is_some())
    }

    pub fn are_of_a_building(self) -> bool {
        self.has("building")
    }

    fn is_underground(self) -> bool {
        // A layer only orders what overlaps, so a building with storeys may have a low one.
        let rises = ["building:levels", "height"].iter().any(|key| self.number(key).is_some_and(|number| number > 0.0));
        let is_low = ["layer", "level"].iter().any(|key| self.number(key).is_some_and(|number| number < 0.0));
        self.is("location", &["underground", "underwater"])
            || self.is("parking", &["underground"]) && !rises
            || self.has("tunnel")
            || is_low && !rises && !self.has("waterway") && !self.has("natural") && !self.has("cutting")
    }

    fn is_overhead(self) -> bool {
        self.is("building", &["roof", "canopy", "carport", "bridge"])
            || self.is("location", &["overhead", "roof", "rooftop"])
            || self.has("bridge")
            || ["building:min_level", "min_level"].iter().any(|key| self.number(key).is_some_and(|level| level >= 1.0))
            || self.number("min_height").is_some_and(|height| height >= HEADROOM)
    }

    fn is_motorway(self) -> bool {
        self.is("highway", &["motorway", "motorway_link"]) || self.has("highway") && self.has("motorroad")
    }

    fn is_shut(self) -> bool {
        self.is("foot", &["no"]) || self.has("locked") || self.is("access", &["no"]) && !self.has("foot")
    }

    /// The width of what blocks with the preset.
    fn barrier_width(self) -> Option<f64> {
        let is_water = self.is("natural", &["water", "coastline"])
            || self.is("waterway", &["riverbank", "dock", "stream", "ditch", "drain"])
            || self.is("landuse", &["reservoir", "basin"])
            || self.is("leisure", &["swimming_pool"]);
        if self.is("waterway", &["river", "canal"]) {
            Some(self.width().unwrap_or(0.0))
        } else if self.is("railway", &["rail", "light_rail", "subway", "narrow_gauge", "funicular"])
            && !self.has("embedded")
        {
            Some(TRACK_WIDTH)
        } else if self.is_motorway() {
            Some(self.road_width())
        } else {
            (is_water
                || self.is("barrier", FENCES)
                || self.is("man_made", STRUCTURES)
                || self.is("natural", &["cliff"]))
            .then_some(0.0)
        }
    }

    fn ground(self) -> Option<Meaning> {
        let is_road = self.0("highway").is_some_and(|class| ROADS.contains(&class.trim_end_matches("_link")));
        let is_park = self.is("leisure", &["park", "garden", "common"])
            || self.is("landuse", &["grass", "recreation_ground", "village_green"]);
        let road =
            (is_road && !self.is_underground()).then(|| Meaning::Ground { tag: "road", width: self.road_width() });
        road.or(is_park.then_some(Meaning::Ground { tag: "park", width: 0.0 }))
    }

    fn opening(self) -> Option<Opening> {
        let is_way = self.has("highway") && !self.is_motorway() && !self.is("highway", &["proposed", "construction"]);
        let is_at_street_level =
            ["layer", "level"].iter().all(|key| self.number(key).is_none_or(|number| number == 0.0));
        let is_covered = (self.has("tunnel") || self.has("covered")) && is_at_street_level && !self.has("indoor");
        let is_passage = is_covered
            || self.is("tunnel", &["building_passage"]) && self.number("level").is_none_or(|level| level == 0.0);
        let crosses =
            is_way && (self.has("bridge") || self.has("tunnel") || self.has("ford")) || self.is("man_made", &["pier"]);
        let width = self.width().unwrap_or(if self.ground().is_some() { self.road_width() } else { FOOTWAY_WIDTH });
        let is_through_buildings = is_way && is_passage;
        ((is_through_buildings || crosses) && !self.is_shut()).then_some(Opening { width, is_through_buildings })
    }

    /// For a way or an area.
    pub fn verdict(self, options: &ReadOptions) -> Verdict {
        let (is_refused, has_preset) = (options.meets(false, self.0), options.preset == Some(Preset::Pedestrian));
        let is_picked = options.meets(true, self.0) && !self.is("barrier", GATES);
        let blocking = match self.barrier_width() {
            _ if self.are_of_a_building() && (is_picked || has_preset || !options.picks_features()) => {
                Some(Meaning::Building)
            }
            Some(width) if has_preset => Some(Meaning::Barrier { width }),
            _ => is_picked.then_some(Meaning::Picked),
        };
        let meaning = match blocking {
            _ if is_refused => Meaning::Scenery,
            Some(_) if self.is_underground() || self.is_overhead() => Meaning::OffTheGround,
            Some(meaning) => meaning,
            None if self.barrier_width().is_some() => Meaning::Unwanted,
            None => self.ground().filter(|_| has_preset).unwrap_or(Meaning::Scenery),
        };
        let runs = ["barrier", "highway", "railway", "waterway"].iter().any(|key| self.has(key))
            || self.is("natural", &["coastline", "cliff"]);
        let covers = self.are_of_a_building()
            || self.is("waterway", &["riverbank", "dock"])
            || self.is("natural", &["water"])
            || self.is("railway", &["platform"]);
        let is_line = self.0("area").map_or(runs && !covers, |area| !is_yes(&area));
        let is_line_as_polygon = is_line && (meaning != Meaning::Picked || self.has("barrier"));
        Verdict { is_line_as_polygon, meaning, opening: self.opening().filter(|_| !is_refused), is_line }
    }

    /// The width of the gap that a point makes in a fence or a railway.
    pub fn gate_width(self, options: &ReadOptions) -> Option<f64> {
        let width = if self.is("railway", &["crossing", "level_crossing"]) {
            Some(2.0 * TRACK_WIDTH)
        } else {
            (self.is("barrier", GATES) || self.has("entrance")).then(|| self.width().unwrap_or(GATE_WIDTH))
        };
        width.filter(|_| !self.is_shut() && !options.meets(false, self.0))
    }
}
