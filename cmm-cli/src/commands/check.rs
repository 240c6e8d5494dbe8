//! `cmm check`

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cmm_map::{CorridorMap, Position};
use cmm_query::{Planner, QueryError};
use serde_json::{Value, json};

use crate::arguments::distance;
use crate::coordinates::{Coordinates, Lonlat};
use crate::destinations::{Destinations, Failures};
use crate::output::{print, print_json};
use crate::picture::{Encoding, Picture};
use crate::places::{self, Place};

#[derive(clap::Args)]
pub struct Args {
    /// A map from `cmm build`
    map: PathBuf,
    /// The character's radius
    #[arg(long, value_name = "R", default_value_t = 0.0, value_parser = distance, allow_negative_numbers = true)]
    radius: f64,
    /// A point that must be connected to the others; may be repeated
    #[arg(long, value_name = "NAME=X,Y", value_parser = places::argument, allow_hyphen_values = true)]
    point: Vec<Place>,
    /// A file of such points, with `name x y` on each line
    #[arg(long, value_name = "FILE")]
    points: Option<PathBuf>,
    /// How many islands and passages to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    list: usize,
    /// Draw the points, islands and passages
    #[arg(long, value_name = "OUT.svg|png")]
    picture: Option<PathBuf>,
    #[command(flatten)]
    lonlat: Lonlat,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Some of the points cannot be reached.
#[derive(Debug)]
pub struct NotConnected(Vec<String>);

impl fmt::Display for NotConnected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "not connected: {}", self.0.join(", "))
    }
}

impl std::error::Error for NotConnected {}

impl Args {
    pub fn run(mut self) -> Result<()> {
        let encoding = self.picture.as_deref().map(Encoding::of).transpose()?;
        Destinations::check(&self.picture)?.protect(self.points.iter().chain([&self.map]))?;
        let map = CorridorMap::load(&self.map)?;
        let coordinates = self.lonlat.of(&map)?;
        let mut places = std::mem::take(&mut self.point);
        if let Some(file) = &self.points {
            let listed = places::read(file, coordinates.has_floors)?;
            ensure!(!listed.is_empty(), "{}: there are no points to check", file.display());
            places.extend(listed);
        }
        for place in &mut places {
            place.at = coordinates.read(place.at).with_context(|| place.name.clone())?;
        }
        let faults = self.faults(&map, &places);

        let islands = map.islands(self.radius);
        let mut passages = map.choke_points();
        // A crack between two props says little. A gap that is the only way, or that is used, says more.
        passages.retain(|gap| !gap.has_bypass || gap.clearance >= self.radius);
        let fits_somewhere_beyond =
            |gap: &cmm_map::ChokePoint| gap.clearance >= self.radius || gap.opens_to >= self.radius;
        passages.retain(fits_somewhere_beyond);
        passages.truncate(self.list);
        let mut failures = Failures::default();
        if let Some((path, encoding)) = self.picture.as_ref().zip(encoding) {
            let mut picture = Picture::of_level(&map, map.bounds(), 1600)?;
            let marks = places.iter().zip(&faults).map(|(place, fault)| (*place.at, fault.is_none()));
            picture.add_check(&map, self.radius, &islands, &passages, marks);
            failures.record(picture.save(path, encoding));
        }

        let entries = |items: Vec<(Position, Value, String)>| Listing { items, coordinates };
        let points = entries(Vec::from_iter(places.iter().zip(&faults).map(|(place, fault)| {
            let fields = json!({"name": place.name, "connected": fault.is_none(), "reason": fault});
            (place.at, fields, format!("{}: {}", place.name.escape_debug(), fault.as_deref().unwrap_or("connected")))
        })));
        let listed_islands = entries(Vec::from_iter(islands.iter().take(self.list).map(|island| {
            (
                island.point,
                json!({"area": island.area, "clearance": island.clearance}),
                format!("area {:.2}", island.area),
            )
        })));
        let passages = entries(Vec::from_iter(passages.iter().map(|gap| {
            let (width, fits) = (2.0 * gap.clearance, gap.clearance >= map.clearance_needed(self.radius));
            let remarks = [(!fits, ", too narrow"), (!gap.has_bypass, ", no wider way round")];
            let remarks: String = remarks.iter().filter(|remark| remark.0).map(|remark| remark.1).collect();
            (
                gap.point,
                json!({"width": width, "fits": fits, "has_bypass": gap.has_bypass}),
                format!("width {width:.3}{remarks}"),
            )
        })));
        let cut_off: Vec<String> = places
            .iter()
            .zip(&faults)
            .filter(|entry| entry.1.is_some())
            .map(|entry| entry.0.name.escape_debug().to_string())
            .collect();
        if self.json {
            print_json(&json!({
                "connected": cut_off.is_empty(), "radius": self.radius, "points": points.to_json(),
                "island_count": islands.len(), "islands": listed_islands.to_json(), "passages": passages.to_json(),
            }))?;
        } else {
            print(format_args!(
                "points: {}{points}\nislands: {}{listed_islands}\nnarrowest passages:{passages}",
                places.len(),
                islands.len()
            ))?;
        }
        failures.check()?;
        if cut_off.is_empty() { Ok(()) } else { Err(NotConnected(cut_off).into()) }
    }

    /// For each place, why it cannot be reached from the first at which the disc fits.
    fn faults(&self, map: &CorridorMap, places: &[Place]) -> Vec<Option<String>> {
        let mut planner = Planner::new(map);
        let mut first: Option<&Place> = None;
        let mut faults = Vec::new();
        for place in places {
            faults.push(match map.locate(place.at) {
                None => Some("in a wall or off the map".into()),
                Some(here) if here.clearance() < map.clearance_needed(self.radius) => {
                    Some(format!("only {:.3} from a wall", here.clearance()))
                }
                Some(_) => {
                    let first = *first.get_or_insert(place);
                    let from = |error: QueryError| format!("from {}, {error}", first.name.escape_debug());
                    planner.corridor(first.at, place.at, self.radius).err().map(from)
                }
            });
        }
        faults
    }
}

/// Places, each with what scripts and what people are told about it.
struct Listing {
    items: Vec<(Position, Value, String)>,
    coordinates: Coordinates,
}

impl Listing {
    fn to_json(&self) -> Vec<Value> {
        let with_place = |(at, fields, _): &(Position, Value, String)| {
            let mut fields = fields.clone();
            fields["at"] = json!(self.coordinates.write(*at));
            fields
        };
        self.items.iter().map(with_place).collect()
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.items.iter().try_for_each(|(at, _, words)| write!(f, "\n  {:<22} {words}", self.coordinates.show(*at)))
    }
}
